import { Flags } from "@oclif/core";
import { hasChanges } from "../src/model/change.ts";
import { PravoCommand } from "./frame/command.ts";
import {
  goalFlags,
  maxLengthFlag,
  planningFlags,
  planOptionsOf,
  redoFlag,
  specificationFlags,
} from "./frame/flags.ts";
import { runPlan } from "./frame/plan.ts";

const formatFlag = {
  format: Flags.option({
    options: ["text", "markdown"] as const,
    helpValue: "FORMAT",
    summary: "Print as text, or as markdown for a pull request.",
  })(),
};

export class Plan extends PravoCommand {
  static override summary = "Show what an apply would change.";
  static override description =
    "A resource whose configuration has not changed since it was applied is skipped, without starting its provider. Use --refresh to read those too, or --full to plan them.";
  static override flags = {
    out: Flags.string({ helpValue: "FILE", summary: "Save the plan, to apply exactly it later." }),
    ...planningFlags,
    ...redoFlag,
    ...goalFlags,
    "detailed-exitcode": Flags.boolean({ summary: "Exit with 2 if there are changes." }),
    ...formatFlag,
    ...maxLengthFlag,
    ...specificationFlags,
  };
  static override examples = [
    "pravo plan",
    {
      description: "Read everything first, and save the result",
      command: "pravo plan --refresh --out release.plan",
    },
    { description: "For a comment on a pull request", command: "pravo plan --env live --format markdown" },
  ];

  async run(): Promise<number> {
    const { flags } = await this.parse(Plan);
    const request = planOptionsOf(flags);
    const plan = await runPlan(flags, (root, options) => root.plan({ ...request, ...options }));
    return flags["detailed-exitcode"] && hasChanges(plan) ? 2 : 0;
  }
}

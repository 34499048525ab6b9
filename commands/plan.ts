import { Flags } from "@oclif/core";
import { hasChanges, type PlanReport } from "../src/model/change.ts";
import { shellWord } from "../src/model/text.ts";
import { planMarkdown } from "../src/render/markdown.ts";
import { planDocument } from "../src/render/plan-document.ts";
import { planLines } from "../src/render/plan.ts";
import { PravoCommand } from "./frame/command.ts";
import {
  formatOf,
  goalFlags,
  maxLengthFlag,
  maxLengthOf,
  planningFlags,
  planOptionsOf,
  redoFlag,
  specificationFlags,
} from "./frame/flags.ts";
import { policiesOf, verdictLine } from "./frame/policy.ts";
import { secrecyOf } from "./frame/root.ts";
import { Session } from "./frame/session.ts";
import { stdout } from "./frame/terminal.ts";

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
    const [request, format, { out }] = [planOptionsOf(flags), formatOf(flags), flags];
    const maxLength = maxLengthOf(flags);
    const policies = await policiesOf(flags);
    const options = { ...secrecyOf(flags), includeSkipped: flags["include-skipped"] };
    return Session.run(flags, format === "text" ? "text" : "document", async (root, session) => {
      const review = (plan: PlanReport): void => {
        if (format === "text") session.say(planLines(plan, options));
        session.settle();
        if (format === "markdown") stdout.text(planMarkdown([plan], { ...options, maxLength }));
      };
      const { plan } = await root.plan({
        ...request,
        ...session.signals,
        out,
        review,
        policies,
        onVerdict: (verdict) => session.say([verdictLine(verdict)]),
      });
      // Only now, so that a refusal is the one document on standard output.
      if (format === "json") stdout.json(planDocument(plan, options));
      if (out !== undefined) {
        session.conclude([
          `Saved the plan to ${out}. To apply exactly these actions, run:`,
          `  pravo apply ${shellWord(out.startsWith("-") ? `./${out}` : out)}`,
        ]);
      }
      return flags["detailed-exitcode"] && hasChanges(plan) ? 2 : 0;
    });
  }
}

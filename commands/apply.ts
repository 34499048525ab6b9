import { PravoError } from "../src/model/diagnostic.ts";
import { runApply } from "./frame/apply.ts";
import { operand, PravoCommand } from "./frame/command.ts";
import {
  approvalFlags,
  goalFlags,
  planningFlags,
  planOptionsOf,
  redoFlag,
  specificationFlags,
} from "./frame/flags.ts";

/** What a saved plan has settled. Tags are the engine's to refuse, since a secret one must be given again. */
const SETTLED = ["inject-vars", "refresh", "full", "replace", "target", "destroy", "refresh-only"] as const;

export class Apply extends PravoCommand {
  static override summary = "Plan, ask, and make the changes.";
  static override description =
    "On the first interrupt nothing new starts and running work is recorded. The second asks providers to stop. The third exits at once.";
  static override args = { file: operand({ description: "A saved plan, which is applied without asking." }) };
  static override flags = {
    ...approvalFlags,
    ...planningFlags,
    ...redoFlag,
    ...goalFlags,
    ...specificationFlags,
  };
  static override examples = [
    "pravo apply",
    { description: "Apply exactly what was reviewed", command: "pravo apply release.plan" },
    {
      description: "Unattended, one JSON event a line",
      command: "pravo apply --auto-approve --lock-timeout 5m --json",
    },
  ];

  async run(): Promise<void> {
    const {
      args: { file },
      flags,
    } = await this.parse(Apply);
    const request = planOptionsOf(flags);
    if (file === undefined) return runApply(flags, (root, options) => root.apply({ ...request, ...options }));
    const refused = SETTLED.find((name) => flags[name]);
    if (refused) {
      throw new PravoError("failure", `--${refused} cannot be used with a saved plan`, {
        hint: 'A saved plan is applied as it was made. Give the flag to "pravo plan".',
      });
    }
    const { parallelism, assumeAbsent, redo } = request;
    return runApply(
      flags,
      (root, options) => root.applySaved(file, { ...options, parallelism, assumeAbsent, redo }),
      file,
    );
  }
}

import { runApply } from "./frame/apply.ts";
import { PravoCommand } from "./frame/command.ts";
import { approvalFlags, planOptionsOf, scopeFlags, specificationFlags } from "./frame/flags.ts";

export class Refresh extends PravoCommand {
  static override summary = "Read everything and bring the records and outputs up to date.";
  static override description =
    "The same as apply --refresh-only: it changes no object, and asks before it changes an output.";
  static override flags = { ...approvalFlags, ...scopeFlags, ...specificationFlags };
  static override examples = ["pravo refresh --auto-approve"];

  async run(): Promise<void> {
    const { flags } = await this.parse(Refresh);
    const request = planOptionsOf({ ...flags, "refresh-only": true });
    await runApply(flags, (root, options) => root.apply({ ...request, ...options }));
  }
}

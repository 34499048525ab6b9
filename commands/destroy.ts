import { runApply } from "./frame/apply.ts";
import { PravoCommand } from "./frame/command.ts";
import { approvalFlags, planOptionsOf, refreshFlag, scopeFlags, specificationFlags } from "./frame/flags.ts";

export class Destroy extends PravoCommand {
  static override summary = "Destroy everything that is recorded.";
  static override description =
    "The history stays, so a destroyed estate can still be looked at and rolled back.";
  static override flags = { ...approvalFlags, ...refreshFlag, ...scopeFlags, ...specificationFlags };
  static override examples = [
    "pravo destroy",
    { description: "One resource and all that depends on it", command: "pravo destroy --target cache" },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Destroy);
    const request = planOptionsOf({ ...flags, destroy: true });
    await runApply(flags, (root, options) => root.apply({ ...request, ...options }));
  }
}

import { operand, PravoCommand } from "./frame/command.ts";
import { goingBackFlags, runGoingBack } from "./frame/going-back.ts";

const { target: _target, ...flagsOfRevert } = goingBackFlags;

export class Revert extends PravoCommand {
  static override summary = "Undo one transaction, and keep all later ones.";
  static override description =
    "Returns what that transaction changed to how it was configured before, then plans, asks and applies. It is refused where a later transaction changed the same resources. Your files stay as they are.";
  static override args = {
    txn: operand({
      required: true,
      description: "A transaction, or a REV for the last change at or before it.",
    }),
  };
  static override flags = flagsOfRevert;
  static override examples = [
    { description: "Undo the last change", command: "pravo revert head" },
    { description: "Save the way back, for review", command: "pravo revert head --out revert.plan" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Revert);
    await runGoingBack(flags, { txn: args.txn });
  }
}

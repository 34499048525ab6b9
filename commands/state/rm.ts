import { parseAddress } from "../../src/model/address.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { lockFlag, lockOptionsOf, stateFlags } from "../frame/flags.ts";
import { withRoot } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateRm extends PravoCommand {
  static override summary = "Forget a record and leave its object alone.";
  static override args = { addr: operand({ required: true, description: "A record, or a group of them." }) };
  static override flags = { ...lockFlag, ...stateFlags };
  static override examples = [
    "pravo state rm legacy",
    { description: "To undo it", command: "pravo state rollback --to head~1 legacy" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateRm);
    const removed = await withRoot(flags, (root) =>
      root.forget(parseAddress(args.addr), lockOptionsOf(flags)),
    );
    stdout.answer(flags, { lines: removed.map((address) => `Removed ${address}`), document: { removed } });
  }
}

import { parseAddress } from "../../src/model/address.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { lockFlag, lockOptionsOf, stateFlags } from "../frame/flags.ts";
import { withRoot } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateMv extends PravoCommand {
  static override summary = "Give a record another address.";
  static override description =
    'To move it as part of a reviewed plan, write $from: "OLD" in the resource instead.';
  static override args = {
    from: operand({ required: true, description: "A record, or a group of them." }),
    to: operand({ required: true, description: "An address that has no record." }),
  };
  static override flags = { ...lockFlag, ...stateFlags };
  static override examples = ["pravo state mv web site.web"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateMv);
    const moves = await withRoot(flags, (root) =>
      root.move(parseAddress(args.from), parseAddress(args.to), lockOptionsOf(flags)),
    );
    stdout.answer(flags, {
      lines: moves.map(({ from, to }) => `Moved ${from} to ${to}`),
      document: { moved: moves },
    });
  }
}

import { isWithin, parseAddress } from "../../src/model/address.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { readState } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";
import { readersIn, recordAt } from "./records.ts";

export class StateDependents extends PravoCommand {
  static override summary = "List all that reads a record, directly or not.";
  static override args = { addr: operand({ required: true, description: "A record, or a group of them." }) };
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = ["pravo state dependents network"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateDependents);
    const asked = parseAddress(args.addr);
    const state = await readState(flags);
    const members = [...state.records.keys()].filter((address) => isWithin(address, asked));
    const dependents = readersIn(state)
      .closure(members.length > 0 ? members : [recordAt(state, asked).address])
      .filter((address) => !isWithin(address, asked))
      .sort();
    stdout.answer(flags, { lines: dependents, document: dependents });
  }
}

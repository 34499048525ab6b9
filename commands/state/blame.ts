import { blameDocument, blameLines } from "../../src/render/history.ts";
import { objectOf } from "../../src/render/record.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { secrecyOf, stateAt, withHistory } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";
import { recordAt } from "./records.ts";

export class StateBlame extends PravoCommand {
  static override summary = "Show what last changed each attribute of a record.";
  static override description =
    "The columns are the attribute, the transaction, its time, whether an apply or a refresh made the change, who ran it, the git commit and the value.";
  static override args = { addr: operand({ required: true, description: "The record's address." }) };
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = ["pravo state blame web"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateBlame);
    await withHistory(flags, async (history) => {
      const state = await stateAt(history, flags.at);
      const record = recordAt(state, args.addr);
      const origins = await history.blame(record.address, state.seq);
      stdout.answer(flags, {
        lines: blameLines(origins, objectOf(record), secrecyOf(flags)),
        document: blameDocument(origins),
      });
    });
  }
}

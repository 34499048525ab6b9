import { recordLines } from "../../src/render/record.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { readState, secrecyOf } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";
import { readersIn, recordAt } from "./records.ts";

export class StateShow extends PravoCommand {
  static override summary = "Print one record.";
  static override args = { addr: operand({ required: true, description: "The record's address." }) };
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = [
    "pravo state show web",
    { description: "As it was at its third revision", command: "pravo state show web --at web@r3" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateShow);
    const state = await readState(flags);
    const record = recordAt(state, args.addr);
    const dependents = readersIn(state).of(record.address).sort();
    const { recordDocument } = await import("../../src/state/documents.ts");
    stdout.answer(flags, {
      lines: recordLines(state, record, { ...secrecyOf(flags), dependents, now: Date.now() }),
      document: {
        node: recordDocument(state, record.address, secrecyOf(flags)),
        dependents,
      },
    });
  }
}

import { resolve } from "node:path";
import { counted } from "../../src/model/text.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory, withMaintenance } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StatePull extends PravoCommand {
  static override summary = "Copy the whole history to a directory.";
  static override args = {
    dir: operand({ required: true, description: "New, or an earlier copy of this history." }),
  };
  static override flags = stateFlags;
  static override examples = ["pravo state pull ../backup"];

  async run(): Promise<void> {
    const {
      args: { dir },
      flags,
    } = await this.parse(StatePull);
    const events = await withHistory(flags, (history) => history.pull(resolve(dir)));
    stdout.answer(flags, { lines: [`Copied ${counted(events, "event")} to ${dir}.`], document: { events } });
  }
}

export class StatePush extends PravoCommand {
  static override summary = "Copy the whole history from a directory into the state.";
  static override description =
    "The state must be empty, or hold only plans or an earlier part of the same history.";
  static override args = { dir: operand({ required: true, description: "A state directory." }) };
  static override flags = stateFlags;
  static override examples = ["pravo state push ../backup"];

  async run(): Promise<void> {
    const {
      args: { dir },
      flags,
    } = await this.parse(StatePush);
    const events = await withMaintenance(flags, (store) => store.push(resolve(dir)));
    stdout.answer(flags, {
      lines: [`Copied ${counted(events, "event")} from ${dir}.`],
      document: { events },
    });
  }
}

import { PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { readState } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateList extends PravoCommand {
  static override summary = "List the recorded addresses.";
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = ["pravo state list", "pravo state list --at '2h ago'"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateList);
    const addresses = [...(await readState(flags)).records.keys()].sort();
    stdout.answer(flags, { lines: addresses, document: addresses });
  }
}

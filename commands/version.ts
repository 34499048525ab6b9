import { PravoCommand } from "./frame/command.ts";
import { stdout } from "./frame/terminal.ts";

/** The release of the language that the evaluator follows. */
const CUE_VERSION = "v0.16.1";

export class Version extends PravoCommand {
  static override summary = "Print the versions of pravo and of the CUE language.";
  static override examples = ["pravo version"];

  async run(): Promise<void> {
    await this.parse(Version);
    stdout.print([`pravo ${this.config.version}`, `cue ${CUE_VERSION}`]);
  }
}

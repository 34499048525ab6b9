import { PravoCommand } from "./frame/command.ts";
import { stdout } from "./frame/terminal.ts";

export class Version extends PravoCommand {
  static override summary = "Print the versions of pravo and of the CUE language.";
  static override examples = ["pravo version"];

  async run(): Promise<void> {
    await this.parse(Version);
    const { languageVersion } = await import("../src/cue/load/module.ts");
    stdout.print([`pravo ${this.config.version}`, `cue ${languageVersion}`]);
  }
}

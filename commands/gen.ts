import { PravoCommand } from "./frame/command.ts";
import { specificationFlags } from "./frame/flags.ts";
import { packageLine } from "./frame/install.ts";
import { withRoot } from "./frame/root.ts";
import { stdout } from "./frame/terminal.ts";

export class Gen extends PravoCommand {
  static override summary = "Generate the CUE packages of the installed providers again.";
  static override flags = specificationFlags;
  static override examples = ["pravo gen"];

  async run(): Promise<void> {
    const { flags } = await this.parse(Gen);
    stdout.print((await withRoot(flags, (root) => root.generate())).map(packageLine));
  }
}

import { counted } from "../src/model/text.ts";
import { toned, warningLine } from "../src/render/text.ts";
import { PravoCommand } from "./frame/command.ts";
import { specificationFlags } from "./frame/flags.ts";
import { withRoot } from "./frame/root.ts";
import { stderr, stdout } from "./frame/terminal.ts";

export class Validate extends PravoCommand {
  static override summary = "Check the specification, without providers or state.";
  static override description = "Without --env, every row of $environments is checked.";
  static override flags = specificationFlags;
  static override examples = ["pravo validate", "pravo validate -t size=3 --json"];

  async run(): Promise<void> {
    const { flags } = await this.parse(Validate);
    const census = await withRoot(flags, (root) => root.validate());
    const { resources, dataSources, ephemerals, calls, outputs, providers } = census;
    stderr.print(census.warnings.map(warningLine));
    const counts = `${counted(resources, "resource")}, ${counted(dataSources, "data source")}, ${ephemerals} ephemeral, ${counted(calls, "function call")}, ${counted(outputs, "output")}`;
    stdout.answer(flags, {
      lines: [[toned("success", "Success!"), ` ${counts} across ${counted(providers, "provider")}.`]],
      document: {
        valid: true,
        resources,
        data_sources: dataSources,
        ephemeral: ephemerals,
        calls,
        outputs,
        providers,
      },
    });
  }
}

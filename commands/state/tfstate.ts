import { Flags } from "@oclif/core";
import { counted } from "../../src/model/text.ts";
import { columns, oneLine, type Line } from "../../src/render/text.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { atFlag, lockFlag, lockOptionsOf, stateFlags } from "../frame/flags.ts";
import { originFlags, originOf } from "../frame/install.ts";
import { withRoot } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateImportTfstate extends PravoCommand {
  static override summary = "Take over the objects of an OpenTofu or Terraform state.";
  static override description =
    "Installs the providers that the file names and the root lacks. No object is read or changed.";
  static override args = { file: operand({ required: true, description: "A state file in format 4." }) };
  static override flags = {
    force: Flags.boolean({ summary: "Replace the records of a state that is not empty." }),
    generate: Flags.string({
      helpValue: "FILE.cue",
      summary: "Also write a specification of the objects to this new file.",
    }),
    ...originFlags,
    ...lockFlag,
    ...stateFlags,
  };
  static override examples = ["pravo state import-tfstate ../terraform.tfstate --generate main.cue"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateImportTfstate);
    const { force, generate } = flags;
    const { txn, addresses, outputs, inputs, review } = await withRoot(flags, (root) =>
      root.importTfstate(args.file, { force, generate, ...originOf(flags), ...lockOptionsOf(flags) }),
    );
    const counts = `${counted(addresses.length, "resource")} and ${counted(outputs.length, "output")}`;
    const lines: Line[] = [`Imported ${counts} from ${args.file}. [txn ${txn}]`];
    if (generate !== undefined) lines.push(`Wrote ${generate}.`);
    if (inputs.length > 0) {
      const rows = columns(inputs.map(({ variable, place }) => [variable, place])).map((row) => `  ${row}`);
      lines.push("", "It holds no secret. Set these variables to the values of:", ...rows);
    }
    const notes = [...review].flatMap(([address, each]) =>
      each.map((note) => oneLine(`  ${address}: ${note}`)),
    );
    if (notes.length > 0)
      lines.push(
        "",
        "A state does not tell these things. Review them; each is a comment in the file too:",
        ...notes,
      );
    const next = generate === undefined ? "Declare the resources" : "Give the providers their settings";
    lines.push("", `${next}, then run "pravo init" and "pravo plan".`);
    const variables = inputs.map(({ variable, place }) => ({ variable, place }));
    stdout.answer(flags, {
      lines,
      document: { txn, resources: addresses, outputs, inputs: variables, review: Object.fromEntries(review) },
    });
  }
}

export class StateExportTfstate extends PravoCommand {
  static override summary = "Write the state as OpenTofu and Terraform read it.";
  static override description = "That format holds sensitive values in clear.";
  static override args = {
    file: operand({
      description:
        "By default, standard output. What it held is kept as FILE.backup, numbered if that exists.",
    }),
  };
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = ["pravo state export-tfstate terraform.tfstate"];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateExportTfstate);
    const { file } = args;
    const { text, addresses, backup } = await withRoot(flags, (root) =>
      root.exportTfstate({ at: flags.at, file }),
    );
    if (file === undefined) return stdout.text(text);
    const renamed = [...addresses].filter(([address, name]) => address !== name);
    stdout.answer(flags, {
      lines: [
        `Exported ${counted(addresses.size, "resource")} to ${file}.`,
        ...renamed.map(([address, name]) => `  ${address} -> ${name}`),
        ...(backup ? [`What it held before is kept as ${backup}.`] : []),
      ],
      document: { file, backup, resources: addresses },
    });
  }
}

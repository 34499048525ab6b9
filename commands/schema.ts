import { Flags } from "@oclif/core";
import { operand, PravoCommand } from "./frame/command.ts";
import { specificationFlags } from "./frame/flags.ts";
import { originFlags, originOf } from "./frame/install.ts";
import { withRoot } from "./frame/root.ts";
import { stdout } from "./frame/terminal.ts";

export class Schema extends PravoCommand {
  static override summary = "Print the CUE definition of a provider's type.";
  static override args = {
    type: operand({
      required: true,
      multiple: true,
      description: "TYPE, NAME/TYPE or, needing no root, NAMESPACE/NAME/TYPE.",
    }),
  };
  static override flags = {
    required: Flags.boolean({ summary: "Leave out what need not be set." }),
    ...originFlags,
    ...specificationFlags,
  };
  static override examples = [
    "pravo schema local_file",
    "pravo schema hashicorp/tls/tls_private_key --required",
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Schema);
    const { definitionOf } = await import("./frame/schemas.ts");
    const options = { requiredOnly: flags.required, ...originOf(flags) };
    const definitions = new Map<string, string>();
    await withRoot(flags, async (root) => {
      for (const type of args.type) definitions.set(type, await definitionOf(root, type, options));
    });
    if (flags.json) stdout.json(definitions);
    else stdout.text([...definitions.values()].join("\n"));
  }
}

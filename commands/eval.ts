import { Flags } from "@oclif/core";
import { PravoCommand } from "./frame/command.ts";
import { repeatable, specificationFlags } from "./frame/flags.ts";
import { withRoot } from "./frame/root.ts";
import { stdout } from "./frame/terminal.ts";

export class Eval extends PravoCommand {
  static override summary = "Print the specification's value, with recorded attributes filled in.";
  static override description =
    "Prints like cue eval, or with --json like cue export. Plain CUE needs no init.";
  static override flags = {
    expression: Flags.string({
      ...repeatable,
      char: "e",
      helpValue: "EXPR",
      summary: "Print this instead of the whole.",
    }),
    concrete: Flags.boolean({ char: "c", summary: "Exit with 1 unless the value is concrete." }),
    optional: Flags.boolean({ char: "O", summary: "Print optional fields too." }),
    ...specificationFlags,
  };
  static override examples = ["pravo eval -e web.filename", "pravo eval --env live -e '$environment' --json"];

  async run(): Promise<void> {
    const { flags } = await this.parse(Eval);
    const { evalRoot } = await import("../src/spec/eval.ts");
    const text = await withRoot(flags, ({ workspace }) =>
      evalRoot(workspace.root, {
        tags: workspace.options.tags ?? new Map(),
        switches: workspace.options.switches,
        injectVariables: flags["inject-vars"],
        env: workspace.env,
        expressions: flags.expression ?? [],
        json: flags.json,
        concrete: flags.concrete,
        optional: flags.optional,
        showSensitive: flags["show-sensitive"],
        schemas: async (loaded) => {
          const { installedProviders, schemasOf } = await import("../src/engine/operations/plugins.ts");
          return schemasOf(await installedProviders(workspace, await loaded.requirements()));
        },
        records: async (settings) => {
          const { records } = await (await workspace.open((await settings()).state)).stateAt();
          return new Map(
            [...records].map(([address, { object }]) => [
              address,
              { value: object.attributes, sensitive: object.sensitive },
            ]),
          );
        },
      }),
    );
    stdout.text(text);
  }
}

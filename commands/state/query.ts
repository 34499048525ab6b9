import { valueOf } from "../../src/model/json.ts";
import type { MarkedValue, Path } from "../../src/model/path.ts";
import { byText } from "../../src/model/text.ts";
import type { ObjectValue, Value } from "../../src/model/value.ts";
import { edgesOf } from "../../src/render/graph.ts";
import { objectOf } from "../../src/render/record.ts";
import type { Fields, Masking } from "../../src/state/documents.ts";
import type { State } from "../../src/state/store.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { readState } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateQuery extends PravoCommand {
  static override summary = "Evaluate a CUE expression over the state.";
  static override description =
    "It can read resources (the records by address, as state show --json prints them), edges (a list of from and to) and outputs.";
  static override args = { expr: operand({ required: true, description: "The expression." }) };
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = [
    "pravo state query resources.web.attributes.filename",
    {
      description: "Every resource of one type",
      command: `pravo state query '[for a, r in resources if r.type == "local_file" {a}]'`,
    },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateQuery);
    const { queryState } = await import("../../src/spec/eval.ts");
    const scope = await scopeOf(await readState(flags), { showSensitive: flags["show-sensitive"] });
    stdout.text(
      await queryState(scope, args.expr, { json: flags.json, showSensitive: flags["show-sensitive"] }),
    );
  }
}

async function scopeOf(state: State, masking: Masking): Promise<MarkedValue<ObjectValue>> {
  const { recordDocument } = await import("../../src/state/documents.ts");
  const under = (prefix: Path, paths: readonly Path[]): Path[] => paths.map((path) => [...prefix, ...path]);
  const resources = [...state.records.values()]
    .sort((a, b) => byText(a.address, b.address))
    // Attributes keep their values, with marks, so that an expression can compute with a secret.
    .map((record) => {
      const fields: Fields = {
        ...recordDocument(state, record.address, masking),
        attributes: objectOf(record).value,
      };
      return [record.address, valueOf(fields)] as const;
    });
  return {
    value: new Map<string, Value>([
      ["resources", new Map(resources)],
      ["edges", valueOf(edgesOf(state))],
      ["outputs", new Map([...state.outputs].map(([name, { value }]) => [name, value]))],
    ]),
    sensitive: [
      ...[...state.records].flatMap(([address, { object }]) =>
        under(["resources", address, "attributes"], object.sensitive),
      ),
      ...[...state.outputs].flatMap(([name, { sensitive }]) => under(["outputs", name], sensitive)),
    ],
  };
}

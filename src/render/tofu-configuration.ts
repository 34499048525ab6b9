// The `configuration` of a plan in OpenTofu's format, from which tools learn how resources are connected.
import type { Address } from "../model/address.ts";
import type { Change, PlanReport } from "../model/change.ts";
import type { Expression } from "../model/configuration.ts";
import { parseJson, unlessEmpty, type Document } from "../model/json.ts";
import { remembered } from "../model/memo.ts";
import { partsOf, type ProviderSource } from "../model/provider-source.ts";
import { tofuAlias, tofuName, tofuSource, type TofuResource } from "../model/tofu.ts";
import type { Value } from "../model/value.ts";

export interface Declared extends Pick<Change, "address" | "provider" | "providerKey"> {
  readonly resource: TofuResource;
  readonly schemaVersion: number;
}

export function configurationDocument(
  rounds: readonly PlanReport[],
  declared: readonly Declared[],
): Document {
  const configurations = rounds.flatMap(({ configuration }) => configuration ?? []);
  const written = new Map(configurations.flatMap(({ nodes }) => nodes).map((node) => [node.address, node]));
  const settings = new Map(
    configurations.flatMap(({ providers }) => providers).map((each) => [each.key, each]),
  );
  const names = new Map(declared.map(({ address, resource }) => [address, resource.address]));
  const treeOf = (expressions: readonly Expression[] = []): Document | undefined =>
    expressions.length > 0 ? nest(expressions, 0, names) : undefined;

  const providers = new Map<string, Document>();
  const resources = declared.map(
    ({ address, provider, providerKey = "", resource, schemaVersion }): Document => {
      const { key, ...fields } = providerFields(provider, providerKey);
      remembered(providers, key, (): Document => ({
        ...fields,
        expressions: treeOf(settings.get(providerKey)?.expressions),
      }));
      return {
        ...resource,
        provider_config_key: key,
        expressions: treeOf(written.get(address)?.expressions),
        schema_version: schemaVersion,
      };
    },
  );
  return { provider_config: Object.fromEntries(providers), root_module: { resources } };
}

function providerFields(
  source: ProviderSource,
  providerKey: string,
): { key: string; name: string; full_name: string; alias: string | undefined } {
  const full_name = tofuSource(source);
  const name = partsOf(full_name as ProviderSource).type;
  const alias = tofuAlias(source, providerKey);
  return { key: alias === undefined ? name : `${name}.${alias}`, name, full_name, alias };
}

/** The expressions agree on the first `depth` steps of their paths. */
function nest(expressions: readonly Expression[], depth: number, names: ReadonlyMap<Address, string>): Value {
  const members = new Map<string | number, Expression[]>();
  for (const each of expressions) {
    const step = each.path[depth];
    if (step !== undefined) remembered(members, step, () => []).push(each);
  }
  const steps = [...members.keys()];
  const member = (step: string | number): Value => nest(members.get(step) ?? [], depth + 1, names);
  const last = steps.at(-1);
  if (last === undefined) return leaf(expressions[0], names);
  if (typeof last === "number") return Array.from({ length: last + 1 }, (_, index) => member(index));
  return new Map(steps.map((step) => [String(step), member(step)]));
}

function leaf(expression: Expression | undefined, names: ReadonlyMap<Address, string>): Value {
  const { constant, references = [], inputs = [] } = expression ?? {};
  if (constant !== undefined) return new Map([["constant_value", parseJson(constant)]]);
  const all = unlessEmpty([
    ...references.flatMap(({ address, attribute }) => {
      const name = names.get(address);
      if (name === undefined) return [];
      return attribute === undefined ? [name] : [`${name}.${attribute}`, name];
    }),
    ...inputs.map((name) => `var.${tofuName([name])}`),
  ]);
  return new Map(all && [["references", all]]);
}

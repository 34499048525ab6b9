// From the instances and outputs of a state file to what pravo records.
import { addressOf, pathOf, type Address } from "../../model/address.ts";
import { VALUE_TYPE } from "../../model/builtin.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import { valueAt, type MarkedValue } from "../../model/path.ts";
import type { Schema } from "../../model/schema.ts";
import { TOFU_BUILTIN_SOURCE, TOFU_VALUE_TYPE } from "../../model/tofu.ts";
import {
  DynamicValue,
  isObject,
  mapMembers,
  SetValue,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { Mismatch } from "../../provider/codec/mismatch.ts";
import { fromStored, restore } from "../../provider/codec/stored.ts";
import { withType } from "../../provider/codec/types.ts";
import type { Binding, StoredObject } from "../../state/record.ts";
import { normalizeObject } from "../lifecycle/normalize.ts";
import { marked } from "../providers/objects.ts";
import type { TfInstance, TfOutput } from "./parse.ts";
import type { ProviderStruct } from "./providers.ts";
import { nameOf } from "../../provider/install/release.ts";

export interface ImportedObject {
  readonly address: Address;
  readonly deposed: string | undefined;
  readonly binding: Binding;
  /** One of an older schema version is left as the file has it, for its provider to upgrade. */
  readonly object: StoredObject;
  readonly struct: ProviderStruct;
  readonly schema: Schema;
}

/** A `terraform_remote_state` is no object, and has no provider here. */
export function hasCounterpart({ provider, type }: TfInstance): boolean {
  return provider.source !== TOFU_BUILTIN_SOURCE || type === TOFU_VALUE_TYPE;
}

function addressFor({ mode, type, nameParts }: TfInstance): Address {
  return addressOf([...(mode === "data" ? ["data"] : []), type, nameParts.join("_")]);
}

/** Addresses that differ only in case collide too, since a specification may not declare both. */
export function checkCollisions(instances: readonly TfInstance[]): void {
  const owners = new Map<string, TfInstance>();
  const objects = new Set<string>();
  const lines = new Set<string>();
  for (const instance of instances) {
    const address = addressFor(instance);
    const owner = remembered(owners, address.toLowerCase(), () => instance);
    const isRepeat = objects.size === objects.add(`${address} ${instance.deposed}`).size;
    if (owner.address !== instance.address || isRepeat) {
      lines.add(`\n  - ${owner.address} and ${instance.address} would both be ${address}`);
    }
  }
  if (lines.size === 0) return;
  throw new PravoError("failure", `addresses collide, so nothing was imported:${[...lines].join("")}`, {
    hint: 'Rename one of each pair with "tofu state mv", and import that state.',
  });
}

export function convertInstances(
  instances: readonly TfInstance[],
  structOf: (provider: TfInstance["provider"]) => ProviderStruct,
  warn: (message: string) => void,
): ImportedObject[] {
  const members = new Map<string, TfInstance[]>();
  for (const instance of instances) {
    const modules = instance.modules.map(([name]) => `module.${name}`);
    for (const holder of [instance.resource, ...modules.map((_, end) => modules.slice(0, end + 1).join("."))])
      remembered(members, holder, () => []).push(instance);
  }
  const losses = new Map<string, string[]>();
  const objects = instances.map((instance) => {
    const { mode, tainted, createBeforeDestroy, skipDestroy, deposed } = instance;
    const struct = structOf(instance.provider);
    const type = instance.provider.source === TOFU_BUILTIN_SOURCE ? VALUE_TYPE : instance.type;
    const schema = schemaFor(instance, type, struct);
    const dependencies = instance.dependencies
      .flatMap((name) => members.get(name) ?? [])
      .filter((other) => other.resource !== instance.resource && inSameModules(instance, other))
      .map(addressFor);
    for (const loss of lossesOf(instance, schema, struct))
      remembered(losses, loss, () => []).push(instance.address);
    const binding: Binding = {
      mode,
      type,
      provider: struct.plugin.source,
      providerKey: struct.key,
      providerVersion: struct.plugin.version,
      dependencies: [...new Set(dependencies)].sort(),
      ignoreChanges: [],
      createBeforeDestroy,
      protected: false,
      ...(skipDestroy && { retained: true }),
      timeBound: false,
      tainted,
    };
    const object = convertObject(instance, schema, type === VALUE_TYPE);
    return { address: addressFor(instance), deposed, binding, object, struct, schema };
  });
  for (const [loss, [first, ...others]] of losses)
    warn(`${first}${others.length > 0 ? ` and ${others.length} more` : ""}: ${loss}`);
  return objects;
}

/** A state names a dependency without the keys of its modules, but no instance of a module can read another. */
function inSameModules(reader: TfInstance, other: TfInstance): boolean {
  for (const [depth, [name, key]] of reader.modules.entries()) {
    const [otherName, otherKey] = other.modules[depth] ?? [];
    if (name !== otherName) break;
    if (key !== otherKey) return false;
  }
  return true;
}

/** What the file says of an object and the record will not. */
function lossesOf(
  { object, unknownFields }: TfInstance,
  schema: Schema,
  { plugin }: ProviderStruct,
): string[] {
  const { attributes, blocks } = schema.block;
  const lacked = [...object.attributes].filter(
    ([name, value]) =>
      value && object.schemaVersion === schema.version && !attributes.has(name) && !blocks.has(name),
  );
  return [
    ...unknownFields.map((field) => `the field ${field} is not imported, since this pravo does not know it`),
    ...lacked.map(
      ([name]) => `the attribute ${name} is not imported, since provider ${nameOf(plugin)} lacks it`,
    ),
  ];
}

function schemaFor({ address, mode, object }: TfInstance, type: string, struct: ProviderStruct): Schema {
  const schema = (mode === "data" ? struct.schema.dataSources : struct.schema.resources).get(type);
  if (schema && schema.version >= object.schemaVersion) return schema;
  const provider = `provider ${nameOf(struct.plugin)}`;
  const why = schema
    ? `it has schema version ${object.schemaVersion}, and ${provider} knows only up to ${schema.version}`
    : `${provider} has no type ${type}`;
  throw new PravoError("failure", `cannot import ${address}: ${why}`, {
    hint: 'Declare the provider with the $version that OpenTofu used, run "pravo init", and import again.',
  });
}

function convertObject({ address, object }: TfInstance, schema: Schema, isValue: boolean): StoredObject {
  let { attributes } = object;
  if (object.schemaVersion === schema.version) {
    const typed = explaining(address, () => fromStored(schema.block, attributes));
    attributes = normalizeObject(schema.block, objectIn(isValue ? withoutSets(typed) : typed));
  }
  const sensitive = object.sensitive.filter((path) => (valueAt(attributes, path) ?? null) !== null);
  const origin = { value: attributes, sensitive };
  return { ...object, attributes, sensitive: marked(schema.block, attributes, origin).sensitive };
}

/** An output shares the top level with the types, so one that is named like a type gives way. */
export function convertOutputs(
  outputs: readonly TfOutput[],
  objects: readonly ImportedObject[],
  warn: (message: string) => void,
): Map<Address, MarkedValue> {
  const groups = new Set(objects.map(({ address }) => pathOf(address)[0]));
  const taken = new Set([...groups, ...outputs.map(({ name }) => name)]);
  return new Map(
    outputs.map(({ name, type, value, sensitive }) => {
      let label = name;
      while (groups.has(name) && taken.has(label)) label += "_output";
      if (label !== name) warn(`the output ${name} is now ${label}, since resources have its address`);
      const typed = explaining(`output.${name}`, () => restore(type, value));
      const kept = withoutSets(withType(type, typed));
      return [addressOf([label]), { value: kept, sensitive: sensitive ? [[]] : [] }];
    }),
  );
}

/** CUE has no sets, so a value that only a specification gives holds lists. Its type stays, for the way back. */
function withoutSets(value: Value): Value {
  if (value instanceof DynamicValue) return new DynamicValue(value.type, withoutSets(value.value));
  return value instanceof SetValue ? value.members.map(withoutSets) : mapMembers(value, withoutSets);
}

function objectIn(value: Value): ObjectValue {
  return isObject(value) ? value : new Map();
}

function explaining(address: string, convert: () => Value): Value {
  try {
    return convert();
  } catch (cause) {
    if (!(cause instanceof Mismatch)) throw cause;
    throw new PravoError("failure", `cannot import ${address}: ${cause.describe()}`, { cause });
  }
}

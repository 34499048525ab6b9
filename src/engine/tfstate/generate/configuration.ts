// Works out, from an object, a configuration for which its provider plans no change.
import type { Diagnostic } from "../../../model/diagnostic.ts";
import type { RecordedMode } from "../../../model/node.ts";
import { ExactNumber } from "../../../model/number.ts";
import { startsWith, valueAt, type Path } from "../../../model/path.ts";
import type { Attribute, Block, Nested } from "../../../model/schema.ts";
import { dynamicType, memberType, type Type } from "../../../model/type.ts";
import {
  elementsOf,
  entriesOf,
  mapMembers,
  unknown,
  unwrap,
  type ObjectValue,
  type Value,
} from "../../../model/value.ts";
import { withoutPaths } from "../../lifecycle/attributes.ts";
import { attributesAlong, isComputedOnly, mapObjects, memberOf, objectsIn } from "../../lifecycle/nested.ts";

export interface Inference {
  /** A write-only attribute that must be given is unknown. */
  readonly configuration: ObjectValue;
  /** Why each of these attributes and blocks is left out, though the object has a value for it. */
  readonly omitted: ReadonlyMap<string, string>;
}

type Validate = (configuration: ObjectValue) => Promise<readonly Diagnostic[]>;

/** The legacy SDK gives every type this attribute. It stores zero values for what is unset. */
function isLegacy({ attributes }: Block): boolean {
  const id = attributes.get("id");
  return id !== undefined && id.optional && id.computed;
}

function isEmpty(value: Value): boolean {
  const plain = unwrap(value);
  if (typeof plain !== "object" || plain instanceof ExactNumber) return false;
  const [first] = entriesOf(plain);
  return first === undefined;
}

export function isZero(value: Value): boolean {
  const plain = unwrap(value);
  return plain instanceof ExactNumber
    ? plain.text === "0"
    : plain === "" || plain === false || isEmpty(plain);
}

export function inferConfiguration(root: Block, mode: RecordedMode, attributes: ObjectValue): Inference {
  const legacy = isLegacy(root);
  const isWritten = (block: Block, name: string, attribute: Attribute, value: Value): boolean => {
    if (attribute.required) return true;
    if (isComputedOnly(attribute)) return false;
    // A schema does not tell defaults, so even a zero is written: it may be the exception to one.
    if (!attribute.computed) return !(legacy && isEmpty(value));
    if (attribute.deprecated || (mode === "data" && attribute.sensitive)) return false;
    if (!legacy) return true;
    const isSum = name.endsWith("_all") && block.attributes.has(name.slice(0, -"_all".length));
    return !isZero(value) && !isSum && !(block === root && mode === "managed" && name === "id");
  };
  const visit = (block: Block, object: ObjectValue): ObjectValue => {
    const below = (nested: Nested | undefined, value: Value): Value =>
      nested ? mapObjects(nested, value, (inner) => visit(nested.block, inner)) : value;
    const configuration = new Map<string, Value>();
    for (const [name, attribute] of block.attributes) {
      const value = memberOf(object, name);
      if (attribute.writeOnly) {
        const isInUse = attribute.required || !isZero(memberOf(object, `${name}_version`));
        configuration.set(name, isInUse ? unknown : null);
      } else if (!isWritten(block, name, attribute, value)) configuration.set(name, null);
      else
        configuration.set(
          name,
          legacy && !attribute.nested ? withoutBlanks(attribute.type, value) : below(attribute.nested, value),
        );
    }
    for (const [name, nested] of block.blocks) configuration.set(name, below(nested, memberOf(object, name)));
    return configuration;
  };

  const inference: Inference = { configuration: visit(root, attributes), omitted: new Map() };
  return (legacy && mode === "managed" ? optionalBlocks(root, inference.configuration) : [])
    .filter((name) => root.blocks.get(name)?.block.deprecated)
    .reduce(
      (rest, name) => without(root, rest, name, "deprecated, mostly for a resource of its own"),
      inference,
    );
}

/**
 * A data source takes many of its results as filters too, and each is one more way to find nothing later. One that
 * takes an id needs none of them, only what overrides a provider setting, such as the region.
 */
export function narrowedToId(block: Block, settings: Block, configuration: ObjectValue): ObjectValue {
  if (memberOf(configuration, "id") === null) return configuration;
  const filters = [...block.attributes]
    .filter(([name, { computed }]) => computed && name !== "id" && !settings.attributes.has(name))
    .map(([name]) => [name]);
  return withoutPaths(configuration, filters);
}

/** Inside an attribute's objects, an empty text or collection is how the legacy SDK stores an unset field. */
function withoutBlanks(type: Type, value: Value): Value {
  return mapMembers(value, (member, step) =>
    type.kind === "object" && (member === "" || isEmpty(member))
      ? null
      : withoutBlanks(memberType(type, step) ?? dynamicType, member),
  );
}

function optionalBlocks({ blocks }: Block, configuration: ObjectValue): string[] {
  return [...blocks]
    .filter(([name, { minItems }]) => minItems === 0 && elementsOf(memberOf(configuration, name))?.length)
    .map(([name]) => name);
}

function without(
  { blocks }: Block,
  { configuration, omitted }: Inference,
  name: string,
  why: string,
): Inference {
  return {
    configuration: new Map(configuration).set(name, blocks.has(name) ? [] : null),
    omitted: new Map(omitted).set(name, why),
  };
}

/** Leaves out each of `unwanted` that the provider can do without. */
export async function omit(
  block: Block,
  proposed: Inference,
  unwanted: ReadonlyMap<string, string>,
  validate: Validate,
): Promise<Inference> {
  let current = proposed;
  for (const [name, why] of unwanted) {
    const trial = without(block, current, name, why);
    const [before, after] = await Promise.all([
      validate(current.configuration),
      validate(trial.configuration),
    ]);
    if (after.length <= before.length) current = trial;
  }
  return current;
}

/**
 * An object holds more than a configuration may say: zeros that are out of range, and both of two attributes
 * that exclude each other. Only the provider knows which, so what it objects to is left out.
 */
export async function satisfyProvider(
  block: Block,
  mode: RecordedMode,
  proposed: Inference,
  validate: Validate,
): Promise<Inference & { errors: readonly Diagnostic[] }> {
  const judged = async (inference: Inference): Promise<Inference & { errors: readonly Diagnostic[] }> => ({
    ...inference,
    errors: await validate(inference.configuration),
  });
  let current = await judged(proposed);
  while (current.errors.length > 0) {
    const { configuration, omitted, errors } = current;
    const unset = (path: Path): Inference => ({
      configuration: withoutPaths(configuration, [path]),
      omitted,
    });
    const blamed = (path: Path): boolean =>
      errors.some((error) => concerns(error, path, valueAt(configuration, path)));
    const paths = dispensable(block, configuration).filter(blamed);
    const zero = paths.find((path) => isZero(valueAt(configuration, path) ?? null));
    if (zero) {
      // Even if that mends nothing yet: several zeros may be refused together.
      current = await judged(unset(zero));
      continue;
    }
    const blocks =
      mode === "managed" ? optionalBlocks(block, configuration).filter((name) => blamed([name])) : [];
    const trials = [
      ...paths.map(unset),
      ...blocks.map((name) => without(block, { configuration, omitted }, name, "refused by the provider")),
    ];
    const [best] = (await Promise.all(trials.map(judged))).sort((a, b) => a.errors.length - b.errors.length);
    if (!best || best.errors.length >= errors.length) break;
    current = best;
  }
  return current;
}

/** Zeros, and what the provider would fill in. Of `name` and `name_prefix`, the longer is the first to go. */
function dispensable(block: Block, configuration: ObjectValue): Path[] {
  return attributePaths(block, configuration)
    .filter((path) => {
      const attribute = attributesAlong(block, path).at(-1);
      const zero = isZero(valueAt(configuration, path) ?? null);
      return attribute?.optional && (zero || attribute.computed || attribute.deprecated);
    })
    .sort((a, b) => String(b.at(-1)).length - String(a.at(-1)).length);
}

function attributePaths(block: Block, object: ObjectValue): Path[] {
  return [...object.keys()].flatMap((name) => {
    const value = memberOf(object, name);
    const attribute = block.attributes.get(name);
    const nested = attribute?.nested ?? block.blocks.get(name);
    const inner = (nested ? objectsIn(nested, value) : []).flatMap(([steps, member]) =>
      nested ? attributePaths(nested.block, member).map((path) => [name, ...steps, ...path]) : [],
    );
    return attribute && value !== null ? [...inner, [name]] : inner;
  });
}

function concerns({ attribute = [], summary, detail = "" }: Diagnostic, path: Path, value?: Value): boolean {
  // An error within a set names only the set, and an empty text is how the legacy SDK stores an unset field there.
  if (value === "" && attribute.length > 0 && startsWith(path, attribute)) return true;
  const name = String(path.at(-1));
  return attribute.includes(name) || `${summary} ${detail}`.split(/[^\w-]+/).includes(name);
}

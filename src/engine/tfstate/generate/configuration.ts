// Works out, from an object, a configuration for which its provider plans no change.
import type { Diagnostic } from "../../../model/diagnostic.ts";
import type { RecordedMode } from "../../../model/node.ts";
import { ExactNumber } from "../../../model/number.ts";
import { valueAt, type Path } from "../../../model/path.ts";
import type { Attribute, Block, Nested } from "../../../model/schema.ts";
import { entriesOf, unknown, unwrap, type ObjectValue, type Value } from "../../../model/value.ts";
import { withoutPaths } from "../../lifecycle/attributes.ts";
import {
  attributesAlong,
  isComputedOnly,
  isSingular,
  mapObjects,
  memberOf,
  objectsIn,
} from "../../lifecycle/nested.ts";

export interface Inference {
  /** A write-only attribute that must be given is unknown. */
  readonly configuration: ObjectValue;
  /** For `ignore_changes`. */
  readonly ignored: readonly string[];
}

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

function isZero(value: Value): boolean {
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
      } else {
        configuration.set(
          name,
          isWritten(block, name, attribute, value) ? below(attribute.nested, value) : null,
        );
      }
    }
    for (const [name, nested] of block.blocks) configuration.set(name, below(nested, memberOf(object, name)));
    return configuration;
  };

  // Such a block mostly mirrors the resource that has superseded it, but a schema does not say whether it does.
  const ignored = [...root.blocks]
    .filter(([, nested]) => legacy && mode === "managed" && nested.block.deprecated && nested.minItems === 0)
    .filter(([name, nested]) => !isSingular(nested) && !isEmpty(memberOf(attributes, name)));
  const configuration = new Map(visit(root, attributes));
  for (const [name] of ignored) configuration.set(name, []);
  return { configuration, ignored: ignored.map(([name]) => name).sort() };
}

/**
 * An object holds more than a configuration may say: zeros that are out of range, and both of two attributes
 * that exclude each other. Only the provider knows which, so those that it objects to are left out.
 */
export async function satisfyProvider(
  block: Block,
  proposed: ObjectValue,
  validate: (configuration: ObjectValue) => Promise<readonly Diagnostic[]>,
): Promise<{ configuration: ObjectValue; errors: readonly Diagnostic[] }> {
  let configuration = proposed;
  let errors = await validate(configuration);
  for (let progressed = true; progressed && errors.length > 0;) {
    progressed = false;
    for (const { path, zero } of dispensable(block, configuration)) {
      if (!errors.some((error) => concerns(error, path))) continue;
      const trial = withoutPaths(configuration, [path]);
      const remaining = await validate(trial);
      // Of several zeros that are refused together, the first to go mends nothing yet.
      if (remaining.length > errors.length || (remaining.length === errors.length && !zero)) continue;
      [configuration, errors, progressed] = [trial, remaining, true];
    }
  }
  return { configuration, errors };
}

/** Zeros first, then what the provider would fill in by itself. */
function dispensable(block: Block, configuration: ObjectValue): { path: Path; zero: boolean }[] {
  const candidates = attributePaths(block, configuration).flatMap((path) => {
    const attribute = attributesAlong(block, path).at(-1);
    const zero = isZero(valueAt(configuration, path) ?? null);
    return attribute?.optional && (zero || attribute.computed || attribute.deprecated) ? { path, zero } : [];
  });
  // Of two that exclude each other, such as name and name_prefix, the shorter is the usual one.
  const length = ({ path }: { path: Path }): number => String(path.at(-1)).length;
  return candidates.sort((a, b) => Number(b.zero) - Number(a.zero) || length(b) - length(a));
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

function concerns({ attribute = [], summary, detail = "" }: Diagnostic, path: Path): boolean {
  const name = String(path.at(-1));
  return attribute.includes(name) || `${summary} ${detail}`.split(/[^\w-]+/).includes(name);
}

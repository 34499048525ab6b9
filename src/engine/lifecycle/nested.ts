// Walking a value along its schema. Nested blocks and nested attributes are walked alike.
import type { Path } from "../../model/path.ts";
import type { Attribute, Block, Nested } from "../../model/schema.ts";
import { entriesOf, isObject, mapMembers, unwrap, type ObjectValue, type Value } from "../../model/value.ts";

export function isSingular({ nesting }: Nested): boolean {
  return nesting === "single" || nesting === "group";
}

export function isComputedOnly({ computed, optional }: Attribute): boolean {
  return computed && !optional;
}

/** Null where the object, or the member, is absent. */
export function memberOf(object: Value | undefined, name: string): Value {
  const plain = unwrap(object ?? null);
  const member = isObject(plain) ? (plain.get(name) ?? null) : null;
  return unwrap(member) === null ? null : member;
}

/** The objects that a nested value holds, each with its path from that value. Nulls and unknowns hold none. */
export function objectsIn(nested: Nested, value: Value): (readonly [Path, ObjectValue])[] {
  if (isSingular(nested)) return isObject(value) ? [[[], value]] : [];
  return [...entriesOf(value)].flatMap(([step, element]) => (isObject(element) ? [[[step], element]] : []));
}

/** A nested value with each of its objects replaced. */
export function mapObjects(
  nested: Nested,
  value: Value,
  change: (object: ObjectValue, path: Path) => Value,
): Value {
  if (isSingular(nested)) return isObject(value) ? change(value, []) : value;
  return mapMembers(value, (element, step) => (isObject(element) ? change(element, [step]) : element));
}

/** An object with its attributes replaced, at any depth. Where `change` gives undefined, the walk goes on below. */
export function mapAttributes(
  block: Block,
  object: ObjectValue,
  change: (attribute: Attribute, value: Value) => Value | undefined,
): ObjectValue {
  const below = (nested: Nested | undefined, value: Value): Value =>
    nested ? mapObjects(nested, value, (inner) => mapAttributes(nested.block, inner, change)) : value;
  const result = new Map<string, Value>();
  for (const [name, attribute] of block.attributes) {
    const value = memberOf(object, name);
    const changed = change(attribute, value);
    result.set(name, changed === undefined ? below(attribute.nested, value) : changed);
  }
  for (const [name, nested] of block.blocks) result.set(name, below(nested, memberOf(object, name)));
  return result;
}

/** The outermost attributes that are not null and pass the test. */
export function findAttributes(
  block: Block,
  object: ObjectValue,
  test: (attribute: Attribute) => boolean,
): Path[] {
  const found: Path[] = [];
  const descend = (name: string, nested: Nested): void => {
    for (const [steps, inner] of objectsIn(nested, memberOf(object, name))) {
      for (const path of findAttributes(nested.block, inner, test)) found.push([name, ...steps, ...path]);
    }
  };
  block.attributes.forEach((attribute, name) => {
    if (test(attribute)) {
      if (memberOf(object, name) !== null) found.push([name]);
    } else if (attribute.nested) descend(name, attribute.nested);
  });
  block.blocks.forEach((nested, name) => descend(name, nested));
  return found;
}

/** The attributes that a path passes through or ends at, outermost first. */
export function attributesAlong(block: Block, [name, ...rest]: Path): Attribute[] {
  if (typeof name !== "string") return [];
  const attribute = block.attributes.get(name);
  const nested = attribute?.nested ?? block.blocks.get(name);
  const inner = nested ? attributesAlong(nested.block, isSingular(nested) ? rest : rest.slice(1)) : [];
  return attribute ? [attribute, ...inner] : inner;
}

export function withoutComputedOnly(block: Block, object: ObjectValue): ObjectValue {
  return mapAttributes(block, object, (attribute) => (isComputedOnly(attribute) ? null : undefined));
}

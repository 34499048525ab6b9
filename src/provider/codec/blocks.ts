// Blocks with dynamic attributes may differ in type, so a list or map of them travels as one dynamic tuple or
// object, in which the attributes no longer carry their own types. The rest of pravo never sees that form.
import { typeOfBlock, type Block, type Nested } from "../../model/schema.ts";
import { memberType, dynamicType, hasDynamic, type Type } from "../../model/type.ts";
import { DynamicValue, entriesOf, isObject, mapMembers, type Value } from "../../model/value.ts";
import { inferType, withType } from "./types.ts";

/** A block's value as it travels. */
export function packBlocks(block: Block, value: Value): Value {
  return mapDynamicBlocks(block, value, (nested, given) => {
    const packed = mapBlocks(nested, given, packBlocks);
    if (!travelsAsDynamic(nested)) return packed;
    const types = mapTypes(packed, (element) => resolveType(typeOfBlock(nested.block), element));
    return withType(inferType(types), packed);
  });
}

/** The reverse of `packBlocks`. */
export function unpackBlocks(block: Block, value: Value): Value {
  return mapDynamicBlocks(block, value, (nested, given) => {
    const declared: Type = { kind: "list", element: typeOfBlock(nested.block) };
    const plain = given instanceof DynamicValue ? spreadType(declared, given.type, given.value) : given;
    return mapBlocks(nested, plain, unpackBlocks);
  });
}

function travelsAsDynamic({ nesting }: Nested): boolean {
  return nesting === "list" || nesting === "map";
}

const dynamicBlocks = new WeakMap<Block, ReadonlyMap<string | number, Nested>>();

function mapDynamicBlocks(
  block: Block,
  value: Value,
  change: (nested: Nested, value: Value) => Value,
): Value {
  const affected: ReadonlyMap<string | number, Nested> =
    dynamicBlocks.get(block) ??
    new Map([...block.blocks].filter(([, nested]) => hasDynamic(typeOfBlock(nested.block))));
  dynamicBlocks.set(block, affected);
  if (affected.size === 0) return value;
  return mapMembers(value, (member, name) => {
    const nested = affected.get(name);
    return nested ? change(nested, member) : member;
  });
}

export function mapBlocks({ nesting, block }: Nested, value: Value, change: typeof packBlocks): Value {
  if (nesting === "single" || nesting === "group") return change(block, value);
  return mapMembers(value, (element) => change(block, element));
}

function mapTypes(value: Value, typeOf: (member: Value) => Type): Value {
  return mapMembers(value, (member) => new DynamicValue(typeOf(member), member));
}

/** The declared type with each dynamic position filled in from the value. */
function resolveType(declared: Type, value: Value): Type {
  if (declared.kind === "dynamic") return inferType(value);
  if (declared.kind === "object" && isObject(value)) {
    const attributes = [...declared.attributes].map(
      ([name, type]) => [name, resolveType(type, value.get(name) ?? null)] as const,
    );
    return { kind: "object", attributes: new Map(attributes) };
  }
  if (!("element" in declared)) return declared;
  const [first] = entriesOf(value);
  return first ? { kind: declared.kind, element: resolveType(declared.element, first[1]) } : declared;
}

/** Hands the parts of `actual` down to the positions that are declared dynamic. */
function spreadType(declared: Type, actual: Type, value: Value): Value {
  if (declared.kind === "dynamic") return withType(actual, value);
  return mapMembers(value, (member, step) =>
    spreadType(memberType(declared, step) ?? dynamicType, memberType(actual, step) ?? dynamicType, member),
  );
}

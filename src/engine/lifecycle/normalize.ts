import type { Path } from "../../model/path.ts";
import type { Block, Nested } from "../../model/schema.ts";
import {
  distinct,
  isKnown,
  isObject,
  mapMembers,
  SetValue,
  unknown,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { mapObjects, memberOf } from "./nested.ts";

/**
 * Gives blocks the one form that a configuration would: legacy providers return null for "none". Attributes and
 * computed blocks are left alone, since there null and empty differ. So is an unknown block: a plan goes back to its
 * provider, which would take an element of unknowns for one to create.
 */
export function normalizeObject(block: Block, value: ObjectValue): ObjectValue {
  if (block.blocks.size === 0) return value;
  const normalized = new Map(value);
  for (const [name, nested] of block.blocks) {
    const given = memberOf(value, name);
    const present = given === null && !nested.computed ? noBlocks(nested) : given;
    normalized.set(
      name,
      mapObjects(nested, present, (object) => normalizeObject(nested.block, object)),
    );
  }
  return normalized;
}

/** An applied object in a form that can be stored, and where the provider had left unknowns in it. */
export function nullUnknowns(value: ObjectValue): { value: ObjectValue; paths: Path[] } {
  const paths: Path[] = [];
  const visit = (current: Value, path: Path): Value => {
    if (isKnown(current)) return current;
    if (current === unknown) {
      paths.push(path);
      return null;
    }
    const known = mapMembers(current, (member, step) => visit(member, [...path, step]));
    return known instanceof SetValue ? new SetValue(distinct(known.members)) : known;
  };
  const known = visit(value, []);
  return { value: isObject(known) ? known : value, paths };
}

function noBlocks({ nesting, block }: Nested): Value {
  switch (nesting) {
    case "single":
      return null;
    case "group":
      return new Map([...block.attributes.keys(), ...block.blocks.keys()].map((name) => [name, null]));
    case "list":
      return [];
    case "set":
      return new SetValue([]);
    case "map":
      return new Map();
  }
}

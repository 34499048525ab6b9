// The JSON form in which providers, and OpenTofu's state files, expect stored objects. It is plain JSON, but for
// dynamic positions, which hold `{"value": ..., "type": ...}`.
import { formatJson, parseJson } from "../../model/json.ts";
import { typeOfBlock, type Block } from "../../model/schema.ts";
import { memberType, type Type } from "../../model/type.ts";
import {
  DynamicValue,
  isList,
  isObject,
  mapMembers,
  SetValue,
  unwrap,
  type Value,
} from "../../model/value.ts";
import { packBlocks, unpackBlocks } from "./blocks.ts";
import { Mismatch } from "./mismatch.ts";
import { formatType, inferType, parseType, withType } from "./types.ts";

/** An object in its stored form, ready for `formatJson`. Attributes that the block does not have are dropped. */
export function toStored(block: Block, value: Value): Value {
  return store(typeOfBlock(block), packBlocks(block, value));
}

/** The stored form of an object whose schema is gone: only its own dynamic values say where to wrap. */
export function toStoredUntyped(value: Value): Value {
  return value instanceof DynamicValue ? storeDynamic(value) : mapMembers(value, toStoredUntyped);
}

/** The reverse of `toStored`, from what `parseJson` gives. Throws Mismatch. */
export function fromStored(block: Block, stored: Value): Value {
  return unpackBlocks(block, restore(typeOfBlock(block), stored));
}

/** A value with its type, as at a dynamic position. */
export function storeDynamic(value: Value): Value {
  const type = inferType(value);
  if (type.kind === "dynamic") return null;
  return new Map([
    ["value", store(type, unwrap(value))],
    ["type", parseJson(formatType(type))],
  ]);
}

function store(type: Type, value: Value): Value {
  if (type.kind === "dynamic") return storeDynamic(value);
  return mapTyped(type, unwrap(value), store);
}

/** A value of any type from its stored form. Attributes that an object lacks are null. Throws Mismatch. */
export function restore(type: Type, stored: Value): Value {
  if (stored === null) return null;
  if (type.kind === "dynamic") return restoreDynamic(stored);
  const value = mapTyped(type, stored, restore);
  if (type.kind === "set" && isList(value)) return new SetValue(value);
  if (type.kind !== "object" || !isObject(value)) return value;
  return new Map([...type.attributes.keys()].map((name) => [name, value.get(name) ?? null]));
}

function restoreDynamic(stored: Value): Value {
  const wrapper = isObject(stored) ? stored : new Map<string, Value>();
  let type: Type;
  try {
    type = parseType(Buffer.from(formatJson(wrapper.get("type") ?? null)));
  } catch {
    throw new Mismatch("comes with no valid type");
  }
  return withType(type, restore(type, wrapper.get("value") ?? null));
}

/** A value that does not fit its type passes through: the provider is the one to judge it. */
function mapTyped(type: Type, value: Value, change: (type: Type, member: Value) => Value): Value {
  const kept =
    type.kind === "object" && isObject(value)
      ? new Map([...value].filter(([name]) => type.attributes.has(name)))
      : value;
  return mapMembers(kept, (member, step) => {
    const inner = memberType(type, step);
    try {
      return inner ? change(inner, member) : member;
    } catch (error) {
      throw Mismatch.within(step, error);
    }
  });
}

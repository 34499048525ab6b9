import { unlessEmpty } from "../model/json.ts";
import type { MarkedValue, Path } from "../model/path.ts";
import { ExactNumber } from "../model/number.ts";
import { typeFromJson, typeToJson } from "../model/type.ts";
import { DynamicValue, isList, SetValue, unknown, type ObjectValue, type Value } from "../model/value.ts";
import type { StoredObject } from "./record.ts";

/** A value as plain JSON, with nothing lost. An array's first item says what the rest is. */
export type EncodedValue = null | boolean | string | number | readonly unknown[];

export function encodeValue(value: Value): EncodedValue {
  if (value === unknown) return ["?"];
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof ExactNumber)
    return /^-?\d{1,15}$/.test(value.text) ? Number(value.text) : ["n", value.text];
  if (value instanceof SetValue) return ["s", ...value.members.map(encodeValue)];
  if (value instanceof DynamicValue) return ["d", typeToJson(value.type), encodeValue(value.value)];
  if (isList(value)) return ["l", ...value.map(encodeValue)];
  const fields: unknown[] = ["o"];
  for (const [key, member] of value) fields.push(key, encodeValue(member));
  return fields;
}

/** Throws TypeError for what `encodeValue` did not write. */
export function decodeValue(json: unknown): Value {
  if (json === null || typeof json === "string" || typeof json === "boolean") return json;
  if (typeof json === "number") return ExactNumber.of(json);
  const items: readonly unknown[] = Array.isArray(json) ? json : [];
  switch (items[0]) {
    case "o":
      return decodeFields(items);
    case "l":
      return items.slice(1).map(decodeValue);
    case "s":
      return new SetValue(items.slice(1).map(decodeValue));
    case "n":
      return ExactNumber.of(String(items[1]));
    case "d":
      return new DynamicValue(typeFromJson(items[1]), decodeValue(items[2]));
    case "?":
      return unknown;
    default:
      throw new TypeError("not an encoded value");
  }
}

export function decodeFields(json: unknown): ObjectValue {
  const items: readonly unknown[] = Array.isArray(json) ? json : [];
  if (items[0] !== "o") throw new TypeError("not an encoded object");
  const fields = new Map<string, Value>();
  for (let index = 1; index < items.length; index += 2) {
    fields.set(String(items[index]), decodeValue(items[index + 1]));
  }
  return fields;
}

export interface EncodedMarked {
  readonly value: EncodedValue;
  readonly sensitive?: readonly Path[];
}

export function encodeMarked({ value, sensitive }: MarkedValue): EncodedMarked {
  return { value: encodeValue(value), sensitive: unlessEmpty(sensitive) };
}

export function decodeMarked({ value, sensitive = [] }: EncodedMarked): MarkedValue {
  return { value: decodeValue(value), sensitive };
}

/** All of an object but its attributes. */
export interface EncodedFrame {
  readonly schemaVersion: number;
  readonly sensitive?: readonly Path[];
  readonly private?: string;
  readonly identity?: { readonly version: number; readonly value: EncodedValue };
  readonly purged?: boolean;
}

export interface EncodedObject extends EncodedFrame {
  readonly attributes: EncodedValue;
}

export function encodeFrame(object: StoredObject): EncodedFrame {
  const { identity } = object;
  return {
    schemaVersion: object.schemaVersion,
    sensitive: unlessEmpty(object.sensitive),
    private: object.private && Buffer.from(object.private).toString("base64"),
    identity: identity && { version: identity.version, value: encodeValue(identity.value) },
    purged: object.purged,
  };
}

export function decodeFrame(frame: EncodedFrame): Omit<StoredObject, "attributes"> {
  const { schemaVersion, sensitive = [], identity, purged } = frame;
  return {
    schemaVersion,
    sensitive,
    ...(frame.private !== undefined && { private: new Uint8Array(Buffer.from(frame.private, "base64")) }),
    ...(identity && { identity: { version: identity.version, value: decodeValue(identity.value) } }),
    ...(purged && { purged }),
  };
}

export function encodeObject(object: StoredObject): EncodedObject {
  return Object.assign(encodeFrame(object), { attributes: encodeValue(object.attributes) });
}

export function decodeObject(encoded: EncodedObject): StoredObject {
  return { attributes: decodeFields(encoded.attributes), ...decodeFrame(encoded) };
}

export function markedOf({ attributes, sensitive }: StoredObject): MarkedValue<ObjectValue> {
  return { value: attributes, sensitive };
}

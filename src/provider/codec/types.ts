import { ExactNumber } from "../../model/number.ts";
import {
  boolType,
  dynamicType,
  numberType,
  stringType,
  typeFromJson,
  typeToJson,
  type Type,
} from "../../model/type.ts";
import { DynamicValue, isList, isObject, SetValue, unknown, unwrap, type Value } from "../../model/value.ts";

const utf8 = new TextDecoder();

export function parseType(json: Uint8Array): Type {
  return typeFromJson(JSON.parse(utf8.decode(json)));
}

export function formatType(type: Type): string {
  return JSON.stringify(typeToJson(type));
}

/** The type that a value travels with at a dynamic position. Nothing is known of a null or an unknown. */
export function inferType(value: Value): Type {
  if (value instanceof DynamicValue)
    return value.type.kind === "dynamic" ? inferType(value.value) : value.type;
  if (typeof value === "string") return stringType;
  if (typeof value === "boolean") return boolType;
  if (value instanceof ExactNumber) return numberType;
  if (isList(value)) return { kind: "tuple", elements: value.map(inferType) };
  if (isObject(value)) {
    return {
      kind: "object",
      attributes: new Map([...value].map(([key, member]) => [key, inferType(member)])),
    };
  }
  if (!(value instanceof SetValue)) return dynamicType;
  const elements = value.members.map(inferType);
  const isUniform = new Set(elements.map(formatType)).size <= 1;
  return isUniform ? { kind: "set", element: elements[0] ?? dynamicType } : { kind: "tuple", elements };
}

/** Null and unknown stay bare, so that nobody has to unwrap a value to see that it is absent. */
export function withType(type: Type, value: Value): Value {
  const plain = unwrap(value);
  if (plain === null || plain === unknown) return plain;
  return type.kind === "dynamic" ? value : new DynamicValue(type, value);
}

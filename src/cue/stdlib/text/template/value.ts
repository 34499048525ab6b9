import { Decimal } from "../../../number/decimal.ts";
import { type Data, isList, isStruct } from "../../builtin.ts";
import { formatFloat } from "../../strconv/float.ts";
import { compareStrings } from "../../utf8.ts";

/** Templates see Go's values: floats are float64, maps are sorted, and null is the same as missing. */
export type Value = null | boolean | string | bigint | number | Uint8Array | readonly Value[] | Fields;
export type Fields = ReadonlyMap<string, Value>;

export function fromData(data: Data): Value {
  if (data instanceof Decimal) return Number(String(data));
  if (isList(data)) return data.map(fromData);
  if (!isStruct(data)) return data;
  const sorted = [...data].sort(([a], [b]) => compareStrings(a, b));
  return new Map(sorted.map(([label, field]) => [label, fromData(field)]));
}

export function isFields(value: Value): value is Fields {
  return value instanceof Map;
}

export function itemsOf(value: Value): readonly Value[] | undefined {
  if (value instanceof Uint8Array) return Array.from(value, BigInt);
  return typeof value === "object" && value !== null && !isFields(value) ? value : undefined;
}

export function isTrue(value: Value): boolean {
  return Boolean(isFields(value) ? value.size : (itemsOf(value)?.length ?? value));
}

export function typeName(value: Value): string {
  if (value === null) return "<nil>";
  if (isFields(value)) return "map[string]interface {}";
  if (typeof value === "object") return value instanceof Uint8Array ? "[]uint8" : "[]interface {}";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  return typeof value === "bigint" ? "int64" : "float64";
}

export type Leaf = null | boolean | string | bigint | number;

export function showLeaf(value: Leaf): string {
  return typeof value === "number" ? formatFloat(value, "g", -1) : String(value ?? "<nil>");
}

export function showValue(value: Value, leaf: (value: Leaf) => string = showLeaf): string {
  if (value === null || typeof value !== "object") return leaf(value);
  if (!isFields(value))
    return `[${itemsOf(value)
      ?.map((item) => showValue(item, leaf))
      .join(" ")}]`;
  return `map[${[...value].map(([key, field]) => `${leaf(key)}:${showValue(field, leaf)}`).join(" ")}]`;
}

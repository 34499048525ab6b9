import { ExactNumber } from "../../src/model/number.ts";
import { DynamicValue, SetValue, type ObjectValue, type Value } from "../../src/model/value.ts";

/** A value from plain JavaScript, in which values may also stand. */
export function value(plain: unknown): Value {
  if (typeof plain === "number" || typeof plain === "bigint") return ExactNumber.of(plain);
  if (Array.isArray(plain)) return plain.map(value);
  const isValue = [ExactNumber, SetValue, DynamicValue, Map].some((kind) => plain instanceof kind);
  return typeof plain === "object" && plain !== null && !isValue ? object(plain) : (plain as Value);
}

export function object(plain: object): ObjectValue {
  return new Map(Object.entries(plain).map(([key, member]) => [key, value(member)]));
}

export function set(...members: unknown[]): SetValue {
  return new SetValue(members.map(value));
}

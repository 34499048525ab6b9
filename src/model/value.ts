import { ExactNumber } from "./number.ts";
import type { Type } from "./type.ts";

/**
 * A value as providers exchange it. It describes itself, so history can be compared and shown without a
 * schema. Sensitivity travels beside a value, as a list of paths.
 */
export type Value =
  | null
  | boolean
  | string
  | ExactNumber
  | Unknown
  | ListValue
  | SetValue
  | ObjectValue
  | DynamicValue;

/** A value that is known only after apply. */
export const unknown: unique symbol = Symbol("unknown");
export type Unknown = typeof unknown;

/** A list or a tuple. */
export type ListValue = readonly Value[];

/** A map or an object. */
export type ObjectValue = ReadonlyMap<string, Value>;

/** The order of members means nothing, but a path may name one by its position. */
export class SetValue {
  readonly members: readonly Value[];

  constructor(members: readonly Value[]) {
    this.members = members;
  }
}

/** A value with the type that a provider gave it where the schema says `dynamic`. Paths pass through it. */
export class DynamicValue {
  readonly type: Type;
  readonly value: Value;

  constructor(type: Type, value: Value) {
    this.type = type;
    this.value = value;
  }
}

export type PlainValue = Exclude<Value, DynamicValue>;

export function unwrap(value: Value): PlainValue {
  return value instanceof DynamicValue ? unwrap(value.value) : value;
}

export function isList(value: Value | undefined): value is ListValue {
  return Array.isArray(value);
}

export function isObject(value: Value | undefined): value is ObjectValue {
  return value instanceof Map;
}

/** The members of a list or set. */
export function elementsOf(value: Value): readonly Value[] | undefined {
  const plain = unwrap(value);
  if (plain instanceof SetValue) return plain.members;
  return isList(plain) ? plain : undefined;
}

/** What is directly inside a value, by key or position. */
export function entriesOf(value: Value): Iterable<readonly [string | number, Value]> {
  const plain = unwrap(value);
  return isObject(plain) ? plain : (elementsOf(plain)?.entries() ?? []);
}

/** A copy with each direct member replaced. */
export function mapMembers(value: Value, change: (member: Value, step: string | number) => Value): Value {
  if (value instanceof DynamicValue) return new DynamicValue(value.type, mapMembers(value.value, change));
  if (value instanceof SetValue) return new SetValue(value.members.map(change));
  if (isList(value)) return value.map(change);
  return isObject(value) ? new Map([...value].map(([key, member]) => [key, change(member, key)])) : value;
}

export function isKnown(value: Value): boolean {
  if (typeof value !== "object" || value === null) return value !== unknown;
  if (value instanceof DynamicValue) return isKnown(value.value);
  for (const member of isObject(value) ? value.values() : (elementsOf(value) ?? [])) {
    if (!isKnown(member)) return false;
  }
  return true;
}

/** Whether two values are written alike. An unknown equals an unknown; sets ignore order. */
export function equalValues(left: Value, right: Value): boolean {
  const a = unwrap(left);
  const b = unwrap(right);
  if (a === b) return true;
  if (a instanceof ExactNumber) return b instanceof ExactNumber && a.text === b.text;
  if (a instanceof SetValue) return b instanceof SetValue && canonicalText(a) === canonicalText(b);
  if (isList(a)) {
    return (
      isList(b) && a.length === b.length && a.every((item, index) => equalValues(item, b[index] ?? null))
    );
  }
  if (!isObject(a) || !isObject(b) || a.size !== b.size) return false;
  for (const [key, member] of a) {
    const other = b.get(key);
    if (other === undefined || !equalValues(member, other)) return false;
  }
  return true;
}

/** Text that is the same exactly for equal values. Stored hashes rest on it, so it must never change. */
export function canonicalText(value: Value): string {
  if (value === null) return "null";
  if (typeof value === "string") return JSON.stringify(value);
  const plain = unwrap(value);
  if (plain === unknown) return "?";
  if (plain instanceof ExactNumber) return plain.text;
  if (plain instanceof SetValue) return `<${plain.members.map(canonicalText).sort().join(",")}>`;
  if (isList(plain)) return `[${plain.map(canonicalText).join(",")}]`;
  if (!isObject(plain)) return JSON.stringify(plain);
  const fields: string[] = [];
  plain.forEach((member, key) => fields.push(`${JSON.stringify(key)}:${canonicalText(member)}`));
  return `{${fields.sort().join(",")}}`;
}

/** A set's members without repeats. Those with unknowns all stay: they may yet turn out to differ. */
export function distinct(members: readonly Value[]): readonly Value[] {
  if (members.length < 2) return members;
  const seen = new Set<string>();
  return members.filter((member) => !isKnown(member) || seen.size < seen.add(canonicalText(member)).size);
}

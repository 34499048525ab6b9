// Between the evaluator's data and providers' values.
import type { Cursor, Datum, Mark } from "../cue/host.ts";
import { ExactNumber } from "../model/number.ts";
import { valueAt, type MarkedValue, type Path } from "../model/path.ts";
import { dynamicType, memberType, type Type } from "../model/type.ts";
import {
  DynamicValue,
  elementsOf,
  entriesOf,
  isObject,
  unknown,
  unwrap,
  type Value,
} from "../model/value.ts";
import { NO_MARKS, SENSITIVE } from "./marks.ts";

const SENSITIVE_MARKS: ReadonlySet<Mark> = new Set([SENSITIVE]);
const PLAIN_NULL: Datum = { kind: "null", marks: NO_MARKS };

/** Each level of a sensitive part is marked, so that no way of taking it apart loses the mark. */
export function toDatum({ value, sensitive }: MarkedValue, type = dynamicType): Datum {
  return convert(value, type, sensitive, 0);
}

/** `sensitive` holds the paths that agree with this value's own as far as both go. */
function convert(value: Value, declared: Type, sensitive: readonly Path[], depth: number): Datum {
  const type = value instanceof DynamicValue ? value.type : declared;
  const marks = sensitive.some((path) => path.length <= depth) ? SENSITIVE_MARKS : NO_MARKS;
  const member = (inner: Value, step: string | number): Datum => {
    const below =
      sensitive.length === 0 ? sensitive : sensitive.filter((path) => (path[depth] ?? step) === step);
    return convert(inner, memberType(type, step) ?? dynamicType, below, depth + 1);
  };
  const plain = unwrap(value);
  if (plain === null) return marks === NO_MARKS ? PLAIN_NULL : { kind: "null", marks };
  if (plain === unknown) {
    const isScalar = type.kind === "string" || type.kind === "number" || type.kind === "bool";
    return isScalar ? { kind: "unknown", scalar: type.kind, marks } : { kind: "unknown", marks };
  }
  if (typeof plain === "string") return { kind: "string", value: plain, marks };
  if (typeof plain === "boolean") return { kind: "bool", value: plain, marks };
  if (plain instanceof ExactNumber) {
    return { kind: /[.e]/.test(plain.text) ? "float" : "int", text: plain.text, marks };
  }
  if (!isObject(plain)) return { kind: "list", items: (elementsOf(plain) ?? []).map(member), marks };
  // By name, so that a comprehension over a map runs in one order whether it came from a provider or a record.
  const fields = new Map<string, Datum>();
  for (const name of [...plain.keys()].sort()) fields.set(name, member(plain.get(name) ?? null, name));
  return { kind: "struct", fields, marks };
}

/** The value of a datum, without its marks and with no schema to shape it. */
export function plainValue(datum: Datum): Value {
  if (datum.kind === "list") return datum.items.map(plainValue);
  if (datum.kind !== "struct") return scalarOf(datum);
  return new Map([...datum.fields].map(([name, field]) => [name, plainValue(field)]));
}

/** The value of a datum that is neither list nor struct. */
export function scalarOf(datum: Exclude<Datum, { readonly kind: "list" | "struct" }>): Value {
  switch (datum.kind) {
    case "null":
      return null;
    case "unknown":
      return unknown;
    case "bool":
      return datum.value;
    case "string":
      return datum.value;
    case "bytes":
      return Buffer.from(datum.value).toString("base64");
    default:
      return ExactNumber.of(datum.text);
  }
}

/** The strings in the sensitive parts of a value. */
export function secretsOf({ value, sensitive }: MarkedValue): string[] {
  return sensitive.flatMap((path) => textsIn(valueAt(value, path) ?? null));
}

function textsIn(value: Value): string[] {
  const plain = unwrap(value);
  return typeof plain === "string" ? [plain] : [...entriesOf(plain)].flatMap(([, member]) => textsIn(member));
}

export function withMarks(datum: Datum, marks: Iterable<Mark>): Datum {
  return { ...datum, marks: new Set([...datum.marks, ...marks]) };
}

/** The datum and all that is inside it. */
export function* levelsOf(datum: Datum): Generator<Datum> {
  yield datum;
  if (datum.kind === "list") for (const item of datum.items) yield* levelsOf(item);
  if (datum.kind === "struct") for (const field of datum.fields.values()) yield* levelsOf(field);
}

/** Like `cursor.child`, for asking after many fields of which most are absent. */
export function fieldsOf(cursor: Cursor, shape = cursor.shape()): (label: string) => Cursor | undefined {
  const labels = shape.kind === "struct" && !shape.unfinished ? shape.labels : undefined;
  return (label) => (labels?.includes(label) === false ? undefined : cursor.child(label));
}

/** The members of a list or the regular fields of a struct, in order. */
export function membersOf(cursor: Cursor, shape = cursor.shape()): Cursor[] {
  if (shape.kind === "struct") return shape.labels.flatMap((label) => cursor.child(label) ?? []);
  if (shape.kind !== "list") return [];
  return Array.from({ length: shape.length }, (_, index) => cursor.child(index) ?? []).flat();
}

export function memberOf(datum: Datum | undefined, step: string | number): Datum | undefined {
  if (datum?.kind === "struct") return datum.fields.get(String(step));
  return datum?.kind === "list" ? datum.items[Number(step)] : undefined;
}

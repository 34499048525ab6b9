import { startsWith, valueAt, type Path } from "../../model/path.ts";
import { secretNamesOf, type Attribute, type Block } from "../../model/schema.ts";
import {
  entriesOf,
  equalValues,
  mapMembers,
  SetValue,
  unknown,
  unwrap,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { findAttributes, withoutComputedOnly } from "./nested.ts";
import { sortPaths } from "./paths.ts";

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

/** The values that the schema marks as sensitive, nulls apart. */
export function sensitivePaths(block: Block, value: ObjectValue): Path[] {
  return findSecrets(block, value, ({ sensitive }) => sensitive);
}

/** The write-only attributes that are set. */
export function writeOnlyPaths(block: Block, value: ObjectValue): Path[] {
  return findSecrets(block, value, ({ writeOnly }) => writeOnly);
}

/** Most types have no secret attribute, and are asked about for each node of each plan. */
function findSecrets(block: Block, value: ObjectValue, test: (attribute: Attribute) => boolean): Path[] {
  return secretNamesOf(block).size === 0 ? [] : findAttributes(block, value, test);
}

/** Whether a dynamic attribute holds an unknown whose type is unknown too, which OpenTofu would rarely send. */
export function hasUntypedUnknown(block: Block, value: ObjectValue): boolean {
  const isUntyped = (member: Value): boolean =>
    member === unknown || [...entriesOf(member)].some(([, inner]) => isUntyped(inner));
  const dynamic = findAttributes(block, value, ({ type }) => type.kind === "dynamic");
  return dynamic.some((path) => isUntyped(valueAt(value, path) ?? null));
}

/** The object with null at each of the paths. */
export function withoutPaths(value: ObjectValue, paths: readonly Path[]): ObjectValue {
  const visit = (member: Value, step: string | number, from: readonly Path[]): Value => {
    const below = from.filter((path) => path.length === 0 || path[0] === step).map((path) => path.slice(1));
    if (below.length === 0) return member;
    if (below.some((path) => path.length === 0)) return null;
    return mapMembers(member, (inner, next) => visit(inner, next, below));
  };
  if (paths.length === 0) return value;
  return new Map([...value].map(([name, member]) => [name, visit(member, name, paths)]));
}

/** Whether the two agree in all that a configuration can set. */
export function differsOnlyInComputed(block: Block, before: ObjectValue, after: ObjectValue): boolean {
  return equalValues(withoutComputedOnly(block, before), withoutComputedOnly(block, after));
}

/** Whether a computed attribute holds a time still to come, so that the provider may plan otherwise once it has passed. */
export function isTimeBound(block: Block, value: ObjectValue, now: number): boolean {
  const computed = findAttributes(block, value, (attribute) => attribute.computed);
  return computed.some((path) => holdsTimeAfter(valueAt(value, path) ?? null, now));
}

function holdsTimeAfter(value: Value, now: number): boolean {
  const plain = unwrap(value);
  if (typeof plain === "string") return RFC_3339.test(plain) && Date.parse(plain) > now;
  return [...entriesOf(plain)].some(([, member]) => holdsTimeAfter(member, now));
}

/**
 * Marks from a configuration or an older value, for a new value of the same object. Members of a set do not keep
 * their positions, so a mark inside one covers the whole set.
 */
export function carrySensitive(paths: readonly Path[], to: ObjectValue): Path[] {
  const widened = paths.map((path) => {
    const end = path.findIndex(
      (_, index) => unwrap(valueAt(to, path.slice(0, index)) ?? null) instanceof SetValue,
    );
    return end < 0 ? path : path.slice(0, end);
  });
  const outermost: Path[] = [];
  for (const path of sortPaths(widened)) {
    const previous = outermost.at(-1);
    if (!previous || !startsWith(path, previous)) outermost.push(path);
  }
  return outermost;
}

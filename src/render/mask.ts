import { remembered } from "../model/memo.ts";
import type { MarkedValue, Path } from "../model/path.ts";
import { mapMembers, SetValue, unwrap, type Value } from "../model/value.ts";

export interface Secrecy {
  readonly showSensitive?: boolean;
}

/** The sensitive places in a value, as paths from it. */
export type Mask = readonly Path[];

/** One mask for all the versions of a value: what is secret in any is hidden in each. */
export function maskOf({ showSensitive }: Secrecy, ...versions: readonly (MarkedValue | undefined)[]): Mask {
  return showSensitive ? [] : versions.flatMap((version) => version?.sensitive ?? []);
}

const ANY_MEMBER = Symbol("any member");

/** Each list of paths is split once, since it is asked about for every member of a value. */
const splits = new WeakMap<readonly Path[], Map<Path[number] | typeof ANY_MEMBER, Path[]>>();

/** The paths that lead through one member of `container`, from that member on. */
export function below(paths: readonly Path[], container: Value, step: string | number): readonly Path[] {
  if (paths.length === 0) return paths;
  let split = splits.get(paths);
  if (!split) {
    split = new Map();
    splits.set(paths, split);
    for (const [first, ...rest] of paths) {
      if (first === undefined) continue;
      for (const key of [first, ANY_MEMBER] as const) remembered(split, key, (): Path[] => []).push(rest);
    }
  }
  // A set's members change places between versions, so what holds for one holds for all.
  return split.get(unwrap(container) instanceof SetValue ? ANY_MEMBER : step) ?? [];
}

/** A null holds no secret. A string is hidden also where another version had secrets inside it. */
export function hides(mask: Mask, value: Value): boolean {
  const plain = unwrap(value);
  return plain !== null && mask.some((path) => path.length === 0 || typeof plain === "string");
}

export const MASKED: Value = new Map([["$sensitive", true]]);

/** The value as JSON documents show it. */
export function masked(value: Value, mask: Mask): Value {
  if (mask.length === 0) return value;
  if (hides(mask, value)) return MASKED;
  return mapMembers(value, (member, step) => masked(member, below(mask, value, step)));
}

export function maskedValue(marked: MarkedValue, secrecy: Secrecy): Value {
  return masked(marked.value, maskOf(secrecy, marked));
}

// Where two versions of an object differ, and which of those differences mean anything.
import { parseJson } from "./json.ts";
import { ExactNumber } from "./number.ts";
import { valueAt, type Path } from "./path.ts";
import { byText } from "./text.ts";
import {
  canonicalText,
  elementsOf,
  equalValues,
  isList,
  isObject,
  mapMembers,
  unwrap,
  type Value,
} from "./value.ts";

/** The innermost places that differ, in order. A set, and a list whose length differs, is one place. */
export function differences(left: Value | undefined, right: Value | undefined, at: Path = []): Path[] {
  const [before, after] = [unwrap(left ?? null), unwrap(right ?? null)] as const;
  if (isObject(before) && isObject(after)) {
    const keys = [...new Set([...before.keys(), ...after.keys()])].sort(byText);
    return keys.flatMap((key) => differences(before.get(key), after.get(key), [...at, key]));
  }
  if (isList(before) && isList(after) && before.length === after.length)
    return before.flatMap((element, index) => differences(element, after[index], [...at, index]));
  return equalValues(before, after) ? [] : [at];
}

/** Those that are more than a provider's way of reading back what it wrote. */
export function realDifferences(before: Value, after: Value): Path[] {
  const [old, fresh] = [normalised(before), normalised(after)] as const;
  return differences(before, after).filter((path) => {
    const [then, now] = [valueAt(old, path), valueAt(fresh, path)] as const;
    return then === undefined || now === undefined || !equalValues(then, now);
  });
}

/** Null, an empty text or an empty collection. */
export function isBlank(value: Value): boolean {
  const plain = unwrap(value);
  return plain === null || plain === "" || (isObject(plain) ? plain.size : elementsOf(plain)?.length) === 0;
}

/** Legacy providers read what is unset as its type's zero, and APIs lay JSON out in their own way. */
function normalised(value: Value): Value {
  const plain = unwrap(value);
  if (isBlank(plain) || plain === false || (plain instanceof ExactNumber && plain.text === "0")) return null;
  if (typeof plain !== "string" || !/^\s*[[{]/.test(plain)) return mapMembers(plain, normalised);
  try {
    return canonicalText(parseJson(plain));
  } catch {
    return plain;
  }
}

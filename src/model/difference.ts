// Where two values differ.
import type { Path } from "./path.ts";
import { elementsOf, equalValues, isList, isObject, unwrap, type Value } from "./value.ts";

/** Null, an empty text or an empty collection, which legacy providers put in one another's place. */
export function isBlank(value: Value): boolean {
  const plain = unwrap(value);
  return plain === null || plain === "" || (isObject(plain) ? plain.size : elementsOf(plain)?.length) === 0;
}

// An import ID can be the secret itself, as for a password, so it is shown only once its object shows it.
import { ExactNumber } from "../../model/number.ts";
import { MASK } from "../../model/path.ts";
import { entriesOf, unwrap, type Value } from "../../model/value.ts";
import { secretsOf } from "../../spec/datum.ts";
import { markedOf } from "../../state/codec.ts";
import type { StoredObject } from "../../state/record.ts";
import { withoutPaths } from "../lifecycle/attributes.ts";

const WORDS = /[\p{L}\p{N}]+/gu;

/** The ID if it holds no secret of the object and each of its words stands in a clear attribute, else the mask. */
export function shownImportId(id: string, object: StoredObject): string {
  const clear = new Set(wordsIn(withoutPaths(object.attributes, object.sensitive)));
  const holdsSecret = secretsOf(markedOf(object)).some((secret) => secret !== "" && id.includes(secret));
  return !holdsSecret && wordsIn(id).every((word) => clear.has(word)) ? id : MASK;
}

function wordsIn(value: Value): string[] {
  const plain = unwrap(value);
  if (plain instanceof ExactNumber) return wordsIn(plain.text);
  if (typeof plain === "string") return plain.match(WORDS) ?? [];
  return [...entriesOf(plain)].flatMap(([, member]) => wordsIn(member));
}

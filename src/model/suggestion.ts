// Hints for a name that was mistyped.
import editsBetween from "damerau-levenshtein";
import { groupsOf, pathOf, type Address } from "./address.ts";

/** The candidate that `word` is most likely a slip for, if any is near enough. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(Math.floor(word.length / 3), 3) + 1;
  for (const candidate of candidates) {
    const isCutShort = word.length > 2 && candidate.startsWith(word);
    if (!isCutShort && Math.abs(candidate.length - word.length) >= least) continue;
    const edits = isCutShort ? 1 : editsBetween(word.toLowerCase(), candidate.toLowerCase()).steps;
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const meant = closest(word, candidates);
  return meant && `Did you mean ${meant}?`;
}

/**
 * For an address that names none of `known` nor a group of them; undefined for one that does. Besides slips of the
 * hand it sees a group too few or too many, such as the `TYPE.` of an OpenTofu address.
 */
export function addressHint(address: Address, known: Iterable<Address>): string | undefined {
  const candidates = new Set([...known].sort().flatMap((each) => [each, ...groupsOf(each)]));
  if (candidates.has(address)) return undefined;
  const name = pathOf(address).at(-1);
  const namesakes = [...candidates].filter((each) => pathOf(each).at(-1) === name).slice(0, 3);
  return (
    didYouMean(address, candidates) ??
    (namesakes.length > 0 ? `Did you mean ${namesakes.join(" or ")}?` : undefined)
  );
}

/** What to say of an address that has no record. */
export function recordHint(address: Address, recorded: Iterable<Address>): string {
  const all = [...recorded];
  const members = all.filter((each) => groupsOf(each).includes(address)).sort();
  if (members.length > 0) return `It is a group. Name one of its records, such as ${members[0]}.`;
  return addressHint(address, all) ?? '"pravo state list" shows the recorded addresses.';
}

import editsBetween from "damerau-levenshtein";

/** The candidate that `name` is most likely a slip for, if any is close enough. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(Math.floor(name.length / 3), 3) + 1;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) >= least) continue;
    const edits = editsBetween(name.toLowerCase(), candidate.toLowerCase()).steps;
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

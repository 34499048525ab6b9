import { diffArrays } from "diff";

/** A stretch that two sequences share, or one in which `before` gave way to `after`. */
export interface Stretch {
  readonly same: boolean;
  readonly before: readonly number[];
  readonly after: readonly number[];
}

/** The search is quadratic in the edits, and two sequences this far apart read best as a rewrite anyway. */
const MOST_EDITS = 2000;

function positions(start: number, count: number): number[] {
  return Array.from({ length: count }, (_, offset) => start + offset);
}

/** Aligns two sequences by their longest common subsequence. Shared and changed stretches alternate. */
export function align(before: readonly string[], after: readonly string[]): Stretch[] {
  const parts = diffArrays([...before], [...after], { maxEditLength: MOST_EDITS });
  if (!parts)
    return [{ same: false, before: positions(0, before.length), after: positions(0, after.length) }];
  const stretches: Stretch[] = [];
  let [old, fresh] = [0, 0];
  for (const { added, removed, count } of parts) {
    const same = !added && !removed;
    const earlier = !same && stretches.at(-1)?.same === false ? stretches.pop() : undefined;
    stretches.push({
      same,
      before: [...(earlier?.before ?? []), ...positions(old, added ? 0 : count)],
      after: [...(earlier?.after ?? []), ...positions(fresh, removed ? 0 : count)],
    });
    if (!added) old += count;
    if (!removed) fresh += count;
  }
  return stretches;
}

/**
 * Which disjuncts are defaults once one more disjunction has been unified with them. Where disjunctions nest, this is
 * what `cue` is seen to do, which is not always what the specification says.
 */
import type { Disjunct } from "./disjunction.ts";

/** `neutral`: no disjunction that has a default had a say. */
export type Rank = "default" | "other" | "neutral";

/** What came of unifying a disjunct with one option. */
export interface Pairing {
  readonly left: Disjunct;
  /** The option's rank in its own disjunction. */
  readonly mark: Rank;
  /** Several if the option holds a disjunction that is still a choice. */
  readonly results: readonly Disjunct[];
  readonly viable: boolean;
}

function both(left: Rank, right: Rank): Rank {
  return left === "other" || right === "neutral" ? left : right;
}

export function rankPairings(pairings: readonly Pairing[]): Disjunct[] {
  // A side whose defaults have all been eliminated has no say. One that was only contradicted still has.
  const leftCounts = pairings.some(({ left, viable }) => viable && (left.rank === "default" || left.starred));
  const rightCounts = pairings.some(({ mark, viable }) => viable && mark === "default");
  const ranked: Disjunct[] = [];
  let nestedCounts = false;
  for (const { left, mark, results } of pairings) {
    for (const result of results) {
      if (results.length === 1) {
        const rank = both(leftCounts ? result.rank : "neutral", rightCounts ? mark : "neutral");
        ranked.push({ ...result, rank, starred: mark === "default" });
      } else {
        // A choice inside an option always has its say.
        const rank = both(leftCounts ? left.rank : "neutral", both(mark, result.rank));
        nestedCounts ||= rank !== "neutral";
        ranked.push({ ...result, rank });
      }
    }
  }
  if (nestedCounts) for (const disjunct of ranked) if (disjunct.rank === "neutral") disjunct.rank = "other";
  return ranked;
}

// The list of what changed in a span, or is going to.
import { isWithin, type Address } from "../model/address.ts";
import type { Span } from "./spans.ts";
import { clipped, differenceLines, FEW_LINES, plannedCause } from "./values.ts";
import type { Differences, Mark } from "./wire.ts";

const MOST_DIFFERENCES = 60;

/** What needs attention comes first. */
const URGENT: readonly Mark[] = [
  "failed",
  "doubtful",
  "working",
  "destroyed",
  "replaced",
  "gone",
  "drifted",
  "changed",
];

/** A plan names every object that it destroys, though only the first differences come with their attributes. */
export function differencesOf(span: Span, group?: Address): Differences {
  const urgency = (mark: Mark): number => (URGENT.includes(mark) ? URGENT.indexOf(mark) : URGENT.length);
  const all = [...span.marks]
    .filter(([address]) => group === undefined || isWithin(address, group))
    .sort(([, a], [, b]) => urgency(a) - urgency(b));
  const willDestroy = (mark: Mark): boolean =>
    span.subject === "plan" && (mark === "destroyed" || mark === "replaced");
  const listed = all.filter(([, mark], index) => index < MOST_DIFFERENCES || willDestroy(mark));
  return {
    differences: listed.map(([address, mark], index) => ({
      address,
      mark,
      cause: plannedCause(span, address),
      lines: index < MOST_DIFFERENCES ? clipped(differenceLines(span, address), FEW_LINES) : [],
    })),
    omitted: all.length - listed.length,
  };
}

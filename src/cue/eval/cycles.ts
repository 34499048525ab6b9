/** Tells a reference that leads round in a circle, and one that would nest for ever, from all others. */
import type { Span } from "../syntax/source.ts";
import type { Conjunct } from "./conjunct.ts";
import { isWithin, type Vertex } from "./vertex.ts";

/** The references that a conjunct came through, latest first. */
export interface Trail {
  readonly target: Vertex;
  /** The vertex that took the target's conjuncts. */
  readonly into: Vertex;
  /** Where the first reference of all was written. */
  readonly entry: Span;
  readonly up: Trail | undefined;
  /** The range of the offsets at which the targets start. It shows of most vertices that they are not among them. */
  readonly first: number;
  readonly last: number;
  /** The least depth of any `into`. */
  readonly shallowest: number;
  readonly length: number;
  /** What the step brought led into a comprehension. */
  readonly conditional: boolean;
}

/** How often a comprehension may lead a reference back to the same target. */
const MOST_ROUNDS = 50;

/**
 * `reference`: the vertex already has the target's conjuncts, as in `a: b, b: a`, and nothing is added.
 * `structural`: they would be added again at each level, as in `a: b: a`.
 */
export function cycleOf(
  vertex: Vertex,
  target: Vertex,
  trail: Trail | undefined,
): "reference" | "structural" | undefined {
  if (target === vertex.place) return "reference";
  let found: "structural" | undefined;
  for (let step = mayHold(trail, target) ? trail : undefined; step !== undefined; step = step.up) {
    if (step.target !== target) continue;
    if (step.into === vertex.place) return "reference";
    found = "structural";
  }
  return found ?? (isAncestor(target, vertex) ? "structural" : undefined);
}

/** An operand or a way of deciding is made anew for each attempt, so the field that it serves counts the lap too. */
export function countLap(vertex: Vertex): void {
  vertex.laps++;
  const served = vertex.place !== vertex ? vertex.place : vertex.detached ? vertex.parent : undefined;
  if (served !== undefined) countLap(served);
}

export function mayHold(trail: Trail | undefined, target: Vertex): boolean {
  return trail !== undefined && trail.first <= target.span.start && target.span.start <= trail.last;
}

/** An operand is no part of the struct that it is written in. */
function isAncestor(target: Vertex, vertex: Vertex): boolean {
  if (target.inline !== vertex.inline || !isWithin(vertex, target)) return false;
  for (
    let below: Vertex | undefined = vertex;
    below !== undefined && below.depth > target.depth;
    below = below.parent
  ) {
    if (below.detached) return false;
  }
  return true;
}

/**
 * Whether, since the reference last led to `target`, a pattern or optional field has applied to a field that
 * something finite states, or something finite has picked an option of a disjunction. The recursion then goes only as deep as that does.
 */
export function followsData(vertex: Vertex, target: Vertex, trail: Trail | undefined): boolean {
  const step = stepOf(trail, target);
  const { depth } = step?.into ?? target;
  for (
    let below: Vertex | undefined = vertex;
    below !== undefined && below.depth >= depth;
    below = below.parent
  ) {
    const { place } = below;
    if (below.depth > depth && place.templated && place.stated) return true;
    if (step !== undefined && below !== vertex && isPickedByData(place, target)) return true;
  }
  return false;
}

/** What the recursive schema itself has beside its disjunction is no data. */
function isPickedByData({ picks, members }: Vertex, target: Vertex): boolean {
  if (!picks || members === undefined) return false;
  const isData = ({ cyclic, trail }: Conjunct): boolean => !cyclic && stepOf(trail, target) === undefined;
  return members.items !== undefined || members.literals.some(isData);
}

function stepOf(trail: Trail | undefined, target: Vertex): Trail | undefined {
  let step = trail;
  while (step !== undefined && step.target !== target) step = step.up;
  return step;
}

export function asConditional(trail: Trail | undefined): Trail | undefined {
  return trail === undefined || trail.conditional ? trail : { ...trail, conditional: true };
}

/**
 * Whether the reference stands in a comprehension that was met since it last led to `target`. The clauses may end
 * such a recursion, so it counts as none for a while.
 */
export function mayRecur(target: Vertex, trail: Trail | undefined): boolean {
  let conditional = false;
  let rounds = 0;
  for (let step = trail; step !== undefined; step = step.up) {
    if (rounds === 0) conditional ||= step.conditional;
    if (step.target === target) rounds++;
  }
  return conditional && rounds > 0 && rounds <= MOST_ROUNDS;
}

/**
 * Where a copy of `source`, a conjunct of `target`, has come from. A reference to a field of the very struct that
 * a step brought in leaves that step behind: the field's conjuncts may have come from anywhere.
 */
export function extendTrail(
  vertex: Vertex,
  target: Vertex,
  via: Conjunct,
  source: Conjunct,
): { readonly trail: Trail; readonly cyclic: boolean } {
  const entry = via.trail?.entry ?? via.expr.at;
  const into = vertex.place;
  const inside = isWithin(target, vertex);
  const kept: Trail[] = [];
  let step = inside || (via.trail?.shallowest ?? 0) < target.depth ? via.trail : undefined;
  for (; step !== undefined && !encloses(step.into, target, vertex); step = step.up) kept.push(step);
  // What a vertex takes from its own field has been through all that the field has.
  if (step === undefined && !inside)
    return { trail: stepTo(target, into, entry, via.trail), cyclic: via.cyclic };
  let up = source.trail;
  for (const earlier of kept.reverse())
    up = stepTo(earlier.target, earlier.into, entry, up, earlier.conditional);
  return { trail: stepTo(target, into, entry, up), cyclic: source.cyclic || (via.cyclic && kept.length > 0) };
}

function stepTo(
  target: Vertex,
  into: Vertex,
  entry: Span,
  up: Trail | undefined,
  conditional = false,
): Trail {
  const { start } = target.span;
  return {
    target,
    into,
    entry,
    up,
    first: Math.min(start, up?.first ?? start),
    last: Math.max(start, up?.last ?? start),
    shallowest: Math.min(into.depth, up?.shallowest ?? into.depth),
    length: (up?.length ?? 0) + 1,
    conditional,
  };
}

function encloses(ancestor: Vertex, target: Vertex, vertex: Vertex): boolean {
  return ancestor !== vertex.place && target.depth > ancestor.depth && isWithin(target, ancestor);
}

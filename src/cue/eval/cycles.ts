/** Tells a reference that leads round in a circle, and one that would nest for ever, from all others. */
import type { Span } from "../syntax/source.ts";
import type { Conjunct } from "./conjunct.ts";
import type { Machine } from "./machine.ts";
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
 * something finite states. The recursion then goes only as deep as that does.
 */
export function followsData(vertex: Vertex, target: Vertex, trail: Trail | undefined): boolean {
  let step = trail;
  while (step !== undefined && step.target !== target) step = step.up;
  const { depth } = step?.into ?? target;
  for (
    let below: Vertex | undefined = vertex;
    below !== undefined && below.depth > depth;
    below = below.parent
  ) {
    if (below.place.templated && below.place.stated) return true;
  }
  return false;
}

/** Whether a comprehension may still carry a recursion on, in the hope that its clauses will end it. */
export function mayRecur(machine: Machine, trail: Trail | undefined): boolean {
  machine.step(machine.at, (trail?.length ?? 0) >>> 1);
  const rounds = new Map<Vertex, number>();
  for (let step = trail; step !== undefined; step = step.up) {
    const count = (rounds.get(step.target) ?? 0) + 1;
    if (count > MOST_ROUNDS) return false;
    rounds.set(step.target, count);
  }
  return true;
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
  for (const earlier of kept.reverse()) up = stepTo(earlier.target, earlier.into, entry, up);
  return { trail: stepTo(target, into, entry, up), cyclic: source.cyclic || (via.cyclic && kept.length > 0) };
}

function stepTo(target: Vertex, into: Vertex, entry: Span, up: Trail | undefined): Trail {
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
  };
}

function encloses(ancestor: Vertex, target: Vertex, vertex: Vertex): boolean {
  return ancestor !== vertex.place && target.depth > ancestor.depth && isWithin(target, ancestor);
}

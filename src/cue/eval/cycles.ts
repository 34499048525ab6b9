/** Tells a reference that leads round in a circle, and one that would nest for ever, from all others. */
import type { Conjunct } from "./conjunct.ts";
import { isWithin, type Vertex } from "./vertex.ts";

/** The references that a conjunct came through, latest first. */
export interface Trail {
  readonly target: Vertex;
  /** The vertex that took the target's conjuncts. */
  readonly into: Vertex;
  readonly up: Trail | undefined;
}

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
  for (let step = trail; step !== undefined; step = step.up) {
    if (step.target !== target) continue;
    if (step.into === vertex.place) return "reference";
    found = "structural";
  }
  return found ?? (target.inline === vertex.inline && isWithin(vertex, target) ? "structural" : undefined);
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
  const kept: Trail[] = [];
  let step = via.trail;
  for (; step !== undefined && !encloses(step.into, target, vertex); step = step.up) kept.push(step);
  if (step === undefined) return { trail: { target, into: vertex.place, up: via.trail }, cyclic: via.cyclic };
  let up = source.trail;
  for (const { target: earlier, into } of kept.reverse()) up = { target: earlier, into, up };
  return {
    trail: { target, into: vertex.place, up },
    cyclic: source.cyclic || (via.cyclic && kept.length > 0),
  };
}

function encloses(ancestor: Vertex, target: Vertex, vertex: Vertex): boolean {
  return ancestor !== vertex.place && target.depth > ancestor.depth && isWithin(target, ancestor);
}

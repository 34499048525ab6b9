/** Turns a value into something that an operation can use, applying defaults. */
import type { Span } from "../syntax/source.ts";
import { presumeSilent } from "./comprehension.ts";
import { describe } from "./describe.ts";
import { circular, conflict, type Failure, incomplete } from "./failure.ts";
import { follow } from "./link.ts";
import type { Machine } from "./machine.ts";
import { breakCycle } from "./presumption.ts";
import {
  ANY,
  type Concrete,
  type Kinds,
  formatKinds,
  isObstacle,
  isScalar,
  isVertex,
  type Obstacle,
  type Site,
  unknownOf,
  type Value,
} from "./value.ts";
import { isWithin, Vertex } from "./vertex.ts";

/** The vertex that holds the value of `named`, computed: past links, and the default if there is a choice. */
export function settle(machine: Machine, named: Vertex, at: Span): Vertex | Failure {
  return choose(machine, follow(machine, named), at);
}

/** Like `settle`, but stays at the vertex's own place. */
export function choose(machine: Machine, vertex: Vertex, at: Span): Vertex | Failure {
  const done = machine.force(vertex);
  if (vertex.failure?.fatal === true) {
    machine.note(vertex.marks);
    return vertex.failure;
  }
  machine.note(vertex.deepMarks);
  const { decision } = vertex;
  if (decision?.chosen === undefined) return vertex;
  const { reader } = machine;
  if (!done && !(reader instanceof Vertex && isWithin(reader, vertex))) machine.watch(vertex);
  if (done && vertex.tentative && decision.disjuncts.length > 1) return unresolved(machine, vertex, at);
  return choose(machine, decision.chosen, at);
}

export function isAmbiguous(vertex: Vertex): boolean {
  return vertex.decision !== undefined && vertex.decision.disjuncts.length > 0;
}

export function unresolved(machine: Machine, vertex: Vertex, at: Span): Failure {
  machine.note(vertex.marks);
  const message = (): string =>
    `unresolved disjunction ${describe(machine, vertex)} (type ${formatKinds(vertex.kinds)})`;
  return incomplete(message, at, vertex.span).blaming(vertex);
}

/**
 * `use` is an operator, `if`, `for`, or else the name of what needs the value. A type that is none of
 * the kinds `wanted` is an error at once, where any other may yet be filled in.
 */
export function concrete(
  machine: Machine,
  value: Value,
  { at }: Site,
  use: string,
  wanted = ANY,
): Concrete | Obstacle {
  if (isScalar(value) || isObstacle(value)) return value;
  if (value.type !== "vertex") return notConcrete(machine, value, at, use, wanted);
  const vertex = settle(machine, value, at);
  if (vertex.type === "failure") return vertex;
  if (vertex.state === "running" && vertex.scalar === undefined) vertex.agenda?.run(machine, vertex, true);
  machine.note(vertex.marks);
  const { place } = vertex;
  // A disjunct on trial is no answer to give to what it is being tried against, though its own bounds may ask.
  if (
    place !== vertex &&
    place.state === "running" &&
    place.scalar === undefined &&
    vertex.members === undefined &&
    !(vertex.scalar !== undefined && machine.reader === vertex && vertex.agenda?.isBounding === true)
  ) {
    breakCycle(machine, place);
    return circular(place, at);
  }
  const { failure, scalar } = vertex;
  // A scalar that is stated outright holds while the expressions that must agree with it wait on each other.
  const stated = scalar !== undefined || vertex.unknown;
  if (failure !== undefined && (failure.fatal || !stated || failure.code !== "cycle")) return failure;
  if (scalar !== undefined) return scalar;
  if (isAmbiguous(vertex)) return unresolved(machine, vertex, at);
  if (vertex.isStruct || vertex.isList) return vertex;
  if (vertex.state === "running") {
    machine.watch(vertex);
    const inBraces = vertex.agenda?.braced !== undefined || (vertex.members?.literals.length ?? 0) > 0;
    if (use === "for" && inBraces && !vertex.unknown) return vertex;
    const presumed = vertex.unknown ? unknownOf(vertex.kinds) : breakCycle(machine, vertex);
    return presumed === undefined ? circular(vertex, at) : presumed;
  }
  if (vertex.unknown) return unknownOf(vertex.kinds);
  for (const { guard } of vertex.conjuncts) if (guard !== undefined) presumeSilent(machine, guard, vertex);
  return notConcrete(machine, vertex, at, use, wanted).blaming(vertex);
}

function notConcrete(
  machine: Machine,
  value: Value & { readonly kinds: number },
  at: Span,
  use: string,
  wanted: Kinds,
): Failure {
  if ((value.kinds & wanted) === 0) {
    const found = (): string => `${describe(machine, value)} (type ${formatKinds(value.kinds)})`;
    return conflict(() => `cannot use ${found()} as type ${formatKinds(wanted)}`, at);
  }
  const message = (): string => {
    const shown = describe(machine, value);
    if (use === "if") return `incomplete bool: ${shown}`;
    if (use === "for") return `cannot range over ${shown} (incomplete type ${formatKinds(value.kinds)})`;
    if (/^\W/.test(use)) return `non-concrete value ${shown} in operand to ${use}`;
    if (use === "dynamic field") return `key value of dynamic field must be concrete, found ${shown}`;
    if (use === "argument" || use === "data") return `non-concrete value ${shown}`;
    return `non-concrete value ${shown} (type ${formatKinds(value.kinds)})`;
  };
  return incomplete(message, at, ...(isVertex(value) ? [value.span] : []));
}

/** Like `concrete`, for a use that looks inside: a slot gives its supplied value. */
export function contents(
  machine: Machine,
  value: Value,
  site: Site,
  use: string,
  wanted = ANY,
): Concrete | Obstacle {
  const { slots } = machine;
  if (slots === undefined || !isVertex(value)) return concrete(machine, value, site, use, wanted);
  const vertex = settle(machine, value, site.at);
  const slot = vertex.type === "vertex" ? slots.seenFrom(site.env, vertex) : undefined;
  return concrete(machine, slot?.value ?? value, site, use, wanted);
}

/** Like `contents`, for a use that depends on all the members of a struct or list. */
export function whole(
  machine: Machine,
  value: Value,
  site: Site,
  use: string,
  wanted = ANY,
): Concrete | Obstacle {
  const found = contents(machine, value, site, use, wanted);
  if (machine.slots !== undefined && isVertex(found)) machine.note(machine.slots.wholeMarks(found));
  return found;
}

/**
 * Unifies a vertex with another. A struct's conjuncts are copied, not its value, so that the references inside
 * it come to mean the fields of the copy.
 */
import type { Agenda } from "./agenda.ts";
import { append, appendBriefly } from "./append.ts";
import { noteOpening } from "./closedness.ts";
import { Conjunct } from "./conjunct.ts";
import { countLap, cycleOf, extendTrail, followsData, mayHold, mayRecur } from "./cycles.ts";
import { flatDisjunction } from "./disjunction.ts";
import { type Expr, isComposite } from "./expr.ts";
import { type Failure, structuralCycle } from "./failure.ts";
import { isDefinition } from "./key.ts";
import { sourceOf } from "./link.ts";
import type { Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { LAPS_IN_A_ROUND } from "./runaway.ts";
import { addConstraint, addKinds, addScalar } from "./scalar.ts";
import { canShare, closeAll, graft, refer, type Scope, share } from "./scope.ts";
import { addUnknown } from "./struct.ts";
import { add } from "./unify.ts";
import { ANY } from "./value.ts";
import type { Vertex } from "./vertex.ts";

export interface Copy {
  readonly target: Vertex;
  /** The reference. */
  readonly via: Conjunct;
  readonly closes: boolean;
  readonly scope: Scope | undefined;
  readonly structural: boolean;
  /** How many of the target's conjuncts have been taken. */
  taken: number;
  grafted: Map<Scope, Scope> | undefined;
}

/** Whether a reference passes through a definition, which closes what it refers to. */
export function namesDefinition(expr: Expr): boolean {
  if (expr.kind === "field") return isDefinition(expr.key);
  if (expr.kind === "select") return isDefinition(expr.key) || namesDefinition(expr.target);
  return expr.kind === "index" && namesDefinition(expr.target);
}

export function addReference(
  machine: Machine,
  vertex: Vertex,
  direct: Vertex,
  written: Conjunct,
): Failure | undefined {
  const { agenda } = vertex;
  if (agenda === undefined) return undefined;
  const { trail } = written;
  const source = sourceOf(machine, direct);
  const toSource = cycleOf(vertex, source, trail);
  if (toSource === "reference") countLap(vertex);
  // The fields on a cycle of references are gone through one by one, since a link forgets their braces.
  const target = toSource === "reference" ? direct : source;
  const cycle = target === source ? toSource : cycleOf(vertex, target, trail);
  if (trail !== undefined && (mayHold(trail, target) || trail.shallowest < target.depth))
    machine.step(written.expr.at, trail.length >>> 3);
  if (cycle === "reference") {
    vertex.looped = true;
    return undefined;
  }
  machine.depend(target);
  const evaluated = toSource === undefined && !target.conjuncts.some(({ expr }) => isComposite(expr));
  const value = evaluated && machine.force(target) ? target : undefined;
  vertex.origins = append(vertex.origins, direct);
  if (value !== undefined && isFlat(value)) {
    machine.note(value.marks);
    return addFlat(machine, vertex, value, written.marked(machine.marks));
  }
  const via = written.marked(machine.marks);
  if (cycle === "structural") return addRecursion(machine, vertex, agenda, target, via);
  return addCopy(machine, vertex, agenda, { target, via, structural: false });
}

function addCopy(
  machine: Machine,
  vertex: Vertex,
  agenda: Agenda,
  { target, via, structural }: Pick<Copy, "target" | "via" | "structural">,
): undefined {
  const closes = namesDefinition(via.expr);
  const copies = (agenda.copies ??= new Map<Vertex, Copy[]>());
  const shared = copies
    .get(target)
    ?.find((copy) => copy.closes === closes && canShare(copy.via.scope, via.scope));
  if (shared !== undefined) {
    share(shared.scope, via.scope);
    vertex.deepMarks = union(vertex.deepMarks, via.marks);
    return undefined;
  }
  // A reference that is followed again finds a new vertex whose first conjuncts are those already taken.
  const earlier = agenda.repeating ? [...copies.values()].flat() : [];
  const taken =
    earlier.findLast(
      (copy) => copy.via.expr === via.expr && copy.via.env === via.env && copy.via.scope === via.scope,
    )?.taken ?? 0;
  const scope = closes ? closeAll(via.scope) : refer(via.scope);
  const copy = { target, via, closes, scope, structural, taken, grafted: undefined };
  if (structural) (agenda.cyclicCopies ??= []).push(copy);
  else {
    copies.set(target, appendBriefly(copies.get(target), copy));
    take(machine, vertex, copy);
  }
  return undefined;
}

/** A recursion that names itself twice doubles at each level. The repeats differ only in how they are closed. */
const MOST_REPEATS = 4;

function addRecursion(
  machine: Machine,
  vertex: Vertex,
  agenda: Agenda,
  target: Vertex,
  via: Conjunct,
): undefined {
  const structural = via.cyclic || !mayRecur(target, via.trail);
  vertex.laps = structural
    ? vertex.laps + 1
    : Math.max(vertex.laps, (vertex.parent?.laps ?? 0) + LAPS_IN_A_ROUND);
  vertex.deepMarks = union(vertex.deepMarks, via.marks);
  const recursions = (agenda.recursions ??= new Map<Vertex, Conjunct[]>());
  const earlier = recursions.get(target);
  const repeats = earlier?.filter(({ expr }) => expr === via.expr) ?? [];
  if (repeats.some(({ scope }) => scope === via.scope)) return undefined;
  if (repeats.length >= MOST_REPEATS) {
    // The fields that it would have allowed are left for the copies that were kept to judge.
    noteOpening(vertex, via);
    return undefined;
  }
  recursions.set(target, append(earlier, via));
  return addCopy(machine, vertex, agenda, { target, via, structural });
}

/** Nothing in its value could mean something else in a copy. */
function isFlat(vertex: Vertex): boolean {
  const { members, decision, failure } = vertex;
  if (
    members !== undefined &&
    (members.literals.length > 0 || members.items !== undefined || members.openings !== undefined)
  )
    return false;
  if (failure?.code === "cycle" || (vertex.tentative && decision !== undefined && vertex.place === vertex))
    return false;
  // A field that only leads back to itself says nothing, where `_` says that braces around it are no struct.
  if (decision === undefined) return !(vertex.looped && vertex.kinds === ANY);
  // Defaults that cancel each other must go on doing so in the copy.
  const ranks = decision.disjuncts.map(({ rank }) => rank);
  return decision.flat && !decision.intricate && (ranks.includes("default") || !ranks.includes("other"));
}

function addFlat(machine: Machine, vertex: Vertex, value: Vertex, via: Conjunct): Failure | undefined {
  const { decision, scalar } = value;
  if (value.failure !== undefined) return value.failure;
  if (value.unsetTag) vertex.unsetTag = true;
  if (decision?.chosen !== undefined && decision.disjuncts.length === 1 && machine.force(decision.chosen)) {
    return addFlat(machine, vertex, decision.chosen, via);
  }
  if (decision !== undefined && decision.disjuncts.length > 0) {
    add(machine, vertex, via.with(flatDisjunction(decision, value.span)));
    return undefined;
  }
  if (scalar !== undefined) addScalar(vertex, scalar, value.at);
  else {
    if (value.kinds === ANY && vertex.agenda !== undefined) vertex.agenda.top = true;
    addKinds(vertex, value.kinds, value.at);
    for (const constraint of value.constraints ?? []) addConstraint(vertex, constraint, value.at);
  }
  if (value.unknown) addUnknown(machine, vertex, via);
  return undefined;
}

function take(machine: Machine, vertex: Vertex, copy: Copy): void {
  const { target, via } = copy;
  for (let source; (source = target.conjuncts[copy.taken]) !== undefined;) {
    copy.taken++;
    const { trail, cyclic } = extendTrail(vertex, target, via, source);
    const grafts = source.scope !== undefined && target.conjuncts.length > 1;
    const scope = grafts
      ? graft(source.scope, copy.scope, (copy.grafted ??= new Map<Scope, Scope>()))
      : copy.scope;
    const marks = union(via.marks, source.marks);
    add(
      machine,
      vertex,
      new Conjunct(source.expr, source.env, scope, trail, cyclic || copy.structural, marks, source.guard),
    );
  }
}

/** Takes the conjuncts that targets have gained since they were copied. False if there are none. */
export function topUpCopies(machine: Machine, vertex: Vertex, agenda: Agenda): boolean {
  if (agenda.copies === undefined) return false;
  for (const [target, copies] of agenda.copies) {
    const behind = copies.find(({ taken }) => taken < target.conjuncts.length);
    if (behind === undefined) continue;
    vertex.laps++;
    take(machine, vertex, behind);
    return true;
  }
  return false;
}

/** A recursive reference unfolds as far as something finite keeps pace with it. Beyond that it is an error. */
export function addCyclicCopies(machine: Machine, vertex: Vertex, agenda: Agenda): boolean {
  const copy = agenda.cyclicCopies?.[0];
  if (copy === undefined) return false;
  if (!agenda.grounded && !followsData(vertex, copy.target, copy.via.trail)) {
    if (!vertex.tentative) vertex.fail(structuralCycle(copy.via.expr.at));
    return false;
  }
  agenda.cyclicCopies?.shift();
  take(machine, vertex, copy);
  return true;
}

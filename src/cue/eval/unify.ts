/** Computes one level of a vertex from its conjuncts. */
import { Agenda } from "./agenda.ts";
import { addClose, performClose } from "./close.ts";
import { noteOpening } from "./closedness.ts";
import { addBranches, isEmbeddedInRounds } from "./comprehension.ts";
import { type Conjunct, Env } from "./conjunct.ts";
import { addDisjunction, decide } from "./disjunction.ts";
import { addDynamicField } from "./dynamic.ts";
import { call, evaluate } from "./expression.ts";
import type { Failure } from "./failure.ts";
import { addList, finishList } from "./list.ts";
import { LimitError, type Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { applyPresumption, checkPresumption } from "./presumption.ts";
import { addCyclicCopies, addReference, topUpCopies } from "./reference.ts";
import { addConstraint, addKinds, addScalar, checkScalar } from "./scalar.ts";
import { addPattern, addStruct, addUnknown, finishBraces, finishStruct } from "./struct.ts";
import { ANY, isExpansion, isScalar, type Value } from "./value.ts";
import type { Vertex } from "./vertex.ts";

export function unify(machine: Machine, vertex: Vertex): void {
  let agenda = vertex.agenda ?? begin(machine, vertex, undefined);
  while (!agenda.unified) {
    do agenda.run(machine, vertex, true);
    while (vertex.failure?.fatal !== true && findMoreWork(machine, vertex, agenda));
    if (agenda.mustRestart) agenda = restart(machine, vertex, agenda);
    else finish(machine, vertex, agenda);
  }
  if (agenda.undecided !== undefined && vertex.failure?.fatal !== true) {
    vertex.picks ||= agenda.grounded;
    const bare = vertex.members === undefined && vertex.failure === undefined && !agenda.cyclicCopies?.length;
    decide(machine, vertex, agenda.undecided, bare);
  }
  if (machine.presumptions.size > 0) checkPresumption(machine, vertex);
  vertex.agenda = undefined;
  if (!vertex.inline && machine.stack.length === 1) machine.runaway.noteProgress(vertex.laps);
}

function begin(machine: Machine, vertex: Vertex, urgent: Agenda["urgent"]): Agenda {
  if (vertex.depth > machine.limits.depth) {
    throw new LimitError(`values nest more than ${machine.limits.depth} levels deep`, vertex.span);
  }
  machine.step(vertex.span, 3);
  const agenda = (vertex.agenda = new Agenda());
  agenda.urgent = urgent;
  vertex.tentative = vertex.parent?.tentative ?? false;
  vertex.laps = Math.max(vertex.laps, vertex.parent?.laps ?? 0);
  const { place } = vertex;
  if (place !== vertex && place.decision?.plain === true) {
    vertex.kinds = place.decision.kinds;
    vertex.scalar = place.scalar;
    vertex.at = place.at;
    vertex.constraints = place.constraints?.slice();
    vertex.unsetTag = place.unsetTag;
    vertex.origins = place.origins?.slice();
    vertex.marks = place.marks;
  }
  for (const conjunct of vertex.conjuncts) add(machine, vertex, conjunct);
  return agenda;
}

function findMoreWork(machine: Machine, vertex: Vertex, agenda: Agenda): boolean {
  return topUpCopies(machine, vertex, agenda) || addCyclicCopies(machine, vertex, agenda) || agenda.retry();
}

function restart(machine: Machine, vertex: Vertex, agenda: Agenda): Agenda {
  for (const field of vertex.members?.fields?.values() ?? []) machine.invalidate(field);
  vertex.clear();
  return begin(machine, vertex, agenda.urgent);
}

function finish(machine: Machine, vertex: Vertex, agenda: Agenda): void {
  if (agenda.stalled !== undefined) {
    for (const { conjunct, failure } of agenda.stalled) {
      if (failure !== undefined) vertex.fail(failure);
      if (vertex.members !== undefined) noteOpening(vertex, conjunct);
    }
  }
  if (machine.presumptions.size > 0) applyPresumption(machine, vertex);
  if (agenda.braced !== undefined) finishBraces(machine, vertex, agenda, agenda.braced);
  if (vertex.members !== undefined) {
    finishStruct(machine, vertex, agenda);
    finishList(machine, vertex);
  }
  checkScalar(machine, vertex);
  if (agenda.narrowed) vertex.deepMarks = union(vertex.deepMarks, vertex.marks);
  agenda.unified = true;
}

/** Unifies a conjunct into a running vertex, as far as that takes no evaluation, and schedules the rest. */
export function add(machine: Machine, vertex: Vertex, conjunct: Conjunct): void {
  const { agenda } = vertex;
  const { expr } = conjunct;
  if (agenda === undefined) return;
  machine.step(expr.at);
  vertex.marks = union(vertex.marks, conjunct.marks);
  if (expr.kind === "struct") return addStruct(machine, vertex, conjunct, expr.body());
  if (expr.braced === true && conjunct.guard === undefined) agenda.braced ??= conjunct;
  if (expr.kind === "and" && !isEmbeddedInRounds(vertex, conjunct)) {
    for (const term of expr.terms) add(machine, vertex, conjunct.with(term));
    return;
  }
  if (conjunct.guard !== undefined) return agenda.schedule(conjunct);
  switch (expr.kind) {
    case "literal":
      addValue(machine, vertex, expr.value, conjunct);
      return;
    case "or":
      return addDisjunction(vertex, agenda, conjunct, expr);
    case "close":
      return addClose(vertex, agenda, conjunct, expr.value);
    case "aliased": {
      const env = new Env(conjunct.env, vertex, conjunct.trail, conjunct.cyclic);
      return add(machine, vertex, conjunct.with(expr.value, env));
    }
    case "marked":
      return add(machine, vertex, conjunct.with(expr.value).marked(expr.marks));
    case "unsetTag":
      vertex.unsetTag = true;
      return;
    case "list":
      if (expr.elements.some((element) => element.kind === "comprehension")) agenda.schedule(conjunct);
      else addList(machine, vertex, conjunct, expr);
      return;
    default:
      agenda.schedule(conjunct);
  }
}

/** Evaluates a scheduled conjunct and unifies the result. It changes nothing before it has all it needs. */
export function perform(machine: Machine, vertex: Vertex, conjunct: Conjunct): Failure | undefined {
  const { expr, guard } = conjunct;
  if (guard !== undefined) return addBranches(machine, vertex, conjunct, guard);
  switch (expr.kind) {
    case "dynamic":
      return addDynamicField(machine, vertex, conjunct, expr);
    case "pattern":
      return addPattern(machine, vertex, conjunct, expr);
    case "list":
      return addList(machine, vertex, conjunct, expr);
    case "close":
      return performClose(machine, vertex, conjunct, expr.value);
    case "call": {
      const result = call(machine, expr, conjunct.env);
      if (!isExpansion(result)) return addValue(machine, vertex, result, conjunct);
      // The expression goes on from where the call came, so a cycle through it is found like any other.
      add(machine, vertex, conjunct.with(result.expr).marked(machine.marks));
      return undefined;
    }
    default:
      return addValue(machine, vertex, evaluate(machine, expr, conjunct.env), conjunct);
  }
}

function addValue(machine: Machine, vertex: Vertex, value: Value, conjunct: Conjunct): Failure | undefined {
  const { at } = conjunct.expr;
  if (isScalar(value)) {
    addScalar(vertex, value, at);
    return undefined;
  }
  switch (value.type) {
    case "failure":
      return value;
    case "vertex":
      return addReference(machine, vertex, value, conjunct);
    case "unknown":
      addKinds(vertex, value.kinds, at);
      addUnknown(machine, vertex, conjunct.marked(machine.marks));
      break;
    case "type":
      if (value.kinds === ANY && vertex.agenda !== undefined) vertex.agenda.top = true;
      addKinds(vertex, value.kinds, at);
      break;
    case "function":
      addConstraint(vertex, value.bare?.({ env: conjunct.env, at }) ?? value, at);
      break;
    default:
      if (value.type === "validator" && value.opens) noteOpening(vertex, conjunct);
      addConstraint(vertex, value, at);
  }
  return undefined;
}

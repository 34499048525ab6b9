/** Looks for errors at and below a vertex. */
import { checkAllowed } from "./closedness.ts";
import { clausesOf, outcomeOf, presumeSilent } from "./comprehension.ts";
import { missingField } from "./data.ts";
import { describe } from "./describe.ts";
import { DOUBTFUL, type Expr, PRESENT, REQUIRED } from "./expr.ts";
import { Failure, incomplete, worse } from "./failure.ts";
import { isDefinition } from "./key.ts";
import { follow, soleReference } from "./link.ts";
import { LimitError, type Machine } from "./machine.ts";
import { type Marks, union } from "./marks.ts";
import { presenceOf } from "./members.ts";
import { isAmbiguous, settle } from "./operand.ts";
import { checkConstraints } from "./scalar.ts";
import { awaitsFields, possibleFields } from "./struct.ts";
import { ANY, BOOL, isFailure, isScalar, type Obstacle, type Site, unknownOf, type Value } from "./value.ts";
import { isSupplied, type Vertex } from "./vertex.ts";

/** What is wrong with a computed vertex itself: its comprehensions, and with `constraints` its validators. */
export function checkLevel(machine: Machine, vertex: Vertex, constraints: boolean): Obstacle | undefined {
  let { failure } = vertex;
  if (vertex.members === undefined) return failure;
  for (const guard of vertex.members.guards ?? []) {
    const outcome = outcomeOf(machine, guard);
    if (outcome.failure === undefined) continue;
    machine.note(outcome.marks);
    failure = worse(failure, outcome.failure.locate(vertex));
  }
  const checkable =
    constraints && vertex.constraints !== undefined && !vertex.tentative && vertex.state === "done";
  if (failure !== undefined || !checkable || !(vertex.isStruct || vertex.isList)) return failure;
  const obstacle = checkConstraints(machine, vertex, vertex);
  return obstacle?.type === "failure" ? obstacle.locate(vertex) : obstacle;
}

/** A generated definition, such as all the types of a provider, is checked only where it is used. */
export function isGeneratedSchema({ label, conjuncts }: Vertex): boolean {
  return isDefinition(label) && conjuncts.some(({ expr }) => expr.at.source.name.endsWith("_gen.cue"));
}

/**
 * `errors`: what no further conjunct could put right. `complete`: also expressions that cannot be evaluated, in the
 * value and its own members. That is as deep as `cue` looks before it drops an option of a disjunction.
 * `required`: errors, and missing required fields. `concrete`: all that would stop an export.
 */
export type Demand = "errors" | "complete" | "required" | "concrete";

class Inspection {
  readonly failures: Failure[] = [];
  doubtful = false;
  marks: Marks;
  /** The marks of what failed. */
  failedMarks: Marks;
  readonly #machine: Machine;
  readonly #hurried: boolean;
  readonly #skip: ((vertex: Vertex) => boolean) | undefined;
  #stopped = false;
  #depth = 0;
  /** The targets of links: true while being visited. */
  #followed: Map<Vertex, boolean> | undefined;

  /** A `hurried` inspection stops at the first error, and looks first where errors are cheap to find. */
  constructor(machine: Machine, hurried: boolean, skip?: (vertex: Vertex) => boolean) {
    this.#skip = skip;
    this.#machine = machine;
    this.#hurried = hurried;
  }

  visit(named: Vertex, demand: Demand): void {
    const machine = this.#machine;
    if (this.#stopped) return;
    if (demand !== "concrete" && this.#depth > 0 && cannotFail(named)) return machine.depend(named);
    if (this.#depth > 0 && this.#skip?.(named) === true) return;
    if (++this.#depth > machine.limits.depth + 1) {
      throw new LimitError(`values nest more than ${machine.limits.depth} levels deep`, named.span);
    }
    machine.marks = undefined;
    const target = demand === "concrete" || demand === "required" ? named : follow(machine, named);
    const active = target === named ? true : this.#followed?.get(target);
    // A link back to what is being visited is a cycle, which computing the field itself will report.
    if (active === true) this.#inspect(named, demand);
    else if (active === undefined && this.#skip?.(target) !== true) {
      (this.#followed ??= new Map<Vertex, boolean>()).set(target, true);
      this.#inspect(target, demand);
      this.#followed.set(target, false);
    }
    this.#depth--;
  }

  #report(obstacle: Obstacle | undefined, demand: Demand): void {
    if (obstacle === undefined) return;
    if (obstacle.type === "unknown") this.doubtful = true;
    else if (obstacle.fatal || demand !== "errors") {
      this.failures.push(obstacle.marked(this.#machine.marks));
      this.failedMarks = union(this.failedMarks, this.#machine.marks);
      if (obstacle.fatal && this.#hurried) this.#stopped = true;
    }
  }

  #inspect(vertex: Vertex, demand: Demand): void {
    const machine = this.#machine;
    if (!machine.force(vertex)) return;
    machine.step(vertex.span);
    machine.note(vertex.marks);
    const { decision } = vertex;
    if (vertex.unknown && demand === "errors" && isPlainRead(vertex)) return;
    if (vertex.unknown) this.doubtful = true;
    if (decision !== undefined && vertex.place === vertex) {
      this.marks = union(this.marks, machine.marks);
      if (decision.doubtful) this.doubtful = true;
      if (decision.chosen === undefined || demand === "errors" || demand === "complete") {
        this.#report(vertex.failure ?? decision.disjuncts[0]?.incomplete, demand);
        if (demand === "concrete" && isAmbiguous(vertex)) this.#report(notConcrete(machine, vertex), demand);
      } else this.#inspect(decision.chosen, demand);
      return;
    }
    const obstacle = checkLevel(machine, vertex, true);
    this.marks = union(this.marks, machine.marks);
    this.#report(obstacle, demand);
    if (vertex.failure?.fatal === true) return;
    if (demand === "concrete" && obstacle === undefined && isOpen(vertex))
      this.#report(notConcrete(machine, vertex), demand);
    if (vertex.members === undefined) return;
    const below = demand === "complete" && this.#depth > 1 ? "errors" : demand;
    this.#inspectFields(vertex, below);
    const items = vertex.members?.items;
    if (items !== undefined) for (const item of items) this.visit(item, below);
  }

  #inspectFields(vertex: Vertex, demand: Demand): void {
    const machine = this.#machine;
    const lenient = demand === "complete" ? demand : "errors";
    const later: Vertex[] = [];
    if (awaitsFields(vertex)) this.doubtful = true;
    for (const field of possibleFields(machine, vertex)) {
      if (this.#stopped) return;
      if (isGeneratedSchema(field)) continue;
      machine.marks = undefined;
      const presence = presenceOf(machine, field);
      this.marks = union(this.marks, machine.marks);
      if (presence === DOUBTFUL) this.doubtful = true;
      if (presence !== PRESENT && presence !== REQUIRED) continue;
      const refusal = checkAllowed(machine, field);
      const regular = typeof field.label !== "object";
      if (refusal !== undefined) {
        for (const { marks } of field.conjuncts) machine.note(marks);
        this.#report(refusal, demand);
      } else if (presence === REQUIRED) {
        this.visit(field, "errors");
        if (regular && (demand === "concrete" || demand === "required"))
          this.#report(missingField(field), demand);
      } else if (this.#hurried && !field.conjuncts.every(({ expr }) => expr.kind === "literal"))
        later.push(field);
      else this.visit(field, regular ? demand : lenient);
    }
    for (const field of later) this.visit(field, typeof field.label === "object" ? lenient : demand);
  }
}

/** A field that is one plain value or type, or a choice of those, need not be computed to be found sound. */
function cannotFail({ conjuncts }: Vertex): boolean {
  const only = conjuncts.length === 1 ? conjuncts[0] : undefined;
  if (only === undefined || only.guard !== undefined || only.marks !== undefined) return false;
  const { expr } = only;
  return expr.kind === "or" ? expr.options.every(({ value }) => isPlain(value)) : isPlain(expr);
}

function isPlain(expr: Expr): boolean {
  return expr.kind === "literal" && (isScalar(expr.value) || expr.value.type === "type");
}

/** What is taken from a slot as it is may turn out to be missing, but not to be wrong. */
function isPlainRead(vertex: Vertex): boolean {
  const [origin] = vertex.origins ?? [];
  return isSupplied(origin !== undefined && soleReference(vertex.conjuncts) !== undefined ? origin : vertex);
}

/** Neither concrete nor unknown. */
export function isOpen(vertex: Vertex): boolean {
  return vertex.scalar === undefined && !vertex.unknown && !vertex.isStruct && !vertex.isList;
}

export function notConcrete(machine: Machine, vertex: Vertex): Failure {
  const spans = vertex.conjuncts.map(({ expr }) => expr.at);
  return incomplete(() => `incomplete value ${describe(machine, vertex)}`, ...spans)
    .locate(vertex)
    .blaming(vertex);
}

export function validate(
  machine: Machine,
  vertex: Vertex,
  demand: Demand,
  skip?: (vertex: Vertex) => boolean,
): readonly Failure[] {
  const inspection = new Inspection(machine, false, skip);
  inspection.visit(vertex, demand);
  return inspection.failures;
}

export interface Verdict {
  readonly failure: Failure | undefined;
  /** It holds an unknown, so it may yet fail. */
  readonly doubtful: boolean;
  readonly marks: Marks;
}

/** Finds one error, if there is any, and notes the marks of what failed. */
export function judge(machine: Machine, vertex: Vertex, demand: Demand = "complete"): Verdict {
  const before = machine.marks;
  const inspection = new Inspection(machine, true);
  inspection.visit(vertex, demand);
  machine.marks = union(before, inspection.failedMarks);
  const { failures, doubtful, marks } = inspection;
  return { failure: failures.find(({ fatal }) => fatal) ?? failures[0], doubtful, marks };
}

/** `value != _|_`. */
export function exists(machine: Machine, value: Value, site: Site): boolean | Obstacle {
  const found = existsSoFar(machine, value, site);
  // While a disjunction around it is undecided, what is missing may yet come.
  if (found instanceof Failure)
    return found.circular || (!found.fatal && site.env.vertex.tentative) ? found : false;
  return found ?? unknownOf(BOOL);
}

/** A choice is there whichever way it goes, so a comprehension that asks for no more than that may add to it. */
function isChoiceOfAsker({ conjuncts }: Vertex): boolean {
  return (
    conjuncts.some(({ guard }) => guard !== undefined && clausesOf(guard)?.state === "running") &&
    conjuncts.some(({ guard, expr }) => guard === undefined && expr.kind === "or")
  );
}

/** A comprehension that asks whether its own struct is sound may not go on to add a field to it. */
function presumeComplete(machine: Machine, vertex: Vertex): void {
  if (vertex.members?.guards?.some((guard) => clausesOf(guard)?.state === "running") !== true) return;
  for (const field of vertex.members.order) {
    if (field.presence === PRESENT) continue;
    for (const { guard } of field.conditions ?? []) presumeSilent(machine, guard, field);
  }
}

/** Undefined if it is unknown. */
function existsSoFar(machine: Machine, value: Value, { env, at }: Site): true | Failure | undefined {
  if (isScalar(value)) return true;
  if (isFailure(value)) return value;
  if (value.type === "unknown") return undefined;
  if (value.type !== "vertex") return incomplete("non-concrete value", at);
  if (isChoiceOfAsker(value)) return true;
  const vertex = settle(machine, value, at);
  if (vertex.type === "failure") return vertex;
  if (vertex.state === "running") {
    vertex.agenda?.run(machine, vertex, true);
    machine.watch(vertex);
  }
  machine.note(vertex.marks);
  if (vertex.members !== undefined && machine.slots?.seenFrom(env, vertex) !== undefined) return true;
  const obstacle = checkLevel(machine, vertex, false);
  if (obstacle?.type === "failure") return obstacle;
  if (isOpen(vertex))
    return isAmbiguous(vertex) || vertex.kinds === ANY ? true : incomplete("non-concrete value", at);
  if (vertex.unknown && !vertex.isStruct && !vertex.isList) return undefined;
  if (vertex.members === undefined) return true;
  presumeComplete(machine, vertex);
  const { failure, doubtful, marks } = judge(machine, vertex, "errors");
  if (failure !== undefined) return failure;
  machine.note(marks);
  return doubtful ? undefined : true;
}

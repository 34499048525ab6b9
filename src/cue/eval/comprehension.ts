/** Runs the clauses of comprehensions. */
import { type Conjunct, Env } from "./conjunct.ts";
import { asConditional } from "./cycles.ts";
import { describe } from "./describe.ts";
import { addDynamicField } from "./dynamic.ts";
import type { Clause, Comprehension, Expr } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { conflict, Failure, incomplete } from "./failure.ts";
import { formatKey } from "./key.ts";
import { Cell, type Machine } from "./machine.ts";
import { type Marks, union } from "./marks.ts";
import { type Listing, listMembers } from "./members.ts";
import { settle, whole } from "./operand.ts";
import { probe } from "./probe.ts";
import { embed } from "./scope.ts";
import { addPattern, addUnknown } from "./struct.ts";
import { add } from "./unify.ts";
import {
  formatKinds,
  INT,
  isObstacle,
  isScalar,
  isVertex,
  kindsOf,
  LIST,
  STRING,
  STRUCT,
  UNKNOWN,
  unknownOf,
} from "./value.ts";
import type { Vertex } from "./vertex.ts";

/** Yields the environments in which the body of a comprehension applies. */
export type Guard = Clauses | Entry | Branch;

/**
 * One way through the clauses. It is doubtful if it turns on an unknown. It is dead if a condition was false,
 * and is then kept only to bring that condition's marks to the fields it would have declared.
 */
export interface Branch {
  readonly type: "branch";
  readonly fate: "taken" | "doubtful" | "dead";
  readonly env: Env;
  readonly marks: Marks;
}

export interface Outcome {
  readonly branches: readonly Branch[];
  /** All that had a say in which branches there are. */
  readonly marks: Marks;
  readonly failure: Failure | undefined;
}

const UNDER_WAY: Outcome = { branches: [], marks: undefined, failure: undefined };

/** The clauses of a comprehension in a struct, which may itself stand in a comprehension. */
export class Clauses extends Cell {
  readonly type = "clauses";
  readonly comprehension: Comprehension;
  readonly #from: Guard | Env;
  /** It may yield more than once. */
  readonly repeats: boolean;
  outcome = UNDER_WAY;
  /** While it ran, a field was taken to be missing because a comprehension was not done. */
  presumedMissing: Vertex | undefined;

  constructor(comprehension: Comprehension, from: Guard | Env) {
    super();
    this.repeats =
      comprehension.clauses.some(({ kind }) => kind === "for") ||
      (!(from instanceof Env) && clausesOf(from)?.repeats === true);
    this.comprehension = comprehension;
    this.#from = from;
  }

  compute(machine: Machine): void {
    const from = this.#from;
    this.outcome = runClauses(
      machine,
      this.comprehension,
      from instanceof Env ? from : outcomeOf(machine, from),
    );
    const field = this.presumedMissing;
    if (field === undefined || this.outcome.branches.every(({ fate }) => fate !== "taken")) return;
    const message = `cyclic reference to field ${formatKey(field.label)}`;
    const failure = new Failure("cycle", false, message, [this.comprehension.at]).locate(field);
    this.outcome = { branches: [], marks: this.outcome.marks, failure };
  }

  clear(): void {
    this.outcome = UNDER_WAY;
    this.presumedMissing = undefined;
  }
}

/** Another guard's environments, each with that of a struct literal in the body on top. */
interface Entry {
  readonly type: "entry";
  readonly from: Guard;
  readonly model: Env;
  known: { readonly from: Outcome; readonly outcome: Outcome } | undefined;
}

export function enter(from: Guard, model: Env): Guard {
  return { type: "entry", from, model, known: undefined };
}

export function clausesOf(guard: Guard): Clauses | undefined {
  return guard.type === "entry" ? clausesOf(guard.from) : guard.type === "clauses" ? guard : undefined;
}

/** Whether a `for` embeds it in the vertex. Each round is then an embedding of its own, closed apart from the rest. */
export function isEmbeddedInRounds(vertex: Vertex, { expr, guard, scope }: Conjunct): boolean {
  if (guard === undefined || expr.kind === "dynamic" || expr.kind === "pattern") return false;
  return scope?.kind === "embedding" && scope.vertex === vertex && clausesOf(guard)?.repeats === true;
}

/** While its clauses are running, a comprehension yields nothing: they cannot see what it would add. */
export function outcomeOf(machine: Machine, guard: Guard): Outcome {
  if (guard.type === "branch") return { branches: [guard], marks: guard.marks, failure: undefined };
  if (guard.type === "clauses") {
    if (!machine.force(guard)) machine.watch(guard);
    return guard.outcome;
  }
  const from = outcomeOf(machine, guard.from);
  if (from.branches.length === 0) return from;
  if (guard.known?.from !== from) {
    const { vertex, trail } = guard.model;
    const branches = from.branches.map((branch) => ({
      ...branch,
      env: new Env(branch.env, vertex, trail, branch.env.cyclic),
    }));
    guard.known = { from, outcome: { ...from, branches } };
  }
  return guard.known.outcome;
}

/**
 * Notes that `field` is being used without what `guard` may add to it. If the guard is still running, then it and
 * all that it waits for rest on that, and none of them may yield anything.
 */
export function presumeSilent(machine: Machine, guard: Guard, field: Vertex): void {
  const clauses = clausesOf(guard);
  if (clauses?.state !== "running") return;
  for (const frame of machine.stack.slice(machine.stack.lastIndexOf(clauses))) {
    if (frame instanceof Clauses) frame.presumedMissing ??= field;
  }
}

export function runClauses(machine: Machine, { clauses, at }: Comprehension, from: Env | Outcome): Outcome {
  const before = machine.marks;
  let { branches, marks, failure } =
    from instanceof Env
      ? outcomeOf(machine, { type: "branch", fate: "taken", env: from, marks: undefined })
      : from;
  for (const clause of clauses) {
    const next: Branch[] = [];
    for (const branch of failure === undefined ? branches : []) {
      machine.step(at);
      machine.marks = branch.marks;
      const failed = runClause(machine, clause, branch, next);
      marks = union(marks, machine.marks);
      // What goes wrong in a branch that may not be taken is no error yet.
      if (failed !== undefined && branch.fate === "taken") failure ??= failed;
    }
    branches = next;
  }
  machine.marks = before;
  return { branches: failure === undefined ? branches : [], marks, failure };
}

function runClause(machine: Machine, clause: Clause, branch: Branch, next: Branch[]): Failure | undefined {
  if (clause.kind === "let") next.push({ ...branch, env: branch.env.nested() });
  else if (clause.kind === "for") {
    return branch.fate === "dead" ? undefined : iterate(machine, clause.source, clause.keyed, branch, next);
  } else if (branch.fate === "dead") next.push(branch);
  else return test(machine, clause.condition, branch, next);
  return undefined;
}

function test(machine: Machine, condition: Expr, branch: Branch, next: Branch[]): Failure | undefined {
  const { env } = branch;
  const { at } = condition;
  const value = probe(machine, condition, env, "if");
  const { marks } = machine;
  if (value === true) next.push(marks === branch.marks ? branch : { ...branch, marks });
  else if (value === false) {
    if (marks !== undefined) next.push({ ...branch, fate: "dead", marks });
  } else if (!isObstacle(value)) {
    const type = formatKinds(kindsOf(value));
    return conflict(() => `cannot use ${describe(machine, value)} (type ${type}) as type bool`, at);
  } else if (value.type === "failure") return value;
  else next.push({ ...branch, fate: "doubtful", marks });
  return undefined;
}

function iterate(
  machine: Machine,
  source: Expr,
  keyed: boolean,
  branch: Branch,
  next: Branch[],
): Failure | undefined {
  const site = { env: branch.env, at: source.at };
  machine.marks = undefined;
  const named = evaluate(machine, source, site.env);
  const value = isVertex(named) ? settle(machine, named, site.at) : named;
  const reached = machine.marks;
  machine.note(branch.marks);
  const collection = whole(machine, value, site, "for", LIST | STRUCT);
  let listing: Listing = { members: [], doubtful: [], unfinished: true, missing: [], failure: undefined };
  if (isVertex(collection)) listing = listMembers(machine, collection, site.at);
  else if (collection instanceof Failure) return collection;
  else if (!isObstacle(collection)) {
    const found = `(found ${formatKinds(kindsOf(collection))}, want list or struct)`;
    return conflict(() => `cannot range over ${describe(machine, collection)} ${found}`, site.at);
  }
  if (listing.failure !== undefined) return listing.failure;
  if (collection === site.env.vertex && collection.agenda !== undefined) collection.agenda.iterated = true;
  const [missing] = listing.missing;
  if (missing !== undefined) {
    return incomplete(
      `missing required field in for comprehension: ${formatKey(missing.label)}`,
      site.at,
    ).blaming(missing);
  }
  const trail = asConditional(site.env.trail);
  const push = (element: Vertex | undefined, fate: Branch["fate"], marks: Marks): void => {
    const env = branch.env.nested(trail);
    const label = element?.label;
    env.marks = reached;
    env.element = element ?? UNKNOWN;
    env.label =
      typeof label === "number" ? BigInt(label) : typeof label === "string" ? label : unknownOf(INT | STRING);
    next.push({ type: "branch", fate, env, marks });
  };
  machine.step(site.at, 2 * listing.members.length);
  // A member is there whatever its neighbours turn on; only its index depends on them.
  const indexed = keyed && isVertex(collection) && collection.isList ? collection.marks : undefined;
  const marks = union(union(branch.marks, reached), indexed);
  for (const member of listing.members)
    push(member, branch.fate, union(marks, presenceMarks(machine, member)));
  for (const member of listing.doubtful) push(member, "doubtful", machine.marks);
  if (listing.unfinished) push(undefined, "doubtful", machine.marks);
  return undefined;
}

/** What decided that a member is there. */
function presenceMarks(machine: Machine, member: Vertex): Marks {
  let marks: Marks;
  for (const conjunct of member.conjuncts) {
    marks = union(marks, conjunct.marks);
    if (conjunct.guard !== undefined) marks = union(marks, outcomeOf(machine, conjunct.guard).marks);
  }
  return marks;
}

/** Unifies a guarded conjunct that is no struct literal, once for each branch. */
export function addBranches(
  machine: Machine,
  vertex: Vertex,
  conjunct: Conjunct,
  guard: Guard,
): Failure | undefined {
  const { expr } = conjunct;
  if (isError(expr)) return addAssertion(machine, vertex, conjunct, guard);
  if (guard.type === "branch" && guard.fate !== "taken") {
    const plain = conjunct.under(undefined, guard.env, guard.marks);
    vertex.marks = union(vertex.marks, guard.marks);
    if (expr.kind === "dynamic") return addDynamicField(machine, vertex, plain, expr, guard);
    if (guard.fate === "dead") vertex.deepMarks = union(vertex.deepMarks, guard.marks);
    else if (expr.kind === "pattern") return addPattern(machine, vertex, plain, expr, false);
    else addUnknown(machine, vertex, plain);
    return undefined;
  }
  const { branches, marks, failure } = outcomeOf(machine, guard);
  vertex.marks = union(vertex.marks, marks);
  const hasDefault = vertex.agenda?.undecided?.some(({ disjunction }) =>
    disjunction.options.some(({ preferred }) => preferred),
  );
  if (hasDefault === true && vertex.scalar === undefined && vertex.members === undefined) {
    presumeSilent(machine, guard, vertex);
  }
  if (branches.length === 0 && expr.kind !== "dynamic") vertex.deepMarks = union(vertex.deepMarks, marks);
  const apart = branches.length > 1 && isEmbeddedInRounds(vertex, conjunct);
  for (const branch of branches) {
    const round = apart ? conjunct.with(expr, conjunct.env, embed(conjunct.scope?.up, vertex)) : conjunct;
    const taken = branch.fate === "taken";
    add(machine, vertex, taken ? round.under(undefined, branch.env, branch.marks) : round.under(branch));
  }
  return failure;
}

function isError(expr: Expr): boolean {
  if (expr.kind !== "call") return expr.kind === "error";
  const called = expr.callee.kind === "literal" ? expr.callee.value : null;
  return !isScalar(called) && called.type === "function" && called.name === "error";
}

/**
 * `if c {error("...")}` fails the vertex or adds nothing to it. So no field turns on `c`, and once `c` is known to be
 * false, nothing is derived from it.
 */
function addAssertion(
  machine: Machine,
  vertex: Vertex,
  conjunct: Conjunct,
  guard: Guard,
): Failure | undefined {
  const { branches, marks, failure } = outcomeOf(machine, guard);
  if (failure !== undefined || branches.some(({ fate }) => fate !== "dead"))
    vertex.marks = union(vertex.marks, marks);
  for (const branch of branches) {
    if (branch.fate === "taken") add(machine, vertex, conjunct.under(undefined, branch.env, branch.marks));
    else if (branch.fate === "doubtful") vertex.unknown = true;
  }
  return failure;
}

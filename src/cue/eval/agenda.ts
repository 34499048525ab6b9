/**
 * The order in which one vertex takes up the conjuncts that have to be evaluated. CUE promises that order does
 * not matter, yet a conjunct may read a field that another adds to. So whatever fails for want of something is
 * tried again, and if one turns out to have read too early, the vertex starts over in a better order.
 */
import type { Span } from "../syntax/source.ts";
import { appendBriefly } from "./append.ts";
import type { Conjunct } from "./conjunct.ts";
import type { Choice, Undecided } from "./disjunction.ts";
import { type Expr, isReference } from "./expr.ts";
import type { Failure } from "./failure.ts";
import type { Errand, Machine } from "./machine.ts";
import { union } from "./marks.ts";
import type { Copy } from "./reference.ts";
import { add, perform } from "./unify.ts";
import type { Vertex } from "./vertex.ts";

class Task implements Errand {
  readonly conjunct: Conjunct;
  /** The expression of the task that led to this one, which is the same when the vertex starts over. */
  readonly root: Expr;
  readonly #agenda: Agenda;
  readonly early: boolean;
  succeeded = false;
  /** It needs no evaluation, and only waits its turn. */
  deferred = false;
  /** The fields of its own vertex that it has looked up. */
  read: Vertex[] | undefined;
  failure: Failure | undefined;

  constructor(conjunct: Conjunct, root: Expr, agenda: Agenda, early: boolean) {
    this.conjunct = conjunct;
    this.root = root;
    this.#agenda = agenda;
    this.early = early;
  }

  putBack(): void {
    this.#agenda.putBack(this);
  }
}

/** What a vertex keeps only while it is being computed. */
export class Agenda {
  /** Some conjunct with content got here without going round a cycle. */
  grounded = false;
  /** It has `_` among its conjuncts. */
  top = false;
  /** A conjunct that was written alone in braces. */
  braced: Conjunct | undefined;
  copies: Map<Vertex, Copy[]> | undefined;
  cyclicCopies: Copy[] | undefined;
  /** The references that have led round a cycle to each target. */
  recursions: Map<Vertex, Conjunct[]> | undefined;
  /** The disjunctions met, in order, and those of them for which no disjunct has been chosen. */
  disjunctions: Conjunct[] | undefined;
  undecided: Undecided[] | undefined;
  /** Those that were decided in the argument of `close`. */
  presets: Choice[] | undefined;
  /** Its kind ruled out all but one option of a disjunction. */
  narrowed = false;
  /** The expressions to take up before all others. */
  urgent: Set<Expr> | undefined;
  mustRestart = false;
  /** The dynamic fields whose labels are references to other fields of the vertex, and where those are written. */
  selfNamed: Map<Vertex, Span> | undefined;
  /** A task that succeeded is being performed again. */
  repeating = false;
  /** One of its own comprehensions has gone over its fields, so it can have no more. */
  iterated = false;
  /** Only the disjunctions remain. */
  unified = false;

  /** References, patterns and dynamic fields, first come first served. The rest are likelier to need what they bring. */
  #early: Task[] | undefined;
  #earlyTaken = 0;
  /** A stack, so that all that one comprehension yields is in place before the next starts. */
  #late: Task[] | undefined;
  #deferred: Task[] | undefined;
  #arrivals: Task[] | undefined;
  #stalled: Task[] | undefined;
  /** An embedded selection that added to the very field it selects from. */
  #outdated: Task | undefined;
  #progressed = false;
  #running: Task | undefined;
  #firstReaders: Map<Vertex, Task> | undefined;

  schedule(conjunct: Conjunct): void {
    const { expr } = conjunct;
    const root = this.#running?.root ?? expr;
    const early =
      conjunct.guard === undefined &&
      (isReference(expr) || expr.kind === "pattern" || expr.kind === "dynamic");
    if (this.urgent?.has(root) === true) {
      (this.#early ??= []).splice(this.#earlyTaken, 0, new Task(conjunct, root, this, true));
    } else if (early) this.#early = appendBriefly(this.#early, new Task(conjunct, root, this, true));
    else this.#arrivals = appendBriefly(this.#arrivals, new Task(conjunct, root, this, false));
  }

  /** Has a conjunct added after the plain literals and references, so that its fields come after theirs. */
  defer(conjunct: Conjunct): void {
    this.#deferred = appendBriefly(this.#deferred, this.#waiting(conjunct));
  }

  /** Has a conjunct added after the plain literals, in its turn among the references. */
  queue(conjunct: Conjunct): void {
    this.#early = appendBriefly(this.#early, this.#waiting(conjunct));
  }

  #waiting(conjunct: Conjunct): Task {
    const task = new Task(conjunct, this.#running?.root ?? conjunct.expr, this, true);
    task.deferred = true;
    return task;
  }

  putBack(task: Task): void {
    if (task.early) this.#early = appendBriefly(this.#early, task);
    else this.#late = appendBriefly(this.#late, task);
  }

  /** Performs the tasks that have not been started: all of them, or just the early ones. */
  run(machine: Machine, vertex: Vertex, all: boolean): void {
    while (vertex.failure?.fatal !== true) {
      const task = this.#next(all);
      if (task === undefined) return;
      const { reader, marks } = machine;
      const running = this.#running;
      machine.stack.push(task);
      machine.reader = vertex;
      machine.marks = undefined;
      this.#running = task;
      try {
        if (task.deferred) add(machine, vertex, task.conjunct);
        else task.failure = perform(machine, vertex, task.conjunct);
      } finally {
        this.#running = running;
      }
      vertex.marks = union(vertex.marks, machine.marks);
      machine.stack.pop();
      machine.reader = reader;
      machine.marks = marks;
      if (task.failure === undefined) task.succeeded = this.#progressed = true;
      else if (task.failure.fatal) vertex.fail(task.failure);
      else this.#stall(task);
    }
  }

  /** Queues the stalled tasks again, if anything has been added since they were tried. */
  retry(): boolean {
    const outdated = this.#outdated;
    this.#outdated = undefined;
    outdated?.putBack();
    if (outdated !== undefined) return (this.repeating = true);
    if (this.#stalled === undefined || !this.#progressed) return false;
    this.#arrivals = this.#stalled;
    this.#stalled = undefined;
    return true;
  }

  get stalled(): readonly Pick<Task, "conjunct" | "failure">[] | undefined {
    return this.#stalled;
  }

  /** Whether the running task is to find the limit of a bound. */
  get isBounding(): boolean {
    return this.#running?.conjunct.expr.kind === "bound";
  }

  /** The vertex's own fields that the running task has looked up. */
  get read(): readonly Vertex[] {
    return this.#running?.read ?? [];
  }

  noteRead(field: Vertex): void {
    if (this.#running !== undefined) this.#running.read = appendBriefly(this.#running.read, field);
    if (this.#running === undefined || this.#firstReaders?.has(field) === true) return;
    (this.#firstReaders ??= new Map<Vertex, Task>()).set(field, this.#running);
  }

  noteAddition(field: Vertex): void {
    const reader = this.#firstReaders?.get(field);
    const writer = this.#running;
    if (reader === undefined || writer === undefined) return;
    if (reader.root === writer.root && reader.conjunct.expr.kind === "select" && !reader.succeeded)
      this.#outdated = reader;
    if (!reader.succeeded || reader.root === writer.root) return;
    // An embedded field is topped up with what it gains, so it needs no fresh start.
    if (reader.conjunct.expr.kind === "field" || this.urgent?.has(writer.root) === true) return;
    (this.urgent ??= new Set()).add(writer.root);
    this.mustRestart = true;
  }

  #stall(task: Task): void {
    if (this.#stalled === undefined) {
      this.#stalled = [];
      this.#progressed = false;
    }
    this.#stalled.push(task);
  }

  #next(all: boolean): Task | undefined {
    if (this.#early !== undefined && this.#earlyTaken < this.#early.length)
      return this.#early[this.#earlyTaken++];
    const deferred = this.#deferred?.shift();
    if (deferred !== undefined || !all) return deferred;
    const arrivals = this.#arrivals;
    this.#arrivals = undefined;
    if (arrivals?.length === 1) return arrivals[0];
    if (arrivals !== undefined) {
      const late = (this.#late ??= []);
      arrivals.reverse();
      // What comprehensions yield comes after what is written outright.
      for (const task of arrivals) if (task.conjunct.guard !== undefined) late.push(task);
      for (const task of arrivals) if (task.conjunct.guard === undefined) late.push(task);
    }
    return this.#late?.pop();
  }
}

import type { Position, Problem } from "../host.ts";
import { positionOf, type Span } from "../syntax/source.ts";
import { formatPath } from "./key.ts";
import type { Machine } from "./machine.ts";
import { type Marks, markSet, union } from "./marks.ts";
import type { Vertex } from "./vertex.ts";

/** Most failures only eliminate a disjunct and are never shown, so their text may be put off. */
type Message = string | (() => string);

/** Bottom: an error as a value. */
export class Failure {
  readonly type = "failure";
  readonly code: Problem["code"];
  /** False if more conjuncts could still put it right. */
  readonly fatal: boolean;
  readonly spans: readonly Span[];
  readonly #message: Message;
  /** The first field that it was found in. */
  where: Vertex | undefined;
  /** The field that was needed and is not concrete. */
  culprit: Vertex | undefined;
  /** What went wrong with each disjunct. */
  causes: readonly Failure[] = [];
  /** Made by `error()`, whose message stands for those of the other disjuncts. */
  custom = false;
  /** It says that a value waits on itself, which is no ground for taking the value to be missing. */
  circular = false;
  /** Of what was read on the way to it. */
  marks: Marks;
  hint: (() => string | undefined) | undefined;

  constructor(code: Problem["code"], fatal: boolean, message: Message, spans: readonly Span[]) {
    this.code = code;
    this.fatal = fatal;
    this.#message = message;
    this.spans = spans;
  }

  get message(): string {
    return typeof this.#message === "string" ? this.#message : this.#message();
  }

  /** The same failure, with words that say what it got in the way of. */
  within(prefix: string, at: Span): Failure {
    const message = (): string => (this.message.startsWith(prefix) ? this.message : prefix + this.message);
    if (this.where !== undefined) return this;
    const wrapped = new Failure(this.code, this.fatal, message, [at, ...this.spans]);
    wrapped.culprit = this.culprit;
    wrapped.circular = this.circular;
    wrapped.hint = this.hint;
    return wrapped;
  }

  marked(marks: Marks): this {
    this.marks = union(this.marks, marks);
    return this;
  }

  blaming(culprit: Vertex | undefined): this {
    this.culprit = culprit;
    return this;
  }

  locate(vertex: Vertex): this {
    if (this.where === undefined || (this.where.inline && !vertex.inline)) this.where = vertex;
    return this;
  }
}

export function conflict(message: Message, ...spans: Span[]): Failure {
  return new Failure("conflict", true, message, spans);
}

export function incomplete(message: Message, ...spans: Span[]): Failure {
  return new Failure("incomplete", false, message, spans);
}

/** A value is needed while it is being computed. Whoever gets this is computed again afterwards. */
export function circular(vertex: Vertex, at: Span): Failure {
  const failure = new Failure("cycle", false, () => `cycle with field: ${formatPath(vertex.path())}`, [at]);
  failure.circular = true;
  return failure;
}

export function structuralCycle(at: Span): Failure {
  return new Failure("cycle", true, "structural cycle", [at]);
}

/** Of two obstacles, the one to report: an error before an incomplete value. */
export function worse(first: Failure | undefined, second: Failure): Failure {
  return first === undefined || (second.fatal && !first.fatal) ? second : first;
}

export function positionsOf(spans: Iterable<Span>): Position[] {
  const positions = new Map<string, Position>();
  for (const span of spans) {
    if (span.source.name !== "") positions.set(`${span.start} ${span.source.name}`, positionOf(span));
  }
  return [...positions.values()];
}

/** Without the labels that the host keeps out of sight. */
export function shownPath(machine: Machine, vertex: Vertex): string {
  return formatPath(vertex.path((marks) => machine.slots?.disguise(marks)));
}

export function problemOf(machine: Machine, failure: Failure): Problem {
  const [message, quoted] = machine.unobserved(() => [failure.message, machine.marks] as const);
  const marks = markSet(union(union(failure.marks, failure.where?.marks), quoted));
  const hint = failure.hint?.();
  const written = failure.code === "conflict" ? (failure.where?.conjuncts ?? []) : [];
  return {
    code: failure.code,
    path: failure.where === undefined ? "" : shownPath(machine, failure.where),
    message,
    positions: positionsOf([...failure.spans, ...written.map(({ expr }) => expr.at)]),
    ...(hint === undefined ? {} : { hint }),
    ...(marks.size === 0 ? {} : { marks }),
  };
}

/** One problem for each failure and each of its causes, with no repeats. */
export function problemsOf(machine: Machine, failures: Iterable<Failure>): Problem[] {
  const problems = new Map<string, Problem>();
  const seen = new Set<Failure>();
  const visit = (failure: Failure): void => {
    if (seen.has(failure)) return;
    seen.add(failure);
    const problem = problemOf(machine, failure);
    const identity = `${problem.path}: ${problem.message}`;
    if (!problems.has(identity)) problems.set(identity, problem);
    for (const cause of failure.causes) visit(cause.marked(failure.marks));
  };
  for (const failure of failures) visit(failure);
  return [...problems.values()];
}

/** Converts between vertices and the values that cross to and from the host. */
import type { Datum } from "../host.ts";
import { parseNumber } from "../number/text.ts";
import { toDecimal } from "../number/decimal.ts";
import type { Scalar } from "../stdlib/builtin.ts";
import type { Span } from "../syntax/source.ts";
import { checkAllowed } from "./closedness.ts";
import { missingField } from "./data.ts";
import { DataBody } from "./data-body.ts";
import { type Expr, listOf, literal } from "./expr.ts";
import type { Failure } from "./failure.ts";
import { LimitError, type Machine } from "./machine.ts";
import { type Marks, markSet, marksOf, union } from "./marks.ts";
import { isUnfinished, listMembers } from "./members.ts";
import { choose, isAmbiguous, settle } from "./operand.ts";
import { inExportOrder } from "./order.ts";
import { checkLevel, isOpen, notConcrete } from "./validate.ts";
import { ANY, BOOL, type Kinds, NULL, NUMBER, STRING, unknownOf } from "./value.ts";
import type { Vertex } from "./vertex.ts";

const SCALARS = { bool: BOOL, number: NUMBER, string: STRING } as const;

export function datumOf(
  scalar: Scalar,
  marks: Datum["marks"],
): Exclude<Datum, { readonly kind: "list" | "struct" | "unknown" }> {
  if (scalar === null) return { kind: "null", marks };
  if (typeof scalar === "boolean") return { kind: "bool", value: scalar, marks };
  if (typeof scalar === "string") return { kind: "string", value: scalar, marks };
  if (scalar instanceof Uint8Array) return { kind: "bytes", value: scalar, marks };
  return { kind: typeof scalar === "bigint" ? "int" : "float", text: String(scalar), marks };
}

export function expressionOfDatum(datum: Datum, at: Span): Expr {
  const value = bareExpression(datum, at);
  return datum.marks.size === 0 ? value : { kind: "marked", at, marks: marksOf(datum.marks), value };
}

function bareExpression(datum: Datum, at: Span): Expr {
  switch (datum.kind) {
    case "null":
      return literal(null, at);
    case "unknown":
      return literal(unknownOf(datum.scalar ? SCALARS[datum.scalar] | NULL : ANY), at);
    case "int":
      return literal(parseNumber(datum.text), at);
    case "float":
      return literal(toDecimal(parseNumber(datum.text)), at);
    case "list":
      return listOf(
        datum.items.map((item) => expressionOfDatum(item, at)),
        at,
      );
    case "struct": {
      const body = new DataBody(datum.fields, (field) => expressionOfDatum(field, at));
      return { kind: "struct", at, body: () => body };
    }
    default:
      return literal(datum.value, at);
  }
}

export function sameDatum(left: Datum, right: Datum | undefined): boolean {
  if (left === right) return true;
  if (right?.marks.size !== left.marks.size || [...left.marks].some((mark) => !right.marks.has(mark)))
    return false;
  switch (left.kind) {
    case "null":
      return right.kind === left.kind;
    case "unknown":
      return right.kind === left.kind && right.scalar === left.scalar;
    case "int":
    case "float":
      return right.kind === left.kind && right.text === left.text;
    case "bytes":
      return right.kind === "bytes" && Buffer.compare(left.value, right.value) === 0;
    case "list":
      if (right.kind !== "list" || right.items.length !== left.items.length) return false;
      return left.items.every((item, index) => sameDatum(item, right.items[index]));
    case "struct": {
      if (right.kind !== "struct" || right.fields.size !== left.fields.size) return false;
      const names = right.fields.keys();
      return [...left.fields].every(
        ([name, field]) => names.next().value === name && sameDatum(field, right.fields.get(name)),
      );
    }
    default:
      return right.kind === left.kind && right.value === left.value;
  }
}

/** What a whole value is made into, from the inside out. */
export interface Builder<T> {
  scalar(scalar: Scalar, marks: Marks, depth: number): T;
  unknown(kinds: Kinds, marks: Marks): T;
  list(items: readonly T[], marks: Marks, depth: number): T;
  struct(fields: readonly Vertex[], values: readonly T[], marks: Marks, depth: number): T;
}

export const DATUM: Builder<Datum> = {
  scalar: (scalar, marks) => datumOf(scalar, markSet(marks)),
  unknown(kinds, marks) {
    const [scalar, other] = (["bool", "number", "string"] as const).filter(
      (name) => (kinds & ~NULL & ~SCALARS[name]) === 0,
    );
    return { kind: "unknown", ...(scalar && !other ? { scalar } : {}), marks: markSet(marks) };
  },
  list: (items, marks) => ({ kind: "list", items, marks: markSet(marks) }),
  struct(members, values, marks) {
    const fields = new Map<string, Datum>();
    members.forEach(({ name }, index) => fields.set(name, values[index] as Datum));
    return { kind: "struct", fields, marks: markSet(marks) };
  },
};

/** Reads a whole value as an expression outside it would. */
export class ValueReader<T> {
  readonly failures: Failure[] = [];
  /** Of all that was read. */
  marks: Marks;
  sawUnknown = false;
  readonly #machine: Machine;
  readonly #builder: Builder<T>;
  #unmarked: Map<Vertex, { readonly value: T; readonly depth: number; readonly steps: number }> | undefined;

  constructor(machine: Machine, builder: Builder<T>) {
    this.#builder = builder;
    this.#machine = machine;
  }

  /** What it gives is of no use if there are failures. */
  read(named: Vertex, inherited?: Marks, depth = 0): T {
    const machine = this.#machine;
    if (depth > machine.limits.depth) {
      throw new LimitError(`values nest more than ${machine.limits.depth} levels deep`, named.span);
    }
    machine.step(named.span);
    machine.marks = inherited;
    const value = this.#level(named, depth);
    this.marks = union(this.marks, machine.marks);
    return value;
  }

  #fail(failure: Failure): T {
    this.failures.push(failure.marked(this.#machine.marks));
    return this.#builder.scalar(null, undefined, 0);
  }

  #unknown(kinds: Kinds = ANY): T {
    this.sawUnknown = true;
    return this.#builder.unknown(kinds, this.#machine.marks);
  }

  #level(named: Vertex, depth: number): T {
    const machine = this.#machine;
    let vertex = settle(machine, named, named.span);
    const slot = vertex.type === "vertex" ? machine.slots?.of(vertex) : undefined;
    if (slot !== undefined) vertex = choose(machine, slot.value, named.span);
    if (vertex.type === "failure") return this.#fail(vertex);
    machine.note(vertex.marks);
    if (vertex.state !== "done") return this.#unknown();
    const obstacle = checkLevel(machine, vertex, true);
    if (obstacle?.type === "failure") return this.#fail(obstacle);
    const { scalar } = vertex;
    if (typeof scalar === "string" || scalar instanceof Uint8Array)
      machine.allocate(scalar.length, named.span);
    if (scalar !== undefined) return this.#builder.scalar(scalar, machine.marks, depth);
    if (isAmbiguous(vertex) || isOpen(vertex)) return this.#fail(notConcrete(machine, named));
    if (!vertex.isStruct && !vertex.isList) return this.#unknown(vertex.kinds);
    return vertex.place === named
      ? this.#container(named, vertex, depth)
      : this.#referred(named, vertex, depth);
  }

  /** A container that is referred to again is charged for again, so references that double soon meet the limit. */
  #referred(named: Vertex, vertex: Vertex, depth: number): T {
    const machine = this.#machine;
    const known = this.#unmarked?.get(vertex);
    if (known?.depth === depth && machine.marks === undefined) {
      machine.step(named.span, known.steps);
      return known.value;
    }
    const { steps } = machine;
    const value = this.#container(named, vertex, depth);
    if (machine.marks === undefined && this.marks === undefined)
      (this.#unmarked ??= new Map()).set(vertex, { value, depth, steps: machine.steps - steps });
    return value;
  }

  #container(named: Vertex, vertex: Vertex, depth: number): T {
    const machine = this.#machine;
    const listing = listMembers(machine, vertex, named.span);
    if (listing.failure !== undefined) return this.#fail(listing.failure);
    const unfinished = isUnfinished(listing);
    if (!unfinished) for (const field of listing.missing) this.#fail(missingField(field));
    const own = machine.marks;
    const outer = this.marks;
    this.marks = undefined;
    const { isList } = vertex;
    const members = isList ? listing.members : inExportOrder(machine, vertex, listing.members);
    const values = members.map((member) => {
      const refusal = checkAllowed(machine, member);
      if (refusal !== undefined) this.#fail(refusal);
      return this.read(member, undefined, depth + 1);
    });
    // A container that is referred to, and holds something marked, is used as a whole.
    const whole =
      this.marks !== undefined && vertex.place !== named ? machine.slots?.wholeMarks(vertex) : undefined;
    machine.marks = union(unfinished ? union(own, this.marks) : own, whole);
    this.marks = union(outer, this.marks);
    if (unfinished) return this.#unknown();
    return isList
      ? this.#builder.list(values, machine.marks, depth)
      : this.#builder.struct(members, values, machine.marks, depth);
  }
}

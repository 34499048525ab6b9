/** Converts between vertices and the values that cross to and from the host. */
import type { Datum, DatumContent } from "../host.ts";
import { parseNumber } from "../number/text.ts";
import { toDecimal } from "../number/decimal.ts";
import type { Scalar } from "../stdlib/builtin.ts";
import type { Span } from "../syntax/source.ts";
import { checkAllowed } from "./closedness.ts";
import { missingField } from "./data.ts";
import { type Expr, listOf, literal, structOf } from "./expr.ts";
import type { Failure } from "./failure.ts";
import { LimitError, type Machine } from "./machine.ts";
import { type Marks, markSet, marksOf, union } from "./marks.ts";
import { isUnfinished, listMembers } from "./members.ts";
import { choose, isAmbiguous, settle } from "./operand.ts";
import { inExportOrder } from "./order.ts";
import { checkLevel, isOpen, notConcrete } from "./validate.ts";
import { UNKNOWN } from "./value.ts";
import type { Vertex } from "./vertex.ts";

type ScalarContent = Exclude<DatumContent, { readonly kind: "list" | "struct" | "unknown" }>;

export function contentOf(scalar: Scalar): ScalarContent {
  if (scalar === null) return { kind: "null" };
  if (typeof scalar === "boolean") return { kind: "bool", value: scalar };
  if (typeof scalar === "string") return { kind: "string", value: scalar };
  if (scalar instanceof Uint8Array) return { kind: "bytes", value: scalar };
  return { kind: typeof scalar === "bigint" ? "int" : "float", text: String(scalar) };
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
      return literal(UNKNOWN, at);
    case "int":
      return literal(parseNumber(datum.text), at);
    case "float":
      return literal(toDecimal(parseNumber(datum.text)), at);
    case "list":
      return listOf(
        datum.items.map((item) => expressionOfDatum(item, at)),
        at,
      );
    case "struct":
      return structOf(
        [...datum.fields].map(([name, field]) => [name, expressionOfDatum(field, at)]),
        at,
      );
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
    case "unknown":
      return right.kind === left.kind;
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

/** Reads a whole value as an expression outside it would. */
export class DatumReader {
  readonly failures: Failure[] = [];
  /** Of all that was read. */
  marks: Marks;
  sawUnknown = false;
  readonly #machine: Machine;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** What it gives is of no use if there are failures. */
  read(named: Vertex, inherited?: Marks, depth = 0): Datum {
    const machine = this.#machine;
    if (depth > machine.limits.depth) {
      throw new LimitError(`values nest more than ${machine.limits.depth} levels deep`, named.span);
    }
    machine.step(named.span);
    machine.marks = inherited;
    const content = this.#content(named, depth);
    this.marks = union(this.marks, machine.marks);
    if (content.kind === "unknown") this.sawUnknown = true;
    if (content.kind === "string" || content.kind === "bytes")
      machine.allocate(content.value.length, named.span);
    return Object.assign(content, { marks: markSet(machine.marks) });
  }

  #fail(failure: Failure): DatumContent {
    this.failures.push(failure.marked(this.#machine.marks));
    return { kind: "null" };
  }

  #content(named: Vertex, depth: number): DatumContent {
    const machine = this.#machine;
    let vertex = settle(machine, named, named.span);
    const slot = vertex.type === "vertex" ? machine.slots?.of(vertex) : undefined;
    if (slot !== undefined) vertex = choose(machine, slot.value, named.span);
    if (vertex.type === "failure") return this.#fail(vertex);
    machine.note(vertex.marks);
    if (vertex.state !== "done") return { kind: "unknown" };
    const obstacle = checkLevel(machine, vertex, true);
    if (obstacle?.type === "failure") return this.#fail(obstacle);
    if (vertex.scalar !== undefined) return contentOf(vertex.scalar);
    if (isAmbiguous(vertex) || isOpen(vertex)) return this.#fail(notConcrete(machine, named));
    if (!vertex.isStruct && !vertex.isList) return { kind: "unknown" };
    const listing = listMembers(machine, vertex, named.span);
    if (listing.failure !== undefined) return this.#fail(listing.failure);
    const unfinished = isUnfinished(listing);
    if (!unfinished) for (const field of listing.missing) this.#fail(missingField(field));
    const own = machine.marks;
    const outer = this.marks;
    this.marks = undefined;
    const read = (member: Vertex): Datum => {
      const refusal = checkAllowed(machine, member);
      if (refusal !== undefined) this.#fail(refusal);
      return this.read(member, undefined, depth + 1);
    };
    const content: DatumContent = vertex.isList
      ? { kind: "list", items: listing.members.map(read) }
      : {
          kind: "struct",
          fields: new Map(
            inExportOrder(machine, vertex, listing.members).map((field) => [field.name, read(field)]),
          ),
        };
    // A container that is referred to, and holds something marked, is used as a whole.
    const whole =
      this.marks !== undefined && vertex.place !== named ? machine.slots?.wholeMarks(vertex) : undefined;
    machine.marks = union(unfinished ? union(own, this.marks) : own, whole);
    this.marks = union(outer, this.marks);
    return unfinished ? { kind: "unknown" } : content;
  }
}

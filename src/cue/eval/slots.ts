/** Structs whose values, as seen from outside, are the host's to supply. */
import type { Cursor, Datum, Host, Mark } from "../host.ts";
import type { Span } from "../syntax/source.ts";
import { Conjunct, Env } from "./conjunct.ts";
import { DATUM, expressionOfDatum, sameDatum, ValueReader } from "./datum.ts";
import { ABSENT, type Expr, literal, NOWHERE, OPTIONAL, PRESENT, structOf, syntaxOf } from "./expr.ts";
import type { Machine } from "./machine.ts";
import { type Marks, markSet, singleMark } from "./marks.ts";
import { findField, lookUp, presenceOf, undefinedField } from "./members.ts";
import { choose, settle } from "./operand.ts";
import { nearOrigins } from "./origins.ts";
import { declaredField } from "./struct.ts";
import { type Obstacle, UNKNOWN } from "./value.ts";
import { INLINE, isWithin, Vertex } from "./vertex.ts";

const UNSUPPLIED: Expr = {
  kind: "and",
  at: NOWHERE,
  terms: [structOf([], NOWHERE), literal(UNKNOWN, NOWHERE)],
};

export class Slot {
  readonly cursor: Cursor;
  /** What those outside see. */
  readonly value = new Vertex(undefined, INLINE, true);
  /** What is written. */
  body: Vertex;
  datum: Datum | undefined;
  /** What the host lets each field be until the slot is supplied. */
  readonly provisional = new Map<string, Vertex>();
  readonly #marks: Marks;

  constructor(cursor: Cursor, body: Vertex, mark: Mark) {
    this.cursor = cursor;
    this.body = body;
    this.#marks = singleMark(mark);
    this.hold(this.value, UNSUPPLIED);
  }

  hold(vertex: Vertex, expr: Expr): Vertex {
    vertex.conjuncts = [Conjunct.of(expr, new Env(undefined, vertex, undefined, false)).marked(this.#marks)];
    return vertex;
  }
}

export class Slots {
  readonly #machine: Machine;
  readonly #host: Host;
  readonly #cursorOf: (vertex: Vertex) => Cursor;
  /** The host's answers, which outlast the vertices that they were asked about. */
  readonly #slots = new Map<Cursor, Slot | undefined>();
  readonly #wholes = new Map<Cursor, Marks>();
  readonly #slotMarks = new Set<Mark>();
  readonly #asking = new Set<Vertex>();
  readonly #flagMarks: Marks;

  constructor(machine: Machine, host: Host, cursorOf: (vertex: Vertex) => Cursor) {
    this.#machine = machine;
    this.#host = host;
    this.#cursorOf = cursorOf;
    this.#flagMarks = singleMark(host.flagged?.mark);
  }

  get field(): string {
    return this.#host.slotField;
  }

  /** The slot that a computed vertex is, or is an alias of. */
  of(vertex: Vertex): Slot | undefined {
    const machine = this.#machine;
    const { members } = vertex;
    if (members === undefined) return undefined;
    if (members.slot !== undefined) return members.slot ?? undefined;
    if (this.#asking.has(vertex)) return undefined;
    const { marks } = machine;
    this.#asking.add(vertex);
    try {
      const slot = this.#identify(vertex);
      if (vertex.state === "done" && this.#asking.size === 1) members.slot = slot ?? null;
      else if (slot !== undefined) members.slot = slot;
      return slot;
    } finally {
      this.#asking.delete(vertex);
      machine.marks = marks;
    }
  }

  /** Like `of`, unless the expression that looks is part of the slot's own body. */
  seenFrom(env: Env, vertex: Vertex): Slot | undefined {
    if (vertex.members?.slot === null || isWithin(env.vertex, vertex)) return undefined;
    const slot = this.of(vertex);
    return slot === undefined || isWithin(env.vertex, slot.body) ? undefined : slot;
  }

  /** `vertex.name`, if that is the host's to say. */
  select(env: Env, vertex: Vertex, name: string, at: Span): Vertex | Obstacle | undefined {
    if (name === this.#host.slotField) return undefined;
    const slot = this.seenFrom(env, vertex);
    if (slot === undefined && !vertex.regular) this.#noteUndeclared(env, vertex, name);
    if (slot === undefined || this.#host.isArgument?.(slot.cursor, name) === true) return undefined;
    return this.member(slot, name, at);
  }

  #noteUndeclared(env: Env, vertex: Vertex, name: string): void {
    const machine = this.#machine;
    if (vertex.state !== "done" || declaredField(machine, vertex, this.field) === undefined) return;
    if (isWithin(env.vertex, vertex)) return;
    const mark = machine.unobserved(() => this.#host.markUndeclared?.(this.#cursorOf(vertex), name));
    machine.note(singleMark(mark));
  }

  member(slot: Slot, name: string, at: Span): Vertex | Obstacle {
    const machine = this.#machine;
    if (slot.datum !== undefined) {
      machine.force(slot.value);
      return lookUp(machine, slot.value, name, at);
    }
    machine.depend(slot.value);
    let member = slot.provisional.get(name);
    if (member === undefined) {
      const names = this.#host.lacks?.(slot.cursor, name);
      if (names !== undefined) return undefinedField(name, () => names, at);
      const stated = machine.unobserved(() => this.#stated(slot, name));
      const datum = this.#host.provisional(slot.cursor, name, stated);
      const expr = datum === undefined ? literal(UNKNOWN, NOWHERE) : expressionOfDatum(datum, NOWHERE);
      slot.provisional.set(name, (member = slot.hold(new Vertex(undefined, INLINE, true), expr)));
    }
    return member;
  }

  isNewField(holder: Vertex, value: Expr): boolean {
    if (!holder.regular || holder.members?.fields?.has(this.field) === true) return false;
    const patterns = holder.members?.patterns?.map(({ conjunct }) => conjunct.expr) ?? [];
    return this.#host.isNewField?.(syntaxOf([value, ...patterns])) ?? false;
  }

  /** Notes the host's mark if this is its flagged field, and what decided that. */
  noteFlag({ label, parent }: Vertex): void {
    const machine = this.#machine;
    const { flagged, slotField } = this.#host;
    if (label !== flagged?.field || parent === undefined) return;
    const kind = declaredField(machine, parent, slotField);
    const flag = kind && declaredField(machine, parent, flagged.flag);
    if (kind === undefined || flag === undefined) return;
    const scalarOf = (field: Vertex): Vertex["scalar"] => {
      const value = settle(machine, field, NOWHERE);
      if (value.type !== "vertex") return undefined;
      machine.note(value.marks);
      return value.scalar;
    };
    const presence = presenceOf(machine, flag);
    if (presence === ABSENT || presence === OPTIONAL) return;
    if (scalarOf(kind) === flagged.kind && scalarOf(flag) !== false) machine.note(this.#flagMarks);
  }

  disguise(marks: Marks): string | undefined {
    return marks && this.#host.disguise?.(markSet(marks));
  }

  wholeMarks(vertex: Vertex): Marks {
    if (!vertex.regular) return undefined;
    const cursor = this.#cursorOf(vertex);
    if (!this.#wholes.has(cursor)) this.#wholes.set(cursor, singleMark(this.#host.markWhole(cursor)));
    return this.#wholes.get(cursor);
  }

  supply(cursor: Cursor, datum: Datum): void {
    const slot = this.#slots.get(cursor);
    if (slot === undefined) throw new Error("only a slot can be supplied");
    if (sameDatum(datum, slot.datum)) return;
    const { value, provisional } = slot;
    const wasSeen = value.state !== "fresh" || value.readers !== undefined || provisional.size > 0;
    slot.datum = datum;
    provisional.clear();
    slot.hold(value, expressionOfDatum(datum, NOWHERE));
    this.#machine.renewSteps();
    // A revision makes every cursor find its place again.
    if (wasSeen) this.#machine.revise(value);
  }

  #stated(slot: Slot, name: string): Datum | undefined {
    const machine = this.#machine;
    const body = choose(machine, slot.body.place, NOWHERE);
    const field = body.type === "vertex" ? lookUp(machine, body, name, NOWHERE) : body;
    if (field.type !== "vertex") return undefined;
    const reader = new ValueReader(machine, DATUM);
    const datum = reader.read(field, machine.marks);
    if (reader.failures.length > 0 || reader.sawUnknown) return undefined;
    for (const mark of markSet(reader.marks)) if (this.#slotMarks.has(mark)) return undefined;
    return datum;
  }

  #slotField(vertex: Vertex): Vertex | undefined {
    const machine = this.#machine;
    const { slotField } = this.#host;
    if (vertex.state === "running") vertex.agenda?.run(machine, vertex, false);
    if (declaredField(machine, vertex, slotField) === undefined) return undefined;
    const field = findField(machine, vertex, slotField);
    return field !== undefined && presenceOf(machine, field) === PRESENT ? field : undefined;
  }

  #identify(vertex: Vertex): Slot | undefined {
    const machine = this.#machine;
    const field = this.#slotField(vertex);
    if (field === undefined) return undefined;
    for (const origin of nearOrigins(machine, vertex)) {
      const source = settle(machine, origin.vertex, NOWHERE);
      const slot = source.type === "vertex" ? this.of(source) : undefined;
      if (slot !== undefined) return slot;
    }
    if (!vertex.regular) return undefined;
    for (let above = vertex.parent; above !== undefined; above = above.parent) {
      if (this.of(above) !== undefined) return undefined;
    }
    const kind = settle(machine, field, NOWHERE);
    return kind.type === "vertex" && typeof kind.scalar === "string"
      ? this.#declare(vertex, kind.scalar)
      : undefined;
  }

  #declare(vertex: Vertex, kind: string): Slot | undefined {
    const cursor = this.#cursorOf(vertex);
    if (!this.#slots.has(cursor)) {
      const mark = this.#host.markSlot(cursor, kind);
      if (mark !== undefined) this.#slotMarks.add(mark);
      this.#slots.set(cursor, mark && new Slot(cursor, vertex, mark));
    }
    const slot = this.#slots.get(cursor);
    if (slot !== undefined) slot.body = vertex;
    return slot;
  }
}

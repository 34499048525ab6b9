/** Places in the evaluated program. A place is a path, and finds its vertex again after a supply. */
import { CueError } from "../error.ts";
import type { CheckOptions, Cursor, Datum, Mark, Position, Problem, Selector, Shape } from "../host.ts";
import type { Node } from "../syntax/walk.ts";
import { additions } from "./additions.ts";
import { checkAllowed } from "./closedness.ts";
import { outcomeOf } from "./comprehension.ts";
import { Conjunct, Env } from "./conjunct.ts";
import { missingField } from "./data.ts";
import { DATUM, expressionOfDatum, ValueReader } from "./datum.ts";
import { DOUBTFUL, NOWHERE, PRESENT, REQUIRED, syntaxOf } from "./expr.ts";
import { evaluate } from "./expression.ts";
import { Failure, positionsOf, problemOf, problemsOf } from "./failure.ts";
import { JsonBuilder } from "./json.ts";
import { formatPath, type Key, keyOf } from "./key.ts";
import { soleReference } from "./link.ts";
import { LimitError, type Machine } from "./machine.ts";
import { type Marks, markSet, union } from "./marks.ts";
import { findField, listMembers, presenceOf } from "./members.ts";
import { choose, isAmbiguous, settle } from "./operand.ts";
import { allOrigins } from "./origins.ts";
import { isComputedFrom, spansReading } from "./reads.ts";
import { selectionOf } from "./selection.ts";
import { failedShape, requiredShape, shapeOf, statedText, unknownShape, writtenLabels } from "./shape.ts";
import type { Slot } from "./slots.ts";
import { awaitsFields } from "./struct.ts";
import { validate } from "./validate.ts";
import { isVertex, type Obstacle, UNKNOWN, type Unknown } from "./value.ts";
import { INLINE, isSupplied, Vertex } from "./vertex.ts";

/** All the places of one evaluation. */
export class Places {
  readonly machine: Machine;
  readonly importPath: string;
  /** Those that no selection leads to: the tops of packages, lets and operands. */
  readonly #pinned = new WeakMap<Vertex, Place>();

  constructor(machine: Machine, importPath: string) {
    this.machine = machine;
    this.importPath = importPath;
  }

  of({ place }: Vertex): Place {
    const { parent, label } = place;
    const above = parent && this.#ofParent(parent);
    if (above !== undefined && (typeof label !== "object" || parent?.members?.fields?.get(label) === place))
      return above.at(label);
    let pinned = this.#pinned.get(place);
    if (pinned === undefined) this.#pinned.set(place, (pinned = new Place(this, above, label, place)));
    return pinned;
  }

  #ofParent(vertex: Vertex): Place {
    return vertex.members === undefined ? this.of(vertex) : (vertex.members.cursor ??= this.of(vertex));
  }

  /** Runs a host's request, which may come in the middle of evaluation, and turns a limit into a problem. */
  serve<T>(request: () => T, refuse: (problems: readonly Problem[]) => T): T {
    const { machine } = this;
    if (machine.stack.length > 0) return machine.unobserved(() => machine.uninterrupted(request));
    try {
      return machine.unobserved(request);
    } catch (error) {
      if (error instanceof LimitError) return refuse([problemOf(machine, error.failure)]);
      if (error instanceof CueError) return refuse(error.problems);
      if (!(error instanceof RangeError) || !error.message.includes("call stack")) throw error;
      return refuse([problemOf(machine, new LimitError("expressions nest too deeply", machine.at).failure)]);
    }
  }
}

/** A field that may yet come. */
interface Doubtful extends Unknown {
  readonly field: Vertex;
}

/** What is at a place. */
interface Found {
  readonly member: Vertex | Obstacle | Doubtful | undefined;
  /** Of what led there. */
  readonly marks: Marks;
  /** It is inside the body of a slot. */
  readonly enclosed: boolean;
  readonly epoch: number;
}

export class Place implements Cursor {
  readonly parent: Place | undefined;
  readonly #places: Places;
  readonly #key: Key;
  readonly #pinned: Vertex | undefined;
  #children: Map<Key, Place> | undefined;
  #path: readonly Selector[] | undefined;
  #found: Found | undefined;

  constructor(places: Places, parent: Place | undefined, key: Key, pinned?: Vertex) {
    this.#places = places;
    this.parent = parent;
    this.#key = key;
    this.#pinned = pinned;
  }

  get path(): readonly Selector[] {
    return (this.#path ??=
      this.parent === undefined && this.#key === "" ? [] : [...(this.parent?.path ?? []), this.#key]);
  }

  at(key: Key): Place {
    let child = this.#children?.get(key);
    if (child === undefined)
      (this.#children ??= new Map<Key, Place>()).set(key, (child = new Place(this.#places, this, key)));
    return child;
  }

  shape(): Shape {
    const { machine } = this.#places;
    return this.#places.serve(
      () => {
        const member = this.#member();
        if (member?.type === "unknown") return unknownShape(machine);
        if (member?.type !== "vertex") return failedShape(machine, member ?? this.#gone());
        const { marks } = machine;
        const refusal = checkAllowed(machine, member);
        machine.marks = marks;
        const shown = refusal ?? this.#shown(member);
        if (shown.type === "failure") return failedShape(machine, shown);
        return presenceOf(machine, member) === REQUIRED
          ? requiredShape(machine, member)
          : shapeOf(machine, shown);
      },
      (problems) => ({ kind: "error", problems, marks: markSet(undefined) }),
    );
  }

  child(selector: Selector): Cursor | undefined {
    const key = typeof selector === "object" ? keyOf(selector.identifier, this.#places.importPath) : selector;
    const child = this.at(key);
    return this.#places.serve(
      () => (child.#member() === undefined ? undefined : child),
      () => child,
    );
  }

  text(label: string): string | undefined {
    const stated = this.#ask(undefined, (member) => {
      const holder = this.#level(member);
      return holder && statedText(this.#places.machine, holder, label);
    });
    if (stated !== undefined) return stated;
    const shape = this.child(label)?.shape();
    return shape?.kind === "string" ? shape.value : undefined;
  }

  writtenLabels(isSchema: (file: string) => boolean): readonly string[] | undefined {
    return this.#ask(undefined, (member) => {
      const holder = this.#level(member);
      return holder && writtenLabels(this.#places.machine, holder, isSchema);
    });
  }

  positions(): readonly Position[] {
    const { machine } = this.#places;
    return this.#ask(
      [],
      (vertex) => {
        const applies = ({ guard }: Conjunct): boolean =>
          guard === undefined || outcomeOf(machine, guard).branches.some(({ fate }) => fate !== "dead");
        return positionsOf(vertex.conjuncts.filter(applies).map(({ expr }) => expr.at));
      },
      true,
    );
  }

  conjuncts(): readonly Node[] {
    return this.#ask([], (vertex) => syntaxOf(vertex.conjuncts.map(({ expr }) => expr)), true);
  }

  waiting(): { readonly labels: readonly string[]; readonly anyLabel: readonly Node[] } {
    const { machine } = this.#places;
    const nothing = { labels: [], anyLabel: [] };
    return this.#ask<ReturnType<Cursor["waiting"]>>(nothing, (member) => {
      const vertex = this.#shown(member);
      if (vertex.type === "failure") return nothing;
      const adding = vertex.members?.patterns?.filter(({ adds }) => adds) ?? [];
      const labels = listMembers(machine, vertex, NOWHERE).doubtful.map(({ name }) => name);
      return { labels, anyLabel: syntaxOf(adding.map(({ conjunct }) => conjunct.expr)) };
    });
  }

  unwritten(isSchema: (file: string) => boolean): ReadonlySet<Mark> | undefined {
    return this.#ask(undefined, ({ conjuncts }) => {
      let marks: Marks;
      for (const conjunct of conjuncts) {
        if (isSchema(conjunct.expr.at.source.name)) continue;
        const outcome = conjunct.guard && outcomeOf(this.#places.machine, conjunct.guard);
        if (!outcome || outcome.failure || outcome.branches.some(({ fate }) => fate !== "dead"))
          return undefined;
        marks = union(marks, outcome.marks);
      }
      return markSet(marks);
    });
  }

  referent(isSchema?: (file: string) => boolean): Cursor | undefined {
    const target = this.#ask(undefined, ({ conjuncts }) => {
      const sole = soleReference(
        isSchema ? conjuncts.filter(({ expr }) => !isSchema(expr.at.source.name)) : conjuncts,
      );
      const value = sole && evaluate(this.#places.machine, sole.expr, sole.env);
      return value !== undefined && isVertex(value) && !isSupplied(value) ? value : undefined;
    });
    return target && this.#places.of(target);
  }

  selection(): ReturnType<Cursor["selection"]> {
    const found = this.#ask(undefined, (vertex) => selectionOf(this.#places.machine, vertex));
    return found && { slot: found.slot.cursor, path: found.path };
  }

  labelMarks(): ReadonlySet<Mark> {
    return markSet(this.#ask(undefined, (vertex) => vertex.labelMarks));
  }

  /** For the parts of the language that work on vertices. Throws `CueError` if there is no value here. */
  withVertex<T>(action: (machine: Machine, vertex: Vertex) => T): T {
    const { machine } = this.#places;
    return this.#places.serve(
      () => {
        const member = this.#member();
        if (member?.type === "vertex") return action(machine, member);
        throw new CueError(problemsOf(machine, [member?.type === "failure" ? member : this.#gone()]));
      },
      (problems) => {
        throw new CueError(problems);
      },
    );
  }

  origins(): readonly { readonly cursor: Cursor; readonly direct: boolean }[] {
    return this.#ask([], (vertex) =>
      allOrigins(this.#places.machine, vertex)
        .filter((origin) => origin.vertex.label !== INLINE && !isSupplied(origin.vertex))
        .map((origin) => ({ cursor: this.#places.of(origin.vertex), direct: origin.direct })),
    );
  }

  slot(): Cursor | undefined {
    return this.#ask(undefined, (vertex) => this.#slot(vertex)?.cursor);
  }

  read(): { readonly datum: Datum } | { readonly problems: readonly Problem[] } {
    const { machine } = this.#places;
    return this.#places.serve<ReturnType<Cursor["read"]>>(
      () => {
        const member = this.#member() ?? this.#gone();
        if (member.type === "unknown") return { datum: { kind: "unknown", marks: markSet(machine.marks) } };
        if (member.type === "failure") return { problems: problemsOf(machine, [member]) };
        if (presenceOf(machine, member) === REQUIRED)
          return { problems: problemsOf(machine, [missingField(member)]) };
        const reader = new ValueReader(machine, DATUM);
        const datum = reader.read(member, machine.marks);
        return reader.failures.length > 0 ? { problems: problemsOf(machine, reader.failures) } : { datum };
      },
      (problems) => ({ problems }),
    );
  }

  json(isHidden?: (marks: ReadonlySet<Mark>) => boolean): string | undefined {
    const { machine } = this.#places;
    return this.#places.serve(
      () => {
        const member = this.#member();
        if (member?.type !== "vertex" || presenceOf(machine, member) === REQUIRED) return undefined;
        const reader = new ValueReader(machine, new JsonBuilder(machine, isHidden));
        const text = reader.read(member, machine.marks);
        return reader.failures.length > 0 || reader.sawUnknown ? undefined : text;
      },
      (problems) => {
        throw new CueError(problems);
      },
    );
  }

  validate({ concrete, skip }: Parameters<Cursor["validate"]>[0]): readonly Problem[] {
    const { machine } = this.#places;
    return this.#places.serve(
      () => {
        const member = this.#member();
        if (member?.type === "failure" && (concrete || member.fatal)) return problemsOf(machine, [member]);
        if (member?.type !== "vertex") return [];
        const refusal = checkAllowed(machine, member);
        if (refusal !== undefined) return problemsOf(machine, [refusal]);
        if (concrete && presenceOf(machine, member) === REQUIRED)
          return problemsOf(machine, [missingField(member)]);
        const skipped = skip && ((vertex: Vertex): boolean => skip(this.#places.of(vertex)));
        return problemsOf(machine, validate(machine, member, concrete ? "concrete" : "errors", skipped));
      },
      (problems) => problems,
    );
  }

  check(datum: Datum, { concrete = false, isComplete }: CheckOptions = {}): readonly Problem[] {
    const { machine } = this.#places;
    return this.#places.serve(
      () => {
        const member = this.#member();
        if (member?.type !== "vertex") return [];
        const both = new Vertex(member.parent, member.label, true);
        const data = Conjunct.of(
          expressionOfDatum(datum, NOWHERE),
          new Env(undefined, both, undefined, false),
        );
        both.conjuncts = [...member.conjuncts, data];
        const failures = validate(machine, both, concrete ? "concrete" : "errors");
        const isSound = failures.length === 0;
        return problemsOf(
          machine,
          isSound && isComplete ? additions(machine, both, datum, isComplete) : failures,
        );
      },
      (problems) => problems,
    );
  }

  readsOf(mark: Mark): readonly Position[] {
    return this.#ask([], (vertex) => positionsOf(spansReading(this.#places.machine, vertex, mark)));
  }

  isComputedFrom(mark: Mark): boolean {
    return this.#ask(true, (vertex) => isComputedFrom(this.#places.machine, vertex, mark));
  }

  #ask<T>(otherwise: T, question: (vertex: Vertex) => T, evenIfDoubtful = false): T {
    return this.#places.serve(
      () => {
        const member = this.#member();
        if (evenIfDoubtful && member !== undefined && "field" in member) return question(member.field);
        return member?.type === "vertex" ? question(member) : otherwise;
      },
      () => otherwise,
    );
  }

  #gone(): Failure {
    return new Failure("incomplete", false, `undefined field: ${formatPath(this.path)}`, []);
  }

  #slot(vertex: Vertex): Slot | undefined {
    const { machine } = this.#places;
    const { marks } = machine;
    const value = machine.slots && settle(machine, vertex, NOWHERE);
    machine.marks = marks;
    return value?.type === "vertex" ? machine.slots?.of(value) : undefined;
  }

  /** The struct that this place shows, if its members are its own and all known. */
  #level(member: Vertex): Vertex | undefined {
    const vertex = this.#find().enclosed ? undefined : choose(this.#places.machine, member, NOWHERE);
    const plain = vertex?.type === "vertex" && vertex.state === "done" && vertex.isStruct;
    return plain && !isAmbiguous(vertex) && !awaitsFields(vertex) ? vertex : undefined;
  }

  /** The computed vertex whose level this place shows. */
  #shown(member: Vertex): Vertex | Failure {
    const slot = this.#find().enclosed ? this.#slot(member) : undefined;
    return choose(this.#places.machine, slot?.value ?? member, member.span);
  }

  #member(): Found["member"] {
    const { member, marks } = this.#find();
    this.#places.machine.marks = marks;
    return member;
  }

  #find(): Found {
    const { machine } = this.#places;
    if (this.#found?.epoch === machine.epoch) return this.#found;
    const { parent } = this;
    const { marks } = machine;
    let found: Found = { member: this.#pinned, marks: undefined, enclosed: false, epoch: machine.epoch };
    if (this.#pinned === undefined && parent !== undefined) {
      const above = parent.#member();
      const slot = above?.type === "vertex" ? parent.#slot(above) : undefined;
      const enclosed = parent.#find().enclosed;
      const member =
        above?.type === "vertex"
          ? parent.#select(above, enclosed ? slot : undefined, this.#key)
          : above?.type === "unknown"
            ? UNKNOWN
            : undefined;
      if (member?.type === "vertex") machine.slots?.noteFlag(member);
      found = {
        member,
        marks: machine.marks,
        enclosed: enclosed || slot !== undefined,
        epoch: machine.epoch,
      };
    }
    machine.marks = marks;
    // What is found in the middle of evaluation may not be the last word.
    if (machine.stack.length === 0) this.#found = found;
    return found;
  }

  #select(vertex: Vertex, supplied: Slot | undefined, key: Key): Found["member"] {
    const { machine } = this.#places;
    if (supplied !== undefined && typeof key === "string" && key !== machine.slots?.field) {
      const member = machine.slots?.member(supplied, key, NOWHERE);
      return member?.type === "failure" ? undefined : member;
    }
    const holder = choose(machine, vertex, NOWHERE);
    if (holder.type === "failure" || isAmbiguous(holder)) return undefined;
    if (holder.unknown && holder.scalar === undefined && !holder.isStruct && !holder.isList) {
      machine.note(holder.marks);
      return UNKNOWN;
    }
    if (typeof key === "number") return holder.members?.items?.[key];
    const field = holder.members && findField(machine, holder, key);
    const presence = field && presenceOf(machine, field);
    if (presence instanceof Failure) return presence;
    if (presence !== DOUBTFUL) return presence === PRESENT || presence === REQUIRED ? field : undefined;
    for (const { marks } of field?.conjuncts ?? []) machine.note(marks);
    return field && { ...UNKNOWN, field };
  }
}

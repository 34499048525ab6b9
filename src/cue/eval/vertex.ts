import type { Scalar } from "../stdlib/builtin.ts";
import type { Span } from "../syntax/source.ts";
import type { Agenda } from "./agenda.ts";
import type { Closer } from "./closedness.ts";
import type { Guard } from "./comprehension.ts";
import { Conjunct, type Env } from "./conjunct.ts";
import type { Place } from "./cursor.ts";
import type { Choice, Decision } from "./disjunction.ts";
import { ABSENT, type Body, type Expr, NOWHERE, PRESENT, type Presence } from "./expr.ts";
import { type Failure, worse } from "./failure.ts";
import type { Key } from "./key.ts";
import type { Link } from "./link.ts";
import { Cell, type Machine } from "./machine.ts";
import type { Marks } from "./marks.ts";
import type { Slot } from "./slots.ts";
import { unify } from "./unify.ts";
import { ANY, type Constraint, type Kinds, LIST, STRUCT } from "./value.ts";

/** The label of the vertex of an operand, which has no name. */
export const INLINE: Key = { identifier: "(…)" };

/**
 * A node of the value graph: the unification of its conjuncts. Computing it settles this level alone, and hands
 * each member its own conjuncts.
 */
export class Vertex extends Cell {
  readonly type = "vertex";
  readonly parent: Vertex | undefined;
  readonly label: Key;
  readonly depth: number;
  /** It is reached from the top of the main package through regular fields and list elements. */
  readonly regular: boolean;
  /** It is, or is inside, an operand or a let. */
  readonly inline: boolean;
  /** For one way of deciding another vertex's disjunctions, that vertex. Otherwise itself. */
  readonly place: Vertex;
  conjuncts: Conjunct[] = [];
  presence: Presence = ABSENT;
  /** The declarations of it that stand in comprehensions. */
  conditions: { readonly guard: Guard; readonly presence: Presence }[] | undefined;
  /** It has a place in its parent's order of fields. */
  listed = false;
  /** A pattern, an optional field or a list's ellipsis constrains it. */
  templated = false;
  /** It is declared by something that did not come round a cycle. */
  stated = false;
  /** It has a disjunction, and beside that a struct or list that did not come round a cycle. */
  picks = false;
  /** It is an operand or a let, and no member of its parent. */
  detached = false;
  /** Of what its label was computed from. */
  labelMarks: Marks;
  /** The disjuncts that this way of deciding `place` takes. */
  choice: Choice | undefined;

  kinds: Kinds = ANY;
  scalar: Scalar | undefined;
  /** Where the scalar, or else the kind, was stated. */
  at: Span = NOWHERE;
  constraints: Constraint[] | undefined;
  failure: Failure | undefined;
  /** It is unified with an unknown. */
  unknown = false;
  unsetTag = false;
  /** A reference led back to it, and so added nothing. */
  looped = false;
  /** It is, or is inside, a value with disjunctions still to decide, so that more conjuncts may come. */
  tentative = false;
  members: Members | undefined;
  decision: Decision | undefined;
  /** Those of its marks that hold for its members too. */
  deepMarks: Marks;
  /** The vertices that it took conjuncts from. */
  origins: Vertex[] | undefined;
  link: Link | undefined;
  agenda: Agenda | undefined;

  constructor(parent: Vertex | undefined, label: Key, inline: boolean, place?: Vertex) {
    super();
    this.parent = parent;
    this.label = label;
    this.depth = parent === undefined ? 0 : parent.depth + 1;
    this.regular = !inline && typeof label !== "object" && (parent?.regular ?? true);
    this.inline = inline;
    this.place = place ?? this;
  }

  /** The vertex of a let, or of an expression that is used as an operand. */
  static inline(expr: Expr, env: Env, label = INLINE): Vertex {
    const vertex = new Vertex(env.vertex, label, true);
    vertex.conjuncts = [Conjunct.of(expr, env)];
    vertex.presence = PRESENT;
    vertex.detached = true;
    return vertex;
  }

  compute(machine: Machine): void {
    unify(machine, this);
  }

  clear(): void {
    this.kinds = ANY;
    this.at = NOWHERE;
    this.unknown = this.unsetTag = this.picks = this.looped = this.tentative = false;
    this.scalar = this.constraints = this.failure = this.members = this.decision = undefined;
    this.deepMarks = this.origins = this.agenda = undefined;
  }

  fail(failure: Failure): void {
    this.failure = worse(this.failure, failure.locate(this));
  }

  get isStruct(): boolean {
    return (
      this.kinds === STRUCT &&
      this.members !== undefined &&
      (this.members.literals.length > 0 || this.unknown)
    );
  }

  get isList(): boolean {
    return this.kinds === LIST && this.members?.items !== undefined;
  }

  /** Its label as text, unquoted. */
  get name(): string {
    return typeof this.label === "object" ? this.label.identifier : String(this.label);
  }

  /** Where its first conjunct was written. */
  get span(): Span {
    return this.conjuncts[0]?.expr.at ?? NOWHERE;
  }

  path(disguise?: (labelMarks: Marks) => string | undefined): Key[] {
    if (this.parent === undefined) return [];
    const path = this.parent.path(disguise);
    const identifier = disguise?.(this.place.labelMarks);
    if (this.label !== INLINE) path.push(identifier === undefined ? this.label : { identifier });
    return path;
  }
}

/** Whether `vertex` is `ancestor` or lies inside it, however their disjunctions are decided. */
export function isWithin(vertex: Vertex | undefined, ancestor: Vertex): boolean {
  let found = vertex;
  while (found !== undefined && found.depth > ancestor.depth) found = found.parent;
  return found?.place === ancestor.place;
}

/** Whether it is, or is inside, a value that the host gave. */
export function isSupplied(vertex: Vertex): boolean {
  return vertex.parent === undefined ? vertex.inline : isSupplied(vertex.parent);
}

/** A struct literal that has an index, as unified into one vertex. */
export interface Bulk {
  readonly body: Body;
  readonly conjunct: Conjunct;
  /** How many fields had their place in the order when it came. */
  readonly after: number;
}

/** A constraint on the regular fields whose names it matches. */
export interface Pattern {
  readonly conjunct: Conjunct;
  readonly binds: boolean;
  /** It stands for fields that an unknown may add. */
  readonly adds: boolean;
  /** What it adds is taken to be no field that is declared otherwise. */
  readonly apart?: boolean;
  readonly matches: (name: string) => boolean | Failure;
}

/** What a vertex has once a struct or list literal has been unified into it. */
export class Members {
  fields: Map<Key, Vertex> | undefined;
  order: Vertex[] = [];
  bulks: Bulk[] | undefined;
  /** The bulks whose fields are not in `order` yet. */
  unlisted: Bulk[] | undefined;
  /** What `order` would be, less the fields that are only optional in a bulk. */
  possible: readonly Vertex[] | undefined;
  patterns: Pattern[] | undefined;
  /** The struct literals, each in its own environment. */
  literals: Conjunct[] = [];
  closers: Closer[] | undefined;
  /** What may bring any field: `...`, or something that could not be evaluated. */
  openings: Conjunct[] | undefined;
  /** Those of the comprehensions that stand directly in it. */
  guards: Guard[] | undefined;
  items: Vertex[] | undefined;
  /** The constraints on further elements; undefined once the list is closed. */
  rest: Conjunct[] | undefined;
  /** Null if it is known to be neither a slot nor an alias of one. */
  slot: Slot | null | undefined;
  cursor: Place | undefined;
}

export function membersOf(vertex: Vertex): Members {
  return (vertex.members ??= new Members());
}

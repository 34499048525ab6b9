/**
 * What a program that embeds the evaluator sees of it. The evaluator knows nothing of providers or state:
 * the host names some structs as slots, supplies their values later, and follows its own marks through
 * every operation.
 */
import type { Node } from "./syntax/walk.ts";

/** A regular field's name or a list index. */
export type Label = string | number;

/** A step of a path, which unlike a label may pass through `#definitions`, `_hidden` fields and lets. */
export type Selector = Label | { readonly identifier: string };

/** A place in a source file. Lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Opaque to the evaluator, which compares marks by identity. */
export type Mark = object;

/** A finished value with defaults applied, as it crosses between evaluator and host. */
export type Datum = DatumContent & {
  /** What this level was derived from. The marks of a list or struct hold for all that is inside it. */
  readonly marks: ReadonlySet<Mark>;
};

export type DatumContent =
  | { readonly kind: "null" }
  | { readonly kind: "bool"; readonly value: boolean }
  | { readonly kind: "int" | "float"; readonly text: string }
  | { readonly kind: "string"; readonly value: string }
  | { readonly kind: "bytes"; readonly value: Uint8Array }
  | { readonly kind: "list"; readonly items: readonly Datum[] }
  | { readonly kind: "struct"; readonly fields: ReadonlyMap<string, Datum> }
  /** `scalar` says what it will be unless it is null, if that much is known. */
  | { readonly kind: "unknown"; readonly scalar?: "bool" | "number" | "string" };

/** One mistake in a CUE program. */
export interface Problem {
  readonly code:
    | "syntax"
    | "load"
    | "conflict"
    | "not-allowed"
    | "incomplete"
    | "cycle"
    | "limit"
    | "unsupported";
  /** As CUE prints it, such as `web.ports.0`; empty at the top level. */
  readonly path: string;
  /** In the reference implementation's wording, without the path. */
  readonly message: string;
  /** Every place that had a say. */
  readonly positions: readonly Position[];
  readonly hint?: string;
  /** Those of the values that the message may quote. Absent if there are none. */
  readonly marks?: ReadonlySet<Mark>;
}

/** Why a value is not concrete, though nothing about it is wrong or unknown. */
export type Openness =
  /** Only types and bounds were stated: `string`, `>0`, `#Port`, `string | null`. */
  | { readonly why: "constraint" }
  /** A choice between values with no default, or a field with an unset `@tag`. */
  | { readonly why: "choice" }
  /** It is computed from, or refers to, the regular field `field`, which is not concrete. */
  | { readonly why: "reference"; readonly field: string }
  /** A required field (`a!`) that nothing gave a value. */
  | { readonly why: "required" };

/**
 * One level of a value, with defaults applied. Looking at it evaluates nothing below it. The marks of a list or
 * struct are those of which members it has; each member's shape has all the marks that concern that member.
 */
export type Shape = { readonly marks: ReadonlySet<Mark> } & (
  | Exclude<DatumContent, { readonly kind: "list" | "struct" | "unknown" }>
  /** `kinds` are those that it could turn out to have: an interpolation is a string, whatever it holds. */
  | { readonly kind: "unknown"; readonly kinds: readonly Exclude<DatumContent["kind"], "unknown">[] }
  | { readonly kind: "list"; readonly length: number }
  | {
      readonly kind: "struct";
      /** Regular and required fields, in declaration order. */
      readonly labels: readonly string[];
      /**
       * A comprehension, embedding or dynamic field waits on an unknown, so there may be more fields, and
       * `marks` says what it waits on. Fields that it could still change are themselves unknown.
       */
      readonly unfinished: boolean;
    }
  | { readonly kind: "open"; readonly openness: Openness; readonly problem: Problem }
  | { readonly kind: "error"; readonly problems: readonly Problem[] }
);

/**
 * A place in the evaluated program. It stays valid across `supply`, and one place has one cursor, so cursors
 * can key a Map. Cursors show what is written: on a slot, its body. Inside a body, a reference to another
 * slot shows that slot's supplied value, as it does to every expression.
 */
export interface Cursor {
  readonly path: readonly Selector[];
  readonly parent: Cursor | undefined;
  shape(): Shape;
  /** Undefined if absent or merely optional. In an unfinished struct, a field that may yet come is unknown. */
  child(selector: Selector): Cursor | undefined;
  /** The value of a field, if that is a known string. Cheaper than the shape of a child. */
  text(label: string): string | undefined;
  /**
   * The fields of a struct that something is said of outside the files that `isSchema` picks: every other child is
   * `unwritten` with no marks. Undefined where that takes asking each child.
   */
  writtenLabels(isSchema: (file: string) => boolean): readonly string[] | undefined;
  /** Where each conjunct of this value was written. */
  positions(): readonly Position[];
  /** The syntax of each conjunct written for this place, references not followed. Evaluates nothing of it. */
  conjuncts(): readonly Node[];
  /**
   * What an unfinished struct waits on: the `labels` that may yet come, and the syntax of the values that may
   * come under labels not yet known, or be embedded.
   */
  waiting(): { readonly labels: readonly string[]; readonly anyLabel: readonly Node[] };
  /**
   * If all that applies here was written in files that `isSchema` picks, the marks of the conditions that kept
   * the rest out. Evaluates nothing of the value.
   */
  unwritten(isSchema: (file: string) => boolean): ReadonlySet<Mark> | undefined;
  /**
   * The place that this one is nothing but a reference to, leaving aside `_` and what is written in files that
   * `isSchema` picks. It costs the same however large that place is.
   */
  referent(isSchema?: (file: string) => boolean): Cursor | undefined;
  /** The slot, and the path within its value, that this place is a reference to. */
  selection(): { readonly slot: Cursor; readonly path: readonly Label[] } | undefined;
  /** The marks of what this field's label was computed from. */
  labelMarks(): ReadonlySet<Mark>;
  /**
   * The places whose conjuncts this value took by reference, nearest first and transitively. With `b: a & {}`
   * the origins of `b` hold `a`, and those of `b.x` hold `a.x`. `direct` is false for the latter kind.
   */
  origins(): readonly { readonly cursor: Cursor; readonly direct: boolean }[];
  /** The slot that this place is, or is an alias of through its origins. */
  slot(): Cursor | undefined;
  /** The whole value as an expression elsewhere sees it: slots and their aliases give their supplied values. */
  read(): { readonly datum: Datum } | { readonly problems: readonly Problem[] };
  /**
   * What `read` gives, in the layout of `cue export`, with `{"$sensitive": true}` for each part that `isHidden`
   * picks. Undefined if there are problems or unknowns, which `read` then shows. Throws `CueError` at a limit.
   */
  json(isHidden?: (marks: ReadonlySet<Mark>) => boolean): string | undefined;
  /**
   * Every independent error at or below this place. Unknowns are never errors; open values only if asked.
   * Definitions from `*_gen.cue` files are checked only where they are used.
   */
  validate(options: {
    readonly concrete: boolean;
    /** Picks places below this one that are not looked into. */
    readonly skip?: (cursor: Cursor) => boolean;
  }): readonly Problem[];
  /** The errors that unifying this value with `datum` would give. */
  check(datum: Datum, options?: CheckOptions): readonly Problem[];
  /** Where the expressions at or below this place read something that carries `mark`. For error messages. */
  readsOf(mark: Mark): readonly Position[];
  /** False if `mark` reaches this place only through the conditions and loops that it stands under. */
  isComputedFrom(mark: Mark): boolean;
}

export interface CheckOptions {
  /** What would stay open is an error too. */
  readonly concrete?: boolean;
  /** Picks the structs of the datum to which the value may add no field, other than a default. */
  readonly isComplete?: (path: readonly Label[]) => boolean;
}

/** In a struct whose slot field is `kind`, all that is read from `field` carries `mark` if `flag` may be true. */
export interface FlaggedField {
  readonly kind: string;
  readonly field: string;
  readonly flag: string;
  readonly mark: Mark;
}

export interface Host {
  /** Only a struct that has this regular field can be a slot. */
  readonly slotField: string;
  readonly flagged?: FlaggedField;
  /**
   * Asked once for each such struct that is reached from the top through regular fields and list elements,
   * lies in no other slot and is no alias of one. A mark makes it a slot, and all that is read from it
   * carries that mark.
   */
  markSlot(cursor: Cursor, slotFieldValue: string): Mark | undefined;
  /**
   * What `slot.label` gives until the slot is supplied; undefined means unknown. `stated` is the body's value
   * for that field if it is concrete and reads no slot. The slot itself is meanwhile an unfinished struct.
   */
  provisional(slot: Cursor, label: string, stated: Datum | undefined): Datum | undefined;
  /**
   * A list or struct on a regular path is used as a whole: iterated, measured or passed to a builtin. The mark
   * goes on the result as a whole (the list or struct that a comprehension fills), not on its members.
   */
  markWhole(cursor: Cursor): Mark | undefined;
  /**
   * `struct.label` is read from outside a struct that has `slotField` and is no slot, since it stands off the regular
   * paths. All that is derived from the read carries the mark, also where a default takes its place.
   */
  markUndeclared?(struct: Cursor, label: string): Mark | undefined;
  /** Whether `slot.label` is read from the body, since the supplied value does not repeat it. */
  isArgument?(slot: Cursor, label: string): boolean;
  /** If the slot's value will have no field `label`, the fields that it will have. */
  lacks?(slot: Cursor, label: string): readonly string[] | undefined;
  /** What stands in a problem's path for a label that was computed from these marks, if not the label. */
  disguise?(marks: ReadonlySet<Mark>): string | undefined;
  /**
   * Whether a field of a regular struct whose label is unknown is taken to be a new one, which leaves the others
   * as they are. `values` are its value and the struct's patterns. Not asked of a struct that has `slotField`.
   */
  isNewField?(values: readonly Node[]): boolean;
  /** Marks the value of an injected `@tag`. */
  markTag(name: string): Mark | undefined;
}

export interface Evaluation {
  readonly root: Cursor;
  /**
   * Sets what every selection from `slot` gives, in place of its body, and may be called again. Only what
   * read the slot is evaluated again.
   */
  supply(slot: Cursor, value: Datum): void;
  /**
   * Evaluates an expression in the scope of the top level. Throws `CueError` if it does not parse or names
   * nothing. One that uses a standard package or `=~` must have been announced to `evaluate`.
   */
  expression(source: string): Cursor;
}

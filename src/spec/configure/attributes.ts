// Classifies what a body says of each attribute, and converts it to the schema's type.
import type { Cursor, Datum, Mark, Shape } from "../../cue/host.ts";
import { isCredential } from "../../model/credentials.ts";
import { formatPath, startsWith, type Path } from "../../model/path.ts";
import type { Attribute, Block, Nested, NestedBlock } from "../../model/schema.ts";
import { counted } from "../../model/text.ts";
import { dynamicType, memberType, type Type } from "../../model/type.ts";
import {
  distinct,
  DynamicValue,
  isKnown,
  SetValue,
  unknown,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { conversionHint } from "../advice.ts";
import { fieldsOf, levelsOf, memberOf, membersOf, scalarOf } from "../datum.ts";
import { isGenerated } from "../generate/names.ts";
import type { Reads } from "../graph/edges.ts";
import { KIND_FIELD } from "../kinds.ts";
import { addressAt, provenanceOf, SENSITIVE } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import { notConcrete, selfReference, undeclaredSource, type OpenShape } from "./openness.ts";
import type { SecretParts } from "./secret-parts.ts";

/** What the schema says of the attributes around a place. */
export interface Zone {
  /** Sensitive or write-only. */
  readonly secret: boolean;
  readonly takesEphemeral: boolean;
  /** Among a provider's settings. `supplied` is below a place that is no literal of the sources. */
  readonly setting?: "written" | "supplied" | undefined;
}

/** A constraint on something that the provider computes. Null in the path stands for any member of a set. */
export interface Constraint {
  readonly cursor: Cursor;
  readonly path: readonly (string | number | null)[];
  readonly secret: boolean;
}

export interface ReadingContext {
  readonly reads: Reads;
  readonly mistakes: Mistakes;
  readonly secretParts: SecretParts;
  /** Says what is wrong with a value better than CUE can, and returns whether it did. */
  readonly explain: (cursor: Cursor) => boolean;
}

/** One reading of one body. */
export class Reading {
  sensitive: Path[] = [];
  ephemeral: Path[] = [];
  readonly secretParts: string[] = [];
  /** The ephemeral places where that is not allowed. */
  readonly misplaced: Path[] = [];
  /** The secret attributes that hold a literal. */
  readonly literals = new Set<string>();
  constraints: Constraint[] = [];
  /** The places that read as null because a mistake in them has been reported. */
  readonly #failed = new Set<Cursor | undefined>();
  readonly #body: Cursor;
  readonly #context: ReadingContext;

  constructor(body: Cursor, context: ReadingContext) {
    this.#body = body;
    this.#context = context;
  }

  /** Exactly the block's keys. Without a cursor, those of an absent block. */
  block(
    cursor: Cursor | undefined,
    block: Block,
    path: Path,
    zone: Zone,
    field = cursor && fieldsOf(cursor),
  ): ObjectValue {
    const value = new Map<string, Value>();
    const written = cursor?.writtenLabels(isGenerated);
    for (const [name, attribute] of block.attributes) {
      const member = attribute.required || written?.includes(name) !== false ? field?.(name) : undefined;
      const conditions = member?.unwritten(isGenerated);
      if (conditions) this.#context.reads.addMarks(conditions);
      value.set(
        name,
        member && !conditions ? this.#attribute(member, attribute, [...path, name], zone) : null,
      );
      if (cursor && attribute.required && value.get(name) === null && !this.#failed.delete(member)) {
        this.#refuse([...path, name], "is required", member ?? cursor, `Give ${name} a value.`);
      }
    }
    for (const [name, nested] of block.blocks) {
      value.set(name, this.#nestedBlock(cursor, field?.(name), nested, [...path, name], zone));
    }
    return value;
  }

  #attribute(cursor: Cursor, attribute: Attribute, path: Path, outer: Zone): Value {
    const secret = outer.secret || attribute.sensitive || attribute.writeOnly;
    const takesEphemeral = outer.takesEphemeral || attribute.writeOnly;
    const zone = { secret, takesEphemeral, setting: outer.setting };
    const before = this.#context.mistakes.count;
    if (attribute.computed && this.#leftToProvider(cursor, attribute, path, zone)) return null;
    const value = attribute.nested
      ? this.#nested(cursor, attribute.nested, path, zone)
      : this.value(cursor, attribute.type, path, zone);
    const other = value === null ? unknownKindOf(cursor) : undefined;
    if (other && this.#context.mistakes.count === before) {
      const { kind } = attribute.type;
      const hint =
        kind === "string" || kind === "number" || kind === "bool" ? conversionHint(kind) : undefined;
      this.#refuse(path, `cannot take the ${other} that it is given`, cursor, hint);
    }
    if (this.#context.mistakes.count > before) this.#failed.add(cursor);
    return value;
  }

  /** Whether all that is said of a computed attribute is a constraint on the provider's answer. */
  #leftToProvider(cursor: Cursor, { optional }: Attribute, path: Path, { secret }: Zone): boolean {
    const shape = cursor.shape();
    if (shape.kind === "open" ? shape.openness.why !== "constraint" || undeclaredSource(cursor) : optional)
      return false;
    if (shape.kind === "error" || shape.kind === "null") return false;
    // It says nothing, but its writer meant a value, which must not be dropped in silence.
    if (shape.kind === "open" && selfReference(cursor)) return false;
    this.#context.reads.addMarks(shape.marks);
    if (
      shape.kind === "open" ||
      shape.kind === "unknown" ||
      shape.kind === "list" ||
      shape.kind === "struct"
    ) {
      this.constraints.push({ cursor, path, secret });
    } else {
      const hint = "Read it from another field. Here it can only be constrained, as by a bound or a pattern.";
      this.#refuse(path, "is computed by the provider and cannot be set", cursor, hint);
    }
    return true;
  }

  #nestedBlock(
    parent: Cursor | undefined,
    cursor: Cursor | undefined,
    nested: NestedBlock,
    path: Path,
    zone: Zone,
  ): Value {
    const before = this.#context.mistakes.count;
    const value =
      (cursor ? this.#nested(cursor, nested, path, zone) : null) ?? this.#absent(nested, path, zone);
    if (!parent || value === unknown || this.#context.mistakes.count > before) return value;
    const { minItems, maxItems, nesting } = nested;
    if (nesting === "map" || nesting === "group") return value;
    const count =
      value instanceof SetValue
        ? value.members.length
        : Array.isArray(value)
          ? value.length
          : Number(value !== null);
    if (count === 0 && minItems === 1)
      this.#refuse(path, "is required", cursor ?? parent, `Give ${path.at(-1)} a value.`);
    else if (count < minItems)
      this.#refuse(path, `needs at least ${counted(minItems, "block")}, and has ${count}`, cursor ?? parent);
    // Members of a set that are not known yet may turn out to be one.
    else if (maxItems > 0 && count > maxItems && (nesting !== "set" || isKnown(value))) {
      this.#refuse(path, `takes at most ${counted(maxItems, "block")}, and has ${count}`, cursor ?? parent);
    }
    return value;
  }

  #absent({ nesting, block }: Nested, path: Path, zone: Zone): Value {
    if (nesting === "single") return null;
    if (nesting === "group") return this.block(undefined, block, path, zone);
    return nesting === "map" ? new Map() : nesting === "set" ? new SetValue([]) : [];
  }

  /** A block, a nested attribute, or a collection of either. */
  #nested(cursor: Cursor, { nesting, block }: Nested, path: Path, outer: Zone): Value {
    const shape = cursor.shape();
    const zone = zoneBelow(shape.marks, outer);
    this.#note(shape.marks, path, zone);
    if (shape.kind === "open" || shape.kind === "error") return this.#unreadable(cursor, shape);
    if (shape.kind !== "struct" && shape.kind !== "list") return scalarOf(shape);
    if (nesting === "single" || nesting === "group") return this.block(cursor, block, path, zone);
    const element = (member: Cursor, step: string | number): Value =>
      this.#nested(member, { nesting: "single", block }, [...path, step], zone);
    if (shape.kind === "list") {
      const elements = membersOf(cursor, shape).map(element);
      return nesting === "set" ? this.#set(elements, path) : elements;
    }
    if (shape.unfinished) return unknown;
    const labels = shape.labels;
    return new Map(
      membersOf(cursor, shape).map((member, at) => [
        normal(labels[at] ?? ""),
        element(member, normal(labels[at] ?? "")),
      ]),
    );
  }

  /** A value that has no attributes of its own in the schema. */
  value(cursor: Cursor, type: Type, path: Path, zone: Zone): Value {
    const read = cursor.read();
    if ("datum" in read) {
      if (zone.secret && isLiteral(read.datum)) this.literals.add(formatPath(path));
      return this.#convert(read.datum, type, path, zone);
    }
    const before = this.#context.mistakes.count;
    this.#findOpen(cursor);
    if (this.#context.mistakes.count === before)
      this.#context.mistakes.addProblems(read.problems, () => zone.secret);
    return null;
  }

  #findOpen(cursor: Cursor): void {
    const shape = cursor.shape();
    if (shape.kind === "open") this.#unreadable(cursor, shape);
    else if (shape.kind === "error") this.#context.explain(cursor);
    else if (shape.kind !== "struct" || !shape.labels.includes(KIND_FIELD)) {
      for (const member of membersOf(cursor, shape)) this.#findOpen(member);
    } else if (!cursor.slot()) refuseNested(cursor, this.#body, this.#context.mistakes);
  }

  #unreadable(cursor: Cursor, shape: OpenShape | (Shape & { readonly kind: "error" })): null {
    const { mistakes, explain } = this.#context;
    if (explain(cursor)) return null;
    if (shape.kind === "open") notConcrete(cursor, shape, mistakes);
    else mistakes.addProblems(shape.problems);
    return null;
  }

  /** CUE has already held the datum to the type, so only its form is left to settle. */
  #convert(datum: Datum, type: Type, path: Path, outer: Zone): Value {
    const zone = zoneBelow(datum.marks, outer);
    const isSecret = this.#note(datum.marks, path, zone);
    if (datum.kind === "string") {
      // A literal is recorded with the sources anyway, and lets a provider that has left them clean up.
      if (zone.setting === "supplied" && isCredential(path, datum.value)) cover(this.sensitive, path);
      if (isSecret) {
        for (const part of this.#context.secretParts.of(datum.value, datum.marks))
          this.secretParts.push(normal(part));
      }
      return normal(datum.value);
    }
    const member = (inner: Datum, step: string | number): Value => {
      const value = this.#convert(inner, memberType(type, step) ?? dynamicType, [...path, step], zone);
      // A dynamic value travels with its type, and providers refuse one in which an unknown has none.
      const kind = type.kind === "dynamic" && inner.kind === "unknown" ? inner.scalar : undefined;
      return kind ? new DynamicValue({ kind }, value) : value;
    };
    if (datum.kind === "list") {
      const items = datum.items.map(member);
      return type.kind === "set" ? this.#set(items, path) : items;
    }
    if (datum.kind !== "struct") return scalarOf(datum);
    const fields = new Map<string, Value>();
    if (type.kind === "object") for (const name of type.attributes.keys()) fields.set(name, null);
    for (const [label, field] of datum.fields) fields.set(normal(label), member(field, normal(label)));
    return fields;
  }

  /** A member has no lasting place in a set, so what holds for one is said of the whole. */
  #set(members: readonly Value[], path: Path): SetValue {
    const lift = (paths: Path[]): Path[] => {
      const outside = paths.filter((each) => !startsWith(each, path));
      return outside.length === paths.length ? paths : [...outside, path];
    };
    this.sensitive = lift(this.sensitive);
    this.ephemeral = lift(this.ephemeral);
    this.constraints = this.constraints.map((constraint) =>
      path.every((step, index) => step === constraint.path[index])
        ? { ...constraint, path: constraint.path.with(path.length, null) }
        : constraint,
    );
    return new SetValue(distinct(members));
  }

  /** Returns whether the marks make the place sensitive or ephemeral. */
  #note(marks: ReadonlySet<Mark>, path: Path, zone: Zone): boolean {
    if (marks.size === 0) return false;
    this.#context.reads.addMarks(marks);
    const { sensitive, ephemeral } = provenanceOf(marks);
    if (sensitive) cover(this.sensitive, path);
    if (ephemeral) cover(zone.takesEphemeral ? this.ephemeral : this.misplaced, path);
    return sensitive || ephemeral;
  }

  #refuse(path: Path, complaint: string, at: Cursor, hint?: string): void {
    this.#context.mistakes.refuse(`${addressAt(this.#body)}.${formatPath(path)} ${complaint}`, at, hint);
  }
}

export function refuseNested(inner: Cursor, outer: Cursor, mistakes: Mistakes): void {
  const message = `${addressAt(inner)} is declared inside ${addressAt(outer)}, and nodes cannot nest`;
  mistakes.refuse(message, inner, "Declare it in a field of its own, and refer to that field.");
}

/**
 * The kind of the unknown that a place selects. An unknown may turn out null, so one of the wrong kind unifies with
 * an optional attribute as null, and would be planned as unset.
 */
function unknownKindOf(cursor: Cursor): string | undefined {
  const { slot, path = [] } = cursor.selection() ?? {};
  const read = slot?.read();
  const datum = path.reduce(memberOf, read && "datum" in read ? read.datum : undefined);
  return datum?.kind === "unknown" ? datum.scalar : undefined;
}

function zoneBelow(marks: ReadonlySet<Mark>, zone: Zone): Zone {
  return zone.setting === "written" && marks.size > 0 ? { ...zone, setting: "supplied" } : zone;
}

/** Paths come in the order of a descent, so only the last can cover the next. */
function cover(paths: Path[], path: Path): void {
  const last = paths.at(-1);
  if (!last || !startsWith(path, last)) paths.push(path);
}

/** Providers compare strings in this form. */
function normal(text: string): string {
  return text.normalize("NFC");
}

/** Whether it holds text, and nothing but the sources had a say in it. */
function isLiteral(datum: Datum): boolean {
  const levels = [...levelsOf(datum)];
  return (
    levels.every(({ marks }) => [...marks].every((mark) => mark === SENSITIVE)) &&
    levels.some((each) => each.kind === "string" && each.value !== "")
  );
}

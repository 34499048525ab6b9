// pravo's side of the evaluator: which structs are filled from outside, and with what.
import type { Cursor, Datum, Evaluation, Host, Mark } from "../cue/host.ts";
import type { Node } from "../cue/syntax/walk.ts";
import { remembered } from "../model/memo.ts";
import { MASK } from "../model/path.ts";
import { secretNamesOf, type Block } from "../model/schema.ts";
import type { Type } from "../model/type.ts";
import { DIGEST, REMOTE_OUTPUTS } from "./configure/blocks.ts";
import { levelsOf, withMarks } from "./datum.ts";
import type { Growth } from "./graph/growth.ts";
import type { Hidden } from "./inputs/secrecy.ts";
import { KIND_FIELD, MODES } from "./kinds.ts";
import {
  InputMark,
  isSecret,
  NO_MARKS,
  PlaceMark,
  SENSITIVE,
  shownAddress,
  UndeclaredMark,
} from "./marks.ts";
import type { Mistakes, Secrecy } from "./mistakes.ts";

/** Gives the value of an `#Env` or `#SecretEnv`. Undefined means unset, and null not to be known in this run. */
export type Lookup = (name: string, secret: boolean) => string | undefined | null;

/** An `#Env` variable that is set. Several structs may name it. */
interface SetVariable {
  readonly text: string;
  readonly marks: Set<InputMark>;
  isSensitive: boolean;
}

const OWN_BLOCKS: ReadonlyMap<string, Block> = new Map([
  ["digest", DIGEST],
  ["remote_outputs", REMOTE_OUTPUTS],
]);

/** The fields that pravo's own slots are given, and that their values do not repeat, with the `$kind` of each. */
const ARGUMENTS: ReadonlyMap<string, string> = new Map([
  ...[...OWN_BLOCKS].flatMap(([kind, { attributes }]) =>
    [...attributes].filter(([, { computed }]) => !computed).map(([name]) => [name, kind] as const),
  ),
  ["sensitive", "env"],
]);

export class Slots implements Host {
  readonly slotField = KIND_FIELD;
  readonly flagged = { kind: "output", field: "value", flag: "sensitive", mark: SENSITIVE };
  /** The schema of a node's value. Those of providers' nodes come once there are schemas. */
  blockAt = (slot: Cursor): Block | undefined => OWN_BLOCKS.get(slot.text(KIND_FIELD) ?? "");
  readonly growth: Growth;
  readonly #lookup: Lookup;
  readonly #nodes = new Map<Cursor, PlaceMark>();
  readonly #groups = new Map<Cursor, PlaceMark>();
  readonly #undeclared = new Map<Cursor, UndeclaredMark>();
  readonly #tags = new Map<string, InputMark>();
  readonly #variables = new Map<Cursor, InputMark>();
  /** The variables that are to be filled, or filled again. */
  readonly #stale = new Set<Cursor>();
  /** The variables whose name or default was derived from each mark. */
  readonly #readers = new Map<Mark, Set<Cursor>>();
  readonly #faults = new Map<Cursor, (mistakes: Mistakes) => void>();
  /** By name. */
  readonly env = new Map<string, SetVariable>();
  /** The variables that a `#SecretEnv` names. */
  readonly secretNames = new Set<string>();
  readonly #marked: readonly string[];
  /** Every text that a secret variable has had, and the one that each has now. */
  readonly #secretValues = new Set<string>();
  readonly #secrets = new Map<InputMark, string>();

  /** The `marked` variables are sensitive, whatever their structs say. */
  constructor(lookup: Lookup, growth: Growth, marked: readonly string[] = []) {
    this.#marked = marked;
    this.growth = growth;
    this.#lookup = lookup;
  }

  markSlot(cursor: Cursor, kind: string): Mark | undefined {
    if (MODES.has(kind)) {
      return remembered(
        this.#nodes,
        cursor,
        () => new PlaceMark(cursor, kind === "ephemeral" ? kind : "node"),
      );
    }
    if (kind !== "env" && kind !== "secret_env") return undefined;
    return remembered(this.#variables, cursor, () => {
      this.#stale.add(cursor);
      return new InputMark(kind);
    });
  }

  /** What a template says can be read from it, but not what only a node is given. */
  markUndeclared(struct: Cursor, label: string): Mark | undefined {
    const attribute = this.blockAt(struct)?.attributes.get(label);
    if (!attribute?.computed || attribute.optional) return undefined;
    return remembered(this.#undeclared, struct, () => new UndeclaredMark(struct));
  }

  provisional(slot: Cursor, label: string, stated: Datum | undefined): Datum | undefined {
    if (!stated || label.startsWith("$") || this.#variables.has(slot)) return undefined;
    const block = this.blockAt(slot);
    if (!block) return stated;
    if (!isFinal(block, label, stated)) return undefined;
    return secretNamesOf(block).has(label) ? withMarks(stated, [SENSITIVE]) : stated;
  }

  isArgument(slot: Cursor, label: string): boolean {
    const kind = ARGUMENTS.get(label);
    return kind !== undefined && slot.text(KIND_FIELD) === kind;
  }

  lacks(slot: Cursor, label: string): readonly string[] | undefined {
    const block = this.#nodes.has(slot) ? this.blockAt(slot) : undefined;
    if (!block || block.attributes.has(label) || block.blocks.has(label)) return undefined;
    return [...block.attributes.keys(), ...block.blocks.keys()];
  }

  /** Else a collection that waits for apply would hold up the nodes beside it, even the one that it waits for. */
  isNewField(values: readonly Node[]): boolean {
    return this.growth.mayDeclare(values);
  }

  /** What errors must not show: the secret variables, and what is given. */
  secrecy(texts: () => Iterable<string>, hidden: () => Hidden): Secrecy {
    return {
      texts: () => [...this.secretTexts(), ...texts(), ...hidden().texts],
      inputs: () => hidden().marks,
    };
  }

  /** Every text that a sensitive `#Env` or a `#SecretEnv` has had. */
  secretTexts(): string[] {
    return [...this.#secretValues];
  }

  /** The text of a variable that is secret wherever it goes. */
  secretOf(input: InputMark): string | undefined {
    return this.#secrets.get(input);
  }

  disguise(marks: ReadonlySet<Mark>): string | undefined {
    return isSecret(marks) ? MASK : undefined;
  }

  markWhole(cursor: Cursor): PlaceMark {
    return remembered(this.#groups, cursor, () => new PlaceMark(cursor, "group"));
  }

  markTag(name: string): InputMark {
    return remembered(this.#tags, name, () => new InputMark("tag", name));
  }

  /** The mark of a slot that is a node. */
  placeOf(slot: Cursor): PlaceMark | undefined {
    return this.#nodes.get(slot);
  }

  supply(evaluation: Evaluation, slot: Cursor, datum: Datum): void {
    evaluation.supply(slot, datum);
    const mark = this.#nodes.get(slot) ?? this.#variables.get(slot);
    for (const variable of (mark && this.#readers.get(mark)) ?? []) {
      if (variable !== slot) this.#stale.add(variable);
    }
  }

  /** Runs `step` until it has come upon no variable that is still to be filled. */
  settle<Result>(evaluation: Evaluation, step: () => Result): Result {
    for (;;) {
      this.#fill(evaluation);
      const result = step();
      if (this.#stale.size === 0) return result;
    }
  }

  /** Adds the variables that are unset or ill-formed. */
  report(mistakes: Mistakes): void {
    for (const fault of this.#faults.values()) fault(mistakes);
  }

  #fill(evaluation: Evaluation): void {
    // Variables that are one another's defaults would otherwise reopen each other for ever.
    const rounds = new Map<Cursor, number>();
    for (const cursor of this.#stale) {
      this.#stale.delete(cursor);
      const round = (rounds.get(cursor) ?? 0) + 1;
      rounds.set(cursor, round);
      if (round <= this.#variables.size) this.supply(evaluation, cursor, this.#variable(cursor));
    }
  }

  #variable(cursor: Cursor): Datum {
    this.#faults.delete(cursor);
    const fields = new Map<string, Datum>();
    for (const label of ["name", "default"]) {
      const read = cursor.child(label)?.read();
      if (read && "datum" in read) fields.set(label, read.datum);
      else if (read) this.#faults.set(cursor, (mistakes) => mistakes.addProblems(read.problems));
    }
    const marks = [...fields.values()].flatMap((field) =>
      [...levelsOf(field)].flatMap((level) => [...level.marks]),
    );
    for (const mark of marks) remembered(this.#readers, mark, () => new Set<Cursor>()).add(cursor);
    const value = this.#faults.has(cursor) ? undefined : this.#valueOf(cursor, fields.get("default"));
    fields.set("value", withMarks(value ?? { kind: "unknown", marks: NO_MARKS }, marks));
    return { kind: "struct", fields, marks: NO_MARKS };
  }

  #valueOf(cursor: Cursor, fallback: Datum | undefined): Datum | undefined {
    const mark = this.#variables.get(cursor);
    const name = cursor.text("name");
    if (!mark || name === undefined) return undefined;
    if (isSecret(cursor.child("name")?.shape().marks ?? NO_MARKS)) {
      const message = `${shownAddress(cursor)}.name is derived from a sensitive value, and would be shown and recorded`;
      this.#faults.set(cursor, (mistakes) => mistakes.add({ kind: "failure", message, at: cursor }));
      return undefined;
    }
    mark.name = name;
    const secret = mark.origin === "secret_env";
    const text = this.#lookup(name, secret);
    if (text === null) return fallback;
    if (text === undefined && !fallback) {
      const message = `${shownAddress(cursor)}: the environment variable ${name} is not set`;
      const hint = secret ? `Set ${name}.` : `Set ${name}, or give the #Env a default.`;
      this.#faults.set(cursor, (mistakes) =>
        mistakes.add({ kind: "failure", message, at: cursor, hint, isUnsetVariable: true }),
      );
    }
    const flag = cursor.child("sensitive")?.shape();
    const hidden = secret || (flag?.kind === "bool" && flag.value) || this.#marked.includes(name);
    const given = text ?? (fallback?.kind === "string" ? fallback.value : undefined);
    if (given !== undefined && hidden) {
      this.#secretValues.add(given);
      this.#secrets.set(mark, given);
    }
    if (secret) this.secretNames.add(name);
    else if (text !== undefined) {
      const variable = remembered(this.env, name, (): SetVariable => ({
        text,
        marks: new Set(),
        isSensitive: false,
      }));
      variable.marks.add(mark);
      variable.isSensitive ||= hidden;
    }
    // An empty default says that there is no secret, and what turns on that need not be hidden.
    const isAbsent = text === undefined && given === "" && !secret;
    const marks = hidden && !isAbsent ? new Set([SENSITIVE]) : NO_MARKS;
    const value: Datum | undefined =
      text === undefined ? fallback && withMarks(fallback, marks) : { kind: "string", value: text, marks };
    const problems = (value && cursor.child("value")?.check(withMarks(value, [mark]))) ?? [];
    if (problems.length > 0)
      this.#faults.set(cursor, (mistakes) => mistakes.addProblems(problems, () => hidden));
    return value;
  }
}

/**
 * Whether what a body states of a field has all the members that the node's value will have. A provider adds to
 * what it computes, and a block or an object has a null for each attribute that is not written.
 */
function isFinal(block: Block, label: string, stated: Datum): boolean {
  const attribute = block.attributes.get(label);
  if (stated.kind !== "list" && stated.kind !== "struct")
    return attribute?.computed !== true || attribute.optional;
  return attribute !== undefined && !attribute.computed && !attribute.nested && !hasObject(attribute.type);
}

function hasObject(type: Type): boolean {
  if (type.kind === "tuple") return type.elements.some(hasObject);
  return type.kind === "object" || ("element" in type && hasObject(type.element));
}

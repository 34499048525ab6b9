import { outcomeOf } from "../eval/comprehension.ts";
import { Place } from "../eval/cursor.ts";
import { describe } from "../eval/describe.ts";
import { OPTIONAL, PRESENT, type Presence, REQUIRED } from "../eval/expr.ts";
import type { Failure } from "../eval/failure.ts";
import { formatKey, type Key } from "../eval/key.ts";
import { LimitError, type Machine } from "../eval/machine.ts";
import { markSet } from "../eval/marks.ts";
import { presenceOf } from "../eval/members.ts";
import { choose, settle } from "../eval/operand.ts";
import { inExportOrder } from "../eval/order.ts";
import { declaredFields } from "../eval/struct.ts";
import { isGeneratedSchema } from "../eval/validate.ts";
import { ANY, kindNames, type Kinds } from "../eval/value.ts";
import type { Vertex } from "../eval/vertex.ts";
import type { Cursor, Mark } from "../host.ts";
import { braced, entriesText, type Entry, scalarText, sourceText } from "./text.ts";

export interface PrintOptions {
  /** Shows optional fields. */
  readonly optional?: boolean;
  /** Shows data alone, without definitions. */
  readonly concrete?: boolean;
  /** What to show in place of a value that carries these marks, if anything. */
  readonly mask?: (marks: ReadonlySet<Mark>) => string | undefined;
}

/**
 * A value as `cue eval` shows it: defaults applied, and what is not concrete as a constraint or as the expression
 * that was written. A slot shows its supplied value, or until then its body. Errors are for `validate` to find.
 */
export function printValue(cursor: Cursor, options: PrintOptions = {}): string {
  if (!(cursor instanceof Place)) throw new TypeError("not a cursor of this evaluator");
  const text = cursor.withVertex((machine, vertex) => new Printer(machine, options).value(vertex, 0));
  return text === "" ? "" : `${text}\n`;
}

class Printer {
  readonly #machine: Machine;
  readonly #options: PrintOptions;

  constructor(machine: Machine, options: PrintOptions) {
    this.#machine = machine;
    this.#options = options;
  }

  /** A struct at depth 0 has no braces. */
  value(named: Vertex, depth: number): string {
    const machine = this.#machine;
    if (depth > machine.limits.depth) {
      throw new LimitError(`values nest more than ${machine.limits.depth} levels deep`, named.span);
    }
    machine.step(named.span);
    // The first marks are those of the selections that led here.
    if (depth > 0) machine.marks = undefined;
    let vertex = settle(machine, named, named.span);
    const slot = vertex.type === "vertex" ? machine.slots?.of(vertex) : undefined;
    if (slot?.datum !== undefined) vertex = choose(machine, slot.value, named.span);
    if (vertex.type === "failure") return this.#written(named);
    machine.note(vertex.marks);
    const masked = this.#options.mask?.(markSet(machine.marks));
    if (masked !== undefined) return masked;

    const disjuncts = vertex.decision?.disjuncts ?? [];
    if (disjuncts.length > 0) {
      const defaults = disjuncts.filter(({ rank }) => rank === "default");
      const shown = (defaults.length > 0 ? defaults : disjuncts).map((each) =>
        this.value(each.vertex, depth + 1),
      );
      return shown.join(" | ");
    }
    if (vertex.isStruct) {
      const body = entriesText([...this.#unresolved(vertex), ...this.#fields(vertex, depth)]);
      return depth === 0 ? body : braced(body);
    }
    const isComputed = vertex.unknown && vertex.scalar === undefined && !vertex.isList;
    const text =
      vertex.failure !== undefined || isComputed ? this.#written(named) : this.#level(vertex, depth);
    const definitions = this.#fields(vertex, depth);
    if (definitions.length === 0) return text;
    const body = entriesText([{ value: text }, ...definitions]);
    return depth === 0 ? body : braced(body);
  }

  #level(vertex: Vertex, depth: number): string {
    if (vertex.scalar !== undefined) return scalarText(vertex.scalar);
    if (vertex.isList) {
      return `[${(vertex.members?.items ?? []).map((item) => this.value(item, depth + 1)).join(", ")}]`;
    }
    const constraints = vertex.constraints ?? [];
    const implied = constraints.reduce((kinds, constraint) => kinds & constraint.kinds, ANY);
    const parts = constraints.map((constraint) => describe(this.#machine, constraint));
    return [
      ...new Set(parts.length > 0 && implied === vertex.kinds ? parts : [kindsText(vertex.kinds), ...parts]),
    ].join(" & ");
  }

  #fields(vertex: Vertex, depth: number): Entry[] {
    const { concrete = false, optional = false } = this.#options;
    const isShown = (key: Key): boolean =>
      typeof key !== "object" || (!concrete && key.identifier.startsWith("#"));
    const shown = declaredFields(this.#machine, vertex).filter(
      (field) => isShown(field.label) && !isGeneratedSchema(field),
    );
    return inExportOrder(this.#machine, vertex, shown).flatMap((field) => {
      const presence = presenceOf(this.#machine, field);
      const suffix = suffixOf(presence, optional);
      if (suffix === undefined) return [];
      return [{ label: formatKey(field.label) + suffix, value: this.value(field, depth + 1) }];
    });
  }

  /** The parts of a struct that could not be evaluated, and so may add to it. */
  #unresolved(vertex: Vertex): Entry[] {
    const texts = (vertex.members?.guards ?? []).flatMap((guard) => {
      if (guard.type !== "clauses") return [];
      const { failure, branches } = outcomeOf(this.#machine, guard);
      const waits = failure !== undefined || branches.some(({ fate }) => fate === "doubtful");
      return waits ? [sourceText(guard.comprehension.at)] : [];
    });
    if (texts.length === 0 && vertex.failure !== undefined) texts.push(comment(vertex.failure));
    return [...new Set(texts)].map((value) => ({ value }));
  }

  #written({ conjuncts }: Vertex): string {
    const texts = conjuncts
      .filter(
        ({ guard }) =>
          guard === undefined || outcomeOf(this.#machine, guard).branches.some(({ fate }) => fate !== "dead"),
      )
      .map(({ expr }) => ({ isChoice: expr.kind === "or", text: sourceText(expr.at) }))
      // What the host or an attribute put there has no text of its own.
      .filter(({ text }) => text !== "" && text !== "_" && !text.startsWith("@"));
    const parts = texts.map(({ isChoice, text }) => (isChoice && texts.length > 1 ? `(${text})` : text));
    return [...new Set(parts)].join(" & ") || "_";
  }
}

function suffixOf(presence: Presence | Failure, optional: boolean): string | undefined {
  if (presence === PRESENT) return "";
  if (presence === REQUIRED) return "!";
  return presence === OPTIONAL && optional ? "?" : undefined;
}

function comment({ spans: [span] }: Failure): string {
  return span === undefined ? "// incomplete" : `// incomplete: ${sourceText(span).replace(/\n.*/s, "...")}`;
}

function kindsText(kinds: Kinds): string {
  if (kinds === ANY) return "_";
  const names = kindNames(kinds).map((name) =>
    name === "list" ? "[...]" : name === "struct" ? "{...}" : name,
  );
  const text = names.join(" | ").replace("int | float", "number");
  return text.includes("|") ? `(${text})` : text;
}

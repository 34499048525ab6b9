/**
 * The order in which fields are exported, which shows in the text that `json.Marshal` and the like produce.
 * Each struct literal orders its own fields. Literals written one after another follow each other. Those joined by
 * `&`, brought by one reference or written in different files say nothing of each other's fields. Ties go to the name
 * that sorts first.
 */
import type { SourceFile, Span } from "../syntax/source.ts";
import { append, appendBriefly } from "./append.ts";
import { outcomeOf } from "./comprehension.ts";
import type { Conjunct } from "./conjunct.ts";
import type { Body, Expr } from "./expr.ts";
import type { Key } from "./key.ts";
import { sharedWith } from "./link.ts";
import type { Machine } from "./machine.ts";
import { choose } from "./operand.ts";
import { declaredField, declaredFields } from "./struct.ts";
import { sortTopologically } from "./topological.ts";
import type { Vertex } from "./vertex.ts";

interface Literal {
  /** In the order written. */
  readonly labels: readonly Key[];
  readonly at: Span;
  readonly joined: boolean;
  readonly dynamic: boolean;
}

type Ranks = ReadonlyMap<Key, number>;

/** The start of a batch, which is joined or not; the start of a literal in a file; or a label. */
type Step = boolean | SourceFile | Key;

/** Large programs have many structs and few ways of putting them together. Each way is a path through this tree. */
class Arrangement {
  ranks: Ranks | undefined;
  readonly #next = new Map<Step, Arrangement>();

  after(step: Step): Arrangement {
    let next = this.#next.get(step);
    if (next === undefined) this.#next.set(step, (next = new Arrangement()));
    return next;
  }
}

const arrangements = new WeakMap<Machine, Arrangement>();

export function inExportOrder(
  machine: Machine,
  vertex: Vertex,
  fields: readonly Vertex[],
): readonly Vertex[] {
  if (fields.length < 2) return fields;
  const ranks = machine.unobserved(() => {
    const model = modelOf(machine, vertex);
    const literals = literalsOf(machine, model);
    return model === vertex && isAsWritten(fields, literals)
      ? undefined
      : ranksOf(machine, batchesOf(literals));
  });
  if (ranks === undefined) return fields;
  const places: (Vertex | undefined)[] = [];
  let beyond = ranks.size;
  fields.forEach((field) => (places[ranks.get(field.label) ?? beyond++] = field));
  return places.filter((field) => field !== undefined);
}

function isAsWritten(fields: readonly Vertex[], literals: readonly Literal[]): boolean {
  const only = literals.length === 1 ? literals[0] : undefined;
  if (only === undefined || only.joined) return false;
  const regular = only.labels.filter((label) => typeof label === "string");
  return fields.every(({ label }, index) => label === regular[index]);
}

function ranksOf(machine: Machine, batches: readonly (readonly Literal[])[]): Ranks {
  let known = arrangements.get(machine);
  if (known === undefined) arrangements.set(machine, (known = new Arrangement()));
  const found = batches.reduce(
    (before, batch) =>
      batch.reduce(
        (sofar, { labels, at }) => labels.reduce((step, label) => step.after(label), sofar.after(at.source)),
        before.after(isJoined(batch)),
      ),
    known,
  );
  return (found.ranks ??= new Map(orderOf(batches).map((label, rank) => [label, rank])));
}

/** A field that is nothing but a reference has the order of what it refers to, all the way down. */
function modelOf(machine: Machine, vertex: Vertex): Vertex {
  const { parent, label } = vertex;
  const above = parent === undefined || (vertex.inline && !parent.inline) ? parent : modelOf(machine, parent);
  const twin =
    above === parent || above === undefined
      ? vertex
      : typeof label === "number"
        ? above.members?.items?.[label]
        : declaredField(machine, above, label);
  const shared = sharedWith(machine, twin ?? vertex);
  const model = shared === vertex ? vertex : choose(machine, shared, vertex.span);
  return model.type === "vertex" && model.state === "done" ? model : vertex;
}

function isJoined(batch: readonly Literal[]): boolean {
  return batch.length > 1 || batch[0]?.joined === true;
}

function opensFile(batches: readonly (readonly Literal[])[], index: number): boolean {
  return batches[index]?.[0]?.at.source !== batches[index - 1]?.[0]?.at.source;
}

function orderOf(batches: readonly (readonly Literal[])[]): Key[] {
  const edges: (readonly [Key, Key])[] = [];
  const placedIn = new Map<Key, SourceFile>();
  let previous: readonly Key[] = [];
  for (const [index, batch] of batches.entries()) {
    if (opensFile(batches, index)) previous = [];
    const joined = isJoined(batch);
    const ends = batch.flatMap(({ labels, at }) => {
      let tails = previous;
      for (const label of new Set(labels)) {
        // A field that one file declares again keeps its first place, unless the literals are of equal standing.
        if (placedIn.get(label) === at.source && !joined) continue;
        placedIn.set(label, at.source);
        for (const tail of tails) if (tail !== label) edges.push([tail, label]);
        tails = [label];
      }
      return tails;
    });
    previous = [...new Set(ends)];
  }
  return sortTopologically([...placedIn.keys()], edges);
}

function batchesOf(literals: readonly Literal[]): Literal[][] {
  let samePlace: Literal[][] = [];
  for (const literal of inPosition(literals)) {
    const last = samePlace.at(-1);
    if (last?.[0]?.at === literal.at && !literal.dynamic) last.push(literal);
    else samePlace = appendBriefly(samePlace, [literal]);
  }
  let batches: Literal[][] = [];
  for (const batch of samePlace) {
    const last = batches.at(-1);
    if (
      last !== undefined &&
      isJoined(last) &&
      isJoined(batch) &&
      last[0]?.at.source === batch[0]?.at.source
    ) {
      for (const literal of batch) last.push(literal);
    } else batches = appendBriefly(batches, batch);
  }
  return batches;
}

/** Two are usual, and a sort costs more than all else that is done with them. */
function inPosition(literals: readonly Literal[]): readonly Literal[] {
  const [first, second] = literals;
  if (first === undefined || second === undefined) return literals;
  if (literals.length > 2) return literals.toSorted(byPosition);
  return byPosition(second, first) < 0 ? [second, first] : literals;
}

function byPosition(one: Literal, other: Literal): number {
  const [left, right] = [one.at, other.at];
  if (left.source === right.source)
    return left.start - right.start || Number(one.dynamic) - Number(other.dynamic);
  return left.source.name < right.source.name ? -1 : 1;
}

function literalsOf(machine: Machine, vertex: Vertex): Literal[] {
  const operands = operandsOf(vertex);
  let computed: ComputedLabels | undefined;
  let literals: Literal[] = [];
  const embedding =
    vertex.members?.literals.some(
      ({ expr, trail }) => trail === undefined && expr.kind === "struct" && expr.body().embeds,
    ) === true;
  const standings = embedding ? new Standings(machine, vertex) : undefined;
  for (const conjunct of vertex.members?.literals ?? []) {
    const { expr, trail } = conjunct;
    if (expr.kind !== "struct") continue;
    const body = expr.body();
    const dynamic = body.declarations.some(({ kind }) => kind === "dynamic");
    if (dynamic) computed ??= computedLabelsOf(machine, vertex);
    const joined = operands.has(expr.at) || (trail !== undefined && operands.has(trail.entry));
    for (let rounds = roundsOf(machine, conjunct); rounds > 0; rounds--) {
      const written = body.declarations.map((one) =>
        one.kind === "static"
          ? one.key
          : one.kind === "dynamic"
            ? computed?.get(one.value)?.pop()
            : undefined,
      );
      const labels = written.every(isKey) ? written : written.filter(isKey);
      if (labels.length === 0) continue;
      const at = trail?.entry ?? (body.embeds ? standings?.of(body, written) : undefined) ?? expr.at;
      literals = appendBriefly(literals, { labels, at, joined, dynamic });
    }
  }
  return literals;
}

/** Where the literals of one vertex stand among what they embed. */
class Standings {
  /** The order in which the fields were added. */
  readonly #ranks: Ranks;
  /** For each reference, the rank of the last field that it brought. */
  readonly #brought = new Map<Span, number>();

  constructor(machine: Machine, vertex: Vertex) {
    const fields = declaredFields(machine, vertex);
    this.#ranks = new Map(fields.map(({ label }, rank) => [label, rank]));
    fields.forEach(({ conjuncts }, rank) => {
      for (const { trail } of conjuncts) if (trail !== undefined) this.#brought.set(trail.entry, rank);
    });
  }

  /** At the declaration that gave the latest of the vertex's fields. A reference is followed after a field is added. */
  of({ declarations }: Body, labels: readonly (Key | undefined)[]): Span | undefined {
    let [latest, at]: [number, Span | undefined] = [0, undefined];
    for (const [index, one] of declarations.entries()) {
      const label = labels[index];
      const rank = label === undefined ? -1 : (this.#ranks.get(label) ?? -1);
      if (rank >= latest) [latest, at] = [rank, one.at];
    }
    for (const one of declarations) {
      if (one.kind !== "embed") continue;
      const rank = this.#brought.get(one.value.at) ?? -1;
      if (rank >= latest) [latest, at] = [rank, one.value.at];
    }
    return at;
  }
}

const isKey = (label: Key | undefined): label is Key => label !== undefined;

/** How often a literal was unified into its vertex. */
function roundsOf(machine: Machine, { guard }: Conjunct): number {
  if (guard === undefined) return 1;
  return outcomeOf(machine, guard).branches.filter(({ fate }) => fate === "taken").length;
}

/** By the value of a dynamic field, the labels that it came to have, last first. */
type ComputedLabels = ReadonlyMap<Expr, Key[]>;

/** To `cue` the rounds of a loop come in the order in which their fields were first added, by the loop or not. */
function computedLabelsOf(machine: Machine, vertex: Vertex): ComputedLabels {
  const computed = new Map<Expr, Key[]>();
  for (const { label, conjuncts } of declaredFields(machine, vertex).toReversed()) {
    for (const { expr, guard } of conjuncts)
      if (guard === undefined) computed.set(expr, append(computed.get(expr), label));
  }
  return computed;
}

/** Where the operands of `&` are, among a vertex's conjuncts and embeddings. */
function operandsOf(vertex: Vertex): Set<Span> {
  const operands = new Set<Span>();
  const visit = (expr: Expr): void => {
    if (expr.kind !== "and") return;
    for (const term of expr.terms) {
      operands.add(term.at);
      visit(term);
    }
  };
  for (const { expr } of vertex.place.conjuncts) visit(expr);
  for (const { expr } of vertex.members?.literals ?? []) {
    if (expr.kind !== "struct" || !expr.body().embeds) continue;
    for (const one of expr.body().declarations) if (one.kind === "embed") visit(one.value);
  }
  return operands;
}

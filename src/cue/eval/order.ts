/**
 * The order in which fields are exported, which shows in the text that `json.Marshal` and the like produce.
 * Each struct literal orders its own fields. Literals written one after another follow each other. Those joined by
 * `&`, or brought by one reference, say nothing of each other's fields. Ties go to the name that sorts first.
 */
import type { Span } from "../syntax/source.ts";
import { outcomeOf } from "./comprehension.ts";
import type { Conjunct } from "./conjunct.ts";
import type { Expr } from "./expr.ts";
import type { Key } from "./key.ts";
import { sharedWith } from "./link.ts";
import type { Machine } from "./machine.ts";
import { choose } from "./operand.ts";
import { declaredField, declaredFields } from "./struct.ts";
import { sortTopologically } from "./topological.ts";
import type { Vertex } from "./vertex.ts";

interface Literal {
  readonly labels: readonly Key[];
  readonly at: Span;
  readonly joined: boolean;
  readonly dynamic: boolean;
}

export function inExportOrder(
  machine: Machine,
  vertex: Vertex,
  fields: readonly Vertex[],
): readonly Vertex[] {
  if (fields.length < 2) return fields;
  const order = machine.unobserved(() => orderOf(machine, modelOf(machine, vertex)));
  const ranks = new Map(order.map((label, rank) => [label, rank]));
  const rankOf = ({ label }: Vertex): number => ranks.get(label) ?? ranks.size;
  return fields.toSorted((left, right) => rankOf(left) - rankOf(right));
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

function orderOf(machine: Machine, vertex: Vertex): Key[] {
  const labels = declaredFields(machine, vertex).map(({ label }) => label);
  const literals = literalsOf(machine, vertex, new Map(labels.map((label, rank) => [label, rank])));
  const [only] = literals;
  if (only !== undefined && literals.length === 1) return [...new Set(only.labels)];
  const edges: (readonly [Key, Key])[] = [];
  const owners = new Map<Key, Literal>();
  let previous: readonly Key[] = [];
  for (const batch of batchesOf(literals)) {
    const joined = batch.length > 1 || batch.some((literal) => literal.joined);
    const ends = batch.flatMap((literal) => {
      let tails = previous;
      for (const label of new Set(literal.labels)) {
        // A field that is declared again keeps its first place, unless the literals are of equal standing.
        if (owners.has(label) && !joined) continue;
        owners.set(label, literal);
        for (const tail of tails) if (tail !== label) edges.push([tail, label]);
        tails = [label];
      }
      return tails;
    });
    previous = [...new Set(ends)];
  }
  return sortTopologically([...owners.keys()], edges);
}

function batchesOf(literals: readonly Literal[]): Literal[][] {
  const samePlace: Literal[][] = [];
  for (const literal of literals.toSorted(byPosition)) {
    const last = samePlace.at(-1);
    if (last?.[0]?.at === literal.at && !literal.dynamic) last.push(literal);
    else samePlace.push([literal]);
  }
  const isJoined = (batch: readonly Literal[]): boolean => batch.length > 1 || batch[0]?.joined === true;
  const batches: Literal[][] = [];
  for (const batch of samePlace) {
    const last = batches.at(-1);
    if (last !== undefined && isJoined(last) && isJoined(batch)) last.push(...batch);
    else batches.push(batch);
  }
  return batches;
}

function byPosition({ at: left }: Literal, { at: right }: Literal): number {
  if (left.source === right.source) return left.start - right.start;
  return left.source.name < right.source.name ? -1 : 1;
}

function literalsOf(machine: Machine, vertex: Vertex, ranks: ReadonlyMap<Key, number>): Literal[] {
  const operands = operandsOf(vertex);
  const computed = vertex.members?.computedLabels;
  const literals: Literal[] = [];
  for (const conjunct of vertex.members?.literals ?? []) {
    const { expr, trail } = conjunct;
    if (expr.kind !== "struct") continue;
    for (const env of environmentsOf(machine, conjunct)) {
      const fields = expr.body().declarations.flatMap((declaration) => {
        const { at } = declaration;
        if (declaration.kind === "static") return [{ label: declaration.key, at, dynamic: false }];
        const label = declaration.kind === "dynamic" ? computed?.get(declaration)?.get(env) : undefined;
        return label === undefined ? [] : [{ label, at, dynamic: true }];
      });
      const rankOf = ({ label }: (typeof fields)[number]): number => ranks.get(label) ?? -1;
      const [first] = fields;
      if (first === undefined) continue;
      const last = fields.reduce(
        (latest, field) => (rankOf(field) >= rankOf(latest) ? field : latest),
        first,
      );
      literals.push({
        labels: fields.map(({ label }) => label),
        at: trail?.entry ?? last.at,
        joined: operands.has(expr.at) || (trail !== undefined && operands.has(trail.entry)),
        dynamic: fields.some(({ dynamic }) => dynamic),
      });
    }
  }
  return literals;
}

function environmentsOf(machine: Machine, { env, guard }: Conjunct): Conjunct["env"][] {
  if (guard === undefined) return [env];
  return outcomeOf(machine, guard).branches.flatMap((branch) =>
    branch.fate === "taken" ? [branch.env] : [],
  );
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
    for (const declaration of expr.body().declarations)
      if (declaration.kind === "embed") visit(declaration.value);
  }
  return operands;
}

/** Unifies list literals into a vertex. */
import { append } from "./append.ts";
import { runClauses } from "./comprehension.ts";
import { Conjunct, Env } from "./conjunct.ts";
import { type ListExpr, literal, PRESENT } from "./expr.ts";
import { conflict, type Failure } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { addKinds } from "./scalar.ts";
import { give } from "./struct.ts";
import { LIST, UNKNOWN } from "./value.ts";
import { membersOf, Vertex } from "./vertex.ts";

export function addList(
  machine: Machine,
  vertex: Vertex,
  conjunct: Conjunct,
  list: ListExpr,
): Failure | undefined {
  const elements: Conjunct[] = [];
  for (const element of list.elements) {
    if (element.kind !== "comprehension") {
      elements.push(conjunct.with(element));
      continue;
    }
    const { branches, failure, marks } = runClauses(machine, element, conjunct.env);
    machine.note(marks);
    if (failure !== undefined) return failure;
    if (branches.some(({ fate }) => fate === "doubtful")) {
      vertex.unknown = true;
      addKinds(vertex, LIST, list.at);
      return undefined;
    }
    for (const { env, marks, fate } of branches) {
      if (fate === "taken") elements.push(conjunct.with(element.body, env).conditional().marked(marks));
    }
  }
  if (!addKinds(vertex, LIST, list.at)) return undefined;
  if (!conjunct.cyclic && vertex.agenda !== undefined) vertex.agenda.grounded = true;
  addElements(machine, vertex, elements, list.rest && conjunct.with(list.rest), list);
  return undefined;
}

function addElements(
  machine: Machine,
  vertex: Vertex,
  elements: readonly Conjunct[],
  rest: Conjunct | undefined,
  { at }: ListExpr,
): void {
  const members = membersOf(vertex);
  if (members.items === undefined) members.rest = [];
  let items = (members.items ??= []);
  if (elements.length < items.length ? rest === undefined : elements.length > items.length && !members.rest) {
    const lengths = [items.length, elements.length].sort((left, right) => left - right).join(" and ");
    return vertex.fail(conflict(`incompatible list lengths (${lengths})`, vertex.at, at));
  }
  const known = items.length;
  while (items.length < elements.length) {
    machine.step(at);
    const item = new Vertex(vertex, items.length, vertex.inline);
    item.presence = PRESENT;
    items = members.items = append(items, item);
  }
  items.forEach((item, index) => {
    const conjunct = elements[index] ?? rest;
    if (conjunct === undefined) return;
    machine.step(at);
    if (conjunct === rest) item.templated = true;
    else if (!conjunct.cyclic) item.stated = true;
    give(machine, item, conjunct);
    for (const earlier of index < known ? [] : (members.rest ?? [])) {
      item.templated = true;
      give(machine, item, earlier);
    }
  });
  if (rest === undefined) members.rest = undefined;
  else members.rest &&= append(members.rest, rest);
}

/** Unified with an unknown, a closed list keeps its length, and an open one has none. */
export function finishList(machine: Machine, vertex: Vertex): void {
  const { members } = vertex;
  if (!vertex.unknown || members?.items === undefined) return;
  if (members.rest !== undefined) {
    members.items = undefined;
    return;
  }
  const env = new Env(undefined, vertex, undefined, false);
  const unknown = Conjunct.of(literal(UNKNOWN, vertex.at), env).marked(vertex.marks);
  for (const item of members.items) give(machine, item, unknown);
}

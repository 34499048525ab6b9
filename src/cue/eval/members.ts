/** Reads the members of a struct or list. */
import { allowsField, isDefined } from "./closedness.ts";
import { outcomeOf, presumeSilent } from "./comprehension.ts";
import { ABSENT, DOUBTFUL, OPTIONAL, PRESENT, type Presence, REQUIRED } from "./expr.ts";
import { circular, conflict, Failure, incomplete } from "./failure.ts";
import type { Span } from "../syntax/source.ts";
import { formatKey, type Key } from "./key.ts";
import type { Machine } from "./machine.ts";
import { awaitsFields, declaredField, declaredFields, fieldOf, possibleFields } from "./struct.ts";
import { closest } from "./suggestion.ts";
import { type Obstacle, UNKNOWN } from "./value.ts";
import type { Vertex } from "./vertex.ts";

/** Runs the comprehensions that declare a field, if nothing else does. Their marks are noted if it is not there. */
export function presenceOf(machine: Machine, field: Vertex): Presence | Failure {
  let { presence } = field;
  if (presence === PRESENT || field.conditions === undefined) return presence;
  let failed: Failure | undefined;
  for (const condition of field.conditions) {
    const { branches, failure } = outcomeOf(machine, condition.guard);
    failed ??= failure;
    if (condition.presence <= presence) continue;
    if (branches.some(({ fate }) => fate === "taken")) presence = condition.presence;
    else if (condition.presence !== OPTIONAL && branches.some(({ fate }) => fate === "doubtful"))
      presence = DOUBTFUL;
    if (presence === PRESENT) return presence;
  }
  for (const { guard } of field.conditions) machine.note(outcomeOf(machine, guard).marks);
  return failed ?? presence;
}

/** The vertex of a field, if there could be one. It need not be present. */
export function findField(machine: Machine, vertex: Vertex, key: Key): Vertex | undefined {
  const declared = declaredField(machine, vertex, key);
  const { agenda } = vertex;
  if (agenda === undefined || agenda.unified) {
    return declared ?? (awaitsFields(vertex) ? fieldOf(machine, vertex, key) : undefined);
  }
  agenda.run(machine, vertex, declared === undefined || presenceOf(machine, declared) !== PRESENT);
  // The field gets a vertex even if it is missing, so that whoever missed it can be told when it comes.
  const field = fieldOf(machine, vertex, key);
  agenda.noteRead(field);
  return field;
}

export function lookUp(machine: Machine, vertex: Vertex, key: Key, at: Span): Vertex | Obstacle {
  const field = findField(machine, vertex, key);
  const presence = field === undefined ? ABSENT : presenceOf(machine, field);
  if (field !== undefined && presence === PRESENT) return field;
  if (field !== undefined) {
    machine.depend(field);
    for (const condition of field.conditions ?? []) {
      if (condition.presence === PRESENT) presumeSilent(machine, condition.guard, field);
    }
    for (const { marks } of field.conjuncts) machine.note(marks);
  }
  machine.note(vertex.marks);
  if (presence instanceof Failure) return presence;
  if (presence === DOUBTFUL) return UNKNOWN;
  const name = formatKey(key);
  if (presence === REQUIRED) return incomplete(`required field missing: ${name}`, at).blaming(field);
  if (presence === OPTIONAL) return incomplete(`cannot reference optional field: ${name}`, at);
  if (vertex.failure !== undefined) return vertex.failure;
  if (vertex.state === "running" && vertex.members?.literals.length === 0) {
    machine.watch(vertex);
    return circular(vertex, at);
  }
  const settled = vertex.state === "done" && !vertex.tentative && typeof key === "string";
  const wanted = settled ? fieldOf(machine, vertex, key) : undefined;
  const closed =
    wanted !== undefined &&
    (!allowsField(machine, vertex, wanted) || (wanted.conjuncts.length === 0 && isDefined(vertex)));
  const names = (): string[] => declaredFields(machine, vertex).map(({ label }) => formatKey(label));
  return undefinedField(name, names, at, closed);
}

export function undefinedField(
  name: string,
  names: () => readonly string[],
  at: Span,
  closed = false,
): Failure {
  const failure = (closed ? conflict : incomplete)(`undefined field: ${name}`, at);
  failure.hint = () => {
    const meant = closest(name, names());
    return meant === undefined ? undefined : `did you mean ${meant}?`;
  };
  return failure;
}

export interface Listing {
  /** The elements, or the regular fields. */
  readonly members: readonly Vertex[];
  readonly doubtful: readonly Vertex[];
  /** An unknown may add fields of which not even the names are known. */
  readonly unfinished: boolean;
  readonly missing: readonly Vertex[];
  readonly failure: Failure | undefined;
}

export function listMembers(machine: Machine, vertex: Vertex, at: Span): Listing {
  if (vertex.state === "running") {
    vertex.agenda?.run(machine, vertex, true);
    machine.watch(vertex);
  }
  machine.note(vertex.marks);
  let failure = vertex.failure;
  if (vertex.tentative) failure ??= incomplete("unresolved disjunction", at);
  const items = vertex.members?.items;
  if (items !== undefined)
    return { members: items, doubtful: NONE, unfinished: false, missing: NONE, failure };
  const fields = possibleFields(machine, vertex);
  if (!fields.every(isPlainField)) return sortOut(machine, vertex, fields, failure);
  // A running vertex may still add to its own list.
  const members = vertex.state === "done" ? fields : fields.slice();
  return { members, doubtful: NONE, unfinished: awaitsFields(vertex), missing: NONE, failure };
}

const NONE: readonly Vertex[] = [];

function isPlainField({ label, presence }: Vertex): boolean {
  return presence === PRESENT && typeof label === "string";
}

function sortOut(
  machine: Machine,
  vertex: Vertex,
  fields: readonly Vertex[],
  known: Failure | undefined,
): Listing {
  const members: Vertex[] = [];
  const doubtful: Vertex[] = [];
  const missing: Vertex[] = [];
  let failure = known;
  for (const field of fields) {
    if (typeof field.label !== "string") continue;
    const presence = presenceOf(machine, field);
    if (presence instanceof Failure) failure ??= presence;
    else if (presence === DOUBTFUL) doubtful.push(field);
    else if (presence === REQUIRED) missing.push(field);
    else if (presence === PRESENT) {
      members.push(field);
      if (field.presence === PRESENT) continue;
      for (const { guard } of field.conditions ?? []) machine.note(outcomeOf(machine, guard).marks);
    }
  }
  return { members, doubtful, unfinished: awaitsFields(vertex), missing, failure };
}

export function isUnfinished({ doubtful, unfinished }: Listing): boolean {
  return unfinished || doubtful.length > 0;
}

/** Unifies struct literals into a vertex: hands each field its conjuncts, and applies patterns. */
import type { Agenda } from "./agenda.ts";
import { append } from "./append.ts";
import { noteLiteral } from "./closedness.ts";
import { Clauses, enter, outcomeOf } from "./comprehension.ts";
import { type Conjunct, Env } from "./conjunct.ts";
import {
  type Body,
  type Declaration,
  DOUBTFUL,
  literal,
  NOWHERE,
  OPTIONAL,
  type PatternField,
  PRESENT,
  type Presence,
  REQUIRED,
  structOf,
} from "./expr.ts";
import { inlineVertex } from "./expression.ts";
import { type Failure, incomplete } from "./failure.ts";
import type { Key } from "./key.ts";
import type { Machine } from "./machine.ts";
import { follow } from "./link.ts";
import { union } from "./marks.ts";
import { addKinds, admits, invalidRegexp } from "./scalar.ts";
import { embed, group } from "./scope.ts";
import { add } from "./unify.ts";
import { ANY, isScalar, STRING, STRUCT, UNKNOWN } from "./value.ts";
import { type Bulk, type Members, membersOf, type Pattern, Vertex } from "./vertex.ts";

/**
 * The fields of a struct in a comprehension are handed their conjuncts like any others, still guarded. So a
 * comprehension runs only when one of its fields is needed, and may read the rest of the struct it adds to.
 */
export function addStruct(machine: Machine, vertex: Vertex, written: Conjunct, body: Body): void {
  const members = membersOf(vertex);
  const env = new Env(written.env, vertex, written.trail, written.cyclic);
  const scope = body.embeds && body.grouped !== true ? group(written.scope) : written.scope;
  let conjunct = written.with(written.expr, env, scope);
  if (written.guard !== undefined) conjunct = conjunct.under(enter(written.guard, env));
  else if (body.isStruct) addKinds(vertex, STRUCT, written.expr.at);
  if (!written.cyclic && vertex.agenda !== undefined) vertex.agenda.grounded = true;
  members.literals = append(members.literals, conjunct);
  noteLiteral(machine, vertex, conjunct, body.open);
  const inBulk = body.index !== undefined && conjunct.guard === undefined;
  if (inBulk) addBulk(machine, vertex, body, conjunct);
  if (inBulk && (body.isData === true || body.index.size === body.declarations.length)) return;
  for (const declaration of body.declarations) {
    switch (declaration.kind) {
      case "static": {
        if (inBulk) break;
        const { key, presence, value } = declaration;
        const field = declare(machine, vertex, key, presence, conjunct.with(value));
        if (body.isData === true) field.labelMarks = union(field.labelMarks, conjunct.marks);
        break;
      }
      case "embed":
        nest(machine, vertex, conjunct, conjunct.with(declaration.value, env, embed(conjunct.scope, vertex)));
        break;
      case "comprehension": {
        const guard = new Clauses(declaration, conjunct.guard ?? env);
        members.guards = append(members.guards, guard);
        const yielded = conjunct.with(declaration.body, env, embed(conjunct.scope, vertex)).under(guard);
        nest(machine, vertex, conjunct, yielded.conditional());
        break;
      }
      default:
        add(machine, vertex, conjunct.with(declaration));
    }
  }
}

/** What the body of a comprehension embeds comes after the fields that are written around it, as in `cue`. */
function nest(machine: Machine, vertex: Vertex, outer: Conjunct, inner: Conjunct): void {
  if (outer.guard === undefined) add(machine, vertex, inner);
  else vertex.agenda?.queue(inner);
}

/** Settles whether it is a struct, where that was left to comprehensions and embeddings. */
export function finishStruct(machine: Machine, vertex: Vertex, agenda: Agenda): void {
  const literals = vertex.members?.literals ?? [];
  if (vertex.kinds === STRUCT || literals.length === 0) return;
  const undetermined = (vertex.kinds & STRUCT) !== 0 && !vertex.unknown && agenda.undecided === undefined;
  const unconstrained = undetermined && vertex.kinds === ANY && !agenda.top;
  if (unconstrained && literals.some(({ guard }) => guard === undefined)) {
    vertex.kinds = STRUCT;
    return;
  }
  for (const { expr, guard } of literals) {
    if (expr.kind !== "struct") continue;
    const body = expr.body();
    if (!(unconstrained || body.isStruct || (undetermined && suggestsStruct(body)))) continue;
    if (guard !== undefined) {
      const { branches, marks } = outcomeOf(machine, guard);
      machine.note(marks);
      if (!branches.some(({ fate }) => fate === "taken")) {
        vertex.unknown ||= branches.some(({ fate }) => fate === "doubtful");
        continue;
      }
    }
    addKinds(vertex, STRUCT, expr.at);
    return;
  }
}

/** Braces around a reference that led round a cycle, as in `a: {a}`, are an empty struct. */
export function finishBraces(machine: Machine, vertex: Vertex, agenda: Agenda, braced: Conjunct): void {
  const { kinds, members, failure, unknown } = vertex;
  if (!vertex.looped || agenda.undecided !== undefined || failure !== undefined || unknown) return;
  if ((members?.literals.length ?? 0) === 0 && (kinds === STRUCT || (kinds === ANY && !agenda.top)))
    add(machine, vertex, braced.with(structOf([], braced.expr.at)));
}

/** Whether it makes a struct of `_`. To `cue` a field in a comprehension does, even if that yields nothing. */
function suggestsStruct({ embeds, declarations }: Body): boolean {
  const isRegularField = (one: Declaration): boolean => one.kind === "static" && typeof one.key === "string";
  return (
    !embeds ||
    declarations.some(
      (one) =>
        one.kind === "comprehension" &&
        one.body.kind === "struct" &&
        one.body.body().declarations.some(isRegularField),
    )
  );
}

/** The vertex of a field, made on first request, whether or not anything declares it. */
export function fieldOf(machine: Machine, vertex: Vertex, key: Key): Vertex {
  const members = membersOf(vertex);
  return members.fields?.get(key) ?? newField(machine, vertex, members, key);
}

function newField(machine: Machine, vertex: Vertex, members: Members, key: Key): Vertex {
  const field = new Vertex(vertex, key, vertex.inline);
  machine.step(machine.at, 2);
  (members.fields ??= new Map<Key, Vertex>()).set(key, field);
  if (members.bulks !== undefined) for (const bulk of members.bulks) pull(machine, field, bulk);
  if (members.patterns !== undefined) for (const pattern of members.patterns) apply(machine, field, pattern);
  return field;
}

/** The vertex of a field that something declares, perhaps as optional or in a comprehension. */
export function declaredField(machine: Machine, vertex: Vertex, key: Key): Vertex | undefined {
  const { members } = vertex;
  const field = members?.fields?.get(key);
  if (field !== undefined || members?.unlisted === undefined) return field;
  for (const { body } of members.unlisted) {
    if (body.index?.has(key) === true) return newField(machine, vertex, members, key);
  }
  return undefined;
}

/** Every declared field, in order. */
export function declaredFields(machine: Machine, vertex: Vertex): readonly Vertex[] {
  const { members } = vertex;
  if (members?.unlisted === undefined) return members?.order ?? [];
  members.order = withBulks(machine, vertex, OPTIONAL);
  members.unlisted = members.possible = undefined;
  for (const field of members.order) field.listed = true;
  return members.order;
}

/** Like `declaredFields`, but may leave out fields that are only optional, which are most of a large schema. */
export function possibleFields(machine: Machine, vertex: Vertex): readonly Vertex[] {
  const { members } = vertex;
  if (members?.unlisted === undefined || vertex.state !== "done" || awaitsFields(vertex))
    return declaredFields(machine, vertex);
  return (members.possible ??= withBulks(machine, vertex, REQUIRED));
}

/** An unknown may add fields of which not even the names are known. */
export function awaitsFields({ members }: Vertex): boolean {
  return members?.patterns?.some(({ adds }) => adds) ?? false;
}

/** The order of fields with those of the bulks in their places: all that have a vertex, or the `least` presence. */
function withBulks(machine: Machine, vertex: Vertex, least: Presence): Vertex[] {
  const members = membersOf(vertex);
  const { order, unlisted = [] } = members;
  // An optional declaration gives a field its place, though another bulk may be what makes it present.
  for (const { body } of unlisted) {
    for (const one of body.declarations) {
      if (one.kind === "static" && one.presence >= least) fieldOf(machine, vertex, one.key);
    }
  }
  const fields = new Set<Vertex>();
  let taken = 0;
  for (const { body, after } of unlisted) {
    for (const field of order.slice(taken, after)) fields.add(field);
    taken = after;
    for (const one of body.declarations) {
      const field = one.kind === "static" ? members.fields?.get(one.key) : undefined;
      if (field !== undefined) fields.add(field);
    }
  }
  for (const field of order.slice(taken)) fields.add(field);
  return [...fields];
}

export function declare(
  machine: Machine,
  vertex: Vertex,
  key: Key,
  presence: Presence,
  conjunct: Conjunct,
  listed = true,
): Vertex {
  const field = fieldOf(machine, vertex, key);
  if (listed && !field.listed) {
    field.listed = true;
    const members = membersOf(vertex);
    members.order = append(members.order, field);
  }
  noteDeclaration(field, presence, conjunct);
  if (conjunct.guard !== undefined)
    field.conditions = append(field.conditions, { guard: conjunct.guard, presence });
  else if (presence > field.presence) field.presence = presence;
  give(machine, field, conjunct);
  return field;
}

function noteDeclaration(field: Vertex, presence: Presence, { cyclic }: Conjunct): void {
  if (presence !== PRESENT) field.templated = true;
  else if (!cyclic) field.stated = true;
}

/** Adds a conjunct to a member, undoing whatever was made of it before. */
export function give(machine: Machine, member: Vertex, conjunct: Conjunct): void {
  member.conjuncts = append(member.conjuncts, conjunct);
  if (member.state === "running") add(machine, member, conjunct);
  else if (member.state === "done" || member.readers !== undefined) {
    member.parent?.agenda?.noteAddition(member);
    machine.invalidate(member);
  }
}

function addBulk(machine: Machine, vertex: Vertex, body: Body, conjunct: Conjunct): void {
  const members = membersOf(vertex);
  const bulk = { body, conjunct, after: members.order.length };
  members.bulks = append(members.bulks, bulk);
  members.unlisted = append(members.unlisted, bulk);
  if (members.fields !== undefined) for (const field of members.fields.values()) pull(machine, field, bulk);
}

function pull(machine: Machine, field: Vertex, { body, conjunct }: Bulk): void {
  const declarations = body.index?.get(field.label);
  if (declarations === undefined) return;
  if (body.isData === true) field.labelMarks = union(field.labelMarks, conjunct.marks);
  for (const { presence, value } of declarations) {
    noteDeclaration(field, presence, conjunct);
    if (presence > field.presence) field.presence = presence;
    give(machine, field, conjunct.with(value));
  }
}

const anyName = (): boolean => true;

/** An unknown may be a struct with any fields, so each field is unified with an unknown too. */
export function addUnknown(machine: Machine, vertex: Vertex, conjunct: Conjunct): void {
  vertex.unknown = true;
  const pattern = { conjunct: unknownLike(conjunct), binds: false, adds: true, matches: anyName };
  if ((vertex.kinds & STRUCT) !== 0) install(machine, vertex, pattern);
}

function unknownLike(conjunct: Conjunct): Conjunct {
  return conjunct.with(literal(UNKNOWN, conjunct.expr.at)).under(undefined);
}

export function addPattern(
  machine: Machine,
  vertex: Vertex,
  conjunct: Conjunct,
  { constraint, binds, value }: PatternField,
  certain = true,
): Failure | undefined {
  let matches: Pattern["matches"] = anyName;
  let known = certain;
  const constant = constraint.kind === "literal" ? constraint.value : null;
  if (isScalar(constant) || constant.type !== "type" || (constant.kinds & STRING) === 0) {
    const names = follow(machine, inlineVertex(constraint, conjunct.env));
    if (!machine.force(names)) return incomplete("cyclic pattern constraint", constraint.at);
    machine.note(names.marks);
    if ((names.kinds & STRING) === 0) return undefined;
    const options = names.decision?.disjuncts.map((disjunct) => disjunct.vertex) ?? [names];
    if (names.failure !== undefined && certain) return names.failure;
    if (names.failure !== undefined || options.some((option) => option.unknown)) known = false;
    else matches = (name) => matchLabel(machine, options, name);
  }
  const member = conjunct.with(value).marked(machine.marks);
  return install(machine, vertex, {
    conjunct: known ? member : unknownLike(member),
    binds,
    adds: false,
    matches,
  });
}

/** An option that cannot be matched is an error, or a mistyped regexp would silently constrain nothing. */
function matchLabel(machine: Machine, options: readonly Vertex[], name: string): boolean | Failure {
  for (const option of options) {
    const verdict = admits(machine, option, name) || invalidRegexp(machine, option, name);
    if (verdict !== undefined) return verdict;
  }
  return false;
}

export function install(machine: Machine, vertex: Vertex, pattern: Pattern): undefined {
  const members: Members = membersOf(vertex);
  members.patterns = append(members.patterns, pattern);
  if (members.fields !== undefined)
    for (const field of members.fields.values()) apply(machine, field, pattern);
}

function apply(machine: Machine, field: Vertex, pattern: Pattern): void {
  const { label } = field;
  const { conjunct } = pattern;
  machine.step(conjunct.expr.at);
  const matched = typeof label === "string" && pattern.matches(label);
  if (matched === false) return;
  if (matched !== true) return refuse(machine, field, conjunct, matched);
  if (pattern.adds && field.presence < DOUBTFUL) field.presence = DOUBTFUL;
  if (pattern.apart === true) return;
  field.templated = true;
  if (!pattern.binds) return give(machine, field, conjunct);
  const env = conjunct.env.nested();
  env.element = field;
  env.label = field.name;
  give(machine, field, conjunct.with(conjunct.expr, env));
}

/** Fails the struct, or else the field, which in a large struct may be made when the struct is done. */
function refuse(machine: Machine, field: Vertex, conjunct: Conjunct, failure: Failure): void {
  const { message, spans } = failure;
  if (field.parent?.state === "running") field.parent.fail(failure);
  else give(machine, field, conjunct.with({ kind: "error", at: spans[0] ?? NOWHERE, message, fatal: true }));
}

/**
 * Which fields a closed struct allows. A field is allowed if, for every closing scope among the struct's literals,
 * one of the field's conjuncts lies in that scope or beside an embedding of it.
 */
import type { Span } from "../syntax/source.ts";
import { append } from "./append.ts";
import { type Guard, outcomeOf } from "./comprehension.ts";
import type { Conjunct } from "./conjunct.ts";
import { ABSENT, type Expr } from "./expr.ts";
import { Failure } from "./failure.ts";
import { formatKey, isDefinition, type Key } from "./key.ts";
import type { Machine } from "./machine.ts";
import { isInside, type Scope, supports, vouchForEachOther } from "./scope.ts";
import { declaredFields } from "./struct.ts";
import { closest } from "./suggestion.ts";
import { membersOf, type Vertex } from "./vertex.ts";

export interface Closer {
  readonly scope: Scope;
  readonly guard: Guard | undefined;
}

/** Walking up scopes is work too, and in a recursion most of it. */
const LINKS_IN_A_STEP = 128;

export function noteLiteral(machine: Machine, vertex: Vertex, conjunct: Conjunct, open: boolean): void {
  if (open) noteOpening(vertex, conjunct);
  if (conjunct.scope === undefined) return;
  const members = membersOf(vertex);
  const { guard } = conjunct;
  const closers = 1 + (members.closers?.length ?? 0) + (vertex.parent?.members?.closers?.length ?? 0);
  machine.step(conjunct.expr.at, Math.floor((conjunct.scope.depth * closers) / LINKS_IN_A_STEP));
  const close = (scope: Scope): void => {
    if (members.closers?.some((closer) => closer.scope === scope && closer.guard === undefined) === true)
      return;
    members.closers = append(members.closers, { scope, guard });
  };
  let embedded = false;
  for (let scope: Scope | undefined = conjunct.scope; scope !== undefined; scope = scope.up) {
    if (scope.kind === "definition" || (scope.kind === "close" && scope.vertex === vertex)) close(scope);
    else if (scope.kind === "group") embedded = true;
  }
  if (!embedded || vertex.detached) return;
  // A definition that a struct embeds closes that struct's own fields too, all the way down.
  const above = vertex.parent?.members?.items === undefined ? vertex.parent : undefined;
  for (const { scope, guard: condition } of above?.members?.closers ?? []) {
    if (scope.kind !== "definition" || condition !== undefined || !supports(conjunct.scope, scope)) continue;
    if (above?.members?.openings?.some((opening) => isInside(opening.scope, scope)) !== true) close(scope);
  }
}

/** Whether a struct is, or is part of, a definition, and has no `...`. */
export function isDefined(vertex: Vertex): boolean {
  if (vertex.members?.openings !== undefined || !vertex.isStruct) return false;
  for (let above: Vertex | undefined = vertex; above?.detached === false; above = above.parent) {
    if (isDefinition(above.label)) return true;
  }
  return false;
}

export function noteOpening(vertex: Vertex, conjunct: Conjunct): void {
  (membersOf(vertex).openings ??= []).push(conjunct);
}

function applies(machine: Machine, guard: Guard | undefined, ifInDoubt: boolean): boolean {
  if (guard === undefined) return true;
  const { branches, failure, marks } = outcomeOf(machine, guard);
  if (guard.type === "clauses" || guard.type === "entry") machine.note(marks);
  if (failure !== undefined) return ifInDoubt;
  return branches.some(({ fate }) => fate === "taken" || (ifInDoubt && fate === "doubtful"));
}

function isAllowedBy(
  machine: Machine,
  vertex: Vertex,
  field: Vertex | undefined,
  closer: Closer,
  hopeful: boolean,
): boolean {
  const { conjuncts = [], label } = field ?? {};
  const witnesses = conjuncts.length + (vertex.members?.openings?.length ?? 0);
  machine.step(machine.at, Math.floor((closer.scope.depth * witnesses) / LINKS_IN_A_STEP));
  const allows = ({ scope, guard }: Conjunct): boolean =>
    supports(scope, closer.scope) && applies(machine, guard, true);
  if (conjuncts.some(allows) || vertex.members?.openings?.some(allows) === true) return true;
  if (conjuncts.length > 1) {
    const declaring = (): (Scope | undefined)[] =>
      conjuncts.filter(({ guard }) => applies(machine, guard, true)).map(({ scope }) => scope);
    if (vouchForEachOther(declaring, closer.scope)) return true;
  }
  // A disjunction that is still to be decided, here or above, may bring the field.
  let step = label;
  for (let above: Vertex | undefined = vertex; hopeful && above?.tentative === true; above = above.parent) {
    if (above.failure !== undefined && above.members?.openings?.some(allows) === true) return true;
    const undecided = above.decision?.undecided ?? above.agenda?.undecided;
    if (undecided?.some(({ conjunct }) => allows(conjunct) && mayDeclare(conjunct.expr, step)) === true)
      return true;
    step = above.label;
  }
  return !applies(machine, closer.guard, false);
}

/** False if one can see without evaluating it that an expression has nothing to say of a member. */
function mayDeclare(expr: Expr, key: Key | undefined): boolean {
  switch (expr.kind) {
    case "literal":
      return false;
    case "or":
      return expr.options.some(({ value }) => mayDeclare(value, key));
    case "close":
      return mayDeclare(expr.value, key);
    case "struct": {
      const { open, declarations } = expr.body();
      return (
        open ||
        declarations.some((one) =>
          one.kind === "embed" ? mayDeclare(one.value, key) : one.kind !== "static" || one.key === key,
        )
      );
    }
    default:
      return true;
  }
}

function refuser(machine: Machine, vertex: Vertex, field?: Vertex): Closer | undefined {
  const closers = vertex.members?.closers;
  if (closers === undefined) return undefined;
  for (const closer of closers) {
    if (field !== undefined && isDeclaredIn(field, closer.scope)) continue;
    if (!isAllowedBy(machine, vertex, field, closer, true)) return closer;
  }
  return undefined;
}

/** The usual reason for which a field is allowed, and the quickest to find. */
function isDeclaredIn({ conjuncts }: Vertex, closing: Scope): boolean {
  for (const { scope, guard } of conjuncts) if (scope === closing && guard === undefined) return true;
  return false;
}

/** How many closing scopes would refuse a field, if no disjunction that is still undecided brought it. */
export function objections(machine: Machine, vertex: Vertex, field?: Vertex): number {
  return (
    vertex.members?.closers?.filter((closer) => !isAllowedBy(machine, vertex, field, closer, false)).length ??
    0
  );
}

/** Whether a field is allowed. With none: whether any new field would be. */
export function allowsField(machine: Machine, vertex: Vertex, field?: Vertex): boolean {
  return refuser(machine, vertex, field) === undefined;
}

/** The error for a field that its struct does not allow. */
export function checkAllowed(machine: Machine, field: Vertex): Failure | undefined {
  const { parent, label } = field;
  if (parent?.members?.closers === undefined || typeof label !== "string") return undefined;
  const closer = refuser(machine, parent, field);
  return closer && notAllowed(machine, parent, field, closer);
}

/** Where the field that brought a conjunct starts, which is at its label. */
function declarationOf(parent: Vertex, { expr: value }: Conjunct): Span {
  for (const { expr } of membersOf(parent).literals) {
    const declarations = expr.kind === "struct" ? expr.body().declarations : [];
    const found = declarations.find((one) => "value" in one && one.value === value);
    if (found !== undefined) return found.at;
  }
  return value.at;
}

function notAllowed(machine: Machine, parent: Vertex, field: Vertex, closer: Closer): Failure {
  const schemas = membersOf(parent).literals.filter(({ scope }) => supports(scope, closer.scope));
  const spans = [
    ...field.conjuncts.map((one) => declarationOf(parent, one)),
    ...schemas.map(({ expr }) => expr.at),
  ];
  const failure = new Failure("not-allowed", true, "field not allowed", spans).locate(field);
  failure.hint = () => {
    const allowed = declaredFields(machine, parent)
      .filter((other) => other.presence !== ABSENT && allowsField(machine, parent, other))
      .flatMap((other) => (typeof other.label === "string" ? [other.label] : []));
    const name = closest(field.name, allowed);
    return name === undefined ? undefined : `did you mean ${formatKey(name)}?`;
  };
  return failure;
}

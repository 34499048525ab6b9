/** Unifies fields whose labels are computed. */
import type { Span } from "../syntax/source.ts";
import type { Agenda } from "./agenda.ts";
import type { Branch } from "./comprehension.ts";
import type { Conjunct } from "./conjunct.ts";
import { describe } from "./describe.ts";
import { type DynamicField, type Expr, isReference, PRESENT } from "./expr.ts";
import { conflict, Failure } from "./failure.ts";
import { formatKey } from "./key.ts";
import type { Machine } from "./machine.ts";
import { union } from "./marks.ts";
import { probe } from "./probe.ts";
import { addKinds } from "./scalar.ts";
import { declare, declaredField, install } from "./struct.ts";
import { formatKinds, isObstacle, kindsOf, STRUCT } from "./value.ts";
import type { Vertex } from "./vertex.ts";

/** `branch` is the one that the field stands in, if that was not taken for certain. */
export function addDynamicField(
  machine: Machine,
  vertex: Vertex,
  conjunct: Conjunct,
  declaration: DynamicField,
  branch?: Branch,
): Failure | undefined {
  const { label, value } = declaration;
  const { env } = conjunct;
  const name = probe(machine, label, env, "dynamic field");
  const member = conjunct.with(value).under(branch, env, machine.marks);
  if (typeof name === "string") return addNamed(machine, vertex, name, member, declaration);
  if (branch?.fate === "dead") return undefined;
  if (isObstacle(name)) {
    if (name.type === "failure" && branch === undefined) return name;
    const doubt: Branch = { type: "branch", fate: "doubtful", env, marks: member.marks };
    return install(machine, vertex, {
      conjunct: member.under(doubt),
      binds: false,
      adds: true,
      apart: machine.slots?.isNewField(vertex, value),
      matches: couldSpell(label),
    });
  }
  if (typeof name === "bigint") return conflict("integer fields not supported", label.at);
  const found = `(invalid type ${formatKinds(kindsOf(name))})`;
  return conflict(() => `invalid index ${describe(machine, name)} ${found}`, label.at);
}

function addNamed(
  machine: Machine,
  vertex: Vertex,
  name: string,
  member: Conjunct,
  { label, presence }: DynamicField,
): Failure | undefined {
  const { agenda } = vertex;
  const { guard } = member;
  if (agenda !== undefined && guard === undefined && presence === PRESENT) {
    if (agenda.iterated && declaredField(machine, vertex, name)?.listed !== true) {
      return conflict(
        `adding field ${formatKey(name)} not allowed as field set was already referenced`,
        label.at,
      );
    }
    const refusal = isReference(label) ? checkChain(agenda, label.at) : undefined;
    if (refusal !== undefined) return refusal;
    addKinds(vertex, STRUCT, label.at);
  }
  const alive = guard?.type !== "branch" || guard.fate !== "dead";
  const field = declare(machine, vertex, name, presence, member, alive);
  if (alive) field.labelMarks = union(field.labelMarks, machine.marks);
  if (agenda !== undefined && namesSibling(label))
    (agenda.selfNamed ??= new Map<Vertex, Span>()).set(field, label.at);
  return undefined;
}

function namesSibling(label: Expr): boolean {
  if (label.kind === "interpolation") return label.parts.some(namesSibling);
  return label.kind === "select" ? namesSibling(label.target) : label.kind === "field" && label.up === 0;
}

/** The reference implementation leaves such a field out and says nothing. Any answer would differ from its, or be wrong. */
function checkChain({ read, selfNamed }: Agenda, at: Span): Failure | undefined {
  const earlier = read
    .map((field) => selfNamed?.get(field))
    .find((other) => other?.source === at.source && other.start < at.start);
  if (earlier === undefined) return undefined;
  const message = "a label cannot be computed from a field whose own label is computed from the same struct";
  const failure = new Failure("unsupported", true, message, [at, earlier]);
  failure.hint = () => "Compute the first label from a field outside the struct.";
  return failure;
}

/** The names that an unknown label could turn out to be, going by the text at its ends. */
function couldSpell(label: Expr): (name: string) => boolean {
  const textOf = (part: Expr | undefined): string =>
    part?.kind === "literal" && typeof part.value === "string" ? part.value : "";
  const parts = label.kind === "interpolation" ? label.parts : [];
  return (name) => name.startsWith(textOf(parts[0])) && name.endsWith(textOf(parts.at(-1)));
}

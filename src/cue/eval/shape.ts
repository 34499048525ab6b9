/** One level of a value, as the host sees it. */
import type { Openness, Shape } from "../host.ts";
import { checkAllowed } from "./closedness.ts";
import type { Conjunct } from "./conjunct.ts";
import { missingField } from "./data.ts";
import { datumOf } from "./datum.ts";
import { PRESENT, REQUIRED } from "./expr.ts";
import { type Failure, problemOf, problemsOf, shownPath } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { markSet } from "./marks.ts";
import { isUnfinished, listMembers, presenceOf } from "./members.ts";
import { isAmbiguous, settle } from "./operand.ts";
import { declaredField, possibleFields } from "./struct.ts";
import { checkLevel, isOpen, notConcrete } from "./validate.ts";
import { ANY, kindNames, type Kinds } from "./value.ts";
import type { Vertex } from "./vertex.ts";

export function unknownShape(machine: Machine, kinds: Kinds = ANY): Shape {
  return { kind: "unknown", kinds: kindNames(kinds), marks: markSet(machine.marks) };
}

export function failedShape(machine: Machine, failure: Failure): Shape {
  const marks = markSet(machine.marks);
  const { culprit } = failure.marked(machine.marks);
  if (failure.fatal || culprit === undefined)
    return { kind: "error", problems: problemsOf(machine, [failure]), marks };
  const field = shownPath(machine, referredField(machine, culprit) ?? culprit);
  return { kind: "open", openness: { why: "reference", field }, problem: problemOf(machine, failure), marks };
}

export function requiredShape(machine: Machine, field: Vertex): Shape {
  const problem = problemOf(machine, missingField(field));
  return { kind: "open", openness: { why: "required" }, problem, marks: markSet(machine.marks) };
}

/** `vertex` is computed, and its default has been chosen. */
export function shapeOf(machine: Machine, vertex: Vertex): Shape {
  machine.note(vertex.marks);
  const obstacle = checkLevel(machine, vertex, false);
  if (obstacle?.type === "failure") return failedShape(machine, obstacle);
  if (vertex.scalar !== undefined) return datumOf(vertex.scalar, markSet(machine.marks));
  if (isAmbiguous(vertex) || isOpen(vertex)) {
    const problem = problemOf(machine, notConcrete(machine, vertex));
    const marks = markSet(machine.marks);
    return { kind: "open", openness: opennessOf(machine, vertex), problem, marks };
  }
  if (!vertex.isStruct && !vertex.isList) return unknownShape(machine, vertex.kinds);
  const listing = listMembers(machine, vertex, vertex.span);
  const marks = markSet(machine.marks);
  if (vertex.isList) return { kind: "list", length: listing.members.length, marks };
  const fields =
    listing.missing.length === 0
      ? listing.members
      : possibleFields(machine, vertex).filter((field) => {
          const presence = presenceOf(machine, field);
          return typeof field.label === "string" && (presence === PRESENT || presence === REQUIRED);
        });
  return { kind: "struct", labels: fields.map(({ name }) => name), unfinished: isUnfinished(listing), marks };
}

/** A field's value, if that is one string literal and so needs no computing. */
export function statedText(machine: Machine, vertex: Vertex, label: string): string | undefined {
  const field = declaredField(machine, vertex, label);
  if (field?.presence !== PRESENT || field.conjuncts.length !== 1) return undefined;
  const expr = field.conjuncts[0]?.expr;
  if (expr?.kind !== "literal" || typeof expr.value !== "string") return undefined;
  return checkAllowed(machine, field) === undefined ? expr.value : undefined;
}

export function writtenLabels(
  machine: Machine,
  vertex: Vertex,
  isSchema: (file: string) => boolean,
): string[] {
  const isWritten = ({ expr }: Conjunct): boolean => !isSchema(expr.at.source.name);
  return possibleFields(machine, vertex)
    .filter(({ label, conjuncts }) => typeof label === "string" && conjuncts.some(isWritten))
    .map(({ name }) => name);
}

/** The farthest regular field that a value which is not concrete was taken from. */
function referredField(machine: Machine, vertex: Vertex): Vertex | undefined {
  let found: Vertex | undefined;
  const seen = new Set(vertex.origins);
  for (const origin of seen) {
    const source = settle(machine, origin, vertex.span);
    if (source.type === "failure" || !(isOpen(source) || isAmbiguous(source))) continue;
    if (origin.regular) found = origin;
    if (source.regular) found = source;
    for (const earlier of source.origins ?? []) seen.add(earlier);
  }
  return found;
}

function opennessOf(machine: Machine, vertex: Vertex): Openness {
  const referred = referredField(machine, vertex);
  if (referred !== undefined) return { why: "reference", field: shownPath(machine, referred) };
  const options = vertex.decision?.disjuncts.map((disjunct) => disjunct.vertex) ?? [];
  const isValue = (option: Vertex): boolean =>
    (option.scalar ?? null) !== null ||
    ((option.isStruct || option.isList) && listMembers(machine, option, vertex.span).members.length > 0);
  return {
    why:
      vertex.unsetTag || options.some((option) => option.unsetTag || isValue(option))
        ? "choice"
        : "constraint",
  };
}

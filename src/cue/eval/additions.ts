/** Finds the fields that a constraint gives to data which lacks them, where it was meant to test them. */
import type { Datum, Label } from "../host.ts";
import { NOWHERE } from "./expr.ts";
import { conflict, type Failure } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { listMembers } from "./members.ts";
import { settle } from "./operand.ts";
import type { Vertex } from "./vertex.ts";

/** `unified` is a constraint with `datum`. A default is no addition: it says what a missing field stands for. */
export function additions(
  machine: Machine,
  unified: Vertex,
  datum: Datum,
  isComplete: (path: readonly Label[]) => boolean,
  path: readonly Label[] = [],
): Failure[] {
  if (datum.kind !== "struct" && datum.kind !== "list") return [];
  return membersOf(machine, unified).flatMap((member) => {
    const label = member.label as Label;
    const given = datum.kind === "list" ? datum.items[Number(label)] : datum.fields.get(String(label));
    if (given) return additions(machine, member, given, isComplete, [...path, label]);
    if (!isComplete(path) || !isStated(machine, member)) return [];
    const failure = conflict("field is missing", ...member.conjuncts.map(({ expr }) => expr.at));
    return failure.locate(member);
  });
}

function membersOf(machine: Machine, vertex: Vertex): readonly Vertex[] {
  const value = settle(machine, vertex, NOWHERE);
  return value.type === "vertex" ? listMembers(machine, value, NOWHERE).members : [];
}

function isStated(machine: Machine, vertex: Vertex): boolean {
  const value = settle(machine, vertex, NOWHERE);
  if (value.type !== "vertex" || value.place.decision !== undefined || vertex.decision !== undefined)
    return false;
  return value.scalar !== undefined || membersOf(machine, value).some((member) => isStated(machine, member));
}

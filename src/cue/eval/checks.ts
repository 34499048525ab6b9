/** Runs validators, and ends the recursion of one whose schemas hold the validator itself. */
import type { Span } from "../syntax/source.ts";
import { countLap } from "./cycles.ts";
import { structuralCycle } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { presenceOf } from "./members.ts";
import { settle } from "./operand.ts";
import { sameScalar } from "./operators.ts";
import { PRESENT } from "./expr.ts";
import { possibleFields } from "./struct.ts";
import { type Concrete, isScalar, type Validator } from "./value.ts";
import { isWithin, type Vertex } from "./vertex.ts";

/** A value that is being held against a validator. */
export interface Check {
  readonly validator: Validator;
  readonly value: Concrete;
  /** The value unified with the schema that is being tried. */
  trial: Vertex | undefined;
}

export function check(
  machine: Machine,
  validator: Validator,
  value: Concrete,
): ReturnType<Validator["check"]> {
  const { checks } = machine;
  const { at, env } = validator;
  for (const earlier of checks) {
    if (earlier.validator.at !== at) continue;
    const isSame = earlier.validator.env === env;
    const isCopy = earlier.trial !== undefined && isWithin(env.vertex, earlier.trial);
    if (!(isSame || isCopy) || !looksAlike(machine, earlier.value, value, at)) continue;
    if (!isScalar(earlier.value)) countLap(earlier.value);
    // The check under way will give the verdict. A copy comes of a schema that holds the struct around the validator.
    return isSame || structuralCycle(at);
  }
  checks.push({ validator, value, trial: undefined });
  try {
    return validator.check(machine, value);
  } finally {
    checks.pop();
  }
}

/** Whether two values have the same data, whatever constrains them. */
function looksAlike(machine: Machine, left: Concrete, right: Concrete, at: Span): boolean {
  if (isScalar(left) || isScalar(right)) return isScalar(left) && isScalar(right) && sameScalar(left, right);
  machine.step(at);
  const [mine, theirs] = [left, right].map((named) => settle(machine, named, at));
  if (mine === theirs) return true;
  if (mine?.type !== "vertex" || theirs?.type !== "vertex") return mine?.type === theirs?.type;
  if (mine.scalar !== undefined && theirs.scalar !== undefined) return sameScalar(mine.scalar, theirs.scalar);
  const [members, others] = [dataOf(machine, mine), dataOf(machine, theirs)];
  return (
    mine.kinds === theirs.kinds &&
    members.length === others.length &&
    members.every((member, index) => {
      const other = mine.isList ? others[index] : others.find(({ label }) => label === member.label);
      return other !== undefined && looksAlike(machine, member, other, at);
    })
  );
}

function dataOf(machine: Machine, vertex: Vertex): readonly Vertex[] {
  return (
    vertex.members?.items ??
    possibleFields(machine, vertex).filter(
      (field) => typeof field.label === "string" && presenceOf(machine, field) === PRESENT,
    )
  );
}

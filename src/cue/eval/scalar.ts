/** Unifies kinds, scalars, bounds and validators. */
import { compareNumbers } from "../number/arithmetic.ts";
import { isNumeric, toInteger } from "../number/decimal.ts";
import type { Scalar } from "../stdlib/builtin.ts";
import { type Span, textOf } from "../syntax/source.ts";
import { append } from "./append.ts";
import { check } from "./checks.ts";
import { describe, describeScalar } from "./describe.ts";
import { sameConstraint } from "./equality.ts";
import { conflict, Failure } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { compare, order, sameScalar } from "./operators.ts";
import {
  type Bound,
  type Concrete,
  type Constraint,
  formatKinds,
  INT,
  isFailure,
  isScalar,
  type Kinds,
  kindsOf,
  type Obstacle,
} from "./value.ts";
import type { Vertex } from "./vertex.ts";

const LONGEST_QUOTE = 80;

export function addKinds(vertex: Vertex, kinds: Kinds, at: Span, scalar?: Scalar): boolean {
  const before = vertex.kinds;
  if ((before & kinds) === 0) {
    vertex.fail(mismatch(vertex, kinds, at, scalar));
    return false;
  }
  vertex.kinds = before & kinds;
  if (vertex.kinds !== before) vertex.at = at;
  return true;
}

// Failures are made in functions of their own: one that holds a closure allocates on every call.
function mismatch(vertex: Vertex, kinds: Kinds, at: Span, scalar: Scalar | undefined): Failure {
  const { kinds: before, at: beforeAt, scalar: held } = vertex;
  const values = (): string => `${shown(held, before, beforeAt)} and ${shown(scalar, kinds, at)}`;
  const types = (): string => `(mismatched types ${formatKinds(before)} and ${formatKinds(kinds)})`;
  return conflict(() => `conflicting values ${values()} ${types()}`, beforeAt, at);
}

export function differing(first: Scalar, second: Scalar, ...spans: Span[]): Failure {
  return conflict(
    () => `conflicting values ${describeScalar(first)} and ${describeScalar(second)}`,
    ...spans,
  );
}

/** A scalar as its value, anything else as it was written if that is short. */
function shown(scalar: Scalar | undefined, kinds: Kinds, at: Span): string {
  if (scalar !== undefined) return describeScalar(scalar);
  const text = textOf(at).replace(/([:,[{])\s+|\s+(?=[\]}])/g, "$1");
  const plain = text !== "" && text.length <= LONGEST_QUOTE && !text.includes("\n") && !text.includes("//");
  if (!plain) return formatKinds(kinds);
  return /^([^[{"]*|\[[^\]]*\]|"[^"]*"):/.test(text) ? `{${text}}` : text;
}

export function addScalar(vertex: Vertex, scalar: Scalar, at: Span): void {
  if (!addKinds(vertex, kindsOf(scalar), at, scalar)) return;
  const held = vertex.scalar;
  if (held === undefined) {
    vertex.scalar = scalar;
    vertex.at = at;
  } else if (!sameScalar(held, scalar)) vertex.fail(differing(scalar, held, vertex.at, at));
}

export function addConstraint(vertex: Vertex, constraint: Constraint, at: Span): void {
  if (!addKinds(vertex, constraint.kinds, at)) return;
  const constraints = vertex.constraints ?? [];
  if (constraints.some((held) => sameConstraint(held, constraint))) return;
  if (constraint.type === "bound" && sideOf(constraint) !== 0) {
    const rival = constraints.findIndex(
      (held) => held.type === "bound" && sideOf(held) === sideOf(constraint),
    );
    const held = constraints[rival];
    if (held?.type === "bound") {
      if (isTighter(constraint, held)) constraints[rival] = constraint;
      return;
    }
  }
  vertex.constraints = append(constraints, constraint);
}

/** 1 for a lower bound, -1 for an upper bound, 0 for any other. */
function sideOf({ operator }: Bound): number {
  return operator.startsWith(">") ? 1 : operator.startsWith("<") ? -1 : 0;
}

function isTighter(bound: Bound, other: Bound): boolean {
  const sign = (order(bound.limit, other.limit) ?? 0) * sideOf(bound);
  return sign > 0 || (sign === 0 && bound.operator.length === 1);
}

/** Holds a scalar against its constraints, or else the bounds against each other. */
export function checkScalar(machine: Machine, vertex: Vertex): void {
  const { constraints, scalar } = vertex;
  if (constraints === undefined || vertex.failure?.fatal === true) return;
  const obstacle =
    scalar === undefined ? checkRange(machine, vertex) : checkConstraints(machine, vertex, scalar);
  if (obstacle?.type === "failure") vertex.fail(obstacle);
  else if (obstacle !== undefined) vertex.unknown = true;
}

function checkRange(machine: Machine, vertex: Vertex): Failure | undefined {
  const bounds = vertex.constraints?.filter((constraint) => constraint.type === "bound") ?? [];
  const low = bounds.find((bound) => sideOf(bound) === 1);
  const high = bounds.find((bound) => sideOf(bound) === -1);
  if (low === undefined || high === undefined) return undefined;
  const strict = Number(low.operator === ">") + Number(high.operator === "<");
  const sign = order(low.limit, high.limit) ?? -1;
  const empty = sign > 0 || (sign === 0 && strict > 0);
  if (!empty && !(vertex.kinds === INT && holdsNoInteger(low, high))) return undefined;
  const kind =
    typeof low.limit === "string" ? "string" : low.limit instanceof Uint8Array ? "bytes" : "number";
  const bothBounds = (): string => `${describe(machine, high)} and ${describe(machine, low)}`;
  return conflict(() => `incompatible ${empty ? kind : "integer"} bounds ${bothBounds()}`, low.at, high.at);
}

function holdsNoInteger(low: Bound, high: Bound): boolean {
  if (!isScalar(low.limit) || !isNumeric(low.limit) || !isScalar(high.limit) || !isNumeric(high.limit))
    return false;
  const { limit } = low;
  let least = toInteger(limit);
  if (least !== undefined) least += low.operator === ">" ? 1n : 0n;
  else if (typeof limit !== "bigint") {
    least = limit.coefficient / 10n ** BigInt(-limit.exponent) + (limit.coefficient > 0n ? 1n : 0n);
  }
  return compareNumbers(least ?? 0n, high.limit) >= (high.operator === "<" ? 0 : 1);
}

/** Whether a scalar is an instance of a computed vertex that has no members. */
export function admits(machine: Machine, vertex: Vertex, scalar: Scalar): boolean {
  if ((vertex.kinds & kindsOf(scalar)) === 0) return false;
  if (vertex.scalar !== undefined) return sameScalar(vertex.scalar, scalar);
  return (
    vertex.constraints === undefined ||
    machine.uninterrupted(() => checkConstraints(machine, vertex, scalar)) === undefined
  );
}

/** Why a regular expression among the bounds of `vertex` cannot be matched against `text`. */
export function invalidRegexp(machine: Machine, vertex: Vertex, text: string): Failure | undefined {
  for (const bound of vertex.constraints ?? []) {
    if (bound.type !== "bound" || !bound.operator.endsWith("~")) continue;
    const verdict = compare(machine, bound.operator, text, bound.limit, undefined, bound.at);
    if (verdict instanceof Failure) return verdict;
  }
  return undefined;
}

/** The first constraint of `vertex` that `value` does not meet, or cannot yet be said to meet. */
export function checkConstraints(machine: Machine, vertex: Vertex, value: Concrete): Obstacle | undefined {
  let undetermined: Obstacle | undefined;
  for (const constraint of vertex.constraints ?? []) {
    if (constraint.type === "function") continue;
    const { at } = constraint;
    const verdict =
      constraint.type === "bound"
        ? compare(machine, constraint.operator, value, constraint.limit, undefined, at)
        : check(machine, constraint, value);
    if (verdict === true) continue;
    const message = (reason: string): string => {
      const fault = constraint.type === "bound" ? "out of bound" : "does not satisfy";
      return `invalid value ${describe(machine, value)} (${fault} ${describe(machine, constraint)})${reason}`;
    };
    if (verdict === false) return conflict(() => message(""), at, vertex.at);
    if (typeof verdict === "string") return conflict(() => message(`: ${verdict}`), at, vertex.at);
    if (!isFailure(verdict)) undetermined = verdict;
    else if (verdict.fatal) return verdict;
    else undetermined ??= new Failure(verdict.code, false, () => message(`: ${verdict.message}`), [at]);
  }
  return undetermined;
}

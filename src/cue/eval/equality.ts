/** Whether two values are the same, constraints and all. */
import type { Scalar } from "../stdlib/builtin.ts";
import { ABSENT, OPTIONAL, PRESENT, type Presence } from "./expr.ts";
import type { Conjunct } from "./conjunct.ts";
import { objections } from "./closedness.ts";
import type { Failure } from "./failure.ts";
import { follow } from "./link.ts";
import type { Machine } from "./machine.ts";
import { presenceOf } from "./members.ts";
import { sameScalar } from "./operators.ts";
import { declaredField, declaredFields, possibleFields } from "./struct.ts";
import { isGeneratedSchema, isOpen } from "./validate.ts";
import { type Constraint, isScalar, type Value } from "./value.ts";
import { INLINE, Vertex } from "./vertex.ts";

/** Optional fields may be recursive, so they are compared by value only this far down. */
const DEEPEST_OPTIONAL = 4;
const LONGEST_SAMPLE = 64;

function sameOperand(left: Value, right: Value): boolean {
  if (isScalar(left) && isScalar(right)) return sameScalar(left, right);
  return left === right;
}

export function sameConstraint(left: Constraint, right: Constraint): boolean {
  if (left.type === "bound") {
    return right.type === "bound" && left.operator === right.operator && sameOperand(left.limit, right.limit);
  }
  if (left.type === "function" || right.type !== "validator") return left === right;
  return left.name === right.name && samePairs(left.arguments, right.arguments, sameOperand);
}

function samePairs<T>(
  left: readonly T[],
  right: readonly T[],
  same: (left: T, right: T) => boolean,
): boolean {
  const theirs = right[Symbol.iterator]();
  return (
    left.length === right.length &&
    left.every((mine) => {
      const other = theirs.next();
      return other.done !== true && same(mine, other.value);
    })
  );
}

function sameSets<T>(left: readonly T[], right: readonly T[], same: (left: T, right: T) => boolean): boolean {
  return (
    left.every((mine) => right.some((other) => same(mine, other))) &&
    right.every((other) => left.some((mine) => same(mine, other)))
  );
}

function sameFailure(left: Failure | undefined, right: Failure | undefined): boolean {
  return left === right || (left !== undefined && right !== undefined && left.spans[0] === right.spans[0]);
}

/**
 * `finished`: no member will be added, so patterns, validators and the types of further elements do not count.
 * `defined`: nor does being closed. `loose`: defaults are applied, and only regular fields count.
 */
type Rigour = "strict" | "finished" | "defined" | "loose";

export function sameValue(machine: Machine, left: Vertex, right: Vertex, rigour: Rigour = "strict"): boolean {
  return new Comparison(machine, rigour).same(left, right);
}

/** Equal for equal values, and cheap: a scalar itself, or the names of a struct's fields with their scalars. */
export function fingerprintOf(machine: Machine, vertex: Vertex): unknown {
  const plain = ({ scalar }: Vertex): Scalar | undefined => (typeof scalar === "object" ? undefined : scalar);
  if (vertex.scalar !== undefined) return plain(vertex);
  const comparison = new Comparison(machine, "strict");
  return possibleFields(machine, vertex)
    .filter((field) => typeof field.label === "string" && presenceOf(machine, field) === PRESENT)
    .map((field) => `${field.name}:${String(plain(comparison.value(field))).slice(0, LONGEST_SAMPLE)}`)
    .sort()
    .join();
}

class Comparison {
  readonly #machine: Machine;
  readonly #loosely: boolean;
  readonly #strictly: boolean;
  readonly #heedsClosing: boolean;
  #optionalDepth = 0;
  #depth = 0;

  constructor(machine: Machine, rigour: Rigour) {
    this.#machine = machine;
    this.#loosely = rigour === "loose";
    this.#strictly = rigour === "strict";
    this.#heedsClosing = rigour === "strict" || rigour === "finished";
  }

  same(first: Vertex, second: Vertex): boolean {
    const [left, right] = [this.value(first), this.value(second)];
    if (left === right) return true;
    this.#machine.step(left.span);
    if (left.state !== "done" || right.state !== "done" || this.#depth > this.#machine.limits.depth)
      return false;
    if (left.failure?.fatal === true && right.failure?.fatal === true) return true;
    if (!sameFailure(left.failure, right.failure) || left.unknown !== right.unknown) return false;
    const [mine, theirs] = [left.decision?.disjuncts ?? [], right.decision?.disjuncts ?? []];
    if (mine.length > 0 || theirs.length > 0) {
      return sameSets(
        mine,
        theirs,
        (one, other) =>
          (one.rank === "default") === (other.rank === "default") && this.same(one.vertex, other.vertex),
      );
    }
    if (left.scalar !== undefined && right.scalar !== undefined) {
      if (!sameScalar(left.scalar, right.scalar)) return false;
      if (this.#loosely) return left.kinds === right.kinds;
    } else if (left.scalar !== right.scalar) return false;
    else if (!this.#sameConstraints(left, right)) return false;
    if (left.kinds !== right.kinds) return false;
    if (left.members === undefined && right.members === undefined) return true;
    this.#depth++;
    const same = this.#sameItems(left, right) && this.#sameFields(left, right);
    this.#depth--;
    return same;
  }

  #sameConstraints(left: Vertex, right: Vertex): boolean {
    if (!this.#strictly && !isOpen(left) && !isOpen(right)) return true;
    return sameSets(
      left.constraints ?? [],
      right.constraints ?? [],
      (one, other) =>
        sameConstraint(one, other) ||
        (one.type === "validator" && other.type === "validator" && one.at === other.at),
    );
  }

  value(named: Vertex): Vertex {
    const vertex = follow(this.#machine, named);
    if (!this.#machine.force(vertex)) return vertex;
    this.#machine.note(this.#loosely ? vertex.marks : undefined);
    const chosen =
      this.#loosely || vertex.decision?.disjuncts.length === 1 ? vertex.decision?.chosen : undefined;
    return chosen === undefined ? vertex : this.value(chosen);
  }

  #sameItems({ members: left }: Vertex, { members: right }: Vertex): boolean {
    if ((left?.items === undefined) !== (right?.items === undefined)) return false;
    if (!samePairs(left?.items ?? [], right?.items ?? [], (one, other) => this.same(one, other)))
      return false;
    if (this.#loosely) return true;
    if (left?.rest === undefined || right?.rest === undefined) return left?.rest === right?.rest;
    return !this.#strictly || this.#sameTemplates(left.rest, right.rest);
  }

  #sameFields(left: Vertex, right: Vertex): boolean {
    const machine = this.#machine;
    const [mine, theirs] = [this.#fields(left), this.#fields(right)];
    machine.step(left.span, mine.size + theirs.size);
    if (mine.size !== theirs.size) return false;
    for (const [field, presence] of mine) {
      const other = declaredField(machine, right, field.label);
      if (other === undefined || theirs.get(other) !== presence) return false;
      if (!left.tentative || typeof field.label !== "string") continue;
      if (objections(machine, left, field) !== objections(machine, right, other)) return false;
    }
    if (this.#heedsClosing && objections(machine, left) > 0 !== objections(machine, right) > 0) return false;
    if (this.#strictly) {
      const patterns = ({ members }: Vertex): Conjunct[] =>
        members?.patterns?.map(({ conjunct }) => conjunct) ?? [];
      if (
        !sameSets(
          patterns(left),
          patterns(right),
          (one, other) => one.expr === other.expr || this.#sameTemplates([one], [other]),
        )
      )
        return false;
    }
    for (const [field, presence] of mine) {
      const other = declaredField(machine, right, field.label) ?? field;
      if (
        !(presence === OPTIONAL || isGeneratedSchema(field)
          ? this.#sameTemplates(field.conjuncts, other.conjuncts)
          : this.same(field, other))
      )
        return false;
    }
    return true;
  }

  #fields(vertex: Vertex): Map<Vertex, Presence> {
    const fields = new Map<Vertex, Presence>();
    for (const field of declaredFields(this.#machine, vertex)) {
      const presence = presenceOf(this.#machine, field);
      if (typeof presence !== "number" || presence === ABSENT) continue;
      if (!this.#loosely || (presence === PRESENT && typeof field.label === "string"))
        fields.set(field, presence);
    }
    return fields;
  }

  /** Compares the constraints on members that are not there. */
  #sameTemplates(left: readonly Conjunct[], right: readonly Conjunct[]): boolean {
    if (sameSets(left, right, (one, other) => one.expr === other.expr)) return true;
    if (this.#optionalDepth >= DEEPEST_OPTIONAL) return false;
    const instantiate = (conjuncts: readonly Conjunct[]): Vertex => {
      const vertex = new Vertex(conjuncts[0]?.env.vertex, INLINE, true);
      vertex.conjuncts = [...conjuncts];
      return vertex;
    };
    this.#optionalDepth++;
    const same = this.same(instantiate(left), instantiate(right));
    this.#optionalDepth--;
    return same;
  }
}

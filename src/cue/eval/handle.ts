/** Lets a builtin look at, and hand back, values that are not concrete. */
import { type Data, Handle, isList, isStruct, type Result, type Strictness } from "../stdlib/builtin.ts";
import { allowsField } from "./closedness.ts";
import { attempt, sameData, toData, Withheld } from "./data.ts";
import { describe } from "./describe.ts";
import { sameValue } from "./equality.ts";
import { type Expr, listOf, literal, referenceTo, structOf } from "./expr.ts";
import { conflict, type Failure } from "./failure.ts";
import { follow } from "./link.ts";
import type { Machine } from "./machine.ts";
import { isUnfinished, listMembers, lookUp } from "./members.ts";
import { contents, isAmbiguous, settle } from "./operand.ts";
import { type Demand, judge } from "./validate.ts";
import { isFailure, isObstacle, isScalar, isVertex, type Site, UNKNOWN, type Value } from "./value.ts";
import { Vertex } from "./vertex.ts";
import type { Span } from "../syntax/source.ts";

export class ValueHandle extends Handle {
  readonly value: Value;
  readonly #machine: Machine;
  readonly #site: Site;

  constructor(machine: Machine, value: Value, site: Site) {
    super();
    this.#machine = machine;
    this.value = value;
    this.#site = site;
  }

  data(): Data {
    return toData(this.#machine, this.value, this.#site.env, this.#site.at);
  }

  dataIfConcrete(): Data | undefined {
    const outcome = attempt(() => [this.data()] as const);
    if (!("type" in outcome)) return outcome[0];
    if (outcome.type === "unknown" || outcome.fatal) throw new Withheld(outcome);
    return undefined;
  }

  elements(): readonly Handle[] | undefined {
    const list = this.#settled();
    if (list?.isList !== true) return undefined;
    return this.#members(list).map((item) => new ValueHandle(this.#machine, item, this.#site));
  }

  fieldCount(): number {
    const struct = contents(this.#machine, this.value, this.#site, "argument");
    if (isObstacle(struct)) throw new Withheld(struct);
    return isVertex(struct) ? this.#members(struct).length : 0;
  }

  isOpen(): boolean {
    const vertex = this.#settled();
    if (isVertex(this.value) && isAmbiguous(follow(this.#machine, this.value))) return true;
    if (vertex?.members === undefined) return false;
    return vertex.isList ? vertex.members?.rest !== undefined : allowsField(this.#machine, vertex);
  }

  equals(other: Handle): boolean {
    const [left, right] = [this.dataIfConcrete(), other.dataIfConcrete()];
    if (left !== undefined && right !== undefined) return sameData(left, right);
    const vertexOf = (handle: Handle): Vertex =>
      Vertex.inline(expressionOf(handle, this.#site.at), this.#site.env);
    return sameValue(this.#machine, vertexOf(this), vertexOf(other), "loose");
  }

  mismatch(value: Result, strictness: Strictness): string | undefined {
    const subject = value instanceof ValueHandle ? value.value : valueOf(value, this.#site);
    return mismatch(this.#machine, subject, this.value, strictness, this.#site)?.message;
  }

  apply(fields: ReadonlyMap<string, Result>, label: string): Data {
    const { env, at } = this.#site;
    const terms = [expressionOf(this, at), expressionOf(fields, at)];
    const struct = settle(this.#machine, Vertex.inline({ kind: "and", at, terms }, env), at);
    return toData(
      this.#machine,
      struct.type === "failure" ? struct : lookUp(this.#machine, struct, label, at),
      env,
      at,
    );
  }

  toString(): string {
    return describe(this.#machine, this.value);
  }

  #settled(): Vertex | undefined {
    const value = isVertex(this.value) ? settle(this.#machine, this.value, this.#site.at) : this.value;
    if (isObstacle(value)) throw new Withheld(value);
    if (!isVertex(value)) return undefined;
    this.#machine.note(value.marks);
    if (value.failure !== undefined) throw new Withheld(value.failure);
    if (value.unknown && value.scalar === undefined && !value.isList && !value.isStruct)
      throw new Withheld(UNKNOWN);
    return value;
  }

  #members(vertex: Vertex): readonly Vertex[] {
    const listing = listMembers(this.#machine, vertex, this.#site.at);
    const obstacle = listing.failure ?? (isUnfinished(listing) ? UNKNOWN : undefined);
    if (obstacle !== undefined) throw new Withheld(obstacle);
    return listing.members;
  }
}

export function valueOf(result: Result, { env, at }: Site): Value {
  if (result instanceof ValueHandle) return result.value;
  if (result instanceof Handle || isList(result) || isStruct(result))
    return Vertex.inline(expressionOf(result, at), env);
  return result;
}

export function expressionOf(result: Result, at: Span): Expr {
  if (result instanceof ValueHandle) return expressionFor(result.value, at);
  if (result instanceof Handle) return expressionOf(result.data(), at);
  if (isList(result))
    return listOf(
      result.map((item) => expressionOf(item, at)),
      at,
    );
  if (isStruct(result))
    return structOf(
      [...result].map(([name, field]) => [name, expressionOf(field, at)]),
      at,
    );
  return literal(result, at);
}

export function expressionFor(value: Value, at: Span): Expr {
  if (isVertex(value)) return referenceTo(value, at);
  if (!isScalar(value) && value.type === "failure") throw new Withheld(value);
  return literal(value, at);
}

/** A value's regular fields and elements, free of the closedness and validators that are about it. */
function snapshot(machine: Machine, value: Value, site: Site, depth: number): Expr {
  const { at } = site;
  const found =
    depth > machine.limits.depth
      ? conflict("structural cycle", at)
      : contents(machine, value, site, "argument");
  if (isScalar(found)) return literal(found, at);
  if (depth > 0 && isFailure(found) && found.fatal) throw new Withheld(found);
  if (!isVertex(found)) return expressionFor(found.type === "unknown" ? found : value, at);
  const listing = listMembers(machine, found, at);
  const obstacle = listing.failure ?? (isUnfinished(listing) ? UNKNOWN : undefined);
  if (obstacle !== undefined) throw new Withheld(obstacle);
  const copy = (member: Vertex): Expr => snapshot(machine, member, site, depth + 1);
  if (found.isList) return listOf(listing.members.map(copy), found.at);
  return structOf(
    listing.members.map((field) => [field.label, copy(field)]),
    found.at,
  );
}

/** Why `value` is no instance of `schema`. Throws `Withheld` if that turns on an unknown. */
export function mismatch(
  machine: Machine,
  value: Value,
  schema: Value,
  demand: Demand,
  site: Site,
): Failure | undefined {
  const { env, at } = site;
  if (!isScalar(schema) && schema.type === "failure") return schema;
  const terms = [snapshot(machine, value, site, 0), expressionFor(schema, at)];
  const both = Vertex.inline({ kind: "and", at, terms }, env);
  // Each level of a recursive schema is matched against less data, so following it is no cycle.
  both.conjuncts = both.conjuncts.map((conjunct) => conjunct.afresh());
  const check = machine.checks.at(-1);
  if (check !== undefined) check.trial = both;
  const { failure, doubtful, marks } = machine.uninterrupted(() => judge(machine, both, demand));
  machine.note(marks);
  if (doubtful && failure?.fatal !== true) throw new Withheld(UNKNOWN);
  return failure;
}

/** Converts between vertices and the plain data that comparisons and builtins work on. */
import { type Data, isList, isStruct } from "../stdlib/builtin.ts";
import type { Span } from "../syntax/source.ts";
import { checkAllowed } from "./closedness.ts";
import { Env } from "./conjunct.ts";
import { type Failure, incomplete } from "./failure.ts";
import { LimitError, type Machine } from "./machine.ts";
import { isUnfinished, listMembers } from "./members.ts";
import { contents } from "./operand.ts";
import { sameScalar } from "./operators.ts";
import { inExportOrder } from "./order.ts";
import { checkLevel } from "./validate.ts";
import { isObstacle, isScalar, isVertex, type Obstacle, UNKNOWN, type Value } from "./value.ts";
import type { Vertex } from "./vertex.ts";

/** Carries an obstacle out through code that knows only of data. */
export class Withheld extends Error {
  readonly obstacle: Obstacle;

  constructor(obstacle: Obstacle) {
    super("withheld");
    this.obstacle = obstacle;
  }
}

export function attempt<T>(action: () => T): T | Obstacle {
  try {
    return action();
  } catch (error) {
    if (error instanceof Withheld) return error.obstacle;
    throw error;
  }
}

export function missingField(field: Vertex): Failure {
  const spans = field.conjuncts.map(({ expr }) => expr.at);
  return incomplete("field is required but not present", ...spans)
    .locate(field)
    .blaming(field);
}

/** Throws `Withheld` unless the value is concrete throughout. `env` is where it is seen from. */
export function toData(machine: Machine, value: Value, env: Env | undefined, at: Span, depth = 0): Data {
  if (isScalar(value)) return value;
  if (isObstacle(value)) throw new Withheld(value);
  if (depth > machine.limits.depth)
    throw new LimitError(`values nest more than ${machine.limits.depth} levels deep`, at);
  const from = env ?? (isVertex(value) ? new Env(undefined, value, undefined, false) : undefined);
  const found =
    from === undefined
      ? incomplete("non-concrete value", at)
      : contents(machine, value, { env: from, at }, "data");
  if (isObstacle(found)) throw new Withheld(found);
  if (typeof found === "string" || found instanceof Uint8Array) machine.allocate(found.length, at);
  if (isScalar(found)) return found;
  const listing = listMembers(machine, found, at);
  const [missing] = listing.missing;
  const obstacle =
    listing.failure ?? checkLevel(machine, found, depth > 0) ?? (missing && missingField(missing));
  if (obstacle !== undefined) throw new Withheld(obstacle);
  machine.step(at, listing.members.length);
  // An unknown is reported only once all has been read, so that it carries the marks of all.
  let unknown = isUnfinished(listing);
  const read = (member: Vertex): Data => {
    const data =
      checkAllowed(machine, member) ?? attempt(() => [toData(machine, member, from, at, depth + 1)] as const);
    if (!("type" in data)) return data[0];
    if (data.type === "failure") throw new Withheld(data);
    unknown = true;
    return null;
  };
  const data = found.isList
    ? listing.members.map(read)
    : new Map(inExportOrder(machine, found, listing.members).map((field) => [field.name, read(field)]));
  if (unknown) throw new Withheld(UNKNOWN);
  return data;
}

/** Inside a list or struct `1` and `1.0` differ, as they do to `cue`. */
export function sameData(left: Data, right: Data): boolean {
  if (isList(left)) {
    return (
      isList(right) &&
      left.length === right.length &&
      left.every((item, index) => sameData(item, right[index] ?? null))
    );
  }
  if (isStruct(left)) {
    if (!isStruct(right) || left.size !== right.size) return false;
    return [...left].every(([name, field]) => right.has(name) && sameData(field, right.get(name) ?? null));
  }
  return !isList(right) && !isStruct(right) && sameScalar(left, right) && typeof left === typeof right;
}

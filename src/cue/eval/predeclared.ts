/** The names that every program has: the basic types, the sized numbers and the core builtins. */
import { divideIntegers } from "../number/arithmetic.ts";
import { NumberError } from "../number/decimal.ts";
import { parseNumber } from "../number/text.ts";
import type { Span } from "../syntax/source.ts";
import { wrongCount, wrongType } from "./calls.ts";
import { attempt, Withheld } from "./data.ts";
import { describe } from "./describe.ts";
import { type Expr, literal, referenceTo, TOP } from "./expr.ts";
import { conflict, incomplete } from "./failure.ts";
import { expressionFor, mismatch } from "./handle.ts";
import type { Machine } from "./machine.ts";
import { isUnfinished, listMembers } from "./members.ts";
import { concrete, settle, whole } from "./operand.ts";
import { boundOf } from "./operators.ts";
import {
  ANY,
  BOOL,
  BYTES,
  type Callable,
  type Concrete,
  type Expansion,
  FLOAT,
  FUNCTION,
  INT,
  isFailure,
  isObstacle,
  isVertex,
  LIST,
  NUMBER,
  type Obstacle,
  type Site,
  STRING,
  STRUCT,
  UNKNOWN,
  unknownOf,
  type Validator,
  type Value,
} from "./value.ts";
import type { Vertex } from "./vertex.ts";

const TYPES = new Map([
  ["bool", BOOL],
  ["int", INT],
  ["float", FLOAT],
  ["number", NUMBER],
  ["string", STRING],
  ["bytes", BYTES],
]);

const LARGEST_FLOATS = new Map([
  ["float32", "3.40282346638528859811704183484516925440e+38"],
  ["float64", "1.797693134862315708145274237317043567981e+308"],
]);

/** What a predeclared name means. Each may also be written with two underscores before it. */
export function predeclared(written: string, at: Span): Expr | undefined {
  const name = written.startsWith("__") ? written.slice(2) : written;
  // The reference implementation has this as a hint to its own evaluator. It constrains nothing.
  if (written === "__no_sharing") return literal(TOP, at);
  const kinds = TYPES.get(name);
  if (kinds !== undefined) return literal({ type: "type", kinds }, at);
  const callable = FUNCTIONS.get(name);
  if (callable !== undefined) return literal(callable, at);
  const largest = LARGEST_FLOATS.get(name);
  if (largest !== undefined) return range(NUMBER, `-${largest}`, largest, at);
  if (name === "uint") return range(INT, "0", undefined, at);
  if (name === "rune") return range(INT, "0", "0x10FFFF", at);
  const [, unsigned, bits] = /^(u?)int(8|16|32|64|128)$/.exec(name) ?? [];
  if (bits === undefined) return undefined;
  const least = unsigned === "" ? -(2n ** (BigInt(bits) - 1n)) : 0n;
  return range(INT, String(least), String(least + 2n ** BigInt(bits) - 1n), at);
}

function range(kinds: number, low: string, high: string | undefined, at: Span): Expr {
  const bound = (operator: ">=" | "<=", limit: string): Expr =>
    literal(boundOf(operator, parseNumber(limit), at), at);
  const terms = [literal({ type: "type", kinds }, at), bound(">=", low)];
  return { kind: "and", at, terms: high === undefined ? terms : [...terms, bound("<=", high)] };
}

type Body = (machine: Machine, site: Site, ...args: Value[]) => Value | Expansion;

/** The function takes as many arguments as `body` names. `body` may throw `Withheld`. */
function define(name: string, body: Body): [string, Callable] {
  const count = body.length - 2;
  const call: Callable["call"] = (machine, args, site) =>
    args.length === count
      ? attempt(() => body(machine, site, ...args))
      : wrongCount(name, args.length, count, site);
  return [name, { type: "function", kinds: FUNCTION, name, call }];
}

function length(machine: Machine, site: Site, argument: Value): Value {
  const value = whole(machine, argument, site, "argument", STRING | BYTES | LIST | STRUCT);
  if (isObstacle(value))
    return isFailure(value) ? value.within("error in call to len: ", site.at) : unknownOf(INT);
  if (typeof value === "string") return BigInt(Buffer.byteLength(value));
  if (value instanceof Uint8Array) return BigInt(value.length);
  if (!isVertex(value))
    return wrongType(machine, value, "(string|bytes|list|struct)", "argument 1 to len", site);
  const listing = listMembers(machine, value, site.at);
  return listing.failure ?? (isUnfinished(listing) ? unknownOf(INT) : BigInt(listing.members.length));
}

function elementsOf(machine: Machine, argument: Value, where: string, site: Site): readonly Vertex[] {
  const list = whole(machine, argument, site, "argument", LIST);
  if (isObstacle(list)) throw new Withheld(isFailure(list) ? list : UNKNOWN);
  if (!isVertex(list) || !list.isList) throw new Withheld(wrongType(machine, list, "list", where, site));
  const { members, failure } = listMembers(machine, list, site.at);
  if (failure !== undefined) throw new Withheld(failure);
  return members;
}

/** Whether a list is being made from the very value that needs it. That value is computed again afterwards. */
function isUnderWay(machine: Machine, list: Value, { at }: Site): boolean {
  const vertex = isVertex(list) ? settle(machine, list, at) : list;
  if (!isVertex(vertex) || vertex.state !== "running" || !vertex.detached || vertex.isList) return false;
  machine.watch(vertex);
  return true;
}

function and(machine: Machine, site: Site, list: Value): Expansion {
  const { at } = site;
  const items = isUnderWay(machine, list, site) ? [] : elementsOf(machine, list, "argument 1 to and", site);
  const terms = items.map((item) => referenceTo(item, at));
  return { type: "expansion", expr: { kind: "and", at, terms } };
}

function or(machine: Machine, site: Site, list: Value): Value | Expansion {
  const { at } = site;
  const items = elementsOf(machine, list, "argument 1 to or", site);
  if (items.length === 0) return incomplete("empty list in call to or", at);
  const options = items.map((item) => ({ value: referenceTo(item, at), preferred: false }));
  return { type: "expansion", expr: { kind: "or", at, options } };
}

function close(_machine: Machine, { at }: Site, struct: Value): Expansion {
  return { type: "expansion", expr: { kind: "close", at, value: expressionFor(struct, at) } };
}

function division(operation: "div" | "mod" | "quo" | "rem"): [string, Callable] {
  return define(operation, (machine, site, first, second) => {
    const operands = [first, second].map((argument, index) => {
      const value = concrete(machine, argument, site, "argument", INT);
      if (typeof value === "bigint" || isObstacle(value)) return value;
      return wrongType(machine, value, "int", `argument ${index + 1} to ${operation}`, site);
    });
    const [left, right] = operands;
    if (typeof left !== "bigint" || typeof right !== "bigint")
      return operands.find(isFailure) ?? unknownOf(INT);
    try {
      return divideIntegers(operation, left, right);
    } catch (error) {
      if (error instanceof NumberError) return conflict(error.message, site.at);
      throw error;
    }
  });
}

function customError(machine: Machine, site: Site, text: Value): Value {
  const value = concrete(machine, text, site, "argument");
  if (isObstacle(value) && !isFailure(value)) return UNKNOWN;
  if (typeof value !== "string" && !isFailure(value))
    return wrongType(machine, value, "string", "argument 1 to error", site);
  const failure = conflict(typeof value === "string" ? value : () => value.message, site.at);
  failure.custom = true;
  return failure;
}

function validator(
  name: string,
  args: readonly Value[],
  { env, at }: Site,
  check: (value: Concrete) => boolean | string | Obstacle,
): Validator {
  return {
    type: "validator",
    kinds: ANY,
    name,
    arguments: args,
    opens: true,
    env,
    at,
    check: (_machine, value) => attempt(() => check(value)),
  };
}

function matchN(machine: Machine, site: Site, count: Value, list: Value): Value {
  if (isObstacle(count)) return count;
  const schemas = elementsOf(machine, list, "argument 2 to matchN", site);
  return validator("matchN", [count, list], site, (value) => {
    const failures = schemas.map((schema) => mismatch(machine, value, schema, "required", site));
    const matched = BigInt(failures.filter((failure) => failure === undefined).length);
    if (mismatch(machine, matched, count, "errors", site) === undefined) return true;
    const waiting = failures.find((failure) => failure?.circular);
    if (waiting !== undefined) return waiting;
    const message = `${matched} matched, expected ${describe(machine, count)}`;
    // A schema that wants more of the value may match once the value has more.
    return failures.some((failure) => failure?.fatal === false) ? incomplete(message, site.at) : message;
  });
}

function matchIf(
  machine: Machine,
  site: Site,
  condition: Value,
  consequent: Value,
  alternative: Value,
): Value {
  return validator("matchIf", [condition, consequent, alternative], site, (value) => {
    const holds = mismatch(machine, value, condition, "required", site) === undefined;
    const failure = mismatch(machine, value, holds ? consequent : alternative, "required", site);
    return failure === undefined || (failure.fatal ? failure.message : failure);
  });
}

const FUNCTIONS = new Map([
  define("len", length),
  define("and", and),
  define("or", or),
  define("close", close),
  define("error", customError),
  define("matchN", matchN),
  define("matchIf", matchIf),
  ...(["div", "mod", "quo", "rem"] as const).map(division),
]);

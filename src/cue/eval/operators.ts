/** Arithmetic, comparison, logic and interpolation. */
import { isUtf8 } from "node:buffer";
import { add, compareNumbers, divide, multiply, negate, subtract } from "../number/arithmetic.ts";
import { isNumeric, NumberError } from "../number/decimal.ts";
import { BuiltinError, type Scalar } from "../stdlib/builtin.ts";
import { compareStrings } from "../stdlib/utf8.ts";
import type { Comparison } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";
import type { Env } from "./conjunct.ts";
import { attempt, sameData, toData } from "./data.ts";
import { describe } from "./describe.ts";
import type { Step } from "./expr.ts";
import { conflict, Failure, worse } from "./failure.ts";
import type { Machine } from "./machine.ts";
import { concrete, whole } from "./operand.ts";
import {
  ANY,
  BOOL,
  type Bound,
  BYTES,
  type Concrete,
  formatKinds,
  isFailure,
  isObstacle,
  isScalar,
  isVertex,
  type Kinds,
  kindsOf,
  LIST,
  NULL,
  NUMBER,
  type Obstacle,
  type Site,
  STRING,
  unknownOf,
  type Value,
} from "./value.ts";

const ARITHMETIC = { "+": add, "-": subtract, "*": multiply, "/": divide };

export function sameScalar(left: Scalar, right: Scalar): boolean {
  return left === right || (typeof left !== "string" && order(left, right) === 0);
}

/** Undefined unless both are numbers, both strings or both bytes. */
export function order(left: Concrete, right: Concrete): number | undefined {
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.compare(left, right);
  if (typeof left !== "string" || typeof right !== "string") return undefined;
  // CUE orders by UTF-8, which differs from JavaScript's order beyond the basic plane.
  if (/[\ud800-\udfff]/.test(left + right)) return compareStrings(left, right);
  return left < right ? -1 : left > right ? 1 : 0;
}

export function unary(machine: Machine, operator: "+" | "-" | "!", operand: Value, site: Site): Value {
  const kinds = operator === "!" ? BOOL : NUMBER;
  const value = concrete(machine, operand, site, operator, kinds);
  if (isObstacle(value)) return isFailure(value) ? value : unknownOf(kinds);
  if (operator === "!" && typeof value === "boolean") return !value;
  if (operator !== "!" && isNumeric(value)) return operator === "-" ? negate(value) : value;
  const type = formatKinds(kindsOf(value));
  return conflict(
    () => `invalid operation ${operator}${describe(machine, value)} (${operator} ${type})`,
    site.at,
  );
}

export function bound(machine: Machine, operator: Comparison, operand: Value, site: Site): Value {
  const equality = operator === "==" || operator === "!=";
  const comparable = equality ? ANY : NUMBER | STRING | BYTES;
  const wanted = operator.endsWith("~") ? STRING | BYTES : comparable;
  const limit = whole(machine, operand, site, operator, comparable);
  if (isObstacle(limit)) return isFailure(limit) ? limit : unknownOf(ANY);
  const own = kindsOf(limit);
  if ((own & wanted) === 0) {
    const value = (): string => `${describe(machine, limit)} (type ${formatKinds(own)})`;
    return conflict(() => `cannot use ${value()} for bound ${operator}`, site.at);
  }
  return boundOf(operator, limit, site.at);
}

export function boundOf(operator: Comparison, limit: Concrete, at: Span): Bound {
  const own = kindsOf(limit);
  const kinds = (own & NUMBER) !== 0 ? NUMBER : own === NULL && operator === "!=" ? ANY & ~NULL : own;
  return { type: "bound", kinds, operator, limit, at };
}

export function binary(
  machine: Machine,
  operator: Step["operator"],
  first: Value,
  second: Value,
  site: Site,
): Value {
  // Whether something is null does not depend on what is in it.
  const read =
    (operator === "==" || operator === "!=") && first !== null && second !== null ? whole : concrete;
  const left = read(machine, first, site, operator);
  const right = read(machine, second, site, operator);
  if (isFailure(left)) return isFailure(right) ? worse(left, right) : left;
  if (isFailure(right)) return right;
  if (isObstacle(left) || isObstacle(right))
    return unknownOf(resultKinds(operator, kindsOf(left), kindsOf(right)));
  switch (operator) {
    case "&&":
    case "||":
      if (typeof left !== "boolean" || typeof right !== "boolean") break;
      return operator === "&&" ? left && right : left || right;
    case "+":
    case "-":
    case "*":
    case "/":
      return calculate(machine, operator, left, right, site.at);
    default:
      return compare(machine, operator, left, right, site.env, site.at);
  }
  return invalidOperands(machine, operator, left, right, site.at);
}

function resultKinds(operator: Step["operator"], left: Kinds, right: Kinds): Kinds {
  if (operator === "-" || operator === "/") return NUMBER;
  if (operator === "*") return NUMBER | ((left | right) & (STRING | BYTES));
  if (operator !== "+") return BOOL;
  const numeric = (left & NUMBER) !== 0 && (right & NUMBER) !== 0;
  return (numeric ? NUMBER : 0) | (left & right & (STRING | BYTES)) || ANY;
}

function calculate(
  machine: Machine,
  operator: keyof typeof ARITHMETIC,
  left: Concrete,
  right: Concrete,
  at: Span,
): Value {
  if (isNumeric(left) && isNumeric(right)) {
    try {
      return ARITHMETIC[operator](left, right);
    } catch (error) {
      if (!(error instanceof NumberError)) throw error;
      return conflict(
        error.message.startsWith("failed") ? error.message : `failed arithmetic: ${error.message}`,
        at,
      );
    }
  }
  if (operator === "+" && isText(left) && isText(right) && typeof left === typeof right) {
    machine.allocate(left.length + right.length, at);
    return typeof left === "string" ? left + String(right) : Buffer.concat([left, Buffer.from(right)]);
  }
  const [text, count] = typeof left === "bigint" ? [right, left] : [left, right];
  if (operator === "*" && isText(text) && typeof count === "bigint") {
    if (count < 0n) return conflict("cannot convert negative number to uint64", at);
    const size = text.length * Number(count);
    machine.allocate(size, at);
    return typeof text === "string" ? text.repeat(size === 0 ? 0 : Number(count)) : Buffer.alloc(size, text);
  }
  for (const operand of [left, right]) {
    const obstacle = attempt(() => void toData(machine, operand, undefined, at));
    if (obstacle?.type === "failure") return obstacle;
  }
  if (kindsOf(text) === LIST && operator === "+" && kindsOf(count) === LIST) {
    return conflict(
      "Addition of lists is superseded by list.Concat; see https://cuelang.org/e/v0.11-list-arithmetic",
      at,
    );
  }
  if (kindsOf(text) === LIST && operator === "*" && typeof count === "bigint") {
    return conflict(
      "Multiplication of lists is superseded by list.Repeat; see https://cuelang.org/e/v0.11-list-arithmetic",
      at,
    );
  }
  return invalidOperands(machine, operator, left, right, at);
}

function isText(value: Concrete): value is string | Uint8Array {
  return typeof value === "string" || value instanceof Uint8Array;
}

export function compare(
  machine: Machine,
  operator: Comparison,
  left: Concrete,
  right: Concrete,
  env: Env | undefined,
  at: Span,
): boolean | Obstacle {
  if (operator === "==" || operator === "!=") {
    const equal = areEqual(machine, left, right, env, at);
    return typeof equal === "boolean" ? equal === (operator === "==") : equal;
  }
  if (operator === "=~" || operator === "!~") {
    if (typeof left !== "string" || !isText(right))
      return invalidOperands(machine, operator, left, right, at);
    const matched = match(
      machine,
      typeof right === "string" ? right : Buffer.from(right).toString(),
      left,
      at,
    );
    return typeof matched === "boolean" ? matched === (operator === "=~") : matched;
  }
  const sign = order(left, right);
  if (sign === undefined) return invalidOperands(machine, operator, left, right, at);
  return sign === 0 ? operator.endsWith("=") : sign < 0 === operator.startsWith("<");
}

function areEqual(
  machine: Machine,
  left: Concrete,
  right: Concrete,
  env: Env | undefined,
  at: Span,
): boolean | Obstacle {
  if (isScalar(left) && isScalar(right)) return sameScalar(left, right);
  if (!isVertex(left) || !isVertex(right) || left.kinds !== right.kinds) return false;
  const equal = attempt(() => sameData(toData(machine, left, env, at), toData(machine, right, env, at)));
  return typeof equal === "boolean" || equal.type === "failure" ? equal : unknownOf(BOOL);
}

function match(machine: Machine, pattern: string, subject: string | Uint8Array, at: Span): boolean | Failure {
  if (machine.matches === undefined) {
    return new Failure("unsupported", true, "regular expressions were not loaded for this expression", [at]);
  }
  machine.step(at, subject.length >>> 5);
  try {
    return machine.matches(pattern, subject);
  } catch (error) {
    if (!(error instanceof BuiltinError)) throw error;
    return conflict(`invalid regexp: ${error.message}`, at);
  }
}

function invalidOperands(
  machine: Machine,
  operator: string,
  left: Concrete,
  right: Concrete,
  at: Span,
): Failure {
  const types = `(type ${formatKinds(kindsOf(left))} and ${formatKinds(kindsOf(right))})`;
  const operands = (): string => `${describe(machine, left)} and ${describe(machine, right)}`;
  return conflict(() => `invalid operands ${operands()} to '${operator}' ${types}`, at);
}

/** Each run of bytes that are not UTF-8 becomes one replacement character. */
function textOfBytes(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  return isUtf8(bytes) ? text : text.replace(/\uFFFD+/g, "\uFFFD");
}

export function interpolate(machine: Machine, parts: readonly Value[], bytes: boolean, site: Site): Value {
  const pieces: (string | Uint8Array)[] = [];
  let failure: Failure | undefined;
  let size = 0;
  for (const part of parts) {
    const value = concrete(machine, part, site, "interpolation");
    if (isFailure(value)) failure = worse(failure, value);
    else if (value === null || isVertex(value)) {
      const found = (): string => `${describe(machine, value)} (type ${formatKinds(kindsOf(value))})`;
      failure = worse(
        failure,
        conflict(() => `cannot use ${found()} as type (bool|string|bytes|number)`),
      );
    } else if (!isObstacle(value)) {
      const piece = value instanceof Uint8Array ? (bytes ? value : textOfBytes(value)) : String(value);
      pieces.push(piece);
      size += piece.length;
    }
  }
  if (failure !== undefined) return failure.within("invalid interpolation: ", site.at);
  if (pieces.length < parts.length) return unknownOf(bytes ? BYTES : STRING);
  machine.allocate(size, site.at);
  return bytes ? Buffer.concat(pieces.map((piece) => Buffer.from(piece))) : pieces.join("");
}

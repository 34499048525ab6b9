/** What an expression evaluates to. Structs, lists and disjunctions are vertices; all else is here. */
import { Decimal } from "../number/decimal.ts";
import type { Kind, Scalar } from "../stdlib/builtin.ts";
import type { Comparison } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";
import type { Env } from "./conjunct.ts";
import type { Expr } from "./expr.ts";
import type { Failure } from "./failure.ts";
import type { Machine } from "./machine.ts";
import type { Vertex } from "./vertex.ts";

export type Value = Scalar | Vertex | Failure | Unknown | Type | Constraint;

/** A value that an operation can use: a scalar, or the vertex of a struct or list. */
export type Concrete = Scalar | Vertex;

/** Why an operation has no result. */
export type Obstacle = Failure | Unknown;

/** A set of kinds, one bit each. */
export type Kinds = number;

export const NULL = 1;
export const BOOL = 2;
export const INT = 4;
export const FLOAT = 8;
export const STRING = 16;
export const BYTES = 32;
export const LIST = 64;
export const STRUCT = 128;
export const FUNCTION = 256;
export const NUMBER = INT | FLOAT;
export const ANY = 511;

export const KINDS: Readonly<Record<Kind, Kinds>> = {
  null: NULL,
  bool: BOOL,
  int: INT,
  float: FLOAT,
  string: STRING,
  bytes: BYTES,
  list: LIST,
  struct: STRUCT,
};

/** A value that the host has yet to supply, or that turns on one. */
export interface Unknown {
  readonly type: "unknown";
  readonly kinds: Kinds;
}

export interface Type {
  readonly type: "type";
  readonly kinds: Kinds;
}

export type Constraint = Bound | Validator | Callable;

export interface Bound {
  readonly type: "bound";
  readonly kinds: Kinds;
  readonly operator: Comparison;
  readonly limit: Concrete;
  readonly at: Span;
}

export interface Validator extends Site {
  readonly type: "validator";
  readonly kinds: Kinds;
  readonly name: string;
  readonly arguments: readonly Value[];
  /** It holds schemas that may name any field, so a definition that has it is not closed by it. */
  readonly opens: boolean;
  /** True if the value passes; a string says why it does not. */
  check(machine: Machine, value: Concrete): boolean | string | Obstacle;
}

export interface Callable {
  readonly type: "function";
  readonly kinds: Kinds;
  readonly name: string;
  call(machine: Machine, args: readonly Value[], site: Site): Value | Expansion;
  /** The validator that the bare name stands for, if any. */
  bare?(site: Site): Validator;
}

/** The result of a function such as `and`, which stands for an expression over its arguments. */
export interface Expansion {
  readonly type: "expansion";
  readonly expr: Expr;
}

/** Where an operation is written, and in which instance of the structs around it. */
export interface Site {
  readonly env: Env;
  readonly at: Span;
}

export const UNKNOWN: Unknown = { type: "unknown", kinds: ANY };

export function unknownOf(kinds: Kinds): Unknown {
  return { type: "unknown", kinds };
}

export function isScalar(value: Value | Expansion): value is Scalar {
  return (
    typeof value !== "object" || value === null || value instanceof Decimal || value instanceof Uint8Array
  );
}

export function isVertex(value: Value): value is Vertex {
  return !isScalar(value) && value.type === "vertex";
}

export function isExpansion(value: Value | Expansion): value is Expansion {
  return !isScalar(value) && value.type === "expansion";
}

export function isFailure(value: Value): value is Failure {
  return !isScalar(value) && value.type === "failure";
}

export function isObstacle(value: Value): value is Obstacle {
  return !isScalar(value) && (value.type === "failure" || value.type === "unknown");
}

export function kindsOf(value: Exclude<Value, Failure>): Kinds {
  if (typeof value === "string") return STRING;
  if (typeof value === "bigint") return INT;
  if (typeof value === "boolean") return BOOL;
  if (value === null) return NULL;
  if (value instanceof Decimal) return FLOAT;
  return value instanceof Uint8Array ? BYTES : value.kinds;
}

export function kindNames(kinds: Kinds): Kind[] {
  const all = ["null", "bool", "int", "float", "string", "bytes", "list", "struct"] as const;
  return all.filter((name) => (kinds & KINDS[name]) !== 0);
}

export function formatKinds(kinds: Kinds): string {
  if (kinds === ANY) return "_";
  if (kinds === FUNCTION) return "func";
  const names = kindNames(kinds).join("|").replace("int|float", "number");
  return names.includes("|") ? `(${names})` : names;
}

/** Compiled expressions: names are resolved, parentheses are gone, and chains of `&` and `|` are flat. */
import type { Scalar } from "../stdlib/builtin.ts";
import type { BinaryOperator, Comparison } from "../syntax/ast.ts";
import { SourceFile, type Span } from "../syntax/source.ts";
import type { Key, Name } from "./key.ts";
import type { Node } from "../syntax/walk.ts";
import type { Marks } from "./marks.ts";
import { ANY, type Constraint, type Type, type Unknown } from "./value.ts";
import type { Vertex } from "./vertex.ts";

export type Expr = Literal | Reference | Computation | Structural;

type Of<Kind extends string, Parts> = {
  readonly kind: Kind;
  readonly at: Span;
  /** It is all that a struct literal holds, and stands for that literal. */
  readonly braced?: true;
} & Readonly<Parts>;

export type Literal = Of<"literal", { value: Scalar | Type | Unknown | Constraint }>;

/** `up` counts environments outwards from the one that the expression is evaluated in. */
export type Reference =
  | Of<"field", { up: number; key: Key }>
  /** The alias of a field whose label is computed, in the environment `up`. */
  | Of<"computedField", { up: number; label: () => Expr }>
  | Of<"let", { up: number; name: Name; value: () => Expr }>
  /** The element of a `for`. */
  | Of<"element", { up: number }>
  /** The alias of a value. */
  | Of<"self", { up: number }>
  | Of<"vertex", { vertex: Vertex }>
  | Of<"select", { target: Expr; key: Key }>
  | Of<"index", { target: Expr; index: Expr }>;

export type Computation =
  /** The key of a `for`, or the label that matched a pattern. */
  | Of<"label", { up: number }>
  | Of<"error", { message: string; fatal: boolean }>
  | Of<"unary", { operator: "+" | "-" | "!"; operand: Expr }>
  | Of<"bound", { operator: Comparison; operand: Expr }>
  | Of<"binary", { first: Expr; steps: readonly Step[] }>
  /** `operand != _|_`, or with `negated` `operand == _|_`. */
  | Of<"exists", { operand: Expr; negated: boolean }>
  | Of<"interpolation", { bytes: boolean; parts: readonly Expr[] }>
  | Of<"slice", { target: Expr; low: Expr | undefined; high: Expr | undefined }>
  | Of<"call", { callee: Expr; arguments: readonly Expr[] }>;

export interface Step {
  readonly operator: Exclude<BinaryOperator, "|" | "&">;
  readonly operand: Expr;
}

/** These have a meaning only as conjuncts of a vertex. */
export type Structural =
  | StructExpr
  | ListExpr
  | Disjunction
  | DynamicField
  | PatternField
  | Of<"and", { terms: readonly Expr[] }>
  | Of<"close", { value: Expr }>
  /** Opens the scope of a value alias. */
  | Of<"aliased", { value: Expr }>
  | Of<"marked", { marks: Marks; value: Expr }>
  | Of<"unsetTag", object>;

export type StructExpr = Of<"struct", { body: () => Body }>;

export type ListExpr = Of<"list", { elements: readonly (Expr | Comprehension)[]; rest: Expr | undefined }>;

export type Disjunction = Of<"or", { options: readonly Option[] }>;

export interface Option {
  readonly value: Expr;
  readonly preferred: boolean;
}

export type DynamicField = Of<"dynamic", { label: Expr; presence: Presence; value: Expr }>;

/** With `binds`, the value has an environment of its own that holds the label. */
export type PatternField = Of<"pattern", { constraint: Expr; binds: boolean; value: Expr }>;

export type StaticField = Of<"static", { key: Key; presence: Presence; value: Expr }>;

export type Comprehension = Of<"comprehension", { clauses: readonly Clause[]; body: Expr }>;

export type Clause =
  | { readonly kind: "for"; readonly source: Expr; readonly keyed: boolean }
  | { readonly kind: "if"; readonly condition: Expr }
  | { readonly kind: "let" };

export type Declaration =
  | StaticField
  | DynamicField
  | PatternField
  | Comprehension
  | Of<"embed", { value: Expr }>;

export interface Body {
  readonly declarations: readonly Declaration[];
  /** It has an embedding or a comprehension. */
  readonly embeds: boolean;
  /** It is one of several files, which share one group of embeddings. */
  readonly grouped?: boolean;
  /** No program wrote it, so its labels come from wherever the struct does. */
  readonly isData?: boolean;
  /** It has `...`. */
  readonly open: boolean;
  /** False if it may yet turn out to be a scalar or list with definitions attached. */
  readonly isStruct: boolean;
  /** The fields of a large struct, which are then given vertices only as they are looked up. */
  readonly index: Pick<ReadonlyMap<Key, readonly StaticField[]>, "size" | "has" | "get"> | undefined;
}

/** How surely a field is there. Of two declarations the greater wins. */
export type Presence = 0 | 1 | 2 | 3 | 4;
export const ABSENT = 0;
export const OPTIONAL = 1;
export const REQUIRED = 2;
/** Whether it is there turns on an unknown. */
export const DOUBTFUL = 3;
export const PRESENT = 4;

/** The span of what was written in no file. */
export const NOWHERE: Span = { source: new SourceFile("", ""), start: 0, end: 0 };

export const TOP: Type = { type: "type", kinds: ANY };

/** What they were compiled from, where that is a piece of syntax. */
export function syntaxOf(expressions: readonly Expr[]): Node[] {
  return expressions.map(({ at }) => at).filter((span): span is Node => "kind" in span);
}

export function literal(value: Literal["value"], at: Span): Literal {
  return { kind: "literal", at, value };
}

export function referenceTo(vertex: Vertex, at: Span): Expr {
  return { kind: "vertex", at, vertex };
}

/** A struct that no program wrote. */
export function structOf(fields: Iterable<readonly [Key, Expr]>, at: Span): Expr {
  const declarations: StaticField[] = [];
  for (const [key, value] of fields) declarations.push({ kind: "static", at, key, presence: PRESENT, value });
  const body = {
    declarations,
    embeds: false,
    open: false,
    isStruct: true,
    isData: true,
    index: undefined,
  };
  return { kind: "struct", at, body: () => body };
}

export function listOf(elements: readonly Expr[], at: Span): Expr {
  return { kind: "list", at, elements, rest: undefined };
}

export function isReference(expr: Expr): expr is Reference {
  switch (expr.kind) {
    case "field":
    case "computedField":
    case "let":
    case "element":
    case "self":
    case "vertex":
    case "select":
    case "index":
      return true;
    default:
      return false;
  }
}

/** Whether one can see without evaluating it that it has, or may have, members. */
export function isComposite(expr: Expr): boolean {
  switch (expr.kind) {
    case "struct":
    case "list":
    case "close":
    case "aliased":
      return true;
    case "and":
      return expr.terms.some(isComposite);
    case "or":
      return expr.options.some((option) => isComposite(option.value));
    case "marked":
      return isComposite(expr.value);
    default:
      return false;
  }
}

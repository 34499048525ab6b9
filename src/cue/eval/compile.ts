/** Compiles expressions. Struct literals are in `compile-struct.ts`. */
import { parseNumber } from "../number/text.ts";
import { isNumeric, NumberError } from "../number/decimal.ts";
import type * as ast from "../syntax/ast.ts";
import { type Span, textOf } from "../syntax/source.ts";
import { compileComprehension, compileStruct } from "./compile-struct.ts";
import { type Expr, literal, type Option, type Step, TOP } from "./expr.ts";
import { keyOf } from "./key.ts";
import type { Lexical } from "./lexical.ts";
import { boundOf } from "./operators.ts";
import type { FileContext } from "./program.ts";
import { isScalar } from "./value.ts";

export function compile(file: FileContext, scope: Lexical, node: ast.Expression): Expr {
  const at = node;
  switch (node.kind) {
    case "identifier":
      if (node.name === "_") return literal(TOP, at);
      return scope.resolve(node.name, file.package.importPath, at) ?? file.resolve(node, scope);
    case "bottom":
      return { kind: "error", at, message: "explicit error (_|_ literal) in source", fatal: true };
    case "null":
      return literal(null, at);
    case "bool":
    case "string":
    case "bytes":
      return literal(node.value, at);
    case "int":
      return literal(BigInt(node.text), at);
    case "float":
      return compileFloat(file, node);
    case "interpolation": {
      const parts = node.parts.map((part) => compile(file, scope, part));
      return { kind: "interpolation", at, bytes: node.type === "bytes", parts };
    }
    case "struct":
      return compileStruct(file, scope, node, false);
    case "list":
      return compileList(file, scope, node);
    case "parenthesized":
      return compile(file, scope, node.value);
    case "selection":
      return compileSelection(file, scope, node);
    case "index":
      return {
        kind: "index",
        at,
        target: compile(file, scope, node.target),
        index: compile(file, scope, node.index),
      };
    case "slice": {
      const [low, high] = [node.low, node.high].map((end) => end && compile(file, scope, end));
      return { kind: "slice", at, target: compile(file, scope, node.target), low, high };
    }
    case "call":
      return compileCall(file, scope, node);
    case "unary":
      return compileUnary(file, scope, node);
    case "binary":
      return compileBinary(file, scope, node);
  }
}

function compileFloat(file: FileContext, node: ast.NumberLiteral): Expr {
  try {
    return literal(parseNumber(/[.e]/.test(node.text) ? node.text : `${node.text}e0`), node);
  } catch (error) {
    if (error instanceof NumberError) return file.reject(error.message, node);
    throw error;
  }
}

function compileList(file: FileContext, scope: Lexical, node: ast.List): Expr {
  const elements = node.elements.map((element) =>
    element.kind === "comprehension"
      ? compileComprehension(file, scope, element)
      : compile(file, scope, element),
  );
  const rest = node.rest && (node.rest.type ? compile(file, scope, node.rest.type) : literal(TOP, node.rest));
  return { kind: "list", at: node, elements, rest };
}

function compileSelection(file: FileContext, scope: Lexical, node: ast.Selection): Expr {
  const { target, selector } = node;
  const name = selector.kind === "string" ? selector.value.normalize() : selector.name;
  if (target.kind === "identifier" && !scope.declares(target.name)) {
    const member = file.builtin(target.name, name, node);
    if (member !== undefined) return member;
  }
  if (selector.kind === "identifier" && name === "_") return file.reject("cannot use _ as label", selector);
  const key = selector.kind === "string" ? name : keyOf(name, file.package.importPath);
  return { kind: "select", at: node, target: compile(file, scope, target), key };
}

function compileCall(file: FileContext, scope: Lexical, node: ast.Call): Expr {
  const callee = compile(file, scope, node.callee);
  const args = node.arguments.map((argument) => compile(file, scope, argument));
  const [value] = args;
  const called = callee.kind === "literal" ? callee.value : null;
  const closes = !isScalar(called) && called.type === "function" && called.name === "close";
  if (closes && value !== undefined && args.length === 1) return { kind: "close", at: node, value };
  return { kind: "call", at: node, callee, arguments: args };
}

/** An operand that is written as a type or bound can never become concrete. */
function compileOperand(file: FileContext, scope: Lexical, node: ast.Expression, operator: string): Expr {
  const expr = compile(file, scope, node);
  const value = expr.kind === "literal" ? expr.value : null;
  const isType = !isScalar(value) && (value.type === "type" || value.type === "bound");
  if (!isType && expr.kind !== "bound") return expr;
  return file.reject(`invalid operand ${textOf(node)} ('${operator}' requires concrete value)`, node);
}

function compileUnary(file: FileContext, scope: Lexical, node: ast.Unary): Expr {
  const { operator } = node;
  if (operator === "*") return file.reject("preference mark not allowed at this position", node);
  const operand = compileOperand(file, scope, node.operand, operator);
  if (operator === "+" || operator === "-" || operator === "!") {
    const negative = operator === "-" && operand.kind === "literal" && typeof operand.value === "bigint";
    return negative ? literal(-operand.value, node) : { kind: "unary", at: node, operator, operand };
  }
  const limit = operand.kind === "literal" ? operand.value : null;
  const constant = typeof limit === "string" || (isNumeric(limit) && !operator.endsWith("~"));
  return constant
    ? literal(boundOf(operator, limit, node), node)
    : { kind: "bound", at: node, operator, operand };
}

/** The operands of a chain of one operator, which is deep on the left and so is walked without recursion. */
function chainOf(node: ast.Binary): ast.Expression[] {
  if (node.left.kind !== "binary") return [node.left, node.right];
  const operands: ast.Expression[] = [];
  let left: ast.Expression = node;
  for (; left.kind === "binary" && left.operator === node.operator; left = left.left)
    operands.push(left.right);
  return [left, ...operands.reverse()];
}

function compileBinary(file: FileContext, scope: Lexical, node: ast.Binary): Expr {
  const at: Span = node;
  if (node.operator === "&")
    return { kind: "and", at, terms: chainOf(node).map((term) => compile(file, scope, term)) };
  if (node.operator === "|") {
    const options = chainOf(node).map((term): Option => {
      const preferred = term.kind === "unary" && term.operator === "*";
      return { value: compile(file, scope, preferred ? term.operand : term), preferred };
    });
    return { kind: "or", at, options };
  }
  const tested = comparedWithBottom(node);
  if (tested !== undefined) {
    return {
      kind: "exists",
      at,
      operand: compileOperand(file, scope, tested, node.operator),
      negated: node.operator === "==",
    };
  }
  const steps: Step[] = [];
  let left: ast.Expression = node;
  while (
    left.kind === "binary" &&
    left.operator !== "&" &&
    left.operator !== "|" &&
    !comparedWithBottom(left)
  ) {
    steps.push({ operator: left.operator, operand: compileOperand(file, scope, left.right, left.operator) });
    left = left.left;
  }
  const first = compileOperand(file, scope, left, steps.at(-1)?.operator ?? node.operator);
  return { kind: "binary", at, first, steps: steps.reverse() };
}

function comparedWithBottom({ operator, left, right }: ast.Binary): ast.Expression | undefined {
  if (operator !== "==" && operator !== "!=") return undefined;
  return right.kind === "bottom" ? left : left.kind === "bottom" ? right : undefined;
}

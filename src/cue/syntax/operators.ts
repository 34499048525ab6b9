import type { BinaryOperator, UnaryOperator } from "./ast.ts";

/** A higher number binds more tightly. */
export const precedence: Readonly<Record<BinaryOperator, number>> = {
  "|": 1,
  "&": 2,
  "||": 3,
  "&&": 4,
  "==": 5,
  "!=": 5,
  "<": 5,
  "<=": 5,
  ">": 5,
  ">=": 5,
  "=~": 5,
  "!~": 5,
  "+": 6,
  "-": 6,
  "*": 7,
  "/": 7,
};

const binary: ReadonlySet<string> = new Set(Object.keys(precedence));
const unary: ReadonlySet<string> = new Set<UnaryOperator>([
  "+",
  "-",
  "!",
  "*",
  "==",
  "!=",
  "<",
  "<=",
  ">",
  ">=",
  "=~",
  "!~",
]);

export function isBinaryOperator(token: string): token is BinaryOperator {
  return binary.has(token);
}

export function isUnaryOperator(token: string): token is UnaryOperator {
  return unary.has(token);
}

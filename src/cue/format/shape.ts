/** The questions about a node's shape that decide its layout. */
import type * as ast from "../syntax/ast.ts";
import { textOf } from "../syntax/source.ts";
import { childrenOf, type Node } from "../syntax/walk.ts";

/** An expression that starts with another one. */
export type Suffixed = ast.Binary | ast.Selection | ast.Index | ast.Slice | ast.Call;

export function isSuffixed(node: ast.Expression): node is Suffixed {
  return ["binary", "selection", "index", "slice", "call"].includes(node.kind);
}

export function isInfix(call: ast.Call): boolean {
  return call.callee.start > call.start;
}

export function headOf(node: Suffixed): ast.Expression {
  if (node.kind === "binary") return node.left;
  if (node.kind !== "call") return node.target;
  return (isInfix(node) ? node.arguments[0] : undefined) ?? node.callee;
}

export function isPlainField(node: ast.Declaration): boolean {
  return node.kind === "field" && !(node.label.kind === "identifier" && node.label.name.includes("#"));
}

/** How many labels lead to the value, as the two of `a: b: 1`. Zero if it lines up with no other. */
export function labelCount(node: ast.Declaration | undefined): number {
  if (node?.kind !== "field") return 0;
  const inner = shorthandField(node.value);
  if (inner === undefined) return holdsBrackets(node.value) ? 0 : 1;
  const count = labelCount(inner);
  return count === 0 ? 0 : count + 1;
}

export function setsStruct(node: ast.Declaration): boolean {
  if (node.kind !== "field") return false;
  const inner = shorthandField(node.value);
  return inner === undefined ? node.value.kind === "struct" : setsStruct(inner);
}

/** The `b: 1` of `a: b: 1`. */
export function shorthandField(value: ast.Expression): ast.Field | undefined {
  const field = value.kind === "struct" && !value.braces ? value.declarations[0] : undefined;
  return field?.kind === "field" ? field : undefined;
}

/** Whether a struct, list or multi-line string is written in the expression, which keeps it out of the column of values. */
export function holdsBrackets(expression: ast.Expression): boolean {
  const pending: Node[] = [expression];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node.kind === "struct" || node.kind === "list") return true;
    if ((node.kind === "string" || node.kind === "bytes") && textOf(node).includes("\n")) return true;
    if (node.kind !== "interpolation") for (const child of childrenOf(node)) pending.push(child);
  }
  return false;
}

import type { Clause, Declaration, Expression, Pattern } from "./ast.ts";

export type Node = Declaration | Expression | Clause | Pattern;

/** The nodes directly below one, in source order. Names that declare or select are not among them. */
export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case "field":
      return node.label.kind === "identifier" ? [node.value] : [node.label, node.value];
    case "pattern":
      return [node.constraint];
    case "embedding":
    case "let":
    case "for":
    case "parenthesized":
      return [node.value];
    case "if":
      return [node.condition];
    case "comprehension":
      return [...node.clauses, node.body];
    case "ellipsis":
      return node.type === undefined ? [] : [node.type];
    case "interpolation":
      return node.parts;
    case "struct":
      return node.declarations;
    case "list":
      return node.rest === undefined ? node.elements : [...node.elements, node.rest];
    case "selection":
      return [node.target];
    case "index":
      return [node.target, node.index];
    case "slice":
      return [node.target, node.low, node.high].filter((part) => part !== undefined);
    case "call":
      return [node.callee, ...node.arguments];
    case "unary":
      return [node.operand];
    case "binary":
      return [node.left, node.right];
    case "attribute":
    case "identifier":
    case "bottom":
    case "null":
    case "bool":
    case "int":
    case "float":
    case "string":
    case "bytes":
      return [];
  }
}

/**
 * Visits nodes in source order, handing each the context that its parent's visit returned. It keeps its own
 * stack, since a chain of operators can be of any length.
 */
export function walk<Context>(
  nodes: readonly Node[],
  context: Context,
  visit: (node: Node, context: Context) => Context,
): void {
  const stack = [{ nodes, context, next: 0 }];
  for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
    const node = top.nodes[top.next++];
    if (node === undefined) stack.pop();
    else stack.push({ nodes: childrenOf(node), context: visit(node, top.context), next: 0 });
  }
}

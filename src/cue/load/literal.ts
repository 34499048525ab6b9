import { type Data, isList, isStruct } from "../stdlib/builtin.ts";
import type { Expression, Field } from "../syntax/ast.ts";
import type { Span } from "../syntax/source.ts";

/** Data as the expression that would give it, as if written at `place`. */
export function literalOf(data: Data, place: Span): Expression {
  const span = { source: place.source, start: place.start, end: place.end };
  if (data === null) return { kind: "null", ...span };
  if (typeof data === "boolean") return { kind: "bool", ...span, value: data };
  if (typeof data === "string") return { kind: "string", ...span, value: data };
  if (data instanceof Uint8Array) return { kind: "bytes", ...span, value: data };
  if (isList(data)) {
    return { kind: "list", ...span, elements: data.map((item) => literalOf(item, span)), rest: undefined };
  }
  if (isStruct(data)) {
    const declarations = [...data].map(([name, value]) => fieldOf(name, literalOf(value, span), span));
    return { kind: "struct", ...span, braces: true, declarations };
  }
  const text = String(data).toLowerCase();
  const operand = {
    kind: typeof data === "bigint" ? "int" : "float",
    ...span,
    text: text.replace(/^-/, ""),
  } as const;
  return text.startsWith("-") ? { kind: "unary", ...span, operator: "-", operand } : operand;
}

function fieldOf(name: string, value: Expression, span: Span): Field {
  return {
    kind: "field",
    ...span,
    alias: undefined,
    label: { kind: "string", ...span, value: name },
    presence: "regular",
    valueAlias: undefined,
    value,
    attributes: [],
  };
}

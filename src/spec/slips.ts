// Valid CUE that does not mean what someone who knows HCL would take it to mean.
import { dirname } from "node:path";
import type { Expression, Field, File } from "../cue/syntax/ast.ts";
import { positionOf, textOf, type Span } from "../cue/syntax/source.ts";
import { walk, type Node } from "../cue/syntax/walk.ts";
import { formatPosition } from "./mistakes.ts";

const MOST_WARNINGS = 10;
/** `$${` is an escape in HCL, Compose and make, and a name in capitals is a variable of the environment. */
const HCL_INTERPOLATION = /(?<!\$)\$\{(?![A-Z\d_]+\})(([A-Za-z_]\w*)(?:\.\w+)*)\}/g;
const HCL_PREFIX = /^(?:var|local|each|count|module)\./;

/** The declarations or clauses that bind names at one level. */
interface Scope {
  readonly binders: readonly Node[];
  readonly outer: Scope | undefined;
  /** Gathered when first asked for. */
  names?: ReadonlySet<string>;
}

/** Warnings about the user's own files. */
export function slipsIn(files: readonly File[]): string[] {
  const own = files.filter(({ source }) => !/(?:^|\/)cue\.mod\//.test(source.name));
  const slips: string[] = [];
  for (const directory of new Set(own.map(({ source }) => dirname(source.name)))) {
    const binders = own.flatMap((file) => (dirname(file.source.name) === directory ? file.declarations : []));
    walk<Scope | undefined>(binders, { binders, outer: undefined }, (node, scope) => {
      const slip = scope && slips.length < MOST_WARNINGS ? slipAt(node, scope) : undefined;
      if (slip) slips.push(slip);
      if (node.kind === "struct") return { binders: node.declarations, outer: scope };
      if (node.kind === "comprehension") return { binders: node.clauses, outer: scope };
      // Its text is judged as a whole, since only that shows how it is quoted.
      return node.kind === "interpolation" ? undefined : scope;
    });
  }
  return slips;
}

function slipAt(node: Node, scope: Scope): string | undefined {
  if (node.kind === "field") return shadowing(node, scope);
  return node.kind === "string" || node.kind === "interpolation" ? literalDollar(node, scope) : undefined;
}

/** `tags: tags & {...}` below another `tags`. */
function shadowing(field: Field, { outer }: Scope): string | undefined {
  if (field.label.kind !== "identifier" || field.alias) return undefined;
  const { name } = field.label;
  if (!takesIn(field.value, name) || !declares(outer, name)) return undefined;
  const remedy = /^[#_]/.test(name) ? "give one of them another name" : `quote the label: "${name}": ${name}`;
  return `${placeOf(field)}: ${name} refers to this field itself, so the outer ${name} is left out; to read that, ${remedy}`;
}

/** Whether the name is one of the values that are unified or chosen from. */
function takesIn(value: Expression, name: string): boolean {
  const parts = [value];
  for (const part of parts) {
    if (part.kind === "identifier" && part.name === name) return true;
    if (part.kind === "parenthesized") parts.push(part.value);
    else if (part.kind === "unary" && part.operator === "*") parts.push(part.operand);
    else if (part.kind === "binary" && /^[&|]$/.test(part.operator)) parts.push(part.left, part.right);
    else if (part.kind === "struct" && !namesOf(part.declarations).has(name)) {
      for (const each of part.declarations) if (each.kind === "embedding") parts.push(each.value);
    }
  }
  return false;
}

/** Scripts have a `${name}` of their own, so strings that are raw or of several lines are left alone. */
function literalDollar(literal: Span, scope: Scope): string | undefined {
  const text = textOf(literal);
  if (!text.includes("${") || !/^"(?!"")/.test(text)) return undefined;
  for (const [written, path = "", name = ""] of text.matchAll(HCL_INTERPOLATION)) {
    if (!HCL_PREFIX.test(path) && !declares(scope, name)) continue;
    return `${placeOf(literal)}: ${written} is plain text in CUE; interpolate with \\(...), or keep it in a raw string, #"..."#`;
  }
  return undefined;
}

function declares(scope: Scope | undefined, name: string): boolean {
  if (!scope) return false;
  return (scope.names ??= namesOf(scope.binders)).has(name) || declares(scope.outer, name);
}

function namesOf(binders: readonly Node[]): Set<string> {
  const names = new Set<string>();
  for (const binder of binders) {
    if (binder.kind === "field" && binder.label.kind === "identifier") names.add(binder.label.name);
    if (binder.kind === "for" && binder.key) names.add(binder.key.name);
    if (binder.kind === "for" || binder.kind === "let") names.add(binder.name.name);
  }
  return names;
}

function placeOf(span: Span): string {
  return formatPosition(positionOf(span));
}

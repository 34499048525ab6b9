import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { Decimal } from "../../number/decimal.ts";
import { parseNumber } from "../../number/text.ts";
import { type Data, isList, isStruct } from "../builtin.ts";
import { bounded, definePackage, fail, func } from "../define.ts";
import { data, text } from "../parameters.ts";
import { formatFloat } from "../strconv/float.ts";
import { codeOf, compareStrings, hexDigits } from "../utf8.ts";
import { limitDepth, limitTokens } from "./fields.ts";

type Table = ReadonlyMap<string, Data>;

/** A table while it is read: an array of tables is a branch whose keys are numbers. */
type Branch = Map<string | number, Branch | { readonly leaf: Data }>;

function descend(branch: Branch, path: readonly (string | number)[]): Branch {
  limitDepth(path.length);
  return path.reduce((parent, key) => {
    const existing = parent.get(key);
    const child: Branch = existing instanceof Map ? existing : new Map();
    parent.set(key, child);
    return child;
  }, branch);
}

function fill(table: Branch, entries: readonly (AST.TOMLKeyValue | AST.TOMLTable)[], depth: number): Branch {
  for (const entry of entries) {
    if (entry.type === "TOMLTable") {
      fill(descend(table, entry.resolvedKey), entry.body, depth);
      continue;
    }
    const path = entry.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));
    descend(table, path.slice(0, -1)).set(path.at(-1) ?? "", {
      leaf: content(entry.value, depth + path.length),
    });
  }
  return table;
}

function finish(branch: Branch): Data {
  const entries = [...branch].map(
    ([key, child]) => [String(key).normalize(), child instanceof Map ? finish(child) : child.leaf] as const,
  );
  return branch.has(0) ? entries.map(([, item]) => item) : new Map(entries);
}

function content(node: AST.TOMLContentNode, depth: number): Data {
  limitDepth(depth);
  if (node.type === "TOMLArray") return node.elements.map((element) => content(element, depth + 1));
  if (node.type === "TOMLInlineTable") return finish(fill(new Map(), node.body, depth));
  if (node.kind === "integer" || node.kind === "float") return parseNumber(node.number);
  return node.kind === "string" || node.kind === "boolean" ? node.value : node.datetime;
}

/** Roughly, since the parser cannot be stopped part-way. */
function countTokens(toml: string): void {
  const token = /#.*|"[^"\n]*"|'[^'\n]*'|[\w-]+|\S/g;
  for (let count = 1; token.test(toml); count++) limitTokens(count, "TOML");
}

export function decodeToml(toml: string): Data {
  countTokens(toml);
  try {
    const [top] = bounded(() => parseTOML(toml, { tomlVersion: "1.0" })).body;
    return finish(fill(new Map(), top.body, 0));
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return fail(`line ${error.lineNumber}: ${error.message}`);
  }
}

function string(value: string): string {
  if (!/['\u007f]|[^\t -\u{10ffff}]/u.test(value)) return `'${value}'`;
  return JSON.stringify(value).replace(/(?<=\\u)[\da-f]{4}|\\\\|\u007f/g, (match) =>
    match.length === 1 ? `\\u${hexDigits(codeOf(match), 4).toUpperCase()}` : match.toUpperCase(),
  );
}

function key(label: string): string {
  return /^[\w-]+$/.test(label) ? label : string(label);
}

/** Sorted, and without nulls, which TOML cannot express. */
function entriesOf(table: Table): (readonly [string, Data])[] {
  return [...table].filter(([, value]) => value !== null).sort(([a], [b]) => compareStrings(a, b));
}

function inline(value: Data): string {
  if (value === null) fail("toml: encoding a nil interface is not supported");
  if (typeof value === "string") return string(value);
  if (value instanceof Uint8Array) return `[${value.join(", ")}]`;
  if (isList(value)) return `[${value.map(inline).join(", ")}]`;
  if (isStruct(value)) return `{${entriesOf(value).map(assignment).join(", ")}}`;
  if (value instanceof Decimal) {
    const float = Number(String(value));
    if (!Number.isFinite(float)) fail(`${String(value)} is too large for TOML`);
    return formatFloat(float, "f", Number.isInteger(float) ? 1 : -1);
  }
  return typeof value === "bigint" && BigInt.asIntN(64, value) !== value ? `'${value}'` : String(value);
}

function assignment([label, value]: readonly [string, Data]): string {
  return `${key(label)} = ${inline(value)}`;
}

/** The tables that a value is written as under headers of their own; none if it is written inline. */
function tablesOf(value: Data): readonly Table[] {
  if (isStruct(value)) return [value];
  return isList(value) && value.every((item) => isStruct(item)) ? value : [];
}

function body(table: Table, path: readonly string[]): string {
  const entries = entriesOf(table);
  const simple = entries.filter(([, value]) => tablesOf(value).length === 0);
  const sections = entries.flatMap(([label, value]) => {
    const inner = [...path, key(label)];
    const header = isList(value) ? `[[${inner.join(".")}]]` : `[${inner.join(".")}]`;
    return tablesOf(value).map((child) => `${header}\n${body(child, inner)}`);
  });
  return [simple.map((entry) => `${assignment(entry)}\n`).join(""), ...sections].filter(Boolean).join("\n");
}

export const members = definePackage({
  Marshal: func([data], (value) => (isStruct(value) ? body(value, []) : inline(value))),
  Unmarshal: func([text], decodeToml),
});

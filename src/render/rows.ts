// The layout of one value in a plan. `diff.ts` compares two.
import { parseJson } from "../model/json.ts";
import { byText, counted } from "../model/text.ts";
import { elementsOf, entriesOf, isList, isObject, unwrap, type Value } from "../model/value.ts";
import { below, hides, type Mask } from "./mask.ts";
import { toned, type Line, type Tone } from "./text.ts";
import { fieldLabel, inlineValue, labelWidth } from "./value.ts";

export type Glyph = "+" | "-" | "~" | "-/+" | "<=" | "";

export interface Row {
  readonly glyph: Glyph;
  readonly depth: number;
  readonly text: string;
  /** A comment that ends the line. */
  readonly note?: string;
  readonly forcesReplacement?: boolean;
}

export function row(glyph: Glyph, text: string, note?: string): Row {
  return { glyph, depth: 0, text, note };
}

export function enclose(glyph: Glyph, open: string, inner: readonly Row[], close: string): Row[] {
  return [row(glyph, open), ...inner.map((each) => ({ ...each, depth: each.depth + 1 })), row("", close)];
}

/** Puts text before the first row and after the last. */
export function surround(before: string, rows: readonly Row[], after = ""): Row[] {
  return rows.map((each, index) => ({
    ...each,
    text: (index === 0 ? before : "") + each.text + (index === rows.length - 1 ? after : ""),
  }));
}

/** Stands for what is counted instead of printed. */
export function hiddenRow(count: number, noun: string): Row {
  return row("", "", `(${counted(count, `unchanged ${noun}`)} hidden)`);
}

/** Whether a string is laid out by line. A final newline alone does not make it so. */
export function isMultiline(text: string): boolean {
  return text.slice(0, -1).includes("\n");
}

/** One line of a multi-line string, as CUE spells it between triple quotes. */
export function stringRow(glyph: Glyph, line: string): Row {
  return row(glyph, line.replace(/\\|"(?="")/g, "\\$&").replaceAll("\r", "\\r"));
}

/** Deeper JSON is left as text, which bounds the recursion here and the indentation. */
const JSON_DEPTH = 40;

function nestsDeeper(value: Value, levels: number): boolean {
  return levels < 0 || [...entriesOf(value)].some(([, member]) => nestsDeeper(member, levels - 1));
}

/** The object or list that a string holds as JSON. */
export function jsonIn(text: string): Value | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const json = parseJson(text);
    return nestsDeeper(json, JSON_DEPTH) ? undefined : json;
  } catch {
    return undefined;
  }
}

/** A JSON string up to this long reads well as it is. */
const SHORT_JSON = 80;

/** An unchanged value with more rows than this is folded to one. */
const MOST_UNCHANGED_ROWS = 12;

/** A whole value under one glyph. Null fields are left out, except in JSON, where they say something. */
export function valueRows(glyph: Glyph, value: Value, mask: Mask, inJson = false): Row[] {
  const plain = unwrap(value);
  if (typeof plain === "string" && !hides(mask, plain)) {
    const json = plain.length > SHORT_JSON ? jsonIn(plain) : undefined;
    if (json) return surround("json.Marshal(", valueRows(glyph, json, [], true), ")");
    if (isMultiline(plain)) {
      const lines = plain.split("\n").map((line) => stringRow(glyph, line));
      return folded(enclose(glyph, '"""', lines, '"""'), plain.replace(/\n$/, "").split("\n").length, "line");
    }
  }
  const inline = inlineValue(plain, mask);
  if (inline !== undefined) return [row(glyph, inline)];
  if (isObject(plain))
    return folded(enclose(glyph, "{", fieldRows(glyph, plain, mask, inJson), "}"), plain.size, "key");
  const members = elementsOf(plain) ?? [];
  const rows = members.flatMap((member, index) =>
    surround("", valueRows(glyph, member, below(mask, plain, index), inJson), ","),
  );
  return folded(enclose(glyph, "[", rows, "]"), members.length, isList(plain) ? "element" : "member");
}

export function fieldRows(
  glyph: Glyph,
  fields: ReadonlyMap<string, Value>,
  mask: Mask,
  inJson = false,
): Row[] {
  const shown = [...fields]
    .filter(([, value]) => inJson || unwrap(value) !== null)
    .sort(([a], [b]) => byText(a, b));
  const width = labelWidth(shown.map(([key]) => key));
  return shown.flatMap(([key, value]) =>
    surround(fieldLabel(key, width), valueRows(glyph, value, below(mask, fields, key), inJson)),
  );
}

function folded(rows: Row[], count: number, noun: string): Row[] {
  const [first] = rows;
  if (first?.glyph !== "" || rows.length <= MOST_UNCHANGED_ROWS) return rows;
  return [row("", `${first.text}...${rows.at(-1)?.text}`, hiddenRow(count, noun).note)];
}

const TONES: Readonly<Record<Exclude<Glyph, "">, Tone>> = {
  "+": "add",
  "-": "remove",
  "~": "change",
  "-/+": "remove",
  "<=": "read",
};

export function rowLine({ glyph, depth, text, note, forcesReplacement }: Row): Line {
  const indent = text === "" && note === undefined ? "" : " ".repeat(1 + 4 * depth);
  return [
    glyph === "" ? (indent === "" ? "" : "   ") : toned(TONES[glyph], glyph.padStart(3)),
    indent + text,
    ...(note === undefined ? [] : [toned("faint", `${text === "" ? "" : " "}# ${note}`)]),
    ...(forcesReplacement ? [" ", toned("remove", "# forces replacement")] : []),
  ];
}

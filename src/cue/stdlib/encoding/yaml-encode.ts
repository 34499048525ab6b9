/**
 * Writes YAML as the reference implementation does, byte for byte: the text ends up in resources, where a
 * library's other choice of quotes would show as a change.
 */
import { Decimal } from "../../number/decimal.ts";
import { type Data, isList, isStruct, type Scalar } from "../builtin.ts";
import { escapeLetter } from "../strconv/quote.ts";
import { bufferOf, codeOf, hexDigits } from "../utf8.ts";
import { NOT_FINITE, resolvePlain } from "./yaml-scalar.ts";

const INDENT = "  ";
const LONGEST_SIMPLE_KEY = 128;

const NEEDS_ESCAPE = /[^\t\n -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const OLD_KEYWORD = /^(?:[yYnNtTfF]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF|\.Nan)$/;
const INDICATOR = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;
const SHORT_ESCAPES = new Map([
  ["\0", "0"],
  ["\u001b", "e"],
  ['"', '"'],
  ["\\", "\\"],
  ["\u0085", "N"],
  ["\u2028", "L"],
  ["\u2029", "P"],
]);

/** YAML 1.1 reads some such text as a date, or as a number in base 60. */
function looksLikeTime(text: string): boolean {
  const body = text.replace(/[zZ]$/, "");
  return /^[-+\d:. \t]+(?:[tT][-+\d:. \t]+)?$/.test(body) && /[-:tT]/.test(body.slice(1, -1));
}

function doubleQuoted(text: string): string {
  const body = text.replace(/[^ !#-[\]-~]/gu, (rune) => {
    const letter = SHORT_ESCAPES.get(rune) ?? escapeLetter(rune);
    if (letter !== undefined) return `\\${letter}`;
    if (!NEEDS_ESCAPE.test(rune)) return rune;
    const code = codeOf(rune);
    const [prefix, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
    return `\\${prefix}${hexDigits(code, width).toUpperCase()}`;
  });
  return `"${body}"`;
}

function block(text: string, indent: string): string {
  const chomping = /(?:^|\n)\n$/.test(text) ? "+" : text.endsWith("\n") ? "" : "-";
  const lines = text.replace(/\n$/, "").split("\n");
  const header = `|${/^[ \n]/.test(text) ? INDENT.length : ""}${chomping}`;
  return [header, ...lines.map((line) => line && indent + line)].join("\n");
}

function string(text: string, indent: string): string {
  if (NEEDS_ESCAPE.test(text)) return doubleQuoted(text);
  if (text.includes("\n")) return / (?:\n|$)/.test(text) ? doubleQuoted(text) : block(text, indent);
  const readsAsOther =
    resolvePlain(text) !== text || NOT_FINITE.test(text) || OLD_KEYWORD.test(text) || looksLikeTime(text);
  if (readsAsOther || text.includes("\t")) return doubleQuoted(text);
  return INDICATOR.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

function scalar(value: Scalar, indent: string): string {
  if (typeof value === "string") return string(value, indent);
  if (value instanceof Uint8Array) return `!!binary ${bufferOf(value).toString("base64")}`.trimEnd();
  return value instanceof Decimal && value.exponent === 0 ? `${String(value)}.` : String(value);
}

function field(label: string, value: Data, indent: string): string {
  const inner = indent + INDENT;
  const key = string(label, inner);
  if (/[\n\r\u0085\u2028\u2029]/.test(label) || Buffer.byteLength(label) > LONGEST_SIMPLE_KEY) {
    return `? ${key}\n${indent}: ${node(value, inner)}`;
  }
  const nests = isList(value) ? value.length > 0 : isStruct(value) && value.size > 0;
  return `${key}:${nests ? `\n${inner}` : " "}${node(value, inner)}`;
}

/** The first line continues the caller's; the others begin with `indent`. */
function node(value: Data, indent: string): string {
  const newline = `\n${indent}`;
  if (isList(value)) return value.map((item) => `- ${node(item, indent + INDENT)}`).join(newline) || "[]";
  if (isStruct(value)) return [...value].map((entry) => field(...entry, indent)).join(newline) || "{}";
  return scalar(value, indent || INDENT);
}

export function encodeYaml(value: Data): string {
  return `${node(value, "")}\n`;
}

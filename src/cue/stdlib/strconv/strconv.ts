import { CueError } from "../../error.ts";
import { magnitude, narrowed, NumberError, type Numeric } from "../../number/decimal.ts";
import { parseNumber } from "../../number/text.ts";
import { parseExpression } from "../../syntax/parser.ts";
import type { Builtin } from "../builtin.ts";
import { constant, definePackage, fail, func, limitSize, predicate } from "../define.ts";
import { fromFloat64, scaleByTwo } from "../float64.ts";
import { bool, float64, int, integer, refine, string, uint } from "../parameters.ts";
import { codeOf, runeOf, textOf } from "../utf8.ts";
import { formatFloat } from "./float.ts";
import { isGraphic, isPrintable, isPrintableAscii, quote, type Quoting } from "./quote.ts";

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const SYNTAX = "invalid syntax";
const RANGE = "value out of range";

function refuse(name: string, text: string, reason: string): never {
  return fail(`strconv.${name}: parsing ${quote(text)}: ${reason}`);
}

function parseDigits(digits: string, base: number): bigint | undefined {
  limitSize(digits.length * 4, "bits");
  let value = 0n;
  for (const digit of base <= 36 ? digits.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : digits) {
    const worth = DIGITS.indexOf(digit);
    if (worth < 0 || worth >= base) return undefined;
    value = value * BigInt(base) + BigInt(worth);
  }
  return digits === "" ? undefined : value;
}

/** The base is in the prefix, and underscores may separate digits. */
function parsePrefixed(text: string): bigint | undefined {
  if (/^_|__|_$/.test(text)) return undefined;
  const base = text.startsWith("0") ? { x: 16, o: 8, b: 2 }[text.charAt(1).toLowerCase()] : undefined;
  const digits = text.slice(base === undefined ? 0 : 2).replaceAll("_", "");
  return parseDigits(digits, base ?? (text.startsWith("0") ? 8 : 10));
}

/** `bits` of zero means any size. */
function parseInteger(name: string, text: string, base: number, bits: number): bigint {
  if (base !== 0 && (base < 2 || base > DIGITS.length)) fail(`invalid number base ${base}`);
  const digits = text.replace(/^[+-]/, "");
  const size = (base === 0 ? parsePrefixed(digits) : parseDigits(digits, base)) ?? refuse(name, text, SYNTAX);
  const value = text.startsWith("-") ? -size : size;
  const unsigned = name === "ParseUint";
  const beyond = value >> BigInt(unsigned ? bits : bits - 1);
  const fits = bits === 0 || (bits > 0 && (beyond === 0n || beyond === -1n));
  return fits && !(unsigned && value < 0n) ? value : refuse(name, text, RANGE);
}

function formatInteger(value: bigint, base: number): string {
  if (base < 2 || base > DIGITS.length) fail("invalid base");
  if (base <= 36) return value.toString(base);
  let digits = "";
  for (let rest = magnitude(value); rest > 0n; rest /= BigInt(base)) {
    digits = DIGITS.charAt(Number(rest % BigInt(base))) + digits;
  }
  return (value < 0n ? "-" : "") + (digits || "0");
}

function readFloat(text: string): number | undefined {
  const bare = text.replace(/^0x/i.test(text) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, "");
  if (/^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(bare)) return Number(bare);
  const [, whole, fraction = "", exponent] =
    /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(bare) ?? [];
  if (whole === undefined) return undefined;
  return scaleByTwo(Number(BigInt(`0x${whole}${fraction}`)), Number(exponent) - 4 * fraction.length);
}

function parseFloatOfWidth(text: string, width: number): Numeric {
  const size = readFloat(text.replace(/^[+-]/, "")) ?? refuse("ParseFloat", text, SYNTAX);
  const value = (text.startsWith("-") ? -1 : 1) * (width === 32 ? Math.fround(size) : size);
  return Number.isFinite(value) ? fromFloat64(value) : refuse("ParseFloat", text, RANGE);
}

function parseLiteral(text: string): Numeric {
  if (!/^[+-]?\.?\d/.test(text)) refuse("ParseNumber", text, `illegal number start ${quote(text)}`);
  if (text.endsWith("_")) refuse("ParseNumber", text, "illegal '_' in number");
  try {
    return narrowed(parseNumber(text.replace(/^([+-]?)0(?=[\d_]+$)/, "$10o")));
  } catch (error) {
    if (!(error instanceof NumberError)) throw error;
    return refuse("ParseNumber", text, error.message);
  }
}

/** Reads a CUE literal, where `Quote` writes a Go one. */
function unquote(text: string): string {
  try {
    const literal = parseExpression(text);
    const isWhole = /^[#"']/.test(text) && literal.end === text.length;
    if (isWhole && (literal.kind === "string" || literal.kind === "bytes")) return textOf(literal.value);
  } catch (error) {
    if (!(error instanceof CueError)) throw error;
  }
  return fail(SYNTAX);
}

const rune = refine(int, runeOf);
const quoteText = (quoting: Quoting): Builtin => func([string], (text) => quote(text, quoting));
const quoteRune = (quoting: Quoting): Builtin =>
  func([rune], (text) => quote(text, { ...quoting, delimiter: "'" }));
const runeTest = (test: (character: string) => boolean): Builtin =>
  predicate([int], (code) => codeOf(runeOf(code)) === code && test(runeOf(code)));

export const members = definePackage({
  IntSize: constant(64n),
  ParseBool: predicate([string], (text) => {
    if (/^(?:1|t|T|true|True|TRUE)$/.test(text)) return true;
    return /^(?:0|f|F|false|False|FALSE)$/.test(text) ? false : refuse("ParseBool", text, SYNTAX);
  }),
  Atoi: func([string], (text) => parseInteger("Atoi", text, 10, 0)),
  ParseInt: func([string, int, int], (...args) => parseInteger("ParseInt", ...args)),
  ParseUint: func([string, int, int], (...args) => parseInteger("ParseUint", ...args)),
  ParseFloat: func([string, int], parseFloatOfWidth),
  ParseNumber: func([string], parseLiteral),

  FormatBool: func([bool], String),
  FormatInt: func([integer, int], formatInteger),
  FormatUint: func([integer, int], formatInteger),
  FormatFloat: func([float64, uint, int, int], (value, format, precision, width) => {
    if (format > 255) fail(`int ${format} overflows byte in argument 1`);
    if (width !== 32 && width !== 64) fail("strconv: illegal AppendFloat/FormatFloat bitSize");
    return formatFloat(value, runeOf(format), precision, width);
  }),

  Unquote: func([string], unquote),
  Quote: quoteText({}),
  QuoteToASCII: quoteText({ keeps: isPrintableAscii }),
  QuoteToGraphic: quoteText({ keeps: isGraphic }),
  QuoteRune: quoteRune({}),
  QuoteRuneToASCII: quoteRune({ keeps: isPrintableAscii }),
  QuoteRuneToGraphic: quoteRune({ keeps: isGraphic }),
  IsPrint: runeTest(isPrintable),
  IsGraphic: runeTest(isGraphic),
});

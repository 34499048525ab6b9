import { magnitude } from "../../../number/decimal.ts";
import { BuiltinError } from "../../builtin.ts";
import { limitSize } from "../../define.ts";
import { formatFloat } from "../../strconv/float.ts";
import { isPrintableAscii, quote } from "../../strconv/quote.ts";
import { bufferOf, hexDigits, runeOf, runesOf, textOf } from "../../utf8.ts";
import { type Leaf, showLeaf, showValue, typeName, type Value } from "./value.ts";

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly verb: string;
}

const DIRECTIVE = /%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[(\d+)\])?(.?)/gsu;

const BASES = new Map<string, readonly [number, string]>([
  ["v", [10, ""]],
  ["d", [10, ""]],
  ["b", [2, "0b"]],
  ["o", [8, "0"]],
  ["x", [16, "0x"]],
  ["X", [16, "0X"]],
]);

function pad(text: string, { flags, width }: Directive): string {
  const missing = Math.max(0, width - runesOf(text).length);
  return flags.includes("-")
    ? text + " ".repeat(missing)
    : (flags.includes("0") ? "0" : " ").repeat(missing) + text;
}

function padNumber(negative: boolean, digits: string, directive: Directive): string {
  const { flags, verb } = directive;
  const plus = flags.includes("+") && verb !== "v" ? "+" : flags.includes(" ") ? " " : "";
  const sign = negative ? "-" : plus;
  if (!flags.includes("0") || flags.includes("-")) return pad(sign + digits, directive);
  return sign + digits.padStart(directive.width - sign.length, "0");
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { flags, precision, verb } = directive;
  if (verb === "c") return pad(runeOf(Number(value)), directive);
  if (verb === "q") return pad(quote(runeOf(Number(value)), { delimiter: "'" }), directive);
  if (verb === "U") return pad(`U+${hexDigits(Number(value), 4).toUpperCase()}`, directive);
  const [base, prefix] = BASES.get(verb) ?? [];
  if (base === undefined) return undefined;
  const least =
    precision ?? (flags.includes("0") && !flags.includes("-") && flags.includes("#") ? directive.width : 0);
  const digits = magnitude(value).toString(base).padStart(least, "0");
  const text = (flags.includes("#") ? prefix : "") + (verb === "X" ? digits.toUpperCase() : digits);
  return padNumber(
    value < 0n,
    text,
    precision === undefined ? directive : { ...directive, flags: flags.replaceAll("0", "") },
  );
}

function formatHex(value: string | Uint8Array, directive: Directive): string {
  const hex = bufferOf(value).toString("hex", 0, directive.precision);
  const spaced = directive.flags.includes(" ") ? hex.replace(/..(?!$)/g, "$& ") : hex;
  return pad(directive.verb === "X" ? spaced.toUpperCase() : spaced, directive);
}

function formatText(value: string, directive: Directive): string | undefined {
  const { flags, precision, verb } = directive;
  if (verb === "x" || verb === "X") return formatHex(value, directive);
  const text = runesOf(value).slice(0, precision).join("");
  if (verb === "s" || verb === "v") return pad(text, directive);
  if (verb === "q")
    return pad(quote(text, flags.includes("+") ? { keeps: isPrintableAscii } : {}), directive);
  return undefined;
}

function formatLeaf(value: Leaf, directive: Directive): string | undefined {
  const { precision, verb } = directive;
  if (typeof value === "bigint") return formatInteger(value, directive);
  if (typeof value === "string") return formatText(value, directive);
  if (typeof value !== "number") {
    return verb === "v" || (verb === "t" && value !== null) ? pad(showLeaf(value), directive) : undefined;
  }
  if (!"vbeEfFgGxX".includes(verb)) return undefined;
  const format = verb === "v" ? "g" : verb === "F" ? "f" : verb;
  const digits = formatFloat(Math.abs(value), format, precision ?? ("eEf".includes(format) ? 6 : -1));
  return padNumber(value < 0, digits, directive);
}

function describe(value: Value): string {
  return value === null ? "<nil>" : `${typeName(value)}=${showValue(value)}`;
}

function complaint(leaf: Leaf, directive: Directive): string {
  const shown = leaf === null ? "" : `=${formatLeaf(leaf, { ...directive, verb: "v" })}`;
  return `%!${directive.verb}(${typeName(leaf)}${shown})`;
}

function format(value: Value, directive: Directive): string {
  const { verb } = directive;
  if (verb === "T") return pad(typeName(value), directive);
  const isText = value instanceof Uint8Array;
  if (isText && (verb === "x" || verb === "X")) return formatHex(value, directive);
  const subject = isText && (verb === "s" || verb === "q") ? textOf(value) : value;
  return showValue(subject, (leaf) =>
    leaf === null && value !== null ? "<nil>" : (formatLeaf(leaf, directive) ?? complaint(leaf, directive)),
  );
}

/** Go's `Sprintf`, which writes its complaints into the result. */
export function printf(template: string, args: readonly Value[]): string {
  let next = 0;
  let reordered = false;
  const text = template.replace(
    DIRECTIVE,
    (
      whole,
      flags: string,
      width: string,
      precision: string | undefined,
      index: string | undefined,
      verb: string,
    ) => {
      if (verb === "%" || verb === "") return verb || "%!(NOVERB)";
      if (index !== undefined) [next, reordered] = [Number(index) - 1, true];
      const value = args[next++];
      const isInteger = typeof value === "bigint" && "boxX".includes(verb);
      if ("*.[O".includes(verb) || (flags.includes("#") && !isInteger)) {
        throw new BuiltinError(`printf: ${quote(whole)} is not supported`, "unsupported");
      }
      if (value === undefined) return `%!${verb}(${index === undefined ? "MISSING" : "BADINDEX"})`;
      limitSize(Number(width) + Number(precision ?? 0), "elements");
      return format(value, {
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        verb,
      });
    },
  );
  return reordered || next >= args.length
    ? text
    : `${text}%!(EXTRA ${args.slice(next).map(describe).join(", ")})`;
}

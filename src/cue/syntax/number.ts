import type { NumberLiteral } from "./ast.ts";
import { limits } from "./limits.ts";

type Decoded = Pick<NumberLiteral, "kind" | "text"> | { readonly error: string };

const bases = new Map([
  ["x", "hexadecimal"],
  ["X", "hexadecimal"],
  ["o", "octal"],
  ["b", "binary"],
]);

/** Decodes what the scanner took for a number. */
export function decodeNumber(spelling: string): Decoded {
  if (spelling.length > limits.numberLength) {
    return { error: `number is longer than the limit of ${limits.numberLength} characters` };
  }
  if (/^(?:0|[1-9]\d*)$/.test(spelling)) return { kind: "int", text: spelling };
  if (/__|_$/.test(spelling)) return { error: "illegal '_' in number" };
  const plain = spelling.replaceAll("_", "");
  const base = bases.get(plain.charAt(1));
  if (base !== undefined) {
    return plain.length > 2
      ? { kind: "int", text: BigInt(plain).toString() }
      : { error: `illegal ${base} number` };
  }
  if (/\D_|_\D/.test(spelling)) return { error: "illegal '_' in number" };
  const match = /^(\d*)(\.\d*)?(?:([KMGTP])(i?)|[eE]([+-]?\d+))?$/.exec(plain);
  if (match === null) return { error: `illegal exponent "${spelling}"` };
  const [, digits = "", point, multiplier, binary, exponent] = match;
  const whole = digits.replace(/^0+/, "") || "0";
  const fraction = point?.slice(1) ?? "";
  if (point === undefined && exponent === undefined && whole !== digits)
    return { error: "illegal integer number" };
  if (multiplier !== undefined) {
    const factor = (binary === "" ? 1000n : 1024n) ** BigInt("KMGTP".indexOf(multiplier) + 1);
    const scaled = BigInt(whole + fraction) * factor;
    const divisor = 10n ** BigInt(fraction.length);
    if (scaled % divisor !== 0n) return { error: "number cannot be represented as int" };
    return { kind: "int", text: (scaled / divisor).toString() };
  }
  if (point === undefined && exponent === undefined) return { kind: "int", text: whole };
  const mantissa = fraction === "" ? whole : `${whole}.${fraction}`;
  return { kind: "float", text: exponent === undefined ? mantissa : `${mantissa}e${exponent}` };
}

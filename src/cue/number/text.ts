import { Decimal, isInRange, NumberError, type Numeric, toInteger } from "./decimal.ts";

const INTEGER = /^(?:\d+|0[xX][\da-fA-F]+|0o[0-7]+|0b[01]+)$/;
const DECIMAL = /^(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|([KMGTP])(i?))?$/;

/** Reads a CUE or JSON number, with an optional sign: `0x1f`, `1_000`, `1.5Ki`, `-2.50e3`. */
export function parseNumber(text: string): Numeric {
  const sign = text.startsWith("-") ? -1n : 1n;
  const bare = text.replace(/^[+-]|_/g, "");
  if (INTEGER.test(bare)) return sign * BigInt(bare);
  const match = DECIMAL.exec(bare);
  if (!match) throw new NumberError(`illegal number ${JSON.stringify(text)}`);
  const [, whole = "", fraction = "", exponent = "0", multiplier, binary] = match;
  const value = new Decimal(sign * BigInt(whole + fraction), Number(exponent) - fraction.length);
  if (!isInRange(value)) throw new NumberError("exponent out of range");
  if (multiplier === undefined) return value;
  const factor = (binary ? 1024n : 1000n) ** BigInt("KMGTP".indexOf(multiplier) + 1);
  const product = toInteger(new Decimal(value.coefficient * factor, value.exponent));
  if (product === undefined) throw new NumberError("number cannot be represented as int");
  return product;
}

/** As CUE source, where a float always looks like one: `1.0`, `1e+3`. `String(value)` gives the JSON form. */
export function formatNumber(value: Numeric): string {
  const text = String(value).toLowerCase();
  return typeof value === "bigint" || /[.e]/.test(text) ? text : `${text}.0`;
}

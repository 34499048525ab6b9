import { Decimal, digitCount, divideToEven, powerOfTen } from "../../number/decimal.ts";
import { limitSize } from "../define.ts";
import { binaryParts, exactDigits, fromFloat64 } from "../float64.ts";

function shortestDigits(value: number, width: 32 | 64): Decimal {
  for (let digits = 1; width === 32; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return fromFloat64(candidate);
  }
  return fromFloat64(value);
}

function toExponent(value: Decimal, exponent: number): Decimal {
  const shift = exponent - value.exponent;
  const unit = powerOfTen(Math.abs(shift));
  return new Decimal(shift > 0 ? divideToEven(value.coefficient, unit) : value.coefficient * unit, exponent);
}

function leadingExponent(value: Decimal): number {
  return value.coefficient === 0n ? 0 : value.exponent + digitCount(value.coefficient) - 1;
}

function withPoint(whole: string, fraction: string): string {
  return fraction === "" ? whole : `${whole}.${fraction}`;
}

function signed(exponent: number, width: number): string {
  return (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(width, "0");
}

function fixed(value: Decimal, places: number): string {
  const digits = String(toExponent(value, -places).coefficient).padStart(places + 1, "0");
  return withPoint(digits.slice(0, digits.length - places), digits.slice(digits.length - places));
}

function scientific(value: Decimal, places: number): string {
  const result = toExponent(value, leadingExponent(value) - places);
  const digits = String(result.coefficient).padEnd(places + 1, "0");
  return `${withPoint(digits.charAt(0), digits.slice(1, places + 1))}e${signed(leadingExponent(result), 2)}`;
}

/** Scientific from `threshold` digits before the point, and never with trailing zeros after it. */
function general(value: Decimal, digits: number, threshold: number): string {
  const result = toExponent(value, leadingExponent(value) - digits + 1);
  const places = Math.max(0, String(result.coefficient).replace(/0+$/, "").length - 1);
  const exponent = leadingExponent(result);
  return exponent < -4 || exponent >= threshold
    ? scientific(result, places)
    : fixed(result, Math.max(0, places - exponent));
}

function hexadecimal(value: number, places: number): string {
  const { mantissa, exponent } = binaryParts(value);
  const top = mantissa.toString(2).length - 1;
  const kept = places < 0 ? 13 : places;
  const scaled = divideToEven(mantissa << BigInt(4 * kept), 1n << BigInt(top));
  const carried = scaled >> BigInt(4 * kept + 1);
  const digits = (scaled >> carried).toString(16).padEnd(kept + 1, "0");
  const fraction = places < 0 ? digits.slice(1).replace(/0+$/, "") : digits.slice(1);
  return `0x${withPoint(digits.charAt(0), fraction)}p${signed(value === 0 ? 0 : exponent + top + Number(carried), 2)}`;
}

function formatMagnitude(value: number, format: string, precision: number, width: 32 | 64): string {
  if (format === "x") return hexadecimal(value, precision);
  if (format === "b") {
    const { mantissa, exponent } = binaryParts(value, width);
    return `${mantissa}p${signed(exponent, 1)}`;
  }
  const shortest = precision < 0;
  const decimal = shortest ? shortestDigits(value, width) : exactDigits(value);
  const digits = digitCount(decimal.coefficient);
  if (format === "f") return fixed(decimal, shortest ? Math.max(0, -decimal.exponent) : precision);
  if (format === "e") return scientific(decimal, shortest ? digits - 1 : precision);
  return shortest ? general(decimal, digits, 6) : general(decimal, precision || 1, precision || 1);
}

/** The formats of `strconv.FormatFloat`. A negative precision means the fewest digits that read back. */
export function formatFloat(value: number, format: string, precision: number, width: 32 | 64 = 64): string {
  const narrow = width === 32 ? Math.fround(value) : value;
  if (!Number.isFinite(narrow)) return narrow < 0 ? "-Inf" : "+Inf";
  if (!/^[befgxEGX]$/.test(format)) return `%${format}`;
  limitSize(precision * 4, "bits");
  const text = formatMagnitude(Math.abs(narrow), format.toLowerCase(), precision, width);
  return (narrow < 0 ? "-" : "") + (format === format.toLowerCase() ? text : text.toUpperCase());
}

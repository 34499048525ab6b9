import { Decimal, toDecimal } from "../number/decimal.ts";
import { parseNumber } from "../number/text.ts";
import { fail } from "./define.ts";

/** The shortest decimal that reads back as `value`. */
export function fromFloat64(value: number): Decimal {
  if (!Number.isFinite(value)) fail("result is not a finite number");
  return toDecimal(parseNumber(value.toExponential()));
}

/** The whole numbers for which |value| = mantissa × 2^exponent, as a float of that width stores them. */
export function binaryParts(value: number, width: 32 | 64 = 64): { mantissa: bigint; exponent: number } {
  const view = new DataView(new ArrayBuffer(8));
  if (width === 32) view.setFloat32(4, Math.abs(value));
  else view.setFloat64(0, Math.abs(value));
  const [fractionBits, bias] = width === 32 ? [23, 127] : [52, 1023];
  const stored = Number(view.getBigUint64(0) >> BigInt(fractionBits));
  const fraction = BigInt.asUintN(fractionBits, view.getBigUint64(0));
  return {
    mantissa: stored === 0 ? fraction : fraction | (1n << BigInt(fractionBits)),
    exponent: Math.max(stored, 1) - bias - fractionBits,
  };
}

/** value × 2^exponent, in two steps so that neither overflows where the result does not. */
export function scaleByTwo(value: number, exponent: number): number {
  const half = Math.trunc(exponent / 2);
  return value === 0 ? 0 : value * 2 ** half * 2 ** (exponent - half);
}

/** Every digit of a float's value. */
export function exactDigits(value: number): Decimal {
  if (value === 0) return new Decimal(0n, 0);
  const { mantissa, exponent } = binaryParts(value);
  const signed = value < 0 ? -mantissa : mantissa;
  return exponent >= 0
    ? new Decimal(signed << BigInt(exponent), 0)
    : new Decimal(signed * 5n ** BigInt(-exponent), exponent);
}

import { Decimal as Library } from "decimal.js";
import {
  Decimal,
  digitCount,
  isInRange,
  type Numeric,
  powerOfTen,
  PRECISION,
  rounded,
  toDecimal,
} from "../../number/decimal.ts";
import { parseNumber } from "../../number/text.ts";
import { fail } from "../define.ts";

const Precise = Library.clone({ precision: PRECISION + 10 });

/** Applies a function that has no exact result, and keeps all 34 digits of it, zeros included. */
export function precisely(value: Numeric, operation: (value: Library) => Library): Decimal {
  const result = operation(new Precise(String(value)));
  if (result.isNaN()) fail("invalid operation");
  if (!result.isFinite() || Math.abs(result.e) >= 100_000) fail(result.e < 0 ? "underflow" : "overflow");
  const { coefficient, exponent } = rounded(toDecimal(parseNumber(result.toExponential())));
  const padding = PRECISION - digitCount(coefficient);
  return new Decimal(coefficient * powerOfTen(padding), exponent - padding);
}

/** Repeated multiplication, which keeps trailing zeros, where the exact result is of a reasonable size. */
export function exactPower(base: Numeric, power: bigint): Decimal | undefined {
  const { coefficient, exponent } = toDecimal(base);
  if (power < 0n || power * BigInt(digitCount(coefficient)) > 10_000n) return undefined;
  const result = rounded(new Decimal(coefficient ** power, exponent * Number(power)));
  return isInRange(result) ? result : fail("exponent out of range");
}

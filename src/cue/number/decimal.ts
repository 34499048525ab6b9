/** The significant digits that arithmetic keeps. Literals keep all of theirs. */
export const PRECISION = 34;

/** Bounds the exponent, and with it the cost of aligning two numbers. */
const LARGEST_EXPONENT = 100_000;

/** A literal or an operation that has no numeric value. The message is complete. */
export class NumberError extends Error {}

/** A CUE float: `coefficient` × 10^`exponent`. Trailing zeros are kept, so `1.50` is not written as `1.5`. */
export class Decimal {
  readonly coefficient: bigint;
  readonly exponent: number;

  constructor(coefficient: bigint, exponent: number) {
    this.coefficient = coefficient;
    this.exponent = exponent;
  }

  /** The text of interpolations and JSON, such as `1.50` and `1E+3`. */
  toString(): string {
    const sign = this.coefficient < 0n ? "-" : "";
    const digits = String(magnitude(this.coefficient));
    const point = digits.length + this.exponent;
    if (this.exponent === 0) return sign + digits;
    if (this.exponent < 0 && point > 0) return `${sign}${digits.slice(0, point)}.${digits.slice(point)}`;
    const plain = point > -6 || (this.coefficient === 0n && this.exponent >= -2000);
    if (this.exponent < 0 && plain) return `${sign}0.${"0".repeat(-point)}${digits}`;
    const fraction = digits.length > 1 ? `.${digits.slice(1)}` : "";
    return `${sign}${digits.charAt(0)}${fraction}E${point > 0 ? "+" : ""}${point - 1}`;
  }
}

/** A CUE number: an int or a float. */
export type Numeric = bigint | Decimal;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === "bigint" || value instanceof Decimal;
}

export function toDecimal(value: Numeric): Decimal {
  return typeof value === "bigint" ? new Decimal(value, 0) : value;
}

/** The int of the same value, if there is one. */
export function toInteger(value: Numeric): bigint | undefined {
  if (typeof value === "bigint") return value;
  if (value.exponent >= 0) return value.coefficient * powerOfTen(value.exponent);
  const unit = powerOfTen(-value.exponent);
  return value.coefficient % unit === 0n ? value.coefficient / unit : undefined;
}

export function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

export function digitCount(value: bigint): number {
  return String(magnitude(value)).length;
}

export function isInRange(value: Decimal): boolean {
  return Math.abs(value.exponent + digitCount(value.coefficient) - 1) <= LARGEST_EXPONENT;
}

/** Rounds to `PRECISION` digits, halves away from zero. */
export function rounded(value: Decimal): Decimal {
  const excess = digitCount(value.coefficient) - PRECISION;
  if (excess <= 0) return value;
  const unit = powerOfTen(excess);
  const half = value.coefficient < 0n ? -unit / 2n : unit / 2n;
  // A carry can add a digit, which the second pass drops.
  return rounded(new Decimal((value.coefficient + half) / unit, value.exponent + excess));
}

/** Drops trailing zeros, but leaves one after the point if there was a fraction. */
export function trimmed(value: Decimal): Decimal {
  const hadFraction = value.exponent < 0;
  if (value.coefficient === 0n) return new Decimal(0n, hadFraction ? -1 : 0);
  let { coefficient, exponent } = value;
  for (; coefficient % 10n === 0n; exponent++) coefficient /= 10n;
  return hadFraction && exponent >= 0
    ? new Decimal(coefficient * 10n, exponent - 1)
    : new Decimal(coefficient, exponent);
}

/** Builtins that compute in decimals give an int wherever the result is whole. */
export function narrowed(value: Numeric): Numeric {
  return toInteger(value) ?? value;
}

/** `dividend / divisor` for a positive divisor, with halves going to the even neighbour. */
export function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const twice = 2n * magnitude(dividend % divisor);
  if (twice < divisor || (twice === divisor && quotient % 2n === 0n)) return quotient;
  return quotient + (dividend < 0n ? -1n : 1n);
}

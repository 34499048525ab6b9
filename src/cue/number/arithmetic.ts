import {
  Decimal,
  digitCount,
  isInRange,
  magnitude,
  NumberError,
  type Numeric,
  powerOfTen,
  PRECISION,
  rounded,
  toDecimal,
  trimmed,
} from "./decimal.ts";

const FIRST_ROUNDED_INT = powerOfTen(PRECISION);

export function add(left: Numeric, right: Numeric): Numeric {
  if (typeof left === "bigint" && typeof right === "bigint") return intResult(left + right);
  const [a, b, exponent] = aligned(left, right);
  return floatResult(new Decimal(a + b, exponent));
}

export function subtract(left: Numeric, right: Numeric): Numeric {
  return add(left, negate(right));
}

export function multiply(left: Numeric, right: Numeric): Numeric {
  if (typeof left === "bigint" && typeof right === "bigint") return intResult(left * right);
  const a = toDecimal(left);
  const b = toDecimal(right);
  return floatResult(new Decimal(a.coefficient * b.coefficient, a.exponent + b.exponent));
}

/** The operator `/`, whose result is always a float. */
export function divide(left: Numeric, right: Numeric): Decimal {
  const a = toDecimal(left);
  const b = toDecimal(right);
  if (b.coefficient === 0n) {
    throw new NumberError(`failed arithmetic: division ${a.coefficient === 0n ? "undefined" : "by zero"}`);
  }
  if (a.coefficient === 0n) return trimmed(new Decimal(0n, a.exponent - b.exponent));
  const shift = Math.max(0, PRECISION + 1 + digitCount(b.coefficient) - digitCount(a.coefficient));
  const quotient = (a.coefficient * powerOfTen(shift)) / b.coefficient;
  return trimmed(floatResult(new Decimal(quotient, a.exponent - b.exponent - shift)));
}

/** `div` and `mod` are Euclidean; `quo` and `rem` truncate. */
export function divideIntegers(
  operation: "div" | "mod" | "quo" | "rem",
  left: bigint,
  right: bigint,
): bigint {
  if (right === 0n) throw new NumberError("division by zero");
  const remainder = left % right;
  if (operation === "quo") return left / right;
  if (operation === "rem") return remainder;
  const modulus = remainder < 0n ? remainder + magnitude(right) : remainder;
  return operation === "mod" ? modulus : (left - modulus) / right;
}

export function negate(value: Numeric): Numeric {
  return typeof value === "bigint" ? -value : new Decimal(-value.coefficient, value.exponent);
}

/** Orders by value alone, so `1` and `1.0` are equal. */
export function compareNumbers(left: Numeric, right: Numeric): -1 | 0 | 1 {
  if (typeof left === "bigint" && typeof right === "bigint") return left < right ? -1 : left > right ? 1 : 0;
  const [a, b] = aligned(left, right);
  return compareNumbers(a, b);
}

/** The coefficients of both numbers at a common exponent, and that exponent. */
export function aligned(left: Numeric, right: Numeric): readonly [bigint, bigint, number] {
  const a = toDecimal(left);
  const b = toDecimal(right);
  const exponent = Math.min(a.exponent, b.exponent);
  return [
    a.coefficient * powerOfTen(a.exponent - exponent),
    b.coefficient * powerOfTen(b.exponent - exponent),
    exponent,
  ];
}

/** The reference implementation rounds the results of int arithmetic too. */
function intResult(exact: bigint): bigint {
  if (magnitude(exact) < FIRST_ROUNDED_INT) return exact;
  const { coefficient, exponent } = floatResult(new Decimal(exact, 0));
  return coefficient * powerOfTen(exponent);
}

function floatResult(exact: Decimal): Decimal {
  const result = rounded(exact);
  if (!isInRange(result)) throw new NumberError("failed arithmetic: exponent out of range");
  return result;
}

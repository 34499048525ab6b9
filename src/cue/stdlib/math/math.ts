import {
  aligned,
  compareNumbers,
  divide,
  divideIntegers,
  negate,
  subtract,
} from "../../number/arithmetic.ts";
import { Decimal, divideToEven, isInRange, narrowed, type Numeric, toInteger } from "../../number/decimal.ts";
import { parseNumber } from "../../number/text.ts";
import type { Builtin } from "../builtin.ts";
import { constants, definePackage, fail, func, predicate } from "../define.ts";
import { binaryParts, fromFloat64, scaleByTwo } from "../float64.ts";
import { float64, int, integer, number } from "../parameters.ts";
import { cos, gamma, sin, tan } from "./cephes.ts";
import { exactPower, precisely } from "./precise.ts";
import { besselJ, besselY, erf, erfc, erfinv } from "./special.ts";

const isNegative = (value: Numeric): boolean => compareNumbers(value, 0n) < 0;
const absolute = (value: Numeric): Numeric => (isNegative(value) ? negate(value) : value);
const floor = (value: bigint, unit: bigint): bigint => divideIntegers("div", value, unit);

/** `round` takes the number as a fraction. */
function rounding(round: (value: bigint, unit: bigint) => bigint): Builtin {
  return func([number], (x) => {
    const [value, unit] = aligned(x, 1n);
    return round(value, unit);
  });
}

function power(base: Numeric, exponent: Numeric): Numeric {
  if (toInteger(base) === 0n && compareNumbers(exponent, 0n) <= 0) fail("invalid operation");
  const whole = toInteger(exponent);
  const exact = whole === undefined ? undefined : exactPower(base, whole);
  return narrowed(exact ?? precisely(base, (x) => x.pow(String(exponent))));
}

function logarithm(value: Numeric, base: "ln" | "log"): Decimal {
  if (compareNumbers(value, 0n) <= 0) fail("invalid operation");
  return precisely(value, (x) => x[base]());
}

function jacobi(top: bigint, bottom: bigint): bigint {
  if (bottom % 2n === 0n) fail(`big: invalid 2nd argument to Int.Jacobi: need odd integer but got ${bottom}`);
  let sign = top < 0n && bottom < 0n ? -1n : 1n;
  let n = bottom < 0n ? -bottom : bottom;
  for (let a = divideIntegers("mod", top, n); a !== 0n; [a, n] = [n % a, a]) {
    for (; a % 2n === 0n; a /= 2n) if (n % 8n === 3n || n % 8n === 5n) sign = -sign;
    if (a % 4n === 3n && n % 4n === 3n) sign = -sign;
  }
  return n === 1n ? sign : 0n;
}

function binaryExponent(x: number): number {
  const { mantissa, exponent } = binaryParts(x);
  return x === 0 ? -Infinity : mantissa.toString(2).length - 1 + exponent;
}

/** What is left after taking away the nearest multiple, the even one on a tie. */
function remainder(x: number, y: number): number {
  const divisor = Math.abs(y);
  const rest = x % divisor;
  const odd = Math.abs(x % (2 * divisor)) >= divisor;
  const twice = 2 * Math.abs(rest);
  return twice > divisor || (twice === divisor && odd) ? rest - Math.sign(x) * divisor : rest;
}

const unary = (f: (x: number) => number): Builtin => func([float64], (x) => fromFloat64(f(x)));
const binary = (f: (x: number, y: number) => number): Builtin =>
  func([float64, float64], (x, y) => fromFloat64(f(x, y)));

export const members = definePackage({
  ...constants({
    E: parseNumber("2.71828182845904523536028747135266249775724709369995957496696763"),
    Pi: parseNumber("3.14159265358979323846264338327950288419716939937510582097494459"),
    Phi: parseNumber("1.61803398874989484820458683436563811772030917980576286213544861"),
    Sqrt2: parseNumber("1.41421356237309504880168872420969807856967187537694807317667974"),
    SqrtE: parseNumber("1.64872127070012814684865078781416357165377610071014801157507931"),
    SqrtPi: parseNumber("1.77245385090551602729816748334114518279754945612238712821380779"),
    SqrtPhi: parseNumber("1.27201964951406896425242246173749149171560804184009624861664038"),
    Ln2: parseNumber("0.693147180559945309417232121458176568075500134360255254120680009"),
    Log2E: parseNumber("1.442695040888963407359924681001892137426645954152985934135449408"),
    Ln10: parseNumber("2.3025850929940456840179914546843642076011014886287729760333278"),
    Log10E: parseNumber("0.43429448190325182765112891891660508229439700580366656611445378"),
    MaxExp: 2n ** 31n - 1n,
    MinExp: -(2n ** 31n),
    MaxPrec: 2n ** 32n - 1n,
    MaxBase: 62n,
    ToNearestEven: 0n,
    ToNearestAway: 1n,
    ToZero: 2n,
    AwayFromZero: 3n,
    ToNegativeInf: 4n,
    ToPositiveInf: 5n,
    Below: -1n,
    Exact: 0n,
    Above: 1n,
  }),

  Floor: rounding(floor),
  Ceil: rounding((value, unit) => -floor(-value, unit)),
  Trunc: rounding((value, unit) => value / unit),
  Round: rounding((value, unit) => (2n * value + (value < 0n ? -unit : unit)) / (2n * unit)),
  RoundToEven: rounding(divideToEven),
  MultipleOf: predicate([number, number], (x, y) => {
    const [value, unit] = aligned(x, y);
    return unit === 0n ? fail("division by zero") : value % unit === 0n;
  }),
  Abs: func([number], (x) => narrowed(absolute(x))),
  Signbit: predicate([number], isNegative),
  Copysign: func([number, number], (x, y) => narrowed(isNegative(y) ? negate(absolute(x)) : absolute(x))),
  Dim: func([number, number], (x, y) => (compareNumbers(x, y) > 0 ? narrowed(subtract(x, y)) : 0n)),
  Jacobi: func([integer, integer], jacobi),

  Pow: func([number, number], power),
  Pow10: func([int], (exponent) => {
    const result = new Decimal(1n, exponent);
    return isInRange(result) ? narrowed(result) : fail("exponent out of range");
  }),
  Exp: func([number], (value) => narrowed(precisely(value, (x) => x.exp()))),
  Exp2: func([number], (exponent) => power(2n, exponent)),
  Cbrt: func([number], (value) => narrowed(precisely(value, (x) => x.cbrt()))),
  Log: func([number], (x) => narrowed(logarithm(x, "ln"))),
  Log10: func([number], (x) => narrowed(logarithm(x, "log"))),
  // A quotient of rounded logarithms, whose last digit can be off, because that is the reference's result.
  Log2: func([number], (x) => narrowed(divide(logarithm(x, "ln"), logarithm(2n, "ln")))),

  Sqrt: unary(Math.sqrt),
  Expm1: unary(Math.expm1),
  Log1p: unary(Math.log1p),
  Logb: unary(binaryExponent),
  Ilogb: func([float64], (x) => BigInt(Math.max(binaryExponent(x), -(2 ** 31)))),
  Ldexp: func([float64, int], (x, exponent) => fromFloat64(scaleByTwo(x, exponent))),
  Mod: binary((x, y) => x % y),
  Remainder: binary(remainder),
  Hypot: binary(Math.hypot),
  Sin: unary(sin),
  Cos: unary(cos),
  Tan: unary(tan),
  Asin: unary(Math.asin),
  Acos: unary(Math.acos),
  Atan: unary(Math.atan),
  Atan2: binary(Math.atan2),
  Sinh: unary(Math.sinh),
  Cosh: unary(Math.cosh),
  Tanh: unary(Math.tanh),
  Asinh: unary(Math.asinh),
  Acosh: unary(Math.acosh),
  Atanh: unary(Math.atanh),
  Erf: unary(erf),
  Erfc: unary(erfc),
  Erfinv: unary(erfinv),
  Erfcinv: unary((x) => erfinv(1 - x)),
  Gamma: unary(gamma),
  J0: unary((x) => besselJ(0, x)),
  J1: unary((x) => besselJ(1, x)),
  Jn: func([int, float64], (order, x) => fromFloat64(besselJ(order, x))),
  Y0: unary((x) => besselY(0, x)),
  Y1: unary((x) => besselY(1, x)),
  Yn: func([int, float64], (order, x) => fromFloat64(besselY(order, x))),
});

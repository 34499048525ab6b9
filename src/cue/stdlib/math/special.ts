/** The special functions that JavaScript lacks, summed from their series with digits to spare. */
import { Decimal as Library } from "decimal.js";
import { BuiltinError } from "../builtin.ts";
import { exactDigits } from "../float64.ts";

/** Alternating series lose about one digit for every 2.3 of their largest term's logarithm. */
function withDigits(lost: number): typeof Library {
  return Library.clone({ precision: 40 + Math.ceil(lost) });
}

/** Sums terms, each made from the one before, until they no longer count. */
function series(first: Library, next: (term: Library, index: number) => Library): Library {
  let sum = first;
  for (let term = first, index = 1; ; index++) {
    term = next(term, index);
    const larger = sum.plus(term);
    if (larger.equals(sum)) return sum;
    sum = larger;
  }
}

function errorFunction(x: number): Library {
  // Past this, even the complement is too small for a float64.
  if (Math.abs(x) > 27.3) return new Library(Math.sign(x));
  const Wide = withDigits((x * x) / 2.3);
  const exact = new Wide(String(exactDigits(x)));
  const square = exact.times(exact);
  const sum = series(exact, (term, n) => term.times(square.times(2)).div(2 * n + 1));
  return sum.times(2).div(square.exp().times(Wide.acos(-1).sqrt()));
}

export function erf(x: number): number {
  return errorFunction(x).toNumber();
}

export function erfc(x: number): number {
  return errorFunction(x).negated().plus(1).toNumber();
}

export function erfinv(y: number): number {
  if (Math.abs(y) >= 1) return NaN;
  // Newton's method, which from zero closes in on the root from one side.
  let x = 0;
  for (let step = Infinity; Math.abs(step) > Math.abs(x) * 1e-15; x -= step) {
    const miss = errorFunction(x)
      .minus(String(exactDigits(y)))
      .toNumber();
    step = (miss * Math.sqrt(Math.PI) * Math.exp(x * x)) / 2;
  }
  return x;
}

const LARGEST_BESSEL_ARGUMENT = 500;

function besselPrecision(order: number, x: number): typeof Library {
  if (Math.max(Math.abs(order), Math.abs(x)) > LARGEST_BESSEL_ARGUMENT) {
    throw new BuiltinError(`arguments beyond ${LARGEST_BESSEL_ARGUMENT} are not supported`, "unsupported");
  }
  return withDigits(Math.abs(x) / 2.3 + 30);
}

/** J of any order, given 1/Γ(order + 1). */
function besselSeries(order: Library, x: Library, scale: Library): Library {
  const half = x.div(2);
  const factor = half.times(half).negated();
  return series(half.pow(order).times(scale), (term, n) => term.times(factor).div(order.plus(n).times(n)));
}

/** 1/Γ(order + offset + 1) for a whole order and an offset so small that its square is negligible. */
function inverseFactorial(order: number, offset: Library): Library {
  let result = offset.times("0.5772156649015328606065120900824024310422").plus(1);
  for (let n = 1; n <= order; n++) result = result.div(offset.plus(n));
  for (let n = 0; n > order; n--) result = result.times(offset.plus(n));
  return result;
}

export function besselJ(order: number, x: number): number {
  if (order < 0) return besselJ(-order, -x);
  const Wide = besselPrecision(order, x);
  return besselSeries(
    new Wide(order),
    new Wide(String(exactDigits(x))),
    inverseFactorial(order, new Wide(0)),
  ).toNumber();
}

/** Y is the limit of (J(ν)·cos νπ − J(−ν)) / sin νπ as ν nears the order. */
export function besselY(order: number, x: number): number {
  if (x <= 0) return NaN;
  const Wide = besselPrecision(order, x);
  const offset = new Wide("1e-25");
  const at = (whole: number, by: Library): Library =>
    besselSeries(by.plus(whole), new Wide(String(exactDigits(x))), inverseFactorial(whole, by));
  const mirrored = at(-order, offset.negated()).times(order % 2 === 0 ? 1 : -1);
  return at(order, offset)
    .minus(mirrored)
    .div(offset.times(Wide.acos(-1)))
    .toNumber();
}

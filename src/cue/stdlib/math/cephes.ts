// The reference implementation's floats come from the Cephes algorithms, which round otherwise than Node's.
import * as cephes from "cephes";

/** The functions below are WebAssembly, and work once this has settled. */
export const compiled = cephes.compiled;

/** From here on Cephes loses precision, and the reference too reduces the argument exactly. */
const LARGEST_ANGLE = 2 ** 29;

function circular(name: "sin" | "cos" | "tan"): (x: number) => number {
  return (x) => (Math.abs(x) < LARGEST_ANGLE ? cephes[name](x) : Math[name](x));
}

export const sin = circular("sin");
export const cos = circular("cos");
export const tan = circular("tan");

export function gamma(x: number): number {
  if (x > 171.6 || (x <= 0 && Number.isInteger(x))) return NaN;
  return x < -171 ? 0 : cephes.gamma(x);
}

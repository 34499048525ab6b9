import fc from "fast-check";
import { expect, test } from "vitest";
import {
  add,
  compareNumbers,
  divide,
  divideIntegers,
  multiply,
  subtract,
} from "../../src/cue/number/arithmetic.ts";
import { Decimal, magnitude, NumberError } from "../../src/cue/number/decimal.ts";
import { formatNumber, parseNumber } from "../../src/cue/number/text.ts";

const seeded = { seed: 34 };
const decimals = (digits, exponent) =>
  fc
    .tuple(fc.bigInt(-(10n ** digits), 10n ** digits), fc.integer({ min: -exponent, max: exponent }))
    .map((parts) => new Decimal(...parts));

test("a float's source text reads back as the same float", () => {
  fc.assert(
    fc.property(decimals(50n, 60), (value) => {
      const again = parseNumber(formatNumber(value));
      expect(again).toBeInstanceOf(Decimal);
      expect(compareNumbers(again, value)).toBe(0);
    }),
    seeded,
  );
});

test("arithmetic is exact while the result fits in 34 digits", () => {
  fc.assert(
    fc.property(decimals(12n, 5), decimals(12n, 5), (a, b) => {
      expect(compareNumbers(subtract(add(a, b), b), a)).toBe(0);
      if (b.coefficient !== 0n) expect(compareNumbers(divide(multiply(a, b), b), a)).toBe(0);
    }),
    seeded,
  );
});

test("div and mod are Euclidean", () => {
  fc.assert(
    fc.property(fc.bigInt(), fc.bigInt(), (a, b) => {
      fc.pre(b !== 0n);
      const modulus = divideIntegers("mod", a, b);
      expect(divideIntegers("div", a, b) * b + modulus).toBe(a);
      expect(modulus >= 0n && modulus < magnitude(b)).toBe(true);
    }),
    seeded,
  );
});

test.each(["", ".", "1e", "0x", "1.1Ki", "1e100001", "1e99999999999999999999999"])(
  "%j is no number",
  (text) => {
    expect(() => parseNumber(text)).toThrow(NumberError);
  },
);

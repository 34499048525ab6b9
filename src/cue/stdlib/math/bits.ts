import { magnitude } from "../../number/decimal.ts";
import { definePackage, fail, func, limitSize } from "../define.ts";
import { int, integer, uint } from "../parameters.ts";

function shiftLeft(value: bigint, count: number): bigint {
  limitSize(count, "bits");
  return value << BigInt(count);
}

export const members = definePackage({
  Lsh: func([integer, uint], shiftLeft),
  Rsh: func([integer, uint], (value, count) => value >> BigInt(count)),
  At: func([integer, uint], (value, index) => (value >> BigInt(index)) & 1n),
  Set: func([integer, int, uint], (value, index, bit) => {
    if (index < 0) fail("negative bit index");
    if (bit > 1) fail("set bit is not 0 or 1");
    return bit === 1 ? value | shiftLeft(1n, index) : value & ~shiftLeft(1n, index);
  }),
  And: func([integer, integer], (a, b) => a & b),
  Or: func([integer, integer], (a, b) => a | b),
  Xor: func([integer, integer], (a, b) => a ^ b),
  Clear: func([integer, integer], (a, b) => a & ~b),
  OnesCount: func([integer], (value) => BigInt(magnitude(value).toString(2).replaceAll("0", "").length)),
  Len: func([integer], (value) => BigInt(value === 0n ? 0 : magnitude(value).toString(2).length)),
});

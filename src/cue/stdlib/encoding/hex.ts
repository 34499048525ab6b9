import { definePackage, fail, func } from "../define.ts";
import { bytes, int64, string } from "../parameters.ts";
import { codeOf, hexDigits } from "../utf8.ts";

function decode(text: string): Uint8Array {
  const stray = /[^\da-f]/i.exec(text)?.[0];
  if (stray !== undefined) {
    fail(`encoding/hex: invalid byte: U+${hexDigits(codeOf(stray), 4).toUpperCase()} '${stray}'`);
  }
  return text.length % 2 === 0 ? Buffer.from(text, "hex") : fail("encoding/hex: odd length hex string");
}

function dump(input: Buffer): string {
  let result = "";
  for (let offset = 0; offset < input.length; offset += 16) {
    const row = input.subarray(offset, offset + 16);
    const cells = [...row].map((byte, column) => hexDigits(byte, 2).padEnd(column === 7 ? 4 : 3)).join("");
    result += `${hexDigits(offset, 8)}  ${cells.padEnd(50)}|${row.toString("latin1").replace(/[^ -~]/g, ".")}|\n`;
  }
  return result;
}

export const members = definePackage({
  Encode: func([bytes], (input) => input.toString("hex")),
  Decode: func([string], decode),
  Dump: func([bytes], dump),
  EncodedLen: func([int64], (length) => length * 2n),
  DecodedLen: func([int64], (length) => length / 2n),
});

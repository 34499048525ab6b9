import { kindOf } from "../builtin.ts";
import { definePackage, fail, func, show } from "../define.ts";
import { bytes, data, int64, refine, string } from "../parameters.ts";

/** CUE reserves this parameter for other alphabets. */
const alphabet = refine(data, (value) => {
  if (value === null) return;
  fail(`base64: unsupported encoding: cannot use value ${show(value)} (type ${kindOf(value)}) as null`);
});

/** Node's decoder skips what it cannot read, so the text is checked first. */
function firstFault(text: string): number | undefined {
  const digits = text.search(/[^A-Za-z\d+/]|$/);
  const missing = (4 - (digits % 4)) % 4;
  if (digits === text.length) return missing === 0 ? undefined : digits - (digits % 4);
  if (missing === 0 || missing === 3) return digits;
  const padding = text.slice(digits, digits + missing).search(/[^=]|$/);
  return padding === missing && digits + missing === text.length ? undefined : digits + padding;
}

export const members = definePackage({
  Encode: func([alphabet, bytes], (_, input) => input.toString("base64")),
  Decode: func([alphabet, string], (_, input) => {
    const text = input.replace(/[\r\n]/g, "");
    const fault = firstFault(text);
    return fault === undefined
      ? Buffer.from(text, "base64")
      : fail(`illegal base64 data at input byte ${fault}`);
  }),
  EncodedLen: func([alphabet, int64], (_, length) => ((length + 2n) / 3n) * 4n),
  DecodedLen: func([alphabet, int64], (_, length) => (length / 4n) * 3n),
});

import { BuiltinError } from "./builtin.ts";
import { definePackage, predicate } from "./define.ts";
import { int, structHandle } from "./parameters.ts";

export const members = definePackage({
  MinFields: predicate([structHandle, int], (struct, least) => {
    const count = struct.fieldCount();
    if (count >= least) return true;
    const message = `len(fields) < MinFields(${least}) (${count} < ${least})`;
    return new BuiltinError(message, struct.isOpen() ? "incomplete" : "conflict");
  }),
  MaxFields: predicate([structHandle, int], (struct, most) => {
    const count = struct.fieldCount();
    return count <= most || new BuiltinError(`len(fields) > MaxFields(${most}) (${count} > ${most})`);
  }),
});

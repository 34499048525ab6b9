// Values that are neither concrete nor unknown.
import type { Cursor, Shape } from "../../cue/host.ts";
import { isGenerated } from "../generate/names.ts";
import { shownAddress } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";

export type OpenShape = Shape & { readonly kind: "open" };

/** Whether nobody but the generated package has said anything about it. */
export function isSchemaAlone(cursor: Cursor): boolean {
  return cursor.unwritten(isGenerated) !== undefined;
}

export function notConcrete(cursor: Cursor, { openness, problem }: OpenShape, mistakes: Mistakes): void {
  if (
    openness.why === "required" ||
    !/incomplete|non-concrete|unresolved|invalid interpolation/.test(problem.message)
  ) {
    return mistakes.addProblems([problem]);
  }
  const address = shownAddress(cursor);
  const field = openness.why === "reference" ? openness.field : address;
  const subject = address === "" ? "the top level" : `${address}: value`;
  const message = `${subject} depends on ${field}, which is not concrete (is a -t tag missing?)`;
  mistakes.add({ kind: "failure", message, at: cursor });
}

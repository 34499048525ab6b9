// What plans, applies and `status` say of a call that has no recorded outcome.
import type { Address } from "./address.ts";
import { VALUE_TYPE } from "./builtin.ts";
import { shellWord } from "./text.ts";

/** A `#Value` exists only in the state. Format 1 recorded the start of its calls all the same. */
export function mayHaveActed({ type }: { readonly type: string }): boolean {
  return type !== VALUE_TYPE;
}

/** How to settle a create that is in doubt, given the record that its address has now. */
export function waysOut(
  { address, type }: { readonly address: Address; readonly type: string },
  record: { readonly gone?: unknown } | undefined,
): string {
  const word = shellWord(address);
  const absent = `apply with --assume-absent ${word}`;
  return record && record.gone === undefined
    ? `A second ${type} may exist that pravo does not manage. Remove it by hand if it does, then ${absent}.`
    : `The ${type} may exist. If it does, adopt it with "pravo import ${word} ID"; if it does not, ${absent}.`;
}

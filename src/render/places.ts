// The places inside a value that can be named without giving a secret away, since a secret's keys are secret too.
import { valueAt, type MarkedValue, type Path } from "../model/path.ts";
import { byText } from "../model/text.ts";
import { entriesOf, SetValue, unwrap, type Value } from "../model/value.ts";
import { below, hides, maskOf, type Mask, type Secrecy } from "./mask.ts";

/** The versions of a value as they are at `path`, or at the secret that it leads into. */
export function placeIn(
  versions: readonly MarkedValue[],
  path: Path,
  secrecy: Secrecy,
): { readonly path: Path; readonly values: readonly Value[]; readonly mask: Mask } {
  let [values, mask, depth] = [versions.map(({ value }) => value), maskOf(secrecy, ...versions), 0];
  for (const step of path) {
    if (values.some((value) => hides(mask, value))) break;
    mask = below(mask, values.at(-1) ?? null, step);
    values = values.map((value) => valueAt(value, [step]) ?? null);
    depth++;
  }
  return { path: path.slice(0, depth), values, mask };
}

/** The paths to the innermost values below `path`, in order. A secret and a member of a set are taken whole. */
export function leavesBelow(marked: MarkedValue, path: Path, secrecy: Secrecy): Path[] {
  const { values, mask } = placeIn([marked], path, secrecy);
  const inner = (value: Value, within: Mask, at: Path): Path[] =>
    (hides(within, value) ? [] : [...entriesOf(value)])
      .sort(([a], [b]) => (typeof a === "string" && typeof b === "string" ? byText(a, b) : 0))
      .flatMap(([step, member]) => {
        const leaves =
          unwrap(value) instanceof SetValue ? [] : inner(member, below(within, value, step), [...at, step]);
        return leaves.length > 0 ? leaves : [[...at, step]];
      });
  return inner(values[0] ?? null, mask, path);
}

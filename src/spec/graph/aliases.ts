// An alias may constrain what it refers to, and may not configure it.
import type { Cursor, Datum, Shape } from "../../cue/host.ts";
import { equalValues } from "../../model/value.ts";
import { isSchemaAlone } from "../configure/openness.ts";
import { memberOf, membersOf, scalarOf } from "../datum.ts";
import { KIND_FIELD } from "../kinds.ts";
import { addressAt, labelAt } from "../marks.ts";
import type { Mistakes } from "../mistakes.ts";
import { refuseWrongProvider } from "./providers.ts";

/** Fields that a provider alias may add, since they count for the source and not for one struct. */
const PER_SOURCE: ReadonlySet<unknown> = new Set(["$version", "$path"]);

/** `supplied` is the original's value, once there is one. */
export function checkAlias(
  alias: Cursor,
  original: Cursor,
  supplied: Datum | undefined,
  mistakes: Mistakes,
): void {
  const isProvider = original.text(KIND_FIELD) === "provider";
  if (isProvider && refuseWrongProvider(alias, mistakes)) return;
  const refuse = (place: Cursor): void => {
    const attribute = addressAt(place).slice(addressAt(alias).length + 1);
    mistakes.refuse(
      `${addressAt(alias)} is an alias of ${addressAt(original)} and sets ${attribute}, which ${addressAt(original)} does not`,
      place,
      `Set it on ${addressAt(original)}, or share a definition between two ${isProvider ? "providers" : "nodes"}.`,
    );
  };
  const compare = (copy: Cursor, source: Cursor | undefined, result: Datum | undefined): void => {
    if (isSchemaAlone(copy)) return;
    const shape = copy.shape();
    const stated = source?.shape();
    if (shape.kind === "error") {
      if (stated?.kind !== "error") mistakes.addProblems(shape.problems);
    } else if (shape.kind === "open") {
      if (result) mistakes.addProblems(copy.check(result));
    } else if (stated?.kind === "unknown" || stated?.kind === "error") {
      // Judged again once it is known.
    } else if (shape.kind === "struct" || shape.kind === "list") {
      if (copy.slot() && copy !== alias)
        return stated && copy.slot() === source?.slot() ? undefined : refuse(copy);
      const members = membersOf(copy, shape);
      if (members.length === 0 && stated?.kind !== shape.kind && result)
        mistakes.addProblems(copy.check(result));
      for (const member of members) {
        const step = labelAt(member);
        if (copy === alias && isProvider && PER_SOURCE.has(step)) continue;
        compare(
          member,
          stated?.kind === shape.kind ? source?.child(step) : undefined,
          memberOf(result, step),
        );
      }
    } else if (!(shape.kind === "unknown" && stated && stated.kind !== "open") && !agrees(shape, stated)) {
      refuse(copy);
    }
  };
  compare(alias, original, supplied);
}

function agrees(shape: Parameters<typeof scalarOf>[0], stated: Shape | undefined): boolean {
  if (!stated || stated.kind === "open") return shape.kind === "null";
  if (stated.kind === "error" || stated.kind === "list" || stated.kind === "struct") return false;
  return equalValues(scalarOf(shape), scalarOf(stated));
}

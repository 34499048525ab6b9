// Changes to a record alone that need approval, since they decide what is shown and what may be destroyed.
import { pathOf } from "../../model/address.ts";
import type { OutputChange, PlanReport } from "../../model/change.ts";
import { formatPath, startsWith, valueAt, type MarkedValue, type Path } from "../../model/path.ts";
import { equalValues, isKnown, type Value } from "../../model/value.ts";
import { markedOf } from "../../state/codec.ts";
import type { Binding, ResourceRecord } from "../../state/record.ts";
import { samePaths } from "../binding.ts";
import type { Outcome } from "./outcome.ts";
import type { Pass } from "./pass.ts";

export interface SensitivityChange {
  readonly masked: readonly Path[];
  readonly unmasked: readonly Path[];
}

/** Undefined if the same places are sensitive before and after. A new value that is hidden at once is no news. */
export function sensitivityChange(before: MarkedValue, after: MarkedValue): SensitivityChange | undefined {
  if (samePaths(before.sensitive, after.sensitive)) return undefined;
  const at = ({ value }: MarkedValue, path: Path): Value => valueAt(value, path) ?? null;
  const only = (side: MarkedValue, other: MarkedValue): Path[] =>
    side.sensitive.filter(
      (path) =>
        at(before, path) !== null &&
        at(after, path) !== null &&
        !other.sensitive.some((prefix) => startsWith(path, prefix)),
    );
  const change = {
    masked: only(after, before).filter((path) => equalValues(at(before, path), at(after, path))),
    unmasked: only(before, after).filter((path) => isKnown(at(after, path))),
  };
  return change.masked.length + change.unmasked.length > 0 ? change : undefined;
}

/** What an apply would change about the sensitivity of a record's values. */
export function remarking(
  { request }: Pass,
  { record, object, value, binding }: Outcome,
): SensitivityChange | undefined {
  if (!record || !binding || request.goal !== "apply") return undefined;
  const change = sensitivityChange(
    markedOf(record.mode === "managed" && object ? object : record.object),
    value,
  );
  // What a first apply hides of an imported object is no news.
  return isFreshImport(record) && change?.unmasked.length === 0 ? undefined : change;
}

/** Whether the plan hides a value that history holds in clear. */
export function masksThePast({ changes, outputs }: PlanReport): boolean {
  return [...changes, ...outputs].some(
    ({ before, after }) => before && after && sensitivityChange(before, after)?.masked.length,
  );
}

export function sensitivityNotes({ masked, unmasked }: SensitivityChange, holder: Path = []): string[] {
  const name = (path: Path): string => formatPath([...holder, ...path]);
  return [
    ...masked.map((path) => `${name(path)} becomes sensitive`),
    ...unmasked.map((path) => `${name(path)} is no longer sensitive, and will be shown`),
  ];
}

/** A plan masks both sides of such an output, so its diff shows nothing. */
export function outputSensitivityNotes({ name, before, after }: OutputChange): string[] {
  const change = before && after && sensitivityChange(before, after);
  return change ? sensitivityNotes(change, pathOf(name)).map((note) => `output ${note}`) : [];
}

export function lifecycleNotes(record: ResourceRecord | undefined, binding: Binding | undefined): string[] {
  if (!record || !binding || (record.protected === binding.protected && record.retained === binding.retained))
    return [];
  const note = (before = false, after = false, gained: string, lost: string): string[] =>
    before === after || (after && isFreshImport(record)) ? [] : [after ? gained : lost];
  return [
    ...note(record.protected, binding.protected, "prevent_destroy is recorded", "prevent_destroy is lifted"),
    ...note(
      record.retained,
      binding.retained,
      "destroy: false is recorded, so the object will outlive its declaration",
      "destroy: false is lifted, so the object will be destroyed with its declaration",
    ),
  ];
}

function isFreshImport(record: ResourceRecord): boolean {
  return record.unapplied === "imported";
}

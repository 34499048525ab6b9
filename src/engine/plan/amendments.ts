// Changes to a record alone that need approval, since they decide what is shown and what may be destroyed.
import type { PlanReport } from "../../model/change.ts";
import { formatPath, startsWith, valueAt, type MarkedValue, type Path } from "../../model/path.ts";
import { equalValues } from "../../model/value.ts";
import { markedOf } from "../../state/codec.ts";
import type { Binding, ResourceRecord } from "../../state/record.ts";
import { samePaths } from "../binding.ts";
import type { Outcome } from "./outcome.ts";
import type { Pass } from "./pass.ts";

export interface SensitivityChange {
  readonly masked: readonly Path[];
  readonly unmasked: readonly Path[];
}

/** Undefined if the same places are sensitive before and after. Only a value that stays counts. */
export function sensitivityChange(before: MarkedValue, after: MarkedValue): SensitivityChange | undefined {
  if (samePaths(before.sensitive, after.sensitive)) return undefined;
  const stays = (path: Path): boolean => {
    const value = valueAt(before.value, path) ?? null;
    return value !== null && equalValues(value, valueAt(after.value, path) ?? null);
  };
  const only = (side: MarkedValue, other: MarkedValue): Path[] =>
    side.sensitive.filter(
      (path) => stays(path) && !other.sensitive.some((prefix) => startsWith(path, prefix)),
    );
  const change = { masked: only(after, before), unmasked: only(before, after) };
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

export function sensitivityNotes({ masked, unmasked }: SensitivityChange): string[] {
  return [
    ...masked.map((path) => `${formatPath(path)} becomes sensitive`),
    ...unmasked.map((path) => `${formatPath(path)} is no longer sensitive, and will be shown`),
  ];
}

export function lifecycleNotes(record: ResourceRecord | undefined, binding: Binding | undefined): string[] {
  if (!record || !binding) return [];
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

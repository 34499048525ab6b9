import { unqualified, type Address } from "../../model/address.ts";
import type { RefreshMode } from "../../model/change.ts";
import { SKEW_MS } from "../../model/duration.ts";
import type { RefreshAge } from "../../model/node.ts";
import type { Binding, ResourceRecord } from "../../state/record.ts";

export const REASONS = {
  new: "not in the state: a new resource",
  full: "-full: every resource is planned",
  read: "a record that is read is planned too",
  requested: "replacement requested with -replace",
  unfinished: "the last apply of it did not finish",
  imported: "it was imported, and has not been applied since",
  restored: "it was restored, and has not been applied since",
  accepted: "its drift was accepted, and it has not been applied since",
  forgotten: "it had this object then, so the object is adopted again",
  removed: "removed from the specification: the state still records it",
  confirmed: "refreshed because the record is older than its refresh age; no drift",
  fresh: "refresh skipped: the record is within its refresh age",
  unrefreshed: "refresh skipped: -refresh=false was given",
  drift: "refresh found the real state differs from the state (drift)",
  marked: "an earlier refresh found drift, and no apply has followed",
  providerConfig: "the non-sensitive configuration of its provider changed",
  skipped: "skipped: nothing the provider saw has changed",
} as const;

/** What a record is compared with. */
export interface Declared {
  readonly binding: Binding;
  readonly schemaVersion: number;
  readonly sameInstance: boolean;
  /** The inputs that make its configuration unknown, if it is. */
  readonly unknownInputs: () => readonly Address[];
  readonly inDoubt: boolean;
}

/** Why a provider has to plan a recorded node. With no cause and no drift, the node is skipped. */
export function causesToReach(record: ResourceRecord, declared: Declared): string[] {
  const { binding, schemaVersion } = declared;
  const causes: string[] = [];
  const differs = (what: string, before: string | number, after: string | number): void => {
    if (before !== after) causes.push(`${what} changed (${before} -> ${after})`);
  };
  if (binding.configHash === undefined) {
    causes.push(
      `inputs depend on values known only after apply: ${declared.unknownInputs().map(unqualified).join(", ")}`,
    );
  } else if (record.configHash !== undefined && record.configHash !== binding.configHash) {
    causes.push(
      `the specification changed since the last apply (hash ${record.configHash} -> ${binding.configHash})`,
    );
  }
  differs("provider source", record.provider, binding.provider);
  differs("provider version", record.providerVersion, binding.providerVersion);
  differs("schema version", record.object.schemaVersion, schemaVersion);
  if (!declared.sameInstance) differs("provider instance", record.providerKey, binding.providerKey);
  if (record.ignoreChanges.join("\n") !== binding.ignoreChanges.join("\n"))
    causes.push("ignore_changes changed");
  if (declared.inDoubt || record.tainted) causes.push(REASONS.unfinished);
  else if (isMarked(record)) causes.push(REASONS.marked);
  else if (record.configHash === undefined) causes.push(REASONS[record.unapplied ?? "unfinished"]);
  if (record.timeBound) causes.push("it holds a time that lay in the future when it was applied");
  // A record from a state file has neither digest nor hash, and its import is the cause.
  const isComparable = (record.providerConfig ?? record.configHash) !== undefined;
  if (isComparable && record.providerConfig !== binding.providerConfig) causes.push(REASONS.providerConfig);
  return causes;
}

export function isMarked(record: ResourceRecord): boolean {
  return record.driftedAt !== undefined || record.gone === true;
}

export function isDue({ refreshedAt }: ResourceRecord, age: RefreshAge, now: number): boolean {
  if (age === 0 || refreshedAt === undefined) return true;
  const elapsed = now - Date.parse(refreshedAt);
  // A time in the future came from a wrong clock, and says nothing of when the record was read.
  return elapsed > age || (elapsed < -SKEW_MS && age !== Infinity);
}

export interface ReadQuestion {
  readonly mode: RefreshMode;
  readonly due: boolean;
  /** It is reached, being deleted or read by a reached resource, or it has its own refresh age. */
  readonly involved: boolean;
  /** It is in doubt, or its provider's configuration or a file that it names changed. */
  readonly suspect: boolean;
}

export function shouldRead(record: ResourceRecord, { mode, due, involved, suspect }: ReadQuestion): boolean {
  if (mode === "false") return false;
  if (mode === "all" || suspect || isMarked(record) || record.timeBound || record.refreshedAt === undefined)
    return true;
  return due && (involved || mode === "expired");
}

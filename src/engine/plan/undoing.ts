// Tells from an address's versions, newest first, whose work a change would undo.
import type { Version } from "../../state/versions.ts";

/** A version that is no longer in force, and the version that put an end to it. */
export interface Superseded {
  readonly version: Version;
  readonly by: Version;
}

export function wentBack({ author: { role } }: Version): boolean {
  return role === "rollback" || role === "revert";
}

function isAlike(a: Version, b: Version): boolean {
  return (a.isAbsent && b.isAbsent) || a.hashes.some((hash) => b.hashes.includes(hash));
}

/** Those that say how the resource is to be configured. A move or an edit of the record does not. */
function decisive(versions: readonly Version[]): Version[] {
  return versions.filter(
    ({ author, isAbsent, hashes }) => author.role !== "record" && (isAbsent || hashes.length > 0),
  );
}

/** The last configuration that was applied, which a record loses when it drifts. */
export function appliedHashes(versions: readonly Version[]): readonly string[] {
  return decisive(versions)[0]?.hashes ?? [];
}

/** The versions that were rolled back since the last apply: the one in force then, and all that were passed over. */
export function rolledBack(versions: readonly Version[]): Superseded[] {
  const all = decisive(versions);
  const [current] = all;
  const firstApply = all.findIndex((version) => !wentBack(version));
  const rollbacks = firstApply < 0 ? all : all.slice(0, firstApply);
  const earliest = rollbacks.at(-1);
  if (!current || !earliest) return [];
  const earlier = all.slice(rollbacks.length);
  const restored = earlier.findIndex((version) => isAlike(version, earliest));
  const passed = earlier.slice(0, restored >= 0 ? restored : earliest.isAbsent ? undefined : 1);
  return [
    ...rollbacks.slice(1).map((version, index) => ({ version, by: rollbacks[index] ?? current })),
    ...passed.map((version) => ({ version, by: earliest })),
  ].filter(({ version }) => !version.isAbsent && !isAlike(version, current));
}

/** The rollback that removed a resource of which no configuration is known, such as one that was only imported. */
export function removedUnapplied(versions: readonly Version[]): Version | undefined {
  const [current] = decisive(versions);
  if (!current?.isAbsent || !wentBack(current)) return undefined;
  const before = versions.slice(versions.indexOf(current) + 1);
  const life = before.slice(0, before.findIndex(({ isFirst }) => isFirst) + 1);
  return life.length > 0 && life.every(({ hashes }) => hashes.length === 0) ? current : undefined;
}

/** The version that brought in the configuration in force, if `hash` is that of an earlier one. */
export function supersederOf(versions: readonly Version[], hash: string): Version | undefined {
  const all = decisive(versions);
  const [current] = all;
  if (!current || current.hashes.includes(hash) || !all.some(({ hashes }) => hashes.includes(hash)))
    return undefined;
  return all[all.findIndex((version) => !isAlike(version, current)) - 1];
}

/** The version that gave the address its record, and whether an apply has declared the resource since. */
export function arrivalOf(
  versions: readonly Version[],
): { version: Version; isDeclaredSince: boolean } | undefined {
  const index = versions.findIndex(({ isFirst }) => isFirst);
  const version = versions[index];
  return (
    version && {
      version,
      isDeclaredSince: versions.slice(0, index).some(({ author }) => author.role === "apply"),
    }
  );
}

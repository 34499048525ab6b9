import type { Address } from "../model/address.ts";
import type { MarkedValue } from "../model/path.ts";
import { byText } from "../model/text.ts";
import { equalValues } from "../model/value.ts";
import type { ResourceRecord } from "../state/record.ts";
import type { State } from "../state/store.ts";
import { nodeDiff, valueDiff, type DiffOptions } from "./diff.ts";
import { heading } from "./plan.ts";
import { objectOf, PURGED } from "./record.ts";
import { paragraphs, toned, type Line } from "./text.ts";
import { outputLabel } from "./value.ts";

export type Contents = Pick<State, "records" | "outputs">;

export interface Comparison {
  readonly before: Contents;
  readonly after: Contents;
  /** For a record of `after` that has moved, its address in `before`. */
  readonly origins: ReadonlyMap<Address, Address>;
}

/** One record at two points. At least one side is present. */
export interface RecordPair {
  /** The later address, if it has moved. */
  readonly address: Address;
  readonly old: ResourceRecord | undefined;
  readonly fresh: ResourceRecord | undefined;
}

/** Only the records and outputs that `keep` accepts. */
export function narrowed({ records, outputs }: Contents, keep: (address: Address) => boolean): Contents {
  const kept = <Item>(items: ReadonlyMap<Address, Item>): Map<Address, Item> =>
    new Map([...items].filter(([address]) => keep(address)));
  return { records: kept(records), outputs: kept(outputs) };
}

/** Only what `keep` accepts, and the other end of each move that it accepts one end of. */
export function narrowedComparison(
  { before, after, origins }: Comparison,
  keep: (address: Address) => boolean,
): Comparison {
  const moves = new Map([...origins].filter((ends) => ends.some(keep)));
  const left = new Set(moves.values());
  return {
    before: narrowed(before, (address) => keep(address) || left.has(address)),
    after: narrowed(after, (address) => keep(address) || moves.has(address)),
    origins: moves,
  };
}

/** By address. A record that another has moved in on comes before that one. */
export function recordPairs({ before, after, origins }: Comparison): RecordPair[] {
  const moves = new Map(
    [...origins].filter(([to, from]) => before.records.has(from) && after.records.has(to)),
  );
  const left = new Set(moves.values());
  return keysOfBoth(before.records, after.records).flatMap((address) => {
    const [old, fresh] = [
      left.has(address) ? undefined : before.records.get(address),
      after.records.get(address),
    ];
    const origin = moves.get(address);
    if (origin === undefined) return (old ?? fresh) ? { address, old, fresh } : [];
    const arrived = { address, old: before.records.get(origin), fresh };
    return old ? [{ address, old, fresh: undefined }, arrived] : arrived;
  });
}

export function keysOfBoth(...maps: readonly ReadonlyMap<Address, unknown>[]): Address[] {
  return [...new Set(maps.flatMap((map) => [...map.keys()]))].sort(byText);
}

function differ(before: MarkedValue | undefined, after: MarkedValue | undefined): boolean {
  return before && after ? !equalValues(before.value, after.value) : before !== after;
}

/** The attributes of one record between two points; nothing if they are the same. */
export function recordDiff(
  before: ResourceRecord | undefined,
  after: ResourceRecord | undefined,
  options: DiffOptions,
): Line[] {
  const record = after ?? before;
  const versions = { before: before && objectOf(before), after: after && objectOf(after) };
  if (!record || !differ(versions.before, versions.after)) return [];
  if (before?.object.purged || after?.object.purged) return [`    ${record.address}: ${PURGED}`];
  return nodeDiff(record.address, versions, options);
}

/** Two points of history in the plan's layout. `verb` is `was` for the past and `will be` for a rollback. */
export function stateDiff(comparison: Comparison, verb: string, options: DiffOptions): Line[] {
  const { before, after } = comparison;
  const counts = { added: 0, changed: 0, removed: 0, moved: 0 };
  const records = recordPairs(comparison).map(({ address, old, fresh }) => {
    const subject = (at: Address): string => `${at} (${(fresh ?? old)?.type}) ${verb}`;
    const move =
      old && old.address !== address ? [heading(`${subject(old.address)} moved to ${address}`)] : [];
    counts.moved += move.length;
    const lines = recordDiff(old, fresh, options);
    const vanished = fresh?.gone === true && old?.gone !== true;
    if (lines.length === 0 && !vanished) return move;
    const outcome = old && fresh ? "changed" : old ? "removed" : "added";
    counts[outcome]++;
    return [...move, heading(`${subject(address)} ${vanished ? "marked as gone" : outcome}`), ...lines];
  });
  const outputs = keysOfBoth(before.outputs, after.outputs).flatMap((name) => {
    const versions = { before: before.outputs.get(name), after: after.outputs.get(name) };
    return differ(versions.before, versions.after)
      ? valueDiff(`${outputLabel(name)}: `, versions, options)
      : [];
  });
  const blocks = paragraphs([...records, outputs.length > 0 ? [heading("outputs"), ...outputs] : []]);
  if (blocks.length === 0) return ["No differences."];
  const { added, changed, removed, moved } = counts;
  return [
    ...blocks,
    "",
    [
      toned("strong", "Records:"),
      ` ${added} added, ${changed} changed, ${removed} removed${moved > 0 ? `, ${moved} moved` : ""}.`,
    ],
  ];
}

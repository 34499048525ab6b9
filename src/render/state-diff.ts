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

/** Only the records and outputs that `keep` accepts. */
export function narrowed({ records, outputs }: Contents, keep: (address: Address) => boolean): Contents {
  const kept = <Item>(items: ReadonlyMap<Address, Item>): Map<Address, Item> =>
    new Map([...items].filter(([address]) => keep(address)));
  return { records: kept(records), outputs: kept(outputs) };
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
export function stateDiff(before: Contents, after: Contents, verb: string, options: DiffOptions): Line[] {
  const counts = { added: 0, changed: 0, removed: 0 };
  const records = keysOfBoth(before.records, after.records).map((address) => {
    const [old, fresh] = [before.records.get(address), after.records.get(address)];
    const lines = recordDiff(old, fresh, options);
    const vanished = fresh?.gone === true && old?.gone !== true;
    if (lines.length === 0 && !vanished) return [];
    const outcome = old && fresh ? "changed" : old ? "removed" : "added";
    counts[outcome]++;
    return [
      heading(`${address} (${(fresh ?? old)?.type}) ${verb} ${vanished ? "marked as gone" : outcome}`),
      ...lines,
    ];
  });
  const outputs = keysOfBoth(before.outputs, after.outputs).flatMap((name) => {
    const versions = { before: before.outputs.get(name), after: after.outputs.get(name) };
    return differ(versions.before, versions.after)
      ? valueDiff(`${outputLabel(name)}: `, versions, options)
      : [];
  });
  const blocks = paragraphs([...records, outputs.length > 0 ? [heading("outputs"), ...outputs] : []]);
  if (blocks.length === 0) return ["No differences."];
  const { added, changed, removed } = counts;
  return [
    ...blocks,
    "",
    [toned("strong", "Records:"), ` ${added} added, ${changed} changed, ${removed} removed.`],
  ];
}

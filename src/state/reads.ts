// Looks behind the reads that have changed a record, at what it held before them.
import type { Address } from "../model/address.ts";
import type { Header, ObjectPayload } from "./format.ts";
import type { DriftTrail, ObjectVersion } from "./history.ts";
import { objectOf } from "./queries.ts";
import type { Logged } from "./reader.ts";
import { trailFrom, trailOf, type Past } from "./transactions.ts";

export async function beforeReads(
  past: Past,
  address: Address,
  revision: number,
): Promise<ObjectVersion | undefined> {
  const trail = trailOf(past, [address]);
  for (let next = await trail.next(); !next.done; next = await trail.next()) {
    const { header } = next.value;
    if (isRead(header)) {
      if (header.before === revision) return versionIn(past, trail);
    } else if (!["BindingUpdated", "CallStarted", "CallFailed"].includes(header.type)) break;
  }
  return undefined;
}

export async function driftTrail(past: Past, address: Address): Promise<DriftTrail | undefined> {
  let first: Logged | undefined;
  for await (const logged of trailOf(past, [address])) {
    const { type } = logged.header;
    if (type === "DriftFound") first = logged;
    else if (type === "BindingUpdated" || type === "ObjectRecorded" || type === "NodeRestored") break;
  }
  if (!first) return undefined;
  const found = await versionIn(past, [first]);
  const settled = await versionIn(past, trailFrom(past.reader, first.header.after?.slice(0, 1) ?? []));
  return settled && { settled, found };
}

function isRead(header: Header): header is Header<"DriftFound" | "ObjectRecorded"> {
  return header.type === "DriftFound" || (header.type === "ObjectRecorded" && header.action === "read");
}

/** What these events, newest first, left in their record. Undefined if that was purged. */
async function versionIn(
  { reader }: Past,
  trail: AsyncIterable<Logged> | Iterable<Logged>,
): Promise<ObjectVersion | undefined> {
  let last: { gone: boolean; configHash: string | undefined } | undefined;
  for await (const logged of trail) {
    const { header, entry } = logged;
    if (header.type === "StrayReported" || !("address" in header)) continue;
    const object = await objectOf(reader, logged);
    if (!last && header.type === "DriftFound") last = { gone: header.gone === true, configHash: undefined };
    if (!last && (object || header.type === "BindingUpdated")) {
      const payload = (await reader.json(entry)) as ObjectPayload | undefined;
      last = { gone: false, configHash: payload?.configHash };
    }
    if (object === null) continue;
    return object && last && { address: header.address, seq: header.seq, txn: header.txn, object, ...last };
  }
  return undefined;
}

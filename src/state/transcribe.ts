import { link, ORIGIN, storePayload, tombstone, type Salted } from "../log/chain.ts";
import { LogError, type Head, type LogSource, type PayloadRef, type StoredEvent } from "../log/log.ts";
import type { Keys } from "../log/seal.ts";
import { evolve } from "./evolve.ts";
import { namesOf } from "./format.ts";
import { Projection } from "./projection.ts";
import { Reader, type Logged } from "./reader.ts";

export function refKey([seq, index]: PayloadRef): string {
  return `${seq}:${index}`;
}

/** An event in the form for another log, with a tombstone for each payload that is undefined. */
export function restated(
  { header, entry }: Logged,
  payloads: readonly (Salted | undefined)[],
  keys: Keys | undefined,
): StoredEvent {
  const stored = entry.digests.map((digest, index) => {
    const salted = payloads[index];
    return salted ? storePayload(salted, keys) : tombstone(digest);
  });
  const linked = link({ seq: entry.seq - 1, hash: entry.previous }, entry.header, entry.digests);
  return { ...linked, payloads: stored, names: namesOf(header) };
}

/** The events after `start` up to `to`, checked, and stored afresh under `keys` without the `erased` payloads. */
export async function* transcribe(
  reader: Reader,
  start: Head,
  to: number,
  { keys, erased }: { readonly keys: Keys | undefined; readonly erased?: ReadonlySet<string> },
): AsyncGenerator<StoredEvent[]> {
  for await (const page of reader.pages(start, to)) {
    const payloads = await reader.payloads(page.map(({ entry }) => entry));
    yield page.map((logged, place) => {
      const kept = payloads[place]?.map((salted, index) =>
        erased?.has(refKey([logged.entry.seq, index])) ? undefined : salted,
      );
      return restated(logged, kept ?? [], keys);
    });
  }
}

/** Reads back every byte of a log that was just written, and folds it. */
export async function readBack(written: LogSource, keys: Keys | undefined, head: Head): Promise<Projection> {
  const reader = new Reader(written, keys);
  const projection = Projection.empty();
  for await (const page of reader.pages(ORIGIN, head.seq)) {
    await reader.payloads(page.map(({ entry }) => entry));
    for (const event of await reader.events(page)) evolve(projection, event, reader.rehash);
  }
  if (projection.marks.head.hash === head.hash) return projection;
  throw new LogError("io", "the new log does not read back as it was written");
}

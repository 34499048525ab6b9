// Writing a new edition of a log beside the old one, and erasing the old one afterwards.
import { randomBytes } from "node:crypto";
import { ORIGIN } from "../chain.ts";
import type { Head, Rewrite, StoredEvent } from "../log.ts";
import type { Bucket } from "./bucket.ts";
import { baseOf, EDITIONS, encodeSegment, firstOf, keyOf, LOG, padded, type Edition } from "./layout.ts";

const UPLOADS_AT_ONCE = 8;

export function nonce(): string {
  return randomBytes(8).toString("hex");
}

export function newEditionId(place: number): string {
  return `${padded(place)}-${nonce()}`;
}

/** Uploads the events that an edition starts with. Nobody reads them until an object in `log/` names it. */
export async function writeBase(
  bucket: Bucket,
  id: string,
  { cover, events: pages }: Rewrite,
): Promise<{ edition: Edition; head: Head }> {
  let head = ORIGIN;
  const waiting: (readonly StoredEvent[])[] = [];
  const upload = async (events: readonly StoredEvent[]): Promise<void> => {
    const { seq, hash } = events.at(-1) ?? ORIGIN;
    const first = seq - events.length + 1;
    const segment = { edition: { id, base: seq, cover }, first, head: { seq, hash }, nonce: nonce(), events };
    await bucket.create(keyOf(baseOf(id), first), encodeSegment(segment));
  };
  for await (const events of pages) {
    const last = events.at(-1);
    if (!last) continue;
    head = { seq: last.seq, hash: last.hash };
    if (waiting.push(events) === UPLOADS_AT_ONCE) await Promise.all(waiting.splice(0).map(upload));
  }
  await Promise.all(waiting.map(upload));
  return { edition: { id, base: head.seq, cover }, head };
}

export async function discardEdition(bucket: Bucket, id: string): Promise<void> {
  await Promise.all((await bucket.list(`${EDITIONS}${id}/`)).map(({ key }) => bucket.delete(key)));
}

/**
 * Erases all that came before the edition that began at `place`. The objects in `log/` are emptied and not
 * deleted, or a writer that has slept through the rewrite would find its place free and believe it had appended.
 */
export async function eraseBefore(bucket: Bucket, id: string, place: number): Promise<void> {
  const [segments, others] = await Promise.all([
    bucket.list(LOG, { after: keyOf(LOG, place) }),
    bucket.list(EDITIONS),
  ]);
  // An edition with a later place may be one that is being written now.
  const isEarlier = (key: string): boolean =>
    !key.startsWith(`${EDITIONS}${id}/`) && Number(/^editions\/(\d{12})-/.exec(key)?.[1]) <= place;
  await Promise.all([
    ...segments
      .filter(({ key, size }) => size > 0 && firstOf(LOG, key) !== undefined)
      .map(({ key }) => bucket.put(key, new Uint8Array())),
    ...others.filter(({ key }) => isEarlier(key)).map(({ key }) => bucket.delete(key)),
  ]);
}

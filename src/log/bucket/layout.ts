// The names and the contents of the objects in a bucket. docs/log-format.md describes them.
import { digestOf } from "../chain.ts";
import { parseFields } from "../files.ts";
import { refuseNewer, type Cover, type Head, type StoredEvent } from "../log.ts";

export const LOG = "log/";
export const EDITIONS = "editions/";
export const PROBE = "probe";

const HIGHEST = 999_999_999_999;
const EDITION_ID = /^\d{12}-[0-9a-f]{16}$/;

/** The log between two rewrites. */
export interface Edition {
  /** The place in `log/` at which it began, and a random part. */
  readonly id: string;
  /** The events up to this one lie in the edition's own folder. */
  readonly base: number;
  readonly cover: Cover;
}

/** One object: a run of events, or with none, the start of an edition. */
export interface Segment {
  readonly edition: Edition;
  readonly first: number;
  readonly head: Head;
  /** Tells a writer that reads an object back whether it is its own. */
  readonly nonce: string;
  /** At the start of an edition: nothing may follow until the earlier ones are erased. */
  readonly erases?: boolean;
  readonly events: readonly StoredEvent[];
}

interface Contents extends Omit<Segment, "events"> {
  readonly events: readonly { entry: string; names: readonly string[]; sizes: readonly number[] }[];
}

export function padded(seq: number): string {
  return String(seq).padStart(12, "0");
}

export function baseOf(id: string): string {
  return `${EDITIONS}${id}/base/`;
}

export function checkpointsOf(id: string): string {
  return `${EDITIONS}${id}/checkpoints/`;
}

/** Keys count down, so a listing starts at the newest. The slash keeps folders small where they are real. */
export function keyOf(folder: string, first: number): string {
  const digits = padded(HIGHEST - first);
  return `${folder}${digits.slice(0, 9)}/${digits.slice(9)}`;
}

/** Undefined for a key that is not a segment's. */
export function firstOf(folder: string, key: string): number | undefined {
  const digits = key.slice(folder.length);
  return /^\d{9}\/\d{3}$/.test(digits) ? HIGHEST - Number(digits.replace("/", "")) : undefined;
}

export function isEditionId(id: unknown): id is string {
  return typeof id === "string" && EDITION_ID.test(id);
}

export function encodeSegment({ events, ...fields }: Segment): Buffer {
  const contents: Contents = {
    ...fields,
    events: events.map(({ entry, names, payloads }) => ({
      entry,
      names,
      sizes: payloads.map(({ length }) => length),
    })),
  };
  const body = Buffer.concat([
    Buffer.from(`${JSON.stringify(contents)}\n`),
    ...events.flatMap(({ payloads }) => payloads),
  ]);
  return Buffer.concat([Buffer.from(`${digestOf(body)}\n`), body]);
}

/** Undefined if it is damaged. With `lenient`, only if it cannot be parsed: each event has its own hash too. */
export function decodeSegment(bytes: Buffer | undefined, { lenient = false } = {}): Segment | undefined {
  if (!bytes) return undefined;
  const body = bytes.subarray(bytes.indexOf("\n") + 1);
  if (!lenient && bytes.toString("latin1", 0, bytes.length - body.length) !== `${digestOf(body)}\n`)
    return undefined;
  let offset = body.indexOf("\n") + 1;
  const fields = parseFields(body.toString("utf8", 0, offset)) as Partial<Contents> | undefined;
  if (!lenient) refuseNewer(fields?.edition?.cover?.format ?? 0);
  if (!fields || !isContents(fields)) return undefined;
  const events = fields.events.map(({ entry, names, sizes }, index) => ({
    seq: fields.first + index,
    hash: entry.slice(0, entry.indexOf("\n")),
    entry,
    names,
    payloads: sizes.map((size) => body.subarray(offset, (offset += size))),
  }));
  return { ...fields, events };
}

function isContents(fields: Partial<Contents>): fields is Contents {
  const { edition, first, head, events } = fields;
  const isEvent = (event: Partial<Contents["events"][number]> | null): boolean =>
    typeof event?.entry === "string" && Array.isArray(event.names) && Array.isArray(event.sizes);
  return (
    isEditionId(edition?.id) &&
    [edition.base, edition.cover?.edition, first, head?.seq].every(Number.isSafeInteger) &&
    Array.isArray(events) &&
    events.every(isEvent)
  );
}

import { hash } from "node:crypto";
import { LogError, type Head, type PayloadRef, type StoredEvent } from "./log.ts";
import type { Keys } from "./seal.ts";

const DIGEST_LENGTH = 43;
export const SALT_BYTES = 16;

/** The first byte of a stored payload. */
const PLAIN = 0x70;
const SEALED = 0x73;
const ERASED = 0x78;

/** The head of a log with no events. */
export const ORIGIN: Head = { seq: 0, hash: "" };

/** An event without its payloads, checked against its own hash. */
export interface Entry extends Head {
  readonly previous: string;
  readonly digests: readonly string[];
  readonly header: string;
}

export function digestOf(data: string | Uint8Array): string {
  return hash("sha256", data, "base64url");
}

/** The event that follows `head`. */
export function link(
  head: Head,
  header: string,
  digests: readonly string[],
): Pick<StoredEvent, "seq" | "hash" | "entry"> {
  const seq = head.seq + 1;
  const body = `${head.hash}\n${digests.join(",")}\n${header}`;
  const chained = digestOf(`${seq}\n${body}`);
  return { seq, hash: chained, entry: `${chained}\n${body}` };
}

export function isWhole(seq: number, entry: string | undefined): boolean {
  return entry !== undefined && entry.startsWith(digestOf(`${seq}${entry.slice(DIGEST_LENGTH)}`));
}

export function checkEntry(seq: number, entry: string | undefined): Entry {
  if (entry === undefined) throw new LogError("damaged", `event ${seq} is missing`);
  if (!isWhole(seq, entry)) throw new LogError("damaged", `event ${seq} does not match its hash`);
  const [chained = "", previous = "", digests = "", header = ""] = entry.split("\n");
  return { seq, hash: chained, previous, digests: digests === "" ? [] : digests.split(","), header };
}

export function checkFollows(entry: Entry, head: Head): void {
  if (entry.previous === head.hash) return;
  throw new LogError("damaged", `event ${entry.seq} does not follow from event ${head.seq}`);
}

/** A payload with its salt, which keeps the digest from giving away a value that could be guessed. */
export type Salted = Buffer;

export function salt(content: string | Uint8Array, random: Uint8Array): Salted {
  if (typeof content !== "string") return Buffer.concat([random, content]);
  const salted = Buffer.allocUnsafe(SALT_BYTES + Buffer.byteLength(content));
  salted.set(random);
  salted.write(content, SALT_BYTES);
  return salted;
}

export function contentOf(salted: Salted): Buffer {
  return salted.subarray(SALT_BYTES);
}

export function storePayload(salted: Salted, keys: Keys | undefined): Uint8Array {
  const body = keys ? keys.seal(salted) : salted;
  const stored = Buffer.allocUnsafe(1 + body.length);
  stored[0] = keys ? SEALED : PLAIN;
  stored.set(body, 1);
  return stored;
}

/** Stands where a payload was. It names the digest, so that no accident can pass for an erasure. */
export function tombstone(digest: string): Buffer {
  return Buffer.concat([Buffer.of(ERASED), Buffer.from(digest)]);
}

/** Undefined if the payload was erased. */
export function checkPayload(
  [seq, index]: PayloadRef,
  stored: Uint8Array | undefined,
  digest: string,
  keys: Keys | undefined,
): Salted | undefined {
  if (stored === undefined) throw new LogError("damaged", `event ${seq} has lost its payload ${index}`);
  if (stored[0] === ERASED && tombstone(digest).equals(stored)) return undefined;
  const body = Buffer.from(stored.buffer, stored.byteOffset, stored.length).subarray(1);
  const salted = keys ? keys.unseal(body) : body;
  if (stored[0] === (keys ? SEALED : PLAIN) && salted && digestOf(salted) === digest) return salted;
  throw new LogError("damaged", `event ${seq} does not match its payload ${index}`);
}

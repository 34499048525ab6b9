// One file per binary: a checksum, the protocol, the length of the schema, the binary's stamp, then the raw answers.
import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import type { RawSchema } from "./wire/schema.ts";

const FORMAT = 1;
const OFFSETS = { checksum: 0, protocol: 4, schemaLength: 5, stamp: 9, schema: 41 } as const;

export interface CacheSlot {
  readonly file: string;
  /** Changes whenever the binary does. It rests on metadata, as hashing a large provider takes seconds. */
  readonly stamp: Buffer;
}

export async function cacheSlot(home: string, binary: string): Promise<CacheSlot> {
  const path = await realpath(binary);
  const { ino, size, mtimeNs, ctimeNs } = await stat(path, { bigint: true });
  return {
    file: join(home, "schemas", `${basename(path)}-${sha256(path).toString("hex", 0, 8)}`),
    stamp: sha256([FORMAT, ino, size, mtimeNs, ctimeNs].join()),
  };
}

/** Undefined if the entry is absent, damaged or of another binary. */
export async function readCachedSchema({ file, stamp }: CacheSlot): Promise<RawSchema | undefined> {
  const bytes = await readFile(file).catch(() => undefined);
  if (!bytes?.subarray(OFFSETS.stamp, OFFSETS.schema).equals(stamp)) return undefined;
  if (bytes.readUInt32BE(OFFSETS.checksum) !== crc32(bytes.subarray(OFFSETS.protocol))) return undefined;
  const end = OFFSETS.schema + bytes.readUInt32BE(OFFSETS.schemaLength);
  return {
    protocol: bytes[OFFSETS.protocol] === 5 ? 5 : 6,
    schema: bytes.subarray(OFFSETS.schema, end),
    identities: bytes.subarray(end),
  };
}

/** A home that cannot be written only makes the next run slower, so it is no error. */
export async function writeCachedSchema({ file, stamp }: CacheSlot, raw: RawSchema): Promise<void> {
  const bytes = Buffer.concat([Buffer.alloc(OFFSETS.stamp), stamp, raw.schema, raw.identities]);
  bytes[OFFSETS.protocol] = raw.protocol;
  bytes.writeUInt32BE(raw.schema.length, OFFSETS.schemaLength);
  bytes.writeUInt32BE(crc32(bytes.subarray(OFFSETS.protocol)), OFFSETS.checksum);
  const draft = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draft, bytes);
    await rename(draft, file);
  } catch {
    await rm(draft, { force: true }).catch(() => {});
  }
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

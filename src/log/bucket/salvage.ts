import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ifPresent, remove } from "../files.ts";
import type { Salvage } from "../log.ts";
import type { Bucket } from "./bucket.ts";
import { decodeSegment, firstOf, LOG, type Segment } from "./layout.ts";
import { Replica } from "./replica.ts";
import { Segments } from "./segments.ts";

const PAGE = 1000;

export interface BucketSalvage extends Salvage {
  /** The first place in `log/` after all that is there. */
  readonly next: number;
}

/** Reads the bucket itself, whatever the replica holds. `deep` adds the replica's copies. */
export async function salvageBucket(
  bucket: Bucket,
  replica: Replica,
  deep: boolean,
): Promise<BucketSalvage | undefined> {
  const seen = replica.seen();
  const { newest, next, problems } = await newestWhole(bucket);
  const copy = seen && decodeSegment(replica.read(Segments.pathOf(seen.edition, seen.first)));
  const edition = newest?.edition ?? copy?.edition;
  if (next === 1 && !edition) return undefined;
  const expected = seen && seen.edition === edition?.id ? { seq: seen.seq, hash: seen.hash } : undefined;
  const last = Math.max(next - 1, (deep && expected?.seq) || 0);

  const scratch = mkdtempSync(join(tmpdir(), "pravo-log-"));
  const onFault = (problem: string): void => {
    if (!problem.endsWith("is missing") && !problems.includes(problem)) problems.push(problem);
  };
  const names = new Map<string, number>();
  try {
    if (deep && edition)
      ifPresent(() =>
        cpSync(join(replica.directory, edition.id, "log"), join(scratch, edition.id, "log"), {
          recursive: true,
        }),
      );
    const segments =
      edition && new Segments(bucket, new Replica(scratch), edition, { onFault, lenient: deep });
    if (segments) segments.last = last;
    for (let from = 1; from <= last; from += PAGE) {
      for (const event of (await segments?.events(from, PAGE)) ?? [])
        for (const name of event?.names ?? []) names.set(name, event?.seq ?? 0);
    }
    return {
      cover: edition?.cover,
      last,
      next,
      expected,
      problems,
      read: async (from, count) => (await segments?.read(from, count)) ?? Array.from({ length: count }),
      payloads: async (refs) => (await segments?.payloads(refs)) ?? refs.map(() => undefined),
      find: async (prefix) => {
        const exact = names.get(prefix);
        return exact ? [exact] : [...names].filter(([name]) => name.startsWith(prefix)).map(([, seq]) => seq);
      },
      close: async () => remove(scratch),
    };
  } catch (error) {
    remove(scratch);
    throw error;
  }
}

async function newestWhole(bucket: Bucket): Promise<{ newest?: Segment; next: number; problems: string[] }> {
  const problems: string[] = [];
  let next = 1;
  for (const { key } of await bucket.list(LOG, { most: PAGE })) {
    const first = firstOf(LOG, key);
    const newest = first === undefined ? undefined : decodeSegment(await bucket.get(key));
    if (newest && newest.first === first)
      return { newest, next: Math.max(next, newest.head.seq + 1), problems };
    if (first === undefined) continue;
    next = Math.max(next, first + 1);
    problems.push(`event ${first} cannot be read: the object ${key} is altered`);
  }
  return { next, problems };
}

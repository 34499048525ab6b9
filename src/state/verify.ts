import { digestOf, ORIGIN } from "../log/chain.ts";
import { DRAFT } from "../log/files.ts";
import { LogError, type CheckpointName, type Salvage } from "../log/log.ts";
import { decodeCheckpoint, sectionsOf } from "./checkpoint.ts";
import { evolve } from "./evolve.ts";
import { namesOf, threadsOf, type Header } from "./format.ts";
import type { Verification } from "./history.ts";
import { allFiles, type Marker } from "./json-files.ts";
import { ifPossible, type Ledger } from "./ledger.ts";
import { Projection, threadTable } from "./projection.ts";
import { Reader } from "./reader.ts";
import { refKey } from "./transcribe.ts";

const MOST_LISTED = 20;

export interface Findings {
  readonly counts: Verification;
  /** What is wrong with the log, the first bad event first. */
  readonly log: readonly string[];
  /** What is wrong with checkpoints and JSON files, which a whole log rebuilds. */
  readonly caches: readonly string[];
}

/** The digests of the JSON files, as they were at one moment. */
interface FilesSeen {
  readonly marker: Marker;
  readonly digests: Map<string, string>;
}

export async function verify(ledger: Ledger): Promise<Verification> {
  const { counts, log, caches } = await examine(ledger);
  const problems = [...log, ...caches];
  if (problems.length === 0) return counts;
  const more = problems.length > MOST_LISTED ? [`and ${problems.length - MOST_LISTED} more`] : [];
  throw new LogError("damaged", [...problems.slice(0, MOST_LISTED), ...more].join("\n  "));
}

/** Works on a copy, so it changes nothing, holds up no run, and survives what would abort a reader. */
export async function examine(ledger: Ledger): Promise<Findings> {
  const seen = await seeFiles(ledger);
  const checkpoints = await ledger.log.checkpoints.list();
  const salvage = await ledger.log.salvage({ deep: false });
  await ledger.log.release();
  const examination = new Examination(ledger, seen, checkpoints);
  try {
    if (salvage) await examination.run(salvage);
  } finally {
    await salvage?.close();
  }
  return examination;
}

async function seeFiles({ log, files }: Ledger): Promise<FilesSeen | undefined> {
  const see = (): FilesSeen | undefined => {
    const marker = files.marker();
    const paths = files.present().filter((path) => !path.endsWith(DRAFT));
    return (
      marker && { marker, digests: new Map(paths.map((path) => [path, digestOf(files.read(path) ?? "")])) }
    );
  };
  let seen: FilesSeen | undefined;
  if (files.marker()) await ifPossible(() => log.exclusively(async () => void (seen = see())));
  return seen ?? see();
}

class Examination implements Findings {
  readonly counts = { events: 0, payloads: 0, purged: 0, checkpoints: 0, files: 0, missing: [] as string[] };
  readonly log: string[] = [];
  readonly caches: string[] = [];
  readonly #ledger: Ledger;
  readonly #checkpoints: ReadonlyMap<number, CheckpointName>;
  readonly #projection = Projection.empty();
  /** Tombstones that no event has accounted for yet. */
  readonly #erased = new Map<string, number>();
  #seen: FilesSeen | undefined;

  constructor(ledger: Ledger, seen: FilesSeen | undefined, checkpoints: readonly CheckpointName[]) {
    this.#ledger = ledger;
    this.#seen = seen;
    this.#checkpoints = new Map(checkpoints.map((name) => [name.seq, name]));
  }

  async run(salvage: Salvage): Promise<void> {
    const { cover, expected } = salvage;
    const marker = this.#seen?.marker;
    if (marker?.edition !== cover?.edition || marker?.lineage !== cover?.lineage) this.#seen = undefined;
    const reached = [
      salvage.last,
      expected?.seq ?? 1,
      this.#seen?.marker.seq ?? 1,
      ...this.#checkpoints.keys(),
    ];
    try {
      if (!cover) throw new LogError("damaged", "event 1 cannot be read");
      await this.#replay(
        new Reader(salvage, await this.#ledger.unlock(cover)),
        salvage,
        Math.max(...reached),
      );
      for (const seq of new Set(this.#erased.values()))
        this.log.push(`event ${seq} has lost a payload that no purge names`);
    } catch (error) {
      if (!(error instanceof LogError) || error.code !== "damaged") throw error;
      this.log.push(error.message);
    }
    this.log.push(...salvage.problems);
  }

  async #replay(reader: Reader, { expected, last }: Salvage, to: number): Promise<void> {
    const projection = this.#projection;
    // One event at a time, so that the first bad one is named, whether its header or a payload is at fault.
    for (let head = ORIGIN; head.seq < to; head = projection.marks.head) {
      for await (const page of reader.pages(head, head.seq + 1)) {
        const [payloads = []] = await reader.payloads(page.map(({ entry }) => entry));
        const [event] = await reader.events(page);
        if (!event) return;
        const { seq } = event.header;
        payloads.forEach((salted, index) => salted ?? this.#erased.set(refKey([seq, index]), seq));
        this.counts.events++;
        this.counts.payloads += payloads.length;
        this.counts.purged += payloads.filter((salted) => !salted).length;
        await this.#checkHeader(reader, event.header);
        evolve(projection, event, reader.rehash);
        if (seq === expected?.seq && event.hash !== expected.hash)
          this.log.push(`event ${seq} is not the one that meta.json names`);
        await this.#checkCheckpoint(reader, this.#checkpoints.get(seq));
        if (seq === this.#seen?.marker.seq) await this.#checkFiles(reader, this.#seen, seq === last);
      }
    }
  }

  async #checkHeader(reader: Reader, header: Header): Promise<void> {
    if ("erased" in header) for (const ref of header.erased) this.#erased.delete(refKey(ref));
    const links = threadsOf(header).map((thread) => threadTable(this.#projection, thread).get(thread) ?? 0);
    if (header.seq !== this.#projection.seq + 1 || links.join() !== (header.after ?? []).join()) {
      throw new LogError(
        "damaged",
        `event ${this.#projection.seq + 1} does not link to the events before it`,
      );
    }
    for (const name of namesOf(header)) {
      if (!(await reader.source.find(name)).includes(header.seq))
        this.log.push(`event ${header.seq} is missing from the index`);
    }
  }

  async #checkCheckpoint({ keys }: Reader, name: CheckpointName | undefined): Promise<void> {
    const bytes = name && (await this.#ledger.log.checkpoints.get(name));
    if (!bytes) return;
    this.counts.checkpoints++;
    const stored = decodeCheckpoint(bytes, keys);
    if (stored && sectionsOf(stored).join() === sectionsOf(this.#projection).join()) return;
    this.caches.push(`the checkpoint at event ${name.seq} differs from the replay`);
  }

  /** A run that died while writing the files leaves some ahead of their marker, so they are judged only at the head. */
  async #checkFiles(reader: Reader, { digests }: FilesSeen, isAtHead: boolean): Promise<void> {
    if (!isAtHead) return;
    for await (const [path, makeText] of allFiles(reader, this.#projection)) {
      const text = await makeText();
      if (text === undefined) continue;
      const digest = digests.get(path);
      digests.delete(path);
      if (digest === undefined) this.counts.missing.push(path);
      else if (digest === digestOf(text)) this.counts.files++;
      else this.caches.push(`${path} differs from the replay`);
    }
    for (const path of digests.keys())
      if (this.#ledger.files.isOwn(path)) this.caches.push(`${path} is not part of the replay`);
  }
}

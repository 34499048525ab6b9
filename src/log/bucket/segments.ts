import type { LogSource, PayloadRef, StoredEvent } from "../log.ts";
import type { Bucket } from "./bucket.ts";
import { baseOf, decodeSegment, firstOf, keyOf, LOG, padded, type Edition, type Segment } from "./layout.ts";
import type { Replica } from "./replica.ts";

const MEMORY_BYTES = 64 << 20;
const MOST_AHEAD = 256;
/** How many of the latest events `find` looks through. */
const SEARCHED = 500;

export interface SegmentsOptions {
  /** Hears of an object that should hold events and does not, and may throw. */
  readonly onFault: (problem: string) => Promise<void> | void;
  /** Takes what it can from a damaged object. */
  readonly lenient?: boolean;
}

/** The events of one edition, from memory, the replica or the bucket, whichever is nearest. */
export class Segments implements LogSource {
  readonly edition: Edition;
  /** Nothing beyond this event is looked for. */
  last: number;
  readonly #bucket: Bucket;
  readonly #replica: Replica;
  readonly #options: SegmentsOptions;
  /** The first events of the segments that have been copied. */
  readonly #copied: Set<number>;
  readonly #memory = new Map<number, { readonly segment: Segment; readonly size: number }>();
  #memoryBytes = 0;
  /** History is mostly read backwards, so each miss fetches more of what lies before it than the last. */
  #ahead = 0;
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(bucket: Bucket, replica: Replica, edition: Edition, options: SegmentsOptions) {
    this.edition = edition;
    this.last = edition.base;
    this.#bucket = bucket;
    this.#replica = replica;
    this.#options = options;
    this.#copied = new Set(replica.names(`${edition.id}/log`).map(Number));
  }

  static pathOf(edition: string, first: number): string {
    return `${edition}/log/${padded(first)}`;
  }

  async read(from: number, count: number): Promise<(string | undefined)[]> {
    return (await this.events(from, count)).map((event) => event?.entry);
  }

  async payloads(refs: readonly PayloadRef[]): Promise<(Uint8Array | undefined)[]> {
    const payloads: (Uint8Array | undefined)[] = [];
    for (const [seq, index] of refs) payloads.push((await this.events(seq, 1))[0]?.payloads[index]);
    return payloads;
  }

  async find(prefix: string): Promise<number[]> {
    const from = Math.max(1, this.last - SEARCHED + 1);
    return (await this.events(from, this.last - from + 1)).flatMap((event) =>
      event?.names.some((name) => name.startsWith(prefix)) ? event.seq : [],
    );
  }

  async events(from: number, count: number): Promise<(StoredEvent | undefined)[]> {
    const events = Array.from<StoredEvent | undefined>({ length: count });
    const lowest = Math.max(from, 1);
    for (let seq = Math.min(from + count - 1, this.last); seq >= lowest;) {
      const segment = this.#near(seq) ?? (await this.#fetchInTurn(seq, lowest));
      if (!segment) seq--;
      for (; segment && seq >= Math.max(lowest, segment.first); seq--)
        events[seq - from] = segment.events[seq - segment.first];
    }
    return events;
  }

  /** Keeps a segment that is known to be in the bucket. */
  keep(segment: Segment, bytes: Uint8Array): void {
    if (segment.events.length === 0) return;
    this.#replica.write(Segments.pathOf(this.edition.id, segment.first), bytes);
    this.#copied.add(segment.first);
    this.#remember(segment, bytes.length);
  }

  #remember(segment: Segment, size: number): void {
    for (const [first, oldest] of this.#memory) {
      if (this.#memoryBytes <= MEMORY_BYTES) break;
      this.#memory.delete(first);
      this.#memoryBytes -= oldest.size;
    }
    if (!this.#memory.has(segment.first)) this.#memoryBytes += size;
    this.#memory.set(segment.first, { segment, size });
  }

  /** The segment that holds an event, if it takes no request. */
  #near(seq: number): Segment | undefined {
    let first = seq;
    while (first > 0 && !this.#copied.has(first)) first--;
    const segment = this.#copy(first);
    return holds(segment, seq) ? segment : undefined;
  }

  #copy(first: number): Segment | undefined {
    const remembered = this.#memory.get(first);
    if (remembered || !this.#copied.has(first)) return remembered?.segment;
    const bytes = this.#replica.read(Segments.pathOf(this.edition.id, first));
    const segment = decodeSegment(bytes);
    if (!bytes || segment?.first !== first) return undefined;
    this.#remember(segment, bytes.length);
    return segment;
  }

  #fetchInTurn(seq: number, lowest: number): Promise<Segment | undefined> {
    const fetch = async (): Promise<Segment | undefined> => this.#near(seq) ?? this.#fetch(seq, lowest);
    return (this.#fetching = this.#fetching.then(fetch, fetch));
  }

  /** Fetches the segments from `seq` back to `lowest` side by side, and returns the one that holds `seq`. */
  async #fetch(seq: number, lowest: number): Promise<Segment | undefined> {
    const { id, base } = this.edition;
    const [folder, floor] = seq <= base ? [baseOf(id), 0] : [LOG, base];
    // The segments of a base are large, and those of the log small.
    const ahead = folder === LOG ? this.#ahead : 0;
    this.#ahead = Math.min(MOST_AHEAD, this.#ahead * 2 + 2);
    const listed = await this.#bucket.list(folder, {
      after: keyOf(folder, seq + 1),
      most: seq - lowest + 1 + ahead,
    });
    const firsts = listed.map(({ key }) => firstOf(folder, key) ?? 0).filter((first) => first > floor);
    const needed = firsts.findIndex((first) => first <= lowest) + 1 || firsts.length;
    const [nearest] = await Promise.all(
      firsts.slice(0, needed + ahead).map(async (first, place) => {
        if (place > 0 && this.#copied.has(first)) return undefined;
        return this.#download(keyOf(folder, first), first);
      }),
    );
    if (holds(nearest, seq)) return nearest;
    const [first] = firsts;
    const isAltered = first !== undefined && !nearest;
    await this.#options.onFault(
      isAltered
        ? `event ${first} cannot be read: the object ${keyOf(folder, first)} is altered`
        : `event ${seq} is missing`,
    );
    return undefined;
  }

  async #download(key: string, first: number): Promise<Segment | undefined> {
    const bytes = await this.#bucket.get(key);
    const segment = decodeSegment(bytes, this.#options);
    if (!bytes || segment?.first !== first || segment.edition.id !== this.edition.id) return undefined;
    this.keep(segment, bytes);
    return segment;
  }
}

function holds(segment: Segment | undefined, seq: number): boolean {
  return segment !== undefined && seq < segment.first + segment.events.length;
}

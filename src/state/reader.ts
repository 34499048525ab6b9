import { checkEntry, checkFollows, checkPayload, contentOf, type Entry, type Salted } from "../log/chain.ts";
import { LogError, type Head, type LogSource, type PayloadRef } from "../log/log.ts";
import type { Keys } from "../log/seal.ts";
import type { Event, Rehash } from "./evolve.ts";
import { EVENT_VERSION, FOLDS_PAYLOADS, previousIn } from "./format.ts";
import type { EventType, Header, Thread } from "./format.ts";

export const PAGE = 500;

/** An event without its payloads, as read and checked. */
export interface Logged<Type extends EventType = EventType> {
  readonly header: Header<Type>;
  readonly entry: Entry;
}

export function parseEntry(seq: number, stored: string | undefined): Logged {
  const entry = checkEntry(seq, stored);
  const header = JSON.parse(entry.header) as Header;
  if (header.v > EVENT_VERSION || !Object.hasOwn(FOLDS_PAYLOADS, header.type)) {
    throw new LogError("newer-format", `event ${seq} is a ${header.type} of version ${header.v}`);
  }
  return { header, entry };
}

export function parsePayload(salted: Salted | undefined): unknown {
  return salted && JSON.parse(contentOf(salted).toString());
}

/** Reads a log, and checks every byte that it hands on. */
export class Reader {
  readonly source: LogSource;
  readonly keys: Keys | undefined;
  readonly rehash: Rehash = (digest) => this.keys?.keyed(digest) ?? digest;

  constructor(source: LogSource, keys: Keys | undefined) {
    this.source = source;
    this.keys = keys;
  }

  /** With `types`, the event is one that a link says is of these. */
  async at<Type extends EventType = EventType>(
    seq: number,
    ...types: readonly Type[]
  ): Promise<Logged<Type>> {
    const [stored] = await this.source.read(seq, 1);
    const logged = parseEntry(seq, stored);
    if (types.length === 0 || types.some((type) => type === logged.header.type))
      return logged as Logged<Type>;
    throw new LogError("damaged", `event ${seq} is not a ${types.join(" or ")}`);
  }

  /** The events after `start` up to `to`, in pages. Each must chain from the one before. */
  async *pages(start: Head | number, to: number): AsyncGenerator<readonly Logged[]> {
    let head = typeof start === "number" ? undefined : start;
    for (let from = (typeof start === "number" ? start : start.seq) + 1; from <= to; from += PAGE) {
      const stored = await this.source.read(from, Math.min(PAGE, to - from + 1));
      yield stored.map((text, index) => {
        const logged = parseEntry(from + index, text);
        if (head) checkFollows(logged.entry, head);
        head = logged.entry;
        return logged;
      });
    }
  }

  /** The events of a thread from `seq` back to its first. */
  async *thread<Type extends EventType>(
    thread: Thread,
    seq: number | undefined,
    ...types: readonly Type[]
  ): AsyncGenerator<Logged<Type>> {
    for (let next = seq ?? 0; next > 0;) {
      const logged = await this.at(next, ...types);
      yield logged;
      next = previousIn(thread, logged.header as Header);
    }
  }

  /** The payloads of each event. A purged one is undefined. */
  async payloads(entries: readonly Entry[]): Promise<(Salted | undefined)[][]> {
    const refs = entries.flatMap(({ seq, digests }) => digests.map((_, index): PayloadRef => [seq, index]));
    const stored = refs.length === 0 ? [] : await this.source.payloads(refs);
    let next = 0;
    return entries.map(({ seq, digests }) =>
      digests.map((digest, index) => checkPayload([seq, index], stored[next++], digest, this.keys)),
    );
  }

  /** Undefined if it was purged, or the event has no such payload. */
  async payload({ seq, digests }: Entry, index: number): Promise<Salted | undefined> {
    const digest = digests[index];
    if (digest === undefined) return undefined;
    const [stored] = await this.source.payloads([[seq, index]]);
    return checkPayload([seq, index], stored, digest, this.keys);
  }

  async json(entry: Entry, index = 0): Promise<unknown> {
    return parsePayload(await this.payload(entry, index));
  }

  /** A page, with the payloads that the fold reads. */
  async events(page: readonly Logged[]): Promise<Event[]> {
    const folded = page.filter(({ header }) => FOLDS_PAYLOADS[header.type]);
    const payloads = await this.payloads(folded.map(({ entry }) => entry));
    let next = 0;
    return page.map(({ header, entry }) => {
      const values = FOLDS_PAYLOADS[header.type] ? payloads[next++]?.map(parsePayload) : undefined;
      return { header, hash: entry.hash, values: values ?? [] };
    });
  }
}

import { digestOf, link, salt, SALT_BYTES, storePayload } from "../log/chain.ts";
import type { StoredEvent } from "../log/log.ts";
import type { Random } from "../log/seal.ts";
import { evolve, type Event } from "./evolve.ts";
import { EVENT_VERSION, FOLDS_PAYLOADS, namesOf, threadsOf, type Body, type Header } from "./format.ts";
import { overlayOn, threadTable, type Tables } from "./projection.ts";
import { parsePayload, type Reader } from "./reader.ts";
import type { Timestamp, TransactionId } from "./record.ts";

/** Events on their way to the log. Each sees the tables as those before it leave them. */
export class Batch {
  readonly tables: Tables;
  readonly reader: Reader;
  readonly now: number;
  readonly time: Timestamp;
  readonly stored: StoredEvent[] = [];
  /** As a replay will read them, so that nothing reaches the projection that the log does not hold. */
  readonly events: Event[] = [];
  /** The last event that is in the log already. */
  readonly durable: number;
  readonly #random: Random;

  constructor(base: Tables, reader: Reader, now: number, random: Random) {
    this.tables = overlayOn(base);
    this.reader = reader;
    this.now = now;
    this.time = new Date(now).toISOString();
    this.durable = base.marks.head.seq;
    this.#random = random;
  }

  /** The number that the next event will have. */
  get next(): number {
    return this.tables.marks.head.seq + 1;
  }

  /** A payload is bytes, or anything else as JSON. */
  add(txn: TransactionId, body: Body, payloads: readonly unknown[] = []): void {
    const { tables, reader } = this;
    const text = JSON.stringify(headerOf(tables, txn, this.time, body));
    const salted = payloads.map((payload) =>
      salt(payload instanceof Uint8Array ? payload : JSON.stringify(payload), this.#random(SALT_BYTES)),
    );
    const linked = link(tables.marks.head, text, salted.map(digestOf));
    const header = JSON.parse(text) as Header;
    const event = {
      header,
      hash: linked.hash,
      values: FOLDS_PAYLOADS[body.type] ? salted.map(parsePayload) : [],
    };
    this.stored.push({
      seq: linked.seq,
      hash: linked.hash,
      entry: linked.entry,
      payloads: salted.map((each) => storePayload(each, reader.keys)),
      names: namesOf(header),
    });
    this.events.push(event);
    evolve(tables, event, reader.rehash);
  }
}

/** The header of the event that comes next. */
export function headerOf(tables: Tables, txn: TransactionId, time: Timestamp, body: Body): Header {
  const links = threadsOf(body).map((thread) => threadTable(tables, thread).get(thread) ?? 0);
  const { seq } = tables.marks.head;
  const envelope = { seq: seq + 1, txn, time, type: body.type, v: EVENT_VERSION };
  return Object.assign(envelope, body, links.length > 0 && { after: links });
}

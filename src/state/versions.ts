// What each transaction made of an address, read from the address's own thread.
import type { Address } from "../model/address.ts";
import type { Undone } from "../model/change.ts";
import { remembered } from "../model/memo.ts";
import { previousIn, type Header, type ObjectPayload } from "./format.ts";
import type { Point, TransactionHead } from "./history.ts";
import { applies, objectOf } from "./queries.ts";
import type { Logged } from "./reader.ts";
import type { StoredObject, TransactionId } from "./record.ts";
import { eventsOf, ownerOf, readHead, spanOf, type Located, type Past } from "./transactions.ts";

/** How many applies a thread is followed past its latest rollbacks, so that a plan's cost does not grow with the log. */
const APPLIES_RECALLED = 20;

/** A transaction that wrote to an address. Its command and reason are not masked, and must not be shown. */
export interface Author extends TransactionHead {
  /** `record` for one that applied no specification, such as a destroy or `state rollback`. */
  readonly role: "apply" | "rollback" | "revert" | "record";
  readonly first: Point;
  readonly last: Point;
}

/** What one transaction left at an address, or tried to. */
export interface Version {
  readonly author: Author;
  /** Its last event there. */
  readonly seq: Point;
  readonly isAbsent: boolean;
  /** The address had no record before. */
  readonly isFirst: boolean;
  /** Its config hash, also as a later sealing would have keyed it. Empty if it has none, or that was purged. */
  readonly hashes: readonly string[];
}

/** The configuration and the object that a record had. */
export interface Configured {
  readonly hashes: readonly string[];
  readonly object: StoredObject;
}

/** An event in the thread of a record, and the address that the record had after it. */
interface Step extends Logged {
  readonly address: Address;
}

export function undoneOf({ id: txn, role, actor, user, host, started: when }: Author): Undone {
  return { txn, kind: role === "record" ? "apply" : role, who: actor || `${user}@${host}`, when };
}

export class Versions {
  readonly #past: Past;
  readonly #authors = new Map<TransactionId, Promise<Author>>();

  constructor(past: Past) {
    this.#past = past;
  }

  async ofEach(addresses: readonly Address[]): Promise<Map<Address, Version[]>> {
    const found = new Map<Address, Version[]>();
    for (const address of addresses) found.set(address, await this.#of(address));
    return found;
  }

  async eachAt(addresses: readonly Address[], point: Point): Promise<Map<Address, Configured | undefined>> {
    const found = new Map<Address, Configured | undefined>();
    for (const address of addresses) found.set(address, await this.#at(address, point));
    return found;
  }

  /** Newest first, through moves. */
  async #of(address: Address): Promise<Version[]> {
    const versions: Version[] = [];
    let recalled = 0;
    for await (const step of this.#steps(address)) {
      const effect = effectOf(step);
      if (!effect) continue;
      const author = await this.authorOf(step.header);
      const later = versions.at(-1)?.author === author ? versions.pop() : undefined;
      if (!later && author.role === "apply" && ++recalled > APPLIES_RECALLED) break;
      const { seq, isAbsent } = later ?? { seq: step.header.seq, isAbsent: effect.isAbsent };
      const hashes = later?.hashes.length ? later.hashes : isAbsent ? [] : await this.#hashesOf(step);
      versions.push({ author, seq, isAbsent, isFirst: effect.isFirst, hashes });
    }
    return versions;
  }

  /** Of the record that is at `address` now. Undefined if there was none, or its values were purged. */
  async #at(address: Address, point: Point): Promise<Configured | undefined> {
    let object: StoredObject | null | undefined = null;
    for await (const step of this.#steps(address)) {
      if (step.header.seq > point) continue;
      if (object === null && effectOf(step)?.isAbsent) return undefined;
      if (object === null) object = await objectOf(this.#past.reader, step);
      if (object === undefined) return undefined;
      const hashes = object && step.header.type !== "CallStarted" ? await this.#hashesOf(step) : [];
      if (object && hashes.length > 0) return { hashes, object };
    }
    return undefined;
  }

  async isAgreedSince(since: Point): Promise<boolean> {
    for await (const { header } of applies(this.#past)) {
      if (header.seq <= since) break;
      if (header.partial || (header.basis ?? 0) < since) continue;
      if ((await this.authorOf(header)).role === "apply") return true;
    }
    return false;
  }

  authorOf(header: Header): Promise<Author> {
    return remembered(this.#authors, header.txn, async () => {
      const located = await ownerOf(this.#past, header);
      const { id, first, last } = spanOf(located);
      const head = await readHead(this.#past.reader, id, first);
      return { ...head, role: await this.#roleOf(located), first, last };
    });
  }

  async #roleOf(located: Located): Promise<Author["role"]> {
    const { kind } = spanOf(located);
    if (kind === "apply" || kind === "revert") return kind;
    if (kind !== "rollback") return "record";
    for await (const { header } of eventsOf(this.#past.reader, located))
      if (header.type === "ApplyBegun") return kind;
    return "record";
  }

  async *#steps(start: Address): AsyncGenerator<Step> {
    const { reader, projection } = this.#past;
    for (let address = start, seq = projection.trails.get(start) ?? 0; seq > 0;) {
      const { header, entry } = await reader.at(seq);
      yield { header, entry, address };
      if (header.type === "RecordMoved") address = header.address;
      seq = previousIn(address, header);
    }
  }

  async #hashesOf({ header, entry }: Logged): Promise<string[]> {
    const { reader } = this.#past;
    if (!["CallStarted", "ObjectRecorded", "BindingUpdated"].includes(header.type)) return [];
    const hash = ((await reader.json(entry)) as ObjectPayload | undefined)?.configHash;
    return hash === undefined ? [] : [hash, reader.rehash(hash)];
  }
}

/** Undefined for an event that says nothing of what the address should hold, such as a read. */
function effectOf({ header, address }: Step): Pick<Version, "isAbsent" | "isFirst"> | undefined {
  switch (header.type) {
    case "CallStarted":
      return header.call === "destroy" ? undefined : { isAbsent: false, isFirst: header.before === 0 };
    case "ObjectRecorded":
    case "BindingUpdated":
      return { isAbsent: false, isFirst: header.before === 0 };
    case "ObjectDestroyed":
    case "RecordRemoved":
      return header.deposed === undefined ? { isAbsent: true, isFirst: false } : undefined;
    case "RecordMoved":
      return { isAbsent: header.to !== address, isFirst: header.to === address };
    default:
      return undefined;
  }
}

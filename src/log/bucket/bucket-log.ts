import { setTimeout as sleep } from "node:timers/promises";
import { FORMAT, LogError } from "../log.ts";
import type { Checkpoints, Head, Log, PayloadRef, Rewrite, Salvage, StoredEvent, Tip } from "../log.ts";
import { Bucket, type BucketOptions, type BucketSettings, type Listed } from "./bucket.ts";
import { EditionCheckpoints } from "./checkpoints.ts";
import { discardEdition, eraseBefore, newEditionId, nonce, writeBase } from "./editions.ts";
import { lacksConditionalWrites } from "./failure.ts";
import {
  decodeSegment,
  encodeSegment,
  firstOf,
  keyOf,
  LOG,
  PROBE,
  type Edition,
  type Segment,
} from "./layout.ts";
import { Replica } from "./replica.ts";
import { Segments } from "./segments.ts";

/** A writer that has not paused for this long leaves a gap, or one that must first catch up would never get in. */
const TURN_MS = 5000;
const GAP_IN_REQUESTS = 8;
const LONGEST_GAP_MS = 2000;
/** Room for a few objects that are not pravo's, such as a console's folder markers. */
const LISTED_FOR_TIP = 8;

export interface BucketLogOptions extends BucketOptions {
  /** The directory for this machine's copies. */
  readonly replica: string;
  readonly onWarning?: (message: string) => void;
}

interface Newest {
  readonly segment: Segment;
  readonly bytes: Buffer;
  readonly etag: string | undefined;
}

interface View {
  readonly newest: Newest;
  readonly segments: Segments;
  readonly checkpoints: EditionCheckpoints;
}

/** A log in an S3 bucket. Each append creates the object named after its first event, which only one writer can. */
export class BucketLog implements Log {
  readonly url: string;
  readonly #bucket: Bucket;
  readonly #replica: Replica;
  readonly #onWarning: BucketLogOptions["onWarning"];
  /** The log as last reported. */
  #view: View | undefined;
  /** The place after all that the caller has been shown, which a rewrite must be the one to fill. */
  #next = 1;
  #isRewritten = false;
  #isProbed = false;
  /** The events from the first to the last that this process wrote. */
  #written = { from: Infinity, to: 0 };
  #busy = { since: 0, until: -Infinity, gapMs: 0 };
  #turn: Promise<unknown> = Promise.resolve();

  constructor(settings: BucketSettings, options: BucketLogOptions) {
    this.#bucket = new Bucket(settings, options);
    this.url = this.#bucket.url;
    this.#replica = new Replica(options.replica);
    this.#onWarning = options.onWarning;
  }

  readonly checkpoints: Checkpoints = {
    list: async () => {
      const view = await this.#viewIfWhole();
      return view?.checkpoints.list(view.segments.last) ?? [];
    },
    get: async (name) => (await this.#viewIfWhole())?.checkpoints.get(name),
    put: async (name, bytes) => {
      const view = await this.#current();
      const isAuthor = this.#written.from <= name.seq && name.seq <= this.#written.to;
      const key = await view.checkpoints.put(name, bytes, isAuthor);
      if (key === undefined || !(await this.#findsRewritten())) return;
      // It came too late for the rewrite to erase it.
      await this.#bucket.delete(key);
      throw rewritten();
    },
  };

  now(): number {
    return this.#bucket.clock.now();
  }

  tip(): Promise<Tip | undefined> {
    return this.#inTurn(async () => {
      const segment = (await this.#look())?.newest.segment;
      return segment && { cover: segment.edition.cover, head: segment.head };
    });
  }

  async read(from: number, count: number): Promise<(string | undefined)[]> {
    return (await this.#current()).segments.read(from, count);
  }

  async payloads(refs: readonly PayloadRef[]): Promise<(Uint8Array | undefined)[]> {
    return (await this.#current()).segments.payloads(refs);
  }

  async find(prefix: string): Promise<number[]> {
    return (await this.#current()).segments.find(prefix);
  }

  append(events: readonly StoredEvent[], after: Head): Promise<boolean> {
    return this.#inTurn(async () => {
      const previous = (this.#view ?? (await this.#look()))?.newest.segment;
      if (previous?.head.hash !== after.hash) return false;
      const last = events.at(-1);
      if (!last) return true;
      const edition = { ...previous.edition, cover: { ...previous.edition.cover, format: FORMAT } };
      await this.#probe();
      if (previous.erases) await eraseBefore(this.#bucket, edition.id, previous.first);
      const head = { seq: last.seq, hash: last.hash };
      return this.#politely(() =>
        this.#create({ edition, first: after.seq + 1, head, nonce: nonce(), events }),
      );
    });
  }

  async rewrite(rewrite: Rewrite): Promise<void> {
    const [bucket, first] = [this.#bucket, this.#next];
    const id = newEditionId(first);
    await this.#probe();
    const { edition, head } = await this.#draft(id, first, rewrite).catch((error: unknown) =>
      this.#discard(id, error),
    );
    const erases = first > 1 && rewrite.keepAs === undefined;
    if (
      !(await this.#inTurn(() => this.#create({ edition, first, head, nonce: nonce(), erases, events: [] })))
    )
      await this.#discard(id, new LogError("rewritten", "another run wrote to it meanwhile"));
    this.#written.from = 1;
    if (!erases) return;
    await eraseBefore(bucket, id, first);
    if (bucket.isVersioned) {
      this.#onWarning?.(
        "the bucket is versioned, so earlier versions of the state's objects still hold the old values; expire its noncurrent versions",
      );
    }
  }

  /** No lock is needed: a rewrite fails, as an append does, if anything was written since the log was read. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return work();
  }

  async salvage({ deep }: { readonly deep: boolean }): Promise<Salvage | undefined> {
    const { salvageBucket } = await import("./salvage.ts");
    const salvage = await salvageBucket(this.#bucket, this.#replica, deep);
    this.#next = salvage?.next ?? 1;
    return salvage;
  }

  async release(): Promise<void> {}

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return (this.#turn = this.#turn.then(work, work)) as Promise<Result>;
  }

  async #current(): Promise<View> {
    const view = this.#view ?? (await this.#inTurn(() => this.#look()));
    if (!view) throw new LogError("damaged", "event 1 is missing");
    if (this.#isRewritten) throw rewritten();
    return view;
  }

  /** A damaged log is still asked for its checkpoints, by those who verify and repair it. */
  async #viewIfWhole(): Promise<View | undefined> {
    try {
      return this.#view ?? (await this.#inTurn(() => this.#look()));
    } catch (error) {
      if (error instanceof LogError && error.code === "damaged") return undefined;
      throw error;
    }
  }

  /** Moves the view to the end of the log. */
  async #look(): Promise<View | undefined> {
    // Read first, as another process may add to it what the listing is too early to show.
    const seen = this.#replica.seen();
    const newest = await this.#newest();
    const { edition, head } = newest?.segment ?? {};
    const isNew = edition && seen && (edition.cover.lineage !== seen.lineage || edition.id > seen.edition);
    if (seen && !isNew && (head?.seq ?? 0) < seen.seq) {
      throw new LogError(
        "damaged",
        `event ${(head?.seq ?? 0) + 1} is missing: the log had reached event ${seen.seq}`,
        {
          hint: `Nothing was changed. "pravo state repair" restores the events that this machine has seen. If they were deleted on purpose, delete ${this.#replica.directory}.`,
        },
      );
    }
    return newest && this.#adopt(newest);
  }

  async #newest(): Promise<Newest | undefined> {
    for (let suspect: string | undefined; ;) {
      const listed = (await this.#bucket.list(LOG, { most: LISTED_FOR_TIP })).find(({ key }) =>
        firstOf(LOG, key),
      );
      if (!listed) return undefined;
      const newest = await this.#load(listed);
      if (newest) return newest;
      // A rewrite may have emptied it since the listing.
      if (suspect === listed.key)
        throw new LogError(
          "damaged",
          `event ${firstOf(LOG, suspect)} cannot be read: the object ${suspect} is altered`,
        );
      suspect = listed.key;
    }
  }

  async #load({ key, etag }: Listed): Promise<Newest | undefined> {
    const first = firstOf(LOG, key);
    const known = this.#view?.newest;
    if (known && known.segment.first === first && known.etag === etag) return known;
    const parse = (bytes: Buffer | undefined): Newest | undefined => {
      const segment = decodeSegment(bytes);
      return bytes && segment && segment.first === first ? { segment, bytes, etag } : undefined;
    };
    const seen = this.#replica.seen();
    const isCopied = seen && seen.first === first && etag !== undefined && seen.etag === etag;
    const copy = isCopied ? parse(this.#replica.read(Segments.pathOf(seen.edition, seen.first))) : undefined;
    // The start of an edition is not copied, and the events under its number are another object's.
    return copy && copy.segment.head.seq > copy.segment.edition.base
      ? copy
      : parse(await this.#bucket.get(key));
  }

  #adopt(newest: Newest): View {
    const { edition, first, head } = newest.segment;
    this.#next = head.seq + 1;
    this.#isRewritten = false;
    if (newest === this.#view?.newest) return this.#view;
    const { segments, checkpoints } =
      this.#view?.segments.edition.id === edition.id ? this.#view : this.#open(edition);
    segments.last = head.seq;
    segments.keep(newest.segment, newest.bytes);
    this.#replica.see({
      lineage: edition.cover.lineage,
      edition: edition.id,
      first,
      etag: newest.etag,
      ...head,
    });
    return (this.#view = { newest, segments, checkpoints });
  }

  #open(edition: Edition): Omit<View, "newest"> {
    this.#replica.keepOnly(edition.id);
    const onFault = async (problem: string): Promise<void> => {
      throw (await this.#findsRewritten()) ? rewritten() : new LogError("damaged", problem);
    };
    return {
      segments: new Segments(this.#bucket, this.#replica, edition, { onFault }),
      checkpoints: new EditionCheckpoints(this.#bucket, this.#replica, edition.id),
    };
  }

  async #findsRewritten(): Promise<boolean> {
    const newest = await this.#newest();
    return (this.#isRewritten = newest?.segment.edition.id !== this.#view?.segments.edition.id);
  }

  /** False if another writer has taken the place. */
  async #create(segment: Segment): Promise<boolean> {
    const [key, bytes] = [keyOf(LOG, segment.first), encodeSegment(segment)];
    const created = await this.#bucket.create(key, bytes);
    const found = created ? bytes : await this.#bucket.get(key);
    if (!found?.equals(bytes)) {
      const winner = decodeSegment(found);
      const segments = this.#view?.segments;
      if (found && winner && winner.edition.id === segments?.edition.id) segments.keep(winner, found);
      else if (segments) await this.#findsRewritten();
      return !winner && this.#wasCarriedOver(segment.head);
    }
    this.#adopt({ segment, bytes, etag: created?.etag });
    this.#written = { from: Math.min(this.#written.from, segment.first), to: segment.head.seq };
    return true;
  }

  /** An object that a rewrite has emptied does not tell whose it was, but the new edition does. */
  async #wasCarriedOver({ seq, hash }: Head): Promise<boolean> {
    const newest = (await this.#newest())?.segment;
    if (!newest || seq > newest.edition.base) return false;
    const onFault = (): never => {
      throw rewritten();
    };
    const [event] = await new Segments(this.#bucket, this.#replica, newest.edition, { onFault }).events(
      seq,
      1,
    );
    return event?.hash === hash;
  }

  async #politely(write: () => Promise<boolean>): Promise<boolean> {
    const { since, until, gapMs } = this.#busy;
    const isTurnOver = until - since > TURN_MS && performance.now() - until < gapMs;
    if (isTurnOver) await sleep(gapMs);
    const started = performance.now();
    if (!(await write())) return false;
    const ended = performance.now();
    this.#busy = {
      since: isTurnOver || started - until >= gapMs ? started : since,
      until: ended,
      gapMs: Math.min(LONGEST_GAP_MS, (ended - started) * GAP_IN_REQUESTS),
    };
    return true;
  }

  async #draft(id: string, first: number, rewrite: Rewrite): Promise<{ edition: Edition; head: Head }> {
    const written = await writeBase(this.#bucket, id, rewrite);
    // Read back from the bucket: nothing of this edition is in the replica yet.
    await rewrite.check(new Segments(this.#bucket, this.#replica, written.edition, { onFault: () => {} }));
    if (written.head.seq < first) throw new Error("a rewrite must add to the log");
    return written;
  }

  async #discard(id: string, reason: unknown): Promise<never> {
    this.#replica.remove(id);
    // What cannot be deleted now goes with the next rewrite.
    await discardEdition(this.#bucket, id).catch(() => {});
    throw reason;
  }

  /** Before a machine's first write, so that reading needs no right to write. */
  async #probe(): Promise<void> {
    if ((this.#isProbed ||= this.#replica.read(PROBE) !== undefined)) return;
    const creates = (): Promise<unknown> => this.#bucket.create(PROBE, Buffer.from("pravo\n"));
    if ((await creates()) && (await creates())) throw lacksConditionalWrites(this.#bucket.setting);
    this.#replica.write(PROBE, "");
    this.#isProbed = true;
  }
}

function rewritten(): LogError {
  return new LogError("rewritten", "it was sealed, purged or repaired meanwhile");
}

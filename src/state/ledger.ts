import { setTimeout as sleep } from "node:timers/promises";
import { FORMAT, isSameEdition, LogError, type CheckpointName, type Cover, type Log } from "../log/log.ts";
import { Keys, type Random } from "../log/seal.ts";
import { PravoError } from "../model/diagnostic.ts";
import { Batch } from "./batch.ts";
import { staleness, Watch } from "./claims.ts";
import { decodeCheckpoint, encodeCheckpoint } from "./checkpoint.ts";
import { evolve, type Event } from "./evolve.ts";
import { JsonFiles } from "./json-files.ts";
import { Projection, type OpenTransaction } from "./projection.ts";
import { Reader } from "./reader.ts";
import type { TransactionId } from "./record.ts";
import type { Surroundings } from "./surroundings.ts";

const WATCH_POLL_MS = 500;

/** Adds events to a batch. It may run again on a later state, and if it throws, none of its events is kept. */
export type Stage = (batch: Batch) => void | Promise<void>;

interface Request {
  readonly stage: Stage;
  resolve(): void;
  reject(error: unknown): void;
}

/** Keeps a projection in step with a log, and is the only one to append to it. */
export class Ledger {
  readonly log: Log;
  readonly surroundings: Surroundings;
  readonly files: JsonFiles;
  readonly watch: Watch;
  /** Undefined while there is no log. */
  cover: Cover | undefined;
  reader: Reader;
  projection = Projection.empty();
  #turn: Promise<unknown> = Promise.resolve();
  #requests: Request[] = [];
  /** Checkpoints that the fold has passed and that may not be written yet. */
  #due: { readonly name: CheckpointName; readonly projection: Projection }[] = [];
  readonly #unusable = new Set<number>();
  #unlocked: { readonly keyring: string; readonly keys: Keys } | undefined;

  constructor(log: Log, surroundings: Surroundings, directory: string) {
    this.log = log;
    this.files = new JsonFiles(directory);
    this.surroundings = surroundings;
    this.watch = new Watch(log, surroundings);
    this.reader = new Reader(log, undefined);
  }

  get random(): Random {
    return this.surroundings.random;
  }

  /** Runs `work` while nothing else of this process moves the projection. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return (this.#turn = this.#turn.then(work, work)) as Promise<Result>;
  }

  /** A copy of the present, which no later event changes. */
  snapshot(): Promise<Projection> {
    return this.inTurn(async () => {
      await this.catchUp();
      // A run that is at work brings the files up to date when it finishes.
      if (this.#running().length === 0 && !this.#isProjected()) await this.project();
      return this.projection.copy();
    });
  }

  #running(): OpenTransaction[] {
    return [...this.projection.open.values()].filter(
      (open) => !staleness(open, this.log.now(), this.surroundings),
    );
  }

  /** Waits until each holder of claims is known to be live or not. Call it out of turn. */
  async watchHolders(): Promise<void> {
    for (;;) {
      const { open } = await this.snapshot();
      const verdicts = [...open.values()].map((each) => this.watch.verdict(each, this.log.now()));
      if (!verdicts.includes("unsure")) return;
      await this.log.release();
      await sleep(WATCH_POLL_MS);
    }
  }

  /** For what no run may be at work during. Call it in turn. */
  requireIdle(): void {
    const running = [...this.projection.open.values()].find((open) =>
      ["live", "unsure"].includes(this.watch.verdict(open, this.log.now())),
    );
    if (!running) return;
    throw new PravoError(
      "locked",
      `the log cannot be rewritten while ${running.kind} ${running.id} is running`,
      {
        hint: "Wait for it to finish.",
      },
    );
  }

  /** Brings the JSON files up to date; with `rebuild`, without trusting any of them. Call it in turn. */
  project({ rebuild = false } = {}): Promise<void> {
    if (this.log.url !== undefined) return Promise.resolve();
    return ifPossible(() =>
      this.log.exclusively(async () => {
        await this.catchUp();
        if (this.cover)
          await this.files[rebuild ? "rebuild" : "update"](this.cover.edition, this.reader, this.projection);
      }),
    );
  }

  /** Resolves when the events are durable. Requests that wait together share one write. */
  commit(stage: Stage): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#requests.push({ stage, resolve, reject }) > 1) return;
      void this.inTurn(async () => {
        const group = new Set(this.#requests.splice(0));
        try {
          await this.#commitGroup(group);
          for (const request of group) request.resolve();
        } catch (error) {
          for (const request of group) request.reject(error);
        }
      });
    });
  }

  requireCover(): Cover {
    if (this.cover) return this.cover;
    throw new PravoError("failure", "there is no state yet", {
      hint: 'The first "pravo plan" or "pravo apply" creates it.',
    });
  }

  newTransactionId(): TransactionId {
    const time = new Date(this.log.now()).toISOString().replace(/[-:]|\.\d+/g, "");
    return `${time}-${Buffer.from(this.random(3)).toString("hex")}`;
  }

  newBatch(reader = this.reader): Batch {
    return new Batch(this.projection, reader, this.log.now(), this.random);
  }

  /** Folds in what others have appended. Call it in turn. */
  async catchUp(): Promise<void> {
    let tip = await this.log.tip();
    // Unwrapping keys is slow and may prompt, so the log is free meanwhile and may move on.
    while (tip?.cover.keyring !== undefined && tip.cover.keyring !== this.#unlocked?.keyring) {
      await this.log.release();
      await this.unlock(tip.cover);
      tip = await this.log.tip();
    }
    if (!tip) {
      if (this.cover) throw new LogError("damaged", "it was deleted while in use");
      return;
    }
    const { cover, head } = tip;
    if (!isSameEdition(cover, this.cover)) {
      this.reader = new Reader(this.log, await this.unlock(cover));
      this.#due = [];
      const beyond = (await this.log.checkpoints.list()).findLast(({ seq }) => seq > head.seq);
      if (beyond && beyond.seq > ((await this.log.tip())?.head.seq ?? 0)) {
        throw new LogError(
          "damaged",
          `event ${head.seq + 1} is missing: the log had reached event ${beyond.seq}`,
        );
      }
      this.projection = await this.#checkpointAt(head.seq);
    }
    this.cover = cover;
    for await (const page of this.reader.pages(this.projection.marks.head, head.seq)) {
      await this.#fold(await this.reader.events(page));
    }
    if (this.projection.marks.head.hash !== head.hash) {
      throw new LogError("damaged", `event ${this.projection.seq} is no longer in the log`);
    }
    await this.#saveCheckpoints();
  }

  /** The projection after an event, from the nearest checkpoint. */
  async projectionAt(point: number): Promise<Projection> {
    const { reader } = this;
    const projection = await this.#checkpointAt(point);
    for await (const page of reader.pages(projection.marks.head, point)) {
      for (const event of await reader.events(page)) evolve(projection, event, reader.rehash);
    }
    return projection;
  }

  /** The keys of a sealed log. */
  async unlock({ keyring }: Cover): Promise<Keys | undefined> {
    if (keyring === undefined) return undefined;
    if (keyring !== this.#unlocked?.keyring) {
      const passphrase = await this.surroundings.passphrase();
      if (passphrase === undefined) throw new LogError("key", "no key is set");
      this.#unlocked = { keyring, keys: await Keys.unwrap(keyring, passphrase) };
    }
    return this.#unlocked.keys;
  }

  /** Wraps keys for a log that is about to be written with them. */
  async wrap(keys: Keys, passphrase: string): Promise<string> {
    const keyring = await keys.wrap(passphrase, this.random);
    this.#unlocked = { keyring, keys };
    return keyring;
  }

  /** Files that are ahead of the log may be so because another process has just moved both. */
  #isProjected(): boolean {
    if (!this.cover) return true;
    return (
      this.files.marker()?.seq === this.projection.seq &&
      this.files.isCurrent(this.cover.edition, this.projection)
    );
  }

  get #isOfEarlierFormat(): boolean {
    return this.cover !== undefined && this.cover.format < FORMAT;
  }

  /** An earlier release could not record the outcomes of its calls once the format has risen. */
  #requireNoEarlierApply(): void {
    const holder = this.#running().find(({ claims }) => claims);
    if (!holder) return;
    throw new PravoError("locked", `an earlier release of pravo is running ${holder.kind} ${holder.id}`, {
      hint: "Wait for it to finish. It cannot use the state once this release has written to it.",
    });
  }

  async #commitGroup(group: Set<Request>): Promise<void> {
    // Alone on the log, a run appends at once, and learns from a refusal that the head has moved.
    for (let fresh = this.projection.open.size > 1 || this.#isOfEarlierFormat; ; fresh = true) {
      if (fresh) await this.catchUp();
      if (this.#isOfEarlierFormat) this.#requireNoEarlierApply();
      const batch = await this.#stage(group, fresh);
      if (!batch || (batch.stored.length === 0 && !fresh)) continue;
      if (batch.stored.length === 0) return;
      if (await this.log.append(batch.stored, this.projection.marks.head)) {
        this.cover &&= { ...this.cover, format: FORMAT };
        await this.#fold(batch.events);
        return this.#saveCheckpoints();
      }
    }
  }

  /** Undefined if a request was refused. It is only turned away for good on a fresh state. */
  async #stage(group: Set<Request>, fresh: boolean): Promise<Batch | undefined> {
    const batch = this.newBatch();
    for (const request of group) {
      try {
        await request.stage(batch);
      } catch (error) {
        if (fresh) {
          group.delete(request);
          request.reject(error);
        }
        return undefined;
      }
    }
    return batch;
  }

  async #fold(events: readonly Event[]): Promise<void> {
    for (const event of events) {
      const name = evolve(this.projection, event, this.reader.rehash);
      if (!name) continue;
      this.#due = [
        ...this.#due.filter((due) => due.name.lasting),
        { name, projection: this.projection.copy() },
      ];
    }
    if (this.#due.some(({ name }) => name.lasting)) await this.#saveCheckpoints();
  }

  async #saveCheckpoints(): Promise<void> {
    for (const { name, projection } of this.#due.splice(0)) {
      await ifPossible(async () => {
        const usable = (await this.log.checkpoints.list()).filter(({ seq }) => !this.#unusable.has(seq));
        if (usable.some(({ seq }) => (name.lasting ? seq === name.seq : seq >= name.seq))) return;
        await this.log.checkpoints.put(name, encodeCheckpoint(projection, this.reader.keys));
        this.#unusable.delete(name.seq);
      });
    }
  }

  async #checkpointAt(point: number): Promise<Projection> {
    const names = (await this.log.checkpoints.list()).filter(({ seq }) => seq <= point);
    for (const name of names.reverse()) {
      const bytes = await this.log.checkpoints.get(name);
      const projection = bytes && decodeCheckpoint(bytes, this.reader.keys);
      if (
        projection?.seq === name.seq &&
        (await this.reader.at(name.seq)).entry.hash === projection.marks.head.hash
      ) {
        return projection;
      }
      this.#unusable.add(name.seq);
    }
    return Projection.empty();
  }
}

/** For writing a cache. The log holds the truth, so a full or read-only disk only leaves the cache behind. */
export async function ifPossible(write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    const isOfStorage =
      error instanceof LogError ? error.code !== "damaged" : error instanceof Error && "errno" in error;
    if (!isOfStorage) throw error;
  }
}

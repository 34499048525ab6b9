import { listCheckpoints, readCheckpoint, writeCheckpoint } from "../checkpoint-files.ts";
import { makePrivateDirectory } from "../files.ts";
import { isSameEdition, LogError } from "../log.ts";
import type { Checkpoints, Head, Log, PayloadRef, Rewrite, Salvage, StoredEvent, Tip } from "../log.ts";
import { Database } from "./database.ts";
import { removeDatabase } from "./database-files.ts";
import { formatMeta, LogDirectory } from "./directory.ts";
import { Lease } from "./lease.ts";
import { Session } from "./session.ts";

export interface LevelLogOptions {
  /** A clock that all who use the log share, in place of each process's own. */
  readonly now?: () => number;
  /** How long to wait for a turn at the database. */
  readonly timeoutMs?: number;
}

/** A log in a local directory. LevelDB admits one process, so each takes short turns at it. */
export class LevelLog implements Log {
  readonly now: () => number;
  readonly hasPrivateClock: boolean;
  readonly #directory: LogDirectory;
  readonly #lease: Lease<Session>;
  /** As last reported. */
  #tip: Tip | undefined;
  #appended: Promise<unknown> = Promise.resolve();

  constructor(path: string, { now, timeoutMs = 30_000 }: LevelLogOptions = {}) {
    this.now = now ?? Date.now;
    this.hasPrivateClock = now === undefined;
    this.#directory = new LogDirectory(path);
    this.#lease = new Lease(() => Session.begin(this.#directory, timeoutMs));
  }

  readonly checkpoints: Checkpoints = {
    list: async () => listCheckpoints(this.#directory.checkpoints),
    get: async (name) => readCheckpoint(this.#directory.checkpoints, name),
    put: (name, bytes) =>
      this.#use((_, session) => {
        session.requireWritable();
        writeCheckpoint(this.#directory.checkpoints, name, bytes);
      }),
  };

  async tip(): Promise<Tip | undefined> {
    if (!this.#directory.isUsed) return undefined;
    // Opening the database to hear that nothing was acknowledged since would cost a short command much of its time.
    if (this.#tip && !this.#lease.isHeld && this.#directory.metaText() === formatMeta(this.#tip))
      return this.#tip;
    return (this.#tip = (await this.#lease.use((session) => session.open())).tip);
  }

  read(from: number, count: number): Promise<(string | undefined)[]> {
    return this.#use((database) => database.read(from, count));
  }

  payloads(refs: readonly PayloadRef[]): Promise<(Uint8Array | undefined)[]> {
    return this.#use((database) => database.payloads(refs));
  }

  find(prefix: string): Promise<number[]> {
    return this.#use((database) => database.find(prefix));
  }

  append(events: readonly StoredEvent[], after: Head): Promise<boolean> {
    const write = (): Promise<boolean> => this.#lease.use((session) => session.append(events, after));
    return (this.#appended = this.#appended.then(write, write));
  }

  rewrite({ cover, events, check, keepAs }: Rewrite): Promise<void> {
    const directory = this.#directory;
    return this.#lease.use(async (session) => {
      session.requireWritable();
      const draft = await Database.open(directory.draft, { create: true });
      try {
        for await (const batch of events) {
          await draft.write(batch);
          session.isAwaited();
        }
        await draft.write([], cover);
        await check(draft);
        await draft.close();
      } catch (error) {
        await draft.close();
        removeDatabase(directory.draft);
        throw error;
      }
      await session.closeDatabase();
      directory.swap(keepAs);
      await session.open();
    });
  }

  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.#directory.isUsed) makePrivateDirectory(this.#directory.path);
    return this.#lease.use((session) => {
      session.requireWritable();
      return work();
    });
  }

  async salvage({ deep }: { readonly deep: boolean }): Promise<Salvage | undefined> {
    if (!this.#directory.isUsed) return undefined;
    const { salvageCopy } = await import("./salvage.ts");
    const directory = this.#directory;
    const { scratch, meta, metaText } = await this.#lease.use(async (session) => {
      await session.closeDatabase();
      return { meta: directory.readMeta(), metaText: directory.metaText(), scratch: directory.copy() };
    });
    return salvageCopy(scratch, { meta, metaText, deep });
  }

  release(): Promise<void> {
    return this.#lease.release();
  }

  #use<Result>(work: (database: Database, session: Session) => Result | Promise<Result>): Promise<Result> {
    return this.#lease.use(async (session) => {
      const { database, tip } = await session.open();
      if (!isSameEdition(tip.cover, (this.#tip ??= tip).cover)) {
        throw new LogError("rewritten", "it was sealed, purged or repaired meanwhile");
      }
      return work(database, session);
    });
  }
}

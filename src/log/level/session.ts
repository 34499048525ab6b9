import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkEntry } from "../chain.ts";
import { codeOf, makePrivateDirectory, remove } from "../files.ts";
import { FORMAT, LogError, refuseNewer, type Head, type StoredEvent, type Tip } from "../log.ts";
import { Database } from "./database.ts";
import { formatMeta, type LogDirectory } from "./directory.ts";
import type { Held } from "./lease.ts";
import { Ticket } from "./tickets.ts";

const UNWRITABLE = new Set(["EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT", "EFBIG"]);

function isUnwritable(error: unknown): error is Error {
  return error instanceof LogError ? error.code === "io" : UNWRITABLE.has(codeOf(error) ?? "");
}

function unlessUnwritable(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!isUnwritable(error)) throw error;
  }
}

interface Opened {
  readonly database: Database;
  tip: Tip;
}

/** One turn at a log's directory. Where nothing can be written, it reads a private copy. */
export class Session implements Held {
  readonly #directory: LogDirectory;
  readonly #ticket: Ticket | undefined;
  /** Why the directory cannot be written, if it cannot. */
  #obstacle: Error | undefined;
  #opened: Promise<Opened> | undefined;
  #copy: string | undefined;
  #isPrivate = false;

  private constructor(directory: LogDirectory, ticket: Ticket | undefined, obstacle?: Error) {
    this.#directory = directory;
    this.#ticket = ticket;
    this.#obstacle = obstacle;
  }

  static async begin(directory: LogDirectory, timeoutMs: number): Promise<Session> {
    // A newer format is refused before anything is touched.
    directory.readMeta();
    let ticket: Ticket | undefined;
    try {
      ticket = await Ticket.take(directory.queue, timeoutMs);
      directory.finishSwap();
      return new Session(directory, ticket);
    } catch (error) {
      if (isUnwritable(error)) return new Session(directory, ticket, error);
      ticket?.leave();
      throw error;
    }
  }

  isAwaited(): boolean {
    this.#ticket?.touch();
    return this.#ticket?.isAwaited ?? false;
  }

  requireWritable(): void {
    if (this.#obstacle) throw this.#obstacle;
  }

  open(): Promise<Opened> {
    return (this.#opened ??= this.#open());
  }

  async append(events: readonly StoredEvent[], after: Head): Promise<boolean> {
    const opened = await this.open();
    this.requireWritable();
    const last = events.at(-1);
    if (opened.tip.head.hash !== after.hash) return false;
    if (!last) return true;
    // A state that comes back from an archive or a CI cache has lost its mode and its .gitignore.
    if (!this.#isPrivate) unlessUnwritable(() => makePrivateDirectory(this.#directory.path));
    this.#isPrivate = true;
    const raised = opened.tip.cover.format < FORMAT ? { ...opened.tip.cover, format: FORMAT } : undefined;
    try {
      await opened.database.write(events, raised);
    } catch (error) {
      // Only a fresh open can tell whether the batch arrived.
      await this.closeDatabase();
      throw error;
    }
    opened.tip = { cover: raised ?? opened.tip.cover, head: { seq: last.seq, hash: last.hash } };
    this.#acknowledge(opened.tip);
    return true;
  }

  async closeDatabase(): Promise<void> {
    const opened = await this.#opened?.catch(() => undefined);
    this.#opened = undefined;
    if (!this.#copy) await opened?.database.settle();
    await opened?.database.close();
    if (this.#copy) remove(this.#copy);
    this.#copy = undefined;
  }

  async close(): Promise<void> {
    try {
      await this.closeDatabase();
    } finally {
      this.#ticket?.leave();
    }
  }

  async #open(): Promise<Opened> {
    const directory = this.#directory;
    if (!this.#obstacle) {
      try {
        return await this.#openInPlace(directory.readMeta());
      } catch (error) {
        if (!isUnwritable(error)) throw error;
        this.#obstacle = error;
      }
    }
    // Without a turn, a writer may replace files under the copy.
    for (let attempt = 1; ; attempt++) {
      const meta = directory.readMeta();
      this.#copy = directory.copy();
      try {
        return await openChecked(join(this.#copy, "log"), meta);
      } catch (error) {
        remove(this.#copy);
        if (attempt === 3) throw error;
      }
    }
  }

  async #openInPlace(meta: Tip | undefined): Promise<Opened> {
    const directory = this.#directory;
    if (!existsSync(join(directory.database, "CURRENT"))) directory.restoreBackup();
    requireDatabase(directory.database);
    directory.backUp();
    try {
      const opened = await openChecked(directory.database, meta);
      directory.dropBackup();
      if (directory.metaText() !== formatMeta(opened.tip)) this.#acknowledge(opened.tip);
      return opened;
    } catch (error) {
      if (error instanceof LogError && error.code === "busy") directory.dropBackup();
      else directory.restoreBackup();
      throw error;
    }
  }

  #acknowledge(tip: Tip): void {
    // The events are durable, and the head kept outside is only a lower bound.
    unlessUnwritable(() => this.#directory.writeMeta(tip));
  }
}

function requireDatabase(path: string): void {
  if (existsSync(join(path, "CURRENT"))) return;
  throw new LogError("damaged", `${existsSync(path) ? "log/CURRENT" : "log/"} is missing`);
}

/** Opens a database and checks that it reaches the head that was last acknowledged. */
async function openChecked(path: string, meta: Tip | undefined): Promise<Opened> {
  requireDatabase(path);
  const database = await Database.open(path, { create: false });
  try {
    const headAt = async (seq: number): Promise<Head> => {
      const [entry] = await database.read(seq, 1);
      return { seq, hash: checkEntry(seq, entry).hash };
    };
    const cover = await database.cover();
    if (cover) refuseNewer(cover.format);
    const last = await database.last();
    if (meta && last < meta.head.seq) {
      throw new LogError(
        "damaged",
        `event ${last + 1} is missing: the log had reached event ${meta.head.seq}`,
      );
    }
    if (!cover) throw new LogError("damaged", "the log's cover record is missing or altered");
    if (meta && (await headAt(meta.head.seq)).hash !== meta.head.hash) {
      throw new LogError("damaged", `event ${meta.head.seq} is not the one that meta.json names`);
    }
    return { database, tip: { cover, head: await headAt(Math.max(last, 1)) } };
  } catch (error) {
    await database.close();
    throw error;
  }
}

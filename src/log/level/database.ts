import { setTimeout as sleep } from "node:timers/promises";
import type { Level } from "level";
import { digestOf, isWhole } from "../chain.ts";
import { codeOf } from "../files.ts";
import { LogError, type Cover, type LogSource, type PayloadRef, type StoredEvent } from "../log.ts";

/** Under Node, `level` is `classic-level`, which has more than the types that it shares with browsers. */
type ClassicLevel = Level & { getProperty(name: string): string };

const COVER_KEY = "cover";
const ENTRY_KEY = /^e:(\d{12})(?::\d+)?$/;
/** Text is the default, as it is read most and is cheaper to make than a buffer. */
const BYTES = { keyEncoding: "utf8", valueEncoding: "buffer" };
const COMPACTION_WAIT_MS = 3000;

function entryKey(seq: number): string {
  return `e:${String(seq).padStart(12, "0")}`;
}

/** LevelDB reports a file that it cannot find or make sense of in many ways, and a failing disk in few. */
function explain(error: unknown): LogError {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const message = cause instanceof Error ? cause.message : String(cause);
  if (codeOf(cause) === "LEVEL_LOCKED")
    return new LogError("busy", "another program has its log open", { cause });
  const isDisk =
    /No space|quota|too large|Permission denied|not permitted|Read-only|Too many open|Input\/output/i;
  return new LogError(isDisk.test(message) ? "io" : "damaged", `LevelDB reports: ${message}`, { cause });
}

async function explained<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw explain(error);
  }
}

/** One open LevelDB, and how a log is laid out in it. */
export class Database implements LogSource {
  readonly #level: ClassicLevel;

  private constructor(level: ClassicLevel) {
    this.#level = level;
  }

  static async open(path: string, { create }: { create: boolean }): Promise<Database> {
    const { Level } = await import("level");
    const options = { createIfMissing: create, maxFileSize: 8 << 20 };
    const level = new Level(path, options);
    await explained(() => level.open());
    return new Database(level as ClassicLevel);
  }

  /** Undefined if it is missing or fails its checksum. */
  async cover(): Promise<Cover | undefined> {
    const stored = await explained(() => this.#level.getSync(COVER_KEY));
    const [digest, text = ""] = stored?.split("\n") ?? [];
    return digest === digestOf(text) ? (JSON.parse(text) as Cover) : undefined;
  }

  /** The highest sequence number of which anything is stored. */
  last(): Promise<number> {
    return explained(async () => {
      const [key = ""] = await this.#level.keys({ gt: "e:", lt: "e;", reverse: true, limit: 1 }).all();
      return Number(ENTRY_KEY.exec(key)?.[1] ?? 0);
    });
  }

  /** The highest sequence number whose entry matches its hash, for where keys may be damaged too. */
  async lastWhole(): Promise<number> {
    for await (const key of this.#level.keys({ gt: "e:", lt: "e;", reverse: true })) {
      const seq = Number(ENTRY_KEY.exec(key)?.[1]);
      if (isWhole(seq, this.#level.getSync(entryKey(seq)))) return seq;
    }
    return 0;
  }

  read(from: number, count: number): Promise<(string | undefined)[]> {
    return explained(() =>
      Array.from({ length: count }, (_, index) => this.#level.getSync(entryKey(from + index))),
    );
  }

  payloads(refs: readonly PayloadRef[]): Promise<(Uint8Array | undefined)[]> {
    return explained(() =>
      refs.map(([seq, index]) => this.#level.getSync<string, Uint8Array>(`${entryKey(seq)}:${index}`, BYTES)),
    );
  }

  async find(prefix: string): Promise<number[]> {
    const exact = await explained(() => this.#level.getSync(`n:${prefix}`));
    if (exact !== undefined) return [Number(exact)];
    const range = { gte: `n:${prefix}`, lt: `n:${prefix}\uffff` };
    return (await explained(() => this.#level.values(range).all())).map(Number);
  }

  write(events: readonly StoredEvent[], cover?: Cover): Promise<void> {
    return explained(() => {
      const batch = this.#level.batch();
      for (const { seq, entry, payloads, names } of events) {
        const key = entryKey(seq);
        batch.put(key, entry);
        payloads.forEach((payload, index) => batch.put(`${key}:${index}`, payload, BYTES));
        for (const name of names) batch.put(`n:${name}`, String(seq));
      }
      if (cover) {
        const text = JSON.stringify(cover);
        batch.put(COVER_KEY, `${digestOf(text)}\n${text}`);
      }
      return batch.write({ sync: true });
    });
  }

  /** Closing aborts a compaction, so short runs would pile up files until writes stall. */
  async settle(): Promise<void> {
    const young = (): number => Number(this.#level.getProperty("leveldb.num-files-at-level0"));
    if (young() < 8) return;
    for (let waited = 0; young() >= 4 && waited < COMPACTION_WAIT_MS; waited += 5) await sleep(5);
  }

  close(): Promise<void> {
    return this.#level.close();
  }
}

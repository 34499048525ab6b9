import { chmodSync, copyFileSync, existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeCheckpoints } from "../checkpoint-files.ts";
import {
  amendFile,
  DRAFT,
  ifPresent,
  namesIn,
  parseFields,
  readIfPresent,
  remove,
  syncDirectory,
} from "../files.ts";
import { LogError, refuseNewer, type Tip } from "../log.ts";
import {
  dataFiles,
  endangeredFile,
  foreignFiles,
  linkDataFiles,
  moveForeignFiles,
  removeDatabase,
} from "./database-files.ts";
import { holdsState } from "./recognise.ts";

/** A log that a repair has kept, named after its transaction. */
const KEPT = /^damaged-\d{8}T\d{6}Z-[0-9a-f]{6}$/;

/** The files around a log's database. Whoever changes them holds a ticket. */
export class LogDirectory {
  readonly path: string;
  readonly database: string;
  readonly checkpoints: string;
  readonly queue: string;
  /** A new database while it is written. */
  readonly draft: string;
  /** A new database that is complete. From the moment it has this name, it is the log. */
  readonly #ready: string;
  readonly #backup: string;
  readonly #trash: string;
  readonly #meta: string;
  #isRecognised = false;

  constructor(path: string) {
    this.path = path;
    this.database = join(path, "log");
    this.checkpoints = join(path, "checkpoints");
    this.queue = join(path, "queue");
    this.#ready = join(path, "log.ready");
    // Whatever has one of these names is deleted, so they are names that nobody would give to a copy of the log.
    this.draft = join(path, `log.draft${DRAFT}`);
    this.#backup = join(path, `log.before${DRAFT}`);
    this.#trash = join(path, `log.trash${DRAFT}`);
    this.#meta = join(path, "meta.json");
  }

  /** Whether a log is here, or signs that one was. Throws if the directory is something else. */
  get isUsed(): boolean {
    if (!(this.#isRecognised ||= holdsState(this.path))) return false;
    const projected = ["txn", ".projected", ".recovery"].map((name) => join(this.path, name));
    const signs = [this.database, this.#ready, this.#meta, this.checkpoints, ...projected];
    return signs.some((sign) => existsSync(sign));
  }

  /** The tip as last acknowledged. Undefined if the file is missing or unreadable, since it is only a copy. */
  readMeta(): Tip | undefined {
    const { format, lineage, created, edition, keyring, head } = parseFields(this.metaText() ?? "") ?? {};
    if (typeof format !== "number") return undefined;
    refuseNewer(format);
    const { seq, hash } = (head ?? {}) as Record<string, unknown>;
    if (typeof lineage !== "string" || typeof created !== "string" || typeof edition !== "number")
      return undefined;
    if (typeof seq !== "number" || !Number.isSafeInteger(seq) || typeof hash !== "string") return undefined;
    const sealed = typeof keyring === "string" ? { keyring } : {};
    return { cover: { format, lineage, created, edition, ...sealed }, head: { seq, hash } };
  }

  metaText(): string | undefined {
    return readIfPresent(this.#meta)?.toString();
  }

  writeMeta(tip: Tip): void {
    amendFile(this.#meta, formatMeta(tip));
  }

  /** Opening a damaged database deletes what LevelDB cannot place. It never alters a file, so links will do. */
  backUp(): void {
    const endangered = endangeredFile(this.database);
    if (endangered !== undefined) throw inTheWay(join(this.database, endangered));
    if (existsSync(this.#backup)) return;
    removeDatabase(this.#trash);
    mkdirSync(this.#trash);
    linkDataFiles(this.database, this.#trash);
    renameSync(this.#trash, this.#backup);
  }

  dropBackup(): void {
    this.#discard(this.#backup);
  }

  restoreBackup(): void {
    if (!existsSync(join(this.#backup, "CURRENT"))) return;
    for (const name of dataFiles(this.database)) remove(join(this.database, name));
    linkDataFiles(this.#backup, this.database);
    this.dropBackup();
  }

  /** A temporary directory, for the caller to remove, with a copy of the database in `log`. */
  copy(): string {
    const scratch = mkdtempSync(join(tmpdir(), "pravo-log-"));
    const from =
      [this.#ready, this.#backup].find((path) => existsSync(join(path, "CURRENT"))) ?? this.database;
    mkdirSync(join(scratch, "log"));
    for (const name of dataFiles(from)) {
      ifPresent(() => {
        copyFileSync(join(from, name), join(scratch, "log", name));
        chmodSync(join(scratch, "log", name), 0o600);
      });
    }
    return scratch;
  }

  /** Makes the draft the log. After a crash at any step, `finishSwap` does the rest. */
  swap(keepAs: string | undefined): void {
    if (keepAs === undefined) {
      for (const name of namesIn(this.path)) if (KEPT.test(name)) removeDatabase(join(this.path, name));
    } else {
      mkdirSync(join(this.path, keepAs), { recursive: true });
      linkDataFiles(this.database, join(this.path, keepAs));
    }
    syncDirectory(this.draft);
    renameSync(this.draft, this.#ready);
    this.finishSwap();
  }

  finishSwap(): void {
    for (const path of [this.draft, this.#backup, this.#trash]) if (existsSync(path)) requireOwn(path);
    if (existsSync(this.draft)) removeDatabase(this.draft);
    if (!existsSync(this.#ready)) return;
    if (!existsSync(join(this.#ready, "CURRENT"))) throw inTheWay(this.#ready);
    remove(this.#meta);
    removeCheckpoints(this.checkpoints);
    moveForeignFiles(this.database, this.#ready);
    for (const stale of [this.#backup, this.database]) this.#discard(stale);
    renameSync(this.#ready, this.database);
    syncDirectory(this.path);
  }

  /** By way of a rename, so that nothing is ever left half there under its own name. */
  #discard(path: string): void {
    if (existsSync(this.#trash)) removeDatabase(this.#trash);
    ifPresent(() => renameSync(path, this.#trash));
    removeDatabase(this.#trash);
  }
}

function requireOwn(database: string): void {
  if (foreignFiles(database).length > 0) throw inTheWay(database);
}

function inTheWay(path: string): LogError {
  return new LogError("io", "a file that pravo did not write is in the way", { hint: `Move ${path} away.` });
}

export function formatMeta({ cover, head }: Tip): string {
  const { format, lineage, created, edition, keyring } = cover;
  const meta = { format, lineage, created, edition, keyring, head: { seq: head.seq, hash: head.hash } };
  return `${JSON.stringify(meta, undefined, 2)}\n`;
}

import {
  chmodSync,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  amendFile,
  ifPresent,
  namesIn,
  parseFields,
  readIfPresent,
  remove,
  syncDirectory,
} from "../files.ts";
import { LogError, refuseNewer, type Tip } from "../log.ts";

/** Opening LevelDB's `LOCK`, even to copy it, would release this process's lock on it. */
function databaseFiles(directory: string): string[] {
  return namesIn(directory).filter((name) => name !== "LOCK" && !name.startsWith("LOG"));
}

function linkAll(from: string, to: string): void {
  for (const name of databaseFiles(from)) {
    try {
      linkSync(join(from, name), join(to, name));
    } catch {
      copyFileSync(join(from, name), join(to, name));
    }
  }
}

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

  constructor(path: string) {
    this.path = path;
    this.database = join(path, "log");
    this.checkpoints = join(path, "checkpoints");
    this.queue = join(path, "queue");
    this.draft = join(path, "log.draft");
    this.#ready = join(path, "log.ready");
    this.#backup = join(path, "log.before");
    this.#trash = join(path, "log.trash");
    this.#meta = join(path, "meta.json");
  }

  /** Whether a log is here, or signs that one was. */
  get isUsed(): boolean {
    const projected = ["txn", ".projected", ".recovery"].map((name) => join(this.path, name));
    const signs = [this.database, this.#ready, this.#meta, this.checkpoints, ...projected];
    return signs.some((sign) => existsSync(sign));
  }

  create(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    // A state replaces and removes files in its directory, so it must not move in with anyone else's.
    const foreign = namesIn(this.path).find(
      (name) => !/^(?:\.|lost\+found$|queue$|log\.(?:draft|trash)$)/.test(name),
    );
    if (foreign !== undefined && !this.isUsed)
      throw new LogError("io", `the directory holds other files, such as ${foreign}`);
    chmodSync(this.path, 0o700);
    if (!existsSync(join(this.path, ".gitignore"))) writeFileSync(join(this.path, ".gitignore"), "*\n");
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
    if (existsSync(this.#backup)) return;
    remove(this.#trash);
    mkdirSync(this.#trash);
    linkAll(this.database, this.#trash);
    renameSync(this.#trash, this.#backup);
  }

  dropBackup(): void {
    this.#discard(this.#backup);
  }

  restoreBackup(): void {
    if (!existsSync(join(this.#backup, "CURRENT"))) return;
    for (const name of databaseFiles(this.database)) remove(join(this.database, name));
    linkAll(this.#backup, this.database);
    this.dropBackup();
  }

  /** A temporary directory, for the caller to remove, with a copy of the database in `log`. */
  copy(): string {
    const scratch = mkdtempSync(join(tmpdir(), "pravo-log-"));
    const from = [this.#ready, this.#backup].find((path) => existsSync(path)) ?? this.database;
    mkdirSync(join(scratch, "log"));
    for (const name of databaseFiles(from)) {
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
      for (const name of namesIn(this.path)) if (name.startsWith("damaged-")) remove(join(this.path, name));
    } else {
      mkdirSync(join(this.path, keepAs), { recursive: true });
      linkAll(this.database, join(this.path, keepAs));
    }
    syncDirectory(this.draft);
    renameSync(this.draft, this.#ready);
    this.finishSwap();
  }

  finishSwap(): void {
    remove(this.draft);
    if (!existsSync(this.#ready)) return;
    for (const stale of [this.#meta, this.checkpoints, this.#backup, this.database]) this.#discard(stale);
    renameSync(this.#ready, this.database);
    syncDirectory(this.path);
  }

  /** By way of a rename, so that nothing is ever left half there under its own name. */
  #discard(path: string): void {
    remove(this.#trash);
    ifPresent(() => renameSync(path, this.#trash));
    remove(this.#trash);
  }
}

export function formatMeta({ cover, head }: Tip): string {
  const { format, lineage, created, edition, keyring } = cover;
  const meta = { format, lineage, created, edition, keyring, head: { seq: head.seq, hash: head.hash } };
  return `${JSON.stringify(meta, undefined, 2)}\n`;
}

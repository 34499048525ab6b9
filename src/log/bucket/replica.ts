import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  codeOf,
  makePrivateDirectory,
  namesIn,
  parseFields,
  readIfPresent,
  remove,
  writeFile,
} from "../files.ts";
import type { Head } from "../log.ts";
import { isCount, isText, optional, withFields } from "../shape.ts";
import { isEditionId } from "./layout.ts";

const SEEN = "seen.json";

/** The newest object that this machine has seen in the bucket. */
export interface Seen extends Head {
  readonly lineage: string;
  readonly edition: string;
  readonly first: number;
  readonly etag: string | undefined;
}

function isSeen(value: unknown): value is Seen {
  const head = { seq: isCount, hash: isText };
  return withFields({
    ...head,
    lineage: isText,
    edition: isEditionId,
    first: isCount,
    etag: optional(isText),
  })(value);
}

/**
 * Copies of a bucket's objects on this machine, a folder for each edition. The objects never change, so
 * processes share it without a lock. It is a cache: what cannot be read or written there is passed over.
 */
export class Replica {
  readonly directory: string;

  constructor(directory: string) {
    this.directory = directory;
  }

  names(folder: string): string[] {
    return attempt(() => namesIn(join(this.directory, folder))) ?? [];
  }

  read(path: string): Buffer | undefined {
    return attempt(() => readIfPresent(join(this.directory, path)));
  }

  write(path: string, content: string | Uint8Array): void {
    const target = join(this.directory, path);
    const draft = `${target}~${process.pid}`;
    attempt(() => {
      makePrivateDirectory(this.directory);
      mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
      writeFile(draft, content);
      renameSync(draft, target);
    });
  }

  remove(path: string): void {
    attempt(() => remove(join(this.directory, path)));
  }

  seen(): Seen | undefined {
    const fields = parseFields(this.read(SEEN)?.toString() ?? "");
    return isSeen(fields) ? fields : undefined;
  }

  see(seen: Seen): void {
    this.write(SEEN, JSON.stringify(seen));
  }

  /** Other editions may hold what has since been sealed or purged. */
  keepOnly(edition: string): void {
    for (const name of this.names(".")) if (isEditionId(name) && name !== edition) this.remove(name);
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return undefined;
  }
}

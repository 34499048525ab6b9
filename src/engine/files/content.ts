// The digest of a file or of a directory tree, at a bounded cost.
import { createHash, hash } from "node:crypto";
import { closeSync, openSync, readdirSync, readSync, statSync, type Stats } from "node:fs";
import { join } from "node:path";

/** Stands for content that is past the bounds, or cannot be read. It is never taken to be unchanged. */
export const INCOMPARABLE = "incomparable";

const MOST_ENTRIES = 20_000;
export const MOST_BYTES = 256 * 2 ** 20;

/** These change with every run, and are nobody's source. */
const TOOL_DIRECTORIES = new Set([".git", ".pravo", "cue.mod"]);

export interface Content {
  readonly digest: string;
  readonly isDirectory: boolean;
}

let chunk: Buffer | undefined;

/** Undefined where there is neither a file nor a directory. Links are followed, and `skipped` is left out. */
export function contentAt(
  path: string,
  skipped: string | undefined,
  mostBytes = MOST_BYTES,
): Content | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  const isDirectory = stats.isDirectory();
  try {
    if (isDirectory) return { digest: digestOfTree(path, skipped), isDirectory };
    return { digest: stats.size > mostBytes ? INCOMPARABLE : digestOfFile(path, stats.size), isDirectory };
  } catch {
    return { digest: INCOMPARABLE, isDirectory };
  }
}

function statsOf(path: string): Stats | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() || stats?.isDirectory() ? stats : undefined;
  } catch {
    // Most texts are not names at all: too long, or below a plain file.
    return undefined;
  }
}

/** Each name starts with a slash. Undefined if there are too many. */
function filesIn(top: string, skipped: string | undefined): { name: string; size: number }[] | undefined {
  const files = [];
  const directories = [""];
  let entries = 0;
  for (const directory of directories) {
    const names = readdirSync(top + directory).filter((name) => !TOOL_DIRECTORIES.has(name));
    if ((entries += names.length) > MOST_ENTRIES) return undefined;
    for (const name of names.sort().map((each) => `${directory}/${each}`)) {
      const stats = join(top, name) === skipped ? undefined : statsOf(top + name);
      if (stats?.isDirectory()) directories.push(name);
      else if (stats) files.push({ name, size: stats.size });
    }
  }
  return files;
}

function digestOfTree(top: string, skipped: string | undefined): string {
  const files = filesIn(top, skipped);
  if (!files || files.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) return INCOMPARABLE;
  return hash(
    "sha256",
    files.map(({ name, size }) => `${name}\0${digestOfFile(top + name, size)}`).join("\0"),
  );
}

function digestOfFile(path: string, size: number): string {
  chunk ??= Buffer.allocUnsafe(2 ** 20);
  const file = openSync(path, "r");
  try {
    let read = readSync(file, chunk);
    // Most files fit one chunk, and for those a streaming hash costs more than the reading.
    if (read >= size) return hash("sha256", chunk.subarray(0, read));
    const whole = createHash("sha256");
    for (; read > 0; read = readSync(file, chunk)) whole.update(chunk.subarray(0, read));
    return whole.digest("hex");
  } finally {
    closeSync(file);
  }
}

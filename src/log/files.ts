import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";

/** Such as `ENOENT` or `LEVEL_LOCKED`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Undefined if `read` finds no such file. */
export function ifPresent<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  return ifPresent(() => readFileSync(path));
}

export function namesIn(directory: string): string[] {
  return ifPresent(() => readdirSync(directory)) ?? [];
}

export function writeFile(path: string, content: string | Uint8Array): void {
  writeFileSync(path, content, { mode: 0o600 });
}

/** For a directory that will hold secrets, new or not: only its owner can enter it, and git passes it over. */
export function makePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  chmodSync(path, 0o700);
  const ignoring = join(path, ".gitignore");
  if (!existsSync(ignoring)) writeFile(ignoring, "*\n");
}

/** Ends the name of a file that `replaceFile` is still writing. A plain `~` ends editors' backups. */
export const DRAFT = "~pravo";

/** Readers see the old content or the new, never a part. Writers must exclude each other. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  writeFile(`${path}${DRAFT}`, content);
  renameSync(`${path}${DRAFT}`, path);
}

/**
 * For a text that differs from the file's in a few fields of fixed width. A rename over a file makes ext4 write it
 * out, at thirty times the cost. One of another length is replaced, so a kill or a full disk cuts none short.
 */
export function amendFile(path: string, text: string): void {
  const bytes = Buffer.from(text);
  const descriptor = openInPlace(path);
  if (descriptor !== undefined) {
    try {
      const { size, nlink } = fstatSync(descriptor);
      // A second link is someone's snapshot.
      if (size === bytes.length && nlink === 1 && writeSync(descriptor, bytes) === size) return;
    } finally {
      closeSync(descriptor);
    }
  }
  replaceFile(path, bytes);
}

/** Undefined for a file that is missing, read-only or a symbolic link, all of which a rename still replaces. */
function openInPlace(path: string): number | undefined {
  try {
    return openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
  } catch {
    return undefined;
  }
}

/** The path itself if nothing is there, and else the first of `PATH.1`, `PATH.2` and so on that is free. */
export function unusedPath(path: string): string {
  let free = path;
  for (let number = 1; lstatSync(free, { throwIfNoEntry: false }); number++) free = `${path}.${number}`;
  return free;
}

export function remove(path: string): void {
  // Most calls find nothing, which `rmSync` learns from an exception.
  if (lstatSync(path, { throwIfNoEntry: false })) rmSync(path, { recursive: true, force: true });
}

/** Makes the renames in a directory durable. */
export function syncDirectory(path: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for text that is not a JSON object. */
export function parseFields(text: string): Readonly<Record<string, unknown>> | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === "object" && parsed !== null ? (parsed as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

import { createHash, randomBytes } from "node:crypto";
import { createReadStream, readdirSync, statSync, type Stats } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { PravoError } from "../../model/diagnostic.ts";

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

function unlessAbsent<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function statOf(path: string): Stats | undefined {
  return unlessAbsent(() => statSync(path));
}

/** Sorted. A directory that does not exist holds nothing. */
export function namesIn(directory: string): string[] {
  return unlessAbsent(() => readdirSync(directory).sort()) ?? [];
}

export function compareBytewise(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** Every file below a directory, as sorted relative paths with forward slashes. Links are followed. */
export function filesBelow(directory: string): string[] {
  const files = namesIn(directory).flatMap((name) => {
    const path = join(directory, name);
    const stats = statOf(path);
    if (stats?.isDirectory()) return filesBelow(path).map((inner) => `${name}/${inner}`);
    return stats?.isFile() ? [name] : [];
  });
  return files.sort(compareBytewise);
}

export async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** Has `write` fill a file beside `path`, then puts it in place, so that no reader sees half of it. */
export async function replaceFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.draft-${randomBytes(6).toString("hex")}`);
  try {
    await write(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export function replaceText(path: string, text: string): Promise<void> {
  return replaceFile(path, (draft) => writeFile(draft, text));
}

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** Lends a directory on the file system of `home`, and clears away those that killed runs left there. */
export async function withScratch<Result>(
  home: string,
  use: (directory: string) => Promise<Result>,
): Promise<Result> {
  const parent = resolve(home, "tmp");
  await mkdir(parent, { recursive: true });
  for (const path of namesIn(parent).map((name) => join(parent, name))) {
    const touched = statOf(path)?.mtimeMs ?? Date.now();
    if (Date.now() - touched > ABANDONED_AFTER_MS) await rm(path, { recursive: true, force: true });
  }
  const directory = await mkdtemp(join(parent, "work-"));
  try {
    return await use(directory);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/** A full disk or a missing permission is for the user to mend, and not a bug. */
export async function explainingSystemErrors<Result>(
  task: string,
  run: () => Promise<Result>,
): Promise<Result> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new PravoError("failure", `cannot ${task}: ${error.message}`, { cause: error });
  }
}

import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { join, sep } from "node:path";
import { type CueError, loadError } from "../error.ts";
import { checkFileSize } from "../syntax/decode.ts";

/** All that loading needs of a disk. Paths are absolute. */
export interface FileSystem {
  /** Undefined if there is no such file. */
  read(path: string): Uint8Array | undefined;
  /** Undefined if there is no such directory. */
  list(directory: string): readonly Entry[] | undefined;
}

export interface Entry {
  readonly name: string;
  readonly isDirectory: boolean;
}

export const disk: FileSystem = {
  read: (path) =>
    unlessAbsent(path, () => {
      const stats = statSync(path);
      if (!stats.isFile()) return undefined;
      checkFileSize(path, stats.size);
      return readFileSync(path);
    }),
  list: (directory) =>
    unlessAbsent(directory, () =>
      readdirSync(directory, { withFileTypes: true }).map((entry) => ({
        name: entry.name,
        isDirectory:
          (entry.isSymbolicLink() ? target(join(directory, entry.name)) : entry)?.isDirectory() ?? false,
      })),
    ),
};

/** A link that leads nowhere is listed as a file, so that it is an error only if it has to be read. */
function target(link: string): Stats | undefined {
  try {
    return statSync(link);
  } catch {
    return undefined;
  }
}

function unlessAbsent<T>(path: string, access: () => T): T | undefined {
  try {
    return access();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
    throw unreadable(path, error.message.replace(/^\w+: |, .*$/g, ""));
  }
}

export function unreadable(path: string, reason: string): CueError {
  return loadError(`cannot read ${path}: ${reason}`);
}

/** Holds the given files, by absolute path, and nothing else. */
export function memoryFiles(files: ReadonlyMap<string, Uint8Array>): FileSystem {
  return {
    read: (path) => files.get(path),
    list(directory) {
      const entries = new Map<string, Entry>();
      const prefix = join(directory, sep);
      for (const path of files.keys()) {
        if (!path.startsWith(prefix)) continue;
        const [name = "", ...below] = path.slice(prefix.length).split(sep);
        entries.set(name, { name, isDirectory: below.length > 0 });
      }
      return entries.size > 0 ? [...entries.values()] : undefined;
    },
  };
}

/** Serves `directory` and all below it from `inner`, and the rest from `outer`. */
export function mounted(outer: FileSystem, directory: string, inner: FileSystem): FileSystem {
  const serving = (path: string): FileSystem =>
    join(path, sep).startsWith(join(directory, sep)) ? inner : outer;
  return { read: (path) => serving(path).read(path), list: (path) => serving(path).list(path) };
}

/** Holds the files of both, and where both have one, that of `upper`. */
export function overlaid(upper: FileSystem, lower: FileSystem): FileSystem {
  return {
    read: (path) => upper.read(path) ?? lower.read(path),
    list(directory) {
      const [below, above] = [lower.list(directory), upper.list(directory)];
      if (!below || !above) return below ?? above;
      return [...new Map([...below, ...above].map((entry) => [entry.name, entry])).values()];
    },
  };
}

import { join, relative, sep } from "node:path";
import { decodeSource } from "../syntax/decode.ts";
import type { SourceFile } from "../syntax/source.ts";
import { type FileSystem, unreadable } from "./file-system.ts";

/** Names files by their path from the main package, and remembers those that are read. */
export class Reader {
  readonly fileSystem: FileSystem;
  readonly files = new Map<string, Uint8Array>();
  readonly embedded = new Set<string>();
  readonly #directory: string;

  constructor(fileSystem: FileSystem, directory: string) {
    this.fileSystem = fileSystem;
    this.#directory = directory;
  }

  name(path: string): string {
    return relative(this.#directory, path).replaceAll(sep, "/") || ".";
  }

  bytes(path: string): Uint8Array | undefined {
    const name = this.name(path);
    const bytes = this.files.get(name) ?? this.fileSystem.read(path);
    if (bytes !== undefined) this.files.set(name, bytes);
    return bytes;
  }

  /** A file that is looked at to see whether it belongs. It counts as read once `keep` is called. */
  peek(path: string): { readonly source: SourceFile; readonly keep: () => void } {
    const name = this.name(path);
    const bytes = this.files.get(name) ?? this.fileSystem.read(path);
    if (bytes === undefined) throw unreadable(name, "it is a broken link or not a regular file");
    return { source: decodeSource(name, bytes), keep: () => this.files.set(name, bytes) };
  }

  /** The paths of a directory's CUE files, sorted, without those that start with `.` or `_`. */
  cueFiles(directory: string): string[] {
    return (this.fileSystem.list(directory) ?? [])
      .filter(({ name, isDirectory }) => !isDirectory && /^[^._].*\.cue$/s.test(name))
      .map(({ name }) => join(directory, name))
      .sort();
  }
}

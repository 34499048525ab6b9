import { createReadStream, statSync } from "node:fs";
import { PravoError } from "../../model/diagnostic.ts";
import { compareBytewise } from "../../provider/install/files.ts";

/** A file, or a member of an archive. */
export interface Content {
  /** With forward slashes. */
  readonly name: string;
  readonly size: number;
  read(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export function fileContent(name: string, path: string): Content {
  return { name, size: statSync(path).size, read: () => createReadStream(path, { highWaterMark: 1 << 20 }) };
}

/** What one entry of `files` stands for, in an order that is the same on every machine. */
export function expansion(pattern: string, matches: readonly Content[], place: string): Content[] {
  if (matches.length > 0) return matches.toSorted((a, b) => compareBytewise(a.name, b.name));
  throw new PravoError("failure", `${JSON.stringify(pattern)} matches no file in ${place}`);
}

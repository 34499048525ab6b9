// From the bytes of a CUE file or an embedded one to its text.
import { decodeText, undecodableAt } from "../../system/text.ts";
import { CueError } from "../error.ts";
import type { Position } from "../host.ts";
import { limits } from "./limits.ts";
import { SourceFile } from "./source.ts";

export function decodeSource(name: string, bytes: Uint8Array): SourceFile {
  return new SourceFile(name, decodeFile(name, bytes));
}

/** The text with its line ends as they are. Refuses bytes that would be misread. */
export function decodeFile(name: string, bytes: Uint8Array): string {
  checkFileSize(name, bytes.length);
  const text = decodeText(bytes);
  if (text.slice(0, 2).includes("\0")) {
    const hint = "It may be in UTF-32, or in UTF-16 without a byte order mark. Save the file as UTF-8.";
    refuse("syntax", "illegal character NUL", { file: name, line: 1, column: 1 }, hint);
  }
  const offset = undecodableAt(bytes, text);
  if (offset !== undefined) {
    const valid = new SourceFile(name, text.slice(0, offset));
    const hint = "It may be in Latin-1 or Windows-1252. Save the file as UTF-8.";
    refuse("syntax", "illegal UTF-8 encoding", valid.position(valid.text.length), hint);
  }
  return text;
}

export function checkFileSize(name: string, size: number): void {
  if (size <= limits.fileBytes) return;
  const message = `file is larger than the limit of ${limits.fileBytes / 2 ** 20} MiB`;
  refuse("limit", message, { file: name, line: 1, column: 1 }, "Split it into several files.");
}

function refuse(code: "syntax" | "limit", message: string, position: Position, hint: string): never {
  throw new CueError([{ code, path: "", message, positions: [position], hint }]);
}

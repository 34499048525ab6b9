import { isAscii, isUtf8 } from "node:buffer";
import { CueError } from "../error.ts";
import type { Position } from "../host.ts";
import { limits } from "./limits.ts";
import { SourceFile } from "./source.ts";

const resave = "Save the file as UTF-8.";

/** Reads a file's bytes as CUE source, which is UTF-8. */
export function decodeSource(name: string, bytes: Uint8Array): SourceFile {
  checkFileSize(name, bytes.length);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const encoding = wideEncoding(buffer);
  if (encoding !== undefined) {
    refuse("syntax", `file is encoded as ${encoding}, not UTF-8`, { file: name, line: 1, column: 1 }, resave);
  }
  // Copying is several times faster than decoding, which counts for generated packages.
  if (isAscii(buffer)) return new SourceFile(name, buffer.toString("latin1"));
  const text = buffer.toString("utf8");
  if (!isUtf8(buffer)) {
    const valid = new SourceFile(name, validPrefix(buffer, text));
    const hint = `It may be in Latin-1 or Windows-1252. ${resave}`;
    refuse("syntax", "illegal UTF-8 encoding", valid.position(valid.text.length), hint);
  }
  return new SourceFile(name, text);
}

export function checkFileSize(name: string, size: number): void {
  if (size <= limits.fileBytes) return;
  const message = `file is larger than the limit of ${limits.fileBytes / 2 ** 20} MiB`;
  refuse("limit", message, { file: name, line: 1, column: 1 }, "Split it into several files.");
}

function refuse(code: "syntax" | "limit", message: string, position: Position, hint: string): never {
  throw new CueError([{ code, path: "", message, positions: [position], hint }]);
}

/** Known by a byte order mark, or by the zero bytes around the ASCII that a CUE file starts with. */
function wideEncoding(buffer: Buffer): string | undefined {
  const head = buffer.toString("hex", 0, 4);
  if (/^(fffe0000|0000feff|(?!00)..000000|000000(?!00)..)/.test(head)) return "UTF-32";
  if (/^(fffe|feff|((?!00)..00){2}|(00(?!00)..){2})/.test(head)) return "UTF-16";
  return undefined;
}

/** Decoding replaces each bad sequence, so the first is where encoding the text again differs. */
function validPrefix(buffer: Buffer, text: string): string {
  const again = Buffer.from(text);
  let at = 0;
  while (buffer[at] === again[at]) at++;
  return new TextDecoder().decode(buffer.subarray(0, at), { stream: true });
}

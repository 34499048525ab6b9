import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";

export type ZipContent = string | Buffer | { content: string | Buffer; mode: number };

/** Large members are stored as they are, since compressing a provider takes seconds. */
export function zipOf(files: Record<string, ZipContent>): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [name, file] of Object.entries(files)) {
    const { content, mode } =
      typeof file === "object" && "mode" in file ? file : { content: file, mode: 0o100644 };
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    zip.addBuffer(bytes, name, { mode, mtime: new Date(2020, 0), compress: bytes.length < 1 << 20 });
  }
  zip.end();
  return buffer(zip.outputStream);
}

/** The same bytes with each occurrence of a text replaced by another of its length. */
export function overwritten(bytes: Buffer, old: string, replacement: string): Buffer {
  return Buffer.from(bytes.toString("latin1").replaceAll(old, replacement), "latin1");
}

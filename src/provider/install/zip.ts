import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, posix, win32 } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type Options, type ZipFile } from "yauzl";

export interface ZipMember {
  /** Relative, with forward slashes and without `..`. */
  readonly name: string;
  readonly kind: "file" | "directory" | "link";
  readonly size: number;
  readonly executable: boolean;
  /** Fails at the end if the bytes are not those that the archive declares. */
  read(): AsyncIterable<Buffer>;
}

const FILE_TYPE = 0o170000;
const SYMBOLIC_LINK = 0o120000;

function memberOf(zip: ZipFile, entry: Entry): ZipMember {
  const mode = entry.externalFileAttributes >>> 16;
  const link = (mode & FILE_TYPE) === SYMBOLIC_LINK;
  const open = promisify<Entry, Readable>(zip.openReadStream.bind(zip));
  return {
    name: entry.fileName,
    kind: entry.fileName.endsWith("/") ? "directory" : link ? "link" : "file",
    size: entry.uncompressedSize,
    executable: (mode & 0o111) !== 0,
    async *read() {
      let sum = 0;
      for await (const chunk of (await open(entry)) as AsyncIterable<Buffer>) {
        sum = crc32(chunk, sum);
        yield chunk;
      }
      if (sum !== entry.crc32) throw new Error(`${entry.fileName} is damaged`);
    },
  };
}

/** Refuses an archive with a name that would lead out of its directory. */
export async function withZip<Result>(
  path: string,
  use: (members: readonly ZipMember[]) => Promise<Result>,
): Promise<Result> {
  const zip = await promisify<string, Options, ZipFile>(yauzl.open)(path, { autoClose: false });
  try {
    const members: ZipMember[] = [];
    await new Promise((resolve, reject) => {
      zip.on("entry", (entry: Entry) => members.push(memberOf(zip, entry)));
      zip.on("end", resolve).on("error", reject);
    });
    return await use(members);
  } finally {
    zip.close();
  }
}

/** Several times the largest provider there is. */
const MAX_UNPACKED_GIB = 8;

/**
 * Leaves the files that OpenTofu would, so that their hash is the same: the last entry of a name counts, and a
 * symbolic link becomes a file that holds its target. Nothing is therefore ever written through a link.
 */
export function unzip(archive: string, directory: string): Promise<void> {
  return withZip(archive, async (members) => {
    if (members.reduce((sum, { size }) => sum + size, 0) > MAX_UNPACKED_GIB * 2 ** 30) {
      throw new Error(`it holds more than ${MAX_UNPACKED_GIB} GiB`);
    }
    for (const link of members.filter(({ kind }) => kind === "link")) await checkLink(link);
    await mkdir(directory, { recursive: true });
    const files = members.filter(({ kind }) => kind !== "directory");
    for (const [path, member] of new Map(files.map((file) => [join(directory, file.name), file]))) {
      await mkdir(dirname(path), { recursive: true });
      const mode = member.executable ? 0o755 : 0o644;
      await pipeline(member.read(), createWriteStream(path, { mode, flush: true }));
    }
  });
}

async function checkLink(link: ZipMember): Promise<void> {
  const target = (await text(link.read())).replaceAll("\\", "/");
  const [first] = posix.join(posix.dirname(link.name), target).split("/");
  if (first === ".." || win32.isAbsolute(target))
    throw new Error(`${link.name} is a symbolic link that leads out of the package`);
}

import { createReadStream, createWriteStream } from "node:fs";
import { open } from "node:fs/promises";
import { join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import picomatch from "picomatch";
import { extract } from "tar-stream";
import { withScratch } from "../../provider/install/files.ts";
import { withZip } from "../../provider/install/zip.ts";
import { expansion, fileContent, type Content } from "./content.ts";

function normalise(name: string): string {
  return posix.normalize(name).replace(/^\/+|\/+$/g, "");
}

async function formatOf(path: string): Promise<"zip" | "tar" | "tar.gz"> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.alloc(4), 0, 4);
    const magic = buffer.toString("hex");
    if (magic === "504b0304" || magic === "504b0506") return "zip";
    return magic.startsWith("1f8b") ? "tar.gz" : "tar";
  } finally {
    await file.close();
  }
}

/** A tar can be read only in its own order, so members are set aside, under numbers and never their own names. */
async function spoolTar(
  path: string,
  gzipped: boolean,
  scratch: string,
  signal?: AbortSignal,
): Promise<Content[]> {
  const members = new Map<string, Content>();
  const entries = extract();
  const input = createReadStream(path).on("error", (error) => entries.destroy(error));
  const plain = gzipped ? input.pipe(createGunzip()).on("error", (error) => entries.destroy(error)) : input;
  plain.pipe(entries);
  let count = 0;
  try {
    for await (const entry of entries) {
      const { type, linkname } = entry.header;
      const name = normalise(entry.header.name);
      if (type === "file" || type === "contiguous-file") {
        const spooled = join(scratch, String(count++));
        await pipeline(entry, createWriteStream(spooled), { signal });
        members.set(name, fileContent(name, spooled));
        continue;
      }
      entry.resume();
      const target = Buffer.from(linkname ?? "");
      // As in a zip, the content of a symbolic link is the path that it holds.
      if (type === "symlink") members.set(name, { name, size: target.length, read: () => [target] });
      const original = type === "link" && members.get(normalise(target.toString()));
      if (original) members.set(name, { ...original, name });
    }
  } finally {
    input.destroy();
  }
  return [...members.values()];
}

/** Lends the files in a tar, tar.gz or zip, whatever the archive's own name says it is. */
export async function withMembers<Result>(
  path: string,
  { home, signal }: { readonly home: string; readonly signal?: AbortSignal },
  use: (members: readonly Content[]) => Promise<Result>,
): Promise<Result> {
  const format = await formatOf(path);
  if (format !== "zip") {
    return withScratch(home, async (scratch) =>
      use(await spoolTar(path, format === "tar.gz", scratch, signal)),
    );
  }
  return withZip(path, (members) =>
    use(
      members
        .filter(({ kind }) => kind !== "directory")
        .map((file) => ({ ...file, name: normalise(file.name) })),
    ),
  );
}

/** No patterns stand for every member. */
export function selectMembers(
  members: readonly Content[],
  patterns: readonly string[],
  place: string,
): Content[] {
  return (patterns.length > 0 ? patterns : ["."]).flatMap((pattern) => {
    const path = normalise(pattern) || ".";
    const named = members.filter(({ name }) => path === "." || name === path || name.startsWith(`${path}/`));
    const isMatch = picomatch(path, { dot: true, nonegate: true });
    return expansion(pattern, named.length > 0 ? named : members.filter(({ name }) => isMatch(name)), place);
  });
}

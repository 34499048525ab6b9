import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { messageOf, PravoError } from "../../model/diagnostic.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Environment } from "../../provider/install/context.ts";
import { explainingSystemErrors, statOf } from "../../provider/install/files.ts";
import type { Content } from "./content.ts";
import { filesOnDisk, stableName } from "./disk.ts";
import { parseRequest, type DigestRequest } from "./request.ts";

export interface DigestOptions {
  /** What paths are relative to. */
  readonly root: string;
  /** `PRAVO_HOME`, for scratch space. */
  readonly home: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
}

/** Digests are stored in states, so what goes into one must never change. */
async function hashAll(
  contents: readonly Content[],
  { algorithm, names }: DigestRequest,
  signal: AbortSignal | undefined,
): Promise<Buffer> {
  const hash = createHash(algorithm);
  for (const content of contents) {
    if (names) hash.update(`${content.name}\0${content.size}\0`);
    for await (const chunk of content.read()) {
      signal?.throwIfAborted();
      hash.update(chunk);
    }
  }
  return hash.digest();
}

async function hashMembers(
  archive: string,
  path: string,
  request: DigestRequest,
  options: DigestOptions,
): Promise<Buffer> {
  if (!statOf(path)?.isFile()) throw new PravoError("failure", `there is no archive ${path}`);
  const { selectMembers, withMembers } = await import("./archive.ts");
  try {
    return await withMembers(path, options, (members) =>
      hashAll(selectMembers(members, request.files, archive), request, options.signal),
    );
  } catch (cause) {
    if (cause instanceof PravoError || options.signal?.aborted) throw cause;
    throw new PravoError("failure", `cannot read ${archive} as a tar, tar.gz or zip: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** The deepest directory that holds them all, or the one file. */
function commonPath([first, ...others]: readonly Content[]): string {
  let common = first?.name.split("/") ?? [];
  for (const { name } of others) {
    const parts = name.split("/");
    const parting = common.findIndex((part, index) => part !== parts[index]);
    if (parting >= 0) common = common.slice(0, parting);
  }
  return common.join("/") || ".";
}

async function digestOf(
  request: DigestRequest,
  options: DigestOptions,
): Promise<{ sum: Buffer; path: string }> {
  const { root, signal } = options;
  if (request.url) {
    const { download } = await import("./download.ts");
    return download(request.url, options, (content, file) =>
      request.files.length > 0
        ? hashMembers(content.name, file, request, options)
        : hashAll([content], request, signal),
    );
  }
  if (request.archive !== undefined) {
    const path = stableName(root, request.archive);
    return { sum: await hashMembers(path, resolve(root, path), request, options), path };
  }
  const files = await filesOnDisk(root, request.files);
  return { sum: await hashAll(files, request, signal), path: commonPath(files) };
}

/** Gives `{hex, base64, path}` for the written fields of a `#Digest`. Its errors do not name the node. */
export function computeDigest(fields: ObjectValue, options: DigestOptions): Promise<ObjectValue> {
  return explainingSystemErrors("compute the digest", async () => {
    const { sum, path } = await digestOf(parseRequest(fields), options);
    return new Map([
      ["hex", sum.toString("hex")],
      ["base64", sum.toString("base64")],
      ["path", path],
    ]);
  });
}

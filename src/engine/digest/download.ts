import { randomUUID } from "node:crypto";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { makePrivateDirectory } from "../../log/files.ts";
import type { Environment } from "../../provider/install/context.ts";
import { HttpClient, restarting, saveTo } from "../../provider/install/http.ts";
import { fileContent, type Content } from "./content.ts";

/** Below the root, because the path reaches the state and must be the same on every machine. */
const DOWNLOADS = ".pravo/downloads";
const PATIENCE_MS = 60_000;

function fileNameOf(url: URL): string {
  return (
    posix
      .basename(url.pathname)
      .replaceAll(/[^\w.-]/g, "_")
      .slice(-100) || "download"
  );
}

/**
 * Gives the digest of a download and its root-relative path. It is named after that digest: so repacking an
 * archive changes no path, and a later plan cannot put other content under an apply that has yet to upload it.
 */
export async function download(
  url: URL,
  { root, env, signal }: { readonly root: string; readonly env: Environment; readonly signal?: AbortSignal },
  digest: (content: Content, file: string) => Promise<Buffer>,
): Promise<{ sum: Buffer; path: string }> {
  const http = new HttpClient({ env, signal, patienceMs: PATIENCE_MS, allowPlainHttp: true });
  const draft = join(root, DOWNLOADS, randomUUID());
  try {
    await restarting(async () => {
      const resource = await http.require(url);
      makePrivateDirectory(join(root, DOWNLOADS));
      await saveTo(draft, resource);
    });
    const sum = await digest(fileContent(fileNameOf(url), draft), draft);
    const path = `${DOWNLOADS}/${sum.toString("hex").slice(0, 32)}/${fileNameOf(url)}`;
    await mkdir(dirname(join(root, path)), { recursive: true });
    await rename(draft, join(root, path));
    return { sum, path };
  } finally {
    await http.close();
    await rm(draft, { force: true });
  }
}

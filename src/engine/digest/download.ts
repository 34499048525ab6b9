import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { Environment } from "../../provider/install/context.ts";
import { HttpClient, saveTo } from "../../provider/install/http.ts";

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
 * Gives the root-relative path of the download. It is named after its content, so that a later plan cannot
 * swap the file under an apply that has yet to upload it.
 */
export async function download(
  url: URL,
  { root, env, signal }: { readonly root: string; readonly env: Environment; readonly signal?: AbortSignal },
): Promise<string> {
  const http = new HttpClient({ env, signal, patienceMs: PATIENCE_MS, allowPlainHttp: true });
  const draft = join(root, DOWNLOADS, randomUUID());
  try {
    const resource = await http.require(url);
    await mkdir(dirname(draft), { recursive: true });
    await writeFile(join(root, DOWNLOADS, ".gitignore"), "*\n");
    const name = `${DOWNLOADS}/${(await saveTo(draft, resource)).slice(0, 32)}/${fileNameOf(url)}`;
    await mkdir(dirname(join(root, name)), { recursive: true });
    await rename(draft, join(root, name));
    return name;
  } finally {
    await http.close();
    await rm(draft, { force: true });
  }
}

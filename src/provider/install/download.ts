import { join } from "node:path";
import type { InstallOptions } from "./context.ts";
import { HttpClient, restarting, saveTo } from "./http.ts";
import { archiveName, type Release } from "./release.ts";

/** Short, so that a network which drops packets is reported while the user is still looking. */
const PATIENCE_MS = 10_000;

export function openClient({ env }: InstallOptions): HttpClient {
  return new HttpClient({ env, patienceMs: PATIENCE_MS });
}

/** No token goes with the request: archives often lie on a host of someone else's. */
export async function downloadArchive(
  http: HttpClient,
  url: URL,
  release: Release,
  scratch: string,
  { onProgress }: InstallOptions,
): Promise<{ kind: "archive"; path: string; hash: string }> {
  const path = join(scratch, archiveName(release));
  const sum = await restarting(async () => {
    const resource = await http.require(url);
    const report = (received: number): void =>
      onProgress?.({ kind: "download", ...release, from: url.host, received, total: resource.size });
    report(0);
    return saveTo(path, resource, report);
  });
  return { kind: "archive", path, hash: `sha256:${sum}` };
}

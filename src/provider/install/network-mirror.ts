import { PravoError } from "../../model/diagnostic.ts";
import type { InstallOptions } from "./context.ts";
import { downloadArchive, openClient } from "./download.ts";
import { displayUrl, resolveUrl } from "./http.ts";
import { entriesAt, textAt, textsAt } from "./json.ts";
import type { Origin } from "./origin.ts";
import type { Release } from "./release.ts";

function baseOf(mirror: string): URL {
  const base = URL.canParse(mirror) ? new URL(mirror) : undefined;
  if (base?.protocol !== "https:") {
    throw new PravoError(
      "failure",
      `the provider mirror ${JSON.stringify(mirror)} is neither an https URL nor conda-forge`,
      {
        hint: "For a directory, use --plugin-dir.",
      },
    );
  }
  if (!base.pathname.endsWith("/")) base.pathname += "/";
  return base;
}

/** A server that speaks the provider network mirror protocol. */
export function networkMirror(mirror: string, options: InstallOptions): Origin {
  const base = baseOf(mirror);
  const http = openClient(options);
  // The leading dot keeps a host with a port from being read as a scheme.
  const read = (path: string): ReturnType<typeof http.json> =>
    http.json(new URL(`./${path}`, base), base.host);

  async function listing({
    source,
    version,
    platform,
  }: Release): Promise<{ url: URL; hashes: string[] } | undefined> {
    const document = await read(`${source}/${version}.json`);
    const url = textAt(document?.json, "archives", platform, "url");
    if (!document || url === undefined) return undefined;
    const hashes = textsAt(document.json, "archives", platform, "hashes")
      .map((hash) => hash.replace(/^zh:/, "sha256:"))
      .filter((hash) => /^(?:sha256|h1):/.test(hash));
    return { url: resolveUrl(url, document.url), hashes };
  }

  return {
    nameFor: () => displayUrl(base),

    async versions(source) {
      const index = await read(`${source}/index.json`);
      return entriesAt(index?.json, "versions").map(([version]) => version);
    },

    async offers(release) {
      return (await listing(release)) !== undefined;
    },

    async fetch(release, scratch) {
      const listed = await listing(release);
      if (!listed) return undefined;
      return {
        ...(await downloadArchive(http, listed.url, release, scratch, options)),
        promised: listed.hashes,
      };
    },

    close: () => http.close(),
  };
}

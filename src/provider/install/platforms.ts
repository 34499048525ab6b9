// Locking and mirroring for platforms other than this one.
import { copyFile, cp, readFile, rename, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { PravoError } from "../../model/diagnostic.ts";
import type { ProviderRequirement } from "../../model/provider-source.ts";
import type { InstallOptions } from "./context.ts";
import { replaceFile, replaceText, statOf, withScratch } from "./files.ts";
import type { LocalPackage } from "./inventory.ts";
import { entriesAt, parseOrUndefined } from "./json.ts";
import { readLock, writeLock } from "./lock-file.ts";
import { checkLocked, examine, notOffered, selectVersion, withOrigin } from "./obtain.ts";
import type { Origin } from "./origin.ts";
import { archiveName, checkPlatforms, THIS_PLATFORM, type Release } from "./release.ts";

const USUAL_PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"];

export interface PlatformOptions extends InstallOptions {
  /** Each as `OS_ARCH`. */
  readonly platforms?: readonly string[];
}

export interface HashedRelease extends Release {
  /** As in the lock file. */
  readonly hash: string;
}

function released(requirements: readonly ProviderRequirement[]): ProviderRequirement[] {
  return requirements.filter(({ path }) => path === undefined);
}

async function hashOf(
  release: Release,
  locked: string | undefined,
  origin: Origin,
  home: string,
): Promise<string | undefined> {
  if (origin.signedHash && !locked?.startsWith("h1:")) {
    const archive = await origin.signedHash(release);
    if (archive !== undefined) checkLocked(release, { archive }, locked);
    return archive;
  }
  return withScratch(home, async (scratch) => {
    const fetched = await origin.fetch(release, scratch);
    const found = fetched && (await examine(release, fetched, locked, scratch));
    return found && (locked ?? found.archive ?? found.contents);
  });
}

/**
 * Adds hashes to the lock file, and checks those that it has. Installs nothing. Without `platforms` it covers
 * Linux and macOS on amd64 and arm64, and only warns of one for which a provider is not built.
 */
export function lockProviders(
  requirements: readonly ProviderRequirement[],
  options: PlatformOptions,
): Promise<HashedRelease[]> {
  return withOrigin("lock the providers", options, async (origin) => {
    const asked = options.platforms ?? [];
    checkPlatforms(asked);
    const lock = new Map(await readLock(options.root));
    const results: HashedRelease[] = [];
    for (const wanted of released(requirements)) {
      const entry = await selectVersion(wanted, lock, origin, options);
      const hashes = new Map(entry.hashes);
      for (const platform of new Set(asked.length > 0 ? asked : USUAL_PLATFORMS)) {
        const release = { source: wanted.source, version: entry.version, platform };
        const hash = await hashOf(release, hashes.get(platform), origin, options.home);
        if (hash !== undefined) {
          hashes.set(platform, hash);
          results.push({ ...release, hash });
          continue;
        }
        const { message } = notOffered(release, origin);
        if (asked.length > 0)
          throw new PravoError("failure", message, { hint: "Leave it out of --platforms." });
        options.onProgress?.({ kind: "warning", message });
      }
      lock.set(wanted.source, { ...entry, hashes });
    }
    await writeLock(options.root, lock);
    return results;
  });
}

/** Sets one member of the object under `key` in a JSON file, and keeps the others. */
async function addToIndex(path: string, key: string, name: string, value: unknown): Promise<void> {
  const earlier = statOf(path) && parseOrUndefined(await readFile(path, "utf8"));
  const members = Object.fromEntries([...entriesAt(earlier, key), [name, value]]);
  await replaceText(path, `${JSON.stringify({ [key]: members }, undefined, 2)}\n`);
}

async function shelveArchive(
  shelf: string,
  release: Release,
  archive: string,
  found: LocalPackage,
): Promise<void> {
  const url = archiveName(release);
  await replaceFile(join(shelf, url), (draft) => copyFile(archive, draft));
  const hashes = [found.contents, found.archive?.replace("sha256:", "zh:")];
  await addToIndex(join(shelf, `${release.version}.json`), "archives", release.platform, { url, hashes });
  await addToIndex(join(shelf, "index.json"), "versions", release.version, {});
}

async function shelveDirectory(
  shelf: string,
  { version, platform }: Release,
  directory: string,
): Promise<void> {
  const target = join(shelf, version, platform);
  if (target === directory) return;
  const draft = `${target}.${process.pid}`;
  try {
    await cp(directory, draft, { recursive: true, dereference: true });
    await rm(target, { recursive: true, force: true });
    await rename(draft, target);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/**
 * Copies the providers into a filesystem mirror, by default for this platform alone. Archives get the index
 * files of a network mirror too. The lock file is obeyed and not changed.
 */
export function mirrorProviders(
  requirements: readonly ProviderRequirement[],
  directory: string,
  options: PlatformOptions,
): Promise<HashedRelease[]> {
  return withOrigin("mirror the providers", options, async (origin) => {
    const platforms = options.platforms?.length ? options.platforms : [THIS_PLATFORM];
    checkPlatforms(platforms);
    const lock = await readLock(options.root);
    const results: HashedRelease[] = [];
    for (const wanted of released(requirements)) {
      const { version, hashes } = await selectVersion(wanted, lock, origin, options);
      const shelf = resolve(options.root, directory, wanted.source);
      for (const platform of new Set(platforms)) {
        const release = { source: wanted.source, version, platform };
        await withScratch(options.home, async (scratch) => {
          const fetched = await origin.fetch(release, scratch);
          if (!fetched) throw notOffered(release, origin);
          const found = await examine(release, fetched, hashes.get(platform), scratch);
          if (fetched.kind === "archive") await shelveArchive(shelf, release, fetched.path, found);
          else await shelveDirectory(shelf, release, found.directory);
          results.push({ ...release, hash: hashes.get(platform) ?? found.archive ?? found.contents });
        });
      }
    }
    return results;
  });
}

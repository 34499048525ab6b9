// The steps that installing, locking and mirroring share.
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, PravoError } from "../../model/diagnostic.ts";
import { partsOf, shortSource, type ProviderRequirement } from "../../model/provider-source.ts";
import { CONDA_FORGE, condaMirror } from "./conda.ts";
import { cacheDirectories, impliedMirrors, pluginDirectories, type InstallOptions } from "./context.ts";
import { explainingSystemErrors, statOf } from "./files.ts";
import { filesystemMirror } from "./filesystem-mirror.ts";
import type { LocalPackage, PackageHashes } from "./inventory.ts";
import { executableOf } from "./locate.ts";
import { LOCK_FILE, type Lock, type LockedProvider } from "./lock-file.ts";
import { UnreachableError, type Fetched, type Origin } from "./origin.ts";
import { hashContents, unpackedVersions } from "./package.ts";
import { nameOf, THIS_PLATFORM, type Release } from "./release.ts";
import { newestFirst, parseConstraints } from "./version.ts";

async function openOrigin(options: InstallOptions): Promise<Origin> {
  const directories = pluginDirectories(options);
  const missing = directories.find((directory) => !statOf(directory)?.isDirectory());
  if (missing) throw new PravoError("failure", `the plugin directory ${missing} does not exist`);
  const mirror = options.mirror || options.env.PRAVO_PROVIDER_MIRROR;
  if (directories.length > 0) {
    if (options.mirror) {
      const message = `the mirror ${options.mirror} is not used: a plugin directory forbids downloads`;
      options.onProgress?.({ kind: "warning", message });
    }
    return filesystemMirror(directories);
  }
  if (mirror === CONDA_FORGE) return condaMirror(options);
  if (mirror) return (await import("./network-mirror.ts")).networkMirror(mirror, options);
  return (await import("./registry.ts")).registries(options);
}

export function withOrigin<Result>(
  task: string,
  options: InstallOptions,
  use: (origin: Origin) => Promise<Result>,
): Promise<Result> {
  return explainingSystemErrors(task, async () => {
    const origin = await openOrigin(options);
    try {
      return await use(origin);
    } finally {
      await origin.close?.();
    }
  });
}

function noVersionFits(
  { source, constraints }: ProviderRequirement,
  offered: readonly string[],
  place: string,
  options: InstallOptions,
): PravoError {
  const name = shortSource(source);
  if (offered.length > 0) {
    const wanted = constraints ? `fits ${JSON.stringify(constraints)}` : "is a stable release";
    return new PravoError("failure", `no version of provider ${name} in ${place} ${wanted}`, {
      hint: `Change its $version. The newest for ${THIS_PLATFORM}: ${offered.slice(0, 8).join(", ")}.`,
    });
  }
  const expected = `${source}/VERSION/${THIS_PLATFORM}/terraform-provider-${partsOf(source).type}`;
  return new PravoError("failure", `provider ${name} for ${THIS_PLATFORM} was not found in ${place}`, {
    hint:
      pluginDirectories(options).length > 0
        ? `A plugin directory forbids downloads. Put the provider there as ${expected}.`
        : "Check the spelling of its import path.",
  });
}

async function newestVersion(
  wanted: ProviderRequirement,
  origin: Origin,
  options: InstallOptions,
): Promise<string> {
  const { source } = wanted;
  const fits = parseConstraints(wanted.constraints, shortSource(source));
  const mirrored = unpackedVersions(impliedMirrors(options), source, THIS_PLATFORM);
  const local = [...mirrored, ...unpackedVersions(cacheDirectories(options), source, THIS_PLATFORM)];
  const named = pluginDirectories(options).length > 0;
  const placed = named || options.upgrade ? undefined : newestFirst(mirrored).find(fits);
  if (placed !== undefined) return placed;
  const atHand = newestFirst(local).find(fits);
  try {
    const offered = newestFirst(await origin.versions(source, THIS_PLATFORM));
    for (const version of offered.filter(fits)) {
      if ((await origin.offers?.({ source, version, platform: THIS_PLATFORM })) ?? true) return version;
    }
    if (atHand !== undefined) return atHand;
    throw noVersionFits(wanted, offered.some(fits) ? [] : offered, origin.nameFor(source), options);
  } catch (error) {
    if (!(error instanceof UnreachableError) || atHand === undefined || options.upgrade) throw error;
    const chosen = nameOf({ source, version: atHand });
    const message = `${origin.nameFor(source)} cannot be reached; using ${chosen}, the newest on this machine`;
    options.onProgress?.({ kind: "warning", message });
    return atHand;
  }
}

/** The lock entry to work from. Its hashes are kept for as long as its version is. */
export async function selectVersion(
  wanted: ProviderRequirement,
  lock: Lock,
  origin: Origin,
  options: InstallOptions,
): Promise<LockedProvider> {
  const { source, constraints } = wanted;
  const fits = parseConstraints(constraints, shortSource(source));
  const locked = lock.get(source);
  const stays =
    locked !== undefined && !options.upgrade && (constraints === undefined || fits(locked.version));
  const version = stays ? locked.version : await newestVersion(wanted, origin, options);
  return { version, constraints, hashes: version === locked?.version ? locked.hashes : new Map() };
}

export function notOffered(release: Release, origin: Origin): PravoError {
  const place = origin.nameFor(release.source);
  return new PravoError(
    "failure",
    `provider ${nameOf(release)} for ${release.platform} was not found in ${place}`,
    {
      hint: 'Name a mirror that has it, or choose another version with "pravo init --upgrade".',
    },
  );
}

export function checkLocked(
  release: Release,
  found: Partial<PackageHashes>,
  locked: string | undefined,
): void {
  if (locked === undefined || locked === found.archive || locked === found.contents) return;
  const comparable = locked.startsWith("h1:") ? found.contents : found.archive;
  const detail = comparable ?? "unpacked files, which the hash of an archive cannot vouch for";
  throw new PravoError(
    "failure",
    `provider ${nameOf(release)} for ${release.platform} does not match the hash in ${LOCK_FILE}:\n  locked: ${locked}\n  found:  ${detail}`,
    {
      hint: `It was altered, or is another build than the one that was locked. Get it from where the locked one came, or, if you trust this one, delete its "${release.platform}" line from ${LOCK_FILE}.`,
    },
  );
}

async function unpack(release: Release, archive: string, scratch: string): Promise<string> {
  const directory = join(scratch, "package");
  const { unzip } = await import("./zip.ts");
  try {
    await unzip(archive, directory);
  } catch (cause) {
    throw new PravoError("failure", `cannot unpack provider ${nameOf(release)}: ${messageOf(cause)}`, {
      cause,
    });
  }
  // An archive made on Windows has no modes.
  await chmod(executableOf(release, directory), 0o755);
  return directory;
}

/** Unpacks what was fetched, and checks it against the origin's word and the lock file's. */
export async function examine(
  release: Release,
  fetched: Fetched,
  locked: string | undefined,
  scratch: string,
): Promise<LocalPackage> {
  const archive = fetched.kind === "archive" ? fetched.hash : undefined;
  if (locked?.startsWith("sha256:")) checkLocked(release, { archive }, locked);
  const directory = fetched.kind === "archive" ? await unpack(release, fetched.path, scratch) : fetched.path;
  executableOf(release, directory);
  const found = { directory, archive, contents: await hashContents(directory) };
  const promised = (fetched.kind === "archive" && fetched.promised) || [];
  if (promised.length > 0 && !promised.some((hash) => hash === archive || hash === found.contents)) {
    throw new PravoError(
      "failure",
      `provider ${nameOf(release)} does not match the hash that its mirror lists`,
      {
        hint: "Try again; if it happens again, the mirror is damaged.",
      },
    );
  }
  checkLocked(release, found, locked);
  return found;
}

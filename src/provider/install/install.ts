import { sep } from "node:path";
import type { ProviderRequirement } from "../../model/provider-source.ts";
import type { InstalledProvider } from "../plugin.ts";
import { pluginDirectories, type InstallOptions } from "./context.ts";
import { developmentProvider } from "./development.ts";
import { withScratch } from "./files.ts";
import { Inventory, type LocalPackage } from "./inventory.ts";
import { installedAs } from "./locate.ts";
import { readLock, writeLock } from "./lock-file.ts";
import { checkLocked, examine, notOffered, selectVersion, withOrigin } from "./obtain.ts";
import type { Origin } from "./origin.ts";
import { packagesIn } from "./package.ts";
import { THIS_PLATFORM, type Release } from "./release.ts";

async function firstIntact(
  inventory: Inventory,
  directories: readonly string[],
): Promise<LocalPackage | undefined> {
  for (const directory of directories) {
    const found = await inventory.inspect(directory);
    if (found) return found;
  }
  return undefined;
}

async function install(
  release: Release,
  locked: string | undefined,
  origin: Origin,
  options: InstallOptions,
): Promise<LocalPackage> {
  const inventory = new Inventory(release, options);
  const named = pluginDirectories(options);
  // With nothing locked, what a plugin directory offers beats another build that happens to be cached.
  const offered =
    named.length > 0 && (await origin.versions(release.source, release.platform)).includes(release.version);
  const candidates = offered ? packagesIn(named, release) : inventory.directories();
  const present = await (locked === undefined ? firstIntact(inventory, candidates) : inventory.find(locked));
  if (present) return present;
  return withScratch(options.home, async (scratch) => {
    const fetched = await origin.fetch(release, scratch);
    if (!fetched) {
      const other = await firstIntact(inventory, candidates);
      if (other) checkLocked(release, other, locked);
      throw notOffered(release, origin);
    }
    const found = await examine(release, fetched, locked, scratch);
    return found.directory.startsWith(scratch + sep) ? inventory.admit(found) : found;
  });
}

/**
 * Chooses, gets and locks the providers, and gives them in the order of the requirements. Entries for other
 * providers stay in the lock file, since destroying or rolling back their resources still needs them.
 */
export function installProviders(
  requirements: readonly ProviderRequirement[],
  options: InstallOptions,
): Promise<InstalledProvider[]> {
  return withOrigin("install the providers", options, async (origin) => {
    const lock = new Map(await readLock(options.root));

    async function installLocked(wanted: ProviderRequirement): Promise<InstalledProvider> {
      const entry = await selectVersion(wanted, lock, origin, options);
      const release = { source: wanted.source, version: entry.version, platform: THIS_PLATFORM };
      const locked = entry.hashes.get(THIS_PLATFORM);
      const found = await install(release, locked, origin, options);
      const hashes = new Map(entry.hashes).set(THIS_PLATFORM, locked ?? found.archive ?? found.contents);
      lock.set(wanted.source, { ...entry, hashes });
      return installedAs(release, found);
    }

    const installed: InstalledProvider[] = [];
    for (const wanted of requirements) {
      installed.push(developmentProvider(wanted, options.env) ?? (await installLocked(wanted)));
    }
    await writeLock(options.root, lock);
    return installed;
  });
}

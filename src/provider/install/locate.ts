import { PravoError } from "../../model/diagnostic.ts";
import { partsOf, shortSource, type ProviderRequirement } from "../../model/provider-source.ts";
import type { InstalledProvider } from "../plugin.ts";
import type { LocateOptions } from "./context.ts";
import { developmentProvider } from "./development.ts";
import { explainingSystemErrors } from "./files.ts";
import { Inventory, type LocalPackage } from "./inventory.ts";
import { LOCK_FILE, readLock, type Lock } from "./lock-file.ts";
import { executableIn } from "./package.ts";
import { nameOf, THIS_PLATFORM, type Release } from "./release.ts";
import { parseConstraints } from "./version.ts";

export function executableOf(release: Release, directory: string): string {
  const path = executableIn(directory, release.source);
  if (path !== undefined) return path;
  const wanted = `terraform-provider-${partsOf(release.source).type}`;
  throw new PravoError("failure", `the package of ${nameOf(release)} holds no file named ${wanted}`);
}

export function installedAs(release: Release, { directory }: LocalPackage): InstalledProvider {
  const { source, version } = release;
  return { source, version, location: { kind: "binary", path: executableOf(release, directory) } };
}

/** The provider, or why it cannot be used. */
async function locateLocked(
  { source, constraints }: ProviderRequirement,
  lock: Lock,
  options: LocateOptions,
): Promise<InstalledProvider | string> {
  const fits = parseConstraints(constraints, shortSource(source));
  const locked = lock.get(source);
  if (!locked) return `${shortSource(source)} is not installed: ${LOCK_FILE} selects no version of it`;
  const release = { source, version: locked.version, platform: THIS_PLATFORM };
  if (constraints !== undefined && !fits(locked.version)) {
    return `${shortSource(source)} is locked at v${locked.version}, which does not fit ${JSON.stringify(constraints)}`;
  }
  const hash = locked.hashes.get(THIS_PLATFORM);
  if (hash === undefined) return `${nameOf(release)} has no hash for ${THIS_PLATFORM} in ${LOCK_FILE}`;
  const inventory = new Inventory(release, options);
  const found = await inventory.find(hash);
  if (found) return installedAs(release, found);
  const [other] = inventory.directories();
  if (other === undefined) return `${nameOf(release)} is not installed`;
  return `${nameOf(release)} in ${other} does not match the hash in ${LOCK_FILE}`;
}

/** Finds what `pravo init` installed, in the order of the requirements. Uses no network. */
export function locateProviders(
  requirements: readonly ProviderRequirement[],
  options: LocateOptions,
): Promise<InstalledProvider[]> {
  return explainingSystemErrors("find the providers", async () => {
    const lock = await readLock(options.root);
    const results = await Promise.all(
      requirements.map(
        async (wanted) => developmentProvider(wanted, options.env) ?? locateLocked(wanted, lock, options),
      ),
    );
    const faults = results.filter((result) => typeof result === "string");
    if (faults.length === 0) return results.filter((result) => typeof result !== "string");
    const message =
      faults.length === 1
        ? `provider ${faults.join("")}`
        : [`${faults.length} providers cannot be used:`, ...faults].join("\n  - ");
    throw new PravoError("failure", message, { hint: 'Run "pravo init".' });
  });
}

// A package is the directory that holds a provider's executable.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { partsOf, type ProviderSource } from "../../model/provider-source.ts";
import { filesBelow, namesIn, sha256OfFile, statOf } from "./files.ts";
import { localAddresses, type Release } from "./release.ts";

export function isExecutableName(name: string, source: ProviderSource): boolean {
  const stem = `terraform-provider-${partsOf(source).type}`;
  return name === stem || name.startsWith(`${stem}_`) || name.startsWith(`${stem}.`);
}

export function executableIn(directory: string, source: ProviderSource): string | undefined {
  return namesIn(directory)
    .filter((name) => isExecutableName(name, source))
    .map((name) => join(directory, name))
    .find((path) => statOf(path)?.isFile());
}

/** The `h1:` hash of a package's files, as OpenTofu's lock files have it. */
export async function hashContents(directory: string): Promise<string> {
  const hash = createHash("sha256");
  for (const name of filesBelow(directory)) {
    hash.update(`${await sha256OfFile(join(directory, name))}  ${name}\n`);
  }
  return `h1:${hash.digest("base64")}`;
}

/** Where directories laid out `HOST/NS/TYPE/` keep one provider. */
export function shelvesOf(bases: readonly string[], source: ProviderSource): string[] {
  return bases.flatMap((base) => localAddresses(source).map((address) => join(base, address)));
}

export function packagesIn(bases: readonly string[], { source, version, platform }: Release): string[] {
  return shelvesOf(bases, source)
    .map((shelf) => join(shelf, version, platform))
    .filter((directory) => executableIn(directory, source) !== undefined);
}

export function unpackedVersions(
  bases: readonly string[],
  source: ProviderSource,
  platform: string,
): string[] {
  return shelvesOf(bases, source).flatMap((shelf) =>
    namesIn(shelf).filter((version) => executableIn(join(shelf, version, platform), source) !== undefined),
  );
}

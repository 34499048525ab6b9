import type { File } from "../../cue/syntax/ast.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { parseProviderSource, shortSource, type ProviderSource } from "../../model/provider-source.ts";

export const PRAVO_PACKAGE = "pravo.dev/pravo";
const PROVIDER_PACKAGES = "pravo.dev/providers/";
/** In `HOST_PORT/NAMESPACE/TYPE`. */
const IMPORTED_PORT = /_(?=\d+\/[^/]+\/[^/]+$)/;

const KEYWORDS: ReadonlySet<string> = new Set("null true false package import for in if let".split(" "));

/** What generated definitions refer to. A field of the same name would capture the reference unless quoted. */
const TYPE_NAMES: ReadonlySet<string> = new Set(["string", "number", "bool"]);

/** An import path cannot hold a colon, so a port follows its host after `_`, which no host name has. */
export function importPathOf(source: ProviderSource): string {
  return PROVIDER_PACKAGES + shortSource(source).replace(":", "_");
}

/** The provider that an import path stands for, if it stands for one. */
export function sourceOfImport(importPath: string): ProviderSource | undefined {
  if (!importPath.startsWith(PROVIDER_PACKAGES)) return undefined;
  try {
    return parseProviderSource(importPath.slice(PROVIDER_PACKAGES.length).replace(IMPORTED_PORT, ":"));
  } catch (cause) {
    throw new PravoError("specification", `import ${JSON.stringify(importPath)} does not name a provider`, {
      hint: `Write it as "${PROVIDER_PACKAGES}[HOST/]NAMESPACE/TYPE", such as "${PROVIDER_PACKAGES}hashicorp/random".`,
      cause,
    });
  }
}

export function packageNameOf(importPath: string): string {
  const name = importPath.slice(importPath.lastIndexOf("/") + 1).replace(/[-.]/g, "_");
  if (/^\d/.test(name)) return `p${name}`;
  return KEYWORDS.has(name) ? `${name}_` : name;
}

/** The import as a user writes it: with `:NAME` where the package is not named as its directory is. */
export function importSpecOf(importPath: string): string {
  const name = packageNameOf(importPath);
  return importPath.endsWith(`/${name}`) ? importPath : `${importPath}:${name}`;
}

/** Whether pravo wrote this file, named by its path from the root. */
export function isGenerated(file: string): boolean {
  return file.includes("cue.mod/gen/pravo.dev/");
}

/** Those that pravo did not generate. */
export function writtenFiles(files: readonly File[]): File[] {
  return files.filter(({ source }) => !isGenerated(source.name));
}

/** A provider's name for something, as the label of a regular field that no reference can bind to by accident. */
export function labelOf(name: string): string {
  const plain = /^[A-Za-z][A-Za-z0-9_]*$/.test(name) && !KEYWORDS.has(name) && !TYPE_NAMES.has(name);
  return plain ? name : quoted(name);
}

export function quoted(text: string): string {
  return JSON.stringify(text).replaceAll("\ufeff", "\\ufeff");
}

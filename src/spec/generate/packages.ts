// The files that pravo keeps below a module's cue.mod.
import { existsSync } from "node:fs";
import { mkdir, open, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join, posix, resolve } from "node:path";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import { aligned, comment, indent, LIFECYCLE, providerFields } from "./definitions.ts";
import { importPathOf, packageNameOf, PRAVO_PACKAGE, quoted } from "./names.ts";
import { DO_NOT_EDIT, pravoPackageText } from "./pravo-package.ts";

const GENERATED = "cue.mod/gen";
const MODULE_FILE = "cue.mod/module.cue";
const LANGUAGE_VERSION = "v0.14.0";

export interface ImportedProvider {
  readonly source: ProviderSource;
  /** How the root spells its import, which may differ from the source in case and in naming the default host. */
  readonly importPaths?: readonly string[];
}

export interface GeneratedPackage {
  /** From the module's root, with `/`. */
  readonly directory: string;
  /** False if the file was up to date. */
  readonly changed: boolean;
}

export interface TypeCounts {
  readonly resources: number;
  readonly dataSources: number;
  readonly ephemerals: number;
  readonly functions: number;
}

/** The nearest directory at or above this one that holds a `cue.mod`. */
export function findModuleRoot(directory: string): string | undefined {
  const here = resolve(directory);
  if (existsSync(join(here, "cue.mod"))) return here;
  return dirname(here) === here ? undefined : findModuleRoot(dirname(here));
}

/** Makes the directory a module unless it lies in one. */
export async function ensureModule(directory: string): Promise<{ moduleRoot: string; created: boolean }> {
  const moduleRoot = findModuleRoot(directory) ?? resolve(directory);
  const file = join(moduleRoot, MODULE_FILE);
  if (existsSync(file)) return { moduleRoot, created: false };
  const words = basename(moduleRoot)
    .toLowerCase()
    .match(/[a-z0-9]+(?:_[a-z0-9]+)*/g) ?? ["root"];
  const module = quoted(`pravo.local/${words.join("-")}`);
  await writeIfChanged(file, `module: ${module}\nlanguage: version: "${LANGUAGE_VERSION}"\n`);
  return { moduleRoot, created: true };
}

export async function writePravoPackage(moduleRoot: string): Promise<GeneratedPackage> {
  const directory = posix.join(GENERATED, PRAVO_PACKAGE);
  const changed = await writeIfChanged(join(moduleRoot, directory, "settings_gen.cue"), pravoPackageText());
  return { directory, changed };
}

export async function writeProviderPackage(
  moduleRoot: string,
  provider: ImportedProvider & { readonly version: string; readonly schema: ProviderSchema },
): Promise<GeneratedPackage & { readonly counts: TypeCounts }> {
  const { source, version, schema } = provider;
  const definitions = aligned(
    [
      ...comment(schema.configuration.description),
      "#Provider: {",
      indent(providerFields(source, schema)).join("\n"),
      "}",
      "",
      ...LIFECYCLE,
    ].join("\n"),
  );
  const header = `${comment(`Provider ${source} v${version}`).join("\n")}\n${DO_NOT_EDIT}`;
  const importPaths = importPathsOf(provider);
  let changed = false;
  for (const importPath of importPaths) {
    const text = `${header}\n\npackage ${packageNameOf(importPath)}\n\n${definitions}`;
    if (await writeIfChanged(providerFile(moduleRoot, importPath), text)) changed = true;
  }
  const counts = {
    resources: schema.resources.names().length,
    dataSources: schema.dataSources.names().length,
    ephemerals: schema.ephemerals.names().length,
    functions: schema.functions.names().length,
  };
  return { directory: posix.join(GENERATED, importPaths[0]), changed, counts };
}

/** The version that a provider's package was generated from. Undefined if there is no such package. */
export async function generatedVersion(
  moduleRoot: string,
  provider: ImportedProvider,
): Promise<string | undefined> {
  const path = providerFile(moduleRoot, importPathsOf(provider)[0]);
  if (!existsSync(path)) return undefined;
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(1024));
    return /^\/\/ Provider \S+ v(\S+)/.exec(buffer.toString("utf8", 0, bytesRead))?.[1];
  } finally {
    await file.close();
  }
}

function importPathsOf({ source, importPaths = [] }: ImportedProvider): readonly [string, ...string[]] {
  const [first = importPathOf(source), ...rest] = importPaths;
  return [first, ...rest];
}

function providerFile(moduleRoot: string, importPath: string): string {
  return join(moduleRoot, GENERATED, importPath, `${packageNameOf(importPath)}_gen.cue`);
}

/** By rename, so that a run in another root of the module never loads half a file. */
async function writeIfChanged(path: string, text: string): Promise<boolean> {
  const bytes = Buffer.from(text);
  if (existsSync(path) && bytes.equals(await readFile(path))) return false;
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}`);
  await writeFile(draft, bytes);
  await rename(draft, path);
  return true;
}

// Schemas for people to read. These work while the specification is broken, which is when they are wanted.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  describeProviders,
  installedProviders,
  type RootProvider,
} from "../../src/engine/operations/plugins.ts";
import type { Root } from "../../src/index.ts";
import { PravoError, unlessRefused } from "../../src/model/diagnostic.ts";
import { parseProviderSource, partsOf, type ProviderSource } from "../../src/model/provider-source.ts";
import { didYouMean } from "../../src/model/suggestion.ts";
import { pluginDirectories, type OriginOptions } from "../../src/provider/install/context.ts";
import { describeType } from "../../src/spec/generate/describe.ts";

/** The root's installed providers, or only the one with this local name. */
export async function rootProviders(root: Root, name?: string): Promise<RootProvider[]> {
  const all = await root.requirements();
  const wanted = all.filter(({ localName }) => name === undefined || localName === name);
  if (name !== undefined && wanted.length === 0) {
    const names = all.map(({ localName }) => localName).join(", ");
    throw new PravoError("specification", `this root has no provider named ${name}`, {
      hint: names ? `Its providers are ${names}.` : undefined,
    });
  }
  return installedProviders(root.workspace, wanted);
}

/** In the root's version if it has one, else the newest, which is installed without touching any lock file. */
async function providerFrom(
  root: Root,
  source: ProviderSource,
  origin: OriginOptions,
): Promise<RootProvider[]> {
  const known = (await unlessRefused(rootProviders(root))) ?? [];
  const same = known.filter((each) => each.source === source);
  if (same.length > 0) return same;
  const { installProviders } = await import("../../src/provider/install/install.ts");
  const { workspace } = root;
  const options = { root: workspace.root, home: workspace.home, env: workspace.env, ...origin };
  const scratch = await mkdtemp(join(tmpdir(), "pravo-schema-"));
  try {
    const wanted = [{ source, localName: partsOf(source).type, importPaths: [] }];
    const installed = await installProviders(wanted, {
      ...options,
      pluginDirs: pluginDirectories(options),
      root: scratch,
    });
    return await describeProviders(workspace, wanted, installed);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The definition of `TYPE`, `NAME/TYPE` or `NAMESPACE/NAME/TYPE`. */
export async function definitionOf(
  root: Root,
  written: string,
  options: OriginOptions & { readonly requiredOnly: boolean },
): Promise<string> {
  const parts = written.split("/");
  const type = parts.pop() ?? "";
  const providers =
    parts.length > 1
      ? await providerFrom(root, parseProviderSource(parts.join("/")), options)
      : await rootProviders(root, parts[0]);
  for (const { source, schema } of providers) {
    const text = describeType(source, schema, type, options);
    if (text !== undefined) return text;
  }
  const types = providers.flatMap(({ schema }) =>
    [schema.resources, schema.dataSources, schema.ephemerals, schema.functions].flatMap((catalog) =>
      catalog.names(),
    ),
  );
  throw new PravoError("specification", `unknown type ${written}`, {
    hint:
      didYouMean(type, types) ?? "For a provider that this root does not import, write NAMESPACE/NAME/TYPE.",
  });
}

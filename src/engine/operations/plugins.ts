import { BUILTIN_SOURCE } from "../../model/builtin.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import { timed } from "../../model/timing.ts";
import { builtinPlugin } from "../../provider/builtin.ts";
import { locateProviders } from "../../provider/install/locate.ts";
import type { InstalledProvider, Plugin } from "../../provider/plugin.ts";
import { createPlugin } from "../../provider/plugins.ts";
import { findModuleRoot, generatedVersion } from "../../spec/generate/packages.ts";
import type { Requirement } from "../../spec/discover.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import { certain } from "../errors.ts";
import type { Workspace } from "../workspace.ts";

/** A provider that a root imports, ready to be described or started. */
export interface RootProvider extends InstalledProvider, Requirement {
  readonly plugin: Plugin;
  readonly schema: ProviderSchema;
}

export function pluginFor(workspace: Workspace, installed: InstalledProvider): Plugin {
  const { home, root, env, options, standIns } = workspace;
  return (standIns.createPlugin ?? createPlugin)(installed, {
    home,
    cwd: root,
    env,
    log: options.providerLog,
    debug: options.log,
  });
}

/** `installed` is in the order of `requirements`. */
export function describeProviders(
  workspace: Workspace,
  requirements: readonly Requirement[],
  installed: readonly InstalledProvider[],
): Promise<RootProvider[]> {
  return Promise.all(
    requirements.map(async (requirement, index) => {
      const provider = certain(installed[index], `provider ${requirement.localName}`);
      const plugin = pluginFor(workspace, provider);
      return { ...requirement, ...provider, plugin, schema: await plugin.schema() };
    }),
  );
}

/** Downloads nothing, and fails for one that `init` has not installed. */
export async function installedProviders(
  workspace: Workspace,
  requirements: readonly Requirement[],
): Promise<RootProvider[]> {
  return timed(workspace.options.log, "loading the providers' schemas", async () =>
    describeProviders(workspace, requirements, await locateProviders(requirements, workspace)),
  );
}

/** The providers of a root that loads. */
export async function importedProviders(
  workspace: Workspace,
  loaded: Pick<LoadedRoot, "requirements">,
): Promise<RootProvider[]> {
  const providers = await installedProviders(workspace, await loaded.requirements());
  const moduleRoot = providers.length > 0 ? findModuleRoot(workspace.root) : undefined;
  for (const provider of providers) {
    const { version, localName } = provider;
    const generated = moduleRoot === undefined ? undefined : await generatedVersion(moduleRoot, provider);
    if (generated === undefined || generated === version) continue;
    workspace.options.onWarning?.(
      `the package of provider ${localName} was generated from v${generated}, and v${version} is selected; run "pravo gen"`,
    );
  }
  return providers;
}

export function schemasOf(providers: readonly RootProvider[]): Map<ProviderSource, ProviderSchema> {
  return new Map(providers.map(({ source, schema }) => [source, schema]));
}

/** Also finds a provider that only records still need: the lock file keeps its entry. */
export async function findPlugin(
  workspace: Workspace,
  imported: readonly RootProvider[],
  source: ProviderSource,
): Promise<Plugin> {
  if (source === BUILTIN_SOURCE) return builtinPlugin;
  const known = imported.find((provider) => provider.source === source);
  if (known) return known.plugin;
  const [installed] = await locateProviders([{ source }], workspace);
  return pluginFor(workspace, certain(installed, source));
}

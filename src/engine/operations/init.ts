import { relative, join } from "node:path";
import { BUILTIN_SOURCE } from "../../model/builtin.ts";
import { unlessRefused } from "../../model/diagnostic.ts";
import type { ProviderRequirement } from "../../model/provider-source.ts";
import type { InstallOptions } from "../../provider/install/context.ts";
import { installProviders } from "../../provider/install/install.ts";
import { readLock } from "../../provider/install/lock-file.ts";
import { discoverRequirements, type Requirement } from "../../spec/discover.ts";
import { ensureModule, writePravoPackage, writeProviderPackage } from "../../spec/generate/packages.ts";
import type { State } from "../../state/store.ts";
import type { Workspace } from "../workspace.ts";
import { lockStates } from "./lock-states.ts";
import { describeProviders, installedProviders, type RootProvider } from "./plugins.ts";

export type InitOptions = Pick<InstallOptions, "upgrade" | "pluginDirs" | "mirror" | "onProgress"> & {
  /** Told each step as it is done, since an installation can take a while. */
  readonly onStep?: (step: InitStep) => void;
};

export type GeneratedPackage = Awaited<ReturnType<typeof writeProviderPackage>>;

export type InitStep =
  /** The specification imports packages that are not generated yet. */
  | { readonly kind: "bootstrapping" }
  | { readonly kind: "module"; readonly file: string }
  | { readonly kind: "providers"; readonly providers: readonly RootProvider[] }
  | { readonly kind: "package"; readonly package: GeneratedPackage }
  /** The lock file names other states than it did. */
  | { readonly kind: "states" };

export async function init(workspace: Workspace, { onStep, ...options }: InitOptions): Promise<void> {
  const { root, home, env } = workspace;
  const evaluated = await evaluatedRequirements(workspace);
  const requirements = evaluated ?? (await discoverRequirements(root));
  if (!evaluated) onStep?.({ kind: "bootstrapping" });
  const { moduleRoot, created } = await ensureModule(root);
  if (created) onStep?.({ kind: "module", file: relative(root, join(moduleRoot, "cue.mod/module.cue")) });

  const install = (wanted: readonly ProviderRequirement[]): ReturnType<typeof installProviders> =>
    installProviders(wanted, { root, home, env, ...options });
  let providers = await describeProviders(workspace, requirements, await install(requirements));
  let packages = await writePackages(moduleRoot, providers);
  // A `$version` that is computed shows only now that the specification can be evaluated.
  const settled = evaluated ?? (await evaluatedRequirements(workspace)) ?? requirements;
  if (JSON.stringify(settled) !== JSON.stringify(requirements)) {
    providers = await describeProviders(workspace, settled, await install(settled));
    packages = (await writePackages(moduleRoot, providers)).map((each) => ({ ...each, changed: true }));
  }
  const leftBehind = await recordedOnly(workspace, settled);
  if (leftBehind.length > 0) await install(leftBehind);
  onStep?.({ kind: "providers", providers });
  for (const each of packages) onStep?.({ kind: "package", package: each });
  if (await lockStates(workspace)) onStep?.({ kind: "states" });
}

export async function generate(workspace: Workspace): Promise<GeneratedPackage[]> {
  const providers = await installedProviders(workspace, await requirementsOf(workspace));
  return writePackages((await ensureModule(workspace.root)).moduleRoot, providers);
}

/** Works before anything is generated. */
export async function requirementsOf(workspace: Workspace): Promise<readonly Requirement[]> {
  return (await evaluatedRequirements(workspace)) ?? discoverRequirements(workspace.root);
}

async function writePackages(
  moduleRoot: string,
  providers: readonly RootProvider[],
): Promise<GeneratedPackage[]> {
  await writePravoPackage(moduleRoot);
  return Promise.all(providers.map((provider) => writeProviderPackage(moduleRoot, provider)));
}

/** `init` does what it can for a root with mistakes; `validate` and `plan` name them. */
function evaluatedRequirements(workspace: Workspace): Promise<readonly Requirement[] | undefined> {
  return unlessRefused(workspace.load().then((loaded) => loaded.requirements()));
}

/** The locked providers that no import names and records still need, if only to be destroyed. */
async function recordedOnly(
  workspace: Workspace,
  imported: readonly Requirement[],
): Promise<ProviderRequirement[]> {
  const locked = [...(await readLock(workspace.root)).keys()];
  const unimported = locked.filter(
    (source) => source !== BUILTIN_SOURCE && !imported.some((each) => each.source === source),
  );
  if (unimported.length === 0) return [];
  const read = async (): Promise<State> => (await workspace.state("read", await workspace.load())).current();
  const state = await unlessRefused(read());
  const used = new Set([...(state?.records.values() ?? [])].map((record) => record.provider));
  return unimported.filter((source) => used.has(source)).map((source) => ({ source }));
}

import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import type { ProviderSource } from "../../model/provider-source.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface LocateOptions {
  /** The directory of the lock file. */
  readonly root: string;
  /** `PRAVO_HOME`. */
  readonly home: string;
  readonly env: Environment;
}

export interface InstallOptions extends LocateOptions {
  /** Choose versions as if none were locked. */
  readonly upgrade?: boolean;
  /** Filesystem mirrors, which forbid every download. The default is `PRAVO_PLUGIN_DIR`. */
  readonly pluginDirs?: readonly string[];
  /** An https URL or `conda-forge`. The default is `PRAVO_PROVIDER_MIRROR`. */
  readonly mirror?: string;
  readonly onProgress?: (progress: InstallProgress) => void;
}

/** Where to get providers from, and whom to tell. */
export type OriginOptions = Pick<InstallOptions, "pluginDirs" | "mirror" | "onProgress">;

export type InstallProgress =
  /** Once with nothing received, then as bytes arrive. */
  | {
      readonly kind: "download";
      readonly source: ProviderSource;
      readonly version: string;
      readonly platform: string;
      /** A host or `conda-forge`. */
      readonly from: string;
      readonly received: number;
      readonly total?: number;
    }
  | { readonly kind: "note" | "warning"; readonly message: string };

/** Relative ones start at the root. */
export function pluginDirectories({ root, env, pluginDirs }: InstallOptions): string[] {
  const named = pluginDirs?.length ? pluginDirs : (env.PRAVO_PLUGIN_DIR?.split(delimiter) ?? []);
  return named.filter(Boolean).map((directory) => resolve(root, directory));
}

function terraformDirectory(env: Environment): string {
  return join(env.HOME || env.USERPROFILE || homedir(), ".terraform.d");
}

/** Where earlier downloads lie. What is there says nothing about which version is the newest. */
export function cacheDirectories({ root, home, env }: LocateOptions): string[] {
  const shared = env.TF_PLUGIN_CACHE_DIR ? [resolve(root, env.TF_PLUGIN_CACHE_DIR)] : [];
  return [resolve(home, "providers"), ...shared, join(terraformDirectory(env), "plugin-cache")];
}

/** Where people put providers on purpose. */
export function impliedMirrors({ env }: LocateOptions): string[] {
  const conda = env.CONDA_PREFIX ? [join(env.CONDA_PREFIX, "plugins")] : [];
  return [join(terraformDirectory(env), "plugins"), ...conda];
}

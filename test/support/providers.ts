// The real providers that the global setup installed.
import { describe, inject, test } from "vitest";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import type { InstalledProvider } from "../../src/provider/plugin.ts";
import type { ProviderName } from "./setup.ts";

const installed = inject("providers");

/** False where they could not be had. With `CI=true` the whole run fails instead. */
export const haveProviders = installed !== undefined;

/** These report their tests as skipped where there are no providers. */
export const providerTest = test.skipIf(!haveProviders);
export const describeWithProviders = describe.skipIf(!haveProviders);

/** A filesystem mirror that holds each of them as `hashicorp/NAME`, in one version. */
export const pluginDir = installed?.pluginDir ?? "";

/** For `scratch(files, providerEnv)`. A plugin directory forbids every download. */
export const providerEnv = installed ? { PRAVO_PLUGIN_DIR: pluginDir } : {};

function binaryOf(name: ProviderName) {
  if (!installed) throw new Error("There are no providers: use providerTest or describeWithProviders.");
  return installed.binaries[name];
}

export function providerBinary(name: ProviderName): string {
  return binaryOf(name).path;
}

export function providerVersion(name: ProviderName): string {
  return binaryOf(name).version;
}

export function installedProvider(name: ProviderName): InstalledProvider {
  const { version, path } = binaryOf(name);
  return { source: parseProviderSource(`hashicorp/${name}`), version, location: { kind: "binary", path } };
}

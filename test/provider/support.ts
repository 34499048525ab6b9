import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { proposeObject } from "../../src/engine/lifecycle/propose.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import type { ObjectValue } from "../../src/model/value.ts";
import type { InstalledProvider, PluginOptions } from "../../src/provider/plugin.ts";
import { createPlugin } from "../../src/provider/plugins.ts";
import type { Provider, RemoteObject } from "../../src/provider/provider.ts";

export function temporaryDirectory(): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "pravo-test-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function localProvider(path: string, version = "dev"): InstalledProvider {
  return { source: parseProviderSource("pravo/test"), version, location: { kind: "binary", path } };
}

/** Runs until the test ends. */
export async function start(installed: InstalledProvider, options: Partial<PluginOptions> = {}) {
  const directory = temporaryDirectory();
  const provider = await createPlugin(installed, { home: directory, cwd: directory, ...options }).start();
  onTestFinished(() => provider.close());
  return provider;
}

export function plan(
  provider: Provider,
  type: string,
  prior: RemoteObject | null,
  configuration: ObjectValue,
) {
  const proposed = proposeObject(
    provider.schema.resources.get(type)!.block,
    prior?.attributes ?? null,
    configuration,
  );
  return provider.plan({ type, prior, proposed, configuration });
}

export async function create(provider: Provider, type: string, configuration: ObjectValue) {
  const { object } = await plan(provider, type, null, configuration);
  return provider.apply({ ...object, type, prior: null, planned: object!.attributes, configuration });
}

/** For a bare gRPC client, which sends and receives bytes. */
export const raw = (bytes: Uint8Array) => Buffer.from(bytes);

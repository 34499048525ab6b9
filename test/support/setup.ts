// Runs once before the tests: builds pravo, and gets real providers through its own installer.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { TestProject } from "vitest/node";
import { messageOf } from "../../src/model/diagnostic.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { CONDA_FORGE, findConda } from "../../src/provider/install/conda.ts";
import { installProviders } from "../../src/provider/install/install.ts";
import { namesIn } from "../../src/provider/install/files.ts";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { SHARED_HOME, unavailable } from "./home.ts";

/** Pinned, because transcripts and schemas in the tests are those of these versions. */
const PROVIDERS = {
  archive: { namespace: "hashicorp", version: "2.8.0" },
  external: { namespace: "hashicorp", version: "2.4.0" },
  local: { namespace: "hashicorp", version: "2.9.0" },
  null: { namespace: "hashicorp", version: "3.3.0" },
  random: { namespace: "hashicorp", version: "3.9.0" },
  restapi: { namespace: "mastercard", version: "3.0.0" },
  time: { namespace: "hashicorp", version: "0.14.0" },
  tls: { namespace: "hashicorp", version: "4.3.0" },
};

export type ProviderName = keyof typeof PROVIDERS;

interface TestProviders {
  pluginDir: string;
  binaries: Record<ProviderName, { version: string; path: string }>;
}

declare module "vitest" {
  export interface ProvidedContext {
    providers: TestProviders | undefined;
  }
}

/** Apart from the home's own store, so that tests see these versions alone whatever else is installed. */
const pluginDir = join(SHARED_HOME, "test", "plugins");

async function install(name: string, namespace: string, version: string, directory: string): Promise<void> {
  mkdirSync(pluginDir, { recursive: true });
  const root = mkdtempSync(`${pluginDir}.`);
  try {
    const source = parseProviderSource(`${namespace}/${name}`);
    const mirror = process.env.PRAVO_PROVIDER_MIRROR || (findConda(process.env) && CONDA_FORGE);
    const options = { root, home: SHARED_HOME, env: process.env, mirror };
    const [{ location }] = await installProviders([{ source, constraints: version }], options);
    if (location.kind !== "binary") throw new Error(`${name} is set in TF_REATTACH_PROVIDERS`);
    const draft = join(root, "package");
    cpSync(location.path, join(draft, basename(location.path)), { dereference: true });
    mkdirSync(dirname(directory), { recursive: true });
    renameSync(draft, directory);
  } catch (error) {
    // Another run may have been quicker.
    if (!existsSync(directory)) throw error;
  } finally {
    rmSync(root, { recursive: true });
  }
}

export async function getProviders(): Promise<TestProviders | undefined> {
  const binaries = [];
  try {
    for (const [name, { namespace, version }] of Object.entries(PROVIDERS)) {
      const directory = join(pluginDir, parseProviderSource(`hashicorp/${name}`), version, THIS_PLATFORM);
      if (!existsSync(directory)) await install(name, namespace, version, directory);
      binaries.push([name, { version, path: join(directory, namesIn(directory)[0]) }]);
    }
  } catch (error) {
    return unavailable("real providers", messageOf(error));
  }
  return { pluginDir, binaries: Object.fromEntries(binaries) };
}

function build(): void {
  execFileSync(process.execPath, [join(import.meta.dirname, "../../scripts/ready.mjs")], {
    stdio: "inherit",
  });
}

export default async function setup(project: TestProject): Promise<void> {
  build();
  project.onTestsRerun(build);
  project.provide("providers", await getProviders());
}

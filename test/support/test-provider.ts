// A real gRPC plugin whose objects are files and which misbehaves on demand. Its types are in provider/.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import type { Scratch } from "./cli.ts";
import { SHARED_HOME } from "./home.ts";
import { Cloud } from "./provider/cloud.ts";

export { Cloud, type Fault } from "./provider/cloud.ts";

/** Bundled, a provider starts several times faster than from its sources. */
export function bundleProvider(name: string, entryPoint: string): string {
  const [{ contents }] = buildSync({
    entryPoints: [entryPoint],
    bundle: true,
    platform: "node",
    minify: true,
    banner: { js: "#!/usr/bin/env node" },
    write: false,
  }).outputFiles;
  const digest = createHash("sha256").update(contents).digest("hex").slice(0, 16);
  // The extension holds even where the home lies inside a package of ES modules.
  const path = join(SHARED_HOME, "test", "bundles", digest, `terraform-provider-${name}.cjs`);
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    const draft = join(dirname(path), `draft-${process.pid}`);
    writeFileSync(draft, contents, { mode: 0o755 });
    renameSync(draft, path);
  }
  return path;
}

export const testProviderPath = bundleProvider("test", join(import.meta.dirname, "provider/main.ts"));

/** A CUE file in which `$test` is the test provider, and `pravo` is imported if the body uses it. */
export function withTestProvider(body: string): string {
  return `package main

import "pravo.dev/providers/pravo/test"
${body.includes("pravo.#") ? 'import "pravo.dev/pravo"' : ""}

$test: test.#Provider & {$path: ${JSON.stringify(testProviderPath)}}
${body}
`;
}

/** Where the provider keeps a root's objects, unless its `directory` says otherwise. */
export function cloudOf(root: Scratch): Cloud {
  return new Cloud(root.path("cloud"));
}

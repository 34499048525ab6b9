import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { scratch } from "../support/cli.ts";
import { providerTest, providerVersion } from "../support/providers.ts";
import { loopback } from "./loopback.ts";

const MAIN = {
  "main.cue": `package main

import "pravo.dev/providers/hashicorp/random"

$random: random.#Provider & {$version: "~> 3.6"}
port: $random.#Resource.random_integer & {min: 1, max: 9}
`,
};

providerTest(
  "init installs from a registry, and a mirror of it serves a machine with no network",
  async () => {
    const server = await loopback();
    const { hash } = await server.publishReal("random");
    const version = providerVersion("random");
    const other = await server.publish("hashicorp/random", version, { platform: "freebsd_arm" });
    const root = scratch(MAIN, server.env);
    expect(await root.ok("init")).toContain(`  random = hashicorp/random v${version}\n`);
    await root.ok("providers lock --platforms freebsd_arm");
    for (const locked of [hash, other.hash, '"~> 3.6"'])
      expect(root.read("pravo.lock.cue")).toContain(locked);
    await root.ok("providers mirror vendor");
    expect(readdirSync(root.path("vendor/registry.opentofu.org/hashicorp/random"))).toContain(
      `terraform-provider-random_${version}_${THIS_PLATFORM}.zip`,
    );

    const offline = scratch({ ...MAIN, "pravo.lock.cue": root.read("pravo.lock.cue") });
    await offline.ok(["init", "--plugin-dir", root.path("vendor")]);
    expect(await offline.ok("plan")).toContain("Plan: 1 to add");
    offline.write({ "../home/.pravo": null });
    expect(await offline.run("plan")).toMatchObject({
      code: 1,
      stderr: `Error: provider hashicorp/random v${version} is not installed\nHint: Run "pravo init".\n`,
    });
  },
);

test("init shows the ways round a registry that it cannot reach", async () => {
  const { env } = await loopback();
  const { code, stderr } = await scratch(MAIN, { ...env, SSL_CERT_FILE: undefined }).run("init");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^Error: cannot reach registry.opentofu.org /m);
  expect(stderr).toMatch(/^ +pravo init --provider-mirror conda-forge /m);
});

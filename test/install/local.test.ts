import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { locateProviders } from "../../src/provider/install/locate.ts";
import { hashContents } from "../../src/provider/install/package.ts";
import { mirrorProviders } from "../../src/provider/install/platforms.ts";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { referenceTofu } from "../support/tools.ts";
import { zipOf } from "./archives.ts";
import { contentOf, project, shelved, SOURCE } from "./project.ts";

vi.mock("../../src/provider/install/package.ts", { spy: true });

const tofu = await referenceTofu();
const VENDOR = { pluginDirs: ["vendor"] };
const RUN_INIT = { hint: 'Run "pravo init".', exitCode: 1 };

async function packed(content, mode = 0o100644) {
  const name = `vendor/${SOURCE}/terraform-provider-thing_1.0.0_${THIS_PLATFORM}.zip`;
  return { [name]: await zipOf({ "terraform-provider-thing": { content, mode } }) };
}

test.skipIf(!tofu)("an unpacked package gets the hash that OpenTofu gives it", async () => {
  const executable = shelved("vendor", "1.0.0");
  const beside = ["docs/a.md", "docs.txt", "Z", "é"].map((name) => [
    executable.replace(/[^/]+$/, name),
    name,
  ]);
  const root = project({
    [executable]: "binary",
    ...Object.fromEntries(beside),
    "main.tf": 'terraform {\n required_providers {\n thing = { source = "acme/thing" }\n }\n}\n',
  });
  const env = { HOME: root.env.HOME, CHECKPOINT_DISABLE: "1" };
  execFileSync(tofu, ["init", "-plugin-dir=vendor"], { cwd: root.dir, env });
  await root.install(VENDOR);
  expect(root.read(".terraform.lock.hcl")).toContain(`"${root.locked().hashes.get(THIS_PLATFORM)}"`);
});

test("later commands find what a plugin directory gave, and do not hash it again", async () => {
  const root = project({ [shelved("vendor", "1.0.0")]: "old", [shelved("vendor", "1.2.0")]: "new" });
  const installed = await root.install(VENDOR);
  expect(installed.location.path).toBe(root.path(shelved("vendor", "1.2.0")));
  expect(hashContents).toHaveBeenCalled();
  hashContents.mockClear();
  expect(await root.locate()).toEqual(installed);
  expect(hashContents).not.toHaveBeenCalled();
});

test("a binary that changes is noticed, even with its size and time put back", async () => {
  const root = project({ [shelved("vendor", "1.0.0")]: "good" });
  const { path } = (await root.install(VENDOR)).location;
  utimesSync(path, 1, 1);
  await root.locate();
  // File times move in steps of a few milliseconds.
  await vi.waitUntil(() => Date.now() > statSync(path).ctimeMs + 20);
  writeFileSync(path, "evil");
  utimesSync(path, 1, 1);
  await expect(root.locate({})).rejects.toMatchObject(RUN_INIT);
  await expect(root.install(VENDOR)).rejects.toThrow("does not match the hash in pravo.lock.cue");
});

test("init mends an altered package in the home, and never locks it", async () => {
  const root = project(await packed("good"));
  const { path } = (await root.install(VENDOR)).location;
  writeFileSync(path, "damaged");
  await expect(root.locate()).rejects.toThrow("does not match the hash in pravo.lock.cue");
  root.write({ "pravo.lock.cue": null });
  await expect(root.install()).rejects.toThrow("was not found");
  expect((await root.install(VENDOR)).location.path).toBe(path);
  expect(contentOf(await root.locate())).toBe("good");
});

test.each([
  ["builds", "second"],
  ["archives of one build", "first"],
])("two %s of one version share a home", async (_, content) => {
  const first = project(await packed("first"));
  const second = project(await packed(content, 0o100755), { PRAVO_HOME: first.options.home });
  await first.install(VENDOR);
  await second.install(VENDOR);
  expect([await first.locate(), await second.locate()].map(contentOf)).toEqual(["first", content]);
});

test("an archive satisfies the hash of its files, but files cannot satisfy the hash of an archive", async () => {
  const files = { [`vendor/${SOURCE}/1.0.0/${THIS_PLATFORM}/terraform-provider-thing`]: "same" };
  const [unpacked, zipped] = [project(files), project(await packed("same"))];
  await Promise.all([unpacked.install(VENDOR), zipped.install(VENDOR)]);
  const lockOf = (root) => ({ "pravo.lock.cue": root.read("pravo.lock.cue") });
  expect(contentOf(await project({ ...(await packed("same")), ...lockOf(unpacked) }).install(VENDOR))).toBe(
    "same",
  );
  await expect(project({ ...files, ...lockOf(zipped) }).install(VENDOR)).rejects.toThrow("cannot vouch for");
});

test.each([
  ["../home/.pravo/providers", {}],
  ["cache", { TF_PLUGIN_CACHE_DIR: "cache" }],
  ["../home/.terraform.d/plugin-cache", {}],
  ["../home/.terraform.d/plugins", {}],
])("a copy in %s is used, also under Terraform's host", async (base, env) => {
  const root = project({ [shelved(base, "1.0.0", "registry.terraform.io/acme/thing")]: "here" }, env);
  expect(await root.install()).toMatchObject({ source: SOURCE, version: "1.0.0" });
  rmSync(`${root.options.home}/receipts`, { recursive: true });
  expect(contentOf(await root.locate())).toBe("here");
});

test("a provider in the active conda environment is used without asking a mirror", async () => {
  const root = project({ [shelved("conda/plugins", "1.0.0")]: "here" }, { PRAVO_PLUGIN_DIR: undefined });
  root.env.CONDA_PREFIX = root.path("conda");
  expect(contentOf(await root.install({ mirror: "https://mirror.test" }))).toBe("here");
  expect(root.progress).toEqual([]);
});

test("a missing platform is added, and other entries stay", async () => {
  const hash = `sha256:${"a".repeat(64)}`;
  const entry = (name) => `providers: "${name}": {version: "1.0.0", hashes: plan9_arm: "${hash}"}\n`;
  const root = project({
    [shelved("vendor", "1.0.0")]: "",
    "pravo.lock.cue": entry(SOURCE) + entry("a.test/b/c"),
  });
  await expect(root.locate()).rejects.toThrow(`has no hash for ${THIS_PLATFORM}`);
  await root.install(VENDOR);
  expect(new Set(root.locked().hashes.keys())).toEqual(new Set(["plan9_arm", THIS_PLATFORM]));
  expect(root.read("pravo.lock.cue")).toContain('providers: "a.test/b/c"');
});

test("all that cannot be used is one error that says to run init", async () => {
  const root = project({ [shelved("vendor", "1.0.0")]: "" });
  await root.install(VENDOR);
  const wanted = [{ source: SOURCE, constraints: ">= 2" }, { source: parseProviderSource("acme/other") }];
  await expect(locateProviders(wanted, root.options)).rejects.toMatchObject({
    ...RUN_INIT,
    message: `2 providers cannot be used:
  - acme/thing is locked at v1.0.0, which does not fit ">= 2"
  - acme/other is not installed: pravo.lock.cue selects no version of it`,
  });
  root.write({ vendor: null });
  await expect(root.locate()).rejects.toMatchObject({
    ...RUN_INIT,
    message: "provider acme/thing v1.0.0 is not installed",
  });
});

test("a plugin directory that is missing, or lacks the provider, is named", async () => {
  const root = project({ "vendor/README": "" });
  await expect(root.install({ pluginDirs: ["nowhere"] })).rejects.toThrow(
    `${root.path("nowhere")} does not exist`,
  );
  await expect(root.install(VENDOR)).rejects.toMatchObject({
    message: `provider acme/thing for ${THIS_PLATFORM} was not found in ${root.path("vendor")}`,
    hint: expect.stringContaining("forbids downloads"),
  });
});

test("a home that cannot be made is an error for the user", async () => {
  const root = project({ ...(await packed("")), file: "" });
  await expect(root.install({ ...VENDOR, home: root.path("file") })).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining("cannot install the providers: "),
  });
});

test("unpacked packages are mirrored unpacked, any number of times", async () => {
  const root = project({ [shelved("vendor", "1.0.0")]: "binary" });
  for (const target of ["copy", "copy", "vendor"]) {
    await mirrorProviders([{ source: SOURCE }], target, { ...root.options, ...VENDOR });
    expect(root.read(shelved(target, "1.0.0"))).toBe("binary");
  }
});

describe("a provider under development", () => {
  test("is a $path to a file or its directory, and is not locked", async () => {
    const root = project({ "bin/terraform-provider-thing.exe": "built", "other/README": "" });
    const path = root.path("bin/terraform-provider-thing.exe");
    const expected = { source: SOURCE, version: "dev", location: { kind: "binary", path } };
    expect([await root.install({ path }), await root.locate({ path: root.path("bin") })]).toEqual([
      expected,
      expected,
    ]);
    expect(root.exists("pravo.lock.cue")).toBe(false);
    await expect(root.locate({ path: root.path("other") })).rejects.toThrow(
      "holds no file named terraform-provider-thing",
    );
    await expect(root.install({ path: root.path("gone") })).rejects.toThrow("does not exist");
  });

  const running = { Protocol: "grpc", ProtocolVersion: 6, Addr: { Network: "unix", String: "plugin.sock" } };

  test.each(["acme/thing", "registry.terraform.io/Acme/thing"])(
    "is reattached as %s, ahead of $path",
    async (key) => {
      const root = project({}, { TF_REATTACH_PROVIDERS: JSON.stringify({ other: {}, [key]: running }) });
      const { location } = await root.locate({ path: root.path("gone") });
      expect(location).toEqual({ kind: "reattach", protocol: 6, network: "unix", address: "plugin.sock" });
    },
  );

  test.each([
    ["{", "is not a JSON object"],
    ['{"a b": {}}', 'names "a b"'],
    [JSON.stringify({ [SOURCE]: { ...running, ProtocolVersion: 4 } }), "a protocol other than 5 or 6"],
    [JSON.stringify({ [SOURCE]: { ...running, Addr: null } }), "no unix or tcp address"],
  ])("is not reattached by %s", async (TF_REATTACH_PROVIDERS, message) => {
    await expect(project({}, { TF_REATTACH_PROVIDERS }).locate()).rejects.toThrow(message);
  });
});

// The tests' own providers come through the real program. This one fails on demand, and answers as conda does.
describe("conda-forge", () => {
  const CONDA = `#!${process.execPath}
const { mkdirSync, writeFileSync } = require("node:fs");
const words = process.argv.slice(2);
const fail = (answer) => (console.log(JSON.stringify(answer)), process.exit(1));
if (process.env.FAILURE) fail(JSON.parse(process.env.FAILURE));
if (!words.some((word) => word.startsWith("terraform-provider-thing"))) fail({ exception_name: "PackagesNotFoundError" });
if (words[0] === "search") {
  console.log(JSON.stringify({ [words[1]]: ["1.9.0", "1.10.0", "2.0.0"].map((version) => ({ version })) }));
} else {
  const bin = words[words.indexOf("--prefix") + 1] + "/bin";
  mkdirSync(bin, { recursive: true });
  writeFileSync(bin + "/terraform-provider-thing_x4", words.join(" "));
}`;

  function withConda(env?, source?) {
    const root = project(
      { "bin/conda": CONDA },
      { PRAVO_PLUGIN_DIR: undefined, PRAVO_PROVIDER_MIRROR: "conda-forge", ...env },
      source,
    );
    chmodSync(root.path("bin/conda"), 0o755);
    root.env.PATH = root.path("bin");
    return root;
  }

  test("gives the newest version that fits, from that channel alone", async () => {
    const command = contentOf(await withConda().install({ constraints: "< 2" }));
    expect(command).toContain("terraform-provider-thing==1.10.0 --override-channels --channel conda-forge");
  });

  test("says when it lacks a provider, cannot be reached or has no client", async () => {
    await expect(withConda({}, parseProviderSource("acme/other")).install()).rejects.toThrow(
      "was not found in conda-forge",
    );
    const log_history = ["warning", "critical"].map((level) => ({ level, message: `${level} fault` }));
    for (const answer of [{ message: "critical fault" }, { log_history }]) {
      const offline = withConda({ FAILURE: JSON.stringify(answer) });
      await expect(offline.install()).rejects.toThrow("conda failed:\n  critical fault");
    }
    const bare = withConda();
    bare.write({ bin: null });
    await expect(bare.install()).rejects.toThrow("needs micromamba, mamba or conda on the PATH");
  });
});

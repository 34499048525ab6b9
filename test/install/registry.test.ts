import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { lockProviders, mirrorProviders } from "../../src/provider/install/platforms.ts";
import { proxyFor } from "../../src/model/proxy.ts";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { createPlugin } from "../../src/provider/plugins.ts";
import { providerTest, providerVersion } from "../support/providers.ts";
import { overwritten, zipOf } from "./archives.ts";
import { keysOf, loopback, publisher, sha256, signatureOf, signingKey } from "./loopback.ts";
import { contentOf, project, SOURCE } from "./project.ts";

const EXECUTABLE = "terraform-provider-thing";
const MIRROR = "https://mirror.test/mirror";

async function setUp(options?, env?, source?) {
  const server = await loopback();
  const release = await server.publish("acme/thing", "1.0.0", options);
  return { server, release, root: project({}, { ...server.env, ...env }, source) };
}

async function expectNothingInstalled(root, message, options?) {
  await expect(root.install(options)).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining(message),
  });
  expect(existsSync(`${root.options.home}/providers`)).toBe(false);
  expect(readdirSync(`${root.options.home}/tmp`)).toEqual([]);
}

providerTest(
  "a real provider is downloaded, verified and locked, runs, and then needs no network",
  async () => {
    const server = await loopback();
    const { hash, zip } = await server.publishReal("null");
    const root = project({}, server.env, parseProviderSource("hashicorp/null"));
    const installed = await root.install();
    expect(root.locked()).toEqual({
      version: providerVersion("null"),
      hashes: new Map([[THIS_PLATFORM, hash]]),
    });
    expect(root.progress[0].message).toContain(`signed by key ${publisher.getKeyID().toHex().toUpperCase()}`);
    expect(root.progress.at(-1)).toMatchObject({
      kind: "download",
      from: "downloads.test",
      received: zip.length,
    });
    const schema = await createPlugin(installed, { home: root.options.home, cwd: root.dir }).schema();
    expect(schema.resources.names()).toEqual(["null_resource"]);
    server.tunnels.length = 0;
    expect([await root.install(), await root.locate()]).toEqual([installed, installed]);
    expect(server.tunnels).toEqual([]);
  },
);

test("the newest usable version is chosen, and stays while it fits", async () => {
  const { server, root } = await setUp();
  await server.publish("acme/thing", "2.0.0", { platform: "plan9_arm" });
  await server.publish("acme/thing", "3.0.0", { protocols: ["7.0"] });
  await server.publish("acme/thing", "4.0.0-rc1");
  expect((await root.install()).version).toBe("1.0.0");
  await server.publish("acme/thing", "1.10.0");
  await server.publish("acme/thing", "1.9.0");
  expect((await root.install({ constraints: "~> 1.0" })).version).toBe("1.0.0");
  expect(root.locked().constraints).toBe("~> 1.0");
  expect((await root.install({ constraints: "~> 1.9.0" })).version).toBe("1.9.0");
  expect(contentOf(await root.install({ upgrade: true }))).toBe(`1.10.0 ${THIS_PLATFORM}`);
  await expect(root.install({ constraints: "> 5" })).rejects.toMatchObject({
    message: 'no version of provider acme/thing in registry.opentofu.org fits "> 5"',
    hint: expect.stringContaining("1.10.0, 1.9.0, 1.0.0"),
  });
  expect(root.locked().version).toBe("1.10.0");
});

test("an unknown provider, and a host that is no registry, are told apart", async () => {
  const { server, root } = await setUp({}, {}, parseProviderSource("acme/thnig"));
  await expect(root.install()).rejects.toThrow(
    `acme/thnig for ${THIS_PLATFORM} was not found in registry.opentofu.org`,
  );
  server.routes.set("/.well-known/terraform.json", { "modules.v1": "/m/" });
  await expect(root.install()).rejects.toThrow("registry.opentofu.org is not a provider registry");
  server.routes.set("/.well-known/terraform.json", "<html>");
  await expect(root.install()).rejects.toThrow("did not answer with JSON");
});

describe("nothing is installed", () => {
  const forged = Buffer.from("forged");
  const DAMAGE = {
    "the download has the checksum": ({ routes }, { path }) => routes.set(path, forged),
    "its list of checksums does not give": ({ routes }, { path, listing }) => {
      routes.set(path, forged);
      listing.shasum = sha256(forged);
    },
    "the signature of its checksums is not valid": ({ routes }, { path, listing, sums }) => {
      routes.set(path, forged).set(`${path}.sums`, sums.replace(listing.shasum, sha256(forged)));
      listing.shasum = sha256(forged);
    },
    "none of the keys that the registry lists": async ({ routes }, { path, sums }) =>
      routes.set(`${path}.sig`, await signatureOf(sums, await signingKey())),
    "is revoked": async (_, { listing }) => (listing.signing_keys = keysOf(await publisher.revoke())),
    ".sig answered with HTTP status 404": ({ routes }, { path }) => routes.delete(`${path}.sig`),
    "the registry gives no shasums_url": (_, { listing }) => delete listing.shasums_url,
    "is not an https URL": (_, { listing }) => (listing.download_url = "http://downloads.test/a.zip"),
    "which is not https": ({ routes }, { path }) =>
      routes.set(path, (response) =>
        response.writeHead(302, { location: "http://downloads.test/a.zip" }).end(),
      ),
    "redirects more than": ({ routes }, { path }) =>
      routes.set(path, (response) => response.writeHead(302, { location: path }).end()),
    "broke off": ({ routes }, { path }) =>
      routes.set(path, (response) =>
        response.writeHead(200, { "content-length": 99 }).write("PK", () => response.destroy()),
      ),
  };

  test.each(Object.entries(DAMAGE))("when the error is: %s", async (message, damage) => {
    const { server, release, root } = await setUp();
    await damage(server, release);
    await expectNothingInstalled(root, message);
    expect(root.exists("pravo.lock.cue")).toBe(false);
  });

  test.each([
    [
      "invalid relative path",
      async () => overwritten(await zipOf({ [EXECUTABLE]: "", "up/x": "" }), "up/x", "../x"),
    ],
    ["absolute path", async () => overwritten(await zipOf({ [EXECUTABLE]: "", "_x/y": "" }), "_x/y", "/x/y")],
    ...["../other", "a/../../other", "/other", "..\\other"].map((content) => [
      "is a symbolic link that leads out of the package",
      () => zipOf({ [EXECUTABLE]: "", link: { content, mode: 0o120777 } }),
    ]),
    [
      "is damaged",
      async () => overwritten(await zipOf({ [EXECUTABLE]: "mark".padEnd(1 << 20) }), "mark", "dent"),
    ],
    [`holds no file named ${EXECUTABLE}`, () => zipOf({ [`${EXECUTABLE}y`]: "" })],
    ["cannot unpack provider acme/thing v1.0.0", async () => forged],
  ])("from a signed archive with the fault: %s", async (message, make) => {
    await expectNothingInstalled((await setUp({ zip: await make() })).root, message);
  });

  test("when a release was replaced after it was locked", async () => {
    const { server, root } = await setUp();
    await root.install();
    await server.publish("acme/thing", "1.0.0", { zip: await zipOf({ [EXECUTABLE]: "replaced" }) });
    const colleague = project({ "pravo.lock.cue": root.read("pravo.lock.cue") }, server.env);
    await expectNothingInstalled(colleague, "does not match the hash in pravo.lock.cue");
    expect(colleague.read("pravo.lock.cue")).toBe(root.read("pravo.lock.cue"));
  });
});

test("a release without keys passes with a warning, from the default registry alone", async () => {
  const { server, release, root } = await setUp();
  release.listing.signing_keys = keysOf();
  const refusal = "the registry lists no key to check its signature with";
  await expectNothingInstalled(
    project({}, server.env, parseProviderSource("registry.test/acme/thing")),
    refusal,
  );
  await expectNothingInstalled(
    project({}, { ...server.env, OPENTOFU_ENFORCE_GPG_VALIDATION: "true" }),
    refusal,
  );
  await root.install();
  expect(root.warnings()).toEqual([expect.stringContaining("its signature was not checked")]);
});

test("an expired key warns, and still has to have signed the checksums", async () => {
  const { server, release, root } = await setUp();
  const date = new Date("2020-01-01");
  const key = await signingKey({ date, keyExpirationTime: 3600, subkeys: [{ sign: true }] });
  release.listing.signing_keys = keysOf(publisher, key);
  server.routes.set(`${release.path}.sig`, await signatureOf("something else", key, { date }));
  await expectNothingInstalled(root, "the signature of its checksums is not valid");
  server.routes.set(`${release.path}.sig`, await signatureOf(release.sums, key, { date }));
  await expectNothingInstalled(
    project({}, { ...server.env, OPENTOFU_ENFORCE_GPG_EXPIRATION: "true" }),
    "has expired",
  );
  await root.install();
  expect(root.warnings()).toEqual([expect.stringContaining("which has expired")]);
});

test("a token goes to the registry's own answers, and not to files or after a redirect", async () => {
  const source = parseProviderSource("registry.test/acme/thing");
  const { server, root } = await setUp({}, { TF_TOKEN_registry_test: "secret" }, source);
  server.routes.set("/moved", server.routes.get("/v1/acme/thing/versions"));
  server.routes.set("/v1/acme/thing/versions", (response) =>
    response.writeHead(307, { location: "https://downloads.test/moved" }).end(),
  );
  await root.install();
  expect(
    server.requests.filter(({ authorization }) => authorization === "Bearer secret").map(({ path }) => path),
  ).toEqual([
    "/.well-known/terraform.json",
    "/v1/acme/thing/versions",
    `/v1/acme/thing/1.0.0/download/${THIS_PLATFORM.replace("_", "/")}`,
  ]);
  server.routes.set("/v1/acme/thing/versions", (response) => response.writeHead(401).end());
  await expect(root.install({ upgrade: true })).rejects.toMatchObject({
    hint: expect.stringContaining("TF_TOKEN_registry_test"),
  });
});

test("a passing server error is retried", async () => {
  const { server, release, root } = await setUp();
  server.routes.set(release.path, (response) => {
    server.routes.set(release.path, release.zip);
    response.writeHead(503).end();
  });
  expect(statSync((await root.install()).location.path).mode & 0o100).toBe(0o100);
});

test("an unreachable registry gives commands to paste, unless a version is already here", async () => {
  const { server, root } = await setUp();
  const untrusting = { env: { ...root.env, SSL_CERT_FILE: undefined } };
  await expect(root.install(untrusting)).rejects.toMatchObject({
    message: expect.stringMatching(/^cannot reach registry.opentofu.org through the proxy .*certificate/),
    hint: expect.stringMatching(/pravo init --provider-mirror conda-forge[^]*pravo init --plugin-dir/),
  });
  expect(server.requests).toEqual([]);
  await root.install();
  root.write({ "pravo.lock.cue": null });
  expect((await root.install(untrusting)).version).toBe("1.0.0");
  expect(root.warnings()).toEqual([expect.stringContaining("cannot be reached; using acme/thing v1.0.0")]);
  await expect(root.install({ ...untrusting, upgrade: true })).rejects.toThrow("cannot reach");
});

test("NO_PROXY takes a host past the proxy", async () => {
  const server = await loopback();
  await server.publish("acme/thing", "1.0.0");
  const source = parseProviderSource(`127.0.0.1:${server.port}/acme/thing`);
  await project({}, { ...server.env, NO_PROXY: "127.0.0.0/8" }, source).install();
  expect(server.tunnels).toEqual(["downloads.test:443"]);
});

test.each([
  ["", false],
  ["*", true],
  ["other.test, B.test", true],
  [".b.test", true],
  ["*.b.test", true],
  ["a.b.test:443", true],
  ["a.b.test:8443", false],
  ["st", false],
  ["10.0.0.0/8,10.0.0.0/99", false],
])("no_proxy=%j exempts a.b.test: %s", (no_proxy, exempt) => {
  const proxy = proxyFor(new URL("https://a.b.test/"), { https_proxy: "proxy.test:3128", no_proxy });
  expect(proxy).toBe(exempt ? undefined : "http://proxy.test:3128");
});

describe("a network mirror", () => {
  test("replaces the registry, changes no address and has no fallback", async () => {
    const { server, release, root } = await setUp({}, { PRAVO_PROVIDER_MIRROR: MIRROR });
    await server.publish("acme/thing", "2.0.0", { platform: "plan9_arm" });
    expect(await root.install()).toMatchObject({ source: SOURCE, version: "1.0.0" });
    expect(root.locked().hashes.get(THIS_PLATFORM)).toBe(release.hash);
    await expect(project({}, server.env).install({ mirror: "https://mirror.test/empty/" })).rejects.toThrow(
      "was not found in https://mirror.test/empty/",
    );
    expect(server.tunnels).not.toContain("registry.opentofu.org:443");
  });

  test("is held to the hashes that it lists, and to https", async () => {
    const { release, root } = await setUp();
    release.archive.hashes = [`h1:${"A".repeat(43)}=`];
    await expectNothingInstalled(root, "does not match the hash that its mirror lists", { mirror: MIRROR });
    await expectNothingInstalled(root, "is neither an https URL nor conda-forge", {
      mirror: "http://mirror.test",
    });
  });
});

test("locking other platforms takes the signed checksums and downloads no archive", async () => {
  const { server, release, root } = await setUp({ platform: "linux_arm64" });
  await server.publish("acme/thing", "1.0.0");
  const mac = await server.publish("acme/thing", "1.0.0", { platform: "darwin_arm64" });
  const lock = (platforms?) => lockProviders([{ source: SOURCE }], { ...root.options, platforms });
  await lock(["darwin_arm64", "linux_arm64"]);
  expect(Object.fromEntries(root.locked().hashes)).toEqual({
    darwin_arm64: mac.hash,
    linux_arm64: release.hash,
  });
  expect(server.tunnels).not.toContain("downloads.test:443");
  await expect(lock(["plan9_arm"])).rejects.toThrow("for plan9_arm was not found");
  await expect(lock(["../x"])).rejects.toThrow("is not a platform");
  await lock();
  expect(root.warnings().join()).toMatch(/_amd64 was not found/);
  root.edit("pravo.lock.cue", mac.hash, `sha256:${"1".repeat(64)}`);
  await expect(lock()).rejects.toThrow("for darwin_arm64 does not match the hash");
});

test("a mirrored directory serves the same lock file, as a plugin directory and over https", async () => {
  const { server, root } = await setUp();
  await root.install();
  await server.publish("acme/thing", "1.1.0");
  await mirrorProviders([{ source: SOURCE }], "vendor", root.options);
  for (const name of readdirSync(root.path(`vendor/${SOURCE}`))) {
    server.routes.set(`/vendor/${SOURCE}/${name}`, readFileSync(root.path(`vendor/${SOURCE}/${name}`)));
  }
  server.tunnels.length = 0;
  for (const options of [{ pluginDirs: [root.path("vendor")] }, { mirror: "https://mirror.test/vendor" }]) {
    const offline = project({}, server.env);
    expect(contentOf(await offline.install(options))).toBe(`1.0.0 ${THIS_PLATFORM}`);
    expect(offline.read("pravo.lock.cue")).toBe(root.read("pravo.lock.cue"));
  }
  expect(new Set(server.tunnels)).toEqual(new Set(["mirror.test:443"]));
});

test("runs that install into one home at once all get the whole package", async () => {
  const { server, root } = await setUp();
  const roots = Array.from({ length: 5 }, () =>
    project({}, { ...server.env, PRAVO_HOME: root.options.home }),
  );
  const installed = await Promise.all(roots.map((each) => each.install()));
  expect(new Set(installed.map(({ location }) => location.path)).size).toBe(1);
  for (const each of roots) expect(contentOf(await each.locate())).toBe(`1.0.0 ${THIS_PLATFORM}`);
});

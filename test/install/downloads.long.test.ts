// Registries, networks and archives that are less than tidy, through the command.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { THIS_PLATFORM } from "../../src/provider/install/release.ts";
import { scratch } from "../support/cli.ts";
import { TofuRoot } from "../support/tofu.ts";
import { referenceTofu } from "../support/tools.ts";
import { overwritten } from "./archives.ts";
import { loopback, sha256 } from "./loopback.ts";
import { packageOf, rootWanting } from "./thing.ts";

const zip = await packageOf();
const tofu = await referenceTofu();

const DROPS = {
  "before the answer": (response) => response.destroy(),
  "half-way": (response) =>
    response.writeHead(200, { "content-length": 99_999 }).write("{", () => response.destroy()),
};

test.each(Object.entries(DROPS))("each request is made again if its connection drops %s", async (_, drop) => {
  const server = await loopback();
  const { hash } = await server.publish("acme/thing", "1.0.0", { zip });
  const { routes } = server;
  for (const [path, answer] of [...routes].filter(([path]) => !path.startsWith("/mirror/"))) {
    routes.set(path, (response) => {
      routes.set(path, answer);
      drop(response);
    });
  }
  const root = rootWanting(server.env);
  await root.ok("init");
  expect(root.read("pravo.lock.cue")).toContain(hash);
  expect([...routes.values()].filter((route) => typeof route === "function")).toEqual([]);
});

test("a registry may have a port, and a token for that port alone", async () => {
  const server = await loopback();
  await server.publish("acme/thing", "1.0.0", { zip });
  const env = { ...server.env, NO_PROXY: "localhost", TF_TOKEN_localhost: "other" };
  const root = rootWanting(env, `localhost_${server.port}`);
  await root.ok("init");
  expect(root.read("pravo.lock.cue")).toContain(`"localhost:${server.port}/acme/thing"`);
  expect(await root.ok("apply --auto-approve")).toContain("1 added");
  expect(server.requests.flatMap(({ authorization }) => authorization ?? [])).toEqual([]);
  for (const separator of ":_") {
    server.requests.length = 0;
    await root.ok("init --upgrade", { env: { [`TF_TOKEN_localhost${separator}${server.port}`]: "own" } });
    expect(server.requests[0].authorization).toBe("Bearer own");
  }
});

test("a colon before the port is answered with the way to write it", async () => {
  const { code, stderr } = await rootWanting({}, "localhost:8443").run("init");
  expect([code, stderr]).toEqual([6, expect.stringContaining("Write the host as localhost_8443.")]);
});

test.each([
  ["localhost", "TF_TOKEN_LOCALHOST"],
  ["my-corp.test", "TF_TOKEN_MY__CORP_TEST"],
  ["my-corp.test", "TF_TOKEN_My-Corp.test"],
])("%s gets the token in %s", async (host, variable) => {
  const server = await loopback();
  await rootWanting({ ...server.env, [variable]: "secret" }, host).run("init");
  expect(server.requests.map(({ authorization }) => authorization)).toEqual([
    "Bearer secret",
    "Bearer secret",
  ]);
});

test.skipIf(!tofu)(
  "an archive with links and a repeated entry unpacks to what tofu makes of it",
  async () => {
    const link = (content: string) => ({ content, mode: 0o120777 });
    const entries = {
      "NOTICE-a": "first",
      "NOTICE-b": "last",
      "docs/NOTICE": link("../NOTICE-a"),
      here: link("."),
    };
    const untidy = overwritten(await packageOf(entries), "NOTICE-b", "NOTICE-a");
    const server = await loopback();
    await server.publish("acme/thing", "1.0.0", { zip: untidy });
    const root = rootWanting(server.env);
    await root.ok("init");
    const unpacked = `${root.env.PRAVO_HOME}/providers/registry.test/acme/thing/1.0.0/${THIS_PLATFORM}`;
    expect(readFileSync(`${unpacked}/NOTICE-a`, "utf8")).toBe("last");
    await root.ok("providers mirror vendor");
    const listed = JSON.parse(root.read("vendor/registry.test/acme/thing/1.0.0.json")).archives[
      THIS_PLATFORM
    ];

    const hcl = 'terraform {\nrequired_providers {\nthing = { source = "registry.test/acme/thing" }\n}\n}\n';
    const other = new TofuRoot({ program: tofu, pluginDir: root.path("vendor") }, { "main.tf": hcl });
    onTestFinished(() => other.dispose());
    await other.tofuInit();
    expect(other.read(".terraform.lock.hcl")).toContain(listed.hashes.find((hash) => hash.startsWith("h1:")));
  },
);

test("the download of a digest starts again too", async () => {
  const server = await loopback();
  server.routes.set("/file", (response) => {
    server.routes.set("/file", "whole");
    DROPS["half-way"](response);
  });
  const main = `package main
import "pravo.dev/pravo"
file: pravo.#Digest & {url: "https://downloads.test/file"}
hex: pravo.#Output & {value: file.hex}
`;
  const root = scratch({ "main.cue": main }, server.env);
  await root.ok("init");
  expect(await root.ok("plan")).toContain(sha256("whole"));
});

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { zipOf } from "../install/archives.ts";
import { scratch } from "../support/cli.ts";

test("a resource changes when the content behind its digests does", async () => {
  const zip = await zipOf({ "lib/a.js": "remote" });
  const server = createServer((_, response) => response.end(zip)).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const root = scratch({
    "site/index.html": "one",
    "main.cue": `package main

import "pravo.dev/pravo"

site: pravo.#Digest & {files: ["site/*.html"], algorithm: "md5"}
code: pravo.#Digest & {url: "http://127.0.0.1:${server.address().port}/code.zip", files: ["**/*.js"]}
release: pravo.#Value & {input: [site.hex, code.base64]}
hashes: pravo.#Output & {value: release.output}
`,
  });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  expect((await root.json("output")).hashes).toEqual([
    createHash("md5").update("one").digest("hex"),
    createHash("sha256").update("remote").digest("base64"),
  ]);
  expect((await root.run("plan --detailed-exitcode")).code).toBe(0);
  root.write({ "site/index.html": "two" });
  expect(await root.ok("plan")).toContain("1 to change");
  root.write({ site: null });
  expect(await root.run("plan")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('site: "site/*.html" matches no file'),
  });
});

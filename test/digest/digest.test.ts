import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { linkSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { computeDigest } from "../../src/engine/digest/digest.ts";
import { zipOf } from "../install/archives.ts";
import { scratch } from "../support/cli.ts";
import { referenceTofu } from "../support/tools.ts";

const tofu = await referenceTofu();

const TREE = {
  "src/b.js": "b",
  "src/a.js": "a",
  "src/Z.js": "Z",
  "src/.env": "e",
  "src/lib/c.ts": "c",
  "src/[id].js": "i",
};

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

async function digest(root, fields, signal?) {
  const options = { root: root.dir, home: root.env.PRAVO_HOME, env: {}, signal };
  return Object.fromEntries(await computeDigest(new Map(Object.entries(fields)), options));
}

function tarOf(root, ...names) {
  return execFileSync("tar", ["-cf", "-", ...names], {
    cwd: root.dir,
    env: { ...process.env, COPYFILE_DISABLE: "1" },
  });
}

async function serve(respond) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

test.skipIf(!tofu)("one file hashes as OpenTofu's file functions do", async () => {
  const root = scratch({
    "f.bin": Buffer.from(Array.from({ length: 3_000_000 }, (_, index) => index % 251)),
  });
  const functions = ["filesha512", "filebase64sha256", "filesha1", "filemd5"];
  const input = `join(" ", [${functions.map((name) => `${name}("f.bin")`).join(", ")}])`;
  const env = { HOME: root.env.HOME, CHECKPOINT_DISABLE: "1" };
  const expected = JSON.parse(
    execFileSync(tofu, ["console"], { cwd: root.dir, input, env, encoding: "utf8" }),
  );
  const of = (algorithm) => digest(root, { files: ["f.bin"], algorithm });
  const found = [
    (await of("sha512")).hex,
    (await of(null)).base64,
    (await of("sha1")).hex,
    (await of("md5")).hex,
  ];
  expect(found.join(" ")).toBe(expected);
});

describe.each(["disk", "zip", "tar", "tar.gz"])("files in a %s", (kind) => {
  async function hexOf(fields) {
    const root = scratch(TREE);
    if (kind === "disk") return (await digest(root, fields)).hex;
    const tar = tarOf(root, "./src");
    root.write({ src: null, bundle: { zip: await zipOf(TREE), tar, "tar.gz": gzipSync(tar) }[kind] });
    return (await digest(root, { ...fields, archive: "bundle" })).hex;
  }

  test.each([
    [["src/b.js", "./src/a.js", "src/b.js"], "bab"],
    [["src/"], "eZiabc"],
    [["src/*.js"], "Ziab"],
    [["**/*.{ts,env}", "src/lib"], "ecc"],
    [["src/[id].js"], "i"],
  ])("%j are hashed in the order %s", async (files, bytes) => {
    expect(await hexOf({ files })).toBe(sha256(bytes));
  });

  test("names adds each path and length", async () => {
    const expected = sha256(["src/lib/c.ts", "1", "csrc/a.js", "1", "a"].join("\0"));
    expect(await hexOf({ files: ["./src/lib/", "./src/a.*"], names: true })).toBe(expected);
  });

  test.each(["src/*.go", "src/missing.js", "src/li"])(
    "%s matches nothing, which is an error",
    async (pattern) => {
      await expect(hexOf({ files: ["src/a.js", pattern] })).rejects.toThrow(
        `"${pattern}" matches no file in`,
      );
    },
  );
});

test("path is relative to the root: the file, the archive, or the directory that holds them all", async () => {
  const root = scratch({ ...TREE, top: "t", "out/app.zip": await zipOf(TREE) });
  expect((await digest(root, { files: ["./src/../src/a.js"] })).path).toBe("src/a.js");
  expect((await digest(root, { files: ["src/lib", "src/a.js"] })).path).toBe("src");
  expect((await digest(root, { files: ["src", "top"] })).path).toBe(".");
  expect(await digest(root, { archive: "./out/app.zip" })).toMatchObject({
    path: "out/app.zip",
    hex: sha256("eZiabc"),
  });
});

test("links in a tar count: a hard link as its content, a symbolic one as its target", async () => {
  const root = scratch({ a: "content" });
  linkSync(root.path("a"), root.path("b"));
  symlinkSync("elsewhere", root.path("c"));
  root.write({ "x.tar": tarOf(root, "a", "b", "c") });
  expect((await digest(root, { archive: "x.tar", files: ["b", "c"] })).hex).toBe(sha256("contentelsewhere"));
  expect(readdirSync(`${root.env.PRAVO_HOME}/tmp`)).toEqual([]);
});

test("a damaged or missing archive is an error that names it", async () => {
  const root = scratch({ big: "x".repeat(5000) });
  const tar = tarOf(root, "big");
  const damaged = [
    tar.subarray(0, 2000),
    gzipSync(tar).subarray(0, 60),
    (await zipOf(TREE)).subarray(0, 90),
    "text",
  ];
  for (const bytes of damaged) {
    root.write({ bad: bytes });
    await expect(digest(root, { archive: "bad" })).rejects.toThrow("cannot read bad as a tar, tar.gz or zip");
  }
  await expect(digest(root, { archive: "none.zip" })).rejects.toThrow("there is no archive");
});

test("a url is downloaded each time, to a path that is the same in every root", async () => {
  let body = await zipOf(TREE);
  const base = await serve((request, response) =>
    request.url === "/v1/app.zip" ? response.writeHead(302, { location: "/blob" }).end() : response.end(body),
  );
  const [one, two, url] = [scratch(), scratch(), `${base}/v1/app.zip`];
  const whole = await digest(one, { url });
  expect(whole).toMatchObject({
    hex: sha256(body),
    path: `.pravo/downloads/${sha256(body).slice(0, 32)}/app.zip`,
  });
  expect(await digest(two, { url, files: ["src/a.js"] })).toMatchObject({
    hex: sha256("a"),
    path: `.pravo/downloads/${sha256("a").slice(0, 32)}/app.zip`,
  });
  body = Buffer.from("new");
  expect(one.read((await digest(one, { url })).path)).toBe("new");
  expect(await digest(one, { files: [whole.path] })).toEqual(whole);
});

test("a failed download says why, keeps the query to itself and leaves no file", async () => {
  const base = await serve((request, response) => {
    if (request.url.startsWith("/gone")) response.writeHead(404).end();
    else response.writeHead(200, { "content-length": 100 }).write("half", () => response.destroy());
  });
  const root = scratch();
  await expect(digest(root, { url: `${base}/gone?token=s` })).rejects.toThrow(
    `${base}/gone answered with HTTP status 404`,
  );
  await expect(digest(root, { url: `${base}/cut?token=s` })).rejects.toThrow(
    `the download of ${base}/cut broke off`,
  );
  expect(readdirSync(root.path(".pravo/downloads"))).toEqual([".gitignore"]);
});

test("a signal ends a download that hangs", async () => {
  const stop = new AbortController();
  const url = await serve(() => stop.abort(new Error("interrupted")));
  await expect(digest(scratch(), { url }, stop.signal)).rejects.toThrow("interrupted");
});

test.each([
  [{}, "there is nothing to hash"],
  [{ files: [""] }, "files must be a list"],
  [{ files: ["a"], algorithm: "crc32" }, "algorithm must be one of"],
  [{ url: "file:///a" }, "url must be an http or https URL"],
  [{ url: "http://127.0.0.1/a", archive: "a" }, "archive and url exclude each other"],
])("%j is a mistake in the specification", async (fields, message) => {
  await expect(digest(scratch(), fields)).rejects.toMatchObject({
    exitCode: 6,
    message: expect.stringContaining(message),
  });
});

// Secrets that no schema marks: a provider's credentials, and what a data source reads back.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { isCredential } from "../../src/model/credentials.ts";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerEnv, providerTest } from "../support/providers.ts";
import { withTestProvider } from "../support/test-provider.ts";
import { witness } from "./witness.ts";

const [FIRST, SECOND, THIRD] = ["plum-Tree-4471x", "pear-Bush-9020y", "lime-Vine-3318z"];

describe("a credential in a setting that the schema does not mark", () => {
  test.each([
    [["secret_key"], "x", true],
    [["access_key"], "x", true],
    [["headers", "X-Api-Key"], "x", true],
    [["exec", 0, "args", 1], "x", true],
    [["clientSecret"], "x", true],
    [["uri"], "postgres://app:x@db/app", true],
    [["uri"], "host=db password=x", true],
    [["uri"], "https://db/@app", false],
    [["region"], "eu-west-1", false],
    [["shared_credentials_files", 0], "/home/ana/keys", false],
    [["endpoints", 0, "secretsmanager"], "http://localhost", false],
    [["kms_key_id"], "x", false],
    [["token"], "", false],
  ])("%j with %j is one: %s", (path, text, expected) => {
    expect(isCredential(path, text)).toBe(expected);
  });

  providerTest("is neither stored nor printed, and the other settings are", async () => {
    const root = scratch(
      {
        "main.cue": `package main
import ("encoding/json", "pravo.dev/pravo", "pravo.dev/providers/hashicorp/restapi")
_password: string @tag(password)
_port: string @tag(port)
more: pravo.#Env & {name: "HEADERS"}
token: pravo.#Env & {name: "TOKEN"}
$a: restapi.#Provider & {uri: "http://app:\\(_password)@127.0.0.1:1", headers: Authorization: "Bearer \\(token.value)"}
$b: restapi.#Provider & {uri: "http://127.0.0.1:\\(_port)", headers: json.Unmarshal(more.value)}
a: $a.#Resource.restapi_object & {path: "/a", data: "{\\"id\\": \\"1\\"}"}
b: $b.#Resource.restapi_object & {path: "/b", data: "{\\"id\\": \\"1\\"}"}`,
      },
      { ...providerEnv, TOKEN: SECOND, HEADERS: JSON.stringify({ Session: THIRD }) },
    );
    const server = createServer((_, response) => response.end('{"id": "1"}')).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    root.edit("main.cue", "127.0.0.1:1", `127.0.0.1:${port}`);
    const tags = `-t password=${FIRST} -t port=${port}`;
    const { run, leaks, onDisk } = witness(root);
    await run("init");
    await run(`plan --out saved ${tags}`);
    await run("show saved --format tofu");
    await run(`apply saved -t password=${FIRST}`);
    expect(await run("state events")).toContain(`port=${port}`);
    await run(`rollback --to head --auto-approve -t password=${FIRST}`);
    await run(`destroy --auto-approve ${tags}`);
    expect(leaks([FIRST, SECOND, THIRD])).toEqual([]);
    expect(onDisk([FIRST, SECOND, THIRD])).toEqual([]);
  });

  test("stays in the record if it is a literal, so that a provider which has left can clean up", async () => {
    const root = scratch({
      "main.cue": withTestProvider(`
$test: directory: "key=literal"
db: $test.#Resource.test_object & {name: "db"}`),
    });
    await root.ok("init");
    await root.ok("apply --auto-approve");
    expect(await root.ok("state events")).toMatch(/"ProviderRecorded".*key=literal/);
  });
});

providerTest("a secret that a data source reads back is masked, with its digests", async () => {
  const root = await estate(
    `
pin: pravo.#Env & {name: "PIN", sensitive: true}
token: pravo.#Env & {name: "TOKEN", sensitive: true}
file: $local.#Resource.local_file & {filename: "login", content: pin.value}
back: $local.#Data.local_file & {filename: file.filename}
theirs: $local.#Data.local_file & {filename: "theirs"}
open: $local.#Data.local_file & {filename: "open", $depends_on: [file]}
all: pravo.#Output & {value: [back.content, back.content_base64, theirs.content, theirs.id, open.content]}`,
    { theirs: `token=${FIRST}\n`, open: "for all" },
    { PIN: "hunter2", TOKEN: FIRST },
  );
  const { run, leaks } = witness(root);
  expect(await run("apply --auto-approve")).toContain("for all");
  for (const command of [
    "plan --detailed-exitcode",
    "plan --refresh --detailed-exitcode",
    "state events",
    "eval",
  ])
    await run(command);
  expect(leaks(["hunter2", FIRST, `token=${FIRST}\n`])).toEqual([]);
});

providerTest("the digests in a copy of a secret file are masked, before and after a rotation", async () => {
  const root = await estate(
    `
token: pravo.#Env & {name: "TOKEN", sensitive: true}
file: $local.#Resource.local_file & {filename: "login", content: token.value}
copy: $local.#Resource.local_file & {filename: "copy", source: file.filename, $lifecycle: replace_triggered_by: [file]}
etag: pravo.#Output & {value: copy.content_md5}`,
    {},
    { TOKEN: FIRST },
  );
  const { run, leaks } = witness(root);
  for (const command of ["apply --auto-approve", "plan --detailed-exitcode"]) await run(command);
  for (const command of ["apply --auto-approve", "plan --detailed-exitcode", "state events"])
    await run(command, 0, { env: { TOKEN: SECOND } });
  expect(leaks([FIRST, SECOND])).toEqual([]);
});

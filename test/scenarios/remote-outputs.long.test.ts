import { describe, expect, test } from "vitest";
import { filesHolding } from "../history/disk.ts";
import type { RunOptions } from "../support/cli.ts";
import { estate } from "../support/estate.ts";

const PASSWORD = "plum-Tree-4471x";

const BASE = `package base
import "pravo.dev/pravo"
password: pravo.#Env & {name: "PASSWORD", sensitive: true}
zone: pravo.#Output & {value: "eu"}
zones: pravo.#Output & {value: ["a", "b"]}
sizes: pravo.#Output & {value: {small: 1, large: 8}}
net: vpc: pravo.#Output & {value: "vpc-1"}
url: pravo.#Output & {value: "db://\\(password.value)"}
db: pravo.#Output & {value: {host: "h1", pass: password.value}}`;

/** A root whose `base` is the applied state of another. */
async function reading(body: string, env: RunOptions["env"] = {}) {
  const remote = 'base: pravo.#RemoteOutputs & {state: path: "base/pravo.state"}\n';
  const root = await estate(remote + body, { "base/main.cue": BASE }, env);
  const applyBase = (password: string) => root.apply("-C base", { env: { PASSWORD: password } });
  await applyBase(PASSWORD);
  return { root, applyBase };
}

describe("a remote output", () => {
  test("is read in every kind of expression", async () => {
    const { root } = await reading(`
_all: base.outputs
let zones = base.outputs.zones
#Site: {zone: string, name: "site-\\(zone)"}
v: pravo.#Value & {input: {
	selected: base.outputs.zone
	indexed: base.outputs["zone"]
	interpolated: "in-\\(base.outputs.zone)"
	called: strings.ToUpper(base.outputs.zone)
	element: zones[1]
	summed: base.outputs.sizes.large + 1
	counted: len(zones)
	aliased: _all.zone
	passed: (#Site & {zone: base.outputs.zone}).name
	constrained: base.outputs.zone & =~"^e"
	preferred: *base.outputs.zone | "fallback"
	absent: *base.outputs.nope | "fallback"
	nested: base.outputs["net.vpc"]
	embedded: {base.outputs.sizes, huge: 64}
	if base.outputs.zone == "eu" {decided: true}
	if base.outputs.zone != _|_ {exists: true}
	(base.outputs.zone): "label"
	from: base.state.path
}}
hosts: {for z in zones {(z): pravo.#Value}}
copies: {for name, _ in base.outputs if name =~ "^(url|zone)$" {(name): pravo.#Value}}
typed: base & {outputs: zone: string}
again: pravo.#Output & {value: typed.outputs.zone}`);
    await root.ok("validate");
    await root.ok("eval -e v.input.interpolated");
    await root.ok("plan --out plan.json");
    await root.ok("apply plan.json");

    expect(root.record("v").attributes.input).toEqual({
      selected: "eu",
      indexed: "eu",
      interpolated: "in-eu",
      called: "EU",
      element: "b",
      summed: 9,
      counted: 2,
      aliased: "eu",
      passed: "site-eu",
      constrained: "eu",
      preferred: "eu",
      absent: "fallback",
      nested: "vpc-1",
      embedded: { small: 1, large: 8, huge: 64 },
      decided: true,
      exists: true,
      eu: "label",
      from: "base/pravo.state",
    });
    expect(await root.addresses()).toEqual(["copies.url", "copies.zone", "hosts.a", "hosts.b", "v"]);
    expect(await root.ok("output again")).toContain("eu");
    expect(await root.actions()).toEqual({});

    root.change('base.outputs["net.vpc"]', "base.outputs.net.vpc");
    const { code, stderr } = await root.run("plan");
    expect(code).toBe(1);
    expect(stderr).toContain("base has no output net; it has db, net.vpc, sizes, url, zone, zones");
    expect(stderr).toContain('outputs["net.vpc"]');
  });

  test("that is sensitive arrives with its mark, and is recorded among the sources by name only", async () => {
    const { root, applyBase } = await reading(`
host: pravo.#Value & {input: base.outputs.db.host}`);
    await root.apply();
    expect(await root.ok("state show host")).toContain('"h1"');
    expect(filesHolding([PASSWORD], root.path("pravo.state"))).toEqual([]);

    root.change(
      "host: pravo",
      'url: pravo.#Value & {input: *base.outputs.url | "sqlite://local"}\nhost: pravo',
    );
    const applied = await root.apply();
    expect(applied).toContain("(sensitive)");
    expect(root.record("url").attributes.input).toBe(`db://${PASSWORD}`);
    const events = await root.ok("state events");
    expect(events).toContain('"sensitive":["db","url"]');
    expect(applied + events).not.toContain(PASSWORD);

    root.change("host: pravo", "more: pravo.#Value\nhost: pravo");
    await root.apply();
    await applyBase("rotated-1234");
    const refused = await root.run("rollback --to head~1 --auto-approve");
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("url.input") });
    expect(refused.output).not.toContain("rotated");
    const rollback = await root.run("rollback --to head~1 --auto-approve --allow-differences");
    expect(rollback).toMatchObject({ code: 0, stdout: expect.stringContaining("url.input") });
    expect(rollback.output).not.toContain("rotated");
    expect(root.record("url").attributes.input).toBe("db://rotated-1234");

    root.edit("base/main.cue", "url:", "_url:");
    await applyBase("rotated-1234");
    expect(await root.run("rollback --to head --auto-approve")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("base: the output url was recorded by name only"),
    });
  });

  test("gives a rollback what it gave back then, also if it had to wait for the apply", async () => {
    const { root, applyBase } = await reading(`
base: $depends_on: [first]
first: pravo.#Value
v: pravo.#Value & {input: base.outputs.zone}`);
    await root.apply();
    root.edit("base/main.cue", '"eu"', '"us"');
    await applyBase(PASSWORD);
    await root.apply();
    expect(root.record("v").attributes.input).toBe("us");
    await root.ok("rollback --to head~1 --auto-approve");
    expect(root.record("v").attributes.input).toBe("eu");
  });

  test("of a sealed state needs the key, and no default stands in for it", async () => {
    const body = 'v: pravo.#Output & {value: *base.outputs.url | "sqlite://local"}';
    const { root } = await reading(body, { PRAVO_STATE_KEY: "key" });
    const refused = await root.run("plan", { env: { PRAVO_STATE_KEY: undefined } });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Error: base: .*sealed/) });
    await root.apply();
    expect(await root.ok("output v")).toContain(`db://${PASSWORD}`);
  });
});

test("what pravo or a provider fills in is not judged before it has a value", async () => {
  const root = await estate(
    `sum: pravo.#Digest & {files: ["in.txt"], algorithm: "md5"}
zone: pravo.#Env & {name: "ZONE", default: "eu", sensitive: false}
listed: pravo.#Value & {input: ["x"], output: [...string]}
parsed: $time.#Function.rfc3339_parse & {args: ["2024-05-06T07:08:09Z"], result: {}}
query: $external.#Data.external & {program: ["echo", #"{"k":"v"}"#], result: {}}
zip: $archive.#Data.archive_file & {type: "zip", output_path: "a.zip", source: [{filename: "f", content: "c"}]}
key: $tls.#Resource.tls_private_key & {algorithm: "ED25519"}
request: $tls.#Resource.tls_cert_request & {private_key_pem: key.private_key_pem, subject: [{common_name: "n"}]}
v: pravo.#Value & {input: [
	"\\(sum.algorithm)-\\(sum.hex)", sum.files[0], zone.name, zone.sensitive, listed.output[0], parsed.result.year,
	query.result.k, zip.source[0].filename, request.subject[0].country,
]}`,
    { "in.txt": "" },
  );
  await root.ok("validate");
  await root.apply();
  expect(root.record("v").attributes.input).toEqual([
    "md5-d41d8cd98f00b204e9800998ecf8427e",
    "in.txt",
    "ZONE",
    false,
    "x",
    2024,
    "v",
    "f",
    null,
  ]);
});

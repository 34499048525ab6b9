import { rmSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

test("integers beyond 2^53 keep every digit", async () => {
  const root = await estate(`
n: $random.#Resource.random_integer & {min: 9007199254740993, max: 9007199254740993}
m: $random.#Resource.random_integer & {min: 9223372036854775000, max: 9223372036854775806, seed: "big"}
both: pravo.#Output & {value: [n.result, m.result, "n=\\(n.result)"]}`);
  await root.apply();
  const exact = /9007199254740993,\s+9223372036854775505,\s+"n=9007199254740993"/;
  expect(await root.ok("output --json")).toMatch(exact);
  expect(await root.actions("--full --refresh=all")).toEqual({});

  root.change("min: 9007199254740993, max: 9007199254740993", "min: 9007199254740992, max: 9007199254740992");
  const plan = await root.apply();
  expect(plan).toContain("# n (random_integer) must be replaced");
  expect(plan).toContain("9007199254740993 -> 9007199254740992 # forces replacement");
  expect(await root.ok("output --json --at head~1")).toMatch(exact);
  expect(await root.ok("state show m --json --at head~1")).toContain("9223372036854775505");
});

test("a certificate that is due is replaced though its specification is unchanged, and its key is not", async () => {
  const root = await estate(`
key: $tls.#Resource.tls_private_key & {algorithm: "ED25519"}
cert: $tls.#Resource.tls_self_signed_cert & {
	private_key_pem: key.private_key_pem
	validity_period_hours: 1
	early_renewal_hours: 1
	allowed_uses: ["server_auth"]
}`);
  expect(await root.apply()).not.toContain("PRIVATE KEY");
  expect(await root.actions()).toEqual({ cert: "replace" });
  expect(await root.actions("--refresh=false")).toEqual({ cert: "replace" });
});

test("a timer that has run out is created again, and replaces what it keeps", async () => {
  const due = new Date(Date.now() + 12_000).toISOString().replace(/\.\d+/, "");
  const root = await estate(`
timer: $time.#Resource.time_rotating & {rotation_rfc3339: "${due}"}
token: $random.#Resource.random_id & {byte_length: 4, keepers: at: timer.id}`);
  await root.apply();
  await sleep(Date.parse(due) + 1000 - Date.now());
  expect(await root.actions()).toEqual({ timer: "create", token: "replace" });
});

const archived = (member) => `
bundle: $archive.${member}.archive_file & {type: "zip", source_dir: "site", output_path: "site.zip"}
stamp: $local.#Resource.local_file & {filename: "stamp", content: bundle.output_sha256}`;

test("a data source sees a source file's new content, and not its new time", async () => {
  const root = await estate(archived("#Data"), { "site/index.html": "one" });
  await root.apply();
  utimesSync(root.path("site/index.html"), 1, 1);
  expect(await root.actions()).toEqual({ bundle: "read" });
  root.write({ "site/index.html": "two" });
  expect(await root.actions()).toEqual({ bundle: "read", stamp: "replace" });
});

test("a hash that the provider computes is explained, with its reader", async () => {
  const root = await estate(archived("#Resource"), { "site/index.html": "one" });
  await root.apply();
  const old = root.read("stamp");
  root.write({ "site/index.html": "two" });

  const plan = await root.apply();
  expect(plan).toContain("# bundle (archive_file) has new computed values; nothing to apply");
  expect(plan).toContain(`"${old}" -> "${root.read("stamp")}"`);
  expect(plan).toMatch(/read by.*stamp/i);
  expect(plan).toContain("# stamp (local_file) must be replaced");
});

test("new computed values are a change only through a reader", async () => {
  const bundle = archived("#Resource").split("\n")[1];
  const root = await estate(bundle, { "site/index.html": "one" });
  await root.apply();
  root.write({ "site/index.html": "two" });
  const alone = await root.run("plan --refresh=all --detailed-exitcode");
  expect(alone).toMatchObject({ code: 0, stdout: expect.stringContaining("has new computed values") });

  root.declare(`${bundle}\nsum: pravo.#Output & {value: bundle.output_sha256}`);
  await root.apply();
  const before = await root.ok("output sum");
  root.write({ "site/index.html": "three" });
  expect((await root.run("plan --refresh=all --detailed-exitcode")).code).toBe(2);
  expect(await root.ok("output sum")).toBe(before);
  await root.apply("--refresh-only");
  expect(await root.ok("output sum")).not.toBe(before);
});

test("a refresh-only apply accepts what it reads and touches no object", async () => {
  const root = await estate(`note: $local.#Resource.local_file & {filename: "note", content: "a"}`);
  await root.apply();
  rmSync(root.path("note"));
  root.change('"a"', '"b"');
  expect(await root.actions("--refresh-only")).toEqual({});
  await root.apply("--refresh-only");
  expect(root.exists("note")).toBe(false);
  expect(root.record("note")).toMatchObject({ gone: true, revision: 2 });
  expect(await root.apply()).toContain("note: no longer exists; it will be created again");
  expect(root.read("note")).toBe("b");
});

test("a secret that is not text stays secret through a #Value", async () => {
  const root = await estate(`
key: $random.#Resource.random_password & {length: 17}
size: pravo.#Value & {input: {secret: len(key.result) * 1001, plain: 5}}
out: pravo.#Output & {value: size.output}`);
  const output = await root.apply();
  expect(output).not.toContain("17017");
  expect(output).toMatch(/out: \{\s+plain: 5\s+secret: \(sensitive\)/);
});

test("a small edit of a long text or of JSON gives a small diff, in history too", async () => {
  const text = (changed) =>
    Array.from({ length: 300 }, (_, n) => `line ${n + 1}${n === 149 ? changed : ""}\n`);
  const keys = (changed) => Array.from({ length: 50 }, (_, n) => [`key${n}`, n === 25 ? changed : "same"]);
  const body = (word) => `
file: $local.#Resource.local_file & {filename: "long", content: ${JSON.stringify(text(` ${word}`).join(""))}}
job: $null.#Resource.null_resource & {triggers: doc: ${JSON.stringify(JSON.stringify(Object.fromEntries(keys(word))))}}`;
  const root = await estate(body("before"));
  await root.apply();
  root.declare(body("after"));
  for (const output of [await root.apply(), await root.ok("state diff head~1 head")]) {
    expect(output).toMatch(/- .*line 150 before\n.*\+ .*line 150 after\n/);
    expect(output).toContain("line 149");
    expect(output.match(/line \d+/g).length).toBeLessThan(12);
    expect(output).toMatch(/key25"?: +"before" -> "after"/);
    expect(output.match(/key\d+/g)).toEqual(["key25"]);
    expect(output).toMatch(/49 unchanged/);
  }
});

test("a part of a secret that a provider gives back is masked, and what only stood beside it is not", async () => {
  const cut = `const { text, take } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const got = text.match(take)[1];
if (process.env.FAIL) throw got;
console.log(JSON.stringify({ got: "<" + got + ">", bare: got }));`;
  const root = await estate(
    `
word: pravo.#Env & {name: "WORD", sensitive: true}
url: pravo.#Env & {name: "URL", sensitive: true}
key: $random.#Resource.random_password & {length: 12, special: false}
cut: {for name, asked in {
	variable: {text: "admin:\\(word.value)@db", take: ":(.*)@"}
	generated: {text: "admin:\\(key.result)@db", take: ":(.*)@"}
	piece: {text: url.value, take: "u:(.*)@"}
	beside: {text: "eu-central-1 \\(word.value)", take: "(.*) "}
	stated: {text: url.value, take: "@(.*)", host: "db.example.com"}
} {
	(name): $external.#Data.external & {program: [${JSON.stringify(process.execPath)}, "cut.cjs"], query: asked}
}}
out: pravo.#Output & {value: {for name, each in cut {(name): each.result}}}`,
    { "cut.cjs": cut },
    { WORD: "horse", URL: "pg://u:battery-staple@db.example.com" },
  );
  await root.apply();
  const hidden = { $sensitive: true };
  // The second plan skips them, and has to find the same marks.
  for (const flags of ["", "--refresh=false"]) {
    const { outputs, output_changes } = await root.json(`plan ${flags}`);
    expect(output_changes).toBeUndefined();
    expect(outputs.out).toMatchObject({
      variable: { got: hidden, bare: hidden },
      generated: { got: hidden, bare: hidden },
      piece: { bare: hidden },
      beside: { bare: "eu-central-1" },
      stated: { bare: "db.example.com" },
    });
  }
  const { stderr } = await root.run("plan --target cut.generated --refresh=expired", { env: { FAIL: "1" } });
  expect(stderr).toContain("(sensitive)");
  expect(stderr).not.toContain(root.record("key").attributes.result);
});

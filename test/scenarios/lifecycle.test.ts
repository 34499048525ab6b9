import { expect } from "vitest";
import { estate, steps } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const SECOND_STRUCT = `package estate
import fs "pravo.dev/providers/hashicorp/local"
$other: fs.#Provider
extra: $other.#Resource.local_file & {filename: "extra", content: "x"}
`;

test("a record outlives its provider's struct, and a second struct disturbs no record of the first", async () => {
  const root = await estate(`base: $local.#Resource.local_file & {filename: "base", content: "x"}`);
  await root.apply();
  root.write({ "other.cue": SECOND_STRUCT });
  expect(await root.apply()).toContain("1 unchanged and skipped");

  root.write({ "other.cue": null });
  expect(await root.apply()).toContain("the configuration last recorded for it is used");
  expect([root.exists("base"), root.exists("extra")]).toEqual([true, false]);

  await root.ok("rollback --to head~1 --auto-approve");
  expect(root.exists("extra")).toBe(true);
  await root.ok("rollback --to head~3 --auto-approve");
  expect([root.exists("base"), root.exists("extra")]).toEqual([true, false]);
});

test("a provider that had a credential is never replaced by ambient ones", async () => {
  const root = await estate("first: pravo.#Value", {
    "tls.cue": `package estate
import "pravo.dev/providers/hashicorp/tls"
$pki: tls.#Provider & {proxy: [{url: "http://127.0.0.1:1", username: "me", password: "hunter22"}]}
key: $pki.#Resource.tls_private_key & {algorithm: "ED25519"}
`,
  });
  await root.apply();
  root.write({ "tls.cue": null });
  const { code, stderr } = await root.run("apply --auto-approve");
  expect(code).toBe(1);
  expect(stderr).toMatch(/never recorded: proxy.*password[^]*Put the provider struct \$pki back/);
  expect(await root.addresses()).toEqual(["first", "key"]);
});

test("protection holds against destroy, removal, replacement and rollback until false is applied", async () => {
  const file = `db: $local.#Resource.local_file & {filename: "db", content: "x", $lifecycle: prevent_destroy: true}`;
  const root = await estate(file);
  root.declare("first: pravo.#Value");
  await root.apply();
  root.declare(file);
  await root.apply();
  const refused = async (command) => {
    const { code, stderr } = await root.run(`${command} --auto-approve`);
    expect([code, stderr]).toEqual([1, expect.stringContaining("db is protected")]);
    expect(root.exists("db")).toBe(true);
  };
  await refused("destroy");
  await refused("apply --replace db");
  await refused("rollback --to head~1");
  root.declare("");
  await refused("apply");

  root.declare(file.replace("true", "false"));
  await refused("destroy");
  await root.apply();
  await root.ok("destroy --auto-approve");
  expect(root.exists("db")).toBe(false);
});

test("two renames at once are one move, which history and rollback follow", async () => {
  const root = await estate("a: $random.#Resource.random_id & {byte_length: 4}");
  await root.apply();
  const { hex } = root.record("a").attributes;
  root.declare('c: eu: $random.#Resource.random_id & {byte_length: 4, $from: ["b", "a"]}');
  expect(await root.actions()).toEqual({ "c.eu": "move" });
  expect(await root.addresses()).toEqual(["a"]);

  expect(await root.apply()).toMatch(/a: moved to c\.eu[^]*0 added, 0 changed, 0 destroyed/);
  expect(await root.actions()).toEqual({});
  expect(await root.ok("state log c.eu")).toMatch(/create +a +r0 -> r1/);
  await root.ok("rollback --to head~1 --auto-approve");
  expect(root.record("a").attributes.hex).toBe(hex);
});

test("a group moves with its records and their edges, unless a member is left behind", async () => {
  const members = "x: pravo.#Value, y: pravo.#Value & {input: x.id}";
  const root = await estate(`old: {${members}}`);
  await root.apply();
  root.declare('new: {pravo.#Movable, $from: "old", x: pravo.#Value}');
  expect(await root.run("plan")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("new.y is not declared"),
  });
  root.declare(`new: {pravo.#Movable, $from: "old", ${members}}`);
  expect(steps(await root.apply())).toEqual([]);
  expect(await root.ok("state graph")).toBe("new.y -> new.x\n");
});

test("ignored attributes keep their value, and a trigger replaces", async () => {
  const root = await estate(`
source: pravo.#Value & {input: 1}
kept: pravo.#Value & {input: "old", $lifecycle: ignore_changes: ["input"]}
byId: pravo.#Value & {$lifecycle: replace_triggered_by: [source.id]}
byNode: pravo.#Value & {$lifecycle: replace_triggered_by: [source]}
seen: pravo.#Output & {value: kept.input}`);
  await root.apply();
  root.change('"old"', '"new"');
  root.change("input: 1", "input: 2");
  expect(await root.actions()).toEqual({ source: "update", byNode: "replace" });
  await root.apply();
  expect(await root.json("output")).toEqual({ seen: "old" });
  expect((await root.json("plan")).stats).toMatchObject({ reached: 0, skipped: 4 });
});

test("an import is shown by a plan and committed by an apply, or by the import command", async () => {
  const port = (name, rest) => `${name}: $random.#Resource.random_integer & {min: 1, max: 9${rest}}\n`;
  const root = await estate(port("a", ', $import: "7,1,9"') + port("b", ""));
  expect(await root.ok("plan")).toContain("# a will be imported and matches the specification");
  expect(await root.addresses()).toEqual([]);
  await root.ok("import b 3,1,9");
  expect(steps(await root.apply())).toEqual([]);
  expect([root.record("a").attributes.result, root.record("b").attributes.result]).toEqual([7, 3]);
  expect((await root.json("plan")).stats).toMatchObject({ reached: 0, imported: 0 });
  expect((await root.run("import b 4,1,9")).stderr).toContain("b is already in state");
});

test("another type at an address replaces the record", async () => {
  const root = await estate(`it: $local.#Resource.local_file & {filename: "it", content: "x"}`);
  await root.apply();
  root.declare("it: pravo.#Value");
  expect(steps(await root.apply())).toEqual(["it destroying", "it creating"]);
  expect([root.exists("it"), root.record("it").type]).toEqual([false, "pravo_value"]);
});

test("calls, ephemerals and data sources wait for what is unknown", async () => {
  const root = await estate(`
born: $time.#Resource.time_static & {triggers: a: "b"}
parts: $time.#Function.rfc3339_parse & {args: [born.id]}
year: $local.#Resource.local_file & {filename: "year", content: "\\(parts.result.year)"}
back: $local.#Data.local_file & {filename: year.filename}
token: $random.#Ephemeral.random_password & {length: 12}
read: pravo.#Output & {value: back.content}`);
  const { changes, stats } = await root.json("plan");
  expect(changes.filter(({ deferred }) => deferred).map(({ addr }) => addr)).toEqual(["parts", "back"]);
  expect(stats).toMatchObject({ total: 3, opened: 1, called: 0 });
  await root.apply();
  expect(await root.json("output")).toEqual({ read: root.record("born").attributes.id.slice(0, 4) });
  expect(await root.addresses()).toEqual(["back", "born", "year"]);
  expect(root.record("year").dependencies).toEqual(["born"]);
  expect((await root.run("plan --detailed-exitcode")).code).toBe(0);
});

test.each([
  ["app.io/owner", 'triggers."app.io/owner"'],
  ["cost center", 'triggers."cost center"'],
])("ignore_changes says how to quote the key %s, and that works", async (key, quoted) => {
  const root = await estate(
    `n: $null.#Resource.null_resource & {triggers: "${key}": "a", $lifecycle: ignore_changes: ["triggers.${key}"]}`,
  );
  expect(await root.run("plan")).toMatchObject({
    code: 6,
    stderr: expect.stringContaining(`Quote the key: #"${quoted}"#.`),
  });
  root.change(`"triggers.${key}"`, `#"${quoted}"#`);
  await root.apply();
  root.change('"a"', '"b"');
  expect(await root.actions()).toEqual({});
});

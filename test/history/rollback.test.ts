import { expect, test, vi } from "vitest";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { cloudOf } from "../support/test-provider.ts";
import { approve, Driver } from "./driver.ts";
import { declare } from "./objects.ts";

const FIRST = `
a: $local.#Resource.local_file & {filename: "a.txt", content: "1"}
password: $random.#Resource.random_password & {length: 12}`;

const SECOND = `
a: $local.#Resource.local_file & {filename: "a.txt", content: "2"}
b: $local.#Resource.local_file & {filename: "b.txt", content: "new"}
password: $random.#Resource.random_password & {length: 16}`;

providerTest(
  "a rollback returns the infrastructure, and leaves the files and the history alone",
  async () => {
    const root = await estate(FIRST);
    const driver = new Driver(root);
    await driver.apply();
    const shown = await root.ok("state show a --json");
    root.declare(SECOND);
    await driver.apply();
    const specification = root.read("main.cue");
    const events = await root.ok("state events");

    // With no plugin directory, there is no provider to start.
    const env = { PRAVO_PLUGIN_DIR: root.env.HOME, PRAVO_HOME: root.path("../elsewhere") };
    expect(await root.ok("state show a --json --at head~1", { env })).toBe(shown);

    const rollback = root.start("rollback --to head~1");
    await rollback.waitFor("Enter a value:");
    expect(rollback.output).toContain('"2" -> "1"');
    expect(rollback.output).toContain("# b (local_file) will be destroyed");
    expect(rollback.output).toMatch(/password: .*may not come back: .*result/);
    expect(root.read("a.txt")).toBe("2");
    rollback.type("yes\n");
    expect((await rollback.finish()).code).toBe(0);

    expect([root.read("a.txt"), root.exists("b.txt")]).toEqual(["1", false]);
    expect(root.record("password").attributes.length).toBe(12);
    expect(root.read("main.cue")).toBe(specification);
    const grown = await root.ok("state events");
    expect(grown.slice(0, events.length)).toBe(events);
    expect(await root.addresses("--at head~1")).toEqual(["a", "b", "password"]);
    expect(await root.actions()).toEqual({ a: "replace", b: "create", password: "replace" });

    await root.ok("rollback --to head~1 --auto-approve");
    expect([root.read("a.txt"), root.read("b.txt")]).toEqual(["2", "new"]);
  },
);

providerTest("a rollback of the state touches no object, and can itself be undone", async () => {
  const root = await estate(`${FIRST}\nsize: pravo.#Output & {value: password.length}`);
  const driver = new Driver(root);
  await driver.apply();
  const first = root.record("password");
  root.declare(`${SECOND}\nsize: pravo.#Output & {value: password.length}`);
  await driver.apply();
  const second = root.record("password");

  const proposal = await root.ok("state rollback --to head~1", { input: "yes\n" });
  expect(proposal).toContain("b: its object stays, and will be left unmanaged");
  expect([root.read("a.txt"), root.read("b.txt")]).toEqual(["2", "new"]);
  expect(root.exists("pravo.state/resources/b.json")).toBe(false);
  expect(root.record("password")).toMatchObject({ attributes: first.attributes, revision: 3 });
  expect(root.record("password").config_hash).toBeFalsy();
  expect(JSON.parse(root.read("pravo.state/outputs.json"))).toEqual({ size: 12 });

  await root.ok("state rollback --to head~1 --auto-approve");
  expect(root.record("password")).toMatchObject({ attributes: second.attributes, revision: 4 });
  expect(JSON.parse(root.read("pravo.state/outputs.json"))).toEqual({ size: 16 });
  expect(await root.json("plan")).toMatchObject({
    summary: { add: 0, change: 0, destroy: 0 },
    stats: { reached: 3, refreshed: 3 },
  });
});

const NOTE = `
@extern(embed)
package estate
note: _ @embed(file="note.txt",type=text)`;

test("--write restores the files too, but never at the cost of text that no apply recorded", async () => {
  const root = await estate("a: pravo.#Value & {input: note}", { "note.cue": NOTE, "note.txt": "first" });
  const driver = new Driver(root);
  await driver.apply();
  const first = root.read("main.cue");
  root.change("input: note", "input: [note, extra]");
  root.write({ "note.txt": "second", "extra.cue": "package estate\nextra: 1\n" });
  await driver.apply();

  root.write({ "draft.cue": "package estate\ndraft: 1\n", "note.txt": "third" });
  const refused = await root.run("rollback --to head~1 --write --auto-approve");
  expect(refused.code).toBe(1);
  expect(refused.stderr).toContain("no apply recorded: note.txt, draft.cue");
  expect(root.record("a").revision).toBe(2);
  root.write({ "draft.cue": null, "note.txt": "second" });

  const type = () => (root.write({ "note.txt": "typed meanwhile" }), true);
  const request = { to: "head~1", write: true };
  await expect(driver.run((each) => each.rollback({ ...request, approve: type }))).rejects.toThrow(
    "note.txt",
  );
  expect(root.record("a").revision).toBe(2);
  root.write({ "note.txt": "second" });

  const onWarning = vi.fn();
  await driver.run((each) => each.rollback({ ...request, approve }), {
    onProgress: ({ kind }) => kind === "update" && type(),
    onWarning,
  });
  expect(onWarning).toHaveBeenCalledWith(expect.stringMatching(/not restored: .*note\.txt/));
  expect([root.read("note.txt"), root.exists("extra.cue")]).toEqual(["typed meanwhile", true]);
  root.write({ "note.txt": "second" });
  await driver.apply({ interactive: true });

  await root.ok("rollback --to head~1 --write --auto-approve");
  expect([root.read("main.cue"), root.read("note.txt"), root.exists("extra.cue")]).toEqual([
    first,
    "first",
    false,
  ]);
  expect(await root.actions()).toEqual({});
});

providerTest(
  "a rollback has the tags and variables of its apply, and asks for those that were secret",
  async () => {
    const root = await estate(`
name: string @tag(name)
key: string @tag(key)
zone: pravo.#Env & {name: "ZONE"}
file: $local.#Resource.local_sensitive_file & {filename: "\\(name)-\\(zone.value)", content: key}`);
    const driver = new Driver(root);
    await driver.apply({}, { tags: { name: "first", key: "hunter2" }, env: { ZONE: "eu" } });
    await driver.apply({}, { tags: { name: "second", key: "hunter3" }, env: { ZONE: "us" } });

    const refused = await root.run("rollback --to head~1 --auto-approve");
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("-t key=VALUE") });
    expect(root.read("second-us")).toBe("hunter3");

    await root.ok("rollback --to head~1 --auto-approve -t key=hunter2");
    expect([root.read("first-eu"), root.exists("second-us")]).toEqual(["hunter2", false]);
    expect(await root.ok("state log")).not.toContain("hunter");
  },
);

test("a rollback needs nothing of working files that no longer evaluate but the state's place", async () => {
  const root = await estate("a: pravo.#Value & {input: 1}");
  const driver = new Driver(root);
  await driver.apply();
  root.change("input: 1", "input: 2");
  await driver.apply();

  root.change("input: 2", "input: 2 & 3");
  await root.ok("rollback --to head~1 --auto-approve");
  expect(root.record("a").revision).toBe(3);

  root.change("input: 2 & 3", "input: =======");
  const refused = await root.run("rollback --to head~1 --auto-approve");
  expect(refused).toMatchObject({ code: 6, stderr: expect.stringContaining("--state pravo.state") });
  await root.ok("rollback --to head~1 --auto-approve --state pravo.state");
  expect(await root.ok("state show a")).toMatch(/input: +2\n/);
});

test("a rollback to an address that another record has taken says how to make room", async () => {
  const root = await estate("a: pravo.#Value & {input: 1}");
  const driver = new Driver(root);
  await driver.apply();
  const { id } = root.record("a").attributes;
  await driver.run((each) => each.move("a", "b"));
  root.declare("a: pravo.#Value & {input: 2}, b: pravo.#Value & {input: 1}");
  await driver.apply();
  const rollback = (to: string) => driver.run((each) => each.rollback({ to, approve }));

  await expect(rollback("head~2")).rejects.toMatchObject({ hint: expect.stringContaining("pravo state mv") });
  await driver.run((each) => each.move("a", "aside"));
  expect(await rollback("head~3")).toMatchObject({ added: 0, changed: 0, destroyed: 1 });
  expect(root.record("a").attributes.id).toBe(id);
});

test("a record is never returned to an object that the next apply would destroy", async () => {
  const root = scratch();
  const driver = new Driver(root);
  const cloud = cloudOf(root);
  const wish = (name: string) => declare(root, { db: { name, value: "1", createFirst: true } });
  wish("old");
  await driver.init();
  const { txn: to } = await driver.apply();
  wish("new");
  cloud.misbehave("old", "delete-fails");
  await expect(driver.apply()).rejects.toThrow("in use");
  cloud.misbehave("old", undefined);
  const restore = () => driver.run((each) => each.restore({ to, approve }));

  await expect(restore()).rejects.toMatchObject({ hint: expect.stringContaining("pravo state rm db") });
  await driver.run((each) => each.forget("db"));
  await restore();
  wish("old");
  expect(await driver.apply()).toMatchObject({ added: 0, changed: 0, destroyed: 0 });
  expect(cloud.objects().map(({ name }) => name)).toEqual(["new", "old"]);
});

providerTest("a fresh checkout can roll back to a provider that it no longer imports", async () => {
  const root = await estate("name: $random.#Resource.random_pet");
  const driver = new Driver(root);
  await driver.apply();
  root.write({ "providers.cue": null, "cue.mod/gen": null, "../home/.pravo": null });
  root.declare("");
  await driver.init();
  await driver.apply();

  await root.ok("rollback --to head~1 --auto-approve");
  expect(root.record("name").type).toBe("random_pet");
});

providerTest("init does not take a damaged log for one that needs no former provider", async () => {
  const root = await estate("name: $random.#Resource.random_pet");
  const driver = new Driver(root);
  await driver.apply();
  root.write({ "providers.cue": null, "pravo.state/log": null });
  root.declare("");
  await expect(driver.init()).rejects.toMatchObject({ kind: "damaged" });
});

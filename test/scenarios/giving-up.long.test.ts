// Objects that outlive their declaration or their type: `destroy: false`, and `$from` between types.
import { expect } from "vitest";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const file = (name: string, meta = "") =>
  `db: $local.#Resource.local_file & {filename: "${name}", content: "x", ${meta}}`;
const KEPT = "$lifecycle: destroy: false";

test("destroy: false is a change to approve, and outlives the declaration", async () => {
  const root = await estate(file("a.db"));
  await root.apply();
  root.declare(file("a.db", KEPT));
  expect(await root.run("plan --detailed-exitcode")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("destroy: false is recorded"),
  });
  await root.apply();

  root.declare("");
  expect(await root.actions()).toEqual({ db: "forget" });
  expect(await root.apply()).toContain("0 to destroy, 1 to forget");
  expect([root.exists("a.db"), await root.addresses()]).toEqual([true, []]);
});

test("it keeps the old object of a replacement, and holds against destroy until true is applied", async () => {
  const root = await estate(file("a.db", KEPT));
  await root.apply();
  root.declare(file("b.db"));
  expect(await root.apply()).toContain("the old object is forgotten, not destroyed");
  await root.ok("destroy --auto-approve");
  expect([root.exists("a.db"), root.exists("b.db"), await root.addresses()]).toEqual([true, true, []]);

  root.declare(file("c.db", KEPT));
  await root.apply();
  root.change("destroy: false", "destroy: true");
  await root.apply();
  await root.ok("destroy --auto-approve");
  expect(root.exists("c.db")).toBe(false);
});

test("it counts in a destroy before it is applied, and makes an earlier saved destroy stale", async () => {
  const root = await estate(file("a.db"));
  await root.apply();
  await root.ok("plan --destroy --out p");
  root.declare(file("a.db", KEPT));
  expect(await root.actions("--destroy")).toEqual({ db: "forget" });
  await root.apply();
  root.declare(file("a.db"));
  expect((await root.run("apply p")).code).toBe(3);
  expect(root.exists("a.db")).toBe(true);
});

test("a null_resource moves to a #Value with its id, and its reader stays", async () => {
  const root = await estate(`
old: $null.#Resource.null_resource
reader: pravo.#Value & {triggers_replace: old.id}`);
  await root.apply();
  const { id } = root.record("old").attributes;
  root.declare(`
new: pravo.#Value & {$from: "old"}
reader: pravo.#Value & {triggers_replace: new.id}`);
  await root.ok("refresh --auto-approve");
  expect(await root.actions()).toEqual({ new: "move" });
  await root.ok("plan --out p");
  expect(await root.ok("apply p")).toContain("0 added, 0 changed, 0 destroyed");
  expect(root.record("new")).toMatchObject({ type: "pravo_value", attributes: { id } });
  expect(await root.addresses()).toEqual(["new", "reader"]);
  expect(await root.actions("--refresh")).toEqual({});
  await root.ok("state verify");
});

test("a provider moves and updates an object between its types, or refuses and says what would destroy it", async () => {
  const root = scratch({
    "main.cue": withTestProvider('a: $test.#Resource.test_legacy_object & {name: "a"}'),
  });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  const [{ id }] = cloudOf(root).objects();

  root.write({
    "main.cue": withTestProvider('b: $test.#Resource.test_object & {name: "a", value: "v", $from: "a"}'),
  });
  expect(await root.ok("apply --auto-approve")).toContain("0 added, 1 changed, 0 destroyed");
  expect(cloudOf(root).objects()).toMatchObject([{ id, value: "v" }]);

  root.write({ "main.cue": withTestProvider('c: pravo.#Value & {$from: "b"}') });
  expect(await root.run("apply --auto-approve")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/cannot be moved[^]*would destroy/),
  });
  expect(await root.ok("state list")).toBe("b\n");
});

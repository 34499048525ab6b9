// Edits and interleavings in which an apply could destroy or lose the wrong thing.
import { expect, onTestFinished, test } from "vitest";
import { Estate, estate, steps } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { Cloud, cloudOf, withTestProvider } from "../support/test-provider.ts";

const READ_MAIN = '$local.#Data.local_file & {filename: "main.cue"}';

async function rootOf(body) {
  const root = new Estate({ "main.cue": withTestProvider(body) });
  onTestFinished(() => root.dispose());
  await root.ok("init");
  return root;
}

providerTest("an import takes the place of a data source, and never of another type's object", async () => {
  const imported = `$random.#Resource.random_integer & {min: 1, max: 9, $import: "5,1,9"}`;
  const root = await estate(`a: ${READ_MAIN}\nb: pravo.#Value\n_later: $random`);
  await root.apply();
  root.declare(`a: ${imported}\nb: ${imported}`);
  const { code, stderr } = await root.run("apply --auto-approve");
  expect(code).toBe(1);
  expect(stderr).toContain("cannot import a random_integer to b: it records a pravo_value");
  await root.apply("--target a");
  expect(root.record("a")).toMatchObject({ mode: "managed", attributes: { result: 5 } });
});

providerTest(
  "a refresh makes the moves that it shows, and leaves alone what waits for an apply",
  async () => {
    const root = await estate(`old: ${READ_MAIN}`);
    await root.apply();
    root.declare(`new: $local.#Data.local_file & {filename: "main.cue", $from: "old"}
name: pravo.#Value
later: $local.#Data.local_file & {filename: name.id}`);
    await root.ok("refresh --auto-approve");
    expect(await root.addresses()).toEqual(["new"]);
  },
);

test("an object is destroyed in its own account after another struct has taken its provider's key", async () => {
  const root = await rootOf(`$test: directory: "east"\nold: $test.#Resource.test_object & {name: "old"}`);
  await root.apply();
  const other = withTestProvider(
    `$test: directory: "west"\nnew: $test.#Resource.test_object & {name: "new"}`,
  );
  root.write({ "main.cue": other.replaceAll("$test", () => "$west") });
  await root.apply("--target new");
  await root.apply();
  const names = (account) => new Cloud(root.path(account)).objects().map(({ name }) => name);
  expect([names("east"), names("west")]).toEqual([[], ["new"]]);
});

providerTest("a destroy that fails keeps its record, and the data sources that order it", async () => {
  const root = await estate(
    `base: $local.#Resource.local_file & {filename: "base", content: "x"}
link: $local.#Data.local_file & {filename: base.filename}`,
    {
      "top.cue": withTestProvider(`top: $test.#Resource.test_object & {name: "top", value: link.id}`).replace(
        "package main",
        "package estate",
      ),
    },
  );
  await root.apply();
  cloudOf(root).misbehave("top", "delete-fails");
  expect((await root.run("destroy --auto-approve")).code).toBe(1);
  expect(await root.ok("state graph")).toBe("link -> base\ntop -> link\n");

  root.edit("top.cue", '$test.#Resource.test_object & {name: "top", value: link.id}', READ_MAIN);
  expect((await root.run("apply --auto-approve")).code).toBe(1);
  expect(root.record("top").type).toBe("test_object");
});

test("a saved plan is stale, before any destroy, once a secret variable differs", async () => {
  const root = await estate(`key: pravo.#Env & {name: "KEY", sensitive: true}
a: pravo.#Value & {triggers_replace: key.value}`);
  await root.apply("", { env: { KEY: "first" } });
  await root.ok("plan --out saved", { env: { KEY: "second" } });
  const { code, stderr } = await root.run("apply saved", { env: { KEY: "third" } });
  expect(code).toBe(3);
  expect(stderr).toContain("(a gets another value from variable KEY)");
  expect(root.record("a").revision).toBe(1);
  expect(await root.ok("apply saved", { env: { KEY: "second" } })).toContain(
    "1 added, 0 changed, 1 destroyed",
  );
});

test("a protection recorded while a replacement waits at the prompt stops it", async () => {
  const root = await estate("a: pravo.#Value");
  await root.apply();
  const waiting = root.start("apply --replace a");
  await waiting.waitFor("Enter a value:");
  root.declare("a: pravo.#Value & {$lifecycle: prevent_destroy: true}");
  await root.apply();
  waiting.type("yes\n");
  const { code, stderr } = await waiting.finish();
  expect(code).toBe(3);
  expect(stderr).toContain("a changed in state (it is now protected by prevent_destroy)");

  root.declare(`sum: pravo.#Digest & {files: ["main.cue"]}
a: pravo.#Value & {$lifecycle: replace_triggered_by: [sum.hex]}`);
  const inert = await root.run("plan");
  expect(inert.code).toBe(6);
  expect(inert.stderr).toContain("replace_triggered_by names sum, which is not a resource");
});

test("a target, and --refresh=all, reach into a collection that another resource decides", async () => {
  const root = await estate(`keys: pravo.#Value & {input: ["a", "b"]}
all: {for key in keys.output {(key): pravo.#Value}}`);
  expect(steps(await root.apply("--target all.a"))).toEqual(["keys creating", "all.a creating"]);
  expect((await root.run("plan --target all.c")).stderr).toContain("--target all.c matches no node");
  root.change('"b"', '"c"');
  expect(await root.apply("--refresh=all")).toContain("all.a: Refreshing state...");
});

test("a destroy and an import follow a move that is still to be made", async () => {
  const root = await estate("old: pravo.#Value");
  await root.apply();
  root.declare('new: pravo.#Value & {$from: "old", $lifecycle: prevent_destroy: true}');
  expect((await root.run("plan --destroy --target new")).stderr).toContain("old is protected");
  expect((await root.run("import new 1")).stderr).toContain("new is already in state, as old");
});

test("one signal ends a state rollback's wait for a claim", async () => {
  const root = await rootOf(`a: $test.#Resource.test_object & {name: "a", value: "1"}`);
  await root.apply();
  root.change('"1"', '"2"');
  await root.apply();
  root.change('"2"', '"3"');
  cloudOf(root).misbehave("a", "apply-waits");
  const holder = root.start("apply --auto-approve");
  await holder.waitFor("Modifying...");
  const waiter = root.start("state rollback --to head~2 --auto-approve --lock-timeout 1h");
  await waiter.waitFor("is locked by");
  waiter.signal("SIGINT");
  expect((await waiter.finish()).code).toBe(4);
  cloudOf(root).misbehave("a", undefined);
  expect((await holder.finish()).code).toBe(0);
});

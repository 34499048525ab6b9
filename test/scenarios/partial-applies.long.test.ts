// What an apply leaves when a failure, a target or a doubt stops it short of the whole specification.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const OBJECT = "$test.#Resource.test_object";
const PAIR = `
a: ${OBJECT} & {name: "a", value: b.id}
first: pravo.#Output & {value: "https://\\(a.id)"}
plain: pravo.#Output & {value: a.id}`;
const BASE = `
b: ${OBJECT} & {name: "b"}
second: pravo.#Output & {value: b.id}`;

async function applied(body: string) {
  const root = scratch({ "main.cue": withTestProvider(body) });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  const cloud = cloudOf(root);
  return {
    root,
    cloud,
    declare: (text: string) => root.write({ "main.cue": withTestProvider(text) }),
    idOf: (name: string) => cloud.objects().find((each) => each.name === name)?.id,
  };
}

test("a replacement that fails after its destroy leaves no output that names the old object", async () => {
  const { root, cloud, idOf } = await applied(PAIR + BASE);
  cloud.misbehave("a", "apply-fails");
  expect((await root.run("apply --auto-approve --replace a")).code).toBe(1);
  expect(await root.json("output")).toEqual({ second: idOf("b") });

  cloud.misbehave("a", undefined);
  await root.ok("apply --auto-approve");
  expect(await root.json("output")).toMatchObject({ plain: idOf("a") });
});

test("a failure that destroys nothing removes no output", async () => {
  const { root, cloud } = await applied(PAIR + BASE);
  const before = await root.json("output");
  cloud.misbehave("c", "apply-fails");
  root.edit("main.cue", "value: b.id}", `value: "new"}\nc: ${OBJECT} & {name: "c", value: a.value}`);
  root.edit("main.cue", "value: a.id}", "value: [a.id, c.id]}");
  expect((await root.run("apply --auto-approve")).code).toBe(1);
  expect(await root.json("output")).toEqual(before);
});

test("a destroy that fails half-way keeps only the outputs of what is left", async () => {
  const { root, cloud, idOf } = await applied(PAIR + BASE);
  cloud.misbehave("b", "delete-fails");
  expect((await root.run("destroy --auto-approve")).code).toBe(1);
  expect(await root.json("output")).toEqual({ second: idOf("b") });
});

test("a targeted removal takes the undeclared outputs of its object along, and no others", async () => {
  const { root, declare, idOf } = await applied(PAIR + BASE);
  declare(`b: ${OBJECT} & {name: "b"}`);
  await root.ok("apply --auto-approve --target a");
  expect(await root.json("output")).toEqual({ second: idOf("b") });
});

test("a reader that is held back keeps the old object of a replacement that is created first", async () => {
  const net = (name: string) => `
net: ${OBJECT} & {name: "${name}", $lifecycle: create_before_destroy: true}
app: ${OBJECT} & {name: "app", value: net.id}
ids: pravo.#Output & {value: [net.id, app.id]}`;
  const db = `\ndb: ${OBJECT} & {name: "db"}\napp: tags: store: db.id`;
  const { root, cloud, declare, idOf } = await applied(net("old"));
  const names = () => cloud.objects().map(({ name }) => name);
  declare(net("old") + db);
  cloud.misbehave("db", "apply-crashes");
  await root.run("apply --auto-approve");
  cloud.misbehave("db", undefined);

  declare(net("new") + db);
  expect((await root.run("apply --auto-approve")).code).toBe(1);
  expect(names()).toEqual(["app", "db", "new", "old"]);
  expect(await root.json("output")).toEqual({ ids: [idOf("new"), idOf("app")] });

  root.edit("main.cue", 'name: "new"', 'name: "new", value: "edited"');
  const again = await root.run("apply --auto-approve");
  expect(again.stdout).toContain("Plan: 0 to add, 1 to change, 0 to destroy.");
  expect(names()).toEqual(["app", "db", "new", "old"]);

  await root.ok(["import", "db", String(idOf("db"))]);
  await root.ok("apply --auto-approve");
  expect(names()).toEqual(["app", "db", "new"]);
});

test("an object that a held reader uses is not pushed out by another type at its address", async () => {
  const app = `\napp: ${OBJECT} & {name: "app", value: net.id}`;
  const legacy = `net: $test.#Resource.test_legacy_object & {name: "legacy"}`;
  const db = `\ndb: ${OBJECT} & {name: "db"}\napp: tags: store: db.id`;
  const { root, cloud, declare } = await applied(legacy + app);
  declare(legacy + app + db);
  cloud.misbehave("db", "apply-crashes");
  await root.run("apply --auto-approve");

  declare(`net: ${OBJECT} & {name: "net"}${app}${db}`);
  expect((await root.run("apply --auto-approve")).stdout).toContain("net is held back");
  expect(cloud.objects().map(({ name }) => name)).toEqual(["app", "db", "legacy"]);
});

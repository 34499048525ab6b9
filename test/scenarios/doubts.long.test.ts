// A create that was cut off is never repeated unasked.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const OBJECT = "$test.#Resource.test_object";
const SPECIFICATION = `
db: ${OBJECT} & {name: "db"}
app: ${OBJECT} & {name: "app", value: db.id}
url: pravo.#Output & {value: app.id}`;

/** A root in which the provider died after it had made `db`. */
async function crashed(extra = "") {
  const root = scratch({ "main.cue": withTestProvider(SPECIFICATION) });
  const cloud = cloudOf(root);
  await root.ok("init");
  cloud.misbehave("db", "apply-crashes");
  expect((await root.run("apply --auto-approve")).code).toBe(1);
  cloud.misbehave("db", undefined);
  root.write({ "main.cue": withTestProvider(SPECIFICATION + extra) });
  const names = () => cloud.objects().map(({ name }) => name);
  const inDoubt = async () => (await root.json("status")).in_doubt.map(({ addr }) => addr);
  return { root, cloud, names, inDoubt };
}

test("a run with no prompt holds it and its readers back, does the rest and fails, until it is imported", async () => {
  const { root, cloud, names, inDoubt } = await crashed(`\nother: ${OBJECT} & {name: "other"}`);
  const held = await root.run("apply --auto-approve");
  expect(held.code).toBe(1);
  expect(held.stdout).toMatch(/db is held back[^]*app is held back[^]*Plan: 1 to add/);
  expect(held.stderr).toMatch(
    /create of db is in doubt[^]*1 added[^]*pravo import db ID[^]*--assume-absent db/,
  );
  expect(names()).toEqual(["db", "other"]);
  expect(await inDoubt()).toEqual(["db"]);
  expect((await root.run("apply --auto-approve --target other")).code).toBe(0);

  await root.ok(["import", "db", String(cloud.objects()[0].id)]);
  await root.ok("apply --auto-approve");
  expect(names()).toEqual(["app", "db", "other"]);
});

test("a saved plan holds it back too, unless the plan or its apply assumes it absent", async () => {
  const { root, cloud, names, inDoubt } = await crashed();
  await root.ok("plan --out p");
  expect((await root.run("apply p")).code).toBe(1);
  expect(names()).toEqual(["db"]);

  cloud.remove(String(cloud.objects()[0].id));
  await root.ok("plan --out p --assume-absent db");
  await root.ok("apply p");
  expect(names()).toEqual(["app", "db"]);
  expect(await inDoubt()).toEqual([]);
  expect((await root.run("apply --auto-approve --assume-absent db")).stderr).toContain(
    "--assume-absent db matches no create that is in doubt",
  );
});

test("at a prompt the plan names it, and a yes creates it", async () => {
  const { root, names, inDoubt } = await crashed();
  const { code, stdout } = await root.run("apply", { input: "yes\n" });
  expect(stdout).toMatch(/db is in doubt[^]*Do you want/);
  expect([code, names(), await inDoubt()]).toEqual([0, ["app", "db", "db"], []]);
});

test("a destroy does not succeed over it", async () => {
  const { root, inDoubt } = await crashed();
  expect((await root.run("destroy --auto-approve")).code).toBe(1);
  expect((await root.run("destroy", { input: "yes\n" })).code).toBe(1);
  await root.ok("destroy --auto-approve --assume-absent db");
  expect(await inDoubt()).toEqual([]);
});

test("it follows a $from, and an $import settles it", async () => {
  const { root, cloud, names, inDoubt } = await crashed();
  const renamed = (meta: string) => withTestProvider(`store: ${OBJECT} & {name: "db", $from: "db", ${meta}}`);
  root.write({ "main.cue": renamed("") });
  expect((await root.run("apply --auto-approve")).code).toBe(1);
  root.write({ "main.cue": renamed(`$import: "${cloud.objects()[0].id}"`) });
  await root.ok("apply --auto-approve");
  expect([names(), await inDoubt()]).toEqual([["db"], []]);
});

test("the second object of a cut-off replacement is not forgotten when the edit is taken back", async () => {
  const declared = (name: string) =>
    withTestProvider(`db: ${OBJECT} & {name: "${name}", $lifecycle: create_before_destroy: true}`);
  const root = scratch({ "main.cue": declared("old") });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  cloudOf(root).misbehave("new", "apply-crashes");
  root.write({ "main.cue": declared("new") });
  await root.run("apply --auto-approve");

  root.write({ "main.cue": declared("old") });
  for (const command of ["apply", "destroy --auto-approve"])
    expect(await root.run(command)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("A second test_object"),
    });
  expect(cloudOf(root).objects()).toHaveLength(2);
});

test("a #Value is never in doubt, since no call of it is recorded as started", async () => {
  const root = scratch({
    "main.cue": 'package main\nimport "pravo.dev/pravo"\nv: pravo.#Value & {input: 1}\n',
  });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  const events = await root.ok("state events");
  expect(events).toContain("ObjectRecorded");
  expect(events).not.toContain("CallStarted");
});

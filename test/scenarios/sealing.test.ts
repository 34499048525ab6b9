// With a key set, nothing is written in clear.
import { expect, test } from "vitest";
import { filesIn } from "../state/support.ts";
import { scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";

const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";
const PASSWORD = "plum-Tree-4471x";
const KEYED = { env: { PRAVO_STATE_KEY: "key" } };
const refused = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });
const rootWith = (settings = "") =>
  scratch({
    ...INITIALISED,
    "main.cue": `package main\nimport "pravo.dev/pravo"\nweb: pravo.#Value & {input: "${PASSWORD}"}\n${settings}\n`,
  });

test("a state that holds only plans is sealed by the first write with a key, a saved plan's too", async () => {
  const root = rootWith();
  await root.ok("plan --out clear.plan");
  expect(await root.json("status", KEYED)).toMatchObject({ sealed: false });
  expect(await root.run("apply clear.plan", KEYED)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("has been sealed"),
  });
  expect(Object.values(filesIn(root.path("pravo.state"))).join()).not.toContain(PASSWORD);
  expect(await root.run("state list")).toMatchObject(refused("is sealed"));
  expect(await root.ok("plan", KEYED)).toContain("No changes");
});

test("any other unsealed state refuses writes while a key is set, and is still read and exported", async () => {
  const root = rootWith();
  await root.ok(APPLY);
  const events = await root.ok("state events");
  for (const command of ["plan", APPLY, "state rm web", "state tag now", "rollback --to head --auto-approve"])
    expect(await root.run(command, KEYED), command).toMatchObject(refused('"pravo state seal"'));
  expect(await root.ok("state events", KEYED)).toBe(events);
  await root.ok("state pull copy", KEYED);
  expect(await root.ok("state show web --state copy")).toContain(PASSWORD);
  expect(await root.run("state push copy --state other", KEYED)).toMatchObject(refused("state seal --state"));
  await root.ok("state seal", KEYED);
  await root.ok(APPLY, KEYED);
});

test("seal: false keeps a state in clear whatever key is set, and seal: true needs one", async () => {
  const root = rootWith("$settings: state: seal: false");
  await root.ok("plan", KEYED);
  await root.ok(APPLY, KEYED);
  expect(await root.json("status")).toMatchObject({ sealed: false });
  root.edit("main.cue", "seal: false", "seal: true");
  expect(await root.run("plan")).toMatchObject(refused("no key is set"));
});

// pravo leaves alone what it did not write, in a directory that is no state and in one that is.
import { cpSync, statSync } from "node:fs";
import { Level } from "level";
import { expect, test } from "vitest";
import { filesIn } from "../state/support.ts";
import { scratch, type Files } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";

const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";
const mainWith = (lines: string) => `package main\nimport "pravo.dev/pravo"\n${lines}\n`;
const rootWith = (files: Files = {}) =>
  scratch({ ...INITIALISED, "main.cue": mainWith('web: pravo.#Value & {input: "first-input"}'), ...files });
const under = (directory: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${directory}/${name}`, text]));
const REFUSED = { code: 1, stderr: expect.stringContaining("is not a state") };

test("every command refuses a directory that is not a state, and changes nothing in it", async () => {
  const root = rootWith({ "app/log/app.log": "started\n", "app/resources/mine.json": "{}" });
  await root.ok(APPLY);
  const look = () => [filesIn(root.path("app")), statSync(root.path("app")).mode];
  const before = look();
  for (const command of ["state list", "state verify", "state repair", "state replay", "state seal"]) {
    const result = await root.run(`${command} --state app`, { env: { PRAVO_STATE_KEY: "key" } });
    expect(result, command).toMatchObject(REFUSED);
  }
  for (const command of ["state pull app", "state push app", "state list --state main.cue"])
    expect(await root.run(command), command).toMatchObject(REFUSED);
  root.write({ "state.cue": 'package main\n$settings: state: path: "app"' });
  expect(await root.run(APPLY)).toMatchObject(REFUSED);
  expect(look()).toEqual(before);
});

test("a name that a state also uses does not make a directory one", async () => {
  const root = rootWith({
    "meta/meta.json": '{"format": 3}',
    "queue/queue/1": "first job",
    "checkpoints/checkpoints/epoch-1.pt": "weights",
    "txn/txn/payment.json": "{}",
    "recovery/.recovery": "codes",
    "draft/log.draft/notes.txt": "notes",
  });
  const database = new Level(root.path("level/log"));
  await database.put("user:1", "ana");
  await database.close();
  for (const name of ["meta", "queue", "checkpoints", "txn", "recovery", "draft", "level"]) {
    const before = filesIn(root.path(name));
    expect(await root.run(`state repair --state ${name}`), name).toMatchObject(REFUSED);
    expect(filesIn(root.path(name))).toEqual(before);
  }
});

test("files that were put inside a state outlast a replay, a purge, a repair and sealing", async () => {
  const root = rootWith();
  await root.ok(APPLY);
  const strangers = {
    "notes.txt": "notes",
    "meta.json~": "an editor's",
    "damaged-notes/what.txt": "what happened",
    "log/app.log": "started",
    "log/old/app.log": "older",
    "checkpoints/epoch-1.pt": "weights",
    "queue/1": "first job",
    "txn/payment.json": "{}",
    "resources/mine.json": "{}",
    "resources/folder.json/inside": "inside",
    "resources/web.saved.json": root.read("pravo.state/resources/web.json"),
  };
  root.write(under("pravo.state", strangers));
  root.edit("main.cue", "first-input", "second-input");
  await root.ok(APPLY);
  for (const command of ["state verify", "state replay", "state purge web --before head"])
    await root.ok(command);
  root.write({ "pravo.state/log/CURRENT": null });
  await root.shell("rm pravo.state/log/[0-9]*");
  await root.ok("state repair");
  await root.ok("state seal", { env: { PRAVO_STATE_KEY: "key" } });
  expect(await root.ok("state show web", { env: { PRAVO_STATE_KEY: "key" } })).toContain("second-input");
  const files = filesIn(root.path("pravo.state"));
  expect(files).toMatchObject(strangers);
  expect(Object.keys(files).filter((name) => files[name]!.includes("second-input"))).toEqual([]);
});

test("a file that has a name which the state comes to need is moved aside", async () => {
  const root = rootWith();
  await root.ok("plan");
  root.write(under("pravo.state", { "resources/web.json": "mine", "outputs.json": "my outputs" }));
  await root.ok("plan");
  expect(root.read("pravo.state/outputs.json")).toBe("my outputs");
  await root.ok(APPLY);
  expect(filesIn(root.path("pravo.state"))).toMatchObject({
    "resources/web.json": expect.stringContaining("first-input"),
    "resources/web.json.1": "mine",
    "outputs.json.1": "my outputs",
  });
});

test.each(["log.draft~pravo/a.txt", "log.ready/a.txt", "log.before~pravo/a.txt", "log/20270314.log"])(
  "a stranger's %s, which a write to the state would destroy, is named",
  async (path) => {
    const root = rootWith();
    cpSync(new URL("../../snapshots/format-1/plain", import.meta.url), root.path("old"), { recursive: true });
    root.write({ [`old/${path}`]: "notes" });
    const { code, stderr } = await root.run("state tag kept --state old");
    expect([code, root.read(`old/${path}`)]).toEqual([1, "notes"]);
    expect(stderr).toContain(`Move ${root.path(`old/${path.replace("/a.txt", "")}`)} away`);
  },
);

test("a user's copies of the log are kept, under the names that suggest themselves", async () => {
  const root = rootWith();
  await root.ok(APPLY);
  const copies = ["before", "draft", "trash"].map((name) => root.path(`pravo.state/log.${name}`));
  for (const copy of copies) cpSync(root.path("pravo.state/log"), copy, { recursive: true });
  const look = () => copies.map((copy) => filesIn(copy));
  const before = look();
  await root.ok("state seal", { env: { PRAVO_STATE_KEY: "key" } });
  expect(look()).toEqual(before);
});

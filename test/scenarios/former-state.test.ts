// A root whose state setting changes must not plan to create everything again.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";

const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";
const rootWith = (settings: string) =>
  scratch({
    ...INITIALISED,
    "main.cue": `package main\nimport "pravo.dev/pravo"\nweb: pravo.#Value\n${settings}\n`,
  });

test("an edit that points at an empty state stops, until the history is moved or let go", async () => {
  const root = rootWith('note: string @tag(note)\n$settings: state: path: "old"');
  await root.ok(`${APPLY} -t note=a`);
  root.edit("main.cue", '"old"', '"new"');
  const { code, stderr } = await root.run(`${APPLY} -t note=b`);
  expect(code).toBe(1);
  expect(stderr).toContain(`${root.path("old")}, holds 1 record`);
  expect(root.exists("new")).toBe(false);
  await root.ok("state push old -t note=b");
  expect(await root.ok("plan -t note=b")).toContain("No changes");

  root.edit("main.cue", '"new"', '"fresh"');
  const note = /delete (\S+)\.$/m.exec((await root.run("plan -t note=b")).stderr)![1]!;
  await root.shell(`rm '${note}'`);
  expect(await root.ok("plan -t note=b")).toContain("1 to add");
});

test("a machine that has never seen the root stops at a state that is left in it", async () => {
  const root = rootWith("");
  await root.ok(APPLY);
  const fresh = (name: string) => ({ env: { PRAVO_HOME: root.path(`../${name}`) } });
  root.write({ "state.cue": `package main\ntier: string @tag(tier)\n$settings: state: path: tier` });
  expect(await root.ok("plan -t tier=live", fresh("first"))).toContain("1 to add");

  root.write({ "state.cue": 'package main\n$settings: state: path: "new"' });
  expect(await root.run(APPLY, fresh("second"))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`instead, rename ${root.path("pravo.state")}.`),
  });
  await root.shell("mv pravo.state former");
  expect(await root.ok("plan", fresh("second"))).toContain("1 to add");
});

const TIER = 'tier: *"lab" | string @tag(tier)\n';

test.for([
  ["a tag", `${TIER}$settings: state: path: "states/\\(tier)"`, "-t tier=live"],
  [
    "a condition",
    `${TIER}if tier == "live" {$settings: state: path: "states/live"}\nif tier == "lab" {$settings: state: path: "states/lab"}`,
    "-t tier=live",
  ],
  [
    "a table",
    `${TIER}_all: {lab: state: path: "states/a", live: state: path: "states/b"}\n$settings: _all[tier]`,
    "-t tier=live",
  ],
  [
    "a variable",
    'tier: pravo.#Env & {name: "TIER", default: "lab"}\n$settings: state: path: "states/\\(tier.value)"',
    "",
  ],
  [
    "an environment",
    '$environments: pravo.#Environments & {lab: $default: true, live: {}}\n$environment: _\n$settings: state: path: "states/\\($environment.$name)"',
    "--env live",
  ],
] as const)("%s may choose among states, each of which is still watched", async ([, settings, flags]) => {
  const root = rootWith(settings);
  const live = { env: { TIER: "live" } };
  await root.ok(APPLY);
  expect(await root.ok(`${APPLY} ${flags}`, live)).toContain("1 added");
  root.write({ "main.cue": root.read("main.cue").replaceAll("states/", "moved/") });
  expect(await root.run("plan")).toMatchObject({ code: 1, stderr: expect.stringContaining("former state") });
});

test("a state that only a condition names is not the former state of a run that does not meet it", async () => {
  const root = rootWith(`${TIER}if tier == "live" {$settings: state: path: "live"}`);
  await root.ok(`${APPLY} -t tier=lab`);
  expect(await root.ok(`${APPLY} -t tier=live`)).toContain("1 added");
});

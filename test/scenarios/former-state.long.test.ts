// A root whose state is lost, or whose state setting changes, must not plan to create everything again.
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

const stopped = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });
const ENVIRONMENTS =
  '$environments: pravo.#Environments & {lab: {}, prod: {}}\n$environment: _\n$settings: state: path: "states/\\($environment.$name)"';

test("a state that has been deleted stops every plan, until it is back or a new one is applied", async () => {
  const root = rootWith("");
  await root.ok("plan");
  await root.ok("state pull early");
  await root.ok(APPLY);
  await root.shell("mv pravo.state backup");
  await root.ok("init");
  for (const command of [APPLY, "destroy --auto-approve", "drift"])
    expect(await root.run(command), command).toMatchObject(
      stopped("is empty, but this root has had records"),
    );
  expect(root.exists("pravo.state")).toBe(false);
  await root.shell("mv early pravo.state");
  expect(await root.run("plan")).toMatchObject(stopped("--new-state"));
  await root.ok("state push backup");
  expect(await root.ok("plan")).toContain("No changes");

  root.write({ "pravo.state": null });
  expect(await root.ok("plan --new-state --out new.plan")).toContain("1 to add");
  expect(await root.run(APPLY)).toMatchObject(stopped("--new-state"));
  await root.ok("apply new.plan");
  await root.ok("destroy --auto-approve");
  root.write({ "pravo.state": null });
  expect(await root.ok("plan")).toContain("1 to add");
});

test("another root's state is not taken for this one's, in its place or in another", async () => {
  const [root, other] = [rootWith(""), rootWith("db: pravo.#Value")];
  await Promise.all([root.ok(APPLY), other.ok(APPLY)]);
  root.write({ "state.cue": `package main\n$settings: state: path: "${other.path("pravo.state")}"` });
  expect(await root.run(APPLY)).toMatchObject(stopped("holds another history, but this root's former state"));
  root.write({ "state.cue": null, "pravo.state": null });
  await other.ok(["state", "pull", root.path("pravo.state")]);
  await root.ok("state rm web");
  expect(await root.run(APPLY)).toMatchObject(stopped("holds another history"));
  expect(await root.ok("plan --new-state")).toContain("1 to destroy");
});

test("new environments stop while the former state's records are in none of them", async () => {
  const root = rootWith("");
  await root.ok(APPLY);
  root.edit("main.cue", "web:", `${ENVIRONMENTS}\nweb:`);
  const elsewhere = { env: { PRAVO_HOME: root.path("../elsewhere") } };
  for (const options of [{}, elsewhere])
    expect(await root.run("plan --env prod", options)).toMatchObject(
      stopped(`state push ${root.path("pravo.state")}`),
    );
  await root.ok(`${APPLY} --env lab --new-state`);
  await root.ok("plan --env prod --new-state");
  expect(await root.run(`${APPLY} --env prod`)).toMatchObject(stopped("holds 1 record"));

  await root.ok("state push pravo.state --env prod");
  expect(await root.ok("plan --env prod")).toContain("No changes");
  await root.ok("state verify --env prod");
  root.edit("main.cue", "lab: {}", "lab: {}, stage: {}");
  expect(await root.ok("plan --env stage", elsewhere)).toContain("1 to add");

  root.edit("main.cue", "prod: {}", "production: {}");
  expect(await root.run("plan --env production")).toMatchObject(stopped("no environment or input"));
  expect(await root.ok("plan --env lab")).toContain("No changes");
});

test("previews need no flag while some choice leads to each earlier state, however the files change", async () => {
  const root = rootWith("");
  await root.ok(APPLY);
  root.write({
    "state.cue":
      'package main\npr: *"" | string @tag(pr)\nif pr != "" {$settings: state: path: "previews/\\(pr)"}',
  });
  expect(await root.ok(`${APPLY} -t pr=1`)).toContain("1 added");
  root.edit("main.cue", "web:", "db: pravo.#Value\nweb:");
  expect(await root.ok("plan -t pr=2")).toContain("2 to add");
  root.write({ "state.cue": 'package main\npr: string @tag(pr)\n$settings: state: path: "previews/\\(pr)"' });
  expect(await root.run("plan -t pr=3")).toMatchObject(
    stopped(`${root.path("pravo.state")}, holds 1 record`),
  );
});

test("of several states that are left behind, the one to move is the one that the same tags chose", async () => {
  const root = rootWith('pr: string @tag(pr)\n$settings: state: path: "before/\\(pr)"');
  for (const pr of [1, 2]) await root.ok(`${APPLY} -t pr=${pr}`);
  root.edit("main.cue", "before/", "after/");
  expect(await root.run("plan -t pr=1")).toMatchObject(stopped(`state push ${root.path("before/1")}`));
  await root.ok("state push before/1 -t pr=1");
  expect(await root.ok("plan -t pr=1")).toContain("No changes");
  expect(await root.run("plan -t pr=2")).toMatchObject(stopped(`state push ${root.path("before/2")}`));
});

test("a tag that turns the setting off chooses a state too", async () => {
  const root = rootWith('pr: *"" | string @tag(pr)\nif pr == "" {$settings: state: path: "live"}');
  await root.ok(APPLY);
  root.edit("main.cue", "web:", "db: pravo.#Value\nweb:");
  expect(await root.ok("plan -t pr=1")).toContain("2 to add");
});

test("notes of any other shape are passed over", async () => {
  const root = rootWith("");
  await root.ok(APPLY);
  for (const text of [
    "{}",
    '{"backend":"local"}',
    '[null, {"location":{"backend":"s3"},"hadKeys":false,"choice":{}}]',
  ]) {
    await root.shell(`for note in "$PRAVO_HOME"/roots/*; do cat > "$note" <<'END'\n${text}\nEND\ndone`);
    root.write({ "broken.cue": "package main\n$settings: {" });
    expect(await root.run("state list")).toMatchObject({ code: 6 });
    root.write({ "broken.cue": null });
    expect(await root.ok("plan")).toContain("No changes");
  }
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
  expect(await root.run("plan -t note=b")).toMatchObject(stopped("pass --new-state"));
  expect(await root.ok(`${APPLY} --new-state -t note=b`)).toContain("1 added");
  await root.ok("plan -t note=b");
  root.edit("main.cue", '"fresh"', '"new"');
  expect(await root.ok("plan -t note=b")).toContain("No changes");
});

test("a machine that has never seen the root stops at a state that is left in it", async () => {
  const root = rootWith("");
  await root.ok(APPLY);
  const fresh = (name: string) => ({ env: { PRAVO_HOME: root.path(`../${name}`) } });
  root.write({ "state.cue": 'package main\n$settings: state: path: "new"' });
  expect(await root.run(APPLY, fresh("first"))).toMatchObject(stopped("holds 1 record"));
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

test("the source of a move is refused once the history has gone on elsewhere", async () => {
  const root = rootWith("");
  await root.ok(APPLY);
  const moved = { "state.cue": 'package main\n$settings: state: path: "moved"' };
  root.write(moved);
  await root.ok("state push pravo.state");
  await root.ok("plan");
  root.write({ "state.cue": null });
  expect(await root.ok("plan")).toContain("No changes");

  root.write(moved);
  root.edit("main.cue", "web:", "db: pravo.#Value\nweb:");
  await root.ok("state tag left --state pravo.state");
  await root.ok(APPLY);
  root.write({ "state.cue": null });
  expect(await root.run(APPLY)).toMatchObject(stopped(`has gone on in ${root.path("moved")}`));
  root.write(moved);
  await root.ok("rollback --to head~1 --write --auto-approve");
  expect(await root.run("plan")).toMatchObject(stopped("is an outdated copy"));
  expect(await root.ok("plan --new-state")).toContain("No changes");
});

test("where the specification cannot say, a reader gets the state that its inputs chose, or none", async () => {
  const root = rootWith(`${ENVIRONMENTS}\nname: pravo.#Output & {value: $environment.$name}`);
  for (const name of ["lab", "prod"]) await root.ok(`${APPLY} --env ${name}`);
  await root.ok("plan --env prod --out prod.plan");
  for (const flags of ["--env lba", ""])
    expect(await root.run(`output name ${flags}`), flags).toMatchObject({ code: 6, stdout: "" });
  root.write({ "broken.cue": "package main\nx: &" });
  expect(await root.ok("output name --raw --env lab")).toBe("lab");
  expect((await root.run("state rm web --env lab")).stderr).toContain("--state states/lab");
  expect(await root.ok("show prod.plan")).toContain('name: "prod"');
});

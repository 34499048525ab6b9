// What pravo tells a user to run can be run as it is printed.
import { expect, test } from "vitest";
import { openState } from "../../src/state/open.ts";
import { at, begin, started } from "../state/facts.ts";
import { scratch } from "../support/cli.ts";

const HEAD = 'package main\nimport "pravo.dev/pravo"\n';
const ENVIRONMENTS = `${HEAD}
$environments: {lab: $default: true, live: {}}
$environment: _
$settings: state: path: "states/\\($environment.$name)"
v: "a b": pravo.#Value & {input: 1}`;

test("a suggested command keeps the environment or the state that was chosen", async () => {
  const root = scratch({ "main.cue": ENVIRONMENTS });
  await root.ok("init");
  await root.ok("apply --auto-approve --env live");
  const next = ["pravo plan --env live", "pravo apply --env live", "pravo destroy --env live"];
  expect((await root.json("status --env live")).next).toEqual(next);
  expect(await root.ok("status -t env=live")).toContain("\n  pravo destroy --env live\n");
  expect((await root.run(["import", 'v."a b"', "x", "--env", "live"])).stderr).toContain(
    `"pravo state rm --env live 'v."a b"'"`,
  );
  const env = { PRAVO_STATE_KEY: "key" };
  expect((await root.run("state tag kept --state states/live", { env })).stderr).toContain(
    '"pravo state seal --state states/live"',
  );
});

test("status settles a create in doubt as a plan does, and passes over a #Value", async () => {
  const root = scratch({ "main.cue": `${HEAD}v: pravo.#Value` });
  await root.ok("init");
  const store = await openState({ path: root.path("pravo.state") }, { env: {} });
  const value = {
    type: "CallStarted",
    address: at("v"),
    call: "create",
    resourceType: "pravo_value",
  } as const;
  await (await begin(store)).record(started('db."eu west"'), value);
  await store.close();
  await root.ok("state unlock v");
  const advice = `adopt it with "pravo import 'db."eu west"' ID"; if it does not, apply with --assume-absent 'db."eu west"'.`;
  for (const command of ["status", "plan"]) expect(await root.ok(command), command).toContain(advice);
  expect((await root.json("status")).in_doubt).toMatchObject([{ addr: 'db."eu west"' }]);
});

test("a purged output is an error when it is asked for by name", async () => {
  const root = scratch({
    "main.cue": `${HEAD}v: pravo.#Value & {input: "old-text"}\no: pravo.#Output & {value: v.output}`,
  });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  root.edit("main.cue", "old-text", "new-text");
  await root.ok("apply --auto-approve");
  await root.ok("state purge v --before head");
  for (const form of ["", "--raw", "--json"]) {
    const refused = { code: 1, stdout: "", stderr: expect.stringContaining("has been purged") };
    expect(await root.run(`output o --at head~1 ${form}`)).toMatchObject(refused);
  }
  expect(await root.ok("output o --raw")).toBe("new-text");
});

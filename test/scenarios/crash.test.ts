import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { estate, steps } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const SLOW = `
name: $random.#Resource.random_id & {byte_length: 4}
file: $local.#Resource.local_file & {filename: "out/\\(name.hex).txt", content: "x"}
wait: $time.#Resource.time_sleep & {create_duration: "60s", $depends_on: [file]}
`;

test("an apply that is killed loses nothing, and the next one does only what is left", async () => {
  const root = await estate(SLOW);
  const apply = root.start("apply --auto-approve");
  await apply.waitFor("wait: Creating...");
  apply.signal("SIGKILL");
  await apply.done;

  expect(await root.addresses()).toEqual(["file", "name"]);
  expect(await root.ok("state log")).toMatch(/apply +interrupted[^]*started +wait/);
  const plan = await root.run("plan");
  expect(plan.output).toContain("wait is in doubt");
  expect(plan.output).toContain("pravo import wait ID");

  root.change('"60s"', '"1ms"');
  expect(steps(await root.apply("--assume-absent wait"))).toEqual(["wait creating"]);
  expect(readdirSync(root.path("out"))).toHaveLength(1);
  expect((await root.run("plan")).output).not.toContain("doubt");
});

test("while an apply runs, reads answer and a second apply is refused; its death frees the claims", async () => {
  const root = await estate(SLOW);
  const first = root.start("apply --auto-approve");
  await first.waitFor("wait: Creating...");

  expect(await root.addresses()).toEqual(["file", "name"]);
  expect(await root.ok("state log")).toMatch(/apply +running/);
  expect(await root.actions()).toEqual({ wait: "create" });
  const second = await root.run("apply --auto-approve");
  expect(second).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("apply rejected: wait is locked by"),
  });

  first.signal("SIGKILL");
  await first.done;
  root.change('"60s"', '"1ms"');
  expect(await root.apply("--assume-absent wait")).toContain("1 added, 0 changed, 0 destroyed");
});

test("a first signal starts nothing new, and a second stops the provider and records its answer", async () => {
  const root = await estate(`${SLOW}\nlast: pravo.#Value & {input: wait.id}`);
  const apply = root.start("apply --auto-approve");
  await apply.waitFor("wait: Creating...");
  apply.signal("SIGINT");
  await apply.waitFor(/interrupt/i);
  apply.signal("SIGINT");

  expect((await apply.done).code).toBe(1);
  expect(await root.addresses()).toEqual(["file", "name"]);
  expect((await root.run("plan")).output).not.toContain("doubt");
});

test("a refused create leaves no record and no doubt, and what finished beside it is kept", async () => {
  const root = await estate(`
good: $random.#Resource.random_integer & {min: 1, max: 2}
bad: $random.#Resource.random_integer & {min: 9, max: good.result}
after: pravo.#Value & {input: bad.result}
first: pravo.#Output & {value: good.min}`);
  const { code, stderr } = await root.run("apply --auto-approve");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^Error: bad: provider random: /);
  expect(await root.addresses()).toEqual(["good"]);
  expect(await root.json("output")).toEqual({ first: 1 });
  expect((await root.run("plan")).output).not.toContain("doubt");
});

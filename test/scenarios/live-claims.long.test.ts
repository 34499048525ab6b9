// A live apply keeps its claims, whatever a second run's clock says and wherever that seems to run.
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const APPLY = "apply --auto-approve";
const [MINUTES, YEAR] = [{ PRAVO_TEST_AHEAD_MS: "300000" }, { PRAVO_TEST_AHEAD_MS: "31536000000" }];
const NO_PROC = { PRAVO_TEST_NO_PROC: "1" };
const LOCKED = { code: 4, stderr: expect.stringContaining("wait is locked by") };

const on = (...oddities: object[]) => ({
  env: Object.assign(
    { NODE_OPTIONS: `--import=${new URL("../support/odd-machine.mjs", import.meta.url)}` },
    ...oddities,
  ),
});

async function whileCreating(...oddities: object[]) {
  const root = await estate('wait: $time.#Resource.time_sleep & {create_duration: "10m"}');
  const holder = root.start(APPLY, on(...oddities));
  await holder.waitFor("wait: Creating...");
  return { root, holder };
}

test("a run whose clock is ahead neither takes over from a process that is at work, nor ends it", async () => {
  const { root } = await whileCreating();
  expect(await root.run(APPLY, on(MINUTES))).toMatchObject(LOCKED);
  await root.ok("plan", on(YEAR));
  await root.ok("state unlock --stale", on(YEAR));
  expect(await root.ok("status", on(YEAR))).toMatch(/State: +applying/);
});

test("machines that share a name and have no /proc do not take each other for dead", async () => {
  const { root } = await whileCreating(NO_PROC);
  expect(await root.run(APPLY, on(NO_PROC))).toMatchObject(LOCKED);
  await root.ok("plan", on(NO_PROC, YEAR));
  expect(await root.run("state rm wait", on(NO_PROC, MINUTES))).toMatchObject(LOCKED);
  expect(await root.ok("status")).toMatch(/State: +applying/);
}, 120_000);

test("a suspended holder's claims lapse once it is seen not to renew them", async () => {
  const { root, holder } = await whileCreating();
  // Once another run has had the database, the holder is idle. An orphaned process group would discard a SIGTSTP.
  await root.ok("state tag idle");
  holder.signal("SIGSTOP");
  await root.ok("state rm wait", on(MINUTES));
  expect(await root.ok("state events")).toContain('"cause":"lapsed"');
}, 120_000);

test("a ticket that nobody touches lapses, where its process cannot be identified", async () => {
  const root = await estate("web: pravo.#Value");
  await root.apply();
  root.write({ "pravo.state/queue/1": '{"machine":"another","pid":1}\n' });
  expect(await root.addresses()).toEqual(["web"]);
  expect(root.exists("pravo.state/queue/1")).toBe(false);
}, 120_000);

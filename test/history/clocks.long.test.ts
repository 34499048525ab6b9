// Runs whose clock was wrong: their times are in the log for good.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { withTestProvider } from "../support/test-provider.ts";
import { apply, contents } from "../state/facts.ts";
import { simulatedState } from "../state/support.ts";
import { serve } from "../viewer/support.ts";

const HOUR = 3_600_000;
const MONTHS = 300 * 24 * HOUR;

function clock(offset: number) {
  const preload = new URL("../support/clock.mjs", import.meta.url);
  return { env: { NODE_OPTIONS: `--import=${preload}`, PRAVO_TEST_CLOCK: String(offset) } };
}

test("a run from the future is not taken for recent, and hides no later one", async () => {
  const root = scratch({
    "main.cue": withTestProvider(`
_n: string @tag(n)
web: $test.#Resource.test_object & {name: "web", value: _n}`),
  });
  const applyAt = (offset: number, n: number) => root.ok(`apply --auto-approve -t n=${n}`, clock(offset));
  const valueAt = async (rev: string) =>
    (await root.json(["state", "show", "web", "--at", rev])).node.attributes.value;
  await root.ok("init");
  await applyAt(-5 * HOUR, 1);
  await applyAt(MONTHS, 2);

  expect([await valueAt("1s ago"), await valueAt("4h ago")]).toEqual(["2", "1"]);
  expect(await root.ok("state show web")).toContain("refreshed at an unknown time");
  const plan = await root.ok("plan --refresh=expired -t n=2", clock(-4 * HOUR));
  expect(plan).toContain("web: Refreshing state");

  await applyAt(-3 * HOUR, 3);
  await applyAt(-HOUR, 4);
  expect(await Promise.all(["1s ago", "2h ago"].map(valueAt))).toEqual(["4", "3"]);
  expect(await root.json(["state", "log", "--since", "2h ago"])).toHaveLength(1);
  const { ask } = await serve(root, "-t n=4");
  const { blame } = await ask("detail", { at: "2h ago", address: "web" });
  expect(blame).toContainEqual(expect.objectContaining({ attribute: "value", value: '"3"' }));
});

test.each([
  ["ahead, and that time has since passed", [0, 30, 2, 3, 4], { 0.5: 0, 2.5: 2, 3.5: 3, 35: 4 }],
  ["ahead for several runs", [0, 1, 900, 901, 902, 5, 6], { 1.5: 1, 5.5: 5, 35: 6 }],
  ["ahead when the state was created", [900, 1, 2], { 1.5: 1, 35: 2 }],
  ["behind by a year", [0, 1, 2, -9000], { 0.5: 0, 1.5: 1 }],
  ["behind by hours", [0, 5, 6, 7, 1, 9], { 0.5: 0, 5.5: 1, 35: 5 }],
])("a time is found when a clock was %s", async (_, hours, expected) => {
  const { open, disk } = simulatedState();
  const [store, start] = [await open(), disk.time];
  for (const [run, hour] of hours.entries()) {
    disk.time = start + hour * HOUR;
    await apply(store, { web: { run } });
  }
  disk.time = start + 40 * HOUR;
  for (const [hour, run] of Object.entries(expected)) {
    const point = await store.resolve(new Date(start + Number(hour) * HOUR).toISOString());
    expect([hour, contents(await store.stateAt(point))]).toEqual([hour, { web: { run } }]);
  }
});

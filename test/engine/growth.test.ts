// Guards the growth of a run's cost by counting work, which unlike time is the same on every machine.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHAPES } from "../../scripts/bench/shapes.ts";
import { Machine } from "../../src/cue/eval/machine.ts";
import { Root } from "../../src/index.ts";
import { LevelLog } from "../../src/log/level/level-log.ts";
import { builtinPlugin } from "../../src/provider/builtin.ts";
import { scratch } from "../support/cli.ts";

/** Replaces a method by one that also tells `count` of each call. A mock would keep every argument alive. */
function counting(owner, name, count) {
  const original = owner[name];
  owner[name] = function (...args) {
    count(...args);
    return original.apply(this, args);
  };
  return () => (owner[name] = original);
}

async function costOf({ dir, env }, operation) {
  const cost = { steps: 0, providerStarts: 0, planned: 0, bytes: 0 };
  const sizeOf = ({ entry, payloads }) => payloads.reduce((sum, each) => sum + each.length, entry.length);
  const restorers = [
    counting(Machine.prototype, "step", (_, count = 1) => (cost.steps += count)),
    counting(builtinPlugin, "start", () => cost.providerStarts++),
    counting(LevelLog.prototype, "append", (events) =>
      events.forEach((event) => (cost.bytes += sizeOf(event))),
    ),
  ];
  const root = new Root({ directory: dir, env });
  try {
    await operation(root, (plan) => (cost.planned = plan.stats.reached));
  } finally {
    await root.close();
    for (const restore of restorers) restore();
  }
  return cost;
}

const apply = (root, seen) => root.apply({ approve: (plan) => seen(plan) >= 0 });
const plan = async (root, seen) => seen((await root.plan()).plan);

function writtenAt({ dir }) {
  const directory = join(dir, "pravo.state/resources");
  return readdirSync(directory).map((name) => statSync(join(directory, name)).mtimeMs);
}

test.for(Object.keys(SHAPES))("a %s costs in proportion to its size, and to the change", async (name) => {
  const costs = [];
  for (const size of [20, 200]) {
    const root = scratch({
      "main.cue": `package growth\n${SHAPES[name](size)}\nextra: pravo.#Value & {input: 1}\n`,
    });
    await costOf(root, (opened) => opened.init());
    const first = await costOf(root, apply);
    const files = writtenAt(root);
    const unchanged = await costOf(root, plan);
    expect(unchanged).toMatchObject({ providerStarts: 0, planned: 0 });
    expect(unchanged.bytes).toBeLessThan(2048);
    expect(writtenAt(root)).toEqual(files);

    root.edit("main.cue", "extra: pravo.#Value & {input: 1}", "extra: pravo.#Value & {input: 2}");
    expect(await costOf(root, apply)).toMatchObject({ providerStarts: 1, planned: 1 });
    costs.push({ first, unchanged });
  }
  const [small, large] = costs;
  const growth = (run, measure) => large[run][measure] / small[run][measure];
  for (const each of [growth("first", "steps"), growth("first", "bytes"), growth("unchanged", "steps")]) {
    expect(each).toBeGreaterThan(1);
    expect(each).toBeLessThan(12);
  }
});

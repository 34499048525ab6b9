import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Readers } from "../../src/engine/graph/readers.ts";
import { schedule } from "../../src/engine/graph/scheduler.ts";
import { parseAddress } from "../../src/model/address.ts";

/** Tasks by name, from what each needs and what it prefers to follow. */
function graph(shape, work = (_name) => turn()) {
  const ran = [];
  const tasks = new Map();
  for (const [name, { needs = [], follows = [], firmness = 0 }] of Object.entries(shape)) {
    tasks.set(name, {
      name,
      needs: () => needs.map((each) => tasks.get(each)),
      preference: { firmness, follows: () => follows.map((each) => tasks.get(each)) },
      run: () => work(name).then(() => void ran.push(name)),
    });
  }
  return {
    ran,
    run: (options = {}) => schedule(tasks.values(), { parallelism: 10, keepGoing: false, ...options }),
  };
}

test("runs each task once, after all it needs, and never more at once than allowed", async () => {
  const shapes = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(shapes, fc.integer({ min: 1, max: 4 }), async (picks, parallelism) => {
      const needs = picks.map((each, index) => (index === 0 ? [] : each.map((pick) => `t${pick % index}`)));
      let running = 0;
      const shape = Object.fromEntries(needs.map((each, index) => [`t${index}`, { needs: each }]).reverse());
      const { ran, run } = graph(shape, async (name) => {
        expect(ran).toEqual(expect.arrayContaining(shape[name].needs));
        expect(++running).toBeLessThanOrEqual(parallelism);
        await turn();
        running--;
      });
      expect(await run({ parallelism })).toMatchObject({ errors: [], complete: true });
      expect(new Set(ran)).toEqual(new Set(Object.keys(shape)));
      expect(ran).toHaveLength(picks.length);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("reports the tasks of a cycle, and not those that only wait on it", async () => {
  const { run } = graph({ waiting: { needs: ["a"] }, a: { needs: ["b"] }, b: { needs: ["a"] }, free: {} });
  expect((await run()).cycle?.map(({ name }) => name)).toEqual(["a", "b"]);
});

test("drops the least firm preference of a cycle", async () => {
  const { ran, run } = graph({
    a: { follows: ["b"], firmness: 2 },
    b: { follows: ["c"], firmness: 1 },
    c: { needs: ["a"] },
  });
  expect((await run()).complete).toBe(true);
  expect(ran).toEqual(["b", "a", "c"]);
});

test.each([
  [false, ["slow"]],
  [true, ["slow", "afterSlow"]],
])("after a failure, with keepGoing %s, runs %j", async (keepGoing, expected) => {
  const shape = { bad: {}, slow: {}, afterBad: { needs: ["bad"] }, afterSlow: { needs: ["slow"] } };
  const { ran, run } = graph(shape, async (name) => {
    if (name === "bad") throw new Error("refused");
    await turn();
  });
  expect(await run({ keepGoing })).toMatchObject({ errors: [{ message: "refused" }], complete: false });
  expect(ran).toEqual(expected);
});

test("orders a chain longer than the call stack, readers first", () => {
  const addresses = Array.from({ length: 30_000 }, (_, index) => parseAddress(`link${index}`));
  const readers = new Readers();
  addresses.slice(1).forEach((address, index) => readers.add(address, [addresses[index]]));
  expect(readers.closure([addresses[0]])).toEqual(addresses.toReversed());
});

// What the state costs, counted in bytes, reads and writes. The benchmark has the times.
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Fact } from "../../src/state/events.ts";
import type { OpenedState } from "../../src/state/open.ts";
import type { State } from "../../src/state/store.ts";
import { apply, at, begin, contents, outputs, plan, sources, started, transact, value } from "./facts.ts";
import { lengthen } from "./lengthen.ts";
import { simulatedState } from "./support.ts";

test("costs follow the change, not the size of the estate", async () => {
  const { open, disk, path } = simulatedState();
  const store = await open();
  const names = Array.from({ length: 1500 }, (_, n) => `r${n}`);
  const values = Object.fromEntries(names.slice(0, 50).map((each) => [each, each]));
  const big = sources({ "main.cue": "x".repeat(50_000) });
  await apply(store, Object.fromEntries(names.map((each) => [each, { each }])), [outputs(values)]);
  await transact(store, "apply", () => [{ type: "ApplyBegun", partial: false, sources: big }]);

  const bytesAdded = async (facts: Fact[]) => {
    const from = disk.events.length;
    await transact(store, "plan", () => facts);
    const parts = disk.events
      .slice(from)
      .flatMap(({ entry, payloads, names }) => [entry, ...payloads, ...names]);
    // Each part has a key of up to 20 bytes.
    return parts.reduce((sum, { length }) => sum + length + 20, 0);
  };
  const kept = Object.entries(values).map(([each, text]) => {
    const side = { value: value(text), sensitive: [] };
    return { name: at(each), action: "no-op" as const, before: side, after: side };
  });
  const inodes = () => ["r0", "r1"].map((each) => statSync(join(path, `resources/${each}.json`)).ino);
  const before = inodes();
  expect(await bytesAdded([{ type: "PlanMade", plan: plan({ outputs: kept }) }])).toBeLessThan(2000);
  expect(await bytesAdded([{ type: "ApplyBegun", partial: false, sources: big }])).toBeLessThan(2000);
  expect(inodes()).toEqual(before);

  const { records } = await store.current();
  const reads = names.slice(1).map((each) => records.get(at(each))!);
  disk.time += 1000;
  expect(await bytesAdded([{ type: "RecordsConfirmed", records: reads }])).toBeLessThan(2000);
  const refreshed = (state: State) =>
    [...state.records.values()].filter((each) => each.refreshedAt! > each.appliedAt);
  expect(refreshed(await store.current()).map(({ address }) => address)).toEqual(names.slice(1));
  expect(inodes()).toEqual(before);
  expect((await store.verify()).missing).toEqual([]);
});

test("history does not slow the present, nor any point in it", async () => {
  const { open, disk, path } = simulatedState();
  await apply(await open(), Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`r${n}`, { n }])));
  await lengthen(path, 12_000, disk.open());
  const eventsRead = async (ask: (fresh: OpenedState) => Promise<unknown>) => {
    const log = disk.open();
    let count = 0;
    await ask(await open({ log: { ...log, read: (from, n) => ((count += n), log.read(from, n)) } }));
    return count;
  };
  const planning = (store: OpenedState) =>
    transact(store, "plan", () => [{ type: "PlanMade", plan: plan() }]);
  expect(await eventsRead(async (store) => contents(await store.current()))).toBeLessThan(5);
  expect(await eventsRead(planning)).toBeLessThan(20);
  for (const rev of ["@5999", "@11999", "head~30", "r7@r9"])
    expect(await eventsRead(async (store) => store.stateAt(await store.resolve(rev)))).toBeLessThan(2100);

  const { revision } = (await (await open()).current()).records.get(at("r7"))!;
  expect(revision).toBeGreaterThan(25);
  expect(await eventsRead((store) => store.transactions({ address: at("r7") }))).toBeLessThan(5 * revision);
  expect(await eventsRead((store) => store.transactions({ address: at("r7"), limit: 2 }))).toBeLessThan(25);
});

test("calls that wait together share one write", async () => {
  const { open, disk } = simulatedState();
  let writes = 0;
  const txn = await begin(await open({ log: disk.open((append) => (writes++, append())) }));
  await Promise.all(Array.from({ length: 10 }, (_, n) => txn.record(started(`r${n}`))));
  expect([writes, txn.state.doubts.size]).toEqual([1, 10]);
});

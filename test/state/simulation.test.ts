import fc from "fast-check";
import { expect, test } from "vitest";
import type { Fact } from "../../src/state/events.ts";
import type { OpenedState } from "../../src/state/open.ts";
import { restoreFacts } from "../../src/state/restore.ts";
import type { State, Transaction } from "../../src/state/store.ts";
import {
  at,
  begin,
  binding,
  claim,
  labels,
  object,
  outputs,
  recorded,
  sources,
  started,
  transact,
  versionOf,
} from "./facts.ts";
import { simulatedState } from "./support.ts";

test("a run that crashes at any write leaves every object recorded or in doubt", async () => {
  async function converge(store: OpenedState, cloud: Set<string>) {
    const txn = await begin(store);
    await claim(txn, ["a", "b", "c"]);
    await txn.record({ type: "ApplyBegun", partial: false, sources: sources({ "main.cue": "" }) });
    for (const name of ["a", "b", "c"].filter((each) => !txn.state.records.has(at(each)))) {
      await txn.record(started(name));
      cloud.add(name);
      await txn.record(recorded(txn, name, {}));
    }
    await txn.finish("applied", "");
  }
  let crashes = 0;
  for (let step = 0, finished = false; !finished; step++) {
    const { open, disk } = simulatedState();
    const cloud = new Set<string>();
    let steps = 0;
    const tick = () => {
      if (steps++ >= step) throw new Error("crashed");
    };
    const log = disk.open((append) => [tick(), append(), tick()][1]!);
    finished = await converge(await open({ log }), cloud).then(
      () => true,
      () => !++crashes,
    );

    const store = await open({ isAlive: ({ pid }) => pid === 1, runner: { machine: "m", pid: 1 } });
    const { records, doubts } = await store.current();
    expect([...cloud].filter((name) => !records.has(at(name)) && !doubts.has(at(name)))).toEqual([]);
    await converge(store, cloud);
    expect([(await store.current()).records.size, (await store.current()).doubts.size]).toEqual([3, 0]);
    expect((await store.verify()).missing).toEqual([]);
  }
  expect(crashes).toBe(18);
});

test("a write that fails, whether or not it arrived, leaves the run able to go on", async () => {
  for (const arrives of [false, true]) {
    const { open, disk } = simulatedState();
    let failures = 1;
    const log = disk.open((append) => {
      if (failures-- <= 0) return append();
      if (arrives) append();
      throw Object.assign(new Error("no space left on device"), { errno: -28 });
    });
    const store = await open({ log });
    const txn = await begin(store);
    await expect(txn.record(started("a"))).rejects.toMatchObject({ kind: "failure" });
    await txn.finish("failed", "");
    expect(txn.state.doubts.size).toBe(Number(arrives));
    expect(await store.transactions()).toMatchObject([{ status: "failed" }]);
  }
});

const name = fc.constantFrom("a", "b", "c", "g.x");
const step = fc.record({
  kind: fc.constantFrom(
    "put",
    "put",
    "depose",
    "destroy",
    "drift",
    "confirm",
    "rebind",
    "move",
    "forget",
    "crash",
    "restore",
    "output",
  ),
  name,
  other: name,
  n: fc.nat(20),
});

function factsOf(
  { kind, name, other, n }: { kind: string; name: string; other: string; n: number },
  txn: Transaction,
  seen: State[],
): readonly Fact[] {
  const address = at(name);
  const edges = { dependencies: [at(other)], providerConfig: `config${n}` };
  if (kind === "crash") return [started(name)];
  if (kind === "output") return [outputs({ [other]: n % 3 ? n : null }, [name])];
  if (kind === "restore") return restoreFacts(txn.state, seen[n % seen.length]!).facts;
  if (kind === "put" || !txn.state.records.has(address))
    return [started(name), recorded(txn, name, { n }, edges)];
  const record = versionOf(txn.state, name);
  const deposed = txn.state.deposed.get(address)?.[0]?.key;
  const choices: Record<string, Fact[]> = {
    depose: [{ ...recorded(txn, name, { n }), action: "replace", deposeAs: txn.id }],
    destroy: [{ type: "ObjectDestroyed", address, deposed }],
    drift: [{ type: "DriftFound", record, object: n % 2 ? object({ n }) : null }],
    confirm: [{ type: "RecordsConfirmed", records: [record] }],
    rebind: [
      { type: "BindingUpdated", address, binding: binding(edges), object: n % 2 ? object({ n }) : undefined },
    ],
    move: txn.state.records.has(at(other)) ? [] : [{ type: "RecordMoved", from: address, to: at(other) }],
    forget: [{ type: "RecordRemoved", address, deposed: n % 2 ? true : undefined }],
  };
  return choices[kind]!;
}

test("after any history, the past is what was seen then, the caches equal a replay, and a purge keeps the present", async () => {
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 8, maxLength: 25 }),
    name,
    async (steps, purged) => {
      const { open, disk } = simulatedState();
      const stores = [await open(), await open()];
      const seen = [await stores[0]!.current()];
      for (const [index, each] of steps.entries()) {
        const store = stores[index % 2]!;
        await transact(store, "apply", (txn) => [...factsOf(each, txn, seen)]);
        seen.push(await store.current());
        disk.time += 1000;
      }
      const store = await open();
      for (const then of seen) expect({ ...(await store.stateAt(then.seq)) }).toEqual({ ...then });
      expect((await store.verify()).missing).toEqual([]);

      const now = seen.at(-1)!;
      await store
        .purge(at(purged), now.seq, labels)
        .catch((error) => expect(error.message).toContain("holds no values"));
      expect({ ...(await store.current()), seq: 0 }).toEqual({ ...now, seq: 0 });
      await store.verify();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.PRAVO_TEST_RUNS ?? 12) });
}, 600_000);

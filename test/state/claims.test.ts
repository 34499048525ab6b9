import { expect, onTestFinished, test, vi } from "vitest";
import {
  apply,
  at,
  begin,
  binding,
  claim,
  contents,
  eventsOf,
  labels,
  object,
  recorded,
  started,
  versionOf,
} from "./facts.ts";
import { simulatedState } from "./support.ts";

const locked = (text: string) => ({ kind: "locked", message: expect.stringContaining(text) });

async function twoRuns() {
  const state = simulatedState();
  const [one, two] = [await state.open({ user: "first", host: "here" }), await state.open()];
  await apply(one, { a: { n: 1 }, b: { n: 1 } });
  return { ...state, one, two, first: await begin(one), second: await begin(two) };
}

test.each([
  [["a"], [], ["a"], [], "a"],
  [["net.eu"], [], [], ["net"], "net.eu"],
  [[], ["net"], ["net[0].x"], [], "net[0].x"],
  [[], [""], ["a"], [], "a"],
  [["a"], ["x"], ["b"], ["x"], undefined],
  [[], ["net"], ["network"], [], undefined],
])(
  "writing %j and reading %j, against writing %j and reading %j",
  async (write, read, write2, read2, conflict) => {
    const { first, second } = await twoRuns();
    const edges = (names: string[]) => names as never[];
    await first.claim({ write: write.map(at), read: edges(read), timeoutMs: 0 });
    const outcome = await second
      .claim({ write: write2.map(at), read: edges(read2), timeoutMs: 0 })
      .catch((error) => error.message);
    expect(outcome).toEqual(
      conflict && expect.stringContaining(`${conflict} is locked by first on here (apply ${first.id}`),
    );
  },
);

test("disjoint runs interleave and see each other's records", async () => {
  const { first, second, one } = await twoRuns();
  await Promise.all([claim(first, ["a"]), claim(second, ["b"])]);
  await Promise.all([
    first.record(recorded(first, "a", { n: 2 })),
    second.record(recorded(second, "b", { n: 3 })),
  ]);
  await expect(second.record(recorded(second, "a", {}))).rejects.toMatchObject(locked("a is locked"));
  await first.finish("applied", "");
  expect(contents(first.state)).toEqual({ a: { n: 2 }, b: { n: 3 } });
  expect((await one.claims()).map(({ address, stale }) => [address, stale])).toEqual([["b", false]]);
});

test("a waiting claim says so once, and gets its turn", async () => {
  const { first, second } = await twoRuns();
  await claim(first, ["a"]);
  const onWait = vi.fn(() => void first.finish("applied", ""));
  await second.claim({ write: [at("a")], read: [], timeoutMs: 10_000, onWait });
  expect(onWait.mock.calls).toEqual([[expect.stringContaining("a is locked by")]]);
});

test("a run that was paused past its claims is fenced off, and its late outcome is a stray object", async () => {
  const { disk, first, second, two } = await twoRuns();
  await claim(first, ["c"]);
  await first.record(started("c"));
  disk.time += 60_000;
  await expect(claim(second, ["c"])).rejects.toMatchObject(locked("c is locked"));
  disk.time += 1;
  await claim(second, ["c"]);

  await expect(first.record(recorded(first, "c", { id: "late" }))).rejects.toMatchObject(locked("lock lost"));
  await expect(first.record(started("a"))).rejects.toMatchObject(locked("lock lost"));
  await first.finish("failed", "");
  expect((await two.current()).records.has(at("c"))).toBe(false);
  expect((await two.status()).strays).toMatchObject([{ address: "c", id: "late", txn: first.id }]);
  expect((await two.transaction(first.id))?.status).toBe("interrupted");
  expect(await eventsOf(two)).toContainEqual(expect.objectContaining({ cause: "lapsed", by: second.id }));
  await two.unlock({ stale: true }, labels);
  expect((await two.status()).strays).toEqual([]);
});

test("a run that is taken over after its last fact does not report success", async () => {
  const { disk, first, second, two } = await twoRuns();
  await claim(first, ["a"]);
  await first.record(recorded(first, "a", { n: 2 }));
  disk.time += 60_001;
  await claim(second, ["a"]);
  await expect(first.finish("applied", "1 changed")).rejects.toMatchObject(
    locked("after all of its work was recorded (1 changed)"),
  );
  expect((await two.transaction(first.id))?.status).toBe("interrupted");
});

test("claims renew while their run lives", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { disk, first, second, one } = await twoRuns();
  await claim(first, ["a"]);
  for (let passed = 0; passed < 120_000; passed += 15_000) {
    disk.time += 15_000;
    vi.advanceTimersByTime(15_000);
    await one.current();
  }
  await expect(claim(second, ["a"])).rejects.toMatchObject(locked("a is locked"));
});

test("a holder that has died on this machine gives way at once", async () => {
  const { open, first } = await twoRuns();
  await claim(first, ["a"]);
  const store = await open({ isAlive: ({ pid }) => pid === 1, runner: { machine: "m", pid: 1 } });
  expect(await store.claims()).toMatchObject([{ address: "a", stale: true }]);
  expect(await store.isRunning(first.id)).toBe(false);
  await claim(await begin(store), ["a"]);
  expect(await eventsOf(store)).toContainEqual(expect.objectContaining({ txn: first.id, cause: "died" }));
});

test("unlock ends a live holder only when it is named by address", async () => {
  const { first, two } = await twoRuns();
  await claim(first, ["a"], ["b"]);
  expect(await two.unlock({ stale: true }, labels)).toEqual([]);
  expect(await two.unlock(at("a"), labels)).toHaveLength(2);
  await expect(first.record(started("a"))).rejects.toMatchObject(locked("lock lost"));
});

test("a read is dropped if its record has moved on or is claimed", async () => {
  const { first, second, two } = await twoRuns();
  const [a, b] = [versionOf(second.state, "a"), versionOf(second.state, "b")];
  const data = (name: string) => ({
    ...recorded(second, name, { from: "plan" }),
    action: "read" as const,
    binding: binding({ mode: "data" }),
  });
  const reads = [data("late"), data("claimed"), data("free")];
  await first.record(recorded(first, "a", { n: 2 }), { ...data("late"), object: object({ from: "apply" }) });
  await claim(first, ["b", "claimed"]);
  await second.record(
    { type: "DriftFound", record: a, object: null },
    { type: "DriftFound", record: b, object: null },
    { type: "RecordsConfirmed", records: [a, b] },
    ...reads,
  );
  expect(
    (await eventsOf(two)).filter(({ txn }) => txn === second.id).map(({ type, addr }) => addr ?? type),
  ).toEqual(["TransactionBegun", "free"]);
});

test("one refused call leaves the others of its write alone", async () => {
  const { first, second } = await twoRuns();
  await claim(first, ["a"]);
  const outcomes = await Promise.allSettled([
    second.record(started("x")),
    second.record(started("y"), started("a")),
    second.record(started("z")),
  ]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect([...second.state.doubts.keys()]).toEqual(["x", "z"]);
});

// What the page is told, from a real log and without a browser.
import { expect, test } from "vitest";
import type { OpenedState } from "../../src/state/open.ts";
import { Chronicle } from "../../src/viewer/chronicle.ts";
import { detailOf, summaryOf } from "../../src/viewer/panel.ts";
import { sceneOf } from "../../src/viewer/scene.ts";
import { Spans } from "../../src/viewer/spans.ts";
import type { Moment } from "../../src/viewer/wire.ts";
import {
  apply,
  at,
  begin,
  change,
  labels,
  object,
  plan,
  recorded,
  started,
  transact,
  versionOf,
} from "../state/facts.ts";
import { scratchState } from "../state/support.ts";

async function viewing(store: OpenedState) {
  const chronicle = new Chronicle(store, await store.current());
  const spans = new Spans(chronicle, undefined);
  const span = async (moment: Moment = {}) => chronicle.catchUp().then(() => spans.of(moment));
  return {
    chronicle,
    scene: async () => sceneOf(await span(), new Set()),
    marks: async (moment?: Moment) => {
      const { addresses, types, marks } = sceneOf(await span(moment), new Set());
      return Object.fromEntries(types.map((_, index) => [addresses[index], new Map(marks).get(index) ?? ""]));
    },
    summary: async (moment?: Moment) =>
      summaryOf(await span(moment), chronicle, async (words) => words.join(" ")),
    detail: async (name: string, moment?: Moment) => detailOf(await span(moment), chronicle, at(name)),
  };
}

test("each point shows its own changes, and drift stays until it is put right", async () => {
  const store = await scratchState().open();
  const first = await apply(store, { web: { size: 1 }, db: { size: 1 }, old: {} });
  const drift = await transact(store, "refresh", ({ state }) => [
    { type: "DriftFound", record: versionOf(state, "db"), object: object({ size: 9 }) },
  ]);
  const second = await apply(store, { web: { size: 2 }, old: null, cache: {} });
  const { marks, summary } = await viewing(store);
  expect(await marks({ at: first })).toEqual({ web: "created", db: "created", old: "created" });
  expect(await marks({ at: drift })).toEqual({ web: "", db: "drifted", old: "" });
  const since = { web: "changed", db: "drifted", old: "destroyed", cache: "created" };
  expect(await marks()).toEqual(since);
  expect(await marks({ from: second, at: first })).toEqual(since);
  expect((await summary()).rollback).toBeUndefined();
  expect((await summary({ at: drift })).rollback).toEqual({ command: `rollback --to ${drift}` });
  expect((await summary({ at: drift })).revert).toBeUndefined();
  expect((await summary({ from: "@0" })).rollback).toBeUndefined();
  await apply(store, { db: { size: 1 } });
  expect(await marks()).toEqual({ web: "", db: "changed", cache: "" });
});

test("a running apply shows what is done, under way and to come; one that died leaves doubt", async () => {
  let isAlive = true;
  const { open } = scratchState();
  const store = await open();
  const txn = await begin(store);
  const changes = ["a", "b", "c"].map((name) => change(name, "create"));
  await txn.record({ type: "PlanMade", plan: plan({ changes }) }, started("a"));
  const reader = await open({ isAlive: () => isAlive });
  const { marks } = await viewing(reader);
  expect(await marks()).toEqual({ a: "working", b: "waiting", c: "waiting" });
  await txn.record(recorded(txn, "a", {}), started("b"));
  expect(await marks()).toEqual({ a: "created", b: "working", c: "waiting" });
  isAlive = false;
  await expect.poll(marks, { timeout: 60_000, interval: 250 }).toEqual({ a: "created", b: "doubtful" });
});

test("a failed call is marked, whether or not it left an object", async () => {
  const store = await scratchState().open();
  const txn = await begin(store);
  const changes = [change("none", "create", { dependencies: [at("whole")] })];
  await txn.record({ type: "PlanMade", plan: plan({ changes }) });
  await txn.record(started("whole"), started("half"), started("none"));
  await txn.record(recorded(txn, "whole", {}), recorded(txn, "half", {}, { configHash: undefined }));
  await txn.record({ type: "CallFailed", address: at("none"), message: "The quota is used up" });
  await txn.finish("failed", "");
  const { marks, detail, scene, summary } = await viewing(store);
  expect((await summary()).rollback?.note).toContain("the point before it");
  expect(await marks()).toEqual({ whole: "created", half: "failed", none: "failed" });
  expect(await scene()).toMatchObject({ size: 2, typeNames: ["thing"], reads: [[], [], [0]] });
  expect((await detail("none")).change).toEqual([[{ tone: "error", text: "The quota is used up" }]]);
});

test("the timeline and the revisions count a call that left an object as failed, at any time", async () => {
  const { open } = scratchState();
  const store = await open();
  await apply(store, { db: { size: 1 } });
  const { chronicle, detail } = await viewing(await open());
  const txn = await begin(store);
  const tallyIn = async (read: Chronicle) => {
    await read.catchUp();
    return read.runOf(read.transactions.find(({ id }) => id === txn.id)!).tally;
  };
  await txn.record(started("whole"), recorded(txn, "whole", { size: 1 }));
  await txn.record(started("db", "update"), recorded(txn, "db", { size: 2 }, { configHash: undefined }));
  expect(await tallyIn(chronicle)).toEqual({ created: 1, failed: 1 });
  await txn.record(started("half"), recorded(txn, "half", {}, { configHash: undefined, tainted: true }));
  await txn.finish("failed", "");
  await apply(store, { whole: { size: 2 }, db: { size: 3 }, half: { size: 1 } });
  expect(await tallyIn(chronicle)).toEqual({ created: 1, failed: 2 });
  expect((await detail("db")).revisions.map(({ mark }) => mark)).toEqual(["changed", "failed", "created"]);

  for (const name of ["whole", "half"]) await store.purge(at(name), await store.resolve("head"), labels);
  expect(await tallyIn((await viewing(store)).chronicle)).toEqual({ created: 1, failed: 2 });
});

test("a value that is sensitive now is hidden where it was not yet", async () => {
  const store = await scratchState().open();
  const first = await apply(store, { db: { password: "canary", size: 1 } });
  const { detail, summary } = await viewing(store);
  expect(JSON.stringify(await detail("db"))).toContain("canary");
  await transact(store, "apply", (txn) => {
    const fact = recorded(txn, "db", { password: "canary", size: 2 });
    return [{ ...fact, object: { ...fact.object, sensitive: [["password"]] } }];
  });
  const told = JSON.stringify([await detail("db", { at: first }), await summary({ at: first })]);
  expect(told).toContain("(sensitive)");
  expect(told).not.toContain("canary");
});

test("blame tells the parts of an attribute apart, but not those of a secret", async () => {
  const store = await scratchState().open();
  const secret = { canary: "canary" };
  const first = await apply(store, { web: { spec: { image: "a", replicas: 1, unset: null }, secret } });
  const second = await apply(store, { web: { spec: { image: "b", replicas: 1, unset: null }, secret } });
  const { blame } = await (await viewing(store)).detail("web");
  expect(blame.map(({ attribute, value, run }) => [attribute, value, run])).toEqual([
    ["secret", "(sensitive)", first],
    ["spec.image", '"b"', second],
    ["spec.replicas", "1", first],
  ]);
});

test("what is purged leaves an open page too", async () => {
  const { open } = scratchState();
  const store = await open();
  const first = await apply(store, { db: { note: "canary" } });
  await apply(store, { db: { note: "plain" } });
  const { detail } = await viewing(await open());
  expect(JSON.stringify(await detail("db", { at: first }))).toContain("canary");
  await store.purge(at("db"), await store.resolve("head"), labels);
  const purged = await detail("db", { at: first });
  expect(purged.attributes).toEqual(["(purged)"]);
  expect(JSON.stringify([purged, await detail("db")])).not.toContain("canary");
});

test("a long history is read from its end, and a long list says what it leaves out", async () => {
  const store = await scratchState().open();
  await Promise.all(Array.from({ length: 200 }, () => transact(store, "plan", () => [])));
  await apply(store, Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`r${index}`, {}])));
  await apply(store, {
    ...Object.fromEntries(Array.from({ length: 69 }, (_, index) => [`r${index}`, { a: 1 }])),
    r69: null,
  });
  const { chronicle, summary } = await viewing(store);
  const { differences, omitted } = await summary();
  expect([differences.length, omitted, differences[0].address]).toEqual([60, 10, "r69"]);
  expect([chronicle.transactions.length, chronicle.isAbridged]).toEqual([201, true]);
  await chronicle.catchUp(400);
  expect([chronicle.transactions.length, chronicle.isAbridged]).toEqual([202, false]);
});

test("a plan that goes back says what will not be as it was", async () => {
  const store = await scratchState().open();
  await apply(store, { web: { size: 1 } });
  const differences = [{ address: at("web"), attribute: "size", reason: "it cannot shrink" }];
  const id = await transact(store, "plan", () => [{ type: "PlanMade", plan: plan({ differences }) }]);
  const { notes } = await (await viewing(store)).summary({ plan: id });
  expect(JSON.stringify(notes)).toContain("web.size: it cannot shrink");
});

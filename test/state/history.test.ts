import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { restoreFacts } from "../../src/state/restore.ts";
import { decodePlan, encodePlan } from "../../src/state/stored-plan.ts";
import { guard, nextCommands, WORKFLOW } from "../../src/state/workflow.ts";
import {
  apply,
  at,
  begin,
  change,
  changesOf,
  contents,
  eventsOf,
  labels,
  marked,
  object,
  outputs,
  plan,
  recorded,
  sources,
  started,
  transact,
  value,
  versionOf,
} from "./facts.ts";
import { filesIn, scratchDirectory, simulatedState } from "./support.ts";

const HOUR = 3_600_000;

/** An hour passes after each of: create, update, drift, move, and an empty plan. */
async function story() {
  const { open, disk, path } = simulatedState();
  const store = await open();
  const ids = [];
  for (const step of [
    () => apply(store, { web: { size: 1, zone: "a", id: "w" }, db: { size: 9 } }),
    () => apply(store, { web: { size: 2, zone: "a", id: "w" } }),
    () =>
      transact(store, "plan", ({ state }) => [
        {
          type: "DriftFound",
          record: versionOf(state, "web"),
          object: object({ size: 2, zone: "b", id: "w" }),
        },
      ]),
    () => transact(store, "edit", () => [{ type: "RecordMoved", from: at("web"), to: at("app.web") }]),
    () => transact(store, "plan", () => [{ type: "PlanMade", plan: plan() }]),
  ]) {
    ids.push(await step());
    disk.time += HOUR;
  }
  const ends = (await store.transactions()).map(({ last }) => last).reverse();
  return { store, disk, path, ids, ends };
}

describe("naming a point", () => {
  test("takes every form of REV", async () => {
    const { store, ids, ends } = await story();
    await store.tag("before-upgrade", ends[0]!, labels);
    const forms = {
      [ids[1]!]: ends[1],
      [ids[1]!.slice(-6)]: ends[1],
      [ids[1]!.slice(0, 12)]: ends[1],
      head: ends[4]! + 3,
      "head~1": ends[1],
      "head~2": ends[0],
      "head~3": 0,
      [`${ids[1]!.slice(-6)}~1`]: ends[0],
      [`${ids[1]!}~0`]: ends[1],
      "before-upgrade~": 0,
      "@4": 4,
      "2027-03-14T10:15:00Z": ends[1],
      "2027-03-14T11:14:59+01:00": ends[0],
      "2027-03-14T10:15:00+0000": ends[1],
      "2027-03-14 04:45:00 -0530": ends[1],
      "2027-03-14T11:14:59,5+01": ends[0],
      "2027-03-14 10:15 UTC": ends[1],
      "2027-03-16": ends[4]! + 3,
      "3h ago": ends[2],
      "181 minutes ago": ends[1],
      "app.web@r2": ends[1]! - 1,
      "web@r3": ends[2]! - 1,
      "before-upgrade": ends[0],
    };
    for (const [rev, point] of Object.entries(forms))
      expect([rev, await store.resolve(rev)]).toEqual([rev, point]);
    expect(await store.resolveSince("2w ago")).toBe(0);
  });

  test("says what is nearest to one that is unknown or ambiguous", async () => {
    const { store, ids } = await story();
    await store.tag("before-upgrade", 1, labels);
    const mistakes = {
      "20270314T": ids[4],
      "head~4": "the oldest is head~3",
      "@999": "the log ends at @",
      "web@r9": "web@r4, web@r3",
      "nope@r1": "never been in state",
      "2020-01-01": "the log begins at 2027",
      "2027-02-30": "no such time",
      "before-upgrde": "before-upgrade",
      "": "the nearest are",
    };
    for (const [rev, text] of Object.entries(mistakes)) {
      await expect(store.resolve(rev)).rejects.toMatchObject({
        kind: "failure",
        message: expect.stringContaining(text!),
      });
    }
    for (const name of ["head", "0a1b2c", "2027-03-14", "a b", "@1", "before-upgrade"]) {
      await expect(store.tag(name, 1, labels)).rejects.toMatchObject({ kind: "failure" });
    }
  });

  test("finds a transaction that the index has lost", async () => {
    const { store, disk, ids, ends } = await story();
    disk.events = disk.events.map((event) => ({ ...event, names: [] }));
    expect(await store.resolve(ids[1]!)).toBe(ends[1]);
  });
});

describe("looking back", () => {
  test("the log filters by node across its move, by kind and by time", async () => {
    const { store, ids, ends } = await story();
    expect((await store.transactions({ address: at("app.web") })).flatMap(changesOf)).toEqual([
      "move app.web r3 -> r4",
      "drift web r2 -> r3",
      "update web r1 -> r2",
      "create web r0 -> r1",
    ]);
    const listed = async (filter: object) =>
      (await store.transactions(filter)).map(({ id }) => ids.indexOf(id));
    expect(await listed({ limit: 2 })).toEqual([4, 3]);
    expect(await listed({ kinds: ["apply"] })).toEqual([1, 0]);
    expect(await listed({ since: ends[2] })).toEqual([4, 3]);
    expect(await listed({ since: ends[0], address: at("web"), limit: 5 })).toEqual([3, 2, 1]);
    expect(contents(await store.stateAt(ends[0]!))).toEqual({
      web: { size: 1, zone: "a", id: "w" },
      db: { size: 9 },
    });
  });

  test("the log of a group has each run once, also where two worked side by side", async () => {
    const { store, ids } = await story();
    const [first, second] = [await begin(store), await begin(store)];
    await first.record(recorded(first, "app.a", {}), recorded(first, "apple", {}));
    await second.record(recorded(second, "app.b[0]", {}));
    await first.record({ type: "RecordMoved", from: at("app.a"), to: at("app.c") });
    for (const txn of [second, first]) await txn.finish("applied", "done");
    const log = await store.transactions({ address: at("app") });
    expect(log.map(({ id }) => id)).toEqual([first.id, second.id, ...ids.slice(0, 4).reverse()]);
    expect(log.slice(0, 2).map(changesOf)).toEqual([
      ["create app.a r0 -> r1", "move app.c r1 -> r2"],
      ["create app.b[0] r0 -> r1"],
    ]);
  });

  test("blame tells an apply from a refresh", async () => {
    const { store, ids } = await story();
    const blamed = await store.blame(at("app.web"));
    expect(
      blamed.map(({ attribute, action, transaction }) => [attribute, action, ids.indexOf(transaction.id)]),
    ).toEqual([
      ["id", "create", 0],
      ["size", "update", 1],
      ["zone", "drift", 2],
    ]);
  });

  test("a plan comes back as it was recorded", async () => {
    const store = await simulatedState().open();
    await apply(store, { same: { n: 1 }, web: { secret: "old" } }, [outputs({ kept: 1, port: 1 })]);
    const side = (json: unknown) => ({ value: value(json), sensitive: [] });
    const report = plan({
      changes: [
        change("same", "no-op", {
          before: marked({ n: 1 }),
          after: marked({ n: 1 }),
          refreshed: true,
          reasons: ["read"],
        }),
        change("web", "replace", {
          before: marked({ secret: "drifted" }),
          after: marked({ secret: "new" }),
          drift: {
            before: marked({ secret: "old" }),
            after: marked({ secret: "drifted" }),
            computedOnly: false,
          },
          requiresReplace: [["secret"]],
          marked: true,
          warnings: ["careful"],
        }),
      ],
      outputs: [
        { name: at("kept"), action: "no-op", before: side(1), after: side(1) },
        { name: at("port"), action: "update", before: side(1), after: side(2) },
      ],
      hints: ["a hint"],
    });
    const id = await transact(store, "plan", () => [{ type: "PlanMade", plan: report }]);
    await apply(store, { same: { n: 2 } }, [outputs({ kept: 2 })]);
    expect(await store.plans(id)).toEqual([report]);
    expect(decodePlan(JSON.parse(JSON.stringify(encodePlan(report))))).toEqual(report);
    expect(JSON.stringify(await eventsOf(store))).not.toMatch(/"(old|new|drifted)"[,}]/);
    expect(JSON.stringify(await eventsOf(store, { showSensitive: true }))).toContain('"secret":"drifted"');
  });

  test("events can be followed", async () => {
    const { store, ends } = await story();
    const stop = new AbortController();
    const types = [];
    for await (const { type } of store.events({ from: ends[4]! - 1, follow: stop.signal })) {
      if (types.push(type) === 1) await store.tag("now", 1, labels);
      else stop.abort();
    }
    expect(types).toEqual(["TransactionFinished", "TransactionBegun", "TagSet", "TransactionFinished"]);
  });

  test("a replay writes a past point's files and specification", async () => {
    const { open, path } = simulatedState();
    const store = await open();
    await apply(store, { web: { size: 1 } }, [outputs({ port: 1 })]);
    const then = filesIn(path, (name) => name.endsWith(".json"));
    const { fingerprint } = await store.status();
    await apply(store, { web: null, db: {} });
    const out = join(scratchDirectory(), "out");
    expect(await store.replay({ to: await store.resolve("head~1"), out })).toMatchObject({
      fingerprint,
      transactions: [{ fingerprint }],
    });
    expect(filesIn(out, (name) => name.endsWith(".json"))).toEqual(then);
    expect(readFileSync(join(out, "spec/main.cue"), "utf8")).toBe('["web"]');
    await expect(store.replay({ out })).rejects.toThrow("not empty");
  });
});

describe("going back", () => {
  test("finds the last complete apply, and the moves made since", async () => {
    const { store, ids, ends } = await story();
    await transact(store, "apply", () => [
      { type: "ApplyBegun", partial: true, sources: sources({ "x.cue": "x" }), savedPlan: ids[4] },
    ]);
    const failed = await begin(store);
    await failed.record({ type: "ApplyBegun", partial: false, sources: sources({ "y.cue": "y" }) });
    await failed.finish("failed", "");
    expect(await store.moves()).toMatchObject([{ from: "web", to: "app.web" }]);
    expect(await store.appliedSources()).toMatchObject({
      transaction: { id: ids[1] },
      sources: sources({ "main.cue": '["web"]' }),
    });
    expect((await store.appliedSources(ends[1]! - 1))?.transaction.id).toBe(ids[0]);
    expect(await store.appliedSources(0)).toBeUndefined();
    expect([await store.hasSource(Buffer.from("x")), await store.hasSource(Buffer.from("z"))]).toEqual([
      true,
      false,
    ]);
    expect([await store.appliedBy(ids[4]!), await store.appliedBy(ids[2]!)]).toEqual([
      expect.any(String),
      undefined,
    ]);
  });

  test("restoring records can itself be undone, and names what it leaves unmanaged", async () => {
    const store = await simulatedState().open();
    await apply(store, { a: { id: "a", n: 1 }, old: { id: "o" } }, [outputs({ o: 1 })]);
    const first = await store.current();
    await apply(store, { a: { id: "a", n: 2 }, old: null, b: { id: "b" } }, [outputs({ o: null, p: 2 })]);
    const second = await store.current();
    expect(restoreFacts(second, first, [at("a")])).toMatchObject({
      facts: [{ address: "a" }],
      unmanaged: [],
    });
    expect(restoreFacts(second, first).unmanaged).toEqual(["b"]);
    for (const [then, revision] of [
      [first, 3],
      [second, 4],
    ] as const) {
      await transact(store, "rollback", ({ state }) => [...restoreFacts(state, then).facts]);
      const now = await store.current();
      expect([contents(now), now.outputs]).toEqual([contents(then), then.outputs]);
      const { configHash, refreshedAt, ...record } = now.records.get(at("a"))!;
      expect([configHash, refreshedAt, record.revision]).toEqual([undefined, undefined, revision]);
      expect(restoreFacts(now, then).facts).toEqual([]);
    }
  });

  test("restoring does not lift protection", async () => {
    const store = await simulatedState().open();
    await apply(store, { a: { n: 1 } });
    const then = await store.current();
    await transact(store, "apply", (txn) => [recorded(txn, "a", { n: 2 }, { protected: true })]);
    const now = await store.current();
    expect(restoreFacts(now, then).facts).toMatchObject([{ binding: { protected: true } }]);
    const empty = await store.stateAt(0);
    expect(() => restoreFacts(now, empty)).toThrow("a is protected");
  });
});

describe("the state machine", () => {
  test("equal contents are one state, whatever the route", async () => {
    const store = await simulatedState().open();
    for (const n of ["1", "2", "1", "1"]) {
      await transact(store, "apply", (txn) => [
        { type: "ApplyBegun", partial: false, sources: sources({ "main.cue": "" }, { n }) },
        recorded(txn, "a", { n }),
        recorded(txn, "data", { at: txn.id }, { mode: "data" }),
      ]);
    }
    await apply(store, { a: null });
    const { states, transitions } = await store.machine();
    const index = (print: string) => states.findIndex(({ fingerprint }) => fingerprint === print);
    expect(transitions.map(({ from, to }) => [index(from), index(to)])).toEqual([
      [0, 1],
      [1, 2],
      [2, 1],
      [1, 0],
    ]);
    expect(transitions[1]).toMatchObject({ inputs: ["tag n=2"], addresses: ["a"] });
    expect(states[0]).toEqual({
      fingerprint: (await store.status()).fingerprint,
      resources: 0,
      visits: 2,
      current: true,
    });
  });

  test("the log takes the workflow through its states", async () => {
    const { open, disk } = simulatedState();
    const store = await open();
    const seen = [];
    const look = async () => seen.push((await store.status()).workflow);
    const planning = (changes = [change("a", "create")]) =>
      transact(store, "plan", () => [{ type: "PlanMade", plan: plan({ changes }) }]);
    await look();
    await planning().then(look);
    await (await begin(await open())).record({ type: "ApplyBegun", partial: false }, started("a")).then(look);
    disk.time += 2 * HOUR;
    await look();
    await planning().then(look);
    await apply(store, { a: {} }).then(look);
    await planning([]).then(look);
    await transact(store, "destroy", () => [
      { type: "ApplyBegun", partial: false },
      { type: "ObjectDestroyed", address: at("a") },
    ]).then(look);
    expect(seen).toEqual([
      "initialized",
      "planned",
      "applying",
      "interrupted",
      "interrupted",
      "applied",
      "applied",
      "destroyed",
    ]);
    expect(new Set(WORKFLOW.map(({ from }) => from)).size).toBe(7);
    expect(nextCommands("new")).toEqual(["init"]);
    expect(() => guard("new", "plan")).toThrow("not been initialised");
  });
});

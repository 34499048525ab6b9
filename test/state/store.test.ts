import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ExactNumber } from "../../src/model/number.ts";
import { DynamicValue, SetValue } from "../../src/model/value.ts";
import { FORMAT } from "../../src/log/log.ts";
import { fileNameOf } from "../../src/state/file-texts.ts";
import {
  apply,
  at,
  begin,
  binding,
  changesOf,
  contents,
  eventsOf,
  object,
  outputs,
  recorded,
  started,
  transact,
  versionOf,
} from "./facts.ts";
import { filesIn, outsideLog, scratchState } from "./support.ts";

describe("recording", () => {
  test("reading creates no state", async () => {
    const { path, open } = scratchState();
    const store = await open();
    expect((await store.current()).records.size).toBe(0);
    expect(await store.transactions()).toEqual([]);
    expect((await store.status()).workflow).toBe("initialized");
    expect((await store.verify()).events).toBe(0);
    expect(existsSync(path)).toBe(false);
  });

  test("another process reads back every kind of value", async () => {
    const { open } = scratchState();
    const stored = {
      schemaVersion: 3,
      attributes: new Map<string, never>([
        ["big", ExactNumber.of("9223372036854775505")],
        ["__proto__", new SetValue([ExactNumber.of("0.1"), "a\n\ud800"])],
        ["any", new DynamicValue({ kind: "list", element: { kind: "bool" } }, [true, null])],
      ] as never),
      sensitive: [["any", 0]],
      private: Uint8Array.of(0, 255),
      identity: { version: 1, value: new Map([["id", "x"]]) },
    };
    await transact(await open(), "apply", (txn) => [{ ...recorded(txn, "web", {}), object: stored }]);
    const record = (await (await open()).current()).records.get(at("web"));
    expect(record?.object).toEqual(stored);
    expect(record).toMatchObject({ ...binding(), revision: 1, refreshedAt: expect.any(String) });
  });

  test("a snapshot stays as it was, and a transaction's state moves in place", async () => {
    const store = await scratchState().open();
    await apply(store, { a: { n: 1 } });
    const before = await store.current();
    const txn = await begin(store);
    const { records } = txn.state;
    await txn.record(recorded(txn, "a", { n: 2 }));
    expect(contents(before)).toEqual({ a: { n: 1 } });
    expect(records.get(at("a"))?.revision).toBe(2);
  });

  test("a call is in doubt until its outcome, and a failure does not settle an earlier run's", async () => {
    const { open } = scratchState();
    const killed = await open();
    const first = await begin(killed);
    await first.record(started("a"));
    await killed.close();

    const store = await open();
    await transact(store, "apply", () => [
      started("a"),
      { type: "CallFailed", address: at("a"), message: "no" },
    ]);
    expect((await store.current()).doubts.get(at("a"))).toMatchObject([{ call: "create", txn: first.id }]);
    expect((await store.transactions()).map((each) => [each.status, ...changesOf(each)])).toEqual([
      ["applied", "failed a r0 -> r0"],
      ["interrupted", "started a r0 -> r0"],
    ]);
    await apply(store, { a: {} });
    expect((await store.current()).doubts.size).toBe(0);
  });

  test("a replacement is one change, whichever half comes first", async () => {
    const store = await scratchState().open();
    await apply(store, { a: { id: "1" }, b: { id: "1" } });
    const txn = await begin(store);
    const replaced = (name: string) => ({ ...recorded(txn, name, { id: "2" }), action: "replace" as const });
    const a = replaced("a");
    await txn.record(started("a", "destroy"), { type: "ObjectDestroyed", address: at("a"), replacing: true });
    await txn.record(started("a"), a, started("b"), { ...replaced("b"), deposeAs: "old" });
    expect(txn.state.deposed.get(at("b"))).toMatchObject([{ key: "old", object: object({ id: "1" }) }]);
    await txn.record({ type: "ObjectDestroyed", address: at("b"), deposed: "old" });
    await txn.finish("applied", "");
    expect(txn.state.deposed.size).toBe(0);
    expect(changesOf((await store.transaction(txn.id))!)).toEqual([
      "replace a r1 -> r2",
      "replace b r1 -> r2",
    ]);
  });

  test("forgetting a record keeps its deposed objects unless told otherwise", async () => {
    const store = await scratchState().open();
    const txn = await begin(store);
    await txn.record(recorded(txn, "a", {}), { ...recorded(txn, "a", {}), deposeAs: "old" });
    await txn.record({ type: "RecordRemoved", address: at("a") });
    expect([txn.state.records.size, txn.state.deposed.size]).toEqual([0, 1]);
    await txn.record({ type: "RecordRemoved", address: at("a"), deposed: true });
    expect(txn.state.deposed.size).toBe(0);
  });

  test("drift marks a record until an apply deals with it", async () => {
    const store = await scratchState().open();
    await apply(store, { a: { n: 1 } });
    const a = async () => (await store.current()).records.get(at("a"))!;
    await transact(store, "plan", ({ state }) => [
      { type: "DriftFound", record: versionOf(state, "a"), object: null },
    ]);
    expect(await a()).toMatchObject({ gone: true, revision: 2, object: object({ n: 1 }) });
    await transact(store, "plan", ({ state }) => [
      { type: "DriftFound", record: versionOf(state, "a"), object: object({ n: 2 }) },
    ]);
    expect(await a()).toMatchObject({ revision: 3, driftedAt: expect.any(String), object: object({ n: 2 }) });
    expect([(await a()).gone, (await a()).configHash]).toEqual([undefined, undefined]);
    await transact(store, "apply", () => [{ type: "BindingUpdated", address: at("a"), binding: binding() }]);
    expect(await a()).toMatchObject({ revision: 3, configHash: binding().configHash });
    expect((await a()).driftedAt).toBeUndefined();
  });

  test("the edges of readers follow a move, and a move never overwrites", async () => {
    const { path, open } = scratchState();
    const store = await open();
    await transact(store, "apply", (txn) => [
      recorded(txn, "a", {}),
      recorded(txn, "r", {}, { dependencies: [at("a")] }),
    ]);
    const move = (from: string, to: string) => ({ type: "RecordMoved" as const, from: at(from), to: at(to) });
    await transact(store, "edit", () => [move("a", "b"), move("b", "c.eu")]);
    expect(JSON.parse(readFileSync(join(path, "resources/r.json"), "utf8")).dependencies).toEqual(["c.eu"]);
    await expect(transact(store, "edit", () => [move("r", "c.eu")])).rejects.toMatchObject({ kind: "stale" });
    expect([...(await store.current()).records].map(([name, { revision }]) => [name, revision])).toEqual([
      ["r", 1],
      ["c.eu", 3],
    ]);
    expect((await store.verify()).missing).toEqual([]);
  });
});

describe("the JSON projection", () => {
  test("holds records, outputs and transactions for scripts", async () => {
    const { path, open } = scratchState();
    const id = await apply(await open(), { "shards[2]": { secret: "s" } }, [
      outputs({ port: 80, secret: "s" }),
    ]);
    const json = (name: string) => JSON.parse(readFileSync(join(path, name), "utf8"));
    expect(statSync(path).mode & 0o777).toBe(0o700);
    expect(readFileSync(join(path, ".gitignore"), "utf8")).toBe("*\n");
    expect(json("meta.json")).toMatchObject({ format: FORMAT, head: { seq: 7 } });
    expect(json("outputs.json")).toEqual({ port: 80, secret: { $sensitive: "s" } });
    expect(json("resources/shards%005B2%005D.json")).toMatchObject({
      addr: "shards[2]",
      attributes: { secret: "s" },
      txn: id,
    });
    expect(json(`txn/${id}.json`)).toMatchObject({
      status: "applied",
      changes: [{ addr: "shards[2]", after_revision: 1 }],
    });
  });

  test("long names stay apart and within what a file system takes", () => {
    const [a, b] = ["a", "b"].map((last) => fileNameOf("é".repeat(300) + last));
    expect(a).not.toBe(b);
    expect(a!.length).toBeLessThan(255);
  });

  test.each([{}, { PRAVO_STATE_KEY: "key" }])(
    "is rebuilt byte for byte, with the checkpoints (%o)",
    async (env) => {
      const { path, open } = scratchState({ env });
      const store = await open();
      await apply(store, Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`r${n}`, { n }])));
      await apply(store, Object.fromEntries(Array.from({ length: 1090 }, (_, n) => [`r${n}`, null])));
      await apply(await open(), { r1099: { n: "changed" } }, [outputs({ o: 1 })]);
      const before = filesIn(path, outsideLog);
      expect(Object.keys(before).filter((name) => name.startsWith("checkpoints/"))).toHaveLength(3);
      for (const name of Object.keys(before)) if (name !== ".gitignore") rmSync(join(path, name));
      await (await open()).replay();
      expect(filesIn(path, outsideLog)).toEqual(before);
    },
  );

  test("any command puts back a missing file, and none plans from an edited one", async () => {
    const { path, open } = scratchState();
    await apply(await open(), { a: { n: 1 }, b: { n: 2 } });
    const before = filesIn(path, outsideLog);
    rmSync(join(path, "resources/a.json"));
    rmSync(join(path, "outputs.json"));
    await (await open()).current();
    expect(filesIn(path, outsideLog)).toEqual(before);
    writeFileSync(join(path, "resources/b.json"), "{}");
    expect(contents(await (await open()).current())).toEqual({ a: { n: 1 }, b: { n: 2 } });
  });
});

test("a state of a newer format is refused untouched", async () => {
  const { path, open } = scratchState();
  const store = await open();
  await apply(store, { a: {} });
  const meta = join(path, "meta.json");
  writeFileSync(meta, readFileSync(meta, "utf8").replace(`"format": ${FORMAT}`, `"format": ${FORMAT + 1}`));
  const before = filesIn(path);
  for (const call of [
    () => store.current(),
    () => begin(store),
    () => store.verify(),
    () => store.repair({ command: "" }),
    () => eventsOf(store),
  ]) {
    await expect(call()).rejects.toMatchObject({
      kind: "failure",
      message: expect.stringContaining("newer pravo"),
    });
  }
  expect(filesIn(path)).toEqual(before);
});

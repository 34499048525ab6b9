import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ExactNumber } from "../../src/model/number.ts";
import { DynamicValue, SetValue } from "../../src/model/value.ts";
import {
  apply,
  at,
  contents,
  eventsOf,
  labels,
  object,
  outputs,
  provider,
  recorded,
  started,
  transact,
  versionOf,
} from "./facts.ts";
import { scratchDirectory, scratchState, simulatedState } from "./support.ts";

const damaged = (text: string) => ({ kind: "damaged", message: expect.stringContaining(text) });

test("random flips, truncations and deletions never give a wrong answer, and repair undoes them", async () => {
  const script = join(import.meta.dirname, "../../scripts/damage-state.ts");
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", script, "6"]);
  expect(stdout).toMatch(/^6 trials: verify reported [1-6], .* broken in 0$/m);
}, 180_000);

test("one bad event is named, and a repair keeps those on both sides of it", async () => {
  const { disk, open } = simulatedState();
  await apply(await open(), { a: { n: 1 } });
  await apply(await open(), { b: { n: 1 } });
  await apply(await open(), { a: { n: 2 } });
  const bad = disk.events[9]!;
  disk.events[9] = { ...bad, entry: bad.entry.replace('"b"', '"c"') };

  const store = await open();
  await expect(eventsOf(store)).rejects.toMatchObject(damaged("event 10 does not match its hash"));
  await expect(store.verify()).rejects.toMatchObject(damaged("event 10"));
  expect(await store.repair(labels)).toMatchObject({
    keptEvents: 15,
    lost: { from: 10, to: 10 },
    restored: ["b"],
    warnings: [],
  });
  expect(contents(await store.current())).toEqual({ a: { n: 2 }, b: { n: 1 } });
  expect(contents(await store.stateAt(6))).toEqual({ a: { n: 1 } });
  await expect(store.stateAt(11)).rejects.toThrow("not known");
  expect(await store.transactions({ address: at("a") })).toHaveLength(2);
  expect(await store.repair(labels)).toMatchObject({ problems: [] });
});

test("what a repair restored can be purged once it is out of date", async () => {
  const { disk, open } = simulatedState();
  await apply(await open(), { a: { secret: "former" }, b: {} });
  await apply(await open(), { b: null });
  for (const event of disk.events.filter(({ entry }) =>
    /Recorded","v":\d,"address":"a"|Destroyed/.test(entry),
  )) {
    disk.events[event.seq - 1] = { ...event, entry: "" };
  }
  const store = await open();
  expect((await store.repair(labels)).restored).toEqual(["a", "b"]);
  await transact(store, "plan", ({ state }) => [
    { type: "DriftFound", record: versionOf(state, "a"), object: object({ secret: "latest" }) },
  ]);
  for (const name of ["a", "b"]) await store.purge(at(name), await store.resolve("head"), labels);
  expect(contents(await store.current())).toEqual({ a: { secret: "latest" } });
  expect(JSON.stringify(await eventsOf(store, { showSensitive: true }))).not.toContain("former");
});

test("an event that was replaced by one with a valid hash of its own breaks the chain", async () => {
  const [ours, theirs] = [simulatedState(), simulatedState()];
  for (const { open } of [ours, theirs]) await apply(await open(), { a: {} });
  ours.disk.events[3] = theirs.disk.events[3]!;
  await expect((await ours.open()).verify()).rejects.toMatchObject(damaged("event 4 does not follow"));
});

test.each([{}, { PRAVO_STATE_KEY: "key" }])(
  "with the log and checkpoints gone, the JSON files restore every record whole (%o)",
  async (env) => {
    const { path, open } = scratchState({ env });
    const set = new SetValue([ExactNumber.of("9007199254740993"), new SetValue([])]);
    const attributes = new Map([
      ["any", new DynamicValue({ kind: "set", element: { kind: "dynamic" } }, set)],
    ]);
    const whole = {
      schemaVersion: 2,
      attributes,
      sensitive: [["any"]],
      private: Uint8Array.of(1),
      identity: { version: 1, value: set },
    };
    await transact(await open(), "apply", (txn) => [
      { ...recorded(txn, "a", {}), object: whole },
      {
        ...recorded(txn, "a", {}, { tainted: true, protected: true, dependencies: [at("b")] }),
        object: whole,
        deposeAs: "old",
      },
      started("a", "update"),
      started("unborn"),
      outputs({ secret: "s" }),
      {
        type: "ProviderRecorded",
        provider: {
          key: "things",
          source: provider,
          address: "$things",
          configuration: attributes,
          omitted: ["token"],
        },
      },
    ]);
    const before = await (await open()).current();
    for (const name of ["log", "checkpoints"]) rmSync(join(path, name), { recursive: true });

    const store = await open();
    await expect(store.current()).rejects.toMatchObject(damaged("log/ is missing"));
    expect(await store.repair(labels)).toMatchObject({ lost: { from: 2, to: before.seq }, warnings: [] });
    expect({ ...(await store.current()), seq: 0 }).toEqual({ ...before, seq: 0 });
  },
);

test("a log that was put back from a backup, with its meta.json, is still known to be short", async () => {
  const { path, open } = scratchState();
  const backup = scratchDirectory();
  await apply(await open(), { a: {} });
  cpSync(path, backup, { recursive: true });
  await apply(await open(), { a: null, b: {} });
  for (const name of ["log", "meta.json", "checkpoints"]) {
    rmSync(join(path, name), { recursive: true });
    cpSync(join(backup, name), join(path, name), { recursive: true });
  }
  const store = await open();
  await expect(store.current()).rejects.toMatchObject(damaged("event 7 is missing"));
  const { keptAside } = await store.repair(labels);
  expect(readdirSync(keptAside!)).toContain("CURRENT");
  expect(contents(await store.current())).toEqual({ b: {} });
});

test("resource files alone are the remains of a state, not an empty one", async () => {
  const { path, open } = scratchState();
  await apply(await open(), { a: { n: 1 } });
  for (const name of ["log", "meta.json", "checkpoints", "txn"])
    rmSync(join(path, name), { recursive: true });
  const store = await open();
  await expect(store.current()).rejects.toMatchObject(damaged("log/ is missing"));
  await store.repair(labels);
  expect(contents(await store.current())).toEqual({ a: { n: 1 } });
});

test("an altered cache is reported, and rebuilt without touching the log", async () => {
  const { path, open } = scratchState();
  await apply(await open(), { a: { n: 1 } });
  const files = [
    join(path, "resources/a.json"),
    join(path, "checkpoints", readdirSync(join(path, "checkpoints"))[0]!),
  ];
  const before = files.map((file) => readFileSync(file));
  for (const file of files) writeFileSync(file, "altered");
  const store = await open();
  await expect(store.verify()).rejects.toMatchObject(
    damaged("differs from the replay\n  resources/a.json differs"),
  );
  expect((await store.repair(labels)).keptAside).toBeUndefined();
  expect(files.map((file) => readFileSync(file))).toEqual(before);
});

// Writes a plain and a sealed state with every type of event, and what each must replay to.
// A format's states are made once, by the release that introduces it, and never again.
// Usage: npx tsx scripts/freeze-state.ts snapshots/format-N
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { mock } from "node:test";
import { Level } from "level";
import { ExactNumber } from "../src/model/number.ts";
import { DynamicValue, SetValue, unknown, type Value } from "../src/model/value.ts";
import { openState } from "../src/state/open.ts";
import { restoreFacts } from "../src/state/restore.ts";
import {
  apply,
  at,
  begin,
  binding,
  change,
  claim,
  labels,
  marked,
  object,
  outputs,
  plan,
  provider,
  recorded,
  sources,
  started,
  transact,
  value,
  versionOf,
} from "../test/state/facts.ts";
import { accountOf, FROZEN_KEY } from "../test/state/frozen.ts";
import { seeded } from "../test/state/seeded.ts";

const target = process.argv[2];
if (target === undefined || existsSync(target)) throw new Error("name a directory that does not exist yet");
const [plain, sealed] = [resolve(target, "plain"), resolve(target, "sealed")];

let time = Date.UTC(2027, 2, 14, 9, 15);
const random = seeded("frozen");
const surroundings = {
  random,
  user: "user",
  host: "host",
  runner: { machine: "machine", pid: 1 },
  isAlive: () => undefined,
};
const open = (path: string, env = {}) => openState({ path }, { env, now: () => time, ...surroundings });
const later = (minutes = 10): number => (time += minutes * 60_000);

async function everydayUse(): Promise<void> {
  const store = await open(plain);
  await store.current();
  const exotic = new Map<string, Value>([
    ["id", "web-1"],
    ["big", ExactNumber.of("9223372036854775505")],
    ["ratio", ExactNumber.of("0.1")],
    ["zones", new SetValue(["b", "a"])],
    ["input", new DynamicValue({ kind: "list", element: { kind: "bool" } }, [true, null])],
    ["text", "naïve\n\u{1F600}"],
  ]);
  const web = {
    schemaVersion: 2,
    attributes: exotic,
    sensitive: [["input", 0]],
    private: Uint8Array.of(0, 255),
    identity: { version: 1, value: value({ id: "web-1" }) },
  };
  const changes = [
    change("web", "create", {
      after: { value: new Map([["id", unknown]]), sensitive: [] },
      reasons: ["new"],
    }),
  ];
  const [before, after] = [marked({ secret: "before" }), marked({ secret: "after" })];
  const everyField = change("every", "replace", {
    before,
    after,
    reasons: ["a reason"],
    dependencies: [at("web")],
    requiresReplace: [["secret"]],
    createFirst: at("every"),
    deposed: "00000001",
    movedFrom: at("former"),
    importId: "id",
    providerKey: "things",
    forgetsOld: true,
    amendments: ["an amendment"],
    changedFiles: ["site"],
    deferred: true,
    skipped: true,
    refreshed: true,
    drift: { before, after, computedOnly: true },
    marked: true,
    dependents: [at("port")],
    warnings: ["a warning"],
  });
  const report = plan({
    actor: "ci",
    reason: "launch",
    gitRevision: "0a1b2c3",
    targets: [at("web")],
    changes: [...changes, everyField],
    outputs: [{ name: at("port"), action: "update", before, after }],
    deferred: [{ address: at("zones"), waitsFor: [at("web")] }],
    differences: [{ address: at("web"), attribute: "size", reason: "a reason", left: true }],
    summary: { add: 1, change: 2, destroy: 3, forget: 6, read: 4, blastRadius: 5 },
    stats: {
      total: 1,
      reached: 2,
      skipped: 3,
      removed: 4,
      refreshed: 5,
      fresh: 6,
      notRead: 7,
      drifted: 8,
      opened: 9,
      called: 10,
      imported: 11,
      moved: 12,
    },
    hints: ["a hint"],
    warnings: ["a warning"],
  });
  const saved = await transact(store, "plan", () => [{ type: "PlanMade", plan: report }]);
  const files = { "main.cue": "package main\n", "data/in.txt": "first" };
  const settings = {
    key: "things",
    source: provider,
    address: "$things",
    configuration: object({ region: "eu" }).attributes,
  };

  later();
  const first = await store.begin({
    kind: "apply",
    command: "pravo apply plan.json",
    actor: "ci",
    reason: "launch",
    gitRevision: "0a1b2c3",
    gitDirty: true,
  });
  await claim(first, ["web", "key"], ["net"]);
  await first.record(
    {
      type: "ApplyBegun",
      partial: false,
      savedPlan: saved,
      basis: 1,
      sources: sources(files, { size: "1" }),
    },
    { type: "ProviderRecorded", provider: { ...settings, omitted: ["token"] } },
    started("key"),
    recorded(first, "key", { secret: "first secret" }),
    { ...started("web"), configHash: store.hash("web") },
    {
      ...recorded(
        first,
        "web",
        {},
        {
          configHash: store.hash("web"),
          providerConfig: store.hash("eu"),
          files: { source: store.hash("site") },
          protected: true,
          retained: true,
        },
      ),
      object: web,
    },
    recorded(first, 'dns."ap-south"[0]', { id: "d" }, { dependencies: [at("web")], ignoreChanges: ["ttl"] }),
    { ...recorded(first, "lookup", { found: 1 }, { mode: "data" }), action: "read" },
    outputs({ port: 80, secret: "first secret" }, ["key"]),
  );
  await first.finish("applied", "3 added, 0 changed, 0 destroyed");
  await store.tag("launch", first.state.seq, labels);
  const launch = await store.current();
  const launched = (await store.timelines(launch.seq)).whole ?? 0;

  later();
  const dns = 'dns."ap-south"[0]';
  const port = { value: value(80), sensitive: [] };
  const secret = { value: "first secret", sensitive: [[]] };
  const unchanged = [
    { name: at("port"), before: port, after: port },
    { name: at("secret"), before: secret, after: secret },
  ];
  const lookup = change("lookup", "no-op", {
    mode: "data",
    before: marked({ found: 1 }),
    after: marked({ found: 1 }),
  });
  await transact(store, "plan", ({ state }) => [
    { type: "RecordsConfirmed", records: [versionOf(state, "web")] },
    { type: "DriftFound", record: versionOf(state, dns), object: object({ id: "d", ttl: 5 }) },
    {
      type: "PlanMade",
      plan: plan({ changes: [lookup], outputs: unchanged.map((each) => ({ ...each, action: "no-op" })) }),
    },
  ]);
  await transact(store, "refresh", ({ state }) => [
    { type: "DriftFound", record: versionOf(state, dns), object: null },
  ]);

  // Enough records for a refresh to confirm them all in one event.
  const many = Array.from({ length: 17 }, (_, index) => `pool[${index}]`);
  await transact(store, "import", (txn) =>
    many.map((address) => ({ ...recorded(txn, address, { id: address }), action: "import" })),
  );
  later();
  await transact(store, "refresh", ({ state }) => [
    { type: "RecordsConfirmed", records: many.map((address) => versionOf(state, address)) },
  ]);
  await transact(store, "edit", () =>
    many.slice(1).map((address) => ({ type: "RecordRemoved", address: at(address) })),
  );

  later();
  await transact(store, "rollback", ({ state }) => [...restoreFacts(state, launch).facts]);
  await transact(store, "apply", (txn) => [
    {
      type: "ApplyBegun",
      partial: false,
      sources: {
        ...sources({ ...files, "data/in.txt": "second" }),
        switches: ["prod"],
        inherits: true,
        env: new Map([["TOKEN", null]]),
        withheld: new Map([["env:TOKEN", "sensitive"]]),
        marked: ["TOKEN"],
      },
    },
    {
      type: "BindingUpdated",
      address: at(dns),
      binding: binding({ dependencies: [at("web")] }),
      object: object({ id: "d", ttl: null }),
    },
    started("key", "destroy"),
    { type: "ObjectDestroyed", address: at("key"), replacing: true },
    { ...recorded(txn, "key", { secret: "second secret" }), action: "replace" },
    outputs({ port: null, secret: "second secret" }, ["key"]),
  ]);
  await transact(store, "import", (txn) => [
    { ...recorded(txn, "disk", { id: "1" }, { configHash: undefined }), action: "import" },
  ]);
  const failing = await begin(store);
  await failing.record(
    { type: "ApplyBegun", partial: true },
    {
      ...recorded(failing, "disk", { id: "2" }, { createBeforeDestroy: true, tainted: true }),
      action: "replace",
      deposeAs: "00000001",
    },
    { type: "CallStarted", address: at("disk"), call: "destroy", resourceType: "thing", deposed: "00000001" },
    { type: "CallFailed", address: at("disk"), deposed: "00000001", message: "it is in use" },
  );
  await failing.finish("failed", "1 added, 1 failed");
  await transact(store, "revert", (txn) => [
    { type: "ApplyBegun", partial: true, restored: [{ apply: launched, addresses: [at("disk")] }] },
    { ...recorded(txn, "disk", { id: "3" }), action: "replace", deposeAs: "00000002" },
    { type: "RecordRemoved", address: at("disk"), deposed: "00000002" },
  ]);
  await transact(store, "edit", () => [
    { type: "RecordMoved", from: at("web"), to: at("app.web") },
    { type: "RecordRemoved", address: at("lookup"), deposed: true },
  ]);
  await store.purge(at("key"), await store.resolve("head"), labels);
  await store.close();
}

async function takeover(name: string): Promise<void> {
  const [paused, store] = [await open(plain), await open(plain)];
  const txn = await begin(paused);
  mock.timers.enable({ apis: ["setInterval"] });
  await claim(txn, [name]);
  await txn.record(started(name));
  later(0.25);
  mock.timers.tick(15_000);
  mock.timers.reset();
  await paused.current();
  later();
  await store.unlock({ stale: true }, labels);
  await txn.record(recorded(txn, name, { id: "late" })).catch(() => {});
  await txn.finish("failed", "");
  await Promise.all([paused.close(), store.close()]);
}

async function damageAndRepair(): Promise<void> {
  const store = await open(plain);
  await transact(store, "import", (txn) => [{ ...recorded(txn, "queue", { id: "q" }), action: "import" }]);
  const seq = await store.resolve("queue@r1");
  const level = new Level(join(plain, "log"));
  await level.del(`e:${String(seq).padStart(12, "0")}`);
  await level.close();
  const { keptAside } = await store.repair(labels);
  if (keptAside !== undefined) rmSync(keptAside, { recursive: true });
  await store.close();
}

async function sealCopy(): Promise<void> {
  cpSync(plain, sealed, { recursive: true });
  const first = await open(sealed, { PRAVO_STATE_KEY: "former", PRAVO_STATE_NEW_KEY: FROZEN_KEY });
  await first.seal(labels);
  await first.rekey(labels);
  const secret = {
    env: new Map([["TOKEN", null]]),
    withheld: new Map([["env:TOKEN", "sensitive"]] as const),
    kept: new Map([["env:TOKEN", "kept secret"]] as const),
  };
  await transact(first, "apply", () => [
    {
      type: "ApplyBegun",
      partial: true,
      sources: { ...sources({ "main.cue": "package main\n" }), ...secret },
    },
  ]);
  await apply(first, { queue: null, cache: { secret: "third secret" } });
  await first.close();
}

mkdirSync(target, { recursive: true });
await everydayUse();
await takeover("first");
await takeover("second");
await damageAndRepair();
await sealCopy();
for (const path of [plain, sealed]) {
  const store = await open(path, { PRAVO_STATE_KEY: FROZEN_KEY });
  writeFileSync(`${path}.json`, `${JSON.stringify(await accountOf(store), undefined, 1)}\n`);
  await store.close();
  for (const name of [".gitignore", "queue", "log/LOCK", "log/LOG", "log/LOG.old"])
    rmSync(join(path, name), { recursive: true, force: true });
}
writeFileSync(join(target, ".gitattributes"), "* -text -diff\n");

import { cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Level } from "level";
import { describe, expect, test } from "vitest";
import { digestOf } from "../../src/log/chain.ts";
import { openState, type OpenedState } from "../../src/state/open.ts";
import { PURGED } from "../../src/state/record.ts";
import { restoreFacts } from "../../src/state/restore.ts";
import { decodeCheckpoint, sectionsOf } from "../../src/state/checkpoint.ts";
import {
  apply,
  at,
  begin,
  change,
  claim,
  contents,
  eventsOf,
  labels,
  marked,
  outputs,
  plan,
  recorded,
  sources,
  transact,
} from "./facts.ts";
import { filesIn, scratchDirectory, scratchState } from "./support.ts";

const [OLD, NEW] = ["canary-old-7Qx9", "canary-new-3Zk1"];
const derived = (secret: string) => Buffer.from(`x:${secret}`).toString("hex");

/** Sets a password, which a file derives its content from, and which an output, a plan and the sources hold. */
function rotate(store: OpenedState, secret: string, former?: string) {
  const file = change("files.conf", "update", {
    after: marked({ secret: derived(secret) }),
    dependencies: [at("keys")],
  });
  const changes = [
    change("keys.db", "replace", { before: former ? marked({ secret: former }) : undefined }),
    file,
  ];
  return transact(store, "apply", (txn) => [
    { type: "PlanMade", plan: plan({ changes }) },
    {
      type: "ApplyBegun",
      partial: false,
      sources: sources({ "main.cue": `password: "${secret}"`, "other.cue": "" }),
    },
    recorded(txn, "keys.db", { secret }, { configHash: store.hash(secret) }),
    recorded(txn, "files.conf", { secret: derived(secret) }, { dependencies: [at("keys")] }),
    recorded(txn, "bystander", { note: former ? "second" : "first" }),
    outputs({ secret: derived(secret) }, ["files.conf"]),
  ]);
}

/** Every byte under a directory, with LevelDB's tables and the checkpoints uncompressed. */
async function readable(path: string) {
  const texts = Object.values(filesIn(path));
  for (const [name, bytes] of Object.entries(filesIn(path))) {
    const projection =
      name.startsWith("checkpoints/") && decodeCheckpoint(Buffer.from(bytes, "latin1"), undefined);
    if (projection) texts.push(...sectionsOf(projection));
  }
  for (const name of readdirSync(path).filter((each) => /^(log|damaged)/.test(each))) {
    const copy = join(scratchDirectory(), name);
    cpSync(join(path, name), copy, { recursive: true });
    const level = new Level(copy);
    texts.push(...(await level.iterator().all()).flat());
    await level.close();
  }
  return texts.join("\n");
}

function spellings(secret: string) {
  const shifted = [0, 1, 2].map((shift) => Buffer.from(secret.slice(shift)).toString("base64").slice(0, 16));
  return new RegExp([secret, derived(secret), ...shifted].join("|"));
}

describe("sealing", () => {
  const env = { PRAVO_STATE_KEY: "correct horse" };

  test("hides every value, past ones too, and changes no answer", async () => {
    const { path, open } = scratchState();
    const plain = await open();
    await rotate(plain, OLD);
    await rotate(plain, NEW, OLD);
    const events = await eventsOf(plain, { showSensitive: true });
    expect(await readable(path)).toMatch(spellings(OLD));

    const store = await open({ env });
    await store.seal(labels);
    const bytes = await readable(path);
    for (const secret of [OLD, NEW, plain.hash(NEW)]) expect(bytes).not.toMatch(spellings(secret));
    expect(bytes).toContain("keys.db");
    expect(await eventsOf(store, { showSensitive: true, to: events.length })).toEqual(events);
    expect((await store.current()).records.get(at("keys.db"))?.configHash).toBe(store.hash(NEW));
    expect(store.hash(NEW)).not.toBe(plain.hash(NEW));
    expect((await store.verify()).purged).toBe(0);
    await expect(store.seal(labels)).rejects.toThrow("sealed already");
    await expect(plain.current()).rejects.toMatchObject({
      kind: "failure",
      message: expect.stringContaining("no key"),
    });
  });

  test("a state that starts sealed takes a new key, and then that key alone", async () => {
    const { path, open } = scratchState();
    const store = await open({ env: { PRAVO_STATE_KEY_COMMAND: "echo correct horse" } });
    await store.current();
    const hash = store.hash("text");
    await rotate(store, OLD);
    const sealed = store.sealText("plan")!;
    expect(store.unsealText(sealed)).toBe("plan");
    expect(await readable(path)).not.toMatch(spellings(OLD));

    await (await open({ env: { ...env, PRAVO_STATE_NEW_KEY: "battery" } })).rekey(labels);
    await expect((await open({ env })).current()).rejects.toMatchObject({
      kind: "failure",
      message: expect.stringContaining("does not open"),
    });
    await expect((await open({ env: { PRAVO_STATE_KEY_COMMAND: "exit 3" } })).current()).rejects.toThrow(
      "exit code 3",
    );
    const rekeyed = await open({ env: { PRAVO_STATE_KEY: "battery" } });
    expect(contents(await rekeyed.current())["keys.db"]).toEqual({ secret: OLD });
    expect(rekeyed.hash("text")).toBe(hash);
    expect(() => rekeyed.unsealText(sealed)).toThrow("key changed");
  });

  test("waits for no run, but refuses while one is at work", async () => {
    const { open } = scratchState();
    await claim(await begin(await open()), ["a"]);
    await expect((await open({ env })).seal(labels)).rejects.toMatchObject({ kind: "locked" });
  });
});

describe("purging", () => {
  test("erases old values from the node, its readers, plans and sources, and nothing else", async () => {
    const { path, open } = scratchState();
    const store = await open();
    await rotate(store, OLD);
    const second = await rotate(store, NEW, OLD);
    const now = await store.current();
    expect(await store.purge(at("keys.db"), now.seq, labels)).toMatchObject({ warnings: [] });

    expect(await readable(path)).not.toMatch(spellings(OLD));
    expect((await store.verify()).purged).toBeGreaterThan(0);
    expect((await (await open()).current()).records).toEqual(now.records);
    const then = await store.stateAt(await store.resolve("head~1"));
    expect(then.records.get(at("keys.db"))?.object.purged).toBe(true);
    expect(then.outputs.get(at("secret"))?.value).toBe(PURGED);
    expect(contents(then).bystander).toEqual({ note: "first" });
    expect((await store.plans(second))[0]?.changes[0]).toMatchObject({
      action: "replace",
      before: { value: PURGED },
    });
    expect((await store.appliedSources())?.sources.files.size).toBe(2);
    await expect(store.appliedSources(then.seq)).rejects.toThrow("main.cue");
    expect(() => restoreFacts(now, then)).toThrow("purged");
  });

  test("refuses current values, and says who still holds an old one", async () => {
    const store = await scratchState().open();
    await apply(store, { key: { secret: OLD }, copy: { text: OLD } });
    const head = () => store.resolve("head");
    await expect(store.purge(at("key"), await head(), labels)).rejects.toThrow("no values of key");
    await apply(store, { key: null });
    expect((await store.purge(at("key"), await head(), labels)).warnings).toEqual([
      expect.stringMatching(/^copy holds/),
    ]);
  });

  test("takes a secret that was only ever planned, but not the plan of a current one", async () => {
    const store = await scratchState().open();
    await rotate(store, NEW);
    const purge = async () => store.purge(at("keys.db"), await store.resolve("head"), labels);
    await expect(purge()).rejects.toThrow("no values of keys.db");
    const changes = [change("keys.db", "update", { after: marked({ secret: OLD }) })];
    await transact(store, "plan", () => [{ type: "PlanMade", plan: plan({ changes }) }]);
    await purge();
    expect(JSON.stringify(await eventsOf(store, { showSensitive: true }))).not.toContain(OLD);
  });

  test("finds a value that nothing marked as sensitive in command lines, reasons, tags and sources", async () => {
    const { path, open } = scratchState();
    const store = await open();
    for (const [literal, tag, zone] of [
      [OLD, "leaked-tag", "eu-west"],
      [NEW, "later-tag", "us-east"],
    ] as const) {
      const command = `pravo apply -t x=${tag}`;
      const txn = await store.begin({ kind: "apply", command, reason: `sets ${literal}` });
      await txn.record(
        { type: "PlanMade", plan: plan({ command }) },
        {
          type: "ApplyBegun",
          partial: false,
          sources: sources({ "main.cue": literal, "zones.cue": "eu-west" }, { x: tag }),
        },
        recorded(txn, "web", { literal, tag, zone }),
        recorded(txn, "other", { zone: "eu-west" }),
      );
      await txn.finish("applied", "");
    }
    expect((await store.purge(at("web"), await store.resolve("head"), labels)).warnings).toEqual([]);
    const bytes = await readable(path);
    expect(bytes).not.toMatch(/canary-old|leaked-tag/);
    expect(bytes).not.toContain(digestOf(OLD));
    expect((await store.appliedSources())?.sources.files.size).toBe(2);
    expect((await store.transactions({ kinds: ["apply"] })).map(({ reason }) => reason)).toEqual([
      `sets ${NEW}`,
      PURGED,
    ]);
  });

  test("erases a secret from the last apply's sources too, after which there are none", async () => {
    const store = await scratchState().open();
    await rotate(store, OLD);
    await transact(store, "destroy", () => [{ type: "ObjectDestroyed", address: at("keys.db") }]);
    await store.purge(at("keys.db"), await store.resolve("head"), labels);
    expect(await store.appliedSources()).toBeUndefined();
    await rotate(store, OLD);
    expect((await store.appliedSources())?.sources.files.size).toBe(2);
  });

  test("keeps the current value of an output, and the sources that hold it", async () => {
    const store = await scratchState().open();
    await rotate(store, OLD);
    for (const secret of [OLD, NEW]) {
      await transact(store, "apply", () => [
        { type: "ApplyBegun", partial: false, sources: sources({ "main.cue": secret }) },
        {
          type: "PlanMade",
          plan: plan({
            outputs: [{ name: at("secret"), action: "update", after: { value: secret, sensitive: [[]] } }],
          }),
        },
        outputs({ secret }),
      ]);
    }
    await store.purge(at("secret"), await store.resolve("head"), labels);
    expect((await store.appliedSources())?.sources).toEqual(sources({ "main.cue": NEW }));
    const out = scratchDirectory();
    await expect(store.replay({ to: await store.resolve("head~1"), out })).rejects.toThrow("main.cue");
    expect(readdirSync(out)).toEqual([]);
  });

  test("reaches a copy at the next pull", async () => {
    const store = await scratchState().open();
    const copy = join(scratchDirectory(), "copy");
    await rotate(store, OLD);
    await store.pull(copy);
    await rotate(store, NEW, OLD);
    await store.purge(at("keys.db"), await store.resolve("head"), labels);
    await store.pull(copy);
    expect(await readable(copy)).not.toMatch(spellings(OLD));
  });
});

test("a history is copied whole, brought up to date, and never onto another", async () => {
  const [source, empty, other] = [scratchState(), scratchState(), scratchState()];
  const store = await source.open();
  await apply(store, { a: { n: 1 } });
  expect(await (await empty.open()).push(source.path)).toBe(6);
  await apply(store, { a: { n: 2 } });
  expect([await store.pull(empty.path), await store.pull(empty.path), await store.pull(source.path)]).toEqual(
    [5, 0, 0],
  );
  const json = (path: string) => filesIn(path, (name) => name.endsWith(".json"));
  expect(json(empty.path)).toEqual(json(source.path));

  await expect(store.pull(dirname(empty.path))).rejects.toThrow(`${dirname(empty.path)} is not a state`);
  await apply(await other.open(), { b: {} });
  await expect(store.pull(other.path)).rejects.toThrow("different history");
  await apply(await openState(empty, { env: {} }), { c: {} });
  await expect(store.pull(empty.path)).rejects.toThrow("events that the source lacks");
});

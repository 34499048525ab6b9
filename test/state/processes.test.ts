import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { apply, contents } from "./facts.ts";
import { seeded } from "./seeded.ts";
import { scratchState } from "./support.ts";

const directory = mkdtempSync(join(tmpdir(), "pravo-worker-"));
const script = join(directory, "worker.mjs");
afterAll(() => rmSync(directory, { recursive: true }));
beforeAll(async () => {
  const level = createRequire(import.meta.url).resolve("level");
  const entryPoints = [join(import.meta.dirname, "worker.ts")];
  await build({
    entryPoints,
    outfile: script,
    bundle: true,
    format: "esm",
    platform: "node",
    alias: { level },
    external: [level],
  });
});

function start(path: string, name: string, rounds: number, limits = ":") {
  const child = spawn("sh", [
    "-c",
    `${limits}; exec "$@"`,
    "sh",
    process.execPath,
    script,
    path,
    name,
    String(rounds),
  ]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const worker = {
    child,
    acknowledged: 0,
    errors: "",
    done: once(child, "close"),
    working: once(child.stdout, "data"),
  };
  child.stdout.on("data", (chunk) => (worker.acknowledged = Number(String(chunk).trim().split("\n").at(-1))));
  child.stderr.on("data", (chunk) => (worker.errors += chunk));
  return worker;
}

/** Both counts of a round are one write, so the shared one is always the sum of the others. */
function expectConsistent({ shared, ...own }: Record<string, { count: number }>) {
  expect(shared?.count ?? 0).toBe(Object.values(own).reduce((sum, { count }) => sum + count, 0));
}

test("processes that create and write one state at once lose no update, and a reader sees only whole ones", async () => {
  const { path, open } = scratchState();
  const workers = ["a", "b", "c"].map((name) => start(path, name, 6));
  let running = true;
  void Promise.all(workers.map(({ done }) => done)).then(() => (running = false));
  while (running) {
    expectConsistent(contents(await (await open()).current()));
    await sleep(150);
  }
  expect(workers.map(({ errors, acknowledged }) => errors || acknowledged)).toEqual([6, 6, 6]);
  const store = await open();
  expect(contents(await store.current()).shared.count).toBe(18);
  expect((await store.verify()).missing).toEqual([]);
}, 120_000);

test("a kill at any moment loses nothing that was acknowledged, and needs no cleaning up", async () => {
  const { path, open } = scratchState();
  const random = seeded("kills");
  for (let kill = 0; kill < Number(process.env.PRAVO_TEST_RUNS ?? 6); kill++) {
    const worker = start(path, "a", Infinity);
    await Promise.race([worker.working, worker.done]);
    await sleep(random(1)[0]! / 4);
    worker.child.kill("SIGKILL");
    await worker.done;
    const records = contents(await (await open()).current());
    expect(worker.errors).toBe("");
    expect([0, 1]).toContain(records.a.count - worker.acknowledged);
    expectConsistent(records);
  }
  expect((await (await open()).verify()).missing).toEqual([]);
}, 600_000);

test("Ctrl-Z takes effect only once the log is free", async () => {
  const { path, open } = scratchState();
  const worker = start(path, "a", Infinity);
  await worker.working;
  for (let stop = 0; stop < 3; stop++) {
    worker.child.kill("SIGTSTP");
    expectConsistent(contents(await (await open()).current()));
    worker.child.kill("SIGCONT");
    await once(worker.child.stdout, "data");
  }
  expect(worker.errors).toBe("");
}, 120_000);

test("a disk that takes no more ends the run with a message, and the state goes on from there", async () => {
  const { path, open } = scratchState();
  await apply(await open(), { a: { count: 0 } });
  const worker = start(path, "a", Infinity, "ulimit -f 3");
  await worker.done;
  expect(worker.errors).toMatch(/^PravoError: the state in .* cannot be used: .*too large/i);
  const store = await open();
  expect(contents(await store.current()).a.count).toBeGreaterThanOrEqual(worker.acknowledged);
  await apply(store, { b: {} });
  expect((await store.verify()).missing).toEqual([]);
  expect(readdirSync(path).filter((name) => name.startsWith("log"))).toEqual(["log"]);
}, 120_000);

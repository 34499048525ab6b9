// Steps that share places because the log is slower than their provider. The clock moves only when it is told to.
import { expect, onTestFinished, test, vi } from "vitest";
import { LevelLog } from "../../src/log/level/level-log.ts";
import { parseAddress } from "../../src/model/address.ts";
import { openState } from "../../src/state/open.ts";
import { Driver, intercepted } from "../history/driver.ts";
import { scratch } from "../support/cli.ts";
import { withTestProvider } from "../support/test-provider.ts";

const SIZE = 80;
const PARALLELISM = 3;
/** Two places hold four steps each, and the last admits only one. */
const SHARING = 9;
const WRITE_MS = 10;
const REFUSAL = { object: null, diagnostics: [{ severity: "error", summary: "out of stock" }] };

const value = (index: number) =>
  `v${index}: $test.#Resource.test_object & {name: "v${index}", value: ${index === 0 ? "null" : "v0.id"}}`;
const FILES = {
  "main.cue": withTestProvider(Array.from({ length: SIZE }, (_, index) => value(index)).join("\n")),
};

/**
 * Starts an apply whose first call takes `firstMs`. After `free` calls, they begin to wait for `release`. With
 * `verdict`, the result of `v1` breaks a constraint, which shows when that resolves.
 */
function applying({ firstMs = 0, free = Infinity, verdict = undefined as Promise<void> | undefined } = {}) {
  const constraint = verdict && { "constraint.cue": 'package main\nv1: id: =~"^never"' };
  const driver = new Driver(scratch({ ...FILES, ...constraint }));
  const seen = {
    now: Date.now(),
    calls: 0,
    running: 0,
    mostRunning: 0,
    hanging: 0,
    intents: 0,
    mostInDoubt: 0,
  };
  let release: (answer?: object) => void = () => {};
  const gate = new Promise<object | undefined>((resolve) => (release = resolve));
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(Date, "now").mockImplementation(() => seen.now);
  const watched = async (start) =>
    intercepted(await start(), async (method, call) => {
      if (method !== "apply") return call();
      if (seen.calls === 0) seen.now += firstMs;
      seen.mostRunning = Math.max(seen.mostRunning, ++seen.running);
      // The last turn is blocked only when an intent is waiting behind it.
      const hangs = ++seen.calls > free && (seen.hanging < PARALLELISM - 1 || seen.intents > seen.calls);
      if (hangs) seen.hanging++;
      const answer = (hangs && (await gate)) || (await call());
      seen.running--;
      return answer;
    });
  const createPlugin: typeof driver.plugins = (...args) => {
    const plugin = driver.plugins(...args);
    return { ...plugin, start: () => watched(() => plugin.start()) };
  };
  const slowState: typeof openState = async (location, options) => {
    const log = intercepted(new LevelLog(location.path), (method, call) => {
      if (method === "append") seen.now += WRITE_MS;
      return call();
    });
    const store = await openState(location, { ...options, log });
    const begin = store.begin.bind(store);
    store.begin = async (...args) => {
      const transaction = await begin(...args);
      const record: typeof transaction.record = async (...facts) => {
        await transaction.record(...facts);
        if (facts[0]?.type === "CallStarted") seen.intents++;
        if (facts[0]?.type === "ObjectRecorded" && facts[0].address === "v1") await verdict;
        seen.mostInDoubt = Math.max(seen.mostInDoubt, transaction.state.doubts.size);
      };
      return { ...transaction, record };
    };
    return store;
  };
  const interrupt = new AbortController();
  const ending = driver
    .init()
    .then(() =>
      driver.apply(
        { parallelism: PARALLELISM, signal: interrupt.signal },
        { openState: slowState, createPlugin },
      ),
    )
    .catch((error: unknown) => error);
  const state = () => driver.ask((history) => history.current());
  return { driver, seen, release, interrupt, ending, state };
}

/** Every turn is taken by a call that hangs, and steps with recorded intents wait behind them. */
async function crowded(verdict?: Promise<void>) {
  const apply = applying({ free: SIZE / 4, verdict });
  const { seen } = apply;
  await expect.poll(() => seen.hanging, { timeout: 100_000 }).toBe(PARALLELISM);
  return { ...apply, calls: seen.calls };
}

test("quick calls share writes, but no more than the parallelism run at once", async () => {
  const { seen, ending } = applying();
  expect(await ending).toMatchObject({ added: SIZE });
  expect(seen.mostRunning).toBeLessThanOrEqual(PARALLELISM);
  expect(seen.mostInDoubt).toBeGreaterThan(PARALLELISM);
  expect(seen.mostInDoubt).toBeLessThanOrEqual(SHARING);
});

test("no intent is recorded ahead for a type whose calls may be slow", async () => {
  const { seen, ending } = applying({ firstMs: 30_000 });
  expect(await ending).toMatchObject({ added: SIZE });
  expect(seen.mostInDoubt).toBeLessThanOrEqual(PARALLELISM);
});

test.each([
  ["Ctrl-C", undefined, /^interrupted$/],
  ["a failure", REFUSAL, /^(v\d+: provider \S+: out of stock\s*){3}$/],
])("after %s, the calls that waited are not made, and nothing is in doubt", async (_, answer, message) => {
  const { seen, calls, release, interrupt, ending, state } = await crowded();
  if (!answer) interrupt.abort();
  release(answer);
  expect(await ending).toMatchObject({ message: expect.stringMatching(message) });
  expect(seen.calls).toBe(calls);
  const { doubts, records } = await state();
  expect([doubts.size, records.size]).toEqual([0, answer ? calls - PARALLELISM : calls]);
});

test("a failure that is no provider's also stops the calls that waited", async () => {
  let judge = () => {};
  const { seen, calls, release, ending } = await crowded(new Promise((resolve) => (judge = resolve)));
  judge();
  // Nothing but promises lies between the record and the failure.
  await new Promise(setImmediate);
  release();
  expect(await ending).toMatchObject({ message: expect.stringContaining("^never") });
  expect(seen.calls).toBe(calls);
});

test("a call that has waited long is not made once the claims are lost", async () => {
  const { driver, seen, calls, release, ending } = await crowded();
  await driver.ask((history) => history.unlock(parseAddress("v0"), { command: "pravo state unlock v0" }));
  seen.now += 10_000;
  release();
  expect(await ending).toMatchObject({ kind: "locked" });
  expect(seen.calls).toBe(calls);
});

import { spawnSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isClean, Soak } from "../../scripts/soak/soak.ts";
import { pravo } from "../../scripts/soak/tools.ts";
import { LevelLog } from "../../src/log/level/level-log.ts";
import { LogError } from "../../src/log/log.ts";
import { thisRunner } from "../../src/log/runner.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { openState } from "../../src/state/open.ts";
import { PRAVO, scratch } from "../support/cli.ts";
import { pluginDir, providerTest } from "../support/providers.ts";
import { cloudOf } from "../support/test-provider.ts";
import { Driver, intercepted, SEEDS, type Setting } from "./driver.ts";
import { comparison, declare, idOf, unrecorded, type Wishes } from "./objects.ts";

const BEFORE: Wishes = {
  updated: { name: "updated", value: "1" },
  replaced: { name: "replaced-1", value: "1" },
  succeeded: { name: "succeeded-1", value: "1", createFirst: true },
  reader: { name: "reader", value: "1", reads: "succeeded" },
  old: { name: "moved", value: "1" },
  removed: { name: "removed", value: "1", reads: "updated" },
};

const AFTER: Wishes = {
  updated: { name: "updated", value: "2" },
  replaced: { name: "replaced-2", value: "1" },
  succeeded: { name: "succeeded-2", value: "1", createFirst: true },
  reader: BEFORE.reader,
  moved: { ...BEFORE.old, from: "old" },
  created: { name: "created", value: "1", reads: "replaced" },
};

const PAIR: Wishes = { succeeded: BEFORE.succeeded, reader: BEFORE.reader };

interface Work {
  before: Wishes | undefined;
  after: Wishes;
  goal: "apply" | "destroy";
}

const WORK = {
  "a first apply": { before: undefined, after: PAIR, goal: "apply" },
  "an apply of every kind of change": { before: BEFORE, after: AFTER, goal: "apply" },
  "a destroy": { before: PAIR, after: {}, goal: "destroy" },
} as const;

/** A root that is about to do some work, and can be put back there. */
async function stage({ before, after, goal }: Work) {
  const root = scratch();
  const driver = new Driver(root);
  const cloud = cloudOf(root);
  declare(root, before ?? after);
  await driver.init();
  if (before) await driver.apply();
  if (goal === "apply") declare(root, after);
  cpSync(root.dir, root.path("../start"), { recursive: true });
  const current = () => driver.ask((history) => history.current());

  return {
    root,
    driver,
    reset: () => {
      rmSync(`${root.env.PRAVO_HOME}/roots`, { recursive: true, force: true });
      for (const part of ["pravo.state", "cloud"]) {
        rmSync(root.path(part), { recursive: true, force: true });
        if (root.exists(`../start/${part}`))
          cpSync(root.path(`../start/${part}`), root.path(part), { recursive: true });
      }
    },
    /** Holds what a stopped run left to the promise, and resolves to the calls that were in doubt. */
    recover: async (when: string) => {
      const left = await current();
      const doubts = [...left.doubts.values()].flat();
      const isInDoubt = (address: string, call: string) =>
        doubts.some((doubt) => doubt.address === address && doubt.call === call);
      const strays = unrecorded(root, left);
      const addressOf = (name: unknown) =>
        Object.entries(after).find(([, wish]) => wish.name === name)?.[0] ?? "";
      expect(
        strays.filter(({ name }) => !isInDoubt(addressOf(name), "create")),
        when,
      ).toEqual([]);
      for (const [address, record] of left.records) {
        const object = JSON.parse(cloud.get(idOf(record)) ?? "null");
        const isTrue = object?.revision === Number(record.object.attributes.get("revision"));
        expect(isTrue || isInDoubt(address, object ? "update" : "destroy"), `${when}: ${address}`).toBe(true);
      }

      let warnings = "";
      const assumeAbsent = doubts.filter(({ call }) => call === "create").map(({ address }) => address);
      await driver.apply({
        goal,
        assumeAbsent,
        approve: (plan) => ((warnings += plan.warnings.join()), true),
      });
      for (const { address } of doubts) expect(warnings, when).toContain(`${address} is in doubt`);
      const state = await current();
      const { actual, wanted } = comparison(root, state, after);
      expect(actual, when).toEqual(wanted);
      expect(unrecorded(root, state), when).toEqual(strays);
      return doubts.map(({ call, deposed }) => (deposed ? "destroy deposed" : call));
    },
  };
}

const KILLS = ["killed before", "killed after"] as const;
const FAILURES = ["disk full from", "disk full only at"] as const;

type Fault = (typeof KILLS | typeof FAILURES)[number];

/** The real log and provider, up to a fault at the log's nth write. A killed run reaches neither again. */
function failing(driver: Driver, fault: Fault, nth: number) {
  let writes = 0;
  let isDead = false;
  const logs: LevelLog[] = [];
  const dead = () => Promise.reject(new LogError("io", "killed"));
  const setting: Setting = {
    openState(location, options) {
      logs.push(new LevelLog(location.path));
      const log = intercepted(logs[0], (method, call) => {
        if (method === "now" || method === "release") return call();
        if (isDead) return dead();
        if (method !== "append" && method !== "rewrite") return call();
        if (++writes < nth || (writes > nth && fault === "disk full only at")) return call();
        isDead = fault.startsWith("killed");
        if (fault === "killed after") return (call() as Promise<unknown>).then(dead);
        return Promise.reject(new LogError("io", "No space left on device"));
      });
      // To other runs this is a process that has gone.
      return openState(location, {
        ...options,
        log,
        runner: { ...thisRunner(), pid: 2 ** 30 },
        isAlive: () => true,
      });
    },
    createPlugin(...args) {
      const plugin = driver.plugins(...args);
      const start = async () =>
        intercepted(await plugin.start(), (method, call) => (isDead && method === "apply" ? dead() : call()));
      return { ...plugin, start };
    },
  };
  return { setting, struck: () => writes >= nth, release: () => logs[0]?.release() };
}

/** Stops the work at its first write, then its second, and so on. Resolves to the calls that each stop left in doubt. */
async function atEveryWrite(name: keyof typeof WORK, parallelism: number, faults: readonly Fault[]) {
  const { driver, reset, recover } = await stage(WORK[name]);
  const doubts: string[][] = [];
  for (let nth = 1; ; nth++) {
    reset();
    const fault = faults[nth % faults.length];
    const { setting, struck, release } = failing(driver, fault, nth);
    const ending = await driver
      .apply({ goal: WORK[name].goal, parallelism }, setting)
      .catch((error) => error);
    await release();
    if (!struck()) return doubts;
    const when = `${fault} write ${nth}`;
    if (fault.startsWith("disk")) {
      expect(ending, when).toBeInstanceOf(PravoError);
      expect(ending.message, when).toContain("No space left on device");
    }
    doubts.push(await recover(when));
  }
}

describe("every object is recorded or in doubt, and the next apply converges", { timeout: 600_000 }, () => {
  test("after a kill just before each write of an apply, one step at a time", async () => {
    const calls = (await atEveryWrite("an apply of every kind of change", 1, ["killed before"])).flat();
    expect(new Set(calls)).toEqual(new Set(["create", "update", "destroy", "destroy deposed"]));
  });

  describe.each(SEEDS)("with steps side by side (seed %i)", (seed) => {
    test.each([
      ["an apply of every kind of change", FAILURES],
      ["a first apply", [...KILLS, ...FAILURES]],
      ["a destroy", [...KILLS, ...FAILURES]],
    ] as const)("after a fault at each write of %s", async (name, kinds) => {
      const faults = fc.sample(fc.constantFrom<Fault>(...kinds), { seed, numRuns: 50, unbiased: true });
      expect((await atEveryWrite(name, 10, faults)).length).toBeGreaterThan(5);
    });
  });

  const isolated = "unshare --user --map-root-user --mount";
  const haveTmpfs = spawnSync("sh", ["-c", `${isolated} mount -t tmpfs none /mnt`]).status === 0;

  test.skipIf(!haveTmpfs)("when a real disk fills up during a call", async () => {
    // Too long for what is left of the log's last page.
    const after = { ...PAIR, late: { name: "late", value: "x".repeat(9000), reads: "reader" } };
    const { root, recover } = await stage({ before: undefined, after, goal: "apply" });
    cloudOf(root).misbehave("late", "apply-waits");
    root.write({
      "../fill.sh": `set -e
mkdir pravo.state && mount -t tmpfs -o size=1m none pravo.state
"$NODE" "$PRAVO" apply --auto-approve &
while kill -0 $! && ! grep -qs "create late" cloud/calls; do sleep 0.1; done
cat /dev/zero > pravo.state/filler 2> /dev/null || rm cloud/faults/late
wait $! || echo "apply ended with $?"
"$NODE" "$PRAVO" state list
rm pravo.state/filler && cp -a pravo.state ../kept && umount pravo.state && cp -a ../kept/. pravo.state`,
    });
    const env = { NODE: process.execPath, PRAVO };
    const { code, stdout, stderr } = await root.shell(`${isolated} sh ../fill.sh`, { env });
    expect(code, stderr).toBe(0);
    expect(stderr).toMatch(/^Error: .*no space left on device/i);
    expect(stdout).toMatch(/apply ended with 1\nreader\nsucceeded\n$/);
    expect(await recover("after the disk filled up")).toEqual(["create"]);
  });

  providerTest("after real kills of the real command", async ({ onTestFinished }) => {
    const soak = new Soak(pravo(PRAVO, pluginDir), 1);
    onTestFinished(() => soak.dispose());
    await soak.prepare();
    const trials = await Promise.all([0, 1, 2].map((number) => soak.trial(number)));
    expect(trials.filter((trial) => !isClean(trial))).toEqual([]);
  });
});

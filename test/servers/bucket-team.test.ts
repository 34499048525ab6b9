// Eight machines apply at once while some are killed or paused and connections drop.
// PRAVO_TEAM_ROUNDS=50 is the long form.
import { spawn, type ChildProcess } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { LAPSE_MS } from "../../src/state/claims.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";
import { machineEnv, Minio, minioProgram, Proxy, stateSetting } from "../support/minio.ts";

const program = await minioProgram();
const INITIALISED = await initialisedFiles();
const ROUNDS = Number(process.env.PRAVO_TEAM_ROUNDS || 4);
const MACHINES = 8;
const SHARED = ["shared0", "shared1"];

type News = { kind: string; phase?: string; address?: string; txn?: string; code?: number; message?: string };

function seededRandom(seed: number) {
  return () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
}

class Machine extends EventEmitter {
  readonly root: Scratch;
  readonly news: News[] = [];
  #child?: ChildProcess;

  constructor(root: Scratch) {
    super();
    this.root = root;
    onTestFinished(() => this.signal("SIGKILL"));
  }

  /** Resolves when the apply has ended, or the process has. */
  apply(targets: string[]): Promise<unknown> {
    (this.#child ??= this.#start()).stdin!.write(`${targets.join(" ")}\n`);
    return once(this, "end");
  }

  signal(name: NodeJS.Signals): void {
    this.#child?.kill(name);
  }

  #start(): ChildProcess {
    const { dir: cwd, env } = this.root;
    const script = join(import.meta.dirname, "bucket-applier.mjs");
    const child = spawn(process.execPath, [script], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.on("error", () => {});
    createInterface(child.stdout).on("line", (line) => {
      const news = JSON.parse(line);
      this.news.push(news);
      this.emit(news.kind);
    });
    return child.on("close", () => {
      this.#child = undefined;
      this.emit("end");
    });
  }
}

test.skipIf(!program)(
  `one unbroken history after ${ROUNDS} rounds`,
  { timeout: ROUNDS * 150_000 },
  async () => {
    const minio = new Minio();
    onTestFinished(() => minio.stop());
    await minio.start(program!);
    const proxy = await Proxy.before(minio);
    onTestFinished(() => proxy.stop());
    const setting = stateSetting(proxy.to(await minio.newBucket()));
    const [random, luck] = [seededRandom(7), seededRandom(11)];
    const pick = (count: number) => Math.floor(random() * count);
    let dropped = 0;
    proxy.fault = () => (luck() < 0.04 ? (++dropped % 2 ? "drop" : "lose-answer") : undefined);

    const main = (names: string[], input: string) =>
      [
        'package main\nimport "pravo.dev/pravo"',
        setting,
        ...names.map((name) => `${name}: pravo.#Value & {input: "${input}"}`),
      ].join("\n");
    const machines = Array.from(
      { length: MACHINES },
      (_, index) => new Machine(scratch(INITIALISED, machineEnv(`host${index}`))),
    );
    for (let round = 0; round < ROUNDS; round++) {
      const applies = machines.map((machine, index) => {
        const targets = [`own${index}`, ...SHARED.filter(() => random() < 0.25)];
        machine.root.write({ "main.cue": main(targets, `${index} in ${round}`) });
        return machine.apply(targets);
      });
      // The victim is struck shortly after it has taken its claims.
      const [victim, delay] = [pick(MACHINES), pick(150)];
      await Promise.race([once(machines[victim]!, "apply").then(() => sleep(delay)), applies[victim]]);
      machines[victim]!.signal(round % 2 === 0 ? "SIGKILL" : "SIGSTOP");
      machines[victim]!.removeAllListeners("apply");
      proxy.aheadMs += LAPSE_MS + 2000;
      await Promise.all(applies.filter((_, index) => index !== victim));
      machines[victim]!.signal("SIGCONT");
      await applies[victim];
    }

    proxy.fault = () => undefined;
    const auditor = scratch({ ...INITIALISED, "main.cue": main(SHARED, "") }, machineEnv("auditor"));
    await auditor.ok("state verify");
    const events = (await auditor.ok("state events"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));

    const holders = new Map<string, string>();
    // These record what a killed process had kept on disk, where nobody holds the address.
    const deliveries = new Set<string>();
    const revisions = new Map<string, number>();
    for (const event of events) {
      const { type, txn, addr } = event;
      for (const address of type === "ClaimsTaken" ? event.write : []) {
        expect(holders.get(address) ?? txn, `the holder of ${address} at ${event.seq}`).toBe(txn);
        holders.set(address, txn);
      }
      if (type === "TransactionBegun" && event.kind === "edit") deliveries.add(txn);
      if (type === "ObjectRecorded")
        expect(holders.get(addr), `the holder of ${addr} at ${event.seq}`).toBe(
          deliveries.has(txn) ? undefined : txn,
        );
      if (type === "ObjectRecorded") {
        expect(event.revision).toBe((revisions.get(addr) ?? 0) + 1);
        revisions.set(addr, event.revision);
      }
      if (type === "TransactionFinished" || type === "TransactionInterrupted")
        for (const [address, holder] of holders) if (holder === txn) holders.delete(address);
    }

    // Whatever a process was told had been recorded is in the log, once.
    const news = machines.flatMap((machine) => machine.news);
    const count = (type: string, { txn, address }: Partial<News>) =>
      events.filter((event) => event.type === type && event.txn === txn && event.addr === address).length;
    for (const step of news.filter(({ kind }) => kind === "create" || kind === "update")) {
      if (step.phase === "done") expect(count("ObjectRecorded", step)).toBe(1);
    }
    const ends = news.filter(({ kind }) => kind === "end");
    const applied = ends.filter(({ code }) => code === 0);
    for (const end of applied) {
      expect(count("TransactionFinished", end)).toBe(1);
      expect(count("TransactionInterrupted", end)).toBe(0);
    }
    // A stale plan (3) and a claim that is held or lost (4) are the only ways to fail.
    expect(ends.filter(({ code }) => ![0, 3, 4].includes(code!))).toEqual([]);
    expect(applied.length).toBeGreaterThan(ROUNDS * 2);
    expect(dropped).toBeGreaterThan(0);

    const total = (type: string) => events.filter((event) => event.type === type).length;
    console.log(
      `${events.length} events; ${applied.length} of ${ROUNDS * MACHINES} applies succeeded; ${dropped} connections dropped;`,
      `${total("TransactionInterrupted")} takeovers; ${total("StrayReported")} stray outcomes;`,
      `${ends.filter(({ message }) => message?.includes("all of its work")).length} taken over after their last fact`,
    );
  },
);

// Real servers for tests, on loopback, that never outlive the test process.
import { spawn, type ChildProcess } from "node:child_process";
import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const LOOPBACK = "127.0.0.1";

const READY_WITHIN_MS = 120_000;
const STOP_WITHIN_MS = 3000;
const KEPT_OUTPUT = 8000;

/** Standard input closes when the test process ends, however it ends; the watcher then kills its own group. */
const GUARDED_START = 'exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

/**
 * Each worker has a block of ports to itself. The blocks lie below 32768, since the system hands out the ports from
 * there up to any process, also in the time that a server takes to start.
 */
const BLOCK = 200;
const FIRST_PORT = 12_000 + BLOCK * (Number(process.env.VITEST_POOL_ID ?? 0) % 100);
let portsTried = process.pid;

/** Distinct ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  for (let left = BLOCK; ports.length < count; left--) {
    if (left === 0) throw new Error(`too few of the ${BLOCK} ports from ${FIRST_PORT} up are free`);
    const port = FIRST_PORT + (portsTried++ % BLOCK);
    if (await isFree(port)) ports.push(port);
  }
  return ports;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((answer) => {
    const listener = createServer().on("error", () => answer(false));
    listener.listen(port, LOOPBACK, () => listener.close(() => answer(true)));
  });
}

export interface ServerOptions {
  /** Added to PATH and a HOME of its own, which is all that it inherits. */
  env?: Record<string, string>;
  /** Asked until it resolves to anything but false. A rejection means "not yet". */
  ready: () => Promise<unknown>;
}

/** A scratch directory and the processes that serve from it. Call `stop` in `afterAll`. */
export class Servers {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "pravo-server-")));
  /** For `spawn` and `execFile`. */
  readonly user: { uid?: number; gid?: number };
  readonly #running: { child: ChildProcess; ended: Promise<unknown> }[] = [];

  /** `unprivileged` is for a server that refuses to run as root. */
  constructor({ unprivileged = false } = {}) {
    const nobody = 65534;
    const drops = unprivileged && process.getuid?.() === 0;
    this.user = drops ? { uid: nobody, gid: nobody } : {};
    if (drops) chownSync(this.dir, nobody, nobody);
  }

  async start(program: string, args: readonly string[], { env, ready }: ServerOptions): Promise<void> {
    const child = spawn("/bin/sh", ["-c", GUARDED_START, "sh", program, ...args], {
      cwd: this.dir,
      env: { PATH: process.env.PATH, HOME: this.dir, ...env },
      detached: true,
      ...this.user,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => (output = (output + chunk).slice(-KEPT_OUTPUT)));
    }
    let hasEnded = false;
    const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
    void ended.then(() => (hasEnded = true));
    this.#running.push({ child, ended });

    const deadline = Date.now() + READY_WITHIN_MS;
    while ((await ready().catch(() => false)) === false) {
      if (hasEnded || Date.now() > deadline) {
        throw new Error(`${basename(program)} ${hasEnded ? "ended" : "is still not ready"}:\n${output}`);
      }
      await sleep(250);
    }
  }

  /** The last to start stops first. */
  async stop(): Promise<void> {
    for (const { child, ended } of this.#running.splice(0).reverse()) {
      child.kill("SIGINT");
      await Promise.race([ended, sleep(STOP_WITHIN_MS, undefined, { ref: false })]);
      child.stdin?.destroy();
      await ended;
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

import { randomBytes } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { digestOf } from "./chain.ts";
import { codeOf } from "./files.ts";

/** Names a process well enough to tell later whether it has died. */
export interface Runner {
  /** Equal where process ids mean the same: one host, one boot, one container. Random where that is unknown. */
  readonly machine: string;
  readonly pid: number;
  /** When it started, where the system says, since ids are used again. */
  readonly start?: string;
}

function fromProc(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function statusOf(pid: number): { state?: string; start?: string } {
  const stat = fromProc(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { state: fields?.[0], start: fields?.[19] };
}

let self: Runner | undefined;

export function thisRunner(): Runner {
  if (self) return self;
  const boot = fromProc(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
  const container = fromProc(() => readlinkSync("/proc/self/ns/pid"));
  // A host name alone may be shared, and a /proc of another container describes other processes.
  const isSure = boot && container && fromProc(() => readlinkSync("/proc/self")) === String(process.pid);
  const machine = digestOf(isSure ? [hostname(), boot, container].join() : randomBytes(16)).slice(0, 12);
  return (self = { machine, pid: process.pid, start: statusOf(process.pid).start });
}

/** Undefined unless that is sure, as it is not for a process on another machine. */
export function isAlive(runner: Runner): boolean | undefined {
  if (runner.machine !== thisRunner().machine) return undefined;
  if (runner.pid === process.pid) return runner.start === thisRunner().start;
  try {
    process.kill(runner.pid, 0);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
  }
  const { state, start } = statusOf(runner.pid);
  if (start === undefined || runner.start === undefined) return undefined;
  return state !== "Z" && start === runner.start;
}

/** Whether a process of this machine is suspended, by a signal or a debugger. */
export function isSuspended({ machine, pid }: Runner): boolean {
  return machine === thisRunner().machine && statusOf(pid).state?.toUpperCase() === "T";
}

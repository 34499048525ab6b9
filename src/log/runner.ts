import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { digestOf } from "./chain.ts";
import { codeOf } from "./files.ts";

/** Names a process well enough to tell later whether it has died. */
export interface Runner {
  /** Equal where process ids mean the same: one host, one boot, one container. */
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
  const machine = digestOf([hostname(), boot, container].join()).slice(0, 12);
  return (self = { machine, pid: process.pid, start: statusOf(process.pid).start });
}

/** Undefined for a process on another machine. */
export function isAlive(runner: Runner): boolean | undefined {
  if (runner.machine !== thisRunner().machine) return undefined;
  try {
    process.kill(runner.pid, 0);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
  }
  const { state, start = runner.start } = statusOf(runner.pid);
  return state !== "Z" && start === runner.start;
}

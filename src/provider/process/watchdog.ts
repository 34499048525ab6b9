// Ends a provider whose pravo has died: nothing else would, and it holds credentials.
import { spawn, type ChildProcessByStdio } from "node:child_process";
import { existsSync } from "node:fs";
import type { Writable } from "node:stream";

const SHELL = "/bin/sh";

/** The first line names the process group. A second dismisses the watchdog; if the pipe closes instead, it strikes. */
const SCRIPT = 'read -r group; read -r _ || { rm -rf "$0"; [ "$group" ] && kill -s KILL -- "-$group"; }';

/** A shell beside the provider and not around it, since a shell passes on only the variables whose names it likes. */
export class Watchdog {
  readonly #shell: ChildProcessByStdio<Writable, null, null>;

  /** `directory` goes with the provider. Where there is no shell, there is no watchdog. */
  static start(directory: string): Watchdog | undefined {
    return process.platform !== "win32" && existsSync(SHELL) ? new Watchdog(directory) : undefined;
  }

  private constructor(directory: string) {
    this.#shell = spawn(SHELL, ["-c", SCRIPT, directory], {
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    this.#shell.on("error", () => {}).stdin.on("error", () => {});
  }

  watch(group: number): void {
    this.#shell.stdin.write(`${group}\n`);
  }

  /** Ends all that is left of the process group. */
  strike(): void {
    this.#shell.stdin.end();
  }

  dismiss(): void {
    this.#shell.stdin.end("\n");
  }
}

import { spawn, type ChildProcess } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Writable, type Readable } from "node:stream";
import type { PluginOptions } from "../plugin.ts";
import { isHandshake, MAGIC_COOKIE } from "./handshake.ts";
import { LastWords } from "./last-words.ts";

const SHELL = "/bin/sh";

/**
 * Leaves a watchdog in the provider's process group and becomes the provider, so no moment is unguarded. The
 * watchdog waits on a pipe from pravo. A line dismisses it; if the pipe just closes, pravo is dead.
 */
const GUARDED_START = `
(read -r _ <&3 || { rm -rf "$PLUGIN_UNIX_SOCKET_DIR"; kill -s KILL 0; }) >/dev/null 2>&1 &
exec "$0" 3<&-`;

/** A socket's whole path must fit in about 104 bytes. */
const LONGEST_TEMPORARY_PATH = 60;

/** A provider's own children may hold its pipes open long after it has gone. */
const OUTPUT_GRACE_MS = 250;

/** A provider's process, which cannot outlive this one. */
export class Child {
  readonly lastWords = new LastWords();
  /** The line in which it says where it listens. Never settles if there is none. */
  readonly handshake: Promise<string>;
  /** How it ended, such as `exit status 2`, once its output has been read. */
  readonly ended: Promise<string>;
  readonly #process: ChildProcess;
  readonly #isGuarded = process.platform !== "win32" && existsSync(SHELL);

  constructor(path: string, clientCertificate: string, { cwd, env = process.env, log }: PluginOptions) {
    const isRoomy = process.platform === "win32" || Buffer.byteLength(tmpdir()) <= LONGEST_TEMPORARY_PATH;
    const sockets = mkdtempSync(join(isRoomy ? tmpdir() : "/tmp", "pravo-"));
    const [command, args] = this.#isGuarded ? [SHELL, ["-c", GUARDED_START, path]] : [path, []];
    this.#process = spawn(command, args, {
      cwd,
      env: {
        // Providers otherwise log every call in full, which more than doubles their work.
        TF_LOG_SDK: "off",
        ...env,
        PRAVO_STATE_KEY: undefined,
        PRAVO_STATE_KEY_COMMAND: undefined,
        PRAVO_STATE_NEW_KEY: undefined,
        PRAVO_STATE_NEW_KEY_COMMAND: undefined,
        TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
        PLUGIN_PROTOCOL_VERSIONS: "5,6",
        PLUGIN_CLIENT_CERT: clientCertificate,
        PLUGIN_UNIX_SOCKET_DIR: sockets,
      },
      // Out of reach of Ctrl-C, which would kill the provider's own children mid-call.
      detached: this.#isGuarded,
      stdio: ["ignore", "pipe", "pipe", this.#isGuarded ? "pipe" : "ignore"],
    });
    const hear = (line: string): void => {
      this.lastWords.hear(line);
      log?.(line);
    };
    // A provider whose output nobody reads soon blocks.
    eachLine(this.#process.stderr, hear);
    this.handshake = new Promise((resolve) => {
      eachLine(this.#process.stdout, (line) => (isHandshake(line) ? resolve(line) : hear(line)));
    });
    this.ended = this.#awaitEnd().finally(() => rmSync(sockets, { recursive: true, force: true }));
  }

  /** Ends it, and whatever it started, at once. */
  async kill(): Promise<void> {
    if (this.#isGuarded) this.#watchdog?.destroy();
    this.#process.kill("SIGKILL");
    await this.ended;
  }

  get #watchdog(): Writable | undefined {
    const pipe = this.#process.stdio[3];
    return pipe instanceof Writable ? pipe : undefined;
  }

  async #awaitEnd(): Promise<string> {
    const child = this.#process;
    const drained = new Promise((resolve) => child.once("close", resolve));
    this.#watchdog?.on("error", () => {});
    const ending = await new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.once("exit", (code, signal) => resolve(signal ? `killed by ${signal}` : `exit status ${code}`));
    });
    // After an orderly end, what the provider left running is meant to run. After any other, it is not.
    this.#watchdog?.end(child.exitCode === 0 ? "\n" : "");
    await within(OUTPUT_GRACE_MS, drained);
    for (const pipe of child.stdio) pipe?.destroy();
    return ending;
  }
}

function eachLine(input: Readable | null, take: (line: string) => void): void {
  if (input) createInterface({ input, crlfDelay: Infinity }).on("line", take);
}

/** What the promise gives, or undefined if that takes too long. */
export function within<Result>(milliseconds: number, promise: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

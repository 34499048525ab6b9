import { spawn, type ChildProcess } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { getSystemErrorMap } from "node:util";
import type { PluginOptions } from "../plugin.ts";
import { isHandshake, MAGIC_COOKIE } from "./handshake.ts";
import { LastWords } from "./last-words.ts";
import { Watchdog } from "./watchdog.ts";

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
  readonly #watchdog: Watchdog | undefined;

  constructor(path: string, clientCertificate: string, { cwd, env = process.env, log }: PluginOptions) {
    const isRoomy = process.platform === "win32" || Buffer.byteLength(tmpdir()) <= LONGEST_TEMPORARY_PATH;
    const sockets = mkdtempSync(join(isRoomy ? tmpdir() : "/tmp", "pravo-"));
    this.#watchdog = Watchdog.start(sockets);
    try {
      this.#process = spawn(path, {
        cwd,
        env: environmentOf(env, clientCertificate, sockets),
        // Out of reach of Ctrl-C, which would kill the provider's own children mid-call.
        detached: process.platform !== "win32",
        stdio: ["ignore", "pipe", "pipe"],
      });
    } catch (error) {
      this.#watchdog?.strike();
      throw error;
    }
    if (this.#process.pid !== undefined) this.#watchdog?.watch(this.#process.pid);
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
    this.#watchdog?.strike();
    this.#process.kill("SIGKILL");
    await this.ended;
  }

  async #awaitEnd(): Promise<string> {
    const child = this.#process;
    const drained = new Promise((resolve) => child.once("close", resolve));
    const ending = await new Promise<string>((resolve) => {
      child.on("error", ({ errno = 0, message }: NodeJS.ErrnoException) =>
        resolve(getSystemErrorMap().get(errno)?.[1] ?? message),
      );
      child.once("exit", (code, signal) => resolve(signal ? `killed by ${signal}` : `exit status ${code}`));
    });
    // After an orderly end, what the provider left running is meant to run. After any other, it is not.
    if (child.exitCode === 0) this.#watchdog?.dismiss();
    else this.#watchdog?.strike();
    await within(OUTPUT_GRACE_MS, drained);
    for (const pipe of child.stdio) pipe?.destroy();
    return ending;
  }
}

/** All that pravo was given but the state's keys, and what the handshake needs. */
function environmentOf(
  given: NodeJS.ProcessEnv,
  clientCertificate: string,
  sockets: string,
): NodeJS.ProcessEnv {
  return {
    // Providers otherwise log every call in full, which more than doubles their work.
    TF_LOG_SDK: "off",
    ...given,
    PRAVO_STATE_KEY: undefined,
    PRAVO_STATE_KEY_COMMAND: undefined,
    PRAVO_STATE_NEW_KEY: undefined,
    PRAVO_STATE_NEW_KEY_COMMAND: undefined,
    TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: "5,6",
    PLUGIN_CLIENT_CERT: clientCertificate,
    PLUGIN_UNIX_SOCKET_DIR: sockets,
  };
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

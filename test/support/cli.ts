// Runs the built command in scratch directories, as a user would.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** The package checks point this at an installed pravo. */
export const PRAVO = process.env.PRAVO_UNDER_TEST || join(import.meta.dirname, "../../bin/pravo.js");

/** Contents by path. Null removes a file or directory. */
export type Files = Record<string, string | Uint8Array | null>;

export interface RunOptions {
  /** Piped to standard input. */
  input?: string;
  /** Added to the root's environment. Undefined removes a variable. */
  env?: Record<string, string | undefined>;
}

export interface Result {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order in which they arrived. */
  output: string;
}

/** A string is split at spaces; pass a list where an argument holds one. */
export type Argv = string | readonly string[];

/** A command that is still running. */
export class Running {
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<Result>;
  readonly #seen = { stdout: "", stderr: "", output: "" };
  readonly #watchers = new Set<() => void>();

  constructor(child: ChildProcessWithoutNullStreams) {
    this.child = child;
    // A command may end without reading its input.
    child.stdin.on("error", () => {});
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        this.#seen[name] += text;
        this.#seen.output += text;
        for (const watcher of this.#watchers) watcher();
      });
    }
    this.done = new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code) => resolve({ code, ...this.#seen }));
    });
  }

  get output(): string {
    return this.#seen.output;
  }

  /** Resolves once either stream has shown this; rejects if the command ends first. */
  waitFor(expected: string | RegExp): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (typeof expected === "string" ? this.output.includes(expected) : expected.test(this.output))
          resolve();
      };
      this.#watchers.add(check);
      check();
      this.done.then(
        () => reject(new Error(`pravo ended without printing ${expected}:\n${this.output}`)),
        reject,
      );
    });
  }

  type(text: string): void {
    this.child.stdin.write(text);
  }

  /** Ends its input and waits for it. */
  finish(): Promise<Result> {
    this.child.stdin.end();
    return this.done;
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name);
  }
}

/** A root in a directory of its own, with a home beside it. */
export class Scratch {
  readonly #base = realpathSync(mkdtempSync(join(tmpdir(), "pravo-test-")));
  readonly #running: Running[] = [];
  readonly dir = join(this.#base, "root");
  /** Inherits only PATH. A plugin directory forbids every download, so no run reaches a registry. */
  readonly env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    TZ: "UTC",
    HOME: join(this.#base, "home"),
    PRAVO_HOME: join(this.#base, "home", ".pravo"),
    PRAVO_PLUGIN_DIR: join(this.#base, "home"),
  };

  constructor(files: Files = {}, env: RunOptions["env"] = {}) {
    mkdirSync(this.dir);
    mkdirSync(join(this.#base, "home"));
    Object.assign(this.env, env);
    this.write(files);
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) rmSync(this.path(name), { recursive: true });
      else {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), content);
      }
    }
  }

  /** Replaces the first occurrence, which must exist. */
  edit(name: string, old: string, replacement: string): void {
    const text = this.read(name);
    if (!text.includes(old)) throw new Error(`${name} does not hold ${old}`);
    this.write({ [name]: text.replace(old, () => replacement) });
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  exists(name: string): boolean {
    return existsSync(this.path(name));
  }

  /** Leaves standard input open. */
  start(argv: Argv, options?: RunOptions): Running {
    const words = typeof argv === "string" ? argv.split(" ").filter(Boolean) : argv;
    return this.#spawn(process.execPath, [PRAVO, ...words], options);
  }

  run(argv: Argv, options?: RunOptions): Promise<Result> {
    return this.start(argv, options).finish();
  }

  shell(script: string, options?: RunOptions): Promise<Result> {
    return this.#spawn("sh", ["-c", script], options).finish();
  }

  #spawn(program: string, words: readonly string[], { input, env }: RunOptions = {}): Running {
    const running = new Running(spawn(program, words, { cwd: this.dir, env: { ...this.env, ...env } }));
    this.#running.push(running);
    if (input !== undefined) running.type(input);
    return running;
  }

  /** The standard output of a command that must succeed. */
  async ok(argv: Argv, options?: RunOptions): Promise<string> {
    const { code, stdout, output } = await this.run(argv, options);
    if (code !== 0) throw new Error(`pravo ${[argv].flat().join(" ")} exited with ${code}:\n${output}`);
    return stdout;
  }

  /** What a command that must succeed prints with `--json`, parsed. */
  async json(argv: Argv, options?: RunOptions) {
    return JSON.parse(
      await this.ok(typeof argv === "string" ? `${argv} --json` : [...argv, "--json"], options),
    );
  }

  async dispose(): Promise<void> {
    for (const running of this.#running) running.signal("SIGKILL");
    await Promise.allSettled(this.#running.map(({ done }) => done));
    rmSync(this.#base, { recursive: true, force: true });
  }
}

/** A root that lasts for the current test. To share one between tests, construct and dispose of a `Scratch`. */
export function scratch(files?: Files, env?: RunOptions["env"]): Scratch {
  const root = new Scratch(files, env);
  onTestFinished(() => root.dispose());
  return root;
}

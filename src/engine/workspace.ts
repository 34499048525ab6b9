import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { PravoError } from "../model/diagnostic.ts";
import { remembered } from "../model/memo.ts";
import type { Sources } from "../model/sources.ts";
import type { createPlugin } from "../provider/plugins.ts";
import type { LoadedRoot } from "../spec/root.ts";
import type { StateLocation } from "../spec/specification.ts";
import type { OpenedState, openState } from "../state/open.ts";
import type { RootOptions } from "./options.ts";

/** What to evaluate in place of the working files and the caller's tags. */
export interface Substitution {
  readonly tags: ReadonlyMap<string, string>;
  readonly switches: readonly string[] | undefined;
  readonly variables: Sources["variables"];
  readonly recorded?: Sources;
}

/** What a simulation puts in place of the real state and providers. */
export interface StandIns {
  readonly openState?: typeof openState;
  readonly createPlugin?: typeof createPlugin;
}

/** A root's directory, specification and state, each opened on first need. */
export class Workspace {
  readonly options: RootOptions;
  /** Absolute. */
  readonly root: string;
  readonly env: NonNullable<RootOptions["env"]>;
  readonly home: string;
  readonly standIns: StandIns;
  #loaded: Promise<LoadedRoot> | undefined;
  readonly #states = new Map<string, Promise<OpenedState>>();

  constructor(options: RootOptions, standIns: StandIns = {}) {
    this.options = options;
    this.standIns = standIns;
    this.root = resolve(options.directory ?? ".");
    this.env = options.env ?? process.env;
    this.home = resolve(this.env.PRAVO_HOME || join(this.env.HOME || homedir(), ".pravo"));
  }

  /** The working files, read once. */
  loaded(): Promise<LoadedRoot> {
    return (this.#loaded ??= this.load());
  }

  async load(substitution?: Substitution): Promise<LoadedRoot> {
    const { loadRoot } = await import("../spec/root.ts");
    const { tags = new Map(), switches, injectVariables = false } = this.options;
    return loadRoot(this.root, { tags, switches, injectVariables, env: this.env, ...substitution });
  }

  /** A command that only reads may fall back on the state last written, when the specification cannot say. */
  async state(access: "read" | "write", loaded?: LoadedRoot): Promise<OpenedState> {
    const { stateDirectory } = this.options;
    if (stateDirectory !== undefined)
      return this.open({ backend: "local", path: resolve(this.root, stateDirectory) });
    let location: StateLocation;
    try {
      location = (await (loaded ?? (await this.loaded())).settings()).state;
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      if (access === "read") return this.lastUsedState(error);
      const path = loaded ? undefined : await this.#lastUsed();
      if (path === undefined) throw error;
      const way = `To do without the specification, name the state: the one last used is --state ${relative(this.root, path)}`;
      throw new PravoError(error.kind, error.message, { hint: error.hint ? `${error.hint}\n${way}` : way });
    }
    if (access === "write" && location.backend === "local") await this.#rememberUse(location.path);
    return this.open(location);
  }

  /** Throws `failure`, the reason why the specification cannot say, if no state has been used here. */
  async lastUsedState(failure: PravoError): Promise<OpenedState> {
    const path = await this.#lastUsed();
    if (path === undefined) throw failure;
    this.options.onWarning?.(`the specification does not evaluate, so this is the state last used: ${path}`);
    return this.open({ backend: "local", path });
  }

  open(location: StateLocation): Promise<OpenedState> {
    return remembered(this.#states, JSON.stringify(location), async () => {
      if (location.backend === "s3") {
        throw new PravoError("failure", "a state in a bucket is not supported yet", {
          hint: 'Keep the state in a directory: $settings: state: path: "pravo.state".',
        });
      }
      const open = this.standIns.openState ?? (await import("../state/open.ts")).openState;
      return open(location, { env: this.env });
    });
  }

  async close(): Promise<void> {
    const states = await Promise.allSettled(this.#states.values());
    this.#states.clear();
    for (const state of states) if (state.status === "fulfilled") await state.value.close();
  }

  get #lastUsedFile(): string {
    return join(this.home, "roots", createHash("sha256").update(this.root).digest("hex").slice(0, 32));
  }

  #lastUsed(): Promise<string | undefined> {
    return readFile(this.#lastUsedFile, "utf8").catch(() => undefined);
  }

  async #rememberUse(path: string): Promise<void> {
    if ((await this.#lastUsed()) === path) return;
    try {
      await mkdir(dirname(this.#lastUsedFile), { recursive: true });
      await writeFile(this.#lastUsedFile, path);
    } catch {
      // Only a convenience, so a read-only home must not stop an apply.
      this.options.log?.(`could not note the state's location in ${this.home}`);
    }
  }
}

import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { parseFields } from "../log/files.ts";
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
      const last = loaded ? undefined : await this.#lastUsed();
      if (last?.backend !== "local") throw error;
      const way = `To do without the specification, name the state: the one last used is --state ${relative(this.root, last.path)}`;
      throw new PravoError(error.kind, error.message, { hint: error.hint ? `${error.hint}\n${way}` : way });
    }
    if (access === "write") await this.#rememberUse(location);
    return this.open(location);
  }

  /** Throws `failure`, the reason why the specification cannot say, if no state has been used here. */
  async lastUsedState(failure: PravoError): Promise<OpenedState> {
    const location = await this.#lastUsed();
    if (!location) throw failure;
    const name = (await import("../spec/settings.ts")).identityOf(location);
    this.options.onWarning?.(`the specification does not evaluate, so this is the state last used: ${name}`);
    return this.open(location);
  }

  /** `setting` is what messages call the struct that gave the location. */
  open(location: StateLocation, setting = "$settings.state"): Promise<OpenedState> {
    return remembered(this.#states, JSON.stringify(location), async () => {
      const { env, home } = this;
      if (location.backend === "local") {
        const open = this.standIns.openState ?? (await import("../state/open.ts")).openState;
        return open(location, { env });
      }
      const { openBucketState } = await import("../state/bucket-store.ts");
      const { identityOf } = await import("../spec/settings.ts");
      const { onWarning } = this.options;
      return openBucketState(location, { env, home, setting, name: identityOf(location), onWarning });
    });
  }

  async close(): Promise<void> {
    const states = await Promise.allSettled(this.#states.values());
    this.#states.clear();
    for (const state of states) if (state.status === "fulfilled") await state.value.close();
  }

  /** A file for what this machine remembers about the root. */
  noteFile(topic: "last" | "states"): string {
    return join(
      this.home,
      "roots",
      `${createHash("sha256").update(this.root).digest("hex").slice(0, 32)}.${topic}`,
    );
  }

  async #lastUsed(): Promise<StateLocation | undefined> {
    const text = await readFile(this.noteFile("last"), "utf8").catch(() => "");
    return parseFields(text) as StateLocation | undefined;
  }

  async #rememberUse(location: StateLocation): Promise<void> {
    // Credentials are never noted, and a state that needs them is of no use without.
    const text =
      location.backend === "s3" && location.accessKey !== undefined ? "" : JSON.stringify(location);
    if (JSON.stringify(await this.#lastUsed()) === text) return;
    try {
      await mkdir(dirname(this.noteFile("last")), { recursive: true });
      await writeFile(this.noteFile("last"), text);
    } catch {
      // Only a convenience, so a read-only home must not stop an apply.
      this.options.log?.(`could not note the state's location in ${this.home}`);
    }
  }
}

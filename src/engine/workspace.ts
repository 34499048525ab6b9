import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { PravoError } from "../model/diagnostic.ts";
import { remembered } from "../model/memo.ts";
import type { Sources } from "../model/sources.ts";
import { timed } from "../model/timing.ts";
import type { createPlugin } from "../provider/plugins.ts";
import type { LoadedRoot } from "../spec/root.ts";
import type { StateLocation } from "../spec/specification.ts";
import type { OpenedState, openState } from "../state/open.ts";
import type { StateChange } from "../state/store.ts";
import type { RootOptions } from "./options.ts";
import { StateNotes } from "./state-notes.ts";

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
  readonly notes: StateNotes;
  #loaded: Promise<LoadedRoot> | undefined;
  readonly #states = new Map<string, Promise<OpenedState>>();

  constructor(options: RootOptions, standIns: StandIns = {}) {
    this.options = options;
    this.standIns = standIns;
    this.root = resolve(options.directory ?? ".");
    this.env = options.env ?? process.env;
    this.home = resolve(this.env.PRAVO_HOME || join(this.env.HOME || homedir(), ".pravo"));
    this.notes = new StateNotes(this.home, this.root, options.log);
  }

  /** The same root under other inputs. */
  with(inputs: Pick<RootOptions, "tags" | "switches" | "env">): Workspace {
    return new Workspace({ ...this.options, ...inputs, directory: this.root }, this.standIns);
  }

  /** The working files, read once. */
  loaded(): Promise<LoadedRoot> {
    return (this.#loaded ??= this.load());
  }

  async load(substitution?: Substitution): Promise<LoadedRoot> {
    const { loadRoot } = await import("../spec/root.ts");
    const { tags = new Map(), switches, injectVariables = false } = this.options;
    const statesOf = (directory: string): string[] =>
      new StateNotes(this.home, directory, undefined).localStates();
    return timed(this.options.log, "loading the specification", () =>
      loadRoot(this.root, { tags, switches, injectVariables, env: this.env, statesOf, ...substitution }),
    );
  }

  async stateLocation(loaded?: LoadedRoot): Promise<StateLocation> {
    const { stateDirectory } = this.options;
    if (stateDirectory !== undefined) return { backend: "local", path: resolve(this.root, stateDirectory) };
    return (await (loaded ?? (await this.loaded())).settings()).state;
  }

  /**
   * `read` may fall back on the state last chosen, when the specification cannot say. `write` first seals the
   * state, or refuses it, where its values must not be in clear. `maintain` is for what mends that, such as `seal`.
   * `rescue` is `write` for going back, which needs no working files: it falls back on a bucket, since `--state` cannot name one.
   */
  async state(access: "read" | "write" | "maintain" | "rescue", loaded?: LoadedRoot): Promise<OpenedState> {
    let location: StateLocation;
    try {
      location = await this.stateLocation(loaded);
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      if (access === "read") return this.lastUsedState(error);
      const last = loaded ? undefined : (await import("./state-choice.ts")).lastChosen(this);
      if (last && last.backend !== "local" && access === "rescue")
        return this.#writable(await this.lastUsedState(error));
      if (last?.backend !== "local") throw error;
      const way = `To do without the specification, name the state: the one last used is --state ${relative(this.root, last.path)}`;
      throw new PravoError(error.kind, error.message, { hint: error.hint ? `${error.hint}\n${way}` : way });
    }
    const store = await this.open(location);
    return access === "write" || access === "rescue" ? this.#writable(store) : store;
  }

  async #writable(store: OpenedState): Promise<OpenedState> {
    if ((await store.prepareToWrite()) === "sealed")
      this.options.onWarning?.(
        "a key is set and the state held only plans, so it has been sealed with that key",
      );
    return store;
  }

  /** Throws `failure`, the reason why the specification cannot say, if these inputs have chosen no state here. */
  async lastUsedState(failure: PravoError, lineage?: string): Promise<OpenedState> {
    const location = (await import("./state-choice.ts")).lastChosen(this, lineage);
    if (!location) throw failure;
    const name = (await import("../spec/settings.ts")).identityOf(location);
    this.options.onWarning?.(`the specification does not evaluate, so this is the state last used: ${name}`);
    return this.open(location);
  }

  /** `setting` is what messages call the struct that gave the location. */
  open(location: StateLocation, setting = "$settings.state"): Promise<OpenedState> {
    return remembered(this.#states, JSON.stringify(location), () =>
      timed(this.options.log, "opening the state", () => this.#open(location, setting)),
    );
  }

  async close(): Promise<void> {
    const states = await Promise.allSettled(this.#states.values());
    this.#states.clear();
    for (const state of states) if (state.status === "fulfilled") await state.value.close();
  }

  async #open(location: StateLocation, setting: string): Promise<OpenedState> {
    const { env, home } = this;
    const onChange = async (change: StateChange): Promise<void> =>
      (await import("./state-guard.ts")).noteChange(this, location, change);
    const common = { env, seal: location.seal, onChange };
    if (location.backend === "local") {
      const open = this.standIns.openState ?? (await import("../state/open.ts")).openState;
      return open(location, common);
    }
    const { openBucketState } = await import("../state/bucket-store.ts");
    const { identityOf } = await import("../spec/settings.ts");
    const { onWarning } = this.options;
    return openBucketState(location, { ...common, home, setting, name: identityOf(location), onWarning });
  }
}

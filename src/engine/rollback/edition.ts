// The sources of one earlier apply, loaded so that they can be evaluated again.
import type { Address } from "../../model/address.ts";
import { unlessRefused } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import type { Sources } from "../../model/sources.ts";
import { installProviders } from "../../provider/install/install.ts";
import { ensureModule, writeProviderPackage } from "../../spec/generate/packages.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { Move, Point } from "../../state/history.ts";
import type { OpenedState } from "../../state/open.ts";
import type { Timeline } from "../../state/timelines.ts";
import type { State } from "../../state/store.ts";
import { requirementsOf } from "../operations/init.ts";
import { installedProviders, pluginFor } from "../operations/plugins.ts";
import type { Workspace } from "../workspace.ts";
import { InputSearch, type InputOptions } from "./inputs.ts";
import type { Scope } from "./scope.ts";

export interface Edition {
  /** Its `ApplyBegun`. */
  readonly apply: Point;
  readonly sources: Sources;
  readonly loaded: LoadedRoot;
  /** The state that the apply left. */
  readonly state: State;
  /** What the inputs that it recorded by name only, with today's values, give another result for. */
  readonly mismatched: ReadonlySet<Address>;
}

/** Loads each apply's sources once. */
export class Editions {
  readonly #workspace: Workspace;
  readonly #store: OpenedState;
  readonly #options: InputOptions;
  readonly #loaded = new Map<Point, Promise<Edition>>();

  constructor(workspace: Workspace, store: OpenedState, options: InputOptions) {
    this.#workspace = workspace;
    this.#store = store;
    this.#options = options;
  }

  /** Inputs that were recorded by name only are checked on the places that are `relevant`. With none, today's are taken. */
  load(
    apply: Point,
    relevant?: (then: State) => (address: Address, then: State) => boolean,
  ): Promise<Edition> {
    return remembered(this.#loaded, apply, async () => {
      const [workspace, store] = [this.#workspace, this.#store];
      const applied = await store.sourcesOf(apply);
      const then = await store.stateAt(applied.end);
      // As with `prevent_destroy`, going back does not unmask a variable that is sensitive now.
      const sources = { ...applied.sources, marked: (await store.appliedSources())?.sources.marked };
      await provideDropped(workspace, sources.providers);
      const search = new InputSearch(workspace, store, { sources, state: then }, this.#options);
      const isRelevant = relevant?.(then);
      const found = await (isRelevant
        ? search.checked((address) => isRelevant(address, then))
        : search.unchecked());
      await installedProviders(workspace, await found.loaded.requirements());
      return { apply, sources, state: then, ...found };
    });
  }
}

/** In a fresh checkout, `init` has left out the providers that the specification no longer imports. */
async function provideDropped(workspace: Workspace, then: Sources["providers"]): Promise<void> {
  const { root, home, env } = workspace;
  const imported = await unlessRefused(requirementsOf(workspace));
  if (!imported) return;
  for (const [source, version] of then) {
    if (version === "dev" || imported.some((each) => each.source === source)) continue;
    for (const installed of await installProviders([{ source }], { root, home, env })) {
      const schema = await pluginFor(workspace, installed).schema();
      await writeProviderPackage((await ensureModule(root)).moduleRoot, { ...installed, schema });
    }
  }
}

/** The resource behind each address of the state that an apply left. `moves` are oldest first. */
export function timelinesOf(then: State, scope: Scope, moves: readonly Move[]): Map<Address, Timeline> {
  const { point, head } = scope.past;
  const isEarlier = then.seq <= point;
  const managed = [...then.records.values()]
    .filter(({ mode }) => mode === "managed")
    .map(({ address }) => address);
  const origins = new Map(managed.map((address) => [address, address]));
  for (const { from, to, seq } of moves) {
    if (seq <= then.seq || seq > (isEarlier ? point : head)) continue;
    const origin = origins.get(from);
    origins.delete(from);
    if (origin === undefined) origins.delete(to);
    else origins.set(to, origin);
  }
  const at = (address: Address): Timeline | undefined =>
    isEarlier ? scope.atThen(address) : scope.atNow(address);
  const timelines = new Map<Address, Timeline>();
  for (const [address, origin] of origins) {
    // A rollback makes a resource that was renamed and destroyed anew under its first name.
    const timeline = at(address) ?? (origins.has(origin) ? undefined : at(origin));
    if (timeline) timelines.set(origin, timeline);
  }
  return timelines;
}

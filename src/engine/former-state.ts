// Finds the states whose records a root would leave behind if it planned against the one that it names now.
import { existsSync } from "node:fs";
import { topLevel } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { readLockedStates } from "../provider/install/lock-file.ts";
import { defaultSettings } from "../spec/settings.ts";
import type { StateLocation } from "../spec/specification.ts";
import type { OpenedState } from "../state/open.ts";
import type { State } from "../state/store.ts";
import {
  isSameChoice,
  isSamePlace,
  keyOf,
  locationsFor,
  locationWithoutOtherTags,
  plainChoice,
  presentUse,
  useOf,
} from "./state-choice.ts";
import type { Choice, Use } from "./state-notes.ts";
import type { Workspace } from "./workspace.ts";

/** As much of a state as tells whether it can stand for another. */
export interface Standing {
  readonly lineage: string | undefined;
  readonly seq: number;
  readonly hasRecords: boolean;
}

export interface Former extends Use {
  /** It is known from the lock file, and not from this machine's notes. */
  readonly isLocked?: boolean;
}

/** A state with records that the present one does not continue. */
export interface Obstacle {
  readonly former: Former;
  /** The number of its records, or why they cannot be counted. */
  readonly records: number | "gone" | "unreadable";
  /** It has the present state's history, and changes that came later. */
  readonly isAhead?: true;
}

/** Data sources do not count: they leave nothing behind. */
function countRecords({ records, deposed, doubts }: State): number {
  const unrecorded = [...deposed.keys(), ...doubts.keys()].filter((address) => !records.has(address));
  return [...records.values()].filter(({ mode }) => mode === "managed").length + new Set(unrecorded).size;
}

export function standingOf(state: State): Standing {
  return { lineage: state.lineage, seq: state.seq, hasRecords: countRecords(state) > 0 };
}

/** The states that a root is known to have used, set against the present one. */
export class FormerStates {
  /** The present state, with what is noted about it. */
  readonly use: Use;
  /** The least recent first. */
  readonly all: readonly Former[];
  readonly #workspace: Workspace;
  readonly #location: StateLocation;
  readonly #present: Standing;

  private constructor(
    workspace: Workspace,
    location: StateLocation,
    present: Standing,
    use: Use,
    all: Former[],
  ) {
    this.#workspace = workspace;
    this.#location = location;
    this.#present = present;
    this.use = use;
    this.all = all;
  }

  static async of(workspace: Workspace, present: Standing): Promise<FormerStates> {
    const [location, chosen] = [await workspace.stateLocation(), await presentUse(workspace)];
    const noted = workspace.notes.uses();
    const all = chosen.choice
      ? [...(await locked(workspace, location)), ...leftInRoot(workspace, noted), ...noted]
      : noted;
    const use = { ...noted.find((each) => isSamePlace(each, chosen)), ...chosen };
    return new FormerStates(workspace, location, present, use, all);
  }

  /** First those that the same inputs chose, which are the ones to move here; then the most recent first. */
  async obstacles(): Promise<Obstacle[]> {
    const { use, all } = this;
    const ahead = await this.#copyAhead();
    if (ahead) return [ahead];
    const isTeamsChoice = all.some(
      (each) =>
        each.isLocked &&
        isSameChoice(each.choice, use.choice) &&
        each.held?.lineage === this.#present.lineage,
    );
    if (isTeamsChoice && this.#present.hasRecords) return [];
    const obstacles: Obstacle[] = [];
    for (const former of all.toReversed()) {
      if (await this.#isSettled(former)) continue;
      const records = isSamePlace(former, use) ? former.held && "gone" : await this.#recordsLeft(former);
      if (records) obstacles.push({ former, records });
    }
    const rank = ({ former }: Obstacle): number => (isSameChoice(former.choice, use.choice) ? 0 : 1);
    return obstacles.sort((a, b) => rank(a) - rank(b));
  }

  /** A move leaves its source behind, which an old branch or `rollback --write` may name again. */
  async #copyAhead(): Promise<Obstacle | undefined> {
    const { use, all } = this;
    const { lineage = "", hasRecords } = this.#present;
    if (!hasRecords || use.replaces?.includes(lineage)) return undefined;
    // A copy that was used before the present one has been compared with it already.
    const since = all.slice(all.findLastIndex((each) => isSamePlace(each, use)) + 1);
    const copies = since.filter(
      (each) => each.held?.lineage === lineage && isSameChoice(each.choice, use.choice),
    );
    for (const former of copies) {
      const state = await this.#read(former);
      if (state?.lineage !== lineage) continue;
      const [change] =
        (await (await this.#open(former))?.transactions({ address: topLevel, limit: 1 })) ?? [];
      if (change && !(await (await this.#workspace.open(this.#location)).transaction(change.id)))
        return { former, records: countRecords(state), isAhead: true };
    }
    return undefined;
  }

  /** Whether the present state continues it, or one of the two has been taken in place of the other. */
  async #isSettled(former: Former): Promise<boolean> {
    const { lineage = "", hasRecords } = this.#present;
    if (former.held && this.#continues(former.held)) return true;
    if (hasRecords && former.replaces?.includes(lineage)) return true;
    // `--new-state` counts from the first change that is recorded, so a plan or a declined apply decides nothing.
    if (!this.use.replaces?.includes(keyOf(former))) return false;
    return !(await (await this.#workspace.open(this.#location)).holdsOnlyPlans());
  }

  /** An earlier copy, from before there were records, does not continue a history. */
  #continues(earlier: Pick<Standing, "lineage" | "seq">): boolean {
    const { lineage, seq, hasRecords } = this.#present;
    return lineage === earlier.lineage && (hasRecords || seq >= earlier.seq);
  }

  /** What a state in another place has that no run would reach any more. */
  async #recordsLeft(former: Former): Promise<Obstacle["records"]> {
    const { choice, text, held } = this.use;
    // With the files as they were, the inputs that chose it then still do.
    if (!choice || !former.choice || former.text === text) return 0;
    const later = this.all.slice(this.all.indexOf(former) + 1).filter((each) => each.choice && each.held);
    const replacesIt = (each: Use): boolean =>
      isSameChoice(each.choice, former.choice) && each.replaces?.includes(keyOf(former)) === true;
    if (later.some(replacesIt)) return 0;
    if (isSameChoice(former.choice, choice)) {
      const location = await locationWithoutOtherTags(this.#workspace, choice);
      if (location && isSamePlace({ location }, former)) return 0;
    } else {
      const isInUse = held && this.#continues(held);
      if (isInUse || (await this.#isReachable(former, former.choice, choice, later))) return 0;
    }
    const state = await this.#read(former);
    if (!state) return "unreadable";
    if (former.held && former.held.lineage !== state.lineage) return "gone";
    return this.#continues(state) ? 0 : countRecords(state);
  }

  /** Whether other inputs lead to it, or to a place that its history has been moved to. */
  async #isReachable(
    former: Former,
    earlier: Choice,
    present: Choice,
    later: readonly Use[],
  ): Promise<boolean> {
    const places = await locationsFor(this.#workspace, earlier, present);
    if (places.some((location) => isSamePlace({ location }, former))) return true;
    const lineage = former.held?.lineage ?? (await this.#read(former))?.lineage;
    if (lineage === undefined) return false;
    if (later.some(({ held }) => held?.lineage === lineage)) return true;
    for (const place of places) {
      const store = await this.#workspace.open(place);
      if ((await unlessUnreadable(store.reached()))?.lineage === lineage) return true;
    }
    return false;
  }

  /** Undefined if it cannot be read. */
  async #read(former: Former): Promise<State | undefined> {
    const store = await this.#open(former);
    return store && unlessUnreadable(store.current());
  }

  /** Keys are not noted, and today's are only shown to the store they are for. */
  async #open({ location: place, hadKeys }: Former): Promise<OpenedState | undefined> {
    const today = this.#location;
    if (hadKeys && place.backend === "s3") {
      if (today.backend !== "s3" || today.endpoint !== place.endpoint) return undefined;
      place = { ...place, accessKey: today.accessKey, secretKey: today.secretKey };
    }
    return this.#workspace.open(place);
  }
}

function unlessUnreadable<Result>(read: Promise<Result>): Promise<Result | undefined> {
  return read.catch((error: unknown) => (error instanceof PravoError ? undefined : Promise.reject(error)));
}

/** A lock file says where a state lies, and today's settings how to reach it, if it is in the same store. */
async function locked({ root }: Workspace, today: StateLocation): Promise<Former[]> {
  const access = today.backend === "s3" ? today : { pathStyle: false };
  return [...(await readLockedStates(root))].map(([row, { lineage, bucket, prefix, endpoint }]) => ({
    ...useOf({ ...access, backend: "s3", bucket, prefix, endpoint }),
    hadKeys: true,
    choice: plainChoice(row),
    held: { lineage, seq: 0 },
    isLocked: true,
  }));
}

/** A machine that knows nothing of the root may still find a state in its default place. */
function leftInRoot({ root }: Workspace, noted: readonly Use[]): Use[] {
  const location = defaultSettings(root).state;
  if (noted.some(({ choice }) => choice) || location.backend !== "local" || !existsSync(location.path))
    return [];
  return [
    {
      ...noted.find((each) => isSamePlace(each, { location })),
      ...useOf(location),
      choice: plainChoice(undefined),
    },
  ];
}

// Stops a root whose state has been pointed at an empty place from planning to create everything again.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { PravoError } from "../model/diagnostic.ts";
import { counted } from "../model/text.ts";
import type { LoadedRoot } from "../spec/root.ts";
import { defaultSettings, identityOf } from "../spec/settings.ts";
import type { Settings, StateLocation } from "../spec/specification.ts";
import type { State } from "../state/store.ts";
import type { Workspace } from "./workspace.ts";

/** These may choose a state by the files that they select. */
const ALWAYS_CHOOSING = ["switches", "tag:env"];

/** A state that the root has planned against on this machine, and what chose it. */
interface Use {
  /** Without credentials. */
  readonly location: StateLocation;
  readonly hadKeys: boolean;
  /** The values of the inputs that the location was made from, and of the switches. */
  readonly choice: Readonly<Record<string, string | null>>;
  /** The names of all tags that were given. */
  readonly tags: readonly string[];
  /** A digest of the root's files. */
  readonly text: string;
}

export async function requireNoFormerState(workspace: Workspace, loaded: LoadedRoot): Promise<void> {
  const file = workspace.noteFile("states");
  const noted = await readFile(file, "utf8").catch(() => "");
  const settings = await loaded.settings();
  const [uses, use] = [parseUses(noted), useOf(workspace, settings, loaded)];
  const others = uses.filter(({ location }) => identityOf(location) !== identityOf(use.location));
  const isKnown = others.length < uses.length;
  const formers = isKnown ? [] : others.filter((former) => isMovedByEdit(workspace, former, use));
  if (uses.length === 0) formers.push(...leftInRoot(workspace, use));
  if (formers.length > 0) {
    const present = await (await workspace.open(settings.state)).current();
    if (present.records.size === 0)
      for (const former of formers) await requireEmpty(workspace, former, settings.state, present, file);
  }
  const text = JSON.stringify([...others.filter((other) => !formers.includes(other)), use]);
  if (text === noted) return;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(`${file}~${process.pid}`, text);
    await rename(`${file}~${process.pid}`, file);
  } catch {
    workspace.options.log?.(`could not note the state's location in ${file}`);
  }
}

/** A machine that knows nothing of the root may still find a state in its default place, unless inputs choose one. */
function leftInRoot(workspace: Workspace, use: Use): Use[] {
  const location = defaultSettings(workspace.root).state;
  const isChosen = Object.entries(use.choice).some(
    ([input, value]) => value || !ALWAYS_CHOOSING.includes(input),
  );
  const isLeft = location.backend === "local" && existsSync(location.path);
  return isLeft && !isChosen && identityOf(location) !== identityOf(use.location)
    ? [{ ...use, location, hadKeys: false }]
    : [];
}

function parseUses(text: string): Use[] {
  try {
    const uses = JSON.parse(text) as Partial<Use>[];
    return uses.filter((use): use is Use => Boolean(use.location && use.choice && use.tags));
  } catch {
    return [];
  }
}

function useOf(workspace: Workspace, { state, stateInputs }: Settings, loaded: LoadedRoot): Use {
  const text = createHash("sha256");
  for (const [name, content] of loaded.files()) text.update(name).update(content);
  const inputs = [...ALWAYS_CHOOSING, ...stateInputs];
  return {
    location: state.backend === "s3" ? { ...state, accessKey: undefined, secretKey: undefined } : state,
    hadKeys: state.backend === "s3" && state.accessKey !== undefined,
    choice: Object.fromEntries(inputs.map((input) => [input, valueOf(workspace, input)])),
    tags: [...(workspace.options.tags?.keys() ?? [])].map((name) => `tag:${name}`).sort(),
    text: text.digest("hex"),
  };
}

function valueOf({ options, env }: Workspace, input: string): string | null {
  if (input === "switches") return (options.switches ?? []).toSorted().join();
  const name = input.slice(input.indexOf(":") + 1);
  return (input.startsWith("tag:") ? options.tags?.get(name) : env[name]) ?? null;
}

/** Whether this run's inputs would have led to the former state, so that only an edit can have moved it. */
function isMovedByEdit(workspace: Workspace, former: Use, use: Use): boolean {
  const isNewlyGiven = (tag: string): boolean => tag in use.choice && !former.tags.includes(tag);
  return (
    former.text !== use.text &&
    Object.entries(former.choice).every(([input, value]) => valueOf(workspace, input) === value) &&
    !use.tags.some(isNewlyGiven)
  );
}

async function requireEmpty(
  workspace: Workspace,
  former: Use,
  location: StateLocation,
  present: State,
  file: string,
): Promise<void> {
  const state = await readFormer(workspace, former, location);
  if (state && (state.records.size === 0 || state.lineage === present.lineage)) return;
  const holds = state ? `holds ${counted(state.records.size, "record")}` : "cannot be read";
  const move =
    former.location.backend === "local"
      ? `run "pravo state push ${former.location.path}"`
      : 'put the former setting back and run "pravo state pull DIR", then change it again and run "pravo state push DIR"';
  const occupied =
    present.lineage === undefined
      ? ""
      : " The new place has a history of its own, so name an unused one first.";
  const isInRoot = identityOf(former.location) === identityOf(defaultSettings(workspace.root).state);
  const forget = isInRoot ? `rename ${identityOf(former.location)}` : `delete ${file}`;
  throw new PravoError(
    "failure",
    `$settings.state names ${identityOf(location)}, which is empty, but this root's former state, ${identityOf(former.location)}, ${holds}`,
    { hint: `To move its history, ${move}.${occupied} To start from nothing instead, ${forget}.` },
  );
}

/** Undefined if it cannot be read. Keys are not noted, and today's are only shown to the store they are for. */
async function readFormer(
  workspace: Workspace,
  former: Use,
  location: StateLocation,
): Promise<State | undefined> {
  let place = former.location;
  if (former.hadKeys && place.backend === "s3") {
    if (location.backend !== "s3" || location.endpoint !== place.endpoint) return undefined;
    place = { ...place, accessKey: location.accessKey, secretKey: location.secretKey };
  }
  try {
    return await (await workspace.open(place)).current();
  } catch (error) {
    if (error instanceof PravoError) return undefined;
    throw error;
  }
}

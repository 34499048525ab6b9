// The tags, switches and variables by which a root chooses among states.
import { createHash } from "node:crypto";
import { unlessRefused } from "../model/diagnostic.ts";
import { ENVIRONMENT_TAG } from "../spec/environments.ts";
import { identityOf } from "../spec/settings.ts";
import type { StateLocation } from "../spec/specification.ts";
import type { Choice, Use } from "./state-notes.ts";
import type { Workspace } from "./workspace.ts";

/** These two may choose a state by the files or the row that they select, which leaves no mark on it. */
const SWITCHES = "switches";
const ROW = `tag:${ENVIRONMENT_TAG}`;

/** The choice of a run that is given nothing but this row of `$environments`, if any. */
export function plainChoice(row: string | undefined): Choice {
  return { [SWITCHES]: "", [ROW]: row ?? null };
}

export function isSameChoice(a: Choice | undefined, b: Choice | undefined): boolean {
  if (!a || !b) return false;
  return Object.keys({ ...a, ...b }).every((input) => (a[input] ?? null) === (b[input] ?? null));
}

export function isSamePlace(a: Pick<Use, "location">, b: Pick<Use, "location">): boolean {
  return identityOf(a.location) === identityOf(b.location);
}

/** What `Use.replaces` calls a state. */
export function keyOf({ held, location }: Use): string {
  return held?.lineage ?? identityOf(location);
}

export function useOf(location: StateLocation): Use {
  if (location.backend === "local") return { location, hadKeys: false };
  const hadKeys = location.accessKey !== undefined;
  return { location: { ...location, accessKey: undefined, secretKey: undefined }, hadKeys };
}

/** The state that this run uses, and what chose it. */
export async function presentUse(workspace: Workspace): Promise<Use> {
  const use = useOf(await workspace.stateLocation());
  if (workspace.options.stateDirectory !== undefined) return use;
  const loaded = await workspace.loaded();
  const given = givenChoice(workspace, (await loaded.settings()).stateInputs);
  const choice = { ...given, [ROW]: (await loaded.environment()) ?? null };
  const text = createHash("sha256");
  for (const [name, content] of loaded.files()) text.update(name).update(content);
  return { ...use, choice, text: text.digest("hex") };
}

/**
 * For when the specification cannot say: the state that the same inputs chose last, or the last of that lineage.
 * Any other could be another environment's. Keys are never noted, so one that needs them is of no use.
 */
export function lastChosen(workspace: Workspace, lineage?: string): StateLocation | undefined {
  const uses = workspace.notes.uses();
  const last =
    (lineage === undefined ? undefined : uses.findLast(({ held }) => held?.lineage === lineage)) ??
    uses.findLast(
      ({ choice }) => choice && isSameChoice(choice, givenChoice(workspace, Object.keys(choice))),
    );
  return last?.hadKeys ? undefined : last?.location;
}

/** What this run is given for these inputs, with its switches. */
function givenChoice({ options, env }: Workspace, inputs: Iterable<string>): Choice {
  const values = [...inputs].map(
    (input) =>
      [input, (isTag(input) ? options.tags?.get(nameOf(input)) : env[nameOf(input)]) ?? null] as const,
  );
  return { ...Object.fromEntries(values), [SWITCHES]: (options.switches ?? []).toSorted().join() };
}

/** The states that today's files give for an earlier choice and for the present one, in each environment. */
export async function locationsFor(
  workspace: Workspace,
  earlier: Choice,
  present: Choice,
): Promise<StateLocation[]> {
  const unset = Object.fromEntries(Object.keys(present).map((input) => [input, null]));
  const rows = await (await workspace.loaded()).environments();
  const choices = [{ ...unset, ...earlier }, present].flatMap((choice) =>
    rows.length > 0 ? rows.map((row) => ({ ...choice, [ROW]: row })) : [choice],
  );
  const distinct = choices.filter(
    (choice, index) => choices.findIndex((each) => isSameChoice(each, choice)) === index,
  );
  const locations: StateLocation[] = [];
  for (const choice of distinct) {
    const location = await unlessRefused(choosing(workspace, choice).stateLocation());
    if (location) locations.push(location);
  }
  return locations;
}

/** A tag that turns a setting off leaves no mark on the state that is left, and yet has chosen it. */
export async function locationWithoutOtherTags(
  workspace: Workspace,
  choice: Choice,
): Promise<StateLocation | undefined> {
  const unset = [...(workspace.options.tags?.keys() ?? [])].map((name) => [`tag:${name}`, null] as const);
  return unlessRefused(choosing(workspace, { ...Object.fromEntries(unset), ...choice }).stateLocation());
}

function choosing(workspace: Workspace, choice: Choice): Workspace {
  const [tags, env] = [new Map(workspace.options.tags), { ...workspace.env }];
  for (const [input, value] of Object.entries(choice)) {
    if (input === SWITCHES) continue;
    if (!isTag(input)) env[nameOf(input)] = value ?? undefined;
    else if (value === null) tags.delete(nameOf(input));
    else tags.set(nameOf(input), value);
  }
  return workspace.with({ tags, env, switches: choice[SWITCHES]?.split(",").filter(Boolean) });
}

function isTag(input: string): boolean {
  return input.startsWith("tag:");
}

function nameOf(input: string): string {
  return input.slice(input.indexOf(":") + 1);
}

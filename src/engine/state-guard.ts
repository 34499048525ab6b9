// Stops a plan against an empty or foreign state, and keeps the notes by which such a state is known.
import { existsSync } from "node:fs";
import { unlessRefused } from "../model/diagnostic.ts";
import type { StateLocation } from "../spec/specification.ts";
import type { OpenedState } from "../state/open.ts";
import type { StateChange } from "../state/store.ts";
import { FormerStates, standingOf, type Standing } from "./former-state.ts";
import { isSamePlace, keyOf, presentUse, useOf } from "./state-choice.ts";
import type { Reached, Use } from "./state-notes.ts";
import { refusal } from "./state-refusal.ts";
import type { Workspace } from "./workspace.ts";

/** The state to plan against, ready to be written. */
export async function openForPlanning(workspace: Workspace): Promise<OpenedState> {
  const store = await workspace.state("maintain", await workspace.loaded());
  const present = standingOf(await store.current());
  const formers = await FormerStates.of(workspace, present);
  const { use } = formers;
  const obstacles = await formers.obstacles();
  const [first, ...more] = obstacles;
  if (first && !workspace.options.newState) throw refusal(use, present, [first, ...more]);

  const replaces = union(
    use.replaces,
    obstacles.map(({ former }) => keyOf(former)),
  );
  // The records that an empty place has lost stay noted until new ones take their place.
  const isLost = obstacles.some(({ former }) => isSamePlace(former, use));
  const held = present.hasRecords ? reached(present, use) : isLost ? use.held : undefined;
  const isGivenUp = (former: Use): boolean =>
    present.hasRecords && replaces.includes(keyOf(former)) && isDeleted(former.location);
  const others = formers.all.filter((each) => !each.isLocked && !isSamePlace(each, use) && !isGivenUp(each));
  workspace.notes.noteUses([...others, { ...use, held, replaces }]);
  return workspace.state("write");
}

/** Keeps the note of a state in step with its records. */
export async function noteChange(
  workspace: Workspace,
  location: StateLocation,
  change: StateChange,
): Promise<void> {
  const { notes } = workspace;
  const isHere = (use: Use | undefined): use is Use => use !== undefined && isSamePlace(use, { location });
  const use =
    notes.uses().find(isHere) ?? [await unlessRefused(presentUse(workspace))].find(isHere) ?? useOf(location);
  const present = standingOf(change.state);
  const pushedOver = change.kind === "pushed" ? [use.held?.lineage, change.replaced] : [];
  const replaces = union(
    use.replaces,
    pushedOver.filter((lineage) => lineage !== present.lineage),
  );
  // A write that is not checked first, such as `state rm`, does not make a foreign state this root's.
  if (use.held && use.held.lineage !== present.lineage && !replaces.includes(use.held.lineage)) return;
  // A run that is killed after its claim may leave records, with no chance to note them.
  const held = present.hasRecords || change.kind === "claimed" ? reached(present, use) : undefined;
  notes.noteUses([...notes.uses().filter((each) => !isHere(each)), { ...use, held, replaces }]);
}

function union(keys: readonly string[] = [], more: readonly (string | undefined)[]): string[] {
  return [...new Set([...keys, ...more])].filter((key) => key !== undefined);
}

/** The event that was noted first stays, so that not every run has to write the note. */
function reached({ lineage = "", seq }: Standing, { held }: Use): Reached {
  return held?.lineage === lineage ? held : { lineage, seq };
}

function isDeleted(location: StateLocation): boolean {
  return location.backend === "local" && !existsSync(location.path);
}

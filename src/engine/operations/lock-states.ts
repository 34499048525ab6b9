// Writes the lineages of a root's states in buckets to its lock file, so that a fresh machine knows them too.
import { PravoError, unlessRefused } from "../../model/diagnostic.ts";
import {
  LOCK_FILE,
  readLockedStates,
  writeLockedStates,
  type LockedState,
} from "../../provider/install/lock-file.ts";
import { ENVIRONMENT_TAG } from "../../spec/environments.ts";
import type { StateLocation } from "../../spec/specification.ts";
import { FormerStates } from "../former-state.ts";
import { isSamePlace } from "../state-choice.ts";
import type { Workspace } from "../workspace.ts";

/** `init` works without the bucket, so it does not wait long for one. */
const ATTEMPTS = "2";

type Row = string | undefined;

/** Covers the environment that is asked for, or else all of them. Returns whether the file changed. */
export async function lockStates(workspace: Workspace): Promise<boolean> {
  const environments = await unlessRefused(workspace.load().then((loaded) => loaded.environments()));
  if (!environments) return false;
  const { options } = workspace;
  const rows: readonly Row[] = environments.length > 0 ? environments : [undefined];
  const asked = options.tags?.get(ENVIRONMENT_TAG);
  let isChanged = false;
  for (const row of rows.filter((each) => each === undefined || each === (asked ?? each))) {
    const tags = row === undefined ? options.tags : new Map(options.tags).set(ENVIRONMENT_TAG, row);
    const selected = workspace.with({ tags, env: { AWS_MAX_ATTEMPTS: ATTEMPTS, ...workspace.env } });
    try {
      if (await lockState(selected, row, rows)) isChanged = true;
    } catch (error) {
      if (!(error instanceof PravoError)) throw error;
      options.onWarning?.(`a state's lineage was not written to ${LOCK_FILE}: ${error.message}`);
    } finally {
      await selected.close();
    }
  }
  return isChanged;
}

async function lockState(workspace: Workspace, row: Row, rows: readonly Row[]): Promise<boolean> {
  const settings = await unlessRefused(workspace.loaded().then((loaded) => loaded.settings()));
  if (!settings) return false;
  const { state: location, stateInputs } = settings;
  const states = new Map(await readLockedStates(workspace.root));
  const isFixed =
    location.backend === "s3" && stateInputs.length === 0 && !workspace.options.switches?.length;
  const entry = states.get(row);
  const noted = workspace.notes.uses().find((use) => isSamePlace(use, { location }));
  const isReplaced = entry && noted?.replaces?.includes(entry.lineage);
  if (entry && isAt(entry, location) ? !isReplaced : !isFixed && states.size === 0) return false;

  const reached = await (await workspace.open(location)).reached();
  if (!reached) return false;
  // A mistyped setting must not overwrite the entry that exposes it.
  const formers = await FormerStates.of(workspace, { ...reached, hasRecords: true });
  if ((await formers.obstacles()).length > 0) return false;
  for (const [other, { lineage }] of states) {
    const hasMoved = lineage === reached.lineage && (other === row || !rows.includes(other));
    if (hasMoved || (other === row && isReplaced)) states.delete(other);
  }
  if (isFixed) {
    const { bucket, prefix, endpoint } = location;
    states.set(row, { lineage: reached.lineage, bucket, prefix, endpoint });
  }
  return writeLockedStates(workspace.root, states);
}

function isAt({ bucket, prefix, endpoint }: LockedState, location: StateLocation): boolean {
  return (
    location.backend === "s3" &&
    isSamePlace({ location }, { location: { ...location, bucket, prefix, endpoint } })
  );
}

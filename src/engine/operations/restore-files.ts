// `rollback --write`: returns the working files to those that an earlier apply recorded.
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { PravoError } from "../../model/diagnostic.ts";
import type { Sources } from "../../model/sources.ts";
import type { History, Point } from "../../state/history.ts";
import type { InputOptions } from "../rollback/inputs.ts";
import { rehearse } from "../rollback/rehearsal.ts";
import type { Rollback } from "../rollback/rollback.ts";
import type { Workspace } from "../workspace.ts";
import { Operation, type Subjects } from "./operation.ts";

/** The content of each file that differs, by its path from the root, or null to delete it. */
type Writes = ReadonlyMap<string, Uint8Array | null>;

const FROM_ABOVE = /^(\.\.\/)+[^/]+$/;

/** What `restoreFiles` would do. Refuses to lose text that no apply recorded. */
export async function plannedWrites({ root }: Workspace, history: History, then: Sources): Promise<Writes> {
  const { addedFiles } = await import("../../spec/added-files.ts");
  // An apply that took no files from above does not tell that there were none, and other roots may need them.
  const added = (await addedFiles(root, then)).filter((name) => then.inherits || !FROM_ABOVE.test(name));
  const writes = new Map<string, Uint8Array | null>();
  const unrecorded: string[] = [];
  for (const name of [...then.files.keys(), ...added]) {
    const wanted = then.files.get(name) ?? null;
    const present = await readFile(resolve(root, name)).catch(() => undefined);
    if (present && wanted && present.equals(wanted)) continue;
    if (present && !(await history.hasSource(present))) unrecorded.push(name);
    writes.set(name, wanted);
  }
  if (unrecorded.length === 0) return writes;
  throw new PravoError(
    "failure",
    `--write would lose text that no apply recorded: ${unrecorded.join(", ")}`,
    {
      hint: "Move those files aside, or roll back without --write.",
    },
  );
}

export async function restoreFiles(workspace: Workspace, history: History, then: Sources): Promise<void> {
  const writes = await plannedWrites(workspace, history, then);
  for (const [name, content] of writes) {
    const path = resolve(workspace.root, name);
    if (content === null) await rm(path, { force: true });
    else {
      await mkdir(dirname(path), { recursive: true });
      // A file that was private when it was recorded must not come back readable by all.
      await writeFile(path, content, { mode: 0o600 });
    }
  }
  const shared = [...writes.keys()].filter((name) => name.startsWith("../"));
  if (shared.length > 0)
    workspace.options.onWarning?.(
      `--write also changed files that other roots may read: ${shared.join(", ")}`,
    );
}

/** For `--write` where several applies had configured the estate: the newest, if its sources give all that there was. */
export async function applySayingAll(
  { workspace, store }: Subjects,
  rollback: Rollback,
  options: InputOptions,
): Promise<Point> {
  const [newest] = rollback.editions;
  if (!newest) throw noFilesError("nothing was declared then");
  const { apply, sources, loaded } = newest;
  const then = await store.stateAt(rollback.goal.point);
  const subjects = { workspace, store, loaded, recordedInputs: sources.inputs };
  const differing = await Operation.examine(subjects, options, (run) => rehearse(run, then, sources.inputs));
  const [address] = [...differing.keys()].filter((each) => then.records.get(each)?.mode !== "data");
  if (address === undefined) return apply;
  throw noFilesError(`${address} was not as the files of the last apply say`);
}

export function noFilesError(why: string): PravoError {
  return new PravoError("failure", `--write is refused, since no one set of files says the result: ${why}`, {
    hint: 'Go back without --write, and edit the files by hand; "pravo state diff REV --spec" shows how they differ.',
  });
}

// What git says of the working tree that a run starts from.
import { execFile } from "node:child_process";
import type { EditLabels } from "../../state/history.ts";

/**
 * A tree is dirty if a tracked file differs from the commit, or a CUE file is untracked. Other untracked files do
 * not count, since plans are saved and resources are written beside the specification. Nor does what `init` generates.
 */
export async function checkoutOf(directory: string): Promise<Pick<EditLabels, "gitRevision" | "gitDirty">> {
  const gitRevision = await git(directory, "rev-parse", "--verify", "--quiet", "HEAD");
  if (gitRevision === undefined) return {};
  const untracked = [
    "--others",
    "--exclude-standard",
    "--",
    ":(top)*.cue",
    ":(top,exclude,glob)**/cue.mod/gen/**",
  ];
  const differences = await Promise.all([
    git(directory, "status", "--porcelain", "--untracked-files=no"),
    git(directory, "ls-files", ...untracked),
  ]);
  return { gitRevision, gitDirty: differences.some(Boolean) || undefined };
}

function git(cwd: string, ...words: string[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(
      "git",
      ["--no-optional-locks", ...words],
      { cwd, timeout: 5000, maxBuffer: Infinity },
      (error, stdout) => resolve(error ? undefined : stdout.trim()),
    );
  });
}

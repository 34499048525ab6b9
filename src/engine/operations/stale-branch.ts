// Tells files that have dropped an apply's work on purpose from files that never had it.
import { execFile } from "node:child_process";
import { unlessRefused } from "../../model/diagnostic.ts";
import type { Sources } from "../../model/sources.ts";
import type { History } from "../../state/history.ts";
import type { TransactionLabels } from "../../state/store.ts";
import { haveSameFiles } from "../../state/stored-sources.ts";
import type { Author } from "../../state/versions.ts";

export interface Checkout extends Pick<TransactionLabels, "actor" | "gitRevision"> {
  readonly directory: string;
  readonly user: string;
  readonly files: Sources["files"];
}

/** Git knows where both have commits of their own. Otherwise another person's work, or the files of before, tell. */
export async function isBehind(checkout: Checkout, author: Author, history: History): Promise<boolean> {
  const { gitRevision: commit } = author;
  if (commit !== undefined && checkout.gitRevision !== undefined && commit !== checkout.gitRevision) {
    const isMerged = await isAncestor(commit, checkout.directory);
    if (isMerged !== undefined) return !isMerged;
  }
  if ((author.actor || author.user) !== (checkout.actor || checkout.user)) return true;
  const before = await unlessRefused(history.appliedSources(author.first));
  return before !== undefined && haveSameFiles(before.sources, checkout);
}

/** Undefined if the repository does not have the commit, as a shallow clone may not. */
function isAncestor(commit: string, directory: string): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const args = ["merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD"];
    execFile("git", args, { cwd: directory, timeout: 5000 }, (error) =>
      resolve(error ? (error.code === 1 ? false : undefined) : true),
    );
  });
}

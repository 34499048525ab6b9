import { execFile } from "node:child_process";
import type { EditLabels } from "../../state/history.ts";
import type { Workspace } from "../workspace.ts";
import { shellWord } from "../../model/text.ts";

const TAG_ARGUMENT = /^(-t=?|--?tag=)?([^=]+)=(.*)$/s;

/** Who acts and why. Only the values of `publicTags` are kept in the command line. */
export async function labelsOf(
  workspace: Workspace,
  isPublicTag: (name: string) => boolean = () => false,
): Promise<EditLabels> {
  const { commandLine = [], tags, actor, reason } = workspace.options;
  const words = commandLine.map((word) => {
    const [, flag = "", name = "", value] = TAG_ARGUMENT.exec(word) ?? [];
    const secret = value !== undefined && name !== "env" && tags?.has(name) && !isPublicTag(name);
    return shellWord(secret ? `${flag}${name}=(sensitive)` : word);
  });
  return {
    command: ["pravo", ...words].join(" "),
    actor,
    reason,
    gitRevision: await gitRevision(workspace.root),
  };
}

function gitRevision(directory: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(
      "git",
      ["rev-parse", "--verify", "--quiet", "HEAD"],
      { cwd: directory, timeout: 5000 },
      (error, stdout) => resolve(error ? undefined : stdout.trim()),
    );
  });
}

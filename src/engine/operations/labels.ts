// Who acts and why, with a command line that holds no secret.
import { unlessRefused } from "../../model/diagnostic.ts";
import { MASK } from "../../model/path.ts";
import type { Sources } from "../../model/sources.ts";
import { shellWord } from "../../model/text.ts";
import type { EditLabels } from "../../state/history.ts";
import type { Workspace } from "../workspace.ts";
import { checkoutOf } from "./checkout.ts";

/** What a run has learnt of the words of its command line. */
export interface Disclosure {
  /** A tag's value stays only if it is recorded here. */
  readonly tags?: Sources["tags"];
  /** The ID of an import, unless the imported object shows it. */
  readonly secretId?: string | undefined;
}

export async function labelsOf(
  workspace: Workspace,
  disclosure: Disclosure = {},
  checkout = checkoutOf(workspace.root),
): Promise<EditLabels> {
  const { commandLine = [], tags = new Map<string, string>(), actor, reason } = workspace.options;
  const open = disclosure.tags ?? (await chosenEnvironment(workspace));
  const hidden = [...tags].filter(([name, value]) => open.get(name) !== value);
  const words = commandLine.map((word, index) => {
    if (word === disclosure.secretId) return MASK;
    const previous = commandLine[index - 1] ?? "";
    // However its flag is spelt, a tag ends a word as NAME=VALUE, except after `--env`.
    const written = /^--?env$/.test(previous) ? `env=${word}` : word;
    const [, value] = hidden.find(([name, text]) => written.endsWith(`${name}=${text}`)) ?? [];
    return value === undefined ? word : word.slice(0, word.length - value.length) + MASK;
  });
  return {
    command: ["pravo", ...words.map(shellWord)].join(" "),
    actor,
    reason,
    ...(await checkout),
  };
}

/** A row of `$environments` is a declared option, which it takes no plan to see. */
async function chosenEnvironment(workspace: Workspace): Promise<Sources["tags"]> {
  const row = workspace.options.tags?.has("env")
    ? await unlessRefused(workspace.loaded().then((loaded) => loaded.environment()))
    : undefined;
  return new Map(row === undefined ? [] : [["env", row]]);
}

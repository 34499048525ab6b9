import type { Interfaces } from "@oclif/core";
import type { RootOptions } from "../../src/engine/options.ts";
import { Root } from "../../src/index.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import type { Secrecy } from "../../src/render/mask.ts";
import { toned, warningLine, type Line } from "../../src/render/text.ts";
import type { OpenedState } from "../../src/state/open.ts";
import type { State } from "../../src/state/store.ts";
import type { GlobalFlags } from "./command.ts";
import type { newStateFlag, stateFlags } from "./flags.ts";
import { stderr } from "./terminal.ts";

export type RootFlags = Partial<
  GlobalFlags & Interfaces.InferredFlags<typeof stateFlags & typeof newStateFlag>
>;

export interface Listeners extends Pick<RootOptions, "onProgress"> {
  /** Prints on standard error. */
  readonly aside: (line: Line) => void;
}

export function secrecyOf(flags: RootFlags): Secrecy {
  return { showSensitive: flags["show-sensitive"] };
}

/** Opens the root in the working directory for the length of `work`. */
export async function withRoot<Result>(
  flags: RootFlags,
  work: (root: Root) => Promise<Result>,
  { aside, onProgress }: Listeners = { aside: (line) => stderr.print([line]) },
): Promise<Result> {
  const log = (message: string): void =>
    aside([toned("faint", `[${process.uptime().toFixed(3)}s] ${message}`)]);
  const trace = flags.vv || process.env.PRAVO_LOG === "trace";
  const root = new Root({
    ...tagsOf(flags),
    injectVariables: flags["inject-vars"],
    stateDirectory: flags.state,
    newState: flags["new-state"],
    commandLine: process.argv.slice(2),
    actor: flags.actor,
    reason: flags.reason,
    onProgress,
    onWarning: (message) => aside(warningLine(message)),
    log: trace || flags.verbose || process.env.PRAVO_LOG === "debug" ? log : undefined,
    // Providers log the values they handle.
    providerLog: trace && flags["show-sensitive"] ? log : undefined,
  });
  try {
    return await work(root);
  } finally {
    await root.close();
  }
}

function tagsOf({ tag = [], env }: RootFlags): Pick<RootOptions, "tags" | "switches"> {
  const tags = new Map<string, string>();
  const switches: string[] = [];
  for (const written of env === undefined ? tag : [...tag, `env=${env}`]) {
    const [, key, value] = /^([^=]*)=(.*)$/s.exec(written) ?? [];
    if (key === undefined || value === undefined) switches.push(written);
    else if ((tags.get(key) ?? value) === value) tags.set(key, value);
    else throw new PravoError("specification", `the tag ${key} is given twice, with different values`);
  }
  return { tags, switches };
}

/** For a command that only reads. */
export function withHistory<Result>(
  flags: RootFlags,
  work: (history: OpenedState) => Promise<Result>,
): Promise<Result> {
  return withRoot(flags, async (root) => work(await root.state("read")));
}

/** For a command that changes the log itself. */
export function withMaintenance<Result>(
  flags: RootFlags,
  work: (store: OpenedState, labels: Awaited<ReturnType<Root["labels"]>>) => Promise<Result>,
): Promise<Result> {
  return withRoot(flags, async (root) => work(await root.workspace.state("maintain"), await root.labels()));
}

export async function stateAt(history: OpenedState, at: string | undefined): Promise<State> {
  return history.stateAt(at === undefined ? undefined : await history.resolve(at));
}

/** The state now, or as of `--at`. */
export function readState(flags: RootFlags & { readonly at?: string }): Promise<State> {
  return withHistory(flags, (history) => stateAt(history, flags.at));
}

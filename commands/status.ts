import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Root } from "../src/index.ts";
import { unlessRefused } from "../src/model/diagnostic.ts";
import type { Sources } from "../src/model/sources.ts";
import { statusDocument, statusLines } from "../src/render/status.ts";
import type { Departure } from "../src/state/departures.ts";
import type { OpenedState } from "../src/state/open.ts";
import { PravoCommand } from "./frame/command.ts";
import { atFlag, stateFlags } from "./frame/flags.ts";
import { withRoot } from "./frame/root.ts";
import { stdout } from "./frame/terminal.ts";

export class Status extends PravoCommand {
  static override summary = "Say where things stand and what to do next.";
  static override description = "Starts no provider, so it knows of drift only what earlier runs have found.";
  static override flags = { ...atFlag, ...stateFlags };
  static override examples = ["pravo status", "pravo status --at head~1 --json"];

  async run(): Promise<void> {
    const { flags } = await this.parse(Status);
    const { nextCommands } = await import("../src/state/workflow.ts");
    const { transactionDocument } = await import("../src/state/documents.ts");
    await withRoot(flags, async (root) => {
      // With these flags the question is about a log, whatever is checked out here.
      const aboutCheckout = flags.at === undefined && flags.state === undefined;
      const ready = !aboutCheckout || (await isInitialised(root));
      const history = await historyOf(root, ready);
      const point = flags.at === undefined ? undefined : await history.resolve(flags.at);
      const log = await history.status(point);
      const state = await (point === undefined ? history.current() : history.stateAt(point));
      const applied = aboutCheckout ? await history.appliedSources() : undefined;
      const workflow = !ready && log.workflow === "initialized" ? "new" : log.workflow;
      // After a failure, head means the point before it. An apply that changed nothing does not count in head~1.
      const back = workflow === "interrupted" ? "" : "~1";
      const possible = nextCommands(ready ? workflow : "new");
      const canGoBack =
        possible.includes("rollback") && (await unlessRefused(hasApplyAt(history, `@${state.seq}${back}`)));
      const commands = possible.flatMap((command) => {
        if (command !== "rollback") return command;
        return canGoBack ? `rollback --to head${back}` : [];
      });
      const next = (workflow === "applying" ? ["state events --from head --follow"] : commands).map(
        (command) => stdout.complete(`pravo ${command}`),
      );
      const status = {
        ...log,
        workflow,
        state,
        next,
        edits: applied && (await editsSince(applied.sources, root.workspace.root)),
        behind: aboutCheckout ? await partsBehind(history, root.workspace.root) : [],
      };
      stdout.answer(flags, {
        lines: statusLines(status, Date.now()).map((line) =>
          typeof line === "string" ? stdout.complete(line) : line,
        ),
        document: statusDocument(status, log.lastApply && transactionDocument(log.lastApply)),
      });
    });
  }
}

async function hasApplyAt(history: OpenedState, rev: string): Promise<boolean> {
  return (await history.appliedSources(await history.resolve(rev))) !== undefined;
}

/** Whether `init` has done all that the checkout needs of it. A mistake in the files is not its concern. */
async function isInitialised(root: Root): Promise<boolean> {
  const { findModuleRoot, generatedVersion } = await import("../src/spec/generate/packages.ts");
  const { locateProviders } = await import("../src/provider/install/locate.ts");
  const moduleRoot = findModuleRoot(root.workspace.root);
  if (moduleRoot === undefined) return false;
  const requirements = (await unlessRefused(root.requirements())) ?? [];
  const versions = await Promise.all(requirements.map((each) => generatedVersion(moduleRoot, each)));
  return (
    !versions.includes(undefined) &&
    (await unlessRefused(locateProviders(requirements, root.workspace))) !== undefined
  );
}

/** Before `init` a specification does not load, and so cannot name another state than the usual one. */
async function historyOf(root: Root, ready: boolean): Promise<OpenedState> {
  const named = ready ? await root.state("read") : await unlessRefused(root.state("read"));
  return (
    named ?? root.workspace.open({ backend: "local", path: resolve(root.workspace.root, "pravo.state") })
  );
}

/** The parts that a rollback, a revert or an apply of other files was the last to change. */
async function partsBehind(history: OpenedState, directory: string): Promise<Departure[]> {
  const behind: Departure[] = [];
  for (const part of await history.departures())
    if (!part.sources || (await editsSince(part.sources, directory)).length > 0) behind.push(part);
  return behind;
}

async function editsSince(sources: Sources, directory: string): Promise<string[]> {
  const { addedFiles } = await import("../src/spec/added-files.ts");
  const { files } = sources;
  const edits: string[] = [];
  for (const name of [...files.keys(), ...(await addedFiles(directory, sources))].sort()) {
    const [recorded, present] = [
      files.get(name),
      await readFile(resolve(directory, name)).catch(() => undefined),
    ];
    if (!recorded || !present) edits.push(`${name} ${recorded ? "removed" : "added"}`);
    else if (!present.equals(recorded)) edits.push(`${name} changed`);
  }
  return edits;
}

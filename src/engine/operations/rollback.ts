import type { Address } from "../../model/address.ts";
import { messageOf, PravoError, unlessRefused } from "../../model/diagnostic.ts";
import type { Sources } from "../../model/sources.ts";
import { installProviders } from "../../provider/install/install.ts";
import { ensureModule, writeProviderPackage } from "../../spec/generate/packages.ts";
import type { AppliedSources, TransactionRecord } from "../../state/history.ts";
import { guard } from "../../state/workflow.ts";
import type { ApplyOptions, ApplyResult } from "../options.ts";
import type { Workspace } from "../workspace.ts";
import { applyInRounds } from "./apply.ts";
import { requirementsOf } from "./init.ts";
import { requestOf } from "./plan.ts";
import { pluginFor } from "./plugins.ts";
import { plannedWrites, restoreFiles } from "./restore-files.ts";
import { loadApplied, type InputOptions } from "./rollback-inputs.ts";

export interface RollbackOptions extends Omit<ApplyOptions, "goal">, InputOptions {
  /** A point in history. */
  readonly to: string;
  /** Restore the working files too. */
  readonly write?: boolean;
  /** Told which apply is returned to, before anything is planned. */
  readonly onFound?: (apply: TransactionRecord) => void;
}

/** Applies the sources of an earlier apply to today's state. */
export async function rollback(workspace: Workspace, options: RollbackOptions): Promise<ApplyResult> {
  const store = await workspace.state("write");
  guard((await store.status()).workflow, "rollback");
  const applied = await store.appliedSources(await store.resolve(options.to));
  if (!applied) {
    throw new PravoError("failure", `there is no complete apply at or before ${options.to}`, {
      hint: '"pravo state log --kind apply" lists the applies; a targeted or failed one cannot be returned to.',
    });
  }
  options.onFound?.(applied.transaction);
  const recorded = applied.sources;
  const checkWrites = async (): Promise<void> => {
    if (options.write) await plannedWrites(workspace, store, recorded);
  };
  await checkWrites();
  await provideDropped(workspace, recorded.providers);
  const loaded = await loadApplied(workspace, store, applied, options);
  const request = {
    ...requestOf(options),
    rollback: { moved: whereabouts(applied), inputs: recorded.inputs },
  };
  // The files may be edited at the prompt, or while the apply runs, so they are looked at again after each.
  const approve: ApplyOptions["approve"] = async (...asked) => {
    const approved = await options.approve(...asked);
    if (approved) await checkWrites();
    return approved;
  };
  const result = await applyInRounds(
    { workspace, loaded, store, recordedInputs: recorded.inputs },
    "rollback",
    request,
    { ...options, approve },
  );
  if (options.write) {
    await restoreFiles(workspace, store, recorded).catch((error: unknown) =>
      workspace.options.onWarning?.(`the working files were not restored: ${messageOf(error)}`),
    );
  }
  return result;
}

/** In a fresh checkout, `init` has left out the providers that the specification no longer imports. */
async function provideDropped(workspace: Workspace, then: Sources["providers"]): Promise<void> {
  const { root, home, env } = workspace;
  const imported = await unlessRefused(requirementsOf(workspace));
  if (!imported) return;
  for (const [source, version] of then) {
    if (version === "dev" || imported.some((each) => each.source === source)) continue;
    for (const installed of await installProviders([{ source }], { root, home, env })) {
      const schema = await pluginFor(workspace, installed).schema();
      await writeProviderPackage((await ensureModule(root)).moduleRoot, { ...installed, schema });
    }
  }
}

/** Today's address of each record that has moved since, by its address then. */
function whereabouts({ moves }: AppliedSources): Map<Address, Address> {
  const origins = new Map<Address, Address>();
  for (const { from, to } of moves) {
    origins.set(to, origins.get(from) ?? from);
    origins.delete(from);
  }
  // Of two records that both had an address in turn, the one that left it first is the one it meant then.
  return new Map([...origins].reverse().map(([today, then]) => [then, today]));
}

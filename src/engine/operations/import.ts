import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { shellWord } from "../../model/text.ts";
import { claimPlan, importFacts } from "../apply/round.ts";
import { certain } from "../errors.ts";
import type { LockOptions, RunOptions } from "../options.ts";
import { providerFacts } from "../providers/setup.ts";
import { instanceServing, setupOf } from "../run.ts";
import type { Workspace } from "../workspace.ts";
import { Operation } from "./operation.ts";
import { requestOf, workingSubjects } from "./plan.ts";

export async function importResource(
  workspace: Workspace,
  address: Address,
  id: string,
  options: RunOptions & LockOptions,
): Promise<void> {
  const subjects = await workingSubjects(workspace);
  const record = (await subjects.store.current()).records.get(address);
  if (record && !record.gone) {
    throw new PravoError("failure", `${address} is already in state`, {
      hint: `To import another object there, first run "pravo state rm ${shellWord(address)}".`,
    });
  }
  return Operation.perform(subjects, "import", options, async (operation) => {
    const request = {
      ...requestOf({ goal: "refresh" }),
      refresh: "false",
      targets: [address],
      importing: { address, id },
    } as const;
    const { plan, run } = await operation.plan(request);
    const node = plan.nodes.find(({ imported }) => imported);
    const move = plan.moves.find(({ to }) => to === address);
    if (move) {
      throw new PravoError("failure", `${address} is already in state, as ${move.from}`, {
        hint: `To import another object there, remove the $from. The next apply then destroys ${move.from}.`,
      });
    }
    if (!node) {
      const managed = run.specification.node(address)?.mode === "managed";
      throw managed
        ? new PravoError("failure", `${address}: its provider's configuration is not known yet`, {
            hint: "Apply what the provider reads first.",
          })
        : new PravoError("failure", `${address} is not a declared resource`, {
            hint: "Declare the resource, then import it.",
          });
    }
    const transaction = await operation.transaction();
    await claimPlan(
      { run, transaction },
      { ...plan, nodes: [node] },
      { timeoutMs: options.lockTimeoutMs ?? 0, saved: false },
    );
    const instance = instanceServing(certain(run.specification.node(address), address));
    const provider = setupOf(run, instance, run.specification.providerConfiguration(instance)).record;
    await transaction.record(
      ...providerFacts(provider, transaction.state, run.hash),
      ...importFacts(node, transaction.id),
    );
    return { status: "applied", summary: `imported ${address}`, result: undefined };
  });
}

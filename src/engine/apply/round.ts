import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { markedOf } from "../../state/codec.ts";
import type { ApplyBegun, Fact } from "../../state/events.ts";
import type { History } from "../../state/history.ts";
import type { State } from "../../state/store.ts";
import { bindingOf } from "../binding.ts";
import { stalenessOf } from "../plan/expectations.ts";
import { followReads, laterReads } from "../plan/later-reads.ts";
import { changedFiles } from "../plan/named-files.ts";
import { changesObject, writesRecord, type Plan, type PlannedNode } from "../plan/plan.ts";
import type { Run } from "../run.ts";
import { Applier, type Leftovers } from "./applier.ts";
import type { Execution } from "./executor.ts";

export function staleError(reasons: readonly string[], saved: boolean): PravoError {
  const what = saved ? "saved plan is stale" : "the plan is stale";
  return new PravoError(
    "stale",
    `${what}; run "pravo plan" again:${reasons.map((reason) => `\n  - ${reason}`).join("")}`,
  );
}

/**
 * Claims all that the plan writes, and what that reads against writers; then checks that the plan still holds.
 * Resolves to the plan as it is to be applied, from the records that reads have changed meanwhile.
 */
export async function claimPlan(
  { run, transaction, history }: Pick<Execution, "run" | "transaction"> & { readonly history?: History },
  plan: Plan,
  { timeoutMs, saved }: { readonly timeoutMs: number; readonly saved: boolean },
): Promise<Plan> {
  const writers = plan.nodes.filter(writesRecord);
  const write = new Set([
    ...[...writers, ...plan.removals, ...plan.forgottenDeposed].map(({ address }) => address),
    ...plan.nodes.filter(({ triggered }) => triggered).map(({ address }) => address),
    ...plan.forgotten,
    ...plan.nodes.filter(({ triggered }) => triggered).map(({ address }) => address),
    ...plan.moves.flatMap(({ from, to }) => [from, to]),
  ]);
  const read = new Set(
    writers.flatMap(({ binding }) => binding?.dependencies ?? []).filter((edge) => !write.has(edge)),
  );
  const onWait = (message: string): void => run.report({ kind: "lock", phase: "start", message });
  await transaction
    .claim({ write: [...write], read: [...read], timeoutMs, signal: run.signal, onWait })
    .catch((error: unknown) => {
      if (!(error instanceof PravoError) || error.kind !== "locked") throw error;
      throw new PravoError(error.kind, `apply rejected: ${error.message}`, { hint: error.hint });
    });

  const reads = history ? await laterReads(plan, transaction.state, history) : new Map<Address, never>();
  const broken = [...stalenessOf(plan, transaction.state, reads), ...changedFiles(plan, run)];
  const followed = broken.length > 0 ? { plan, stale: broken } : followReads(plan, reads, run);
  if (followed.stale.length > 0) throw staleError(followed.stale, saved);
  return followed.plan;
}

/** Gives a fresh evaluation the values that the plan was made with. */
export function supplyPlanned({ specification }: Run, { nodes }: Plan, { records }: State): void {
  for (const { address, work, value } of nodes) {
    const node = work === "open" ? undefined : specification.node(address);
    const record = records.get(address);
    const supplied = value ?? (record && markedOf(record.object));
    if (node && supplied) specification.supply(node, supplied);
  }
}

/** Applies a claimed plan. */
export async function applyRound(execution: Execution, plan: Plan, begun: ApplyBegun): Promise<Leftovers> {
  const { run, transaction } = execution;
  const { nodes, moves, removals } = plan;
  const moved = moves.map(({ from, to }) => ({ type: "RecordMoved", from, to }) as const);
  const retyped = nodes.flatMap((node) => retypeFacts(node, plan, transaction.state));
  await transaction.record(
    begun,
    ...moved,
    ...retyped,
    ...nodes.flatMap((node) => importFacts(node, transaction.id)),
  );
  const taints = nodes.flatMap((node) => taintFacts(node, transaction.state));
  if (taints.length > 0) await transaction.record(...taints);

  const total = nodes.filter(({ work }) => changesObject(work)).length + removals.length;
  run.report({ kind: "apply", phase: "start", total });
  const note = (address: Address, message: string): void =>
    run.report({ kind: "note", phase: "done", address, message });
  for (const { from, to } of moves) note(from, `moved to ${to}`);
  for (const { address, action } of plan.report.changes)
    if (action === "forget") note(address, "forgotten; its object stays");
  for (const { address, imported, work } of nodes) {
    if (imported) note(address, "imported");
    if (work === "create" && transaction.state.records.get(address)?.gone)
      note(address, "no longer exists; it will be created again");
  }
  return new Applier(execution, plan).apply();
}

export function importFacts(
  { address, imported, reinstates, binding, object }: PlannedNode,
  generation: string,
): Fact[] {
  if (!imported || !binding || !object) return [];
  const unapplied = { ...binding, configHash: undefined };
  return [
    {
      type: "ObjectRecorded",
      address,
      action: "import",
      revision: 1,
      generation,
      binding: unapplied,
      object,
      deposeAs: reinstates?.deposeAs,
    },
    ...(reinstates?.deposed === undefined
      ? []
      : [{ type: "RecordRemoved", address, deposed: reinstates.deposed } as const]),
  ];
}

/** Recorded with the move, since a record of another type at a declared address would be destroyed. */
function retypeFacts(
  { address, retyped, binding, object }: PlannedNode,
  { moves }: Plan,
  { records }: State,
): Fact[] {
  const move = retyped ? moves.find(({ to }) => to === address) : undefined;
  const record = move && records.get(move.from);
  if (!record || !binding) return [];
  if (!object) return [{ type: "RecordRemoved", address }];
  // The move itself raises the revision once.
  const version = { revision: record.revision + 2, generation: record.generation };
  const unapplied = { ...binding, configHash: undefined, tainted: record.tainted };
  return [{ type: "ObjectRecorded", address, action: "update", ...version, binding: unapplied, object }];
}

/** Once its trigger is applied, only the taint would tell a later plan that the replacement is still owed. */
function taintFacts({ address, triggered }: PlannedNode, { records }: State): Fact[] {
  const record = triggered ? records.get(address) : undefined;
  return record
    ? [{ type: "BindingUpdated", address, binding: { ...bindingOf(record), tainted: true } }]
    : [];
}

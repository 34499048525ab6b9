import { pathOf, type Address } from "../model/address.ts";
import type { Change, PlanReport } from "../model/change.ts";
import { unlessEmpty, valueOf, type Document } from "../model/json.ts";
import { formatPath, type MarkedValue, type Path } from "../model/path.ts";
import { entriesOf, type Value } from "../model/value.ts";
import type { Versions } from "./diff.ts";
import { masked, MASKED, maskedValue, maskOf, type Secrecy } from "./mask.ts";
import { holdDocument, originDocument } from "./origin.ts";
import { plannedOutputs, type PlanView } from "./plan.ts";

/** What `plan --json` prints. */
export function planDocument(plan: PlanReport, options: PlanView = {}): Document {
  const { summary, stats } = plan;
  const changedOutputs = plan.outputs.filter(({ action }) => action !== "no-op");
  return {
    format: 1,
    created: plan.created,
    actor: plan.actor || undefined,
    reason: plan.reason || undefined,
    git_revision: plan.gitRevision,
    destroy: plan.goal === "destroy" || undefined,
    refresh_only: plan.goal === "refresh" || undefined,
    targets: unlessEmpty(plan.targets),
    summary: {
      add: summary.add,
      change: summary.change,
      destroy: summary.destroy,
      forget: summary.forget || undefined,
      read: summary.read,
      blast_radius: summary.blastRadius,
    },
    stats: {
      total: stats.total,
      reached: stats.reached,
      skipped: stats.skipped,
      removed: stats.removed || undefined,
      refreshed: stats.refreshed,
      fresh: stats.fresh,
      not_read: stats.notRead,
      drifted: stats.drifted,
      opened: stats.opened,
      called: stats.called,
      imported: stats.imported,
      moved: stats.moved,
    },
    changes: plan.changes
      .filter(({ skipped }) => options.includeSkipped || !skipped)
      .map((change) => changeDocument(change, options)),
    deferred: unlessEmpty(
      plan.deferred.map(({ address, waitsFor }) => ({ addr: address, waits_for: waitsFor })),
    ),
    held: unlessEmpty(plan.held?.map(({ address }) => address)),
    differences: plan.differences?.map(({ address, attribute, reason, left }) => ({
      addr: address,
      attribute,
      reason,
      left,
    })),
    holds: unlessEmpty(plan.held?.map(holdDocument)),
    outputs: outputsDocument(plannedOutputs(plan), options),
    output_changes: unlessEmpty(
      changedOutputs.map((output) => ({
        name: output.name,
        action: output.action,
        ...versions(output, options),
      })),
    ),
    hints: unlessEmpty(plan.hints),
    warnings: unlessEmpty(plan.warnings),
    providers: plan.providers.size > 0 ? plan.providers : undefined,
  };
}

/** The same document for policies to judge: with skipped nodes, and with secrets marked instead of masked. */
export function planValue(plan: PlanReport): MarkedValue {
  const sensitive: Path[] = [];
  const collect = (value: Value, path: Path): void => {
    if (value === MASKED) sensitive.push(path);
    else for (const [step, member] of entriesOf(value)) collect(member, [...path, step]);
  };
  collect(valueOf(planDocument(plan, { includeSkipped: true })), []);
  return { value: valueOf(planDocument(plan, { includeSkipped: true, showSensitive: true })), sensitive };
}

export function outputsDocument(outputs: ReadonlyMap<Address, MarkedValue>, secrecy: Secrecy): Value {
  return new Map([...outputs].map(([name, output]) => [name, maskedValue(output, secrecy)]));
}

function changeDocument(change: Change, secrecy: Secrecy): Document {
  const { drift } = change;
  return {
    addr: change.address,
    mode: change.mode,
    type: change.type,
    name: String(pathOf(change.address).at(-1)),
    action: change.action,
    provider: change.provider,
    provider_key: change.providerKey,
    ...(change.origin && originDocument(change.origin)),
    reasons: unlessEmpty(change.reasons),
    amendments: unlessEmpty(change.amendments),
    changed_files: unlessEmpty(change.changedFiles),
    requires_replace: unlessEmpty(change.requiresReplace?.map(formatPath)),
    create_first: change.createFirst !== undefined || undefined,
    forgets_old: change.forgetsOld || undefined,
    deposed: change.deposed,
    moved_from: change.movedFrom,
    import_id: change.importId,
    ...versions(change, secrecy),
    deferred: change.deferred || undefined,
    skipped: change.skipped || undefined,
    refreshed: change.refreshed || undefined,
    drifted: drift !== undefined || undefined,
    drift: drift && { ...versions(drift, secrecy), computed_only: drift.computedOnly || undefined },
    dependencies: unlessEmpty(change.dependencies),
    dependents: unlessEmpty(change.dependents),
    warnings: unlessEmpty(change.warnings),
  };
}

function versions(
  { before, after }: Versions,
  secrecy: Secrecy,
): Record<"before" | "after", Value | undefined> {
  const mask = maskOf(secrecy, before, after);
  return { before: before && masked(before.value, mask), after: after && masked(after.value, mask) };
}

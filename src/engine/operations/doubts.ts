import type { PlanReport } from "../../model/change.ts";
import type { Doubt } from "../../state/record.ts";
import type { State, StateStore } from "../../state/store.ts";

/** The plan with a warning for each call that has no recorded outcome. */
export async function withDoubtWarnings(
  report: PlanReport,
  state: State,
  store: StateStore,
): Promise<PlanReport> {
  const warnings = [...report.warnings];
  for (const doubt of [...state.doubts.values()].flat()) {
    const { address, call, txn } = doubt;
    const running = await store.isRunning(txn);
    warnings.push(
      running
        ? `${address} is being changed: transaction ${txn} is still running its ${call}`
        : describe(doubt, state),
    );
  }
  return { ...report, warnings };
}

function describe({ address, call, type, txn }: Doubt, { records }: State): string {
  const what = `${address} is in doubt: its ${call} was started by transaction ${txn} and has no recorded outcome.`;
  if (call !== "create") return `${what} It is read again unless --refresh=false is given.`;
  if (records.has(address)) return `${what} A second ${type} may exist that pravo does not manage.`;
  return (
    `${what} The ${type} may exist. If it does, adopt it with "pravo import ${address} ID"; ` +
    `if it does not and is no longer wanted, run "pravo state rm ${address}".`
  );
}

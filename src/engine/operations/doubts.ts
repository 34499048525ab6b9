// Calls that were cut off: what a plan says of them, and how an apply avoids making an object twice.
import { isWithin, type Address } from "../../model/address.ts";
import type { PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { mayHaveActed, waysOut } from "../../model/doubt.ts";
import type { Doubt } from "../../state/record.ts";
import type { State, StateStore } from "../../state/store.ts";
import { staleError } from "../apply/round.ts";
import type { ApprovalOptions } from "../options.ts";
import type { Plan } from "../plan/plan.ts";

/** The plan with a warning for each call that has no recorded outcome. */
export async function withDoubtWarnings(
  report: PlanReport,
  state: State,
  store: StateStore,
): Promise<PlanReport> {
  const warnings = [...report.warnings];
  for (const doubt of [...state.doubts.values()].flat()) {
    const { address, call, txn } = doubt;
    if (await store.isRunning(txn))
      warnings.push(`${address} is being changed: transaction ${txn} is still running its ${call}`);
    else if (mayHaveActed(doubt)) warnings.push(describe(doubt, state));
  }
  return { ...report, warnings };
}

function describe({ address, call, type, txn }: Doubt, state: State): string {
  const what = `${address} is in doubt: its ${call} was started by transaction ${txn} and has no recorded outcome.`;
  if (call !== "create") return `${what} It is read again unless --refresh=false is given.`;
  return `${what} ${waysOut({ address, type }, state.records.get(address))}`;
}

/** What becomes of a plan's doubts. `held` names the resources whose create would repeat, or lose sight of, one. */
export async function answerDoubts(
  plan: Plan,
  store: StateStore,
  { interactive, assumeAbsent = [] }: Pick<ApprovalOptions, "interactive" | "assumeAbsent">,
): Promise<{ plan: Plan; unresolved: Doubt[]; inFlight: Doubt[]; held: Address[] }> {
  const [unresolved, inFlight, held, dismissed]: [Doubt[], Doubt[], Address[], Address[]] = [[], [], [], []];
  if (plan.doubts.length === 0) return { plan, unresolved, inFlight, held };
  const state = await store.current();
  const assumed = [...assumeAbsent, ...(plan.assumedAbsent ?? [])];
  const nodes = new Map(plan.nodes.map((node) => [node.address, node]));
  for (const { doubt, declared } of plan.doubts) {
    if (!isStanding(doubt, state)) continue;
    const node = nodes.get(declared);
    const isAnswered =
      node?.imported === true ||
      (interactive === true && (node?.work === "create" || node?.work === "replace")) ||
      assumed.some((group) => isWithin(doubt.address, group) || isWithin(declared, group));
    if (await store.isRunning(doubt.txn)) inFlight.push(doubt);
    else if (!isAnswered) {
      unresolved.push(doubt);
      held.push(declared);
    } else if (node?.address !== doubt.address && !state.records.has(doubt.address))
      dismissed.push(doubt.address);
  }
  const answered = { ...plan, forgotten: [...new Set([...plan.forgotten, ...dismissed])] };
  return { plan: answered, unresolved, inFlight, held };
}

/** The run whose claims this one waited for may have died in the middle of a create. */
export async function requireNoNewDoubt(
  inFlight: readonly Doubt[],
  state: State,
  store: StateStore,
  saved: boolean,
): Promise<void> {
  for (const doubt of inFlight) {
    if (isStanding(doubt, state) && !(await store.isRunning(doubt.txn)))
      throw staleError([`the create of ${doubt.address} is now in doubt`], saved);
  }
}

function isStanding({ address, txn, call }: Doubt, { doubts }: State): boolean {
  return doubts.get(address)?.some((each) => each.txn === txn && each.call === call) === true;
}

/** A flag that was left in a pipeline must not answer for next month's crash. */
export function checkAssumptions(assumeAbsent: readonly Address[] = [], { doubts }: Plan): void {
  for (const group of assumeAbsent) {
    if (doubts.some(({ doubt, declared }) => isWithin(doubt.address, group) || isWithin(declared, group)))
      continue;
    throw new PravoError("failure", `--assume-absent ${group} matches no create that is in doubt`, {
      hint: '"pravo status" lists those that are. Leave the flag out once they are settled.',
    });
  }
}

// Holds back what an apply must not do unasked: repeat a create in doubt, or bring back what was rolled back.
import type { Hold } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { waysOut } from "../../model/doubt.ts";
import type { Doubt } from "../../state/record.ts";
import type { State, StateStore } from "../../state/store.ts";
import type { ApprovalOptions } from "../options.ts";
import { holdBack } from "../plan/holds.ts";
import type { Plan } from "../plan/plan.ts";
import type { Run } from "../run.ts";
import { answerDoubts } from "./doubts.ts";
import { redoFlags, rollbackHolds } from "./redo.ts";

/** A plan with all taken out that is held back. With anything unresolved or rolled back, the apply cannot succeed. */
export interface Guarded {
  readonly plan: Plan;
  /** The creates that stay in doubt. */
  readonly unresolved: readonly Doubt[];
  /** The creates that a live run has in flight. Its claims keep this run from repeating them. */
  readonly inFlight: readonly Doubt[];
  readonly rolledBack: readonly Hold[];
}

export async function guard(
  asPlanned: Plan,
  { specification }: Run,
  store: StateStore,
  options: Pick<ApprovalOptions, "interactive" | "assumeAbsent" | "redo">,
): Promise<Guarded> {
  const { plan, held, ...doubts } = await answerDoubts(asPlanned, store, options);
  const redo = [...(options.redo ?? []), ...(plan.redo ?? [])];
  const rolledBack = options.interactive ? [] : rollbackHolds(plan.report, redo);
  const holds = [...held.map((address): Hold => ({ address })), ...rolledBack];
  if (holds.length === 0) return { plan, rolledBack, ...doubts };

  const causes = new Map(holds.map((hold) => [hold.address, hold]));
  const { plan: rest, withheld } = holdBack(plan, [...causes.keys()], specification, await store.current());
  const report = {
    ...rest.report,
    held: withheld.map((address) => causes.get(address) ?? { address, follows: true }),
  };
  return { plan: { ...rest, report }, rolledBack, ...doubts };
}

/** Undefined if nothing was held back. `done` sums up the rest. */
export function holdError(
  { unresolved, rolledBack }: Guarded,
  state: State,
  done: string,
): PravoError | undefined {
  const listed = (subjects: readonly Pick<Hold, "address">[]): string =>
    [...new Set(subjects.map(({ address }) => address))].join(", ");
  const [facts, hints] = [
    new Set<string>(),
    new Set(unresolved.map((doubt) => waysOut(doubt, state.records.get(doubt.address)))),
  ];
  if (unresolved.length > 0) facts.add(`the create of ${listed(unresolved)} is in doubt`);
  for (const { txn, kind, who } of new Map(
    rolledBack.flatMap(({ undone }) => (undone ? [[undone.txn, undone]] : [])),
  ).values())
    facts.add(
      `applying ${listed(rolledBack.filter(({ undone }) => undone?.txn === txn))} would undo the ${kind} by ${who} (transaction ${txn})`,
    );
  if (rolledBack.length > 0)
    hints.add(
      `Change the files to say what should run. To bring it back as it was, apply with ${redoFlags(rolledBack)}.`,
    );
  if (facts.size === 0) return undefined;
  const message = `${[...facts].join(", and ")}. What depends on that was held back, and the rest is done: ${done}`;
  return new PravoError("failure", message, { hint: [...hints].join("\n") });
}

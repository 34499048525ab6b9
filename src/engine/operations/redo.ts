// Changes that would bring back what was rolled back, and what lets them through.
import { isWithin, type Address } from "../../model/address.ts";
import type { Change, Hold, PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { shellWord } from "../../model/text.ts";

function isCovered({ address, movedFrom = address }: Change, group: Address): boolean {
  return isWithin(address, group) || isWithin(movedFrom, group);
}

/** One for each change that undoes a rollback and that `redo` does not name. */
export function rollbackHolds({ changes }: PlanReport, redo: readonly Address[] = []): Hold[] {
  return changes.flatMap((change) => {
    const { address, origin } = change;
    const isHeld =
      origin?.kind === "undo" && origin.needsRedo && !redo.some((group) => isCovered(change, group));
    return isHeld ? { address, undone: origin.undone } : [];
  });
}

export function redoFlags(holds: readonly Hold[]): string {
  return [...new Set(holds.map(({ address }) => `--redo ${shellWord(address)}`))].join(" ");
}

/** For a plan that is only shown, so that its reader knows what a pipeline will make of it. */
export function withRedoHint(report: PlanReport, redo: readonly Address[] | undefined): PlanReport {
  const holds = rollbackHolds(report, redo);
  if (holds.length === 0) return report;
  const hint = `an apply with no prompt holds back what was rolled back, unless it is given ${redoFlags(holds)}`;
  return { ...report, hints: [...report.hints, hint] };
}

/** A flag that was left in a pipeline must not answer for next month's rollback. */
export function checkRedo(redo: readonly Address[] = [], { changes, deferred }: PlanReport): void {
  for (const group of redo) {
    if (changes.some((change) => change.origin?.kind === "undo" && isCovered(change, group))) continue;
    if (deferred.some(({ address }) => isWithin(group, address) || isWithin(address, group))) continue;
    throw new PravoError("failure", `--redo ${group} matches no change that undoes a rollback`, {
      hint: '"pravo plan" marks those that do. Leave the flag out once they are applied.',
    });
  }
}

// A revert keeps all later transactions, so it is refused where one of them has built on what it undoes.
import type { Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { History, TransactionRecord } from "../../state/history.ts";
import type { Timeline } from "../../state/timelines.ts";
import type { TransactionId } from "../../state/record.ts";
import { recordedReaders } from "../plan/removals.ts";
import type { Scope } from "./scope.ts";

interface Conflict {
  readonly what: string;
  readonly txn: TransactionId | undefined;
}

/** `gone` has the resources, by their addresses before the transaction, that what goes back needs and that are gone. */
export async function refuseConflicts(
  history: History,
  reverted: TransactionRecord,
  scope: Scope,
  gone: readonly Address[],
): Promise<void> {
  const after = await history.stateAt(reverted.last);
  const readers = recordedReaders(scope.now);
  const lastChange = (timeline: Timeline | undefined): TransactionId | undefined =>
    timeline?.changes.findLast(({ isMove }) => !isMove)?.txn;

  const conflicts = scope.past.resources.flatMap((timeline): Conflict[] => {
    const { changes, former: then, now } = timeline;
    const own = changes.filter(({ txn }) => txn === reverted.id);
    const last = own.at(-1);
    if (!last) return [];
    const [left, today] = [
      after.records.get(last.address),
      now === undefined ? undefined : scope.now.records.get(now),
    ];
    // A later change that has been taken back again stands in nobody's way.
    const isAsLeft =
      left && today ? left.configHash !== undefined && left.configHash === today.configHash : left === today;
    const later = changes
      .slice(changes.indexOf(last) + 1)
      .filter(({ isMove }) => (isMove ? own.some((each) => each.isMove) : !isAsLeft));
    const dependents =
      then === undefined && now !== undefined && timeline.object === "new" ? readers.of(now) : [];
    return [
      ...later.map(({ txn }) => ({ what: `${now ?? last.address} was changed`, txn })),
      ...dependents.flatMap((address) => {
        const reader = scope.atNow(address);
        return reader && !scope.covers(reader)
          ? { what: `${address}, which reads ${now}, was applied`, txn: lastChange(reader) }
          : [];
      }),
    ];
  });
  conflicts.push(
    ...gone.map((address) => ({
      what: `${address}, which is needed, was destroyed`,
      txn: lastChange(scope.atThen(address)),
    })),
  );
  if (conflicts.length === 0) return;

  const lines = new Set<string>();
  for (const { what, txn } of conflicts) {
    const by = txn === undefined ? undefined : await history.transaction(txn);
    lines.add(`\n  - ${what}${by ? ` by ${by.id} (${by.actor || by.user}: ${by.command})` : ""}`);
  }
  throw new PravoError(
    "failure",
    `cannot revert ${reverted.id}, since later transactions have built on it:${[...lines].join("")}`,
    {
      hint: `Revert those first, the newest first. To drop their changes too, run "pravo rollback --to @${scope.past.point} --target ADDR".`,
    },
  );
}

import type { Address } from "../model/address.ts";
import type { Change, PlanReport } from "../model/change.ts";
import { equalValues } from "../model/value.ts";
import type { RecordChange, TransactionRecord } from "../state/history.ts";
import type { ResourceRecord } from "../state/record.ts";
import type { State } from "../state/store.ts";
import type { FormerAddress } from "./renames.ts";
import type { Mark, Tally } from "./wire.ts";

export type Marks = Map<Address, Mark>;

const DONE: Readonly<Record<RecordChange["action"], Mark>> = {
  create: "created",
  update: "changed",
  replace: "replaced",
  delete: "destroyed",
  import: "imported",
  read: "read",
  restore: "changed",
  move: "moved",
  forget: "forgotten",
  drift: "drifted",
  gone: "gone",
  "delete-deposed": "replaced",
  failed: "failed",
  started: "doubtful",
};

export function markOfChange({ action, afterRevision }: RecordChange, { status }: TransactionRecord): Mark {
  if (action === "started" && status === "running") return "working";
  return action === "restore" && afterRevision === 0 ? "forgotten" : DONE[action];
}

/** Where several things happened to a resource, the last one counts. */
export function marksOfRun(transaction: TransactionRecord, changes = transaction.changes): Marks {
  return new Map(changes.map((change) => [change.address, markOfChange(change, transaction)]));
}

export function marksOfPlan({ changes }: PlanReport): Marks {
  const marks: Marks = new Map();
  for (const change of changes) {
    const mark = plannedMark(change);
    if (mark && !(change.deposed !== undefined && marks.has(change.address))) marks.set(change.address, mark);
  }
  return marks;
}

function plannedMark({ action, deposed, deferred, importId, movedFrom, drift }: Change): Mark | undefined {
  if (deposed !== undefined) return "replaced";
  if (action === "forget") return DONE[action];
  if (action === "create" || action === "update" || action === "replace" || action === "delete")
    return DONE[action];
  if (importId !== undefined) return "imported";
  if (movedFrom !== undefined) return "moved";
  if (deferred && action === "read") return "read";
  return drift && (drift.after ? "drifted" : "gone");
}

export function marksBetween(before: State, after: State, former: FormerAddress): Marks {
  const marks: Marks = new Map();
  const remaining = new Set<Address | undefined>();
  for (const [address, record] of after.records) {
    const origin = former(address);
    const old = origin && before.records.get(origin);
    remaining.add(origin);
    if (!old) marks.set(address, "created");
    else if (old.gone !== record.gone || !equalValues(old.object.attributes, record.object.attributes))
      marks.set(address, (record.driftedAt !== old.driftedAt && driftOf(record)) || "changed");
    else if (origin !== address) marks.set(address, "moved");
  }
  for (const address of before.records.keys())
    if (!remaining.has(address) && !marks.has(address)) marks.set(address, "destroyed");
  return marks;
}

/** What earlier transactions found and none has put right. */
export function standingMarks({ records, doubts }: State, running: ReadonlySet<string>): Marks {
  const marks: Marks = new Map();
  for (const [address, record] of records) {
    const mark = driftOf(record);
    if (mark) marks.set(address, mark);
  }
  for (const [address, calls] of doubts)
    marks.set(address, calls.some(({ txn }) => running.has(txn)) ? "working" : "doubtful");
  return marks;
}

function driftOf({ gone, driftedAt }: ResourceRecord): Mark | undefined {
  return gone ? "gone" : driftedAt === undefined ? undefined : "drifted";
}

export function tallyOf(marks: Iterable<Mark>): Tally {
  const tally: Tally = {};
  for (const mark of marks) tally[mark] = (tally[mark] ?? 0) + 1;
  return tally;
}

// The commands that the page offers for going back. Each names a transaction, so it means the same whenever it is run.
import type { RecordChange, TransactionRecord } from "../state/history.ts";
import { isRunning, type Chronicle } from "./chronicle.ts";
import type { Span } from "./spans.ts";
import type { Summary } from "./wire.ts";

/** Completes the words after `pravo` with what finds the state. */
export type CommandLine = (words: readonly string[]) => Promise<string>;

const REVERTIBLE: readonly RecordChange["action"][] = [
  "create",
  "update",
  "replace",
  "delete",
  "import",
  "forget",
];

export async function rollbackOf(
  { subject, transaction, earlier, before, after }: Span,
  chronicle: Chronicle,
  commandLine: CommandLine,
): Promise<Summary["rollback"]> {
  const [target, { seq }] = subject === "range" ? [earlier, before] : [transaction, after];
  if (subject === "plan" || !target || isRunning(target)) return undefined;
  const isUnfinished = target.status === "failed" || target.status === "interrupted";
  const isPresent = subject === "run" && target.id === chronicle.lastChangeAt(chronicle.present.seq)?.id;
  if (isPresent && !isUnfinished) return undefined;
  const note = isUnfinished
    ? "The transaction did not finish, so this returns to the point before it."
    : seq < target.last
      ? "This returns to the end of the transaction."
      : undefined;
  return { command: await commandLine(["rollback", "--to", target.id]), note };
}

export async function revertOf(
  { subject, transaction }: Span,
  commandLine: CommandLine,
): Promise<Summary["revert"]> {
  if (subject !== "run" || !transaction || !canBeReverted(transaction)) return undefined;
  return {
    command: await commandLine(["revert", transaction.id]),
    note: "Later transactions are kept. It refuses if they changed the same resources.",
  };
}

function canBeReverted(transaction: TransactionRecord): boolean {
  return !isRunning(transaction) && transaction.changes.some(({ action }) => REVERTIBLE.includes(action));
}

import { remembered } from "../model/memo.ts";
import type { EventDocument, History, Point, RecordChange, TransactionRecord } from "../state/history.ts";
import { PURGED, type TransactionId } from "../state/record.ts";

interface Findings {
  /** The events up to this one have been looked at. */
  readTo: Point;
  readonly writes: Set<string>;
}

/** Finds the calls that failed but left an object. The log has each as a write, whose record has no config hash. */
export class HalfDone {
  readonly #history: History;
  readonly #findings = new Map<TransactionId, Findings>();

  constructor(history: History) {
    this.#history = history;
  }

  /** The transaction, with those writes as failures. Each of its events is read once. */
  async exposedIn(transaction: TransactionRecord): Promise<TransactionRecord> {
    const { id, status, changes, first, last } = transaction;
    if (status === "applied" || !changes.some(isWrite)) return transaction;
    const found = remembered(this.#findings, id, () => ({ readTo: first, writes: new Set<string>() }));
    if (found.readTo < last) {
      for await (const event of this.#history.events({ from: found.readTo, to: last }))
        if (event.txn === id && isHalfDone(event)) found.writes.add(keyOf(event.addr, event.revision));
      found.readTo = last;
    }
    const hasFailed = (change: RecordChange): boolean =>
      isWrite(change) && found.writes.has(keyOf(change.address, change.afterRevision));
    return {
      ...transaction,
      changes: changes.map((change) => (hasFailed(change) ? { ...change, action: "failed" } : change)),
    };
  }
}

function isWrite({ action }: RecordChange): boolean {
  return action === "create" || action === "update" || action === "replace";
}

/** A purge erases the hash too, and then only a taint still tells. */
function isHalfDone({ type, attributes, config_hash, binding }: EventDocument): boolean {
  if (type !== "ObjectRecorded") return false;
  if (attributes !== PURGED) return config_hash === undefined;
  return typeof binding === "object" && binding !== null && "tainted" in binding && binding.tainted === true;
}

function keyOf(address: unknown, revision: unknown): string {
  return JSON.stringify([address, revision]);
}

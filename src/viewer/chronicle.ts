import type { TransactionKind } from "../model/transaction.ts";
import { commitText, whoBegan } from "../render/history.ts";
import type {
  History,
  Move,
  Point,
  RecordChange,
  TransactionFilter,
  TransactionRecord,
} from "../state/history.ts";
import type { State } from "../state/store.ts";
import { HalfDone } from "./half-done.ts";
import { marksOfRun, tallyOf } from "./marks.ts";
import { Recent } from "./recent.ts";
import type { Run } from "./wire.ts";

const FIRST_CHANGES = 200;
const KEPT_STATES = 12;

const APPLYING: readonly TransactionKind[] = ["apply", "destroy", "rollback", "revert"];

/** A run can die without a word, so one that is silent is looked at again this often. */
const SILENCE_MS = 2000;

/** The log as last read. It reads only what is new, since each read takes a turn from a running apply. */
export class Chronicle {
  readonly history: History;
  /** Never behind the transactions. */
  present: State;
  /** The latest changes and the latest runs of any kind, oldest first, with those that are running at the end. */
  transactions: readonly TransactionRecord[] = [];
  /** Whether changes are left out, and whether any runs are. */
  hasEarlier = false;
  isAbridged = false;
  version = "";
  #tags: ReadonlyMap<string, Point> = new Map();
  #limit = FIRST_CHANGES;
  /** The transactions take in every event up to this one. */
  #covered: Point = 0;
  #readAt = 0;
  #turn: Promise<void> = Promise.resolve();
  readonly #states = new Recent<Point, State>(KEPT_STATES);
  readonly #moves = new Recent<Point | undefined, readonly Move[]>(1);
  readonly #runs = new WeakMap<TransactionRecord, Omit<Run, "tags">>();
  readonly #halfDone: HalfDone;

  constructor(history: History, present: State) {
    this.history = history;
    this.present = present;
    this.#halfDone = new HalfDone(history);
  }

  /** `limit` is how many changes to hold at least, if there are as many. */
  catchUp(limit = 0): Promise<void> {
    const read = (): Promise<void> => this.#read(limit);
    return (this.#turn = this.#turn.then(read, read));
  }

  stateAt(point: Point): Promise<State> {
    if (point === this.present.seq) return Promise.resolve(this.present);
    return this.#states.get(point, () => this.history.stateAt(point));
  }

  /** As the history has them, except that every call that failed is a failure. */
  async list(filter: TransactionFilter): Promise<TransactionRecord[]> {
    const listed: TransactionRecord[] = [];
    for (const each of await this.history.transactions(filter))
      listed.push(await this.#halfDone.exposedIn(each));
    return listed;
  }

  async transaction(name: string): Promise<TransactionRecord | undefined> {
    const found = await this.history.transaction(name);
    return found && this.#halfDone.exposedIn(found);
  }

  moves(): Promise<readonly Move[]> {
    const mover = this.transactions.findLast(({ changes }) =>
      changes.some(({ action }) => action === "move"),
    );
    return this.#moves.get(mover?.last, () => this.history.moves());
  }

  runOf(transaction: TransactionRecord): Run {
    const run = this.#runs.get(transaction) ?? outline(transaction);
    this.#runs.set(transaction, run);
    // A tag of the present may be made after any number of plans, and still names what the last change left.
    const tags = [...this.#tags].filter(([, point]) => this.lastChangeAt(point)?.id === transaction.id);
    return { ...run, tags: tags.map(([name]) => name) };
  }

  /** What is costly to find again is kept until another transaction has ended. */
  get lastEnded(): TransactionRecord | undefined {
    return this.transactions.findLast((each) => !isRunning(each));
  }

  lastChangeAt(point: Point): TransactionRecord | undefined {
    return this.transactions.findLast((each) => each.last <= point && !isQuiet(each));
  }

  /** The transaction that left the state as it is at a point, however long ago. It may go on beyond the point. */
  async changeBehind(point: Point): Promise<TransactionRecord | undefined> {
    for await (const { txn } of this.history.events({ from: Math.max(0, point - 1), to: point })) {
      const owner = this.transactions.find(({ id }) => id === txn) ?? (await this.transaction(txn));
      if (owner && changesIn(await this.stateAt(point), owner).length > 0) return owner;
    }
    const held = this.lastChangeAt(point);
    if (held || !this.hasEarlier) return held;
    return (await this.list({ until: point, changing: true, limit: 1 }))[0];
  }

  async #read(limit: number): Promise<void> {
    const head = await this.history.resolve("head");
    const widens = limit > this.#limit && this.isAbridged;
    const mayHaveDied = this.transactions.some(isRunning) && performance.now() - this.#readAt > SILENCE_MS;
    if (head === this.#covered && !widens && !mayHaveDied) return;
    if (widens) this.#limit = limit;
    const transactions = (!widens && (await this.#extended(head))) || (await this.#afresh());
    this.#tags = await this.history.tags();
    this.present = await this.history.stateAt();
    this.transactions = transactions.sort(
      (a, b) => Number(isRunning(a)) - Number(isRunning(b)) || a.last - b.last,
    );
    this.#covered = head;
    this.version = [head, this.present.seq, transactions.length, transactions.filter(isRunning).length].join(
      "-",
    );
    this.#readAt = performance.now();
  }

  /** Undefined if the past may have changed: only a plan neither rewrites it nor marks a value as sensitive. */
  async #extended(head: Point): Promise<TransactionRecord[] | undefined> {
    const known = this.transactions;
    if (known.length === 0 || head < this.#covered) return undefined;
    const since = Math.min(this.#covered, ...known.filter(isRunning).map(({ last }) => last - 1));
    const fresh = await this.list({ since });
    if (fresh.some((each) => each.kind !== "plan" && !isRunning(each))) return undefined;
    const ids = new Set(fresh.map(({ id }) => id));
    return [...known.filter(({ id }) => !ids.has(id)), ...fresh];
  }

  async #afresh(): Promise<TransactionRecord[]> {
    const latest = await this.list({ limit: this.#limit + 1 });
    const isAbridged = latest.length > this.#limit;
    const lacking = this.#limit + 1 - latest.filter((each) => !isQuiet(each)).length;
    // An interrupted run is listed by when that was noticed, so only a finished one tells how far the list reaches.
    const until = (latest.findLast(({ finished }) => finished !== undefined)?.last ?? Infinity) - 1;
    const earlier = isAbridged ? await this.list({ until, changing: true, limit: lacking }) : [];
    this.#states.clear();
    this.isAbridged = isAbridged;
    this.hasEarlier = earlier.length === lacking;
    const found = [...new Map([...latest, ...earlier].map((each) => [each.id, each])).values()];
    return this.hasEarlier ? found.slice(0, -1) : found;
  }
}

export function isRunning({ status }: TransactionRecord): boolean {
  return status === "running";
}

/** Those of a transaction's changes that it had made by the time of a state. */
export function changesIn(
  { seq, records }: State,
  { changes, last }: TransactionRecord,
): readonly RecordChange[] {
  if (seq >= last) return changes;
  return changes.filter(({ address, beforeRevision, afterRevision }) => {
    const revision = records.get(address)?.revision ?? 0;
    return revision !== beforeRevision && (afterRevision === 0 ? revision === 0 : revision >= afterRevision);
  });
}

function isQuiet({ changes, outputs, kind, status }: TransactionRecord): boolean {
  const isAboutTo = status === "running" && APPLYING.includes(kind);
  return changes.length + outputs.length === 0 && !isAboutTo;
}

function outline(transaction: TransactionRecord): Omit<Run, "tags"> {
  const { id, kind, status, started, finished, command, reason, summary, last } = transaction;
  return {
    id,
    kind,
    status: transaction.isWaiting ? "waiting" : status,
    started,
    finished,
    who: whoBegan(transaction),
    command,
    reason,
    commit: commitText(transaction),
    summary,
    last,
    tally: tallyOf(marksOfRun(transaction).values()),
    quiet: isQuiet(transaction),
  };
}

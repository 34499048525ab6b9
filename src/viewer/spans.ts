import { touchesObject, type Change, type PlanReport } from "../model/change.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Point, TransactionRecord } from "../state/history.ts";
import { movedBetween } from "../state/moved.ts";
import type { TransactionId } from "../state/record.ts";
import type { State } from "../state/store.ts";
import { changesIn, isRunning, type Chronicle } from "./chronicle.ts";
import { marksBetween, marksOfPlan, marksOfRun, type Marks } from "./marks.ts";
import { Recent } from "./recent.ts";
import { formerAddresses, type FormerAddress } from "./renames.ts";
import { SAVED, type Moment, type Subject } from "./wire.ts";

export interface SavedPlan {
  readonly name: string;
  /** `stale` holds the reasons why it can no longer be applied, and `txn` made it. */
  read(): Promise<{
    readonly plan: PlanReport;
    readonly stale: readonly string[];
    readonly txn: TransactionId;
  }>;
}

/** A moment, looked up: two states, and what lies between them. For a plan both are the state that it changes. */
export interface Span {
  readonly subject: Subject;
  readonly before: State;
  readonly after: State;
  readonly marks: Marks;
  /** Leads from an address in `after` to that in `before`. Absent where nothing can have moved. */
  readonly former?: FormerAddress;
  readonly transaction?: TransactionRecord;
  readonly earlier?: TransactionRecord;
  /** Also that of a running apply. */
  readonly plan?: PlanReport;
  readonly stale?: readonly string[];
  /** The planned creates, if a call failed: one that left no record is known only from these. */
  readonly attempted?: readonly Change[];
  /** What providers said of the calls that failed. It was masked before it was recorded. */
  readonly errors?: ReadonlyMap<unknown, string>;
}

interface Stop {
  readonly point: Point;
  readonly transaction: TransactionRecord | undefined;
}

/** Looks moments up. The graph and the panel ask about the same one, so the last few are kept. */
export class Spans {
  readonly #chronicle: Chronicle;
  readonly #saved: SavedPlan | undefined;
  readonly #spans = new Recent<string, Span>(4);
  readonly #readings = new Recent<string | undefined, Awaited<ReturnType<SavedPlan["read"]>>>(1);
  #underWay: { readonly id: string; readonly plan: PlanReport | undefined } | undefined;

  constructor(chronicle: Chronicle, saved: SavedPlan | undefined) {
    this.#chronicle = chronicle;
    this.#saved = saved;
  }

  of({ at, from, plan }: Moment): Promise<Span> {
    const chronicle = this.#chronicle;
    return this.#spans.get(JSON.stringify([chronicle.version, at, from, plan]), async () => {
      if (plan !== undefined) return this.#plan(plan, chronicle.present);
      const stop = await this.#stop(at);
      return from === undefined ? this.#run(stop) : this.#range(await this.#stop(from), stop);
    });
  }

  async #stop(rev: string | undefined): Promise<Stop> {
    const { history, present, transactions } = this.#chronicle;
    if (rev === undefined)
      return { point: present.seq, transaction: this.#chronicle.lastChangeAt(present.seq) };
    const named = transactions.find(({ id }) => id === rev) ?? (await this.#chronicle.transaction(rev));
    if (named) return { point: isRunning(named) ? present.seq : named.last, transaction: named };
    const point = await history.resolve(rev);
    return { point, transaction: await this.#chronicle.changeBehind(point) };
  }

  async #run({ point, transaction }: Stop): Promise<Span> {
    const after = await this.#chronicle.stateAt(point);
    if (!transaction) return { subject: "run", before: after, after, marks: new Map() };
    const before = await this.#chronicle.stateAt(transaction.first - 1).catch(unlessLost(after));
    const plan = isRunning(transaction) ? await this.#planUnderWay(transaction) : undefined;
    const changes = changesIn(after, transaction);
    const marks = marksOfRun(transaction, changes);
    const former = formerAddresses(
      new Map(changes.flatMap(({ address, from }) => (from ? [[address, from]] : []))),
    );
    for (const { address, action } of plan?.changes ?? []) {
      const isToCome = [undefined, "drifted", "gone", "moved"].includes(marks.get(address));
      const isHalfWay = action === "replace" && marks.get(address) === "destroyed";
      if (touchesObject(action) && (isToCome || isHalfWay)) marks.set(address, "waiting");
    }
    const errors = await this.#errors(transaction);
    const plans = errors && (await this.#chronicle.history.plans(transaction.id));
    const attempted = plans?.flatMap(({ changes }) => changes.filter(({ action }) => action === "create"));
    return { subject: "run", before, after, marks, former, transaction, plan, errors, attempted };
  }

  async #errors(transaction: TransactionRecord): Promise<Span["errors"]> {
    const { id, changes, first, last } = transaction;
    if (isRunning(transaction) || !changes.some(({ action }) => action === "failed")) return undefined;
    const errors = new Map<unknown, string>();
    for await (const { txn, type, addr, message } of this.#chronicle.history.events({
      from: first,
      to: last,
    }))
      if (txn === id && type === "CallFailed" && typeof message === "string") errors.set(addr, message);
    return errors;
  }

  /** Only a plan that defers something is followed by another. */
  async #planUnderWay({ id }: TransactionRecord): Promise<PlanReport | undefined> {
    if (this.#underWay?.id !== id || this.#underWay.plan?.deferred.length !== 0)
      this.#underWay = { id, plan: (await this.#chronicle.history.plans(id)).at(-1) };
    return this.#underWay.plan;
  }

  async #range(one: Stop, other: Stop): Promise<Span> {
    const [start, end] = one.point <= other.point ? [one, other] : [other, one];
    const [before, after] = [
      await this.#chronicle.stateAt(start.point),
      await this.#chronicle.stateAt(end.point),
    ];
    const former = formerAddresses(movedBetween(before, after, await this.#chronicle.moves()));
    return {
      subject: "range",
      before,
      after,
      marks: marksBetween(before, after, former),
      former,
      earlier: start.transaction,
      transaction: end.transaction,
    };
  }

  async #plan(name: string, present: State): Promise<Span> {
    const chronicle = this.#chronicle;
    const saved = this.#saved;
    if (name === SAVED) {
      if (!saved)
        throw new PravoError("failure", "no saved plan is served", { hint: 'Run "pravo serve FILE".' });

      const { plan, stale, txn } = await this.#readings.get(chronicle.lastEnded?.id, () => saved.read());
      const [marks, transaction] = [marksOfPlan(plan), await chronicle.transaction(txn)];
      return { subject: "plan", before: present, after: present, marks, plan, stale, transaction };
    }
    const transaction = await chronicle.transaction(name);
    const [plan] = transaction ? await chronicle.history.plans(transaction.id) : [];
    if (!transaction || !plan)
      throw new PravoError("failure", `${name} is not a transaction that made a plan`);
    const state = await chronicle.stateAt(transaction.first - 1);
    return { subject: "plan", before: state, after: state, marks: marksOfPlan(plan), plan, transaction };
  }
}

/** A repair can leave points at which the state is not known. The transaction that ends the gap still shows. */
function unlessLost(fallback: State): (error: unknown) => State {
  return (error) => {
    if (error instanceof PravoError && error.kind === "failure") return fallback;
    throw error;
  };
}

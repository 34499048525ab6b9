import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digestOf } from "../log/chain.ts";
import { makePrivateDirectory } from "../log/files.ts";
import type { CheckpointName } from "../log/log.ts";
import type { Address } from "../model/address.ts";
import type { PlanReport } from "../model/change.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Path } from "../model/path.ts";
import type { Sources } from "../model/sources.ts";
import { encodeCheckpoint } from "./checkpoint.ts";
import { explain } from "./errors.ts";
import { eventDocument } from "./event-documents.ts";
import { Fingerprint, loadHash } from "./fingerprint.ts";
import type {
  AppliedSources,
  AttributeOrigin,
  Claim,
  DriftTrail,
  EventDocument,
  EventFilter,
  History,
  LogStatus,
  Move,
  ObjectVersion,
  Point,
  Replay,
  StateMachine,
  TransactionFilter,
  TransactionRecord,
  Verification,
} from "./history.ts";
import { JsonFiles } from "./json-files.ts";
import { ifPossible, type Ledger } from "./ledger.ts";
import type { Tracer } from "./machine.ts";
import { viewOf, type Projection } from "./projection.ts";
import { appliedSources, blame, claimsOf, hasSource, plansOf, statusOf } from "./queries.ts";
import { beforeReads, driftTrail } from "./reads.ts";
import type { TransactionId } from "./record.ts";
import { isFullyMarked, Redactor } from "./redactor.ts";
import { ambiguous, isTransactionName, resolve } from "./resolve.ts";
import type { State } from "./store.ts";
import { readSources, SourcesErased } from "./stored-sources.ts";
import type { Timelines } from "./timelines.ts";
import {
  listTransactions,
  locate,
  ownerOf,
  pastOf,
  readTransaction,
  spanOf,
  type Past,
} from "./transactions.ts";

const FOLLOW_MS = 300;

/** Answers questions about the past from a log. */
export class LogHistory implements History {
  protected readonly ledger: Ledger;
  protected readonly name: string;
  #tracer: Tracer | undefined;
  #redaction: { readonly head: string; readonly from: Point; readonly redactor: Redactor } | undefined;

  constructor(ledger: Ledger, name: string) {
    this.ledger = ledger;
    this.name = name;
  }

  resolve(rev: string): Promise<Point> {
    return this.ask((past) => resolve(past, rev, { now: this.ledger.log.now(), openEnded: false }));
  }

  resolveSince(rev: string): Promise<Point> {
    return this.ask((past) => resolve(past, rev, { now: this.ledger.log.now(), openEnded: true }));
  }

  stateAt(point?: Point): Promise<State> {
    return this.ask(async (past) => {
      const { projection } = await this.#pastAt(past, point);
      return (await this.#redactorAt(past, projection.seq)).state(viewOf(() => projection));
    });
  }

  transactions(filter: TransactionFilter = {}): Promise<readonly TransactionRecord[]> {
    return this.ask(async (past) => this.#redacted(past, await listTransactions(past, filter)));
  }

  transaction(name: string): Promise<TransactionRecord | undefined> {
    return this.ask(async (past) => {
      const found = isTransactionName(name) ? await locate(past, name) : [];
      if (found.length > 1)
        throw ambiguous(
          name,
          found.map((each) => spanOf(each).id),
        );
      return found[0] && (await this.#redacted(past, [await readTransaction(past, found[0])]))[0];
    });
  }

  moves(): Promise<readonly Move[]> {
    return this.ask(async ({ reader, projection }) => {
      const moves: Move[] = [];
      for await (const { header } of reader.thread("@moves", projection.threads.get("@moves"), "RecordMoved"))
        moves.push({ from: header.address, to: header.to, seq: header.seq });
      return moves.reverse();
    });
  }

  plans(txn: TransactionId): Promise<readonly PlanReport[]> {
    return this.ask(async (past) => {
      const plans = await plansOf(past, txn, (point) => this.ledger.projectionAt(point));
      const redactor = await this.#redactor(past, plans[0]?.seq);
      return plans.map(({ plan, seq }) => redactor.plan(plan, seq));
    });
  }

  redactPlan(plan: PlanReport): Promise<PlanReport> {
    return this.ask(async (past) => (await this.#redactor(past)).plan(plan, past.projection.seq));
  }

  async *events({
    from = 0,
    to = Infinity,
    follow,
    ...masking
  }: EventFilter = {}): AsyncGenerator<EventDocument> {
    try {
      for (let seen = from; seen < to; await sleep(FOLLOW_MS)) {
        const projection = await this.ledger.snapshot();
        const { seq } = projection;
        const { reader } = this.ledger;
        const redactor = masking.showSensitive
          ? Redactor.none()
          : await this.#redactor({ reader, projection }, seen);
        for await (const page of reader.pages(seen, Math.min(to, seq))) {
          const payloads = await reader.payloads(page.map(({ entry }) => entry));
          // The reader of the events may block on a full pipe.
          await this.ledger.log.release();
          yield* page.map(({ header }, index) =>
            eventDocument(header, payloads[index] ?? [], { ...masking, redactor }),
          );
        }
        seen = Math.max(seen, seq);
        if (!follow || follow.aborted || seen >= to) return;
      }
    } catch (error) {
      throw explain(error, this.name);
    }
  }

  appliedSources(point?: Point): Promise<AppliedSources | undefined> {
    return this.ask(async (past) => {
      const then = await this.#projectionAt(past, point);
      const applied = await appliedSources(past, then);
      // Each plan asks about the present, when nothing has become sensitive since.
      if (!applied || applied.transaction.last === past.projection.marks.lastApply) return applied;
      const redactor = await this.#redactor(past, applied.transaction.first);
      return { ...applied, transaction: redactor.labels(applied.transaction) };
    }).catch((error: unknown) => {
      if (point === undefined && error instanceof SourcesErased) return undefined;
      throw error;
    });
  }

  sourcesOf(apply: Point): Promise<{ sources: Sources; end: Point }> {
    return this.ask(async (past) => {
      const begun = await past.reader.at(apply, "ApplyBegun");
      return {
        sources: await readSources(past.reader, begun),
        end: spanOf(await ownerOf(past, begun.header)).last,
      };
    });
  }

  settledPoint(point: Point): Promise<Point> {
    return this.ask(async (past) =>
      (await import("./timelines.ts")).settledPoint(past, await this.#projectionAt(past, point)),
    );
  }

  timelines(point: Point): Promise<Timelines> {
    return this.ask(async (past) => {
      const { projection } = await this.#pastAt(past, point);
      return (await import("./timelines.ts")).timelinesAt(past, projection);
    });
  }

  hasSource(content: Uint8Array): Promise<boolean> {
    return this.ask((past) => hasSource(past, digestOf(content)));
  }

  blame(address: Address, point?: Point, paths?: readonly Path[]): Promise<readonly AttributeOrigin[]> {
    return this.ask(async (past) => {
      const origins = await blame(await this.#pastAt(past, point), address, paths);
      const redactor = await this.#redactor(past, earliest(origins.map(({ seq }) => seq)));
      return origins.map((origin) => ({ ...origin, transaction: redactor.labels(origin.transaction) }));
    });
  }

  beforeReads(address: Address, revision: number): Promise<ObjectVersion | undefined> {
    return this.ask(async (past) => {
      const version = await beforeReads(past, address, revision);
      return version && redactedVersion(version, await this.#redactor(past, version.seq));
    });
  }

  driftTrails(addresses: readonly Address[]): Promise<ReadonlyMap<Address, DriftTrail>> {
    return this.ask(async (past) => {
      const trails = new Map<Address, DriftTrail>();
      for (const address of addresses) {
        const trail = await driftTrail(past, address);
        if (trail) trails.set(address, trail);
      }
      const redactor = await this.#redactor(
        past,
        earliest([...trails.values()].map(({ settled }) => settled.seq)),
      );
      for (const [address, { settled, found }] of trails) {
        trails.set(address, {
          settled: redactedVersion(settled, redactor),
          found: found && redactedVersion(found, redactor),
        });
      }
      return trails;
    });
  }

  status(point?: Point): Promise<LogStatus> {
    return this.ask(async (present) => {
      const past = await this.#pastAt(present, point);
      const status = await statusOf(past, await this.#redactorAt(present, past.projection.seq));
      return {
        ...status,
        inBucket: this.ledger.log.url !== undefined,
        sealed: past.reader.keys !== undefined,
        fingerprint: await this.fingerprint(past.projection),
      };
    });
  }

  async fingerprint({ records }: State): Promise<string> {
    if (!this.ledger.cover) await this.ask(() => undefined);
    const fingerprint = new Fingerprint(await loadHash(), this.ledger.reader.rehash);
    for (const [address, record] of records) fingerprint.set(address, record);
    return fingerprint.text;
  }

  machine(): Promise<StateMachine> {
    return this.ask(async (past) => {
      const { Tracer } = await import("./machine.ts");
      // It is out of reach while it works, and stays so if it fails.
      const kept = this.#tracer;
      this.#tracer = undefined;
      const tracer = kept?.leadsTo(past) ? kept : await Tracer.start(past.reader);
      const machine = await tracer.machineAt(past, await this.#redactor(past, 0));
      this.#tracer = tracer;
      return machine;
    });
  }

  claims(): Promise<readonly Claim[]> {
    return this.ask((past) => claimsOf(past, past.projection.open.values()));
  }

  tags(): Promise<ReadonlyMap<string, Point>> {
    return this.ask(({ projection }) => projection.tags);
  }

  replay({ to, out }: { readonly to?: Point; readonly out?: string } = {}): Promise<Replay> {
    return this.ask(async (past) => {
      const { replayTo, requireEmpty, summarize, writeSources } = await import("./replay.ts");
      const { ledger } = this;
      const { reader } = past;
      if (to !== undefined) requireCertain(past.projection, to);
      if (out !== undefined) requireEmpty(out);
      const restoresCaches = to === undefined && ledger.cover !== undefined;
      const save = (name: CheckpointName, projection: Projection): Promise<void> =>
        ifPossible(() => ledger.log.checkpoints.put(name, encodeCheckpoint(projection, reader.keys)));
      let latest: Parameters<typeof save> | undefined;
      const replayed = await replayTo(past, to ?? past.projection.seq, async (name, projection) => {
        if (!restoresCaches) return;
        latest = name.lasting ? undefined : [name, projection.copy()];
        if (name.lasting) await save(name, projection);
      });
      if (latest) await save(...latest);
      if (restoresCaches) await ledger.inTurn(() => ledger.project({ rebuild: true }));
      if (out !== undefined) {
        const apply = replayed.steps.findLast((step) => step.apply !== undefined)?.apply;
        // First, as it fails where they were purged.
        const sources = apply && (await readSources(reader, await reader.at(apply, "ApplyBegun")));
        makePrivateDirectory(out);
        if (sources) writeSources(join(out, "spec"), sources);
        await new JsonFiles(out).rebuild(0, reader, replayed.projection);
      }
      const summary = summarize(replayed);
      return { ...summary, transactions: await this.#redacted(past, summary.transactions) };
    });
  }

  verify(): Promise<Verification> {
    return this.explained(async () => (await import("./verify.ts")).verify(this.ledger));
  }

  /** Lets go of the log afterwards, as the caller may go on to compute or prompt for any length of time. */
  protected async explained<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await this.translated(work);
    } finally {
      await this.ledger.log.release();
    }
  }

  protected async translated<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw explain(error, this.name);
    }
  }

  /**
   * Brings into the log what has been kept outside it. This comes first, or an answer or a copy would lack that,
   * and a rewrite would pass it by.
   */
  protected async deliver(): Promise<void> {}

  protected async ask<Result>(question: (past: Past) => Result | Promise<Result>): Promise<Result> {
    const { ledger } = this;
    await this.deliver();
    return this.explained(async () => {
      const projection = await ledger.snapshot();
      return question(pastOf(ledger.reader, projection, ledger.log.now(), ledger.surroundings));
    });
  }

  /** For `point` and all later ones. It serves until the log grows, since a listing asks about point after point. */
  async #redactor(
    { reader, projection }: Omit<Past, "isRunning">,
    point = projection.seq,
  ): Promise<Redactor> {
    const head = projection.marks.head.hash;
    if (this.#redaction?.head === head && this.#redaction.from <= point) return this.#redaction.redactor;
    const projectionAt = (at: Point): Promise<Projection> => this.ledger.projectionAt(at);
    const redactor = await Redactor.since({ reader, projection, projectionAt }, point);
    this.#redaction = { head, from: point, redactor };
    return redactor;
  }

  /** For the state at one point. Most questions are about the present, and a search of it is seldom needed. */
  async #redactorAt(past: Past, point: Point): Promise<Redactor> {
    const isNeedless = point === past.projection.seq && (await isFullyMarked(past));
    return isNeedless ? Redactor.none() : this.#redactor(past, point);
  }

  async #redacted<Listed extends TransactionRecord>(
    past: Past,
    listed: readonly Listed[],
  ): Promise<Listed[]> {
    const redactor = await this.#redactor(past, earliest(listed.map(({ first }) => first - 1)));
    return listed.map((transaction) => redactor.labels(transaction));
  }

  async #projectionAt({ projection }: Past, point = projection.seq): Promise<Projection> {
    if (point === projection.seq) return projection;
    if (point < projection.seq) return this.ledger.projectionAt(point);
    throw new PravoError("failure", `there is no event ${point}: the log ends at event ${projection.seq}`);
  }

  async #pastAt(present: Past, point = present.projection.seq): Promise<Past> {
    if (point === present.projection.seq) return present;
    requireCertain(present.projection, point);
    const projection = await this.#projectionAt(present, point);
    const now = Date.parse(projection.marks.time ?? "");
    return pastOf(present.reader, projection, now, { isAlive: () => undefined });
  }
}

function redactedVersion(version: ObjectVersion, redactor: Redactor): ObjectVersion {
  return { ...version, object: redactor.object(version.address, version.seq, version.object) };
}

function earliest(points: readonly Point[]): Point | undefined {
  return points.toSorted((a, b) => a - b)[0];
}

function requireCertain({ marks }: Projection, point: Point): void {
  const span = marks.uncertain.find(([from, to]) => from <= point && point < to);
  if (!span) return;
  throw new PravoError(
    "failure",
    `the state at event ${point} is not known: event ${span[0]} was lost to damage`,
    {
      hint: `The log was repaired, and answers for the points before @${span[0]} and from @${span[1]} on.`,
    },
  );
}

import { resolve } from "node:path";
import { LevelLog } from "../log/level/level-log.ts";
import { FORMAT, LogError } from "../log/log.ts";
import { Keys } from "../log/seal.ts";
import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Batch } from "./batch.ts";
import { holds, interrupt, staleness } from "./claims.ts";
import type { NamedLedger } from "./copy.ts";
import type { Departure } from "./departures.ts";
import { hex, loadHash, type Hash } from "./fingerprint.ts";
import type { Claim, EditLabels, Maintenance, Point, Purge, Repair } from "./history.ts";
import { Ledger } from "./ledger.ts";
import { LogHistory } from "./log-history.ts";
import { holdsOnlyPlans } from "./only-plans.ts";
import { viewOf, type OpenTransaction } from "./projection.ts";
import type { Provenance } from "./provenance.ts";
import { appliedBy, claimsOf } from "./queries.ts";
import { Reader } from "./reader.ts";
import type { TransactionId } from "./record.ts";
import { isReserved } from "./resolve.ts";
import { Run } from "./run.ts";
import { requireClearPush, requireSealedIfDue, sealingKey, type SealSetting } from "./sealing.ts";
import type { State, StateChange, StateStore, Transaction, TransactionLabels } from "./store.ts";
import { Versions, type Configured, type Version } from "./versions.ts";

const TAG_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._/-]{0,99}$/u;

export interface StoreOptions {
  readonly seal?: SealSetting;
  readonly onChange?: ((change: StateChange) => Promise<void>) | undefined;
}

/** A state that is kept as a log. */
export class LogStore extends LogHistory implements StateStore, Maintenance, Provenance {
  readonly #options: StoreOptions;
  readonly #runs = new Set<Run>();
  #hash: Hash | undefined;
  /** For a state that will start sealed, so that hashes made before it exists hold afterwards. */
  #futureKeys: Keys | undefined;

  constructor(ledger: Ledger, name: string, options: StoreOptions) {
    super(ledger, name);
    this.#options = options;
  }

  async reached(): Promise<{ lineage: string; seq: number } | undefined> {
    const tip = await this.explained(() => this.ledger.log.tip());
    return tip && { lineage: tip.cover.lineage, seq: tip.head.seq };
  }

  holdsOnlyPlans(): Promise<boolean> {
    return this.explained(() => holdsOnlyPlans(this.ledger.log));
  }

  async prepareToWrite(): Promise<"sealed" | "ready"> {
    const { ledger } = this;
    if (!ledger.cover) await this.ask(() => undefined);
    const isClear = ledger.cover !== undefined && ledger.cover.keyring === undefined;
    const seals =
      isClear &&
      (await sealingKey(ledger, this.#options.seal)) !== undefined &&
      (await this.holdsOnlyPlans());
    if (seals) {
      await this.seal({ command: "(sealing of a state that held only plans)" }).catch((error: unknown) => {
        // Another run may have been first.
        if (ledger.cover?.keyring === undefined) throw error;
      });
    }
    await this.#requireSealedIfDue();
    return seals ? "sealed" : "ready";
  }

  async current(): Promise<State> {
    const projection = await this.ask((past) => past.projection);
    await this.#prepare();
    return viewOf(() => projection);
  }

  newTransactionId(): TransactionId {
    return this.ledger.newTransactionId();
  }

  async begin(labels: TransactionLabels, id = this.newTransactionId()): Promise<Transaction> {
    const { ledger } = this;
    const run = new Run(ledger, labels, id);
    await this.explained(async () => {
      await ledger.snapshot();
      await this.#prepare();
      if (!ledger.cover) await this.#create(id);
      await this.#requireSealedIfDue();
    });
    this.#runs.add(run);
    const state = viewOf(() => ledger.projection);
    let hasClaimed = false;
    return {
      id,
      state,
      // Showing a plan may block on a pager, so the log is not kept waiting for the next fact.
      record: (...facts) => {
        const isForReview = facts.some((fact) => fact.type === "PlanMade" && fact.plan.changes.length > 0);
        return this[isForReview ? "explained" : "translated"](() => run.record(facts));
      },
      claim: async (request) => {
        await this.explained(() => run.claim(request));
        if (hasClaimed || request.write.length === 0) return;
        hasClaimed = true;
        await this.#options.onChange?.({ kind: "claimed", state });
      },
      finish: async (status, summary) => {
        await this.explained(async () => {
          await run.finish(status, summary);
          this.#runs.delete(run);
          await ledger.inTurn(() => ledger.project());
        });
        if (hasClaimed) await this.#options.onChange?.({ kind: "finished", state });
      },
    };
  }

  appliedBy(savedPlan: TransactionId): Promise<TransactionId | undefined> {
    return this.ask((past) => appliedBy(past, savedPlan));
  }

  get user(): string {
    return this.ledger.surroundings.user;
  }

  versions(addresses: readonly Address[]): Promise<ReadonlyMap<Address, readonly Version[]>> {
    return this.ask((past) => new Versions(past).ofEach(addresses));
  }

  configuredAt(
    addresses: readonly Address[],
    point: Point,
  ): Promise<ReadonlyMap<Address, Configured | undefined>> {
    return this.ask((past) => new Versions(past).eachAt(addresses, point));
  }

  isAgreedSince(point: Point): Promise<boolean> {
    return this.ask((past) => new Versions(past).isAgreedSince(point));
  }

  departures(): Promise<readonly Departure[]> {
    return this.ask(async (past) => (await import("./departures.ts")).departures(past));
  }

  isRunning(txn: TransactionId): Promise<boolean> {
    return this.ask((past) => {
      const open = past.projection.open.get(txn);
      return open !== undefined && past.isRunning(open);
    });
  }

  hash(text: string): string {
    const plain = this.unkeyedHash(text);
    return this.#keys?.keyed(plain) ?? plain;
  }

  unkeyedHash(text: string): string {
    if (!this.#hash) throw new Error("hash() was called before current() or begin()");
    return hex(this.#hash(text));
  }

  sealText(text: string): string | undefined {
    return this.#keys?.sealText(text);
  }

  unsealText(sealed: string): string {
    const text = this.#keys?.unsealText(sealed);
    if (text !== undefined) return text;
    throw new PravoError(
      "failure",
      "the file was sealed by another state, or before this state's key changed, or has been altered",
    );
  }

  async close(): Promise<void> {
    // The next run ends a transaction whose process is gone, so a failure here loses nothing.
    await Promise.allSettled([...this.#runs].map((run) => run.abandon()));
    this.#runs.clear();
    await this.ledger.inTurn(() => this.ledger.log.release());
  }

  async tag(name: string, point: Point, labels: EditLabels): Promise<void> {
    if (!TAG_NAME.test(name) || isReserved(name)) {
      throw new PravoError("failure", `${JSON.stringify(name)} cannot name a tag`, {
        hint: "Use letters, digits and . _ / -, and nothing that reads as head, a number, a date or a transaction id.",
      });
    }
    await this.#edit(labels, (batch, txn) => {
      const taken = batch.tables.tags.get(name);
      if (taken !== undefined) throw new PravoError("failure", `the tag ${name} already names @${taken}`);
      batch.add(txn, { type: "TagSet", name, point });
      return `tagged @${point} as ${name}`;
    });
  }

  async unlock(target: Address | { readonly stale: true }, labels: EditLabels): Promise<readonly Claim[]> {
    const { ledger } = this;
    const isStale = (open: OpenTransaction): boolean =>
      ledger.watch.verdict(open, ledger.log.now()) !== "live";
    if (typeof target !== "string") await this.ask(() => ledger.watchHolders());
    const { holders, claims, dismisses } = await this.ask(async (past) => {
      const all = [...past.projection.open.values()].filter((open) => open.claims);
      const holders = all.filter((open) =>
        typeof target === "string" ? holds(open, target) : isStale(open),
      );
      const dismisses = typeof target !== "string" && past.projection.marks.strays.length > 0;
      return { holders, claims: await claimsOf(past, holders), dismisses };
    });
    if (holders.length === 0 && !dismisses) return [];
    await this.#edit(labels, (batch, txn) => {
      for (const { id } of holders) {
        const open = batch.tables.open.get(id);
        const cause = open && staleness(open, batch.now, ledger.surroundings);
        if (open && (typeof target === "string" || isStale(open)))
          interrupt(batch, open, cause ?? "unlocked", txn);
      }
      if (dismisses) batch.add(txn, { type: "StraysDismissed" });
      return typeof target === "string" ? `unlocked ${target}` : "unlocked stale claims";
    });
    return claims;
  }

  repair(labels: EditLabels): Promise<Repair> {
    return this.explained(async () =>
      (await import("./repair.ts")).repair(this.ledger, this.#editRun(labels)),
    );
  }

  seal(labels: EditLabels): Promise<void> {
    return this.#rewrite(labels, async (run) => (await import("./rewrite.ts")).seal(this.ledger, run));
  }

  rekey(labels: EditLabels): Promise<void> {
    return this.#rewrite(labels, async (run) => (await import("./rewrite.ts")).rekey(this.ledger, run));
  }

  purge(address: Address, before: Point, labels: EditLabels): Promise<Purge> {
    return this.#rewrite(labels, async (run) => {
      await this.ledger.snapshot();
      if (this.ledger.cover) await this.#requireSealedIfDue();
      return (await import("./purge.ts")).purge(this.ledger, run, address, before);
    });
  }

  async pull(directory: string): Promise<number> {
    await this.deliver();
    return this.#withOther(directory, async (other) =>
      (await import("./copy.ts")).copyHistory({ ledger: this.ledger, name: this.name }, other),
    );
  }

  async push(directory: string): Promise<number> {
    const { ledger, name } = this;
    let replaced: string | undefined;
    const events = await this.#withOther(directory, async (other) =>
      (await import("./copy.ts")).copyHistory(other, { ledger, name }, async (source, destination) => {
        replaced = destination?.lineage;
        if (source.keyring !== undefined) return;
        const isNew = source.lineage !== replaced;
        await requireClearPush(ledger, this.#options.seal, { name, source: other.name, isNew });
      }),
    );
    await this.#options.onChange?.({ kind: "pushed", state: await this.current(), replaced });
    return events;
  }

  get #keys(): Keys | undefined {
    return this.ledger.cover ? this.ledger.reader.keys : this.#futureKeys;
  }

  async #prepare(): Promise<void> {
    const { ledger } = this;
    this.#hash ??= await loadHash();
    if (!ledger.cover && (await sealingKey(ledger, this.#options.seal)) !== undefined) {
      this.#futureKeys ??= Keys.generate(ledger.random);
    }
  }

  #requireSealedIfDue(): Promise<void> {
    return requireSealedIfDue(this.ledger, this.#options.seal, this.name);
  }

  async #create(txn: TransactionId): Promise<void> {
    await this.#requireSealedIfDue();
    const { ledger } = this;
    const { log } = ledger;
    const keys = this.#futureKeys;
    const passphrase = await sealingKey(ledger, this.#options.seal);
    const keyring = keys && passphrase !== undefined ? await ledger.wrap(keys, passphrase) : undefined;
    const lineage = Buffer.from(ledger.random(16))
      .toString("hex")
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    await ledger.inTurn(() =>
      log.exclusively(async () => {
        if (await log.tip()) return;
        const batch = ledger.newBatch(new Reader(log, keys));
        batch.add(txn, { type: "StateCreated", lineage });
        const cover = { format: FORMAT, lineage, created: batch.time, edition: 1, keyring };
        await log
          .rewrite({ cover, events: [batch.stored], check: (written) => new Reader(written, keys).at(1) })
          .catch((error: unknown) => {
            // Another machine has created it first.
            if (!(error instanceof LogError && error.code === "rewritten")) throw error;
          });
      }),
    );
    await ledger.inTurn(() => ledger.catchUp());
  }

  #editRun(labels: EditLabels): Run {
    return new Run(this.ledger, { ...labels, kind: "edit" }, this.newTransactionId());
  }

  async #rewrite<Result>(labels: EditLabels, work: (run: Run) => Promise<Result>): Promise<Result> {
    await this.deliver();
    return this.explained(() => work(this.#editRun(labels)));
  }

  /** A whole transaction in one write. `change` returns its summary. */
  #edit(labels: EditLabels, change: (batch: Batch, txn: TransactionId) => string): Promise<void> {
    const { ledger } = this;
    const run = this.#editRun(labels);
    return this.ask(async () => {
      ledger.requireCover();
      await this.#requireSealedIfDue();
      await ledger.commit(async (batch) => {
        await run.enter(batch);
        run.leave(batch, "applied", change(batch, run.id));
      });
      await ledger.inTurn(() => ledger.project());
    });
  }

  async #withOther(directory: string, copy: (other: NamedLedger) => Promise<number>): Promise<number> {
    const path = resolve(directory);
    const ledger = new Ledger(new LevelLog(path), this.ledger.surroundings, path);
    try {
      return await copy({ ledger, name: path });
    } finally {
      await Promise.all([ledger.log.release(), this.ledger.log.release()]);
    }
  }
}

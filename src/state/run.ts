import { setTimeout as sleep } from "node:timers/promises";
import { PravoError } from "../model/diagnostic.ts";
import type { Batch } from "./batch.ts";
import {
  conflictsOf,
  interrupt,
  interruptTheDead,
  LAPSE_MS,
  RENEWAL_MS,
  silenceOf,
  type Conflict,
} from "./claims.ts";
import type { Fact } from "./events.ts";
import type { Header } from "./format.ts";
import type { Ledger } from "./ledger.ts";
import type { OpenTransaction } from "./projection.ts";
import type { Timestamp, TransactionId } from "./record.ts";
import { addressesWrittenBy, stageFact, stageStray } from "./stage-fact.ts";
import type { ClaimRequest, TransactionLabels } from "./store.ts";

const RETRY_MS = 250;

type Status = Header<"TransactionFinished">["status"];

/** One transaction, as the process that runs it sees it. */
export class Run {
  readonly id: TransactionId;
  readonly #ledger: Ledger;
  readonly #labels: TransactionLabels;
  readonly #started: Timestamp;
  /** Where its `TransactionBegun` was last staged. */
  #begun: number | undefined;
  #renewal: NodeJS.Timeout | undefined;

  constructor(ledger: Ledger, labels: TransactionLabels, id: TransactionId) {
    this.id = id;
    this.#ledger = ledger;
    this.#labels = labels;
    this.#started = new Date(ledger.log.now()).toISOString();
  }

  async record(facts: readonly Fact[]): Promise<void> {
    let fenced = false;
    let stagedAt = 0;
    await this.#ledger.commit(async (batch) => {
      stagedAt = batch.now;
      fenced = !(await this.enter(batch));
      if (fenced) return facts.forEach((fact) => stageStray(batch, this.id, fact));
      if (facts.length === 0) this.#renew(batch);
      await this.#clearWay(batch, { write: facts.flatMap(addressesWrittenBy), read: [] });
      for (const fact of facts) await stageFact(batch, this.id, fact);
    });
    if (fenced) throw this.#lost();
    // A process that was paused during the write may have lost its claims since, and must not go on to the call.
    const startsCall = facts.some(({ type }) => type === "CallStarted");
    if (startsCall && this.#ledger.log.now() - stagedAt > LAPSE_MS / 2) await this.record([]);
  }

  async claim({ write, read, timeoutMs, signal, onWait }: ClaimRequest): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    for (let waiting = false; ; waiting = true) {
      try {
        await this.#ledger.commit(async (batch) => {
          if (!(await this.enter(batch))) throw this.#lost();
          await this.#clearWay(batch, { write, read });
          if (write.length + read.length > 0) batch.add(this.id, { type: "ClaimsTaken", write, read });
        });
        break;
      } catch (error) {
        if (!(error instanceof Locked) || signal?.aborted) throw error;
        const remaining = error.isUnsure ? RETRY_MS : deadline - performance.now();
        if (remaining <= 0) throw error;
        if (!waiting) onWait?.(error.message);
        await this.#ledger.log.release();
        await sleep(Math.min(RETRY_MS, remaining));
      }
    }
    // A renewal that fails is made up for by the next, or shows as a lost lock at the next fact.
    const renew = (): void => void this.#ledger.commit((batch) => this.#renew(batch)).catch(() => undefined);
    this.#renewal ??= setInterval(renew, RENEWAL_MS).unref();
  }

  /** The log lists a run that was taken over as interrupted, so it may not claim to have succeeded. */
  finish(status: Status, summary: string): Promise<void> {
    clearInterval(this.#renewal);
    return this.#ledger.commit(async (batch) => {
      if (await this.enter(batch)) this.leave(batch, status, summary);
      else if (status === "applied") throw this.#lost(`, after all of its work was recorded (${summary})`);
    });
  }

  /** Ends a transaction that its process gives up without finishing. */
  async abandon(): Promise<void> {
    clearInterval(this.#renewal);
    if (!this.#begun) return;
    await this.#ledger.commit((batch) => {
      const open = batch.tables.open.get(this.id);
      if (open) interrupt(batch, open, "closed", this.id);
    });
  }

  /** Begins the transaction unless it has begun. False if it has ended since: the run is fenced off. */
  async enter(batch: Batch): Promise<boolean> {
    if (batch.tables.open.get(this.id)) return true;
    if (await this.#hasBegun(batch)) return false;
    const { surroundings, watch } = this.#ledger;
    interruptTheDead(batch, this.id, watch);
    const { kind, command, actor, reason, gitRevision, gitDirty } = this.#labels;
    const { user, host, runner } = surroundings;
    const fields = { kind, started: this.#started, user, host, runner, actor, gitRevision, gitDirty };
    batch.add(
      this.id,
      { type: "TransactionBegun", ...fields },
      reason === undefined ? [command] : [command, reason],
    );
    this.#begun = batch.next - 1;
    return true;
  }

  leave(batch: Batch, status: Status, summary: string): void {
    const open = batch.tables.open.get(this.id);
    if (!open) return;
    const { kind, first, changed } = open;
    batch.add(this.id, { type: "TransactionFinished", kind, first, changed, status }, [summary]);
  }

  /** A beginning that was staged may never have been written, so the log is asked. */
  async #hasBegun(batch: Batch): Promise<boolean> {
    const seq = this.#begun;
    if (seq === undefined || seq >= batch.next) return false;
    const header = batch.events[seq - batch.durable - 1]?.header ?? (await batch.reader.at(seq)).header;
    return header.txn === this.id && header.type === "TransactionBegun";
  }

  /** Takes over from stale holders of what is wanted, and throws if a live one holds any of it. */
  async #clearWay(batch: Batch, wanted: Pick<ClaimRequest, "write" | "read">): Promise<void> {
    for (const conflict of conflictsOf(batch.tables, this.id, wanted)) {
      const cause = this.#ledger.watch.verdict(conflict.holder, batch.now);
      if (cause === "live" || cause === "unsure")
        throw new Locked(conflict, await describe(batch, conflict.holder), cause === "unsure");
      interrupt(batch, conflict.holder, cause, this.id);
    }
  }

  #renew(batch: Batch): void {
    const open = batch.tables.open.get(this.id);
    if (open?.claims && silenceOf(open, batch.now) >= RENEWAL_MS / 2)
      batch.add(this.id, { type: "ClaimsRenewed" });
  }

  #lost(when = ""): PravoError {
    return new PravoError("locked", `lock lost: another run has ended transaction ${this.id}${when}`, {
      hint: 'Its claims had lapsed or were unlocked. Run "pravo status" to see what it left, then plan again.',
    });
  }
}

class Locked extends PravoError {
  /** The holder's claims look lapsed, and it has not been watched for long enough. */
  readonly isUnsure: boolean;

  constructor({ address }: Conflict, holder: string, isUnsure: boolean) {
    super("locked", `${address} is locked by ${holder}${isUnsure ? ", which may have stopped" : ""}`, {
      hint: 'Wait for it with --lock-timeout. "pravo state locks" lists the claims.',
    });
    this.isUnsure = isUnsure;
  }
}

async function describe(batch: Batch, { id, kind, first, runner }: OpenTransaction): Promise<string> {
  if (first > batch.durable) return `${kind} ${id}`;
  const { user, host, actor } = (await batch.reader.at(first, "TransactionBegun")).header;
  return `${actor ?? user} on ${host} (${kind} ${id}, process ${runner.pid})`;
}

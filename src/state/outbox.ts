import { randomBytes } from "node:crypto";
import { closeSync, constants, fsyncSync, openSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  ifPresent,
  makePrivateDirectory,
  parseFields,
  readIfPresent,
  remove,
  syncDirectory,
} from "../log/files.ts";
import type { Runner } from "../log/runner.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Batch } from "./batch.ts";
import { conflictsOf, interrupt, staleness } from "./claims.ts";
import type { Fact } from "./events.ts";
import type { Ledger } from "./ledger.ts";
import { decodeOutcome, encodeOutcome, isLetter, isOutcome, type Letter, type Outcome } from "./letter.ts";
import type { TransactionId } from "./record.ts";
import { Run } from "./run.ts";
import { stageFact, stageStray } from "./stage-fact.ts";

/** An outcome that the log is this slow to take goes to disk, in case the process is ended while it waits. */
const SLOW_MS = 1000;

/** Keeps on local disk what providers did while the log was out of reach, until it can be recorded. */
export class Outbox {
  readonly #ledger: Ledger;
  readonly #directory: string;
  readonly #onWarning: ((message: string) => void) | undefined;

  constructor(ledger: Ledger, directory: string, onWarning?: (message: string) => void) {
    this.#ledger = ledger;
    this.#directory = directory;
    this.#onWarning = onWarning;
  }

  /** Runs `record`, and keeps the outcome among the facts if that fails. */
  async guard(txn: TransactionId, facts: readonly Fact[], record: () => Promise<void>): Promise<void> {
    const outcome = facts.find(isOutcome);
    if (!outcome) return record();
    const { projection, reader, surroundings } = this.#ledger;
    const { address } = outcome;
    const { lineage, seq: after } = projection;
    const revision = projection.records.get(address)?.revision ?? 0;
    let name: string | undefined;
    const keep = (runner?: Runner): boolean => {
      const text = encodeOutcome(outcome);
      const content = { outcome: reader.keys?.sealText(text) ?? text, isSealed: reader.keys !== undefined };
      name ??= `${txn}-${randomBytes(6).toString("hex")}.json`;
      try {
        this.#write(name, { lineage, txn, address, after, revision, ...content, runner });
        return true;
      } catch {
        return false;
      }
    };
    const slow = setTimeout(() => keep(surroundings.runner), SLOW_MS);
    try {
      await record();
    } catch (error) {
      if (!(error instanceof PravoError) || !keep()) throw error;
      // A run that has lost its claims has recorded the outcome as a stray object.
      if (error.kind !== "locked") {
        name = undefined;
        throw new PravoError(error.kind, `${address}: ${error.message}`, {
          hint: `The outcome of its call is kept in ${this.#directory}, and the next pravo command on this machine delivers it. ${error.hint ?? ""}`.trim(),
          cause: error,
        });
      }
      throw error;
    } finally {
      clearTimeout(slow);
      if (name !== undefined) remove(join(this.#directory, name));
    }
  }

  /** Records what earlier runs have left. It makes no request if there is nothing. */
  async deliver(): Promise<void> {
    const ledger = this.#ledger;
    const waiting = this.#letters().filter(
      ([, { runner }]) => !(runner && ledger.surroundings.isAlive(runner)),
    );
    if (waiting.length === 0) return;
    const { lineage, open } = await ledger.snapshot();
    const run = new Run(
      ledger,
      { kind: "edit", command: "(delivery of kept outcomes)" },
      ledger.newTransactionId(),
    );
    const due = waiting.flatMap(([name, letter]) => {
      const sender = open.get(letter.txn);
      // Its other calls may still be running.
      const isAtWork = sender && !staleness(sender, ledger.log.now(), ledger.surroundings);
      if (letter.lineage !== lineage || isAtWork) return [];
      const outcome = this.#open(name, letter);
      if (outcome) this.#sign(name, run.id);
      return outcome ? { name, letter, outcome } : [];
    });
    if (due.length === 0) return;

    let notes: string[] = [];
    await ledger.commit(async (batch) => {
      notes = [];
      for (const { name, letter, outcome } of due) {
        // Read now, since another command on this machine may be delivering it too, or have done so.
        const carriers = this.#lines(name)?.slice(1);
        if (!carriers || (await hasArrived(batch, letter, carriers, outcome))) continue;
        await run.enter(batch);
        notes.push(await stageDelivery(batch, run.id, letter, outcome));
      }
      run.leave(
        batch,
        "applied",
        `delivered the outcomes of calls that were kept on ${ledger.surroundings.host}`,
      );
    });
    for (const { name } of due) remove(join(this.#directory, name));
    for (const note of notes) this.#onWarning?.(note);
  }

  #letters(): [name: string, letter: Letter][] {
    const entries = ifPresent(() => readdirSync(this.#directory, { withFileTypes: true })) ?? [];
    return entries.flatMap((entry): [string, Letter][] => {
      const { name } = entry;
      const [line] = (entry.isFile() && name.endsWith(".json") && this.#lines(name)) || [];
      if (line === undefined) return [];
      const letter = parseFields(line);
      if (isLetter(letter)) return [[name, letter]];
      this.#onWarning?.(
        `the outcome kept in ${join(this.#directory, name)} is altered; settle any doubt that "pravo status" lists, and delete it`,
      );
      return [];
    });
  }

  #lines(name: string): string[] | undefined {
    return readIfPresent(join(this.#directory, name))?.toString().split("\n");
  }

  /** By appending, which neither undoes another carrier's line nor brings back a file that it has removed. */
  #sign(name: string, carrier: TransactionId): void {
    const path = join(this.#directory, name);
    const descriptor = ifPresent(() => openSync(path, constants.O_WRONLY | constants.O_APPEND));
    if (descriptor === undefined) return;
    try {
      writeFileSync(descriptor, `\n${carrier}`);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  #open(name: string, { outcome, isSealed, address }: Letter): Outcome | undefined {
    const text = isSealed ? this.#ledger.reader.keys?.unsealOldText(outcome) : outcome;
    const opened = decodeOutcome(text ?? "");
    if (opened) return opened;
    const path = join(this.#directory, name);
    this.#onWarning?.(
      `${address}: the outcome kept in ${path} is altered, or sealed under a key that the state does not have; settle the doubt and delete it`,
    );
    return undefined;
  }

  #write(name: string, letter: Letter): void {
    const path = join(this.#directory, name);
    makePrivateDirectory(this.#directory);
    writeFileSync(`${path}~${process.pid}`, JSON.stringify(letter), { mode: 0o600, flush: true });
    renameSync(`${path}~${process.pid}`, path);
    syncDirectory(this.#directory);
  }
}

/** A write that went unanswered may have arrived all the same. */
async function hasArrived(
  { reader, durable }: Batch,
  letter: Letter,
  carriers: readonly TransactionId[],
  { type, address }: Outcome,
): Promise<boolean> {
  const writers = new Set([letter.txn, ...carriers]);
  for await (const page of reader.pages(letter.after, durable)) {
    for (const { header } of page) {
      const isAlike = (header.type === type || header.type === "StrayReported") && header.address === address;
      if (isAlike && writers.has(header.txn)) return true;
    }
  }
  return false;
}

/** The outcome becomes the record only if no other run has touched or claimed the address since. */
async function stageDelivery(
  batch: Batch,
  carrier: TransactionId,
  letter: Letter,
  outcome: Outcome,
): Promise<string> {
  const { tables } = batch;
  const { address } = outcome;
  const sender = tables.open.get(letter.txn);
  if (sender) interrupt(batch, sender, "closed", carrier);
  const isUntouched =
    tables.doubts.get(address)?.some(({ txn }) => txn === letter.txn) &&
    (tables.records.get(address)?.revision ?? 0) === letter.revision &&
    conflictsOf(tables, carrier, { write: [address], read: [] }).length === 0;
  if (isUntouched) {
    await stageFact(batch, carrier, outcome);
    return `${address}: recorded the outcome that ${letter.txn} could not deliver`;
  }
  stageStray(batch, carrier, outcome);
  return `${address}: another run has taken it over since ${letter.txn} was cut off; "pravo status" lists any stray object`;
}

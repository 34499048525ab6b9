import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { namesIn } from "../log/files.ts";
import type { CheckpointName } from "../log/log.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Sources } from "../model/sources.ts";
import { evolve } from "./evolve.ts";
import { Fingerprint, loadHash } from "./fingerprint.ts";
import { isEnding, type Header } from "./format.ts";
import type { Replay, TransactionRecord } from "./history.ts";
import { Projection } from "./projection.ts";
import type { Reader } from "./reader.ts";
import type { TransactionId } from "./record.ts";
import { readTransaction, type Located, type Past } from "./transactions.ts";

export interface Step {
  readonly transaction: TransactionRecord;
  readonly fingerprint: string;
  readonly resources: number;
  /** Its last `ApplyBegun` with sources. */
  readonly apply: number | undefined;
}

export interface Replayed {
  readonly steps: readonly Step[];
  readonly projection: Projection;
  /** The fingerprint after the last event. */
  readonly final: string;
}

type OnCheckpoint = (name: CheckpointName, projection: Projection) => Promise<void>;

/** Folds from the first event, whatever checkpoints there are, and can go on from where it stopped. */
export class Replayer {
  readonly projection = Projection.empty();
  readonly #fingerprint: Fingerprint;
  /** The events of each transaction that has not ended. */
  readonly #own = new Map<TransactionId, Header[]>();

  private constructor(fingerprint: Fingerprint) {
    this.#fingerprint = fingerprint;
  }

  static async start({ rehash }: Reader): Promise<Replayer> {
    return new Replayer(new Fingerprint(await loadHash(), rehash));
  }

  get fingerprint(): string {
    return this.#fingerprint.text;
  }

  /** Gives the transactions that ended on the way. */
  async advance(past: Past, to: number, onCheckpoint?: OnCheckpoint): Promise<Step[]> {
    const { reader } = past;
    const { projection } = this;
    const steps: Step[] = [];
    for await (const page of reader.pages(projection.marks.head, to)) {
      for (const [index, event] of (await reader.events(page)).entries()) {
        const { header } = event;
        const checkpoint = evolve(projection, event, reader.rehash);
        if (checkpoint) await onCheckpoint?.(checkpoint, projection);
        if ("before" in header && header.type !== "CallStarted") {
          for (const address of "to" in header ? [header.address, header.to] : [header.address]) {
            this.#fingerprint.set(address, projection.records.get(address));
          }
        }
        if (!this.#own.get(header.txn)?.push(header)) this.#own.set(header.txn, [header]);
        const entry = page[index]?.entry;
        if (!entry || !isEnding(header)) continue;
        steps.push(await this.#step(past, header.txn, { header, entry }));
        this.#own.delete(header.txn);
      }
    }
    return steps;
  }

  async unended(past: Past): Promise<Step[]> {
    const steps: Step[] = [];
    for (const open of this.projection.open.values()) steps.push(await this.#step(past, open.id, open));
    return steps;
  }

  async #step(past: Past, id: TransactionId, located: Located): Promise<Step> {
    const headers = this.#own.get(id) ?? [];
    return {
      transaction: await readTransaction(past, located, headers),
      fingerprint: this.fingerprint,
      resources: this.#fingerprint.resources,
      apply: headers.findLast((header) => header.type === "ApplyBegun" && header.sources)?.seq,
    };
  }
}

export async function replayTo(past: Past, to: number, onCheckpoint?: OnCheckpoint): Promise<Replayed> {
  const replayer = await Replayer.start(past.reader);
  const steps = [...(await replayer.advance(past, to, onCheckpoint)), ...(await replayer.unended(past))];
  return { steps, projection: replayer.projection, final: replayer.fingerprint };
}

export function summarize({ steps, projection, final }: Replayed): Replay {
  const transactions = steps.map(({ transaction, fingerprint }) => ({ ...transaction, fingerprint }));
  return { transactions, fingerprint: final, seq: projection.seq };
}

export function requireEmpty(directory: string): void {
  if (namesIn(directory).length === 0) return;
  throw new PravoError("failure", `${directory} is not empty`, { hint: "Name a new or an empty directory." });
}

/** Files above the root, which lies inside its module, keep their places: the root sinks into `root/` folders. */
export function writeSources(directory: string, { files }: Sources): void {
  const paths = [...files.keys()].map((path) => posix.normalize(path).split("/"));
  const depth = paths.reduce((most, steps) => Math.max(most, steps.lastIndexOf("..") + 1), 0);
  for (const [path, content] of files) {
    const target = join(directory, "root/".repeat(depth), path);
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    writeFileSync(target, content, { mode: 0o600 });
  }
}

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { ORIGIN } from "../log/chain.ts";
import { namesIn } from "../log/files.ts";
import type { CheckpointName } from "../log/log.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Sources } from "../model/sources.ts";
import { evolve } from "./evolve.ts";
import { Fingerprint, loadHash } from "./fingerprint.ts";
import { isEnding, type Header } from "./format.ts";
import type { Replay, StateMachine, TransactionRecord } from "./history.ts";
import { Projection } from "./projection.ts";
import type { Reader } from "./reader.ts";
import type { TransactionId } from "./record.ts";
import { readManifest, SourceDigests, type Manifest } from "./stored-sources.ts";
import { readTransaction, type Past } from "./transactions.ts";

interface Step {
  readonly transaction: TransactionRecord;
  readonly fingerprint: string;
  readonly resources: number;
  /** Its last `ApplyBegun` with sources. */
  readonly apply: number | undefined;
}

export interface Replayed {
  readonly steps: readonly Step[];
  readonly projection: Projection;
  /** The fingerprints before the first event and after the last. */
  readonly initial: string;
  readonly final: string;
}

/** Folds from the first event, whatever checkpoints there are. */
export async function replayTo(
  past: Past,
  to: number,
  onCheckpoint?: (name: CheckpointName, projection: Projection) => Promise<void>,
): Promise<Replayed> {
  const { reader } = past;
  const projection = Projection.empty();
  const fingerprint = new Fingerprint(await loadHash(), reader.rehash);
  const initial = fingerprint.text;
  const own = new Map<TransactionId, Header[]>();
  const steps: Step[] = [];
  const close = async (id: TransactionId, located: Parameters<typeof readTransaction>[1]): Promise<void> => {
    const headers = own.get(id) ?? [];
    own.delete(id);
    steps.push({
      transaction: await readTransaction(past, located, headers),
      fingerprint: fingerprint.text,
      resources: fingerprint.resources,
      apply: headers.findLast((header) => header.type === "ApplyBegun" && header.sources)?.seq,
    });
  };

  for await (const page of reader.pages(ORIGIN, to)) {
    for (const [index, event] of (await reader.events(page)).entries()) {
      const { header } = event;
      const checkpoint = evolve(projection, event, reader.rehash);
      if (checkpoint) await onCheckpoint?.(checkpoint, projection);
      if ("before" in header && header.type !== "CallStarted") {
        for (const address of "to" in header ? [header.address, header.to] : [header.address]) {
          fingerprint.set(address, projection.records.get(address));
        }
      }
      if (!own.get(header.txn)?.push(header)) own.set(header.txn, [header]);
      const entry = page[index]?.entry;
      if (entry && isEnding(header)) await close(header.txn, { header, entry });
    }
  }
  for (const open of projection.open.values()) await close(open.id, open);
  return { steps, projection, initial, final: fingerprint.text };
}

export function summarize({ steps, projection, final }: Replayed): Replay {
  const transactions = steps.map(({ transaction, fingerprint }) => ({ ...transaction, fingerprint }));
  return { transactions, fingerprint: final, seq: projection.seq };
}

export async function machineOf(reader: Reader, { steps, initial, final }: Replayed): Promise<StateMachine> {
  const visited = new Map([[initial, { resources: 0, visits: 1 }]]);
  const transitions: StateMachine["transitions"][number][] = [];
  let from = initial;
  const digests = new SourceDigests(reader);
  let former: Inputs | undefined;
  for (const { transaction, fingerprint: to, resources, apply } of steps) {
    if (to === from) continue;
    const manifest =
      apply === undefined ? undefined : await readManifest(reader, await reader.at(apply, "ApplyBegun"));
    const addresses = transaction.changes
      .filter(({ mode }) => mode === "managed")
      .map(({ address }) => address);
    const given = manifest && inputsOf(manifest, await digests.of(manifest));
    const inputs = given ? changedInputs(former, given) : [];
    transitions.push({
      from,
      to,
      txn: transaction.id,
      kind: transaction.kind,
      inputs,
      addresses: [...new Set(addresses)],
    });
    visited.set(to, { resources, visits: (visited.get(to)?.visits ?? 0) + 1 });
    from = to;
    former = given ?? former;
  }
  const states = [...visited].map(([fingerprint, counts]) => ({
    fingerprint,
    ...counts,
    current: fingerprint === final,
  }));
  return { states, transitions };
}

/** For each input, a text that changes with it, and how a change is announced. */
type Inputs = ReadonlyMap<string, { readonly version: unknown; readonly label: string }>;

function inputsOf({ inputs }: Manifest, files: ReadonlyMap<string, string | undefined>): Inputs {
  const named = (kind: string, pairs: readonly (readonly [string, string | null])[]) =>
    pairs.map(([name, value]) => {
      const label = `${kind} ${name}${value === null ? "" : `=${value}`}`;
      return [`${kind} ${name}`, { version: value, label }] as const;
    });
  return new Map<string, { version: unknown; label: string }>([
    ...[...files].map(([path, digest]) => [path, { version: digest, label: path }] as const),
    ...named("tag", [...inputs.tags, ...(inputs.switches ?? []).map((name) => [name, null] as const)]),
    ...named("variable", inputs.variables),
    ...named("env", inputs.env),
    ...named("provider", inputs.providers),
    ...inputs.inputs.map(
      ([name, value]) => [`input ${name}`, { version: JSON.stringify(value), label: name }] as const,
    ),
  ]);
}

function changedInputs(before: Inputs | undefined, after: Inputs): string[] {
  const changed = [...after].filter(([name, { version }]) => before?.get(name)?.version !== version);
  const removed = [...(before?.keys() ?? [])].filter((name) => !after.has(name));
  return [...changed.map(([, { label }]) => label), ...removed.map((name) => `${name} (removed)`)];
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

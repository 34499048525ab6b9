import { isWithin, type Address } from "../model/address.ts";
import { staleness } from "./claims.ts";
import { endOf, isEnding, namesOfTransaction, type Header, type Thread } from "./format.ts";
import type { RecordChange, TransactionFilter, TransactionHead, TransactionRecord } from "./history.ts";
import type { OpenTransaction, Projection } from "./projection.ts";
import { PAGE, parsePayload, type Logged, type Reader } from "./reader.ts";
import { PURGED, type TransactionId } from "./record.ts";
import type { Surroundings } from "./surroundings.ts";

export type Ending = Logged<"TransactionFinished" | "TransactionInterrupted">;

/** A transaction as it can be found: by its ending, or in the projection while it has none. */
export type Located = Ending | OpenTransaction;

/** The log up to one point. */
export interface Past {
  readonly reader: Reader;
  readonly projection: Projection;
  /** Whether a transaction that has not ended is still at work. */
  isRunning(open: OpenTransaction): boolean;
}

export function pastOf(
  reader: Reader,
  projection: Projection,
  now: number,
  judge: Pick<Surroundings, "isAlive">,
): Past {
  return { reader, projection, isRunning: (open) => staleness(open, now, judge) === undefined };
}

export function spanOf(
  located: Located,
): Pick<OpenTransaction, "id" | "kind" | "first" | "last" | "changed"> {
  if (!("header" in located)) return located;
  const { txn: id, kind, first, changed } = located.header;
  return { id, kind, first, last: endOf(located.header), changed };
}

export function endingAt(reader: Reader, seq: number): Promise<Ending> {
  return reader.at(seq, "TransactionFinished", "TransactionInterrupted");
}

/** Those that have not ended, then the others by their endings. */
export async function* newestFirst({ reader, projection }: Past): AsyncGenerator<Located> {
  yield* [...projection.open.values()].reverse();
  yield* reader.thread(
    "@endings",
    projection.threads.get("@endings"),
    "TransactionFinished",
    "TransactionInterrupted",
  );
}

/** The transactions whose id, or hex suffix, starts with `name`. */
export async function locate(past: Past, name: string): Promise<Located[]> {
  const { reader, projection } = past;
  const matches = (located: Located): boolean =>
    namesOfTransaction(spanOf(located).id).some((each) => each.startsWith(name));
  const found: Located[] = [...projection.open.values()].filter(matches);
  for (const seq of new Set(await reader.source.find(name))) {
    if (!Number.isInteger(seq) || seq < 1 || seq > projection.seq) continue;
    const { header, entry } = await reader.at(seq);
    if (isEnding(header) && matches({ header, entry })) found.push({ header, entry });
  }
  if (found.length > 0) return found;
  // The index is a hint, so only the log itself can say that there is none.
  for await (const located of newestFirst(past)) if (matches(located)) found.push(located);
  return found;
}

export async function readHead(reader: Reader, id: TransactionId, first: number): Promise<TransactionHead> {
  const { header, entry } = await reader.at(first);
  if (header.type !== "TransactionBegun") return lostHead(id, header);
  const { kind, user, host, started, actor, gitRevision, gitDirty } = header;
  const [payloads = []] = await reader.payloads([entry]);
  const [command = PURGED, reason] = payloads.map((salted) => textOf(parsePayload(salted)));
  return { id, kind, command, user, host, started, actor, reason, gitRevision, gitDirty };
}

/** The transaction that an event belongs to. */
export async function ownerOf(past: Past, { txn: id, seq }: Header): Promise<Located> {
  const [located] = await locate(past, id);
  // A repaired log may have lost both its beginning and its end.
  const runner = { machine: "", pid: 0 };
  return located ?? { id, kind: "edit", first: seq, last: seq, runner, active: new Date(0).toISOString() };
}

/** `own` gives the events to go by, where that is not all of them. */
export async function readTransaction(
  past: Past,
  located: Located,
  own?: readonly Header[],
): Promise<TransactionRecord> {
  const { reader } = past;
  const { id, kind, first, last } = spanOf(located);
  const effects = new Effects();
  if (own) own.forEach((header) => effects.add(header));
  else for await (const { header } of eventsOf(reader, located)) effects.add(header);
  const head = await readHead(reader, id, first);
  const { changes, outputs } = effects.result();
  const outcome = await outcomeOf(past, located);
  const isWaiting = outcome.status === "running" && kind !== "plan" && effects.hasUnappliedPlan;
  return Object.assign(head, { kind, changes, outputs, first, last }, outcome, isWaiting && { isWaiting });
}

async function outcomeOf(
  past: Past,
  located: Located,
): Promise<Pick<TransactionRecord, "finished" | "status" | "summary">> {
  if (!("header" in located))
    return { status: past.isRunning(located) ? "running" : "interrupted", summary: "" };
  const { header, entry } = located;
  if (header.type === "TransactionInterrupted") return { status: "interrupted", summary: "" };
  return { finished: header.time, status: header.status, summary: textOf(await past.reader.json(entry)) };
}

export async function* eventsOf(reader: Reader, located: Located): AsyncGenerator<Logged> {
  const { id, first, last } = spanOf(located);
  for await (const page of reader.pages(first, last)) yield* page.filter(({ header }) => header.txn === id);
}

export async function listTransactions(past: Past, filter: TransactionFilter): Promise<TransactionRecord[]> {
  const {
    limit = Infinity,
    since = 0,
    until = Infinity,
    begunBy = Infinity,
    kinds,
    changing,
    address,
  } = filter;
  const records: TransactionRecord[] = [];
  const candidates =
    address !== undefined
      ? transactionsOf(past, address, since)
      : changing
        ? writers(past, since, until)
        : everyTransaction(past, since);
  for await (const { located, own } of candidates) {
    if (records.length >= limit) break;
    const { kind, first, last } = spanOf(located);
    if (last <= since || last > until || first > begunBy || (kinds && !kinds.includes(kind))) continue;
    const record = await readTransaction(past, located, own);
    const isIdle = record.changes.length + record.outputs.length === 0;
    if (!isIdle || !(own || changing)) records.push(record);
  }
  return records;
}

interface Candidate {
  readonly located: Located;
  readonly own?: readonly Header[];
}

async function* everyTransaction(past: Past, since: number): AsyncGenerator<Candidate> {
  for await (const located of newestFirst(past)) {
    if ("header" in located && located.header.seq <= since) return;
    yield { located };
  }
}

/** Those that may have changed something. It reads by the page, as thousands of idle runs can lie between two. */
async function* writers(
  { reader, projection }: Past,
  since: number,
  until: number,
): AsyncGenerator<Candidate> {
  for (const located of [...projection.open.values()].reverse()) yield { located };
  const endings: Ending[] = [];
  const wrote = new Set<TransactionId>();
  for await (const { header, entry } of backwards(reader, Math.min(until, projection.seq))) {
    if (isEnding(header)) endings.push({ header, entry });
    else if ("before" in header || header.type === "OutputsChanged") wrote.add(header.txn);
    for (let located = endings[0]; located; located = endings[0]) {
      if (wrote.has(located.header.txn)) yield { located };
      else if (located.header.first < header.seq) break;
      endings.shift();
    }
    if (header.seq <= since && endings.length === 0) return;
  }
}

async function* backwards(reader: Reader, from: number): AsyncGenerator<Logged> {
  for (let end = from; end > 0; end -= PAGE)
    for await (const page of reader.pages(Math.max(0, end - PAGE), end)) yield* page.toReversed();
}

/** Runs that work side by side on a group have their events interleaved, so each is kept until its beginning. */
async function* transactionsOf(past: Past, group: Address, since: number): AsyncGenerator<Candidate> {
  const members = [...past.projection.trails.keys()].filter((each) => isWithin(each as Address, group));
  const gathering = new Map<TransactionId, { located: Located; own: Header[] }>();
  for await (const { header } of trailOf(past, members)) {
    for (const [id, { located, own }] of gathering) {
      if (id === header.txn || spanOf(located).first < header.seq) break;
      gathering.delete(id);
      yield { located, own: own.reverse() };
    }
    const gathered = gathering.get(header.txn) ?? { located: await ownerOf(past, header), own: [] };
    if (gathering.size === 0 && spanOf(gathered.located).last <= since) return;
    gathered.own.push(header);
    gathering.set(header.txn, gathered);
  }
  for (const { located, own } of gathering.values()) yield { located, own: own.reverse() };
}

/** The events of some nodes, newest first, following each back through its moves. */
export function trailOf(
  { reader, projection }: Omit<Past, "isRunning">,
  addresses: readonly Thread[],
): AsyncGenerator<Logged> {
  return trailFrom(
    reader,
    addresses.map((address) => projection.trails.get(address) ?? 0),
  );
}

/** The same from some of their events back. */
export async function* trailFrom(reader: Reader, starts: readonly number[]): AsyncGenerator<Logged> {
  const due = starts.toSorted((a, b) => a - b);
  for (let seq = due.pop(); seq; seq = due.pop()) {
    // Both ends of a move lead to it.
    if (seq === due.at(-1)) continue;
    const logged = await reader.at(seq);
    yield logged;
    // A move's first thread is the address that it left.
    const [previous = 0] = logged.header.after ?? [];
    if (previous > 0) due.splice(placeIn(due, previous), 0, previous);
  }
}

function placeIn(ascending: readonly number[], seq: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] ?? 0) < seq) low = middle + 1;
    else high = middle;
  }
  return low;
}

function textOf(payload: unknown): string {
  return typeof payload === "string" ? payload : PURGED;
}

function lostHead(id: TransactionId, { time }: Header): TransactionHead {
  return { id, kind: "edit", command: "(lost)", user: "", host: "", started: time };
}

/** Sums up a transaction's events. The steps of one change, such as both halves of a replacement, become one. */
export class Effects {
  readonly #changes = new Set<RecordChange>();
  /** By address: the call that awaits its outcome, and the destruction that awaits its replacement. */
  readonly #started = new Map<string, RecordChange>();
  readonly #replacing = new Map<Address, RecordChange>();
  readonly #deposed = new Set<string>();
  readonly #outputs = new Set<Address>();
  /** The last plan has something to do, and its apply has not begun. */
  hasUnappliedPlan = false;

  add(header: Header): void {
    if (header.type === "PlanMade") this.hasUnappliedPlan = header.pending === true;
    if (header.type === "ApplyBegun") this.hasUnappliedPlan = false;
    if (header.type === "OutputsChanged") {
      for (const name of [...header.outputs.map((output) => output.name), ...header.removed])
        this.#outputs.add(name);
    }
    if (!("before" in header)) return;
    const { address, mode, before } = header;
    const call = `${"deposed" in header ? header.deposed : ""} ${address}`;
    const note = (
      action: RecordChange["action"],
      afterRevision: number,
      rest?: Partial<RecordChange>,
    ): RecordChange => {
      const change = { address, action, mode, beforeRevision: before, afterRevision, ...rest };
      this.#changes.add(change);
      return change;
    };
    this.#withdraw(this.#started, call);
    switch (header.type) {
      case "CallStarted":
        return void this.#started.set(call, note("started", before));
      case "CallFailed":
        return void note("failed", before);
      case "ObjectRecorded":
        if (header.deposeAs !== undefined) this.#deposed.add(`${header.deposeAs} ${address}`);
        return void note(header.action, header.revision, {
          beforeRevision: this.#withdraw(this.#replacing, address)?.beforeRevision ?? before,
        });
      case "ObjectDestroyed":
        if (this.#deposed.has(call)) return;
        if (header.deposed !== undefined) return void note("delete-deposed", before);
        if (header.replacing) return void this.#replacing.set(address, note("delete", 0));
        return void note("delete", 0);
      case "DriftFound":
        return void note(header.gone ? "gone" : "drift", before + 1);
      case "RecordMoved":
        return void note("move", before === 0 ? 0 : before + 1, { address: header.to, from: address });
      case "RecordRemoved":
        return void note("forget", header.deposed === undefined ? 0 : before);
      case "NodeRestored":
        return void note("restore", header.record?.revision ?? 0);
      case "BindingUpdated":
        return;
    }
  }

  result(): Pick<TransactionRecord, "changes" | "outputs"> {
    return { changes: [...this.#changes], outputs: [...this.#outputs] };
  }

  #withdraw<Key>(from: Map<Key, RecordChange>, key: Key): RecordChange | undefined {
    const change = from.get(key);
    if (change) this.#changes.delete(change);
    from.delete(key);
    return change;
  }
}

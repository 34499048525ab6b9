import type { CheckpointName } from "../log/log.ts";
import type { Address } from "../model/address.ts";
import type { MarkedValue } from "../model/path.ts";
import { decodeFields, decodeMarked, type EncodedMarked } from "./codec.ts";
import { ABSENT, evolveNode, movedNode, withEdgeMoved, type NodeState } from "./evolve-node.ts";
import {
  isEnding,
  threadsOf,
  type Digests,
  type EndingHeader,
  type Header,
  type ObjectPayload,
} from "./format.ts";
import { threadTable, type Marks, type OpenTransaction, type Table, type Tables } from "./projection.ts";
import { PURGED, type Binding, type ResourceRecord } from "./record.ts";
import { phaseAfter, wasApply } from "./workflow.ts";

/** An event as the fold takes it. */
export interface Event {
  readonly header: Header;
  readonly hash: string;
  /** Its payloads as JSON, if the fold reads those of its type. A purged one is undefined. */
  readonly values: readonly unknown[];
}

/** Makes a stored digest into one that needs the state's key. */
export type Rehash = (digest: string) => string;

export const PURGED_VALUE: MarkedValue = { value: PURGED, sensitive: [] };

/**
 * Folds one event into the tables, and says whether a checkpoint stands after it. The outcome depends on the
 * tables and the event alone: it is the only way a record comes to be.
 */
export function evolve(tables: Tables, event: Event, rehash: Rehash): CheckpointName | undefined {
  const { header, hash } = event;
  evolveContents(tables, event, rehash);
  evolveTransaction(tables, header);
  for (const thread of threadsOf(header)) threadTable(tables, thread).set(thread, header.seq);

  const { marks } = tables;
  const work = workOf(header);
  // A checkpoint costs as much as the estate is large, so they lie further apart in a large one.
  const lasting = marks.sinceLasting + work >= Math.max(2000, marks.recordCount);
  const due =
    lasting || (isEnding(header) && marks.sinceCheckpoint + work >= Math.min(100, marks.recordCount / 10));
  tables.marks = {
    ...marks,
    head: { seq: header.seq, hash },
    time: header.time,
    sinceCheckpoint: due ? 0 : marks.sinceCheckpoint + work,
    sinceLasting: lasting ? 0 : marks.sinceLasting + work,
  };
  return due ? { seq: header.seq, lasting } : undefined;
}

/** Roughly what it costs to fold an event, where most cost one. */
function workOf(header: Header): number {
  if (header.type === "RecordsConfirmed") return Math.ceil(header.addresses.length / 10);
  if (header.type === "AllConfirmed") return Math.ceil(header.count / 10);
  return header.type === "OutputsChanged" ? 1 + Math.floor(header.outputs.length / 10) : 1;
}

export function nodeIn(tables: Pick<Tables, "records" | "deposed" | "doubts">, address: Address): NodeState {
  const { records, deposed, doubts } = tables;
  return {
    record: records.get(address),
    deposed: deposed.get(address) ?? [],
    doubts: doubts.get(address) ?? [],
  };
}

export function confirmedBy(
  header: Header<"RecordsConfirmed" | "AllConfirmed">,
  { records }: Pick<Tables, "records">,
): ResourceRecord[] {
  if (header.type === "RecordsConfirmed")
    return header.addresses.map((address) => records.get(address)).filter((record) => record !== undefined);
  const except = new Set(header.except);
  return Array.from(records, ([, record]) => record).filter(
    ({ address, mode }) => mode === header.mode && !except.has(address),
  );
}

function evolveContents(tables: Tables, { header, values }: Event, rehash: Rehash): void {
  const { seq, txn, time } = header;
  switch (header.type) {
    case "StateCreated":
      return mark(tables, { lineage: header.lineage });
    case "DriftFound":
    case "CallStarted":
    case "CallFailed":
    case "ObjectRecorded":
    case "ObjectDestroyed":
    case "BindingUpdated":
    case "RecordRemoved":
    case "NodeRestored":
      putNode(
        tables,
        header.address,
        evolveNode(nodeIn(tables, header.address), header, values as ObjectPayload[]),
      );
      return settleStrays(tables, header);
    case "RecordMoved":
      return move(tables, header);
    case "RecordsConfirmed":
    case "AllConfirmed":
      for (const record of confirmedBy(header, tables))
        tables.records.set(record.address, { ...record, refreshedAt: time });
      return;
    case "ProviderRecorded": {
      const { key, source, path: address, omitted } = header;
      const configuration = decodeFields(values[0] ?? ["o"]);
      return tables.providers.set(key, { key, source, address, configuration, omitted });
    }
    case "OutputsChanged":
      for (const name of header.removed) tables.outputs.delete(name);
      return header.outputs.forEach(({ name }, index) => {
        const value = values[index] as EncodedMarked | undefined;
        tables.outputs.set(name, value ? decodeMarked(value) : PURGED_VALUE);
      });
    case "StrayReported": {
      const { address, outcome, resourceType: type } = header;
      return mark(tables, { strays: [...tables.marks.strays, { address, outcome, type, txn, time, seq }] });
    }
    case "StraysDismissed":
      return mark(tables, { strays: [] });
    case "TagSet":
      return tables.tags.set(header.name, header.point);
    case "StateSealed":
      return rehashAll(tables, rehash);
    case "LogRepaired":
      if (header.uncertainFrom === undefined) return;
      return mark(tables, { uncertain: [...tables.marks.uncertain, [header.uncertainFrom, seq]] });
    case "TransactionBegun":
    case "TransactionFinished":
    case "TransactionInterrupted":
    case "ClaimsTaken":
    case "ClaimsRenewed":
    case "PlanMade":
    case "ApplyBegun":
    case "KeyChanged":
    case "PayloadsPurged":
    case "EventLost":
      return;
  }
}

function evolveTransaction(tables: Tables, header: Header): void {
  const { seq, txn: id, time: active } = header;
  if (header.type === "TransactionBegun") {
    return tables.open.set(id, {
      id,
      kind: header.kind,
      runner: header.runner,
      first: seq,
      last: seq,
      active,
    });
  }
  const open = tables.open.get(id);
  if (!open) return;
  if (isEnding(header)) end(tables, open, header);
  else tables.open.set(id, { ...open, last: seq, active, ...progressOf(open, header) });
}

function progressOf(open: OpenTransaction, header: Header): Partial<OpenTransaction> {
  switch (header.type) {
    case "ClaimsTaken": {
      const write = new Set([...(open.claims?.write ?? []), ...header.write]);
      return { claims: { write, read: new Set([...(open.claims?.read ?? []), ...header.read]) } };
    }
    case "PlanMade":
      return { pending: header.pending === true };
    case "ApplyBegun":
      return { apply: { seq: header.seq, complete: header.sources === true && !header.partial } };
    case "ObjectRecorded":
    case "ObjectDestroyed":
    case "RecordMoved":
    case "RecordRemoved":
    case "NodeRestored":
      return header.mode === "managed" ? { changed: true } : {};
    case "OutputsChanged":
      return { changed: true };
    default:
      return {};
  }
}

function end(tables: Tables, open: OpenTransaction, ending: EndingHeader): void {
  tables.open.delete(open.id);
  const status = ending.type === "TransactionFinished" ? ending.status : "interrupted";
  mark(tables, { phase: phaseAfter(tables, open, status) });
  if (!wasApply(open, status)) return;
  mark(tables, { lastApply: ending.seq });
  if (status === "applied" && open.apply?.complete) {
    mark(tables, { lastComplete: { ending: ending.seq, begun: open.apply.seq } });
  }
}

function move(tables: Tables, event: Header<"RecordMoved">): void {
  const { address: from, to } = event;
  const moved = movedNode(nodeIn(tables, from), event);
  const there = nodeIn(tables, to);
  putNode(tables, from, ABSENT);
  putNode(tables, to, {
    record: moved.record ?? there.record,
    deposed: [...there.deposed, ...moved.deposed],
    doubts: [...there.doubts, ...moved.doubts],
  });
  for (const address of tables.readers.of(from, tables.records)) {
    const reader = tables.records.get(address);
    if (reader) tables.records.set(address, withEdgeMoved(reader, from, to));
    tables.readers.note(address, [to]);
  }
  changeDeposed(tables, (binding) => withEdgeMoved(binding, from, to));
}

/** Keeps the hashes comparable with those that a sealed state computes, so that sealing replans nothing. */
function rehashAll(tables: Tables, rehash: Rehash): void {
  const keyed = <Holder extends Digests>(holder: Holder): Holder => ({
    ...holder,
    ...(holder.configHash !== undefined && { configHash: rehash(holder.configHash) }),
    ...(holder.providerConfig !== undefined && { providerConfig: rehash(holder.providerConfig) }),
    ...(holder.files && {
      files: Object.fromEntries(Object.entries(holder.files).map(([key, digest]) => [key, rehash(digest)])),
    }),
  });
  for (const [address, record] of Array.from(tables.records)) tables.records.set(address, keyed(record));
  changeDeposed(tables, keyed);
}

function changeDeposed(tables: Tables, change: (binding: Binding) => Binding): void {
  for (const [address, objects] of Array.from(tables.deposed)) {
    tables.deposed.set(
      address,
      objects.map((each) => ({ ...each, binding: change(each.binding) })),
    );
  }
}

/** An import or a removal answers for a stray object, and any later outcome for a stray destruction. */
function settleStrays(tables: Tables, event: Header & { readonly address: Address }): void {
  if (tables.marks.strays.length === 0 || event.type === "CallStarted" || event.type === "CallFailed") return;
  const answers =
    event.type === "RecordRemoved" || (event.type === "ObjectRecorded" && event.action === "import");
  const strays = tables.marks.strays.filter(
    ({ address, outcome }) => address !== event.address || (outcome === "recorded" && !answers),
  );
  mark(tables, { strays });
}

export function putNode(tables: Tables, address: Address, { record, deposed, doubts }: NodeState): void {
  const prior = tables.records.get(address);
  if (record) {
    tables.records.set(address, record);
    tables.readers.note(address, record.dependencies);
  } else tables.records.delete(address);
  if (!prior !== !record) mark(tables, { recordCount: tables.marks.recordCount + (record ? 1 : -1) });
  putList(tables.deposed, address, deposed);
  putList(tables.doubts, address, doubts);
}

function putList<Item>(
  table: Table<Address, readonly Item[]>,
  address: Address,
  items: readonly Item[],
): void {
  if (items.length > 0) table.set(address, items);
  else table.delete(address);
}

function mark(tables: Tables, changes: Partial<Marks>): void {
  tables.marks = { ...tables.marks, ...changes };
}

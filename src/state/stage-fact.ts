import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { RecordedMode } from "../model/node.ts";
import { equalValues } from "../model/value.ts";
import type { Batch } from "./batch.ts";
import { conflictsOf } from "./claims.ts";
import { encodeMarked, encodeObject, encodeValue } from "./codec.ts";
import type { Fact, ObjectRecorded, OutputsChanged, RecordVersion } from "./events.ts";
import { digestsIn, publicPart } from "./evolve-node.ts";
import type { ObjectPayload } from "./format.ts";
import type { Tables } from "./projection.ts";
import type { ProviderRecord, TransactionId } from "./record.ts";
import { stageApply } from "./stored-sources.ts";
import { stagePlan } from "./stored-plan.ts";

/** So few addresses are listed without a look at the other records. */
const SHORT_LIST = 16;

/** The addresses that a fact changes, and that no other run may hold. A read that is in the way is dropped. */
export function addressesWrittenBy(fact: Fact): readonly Address[] {
  if (fact.type === "RecordMoved") return [fact.from, fact.to];
  return "address" in fact && !(fact.type === "ObjectRecorded" && fact.action === "read")
    ? [fact.address]
    : [];
}

/** Adds the event for a fact, unless it has nothing to say or is a read that has been overtaken. */
export function stageFact(batch: Batch, txn: TransactionId, fact: Fact): void | Promise<void> {
  const { tables } = batch;
  switch (fact.type) {
    case "PlanMade":
      return stagePlan(batch, txn, fact.plan);
    case "ApplyBegun":
      return stageApply(batch, txn, fact);
    case "RecordsConfirmed":
      return stageConfirmations(batch, txn, fact.records);
    case "DriftFound": {
      if (!isCurrent(tables, txn, fact.record)) return;
      const subject = { type: fact.type, ...subjectOf(tables, fact.record.address) };
      if (!fact.object) return batch.add(txn, { ...subject, gone: true });
      // Restated, so that the record rests on this payload alone and older ones can be purged.
      const { providerConfig, files } = tables.records.get(subject.address) ?? {};
      return batch.add(txn, subject, [
        { providerConfig, files, object: encodeObject(fact.object) } satisfies ObjectPayload,
      ]);
    }
    case "CallStarted": {
      const { type, address, call, resourceType, deposed, configHash } = fact;
      const payloads: ObjectPayload[] = configHash === undefined ? [] : [{ configHash }];
      return batch.add(txn, { type, ...subjectOf(tables, address), call, resourceType, deposed }, payloads);
    }
    case "CallFailed": {
      const { type, address, deposed, message } = fact;
      return batch.add(txn, { type, ...subjectOf(tables, address), deposed }, [message]);
    }
    case "ObjectRecorded":
      return stageObject(batch, txn, fact);
    case "ObjectDestroyed": {
      const { type, address, deposed, replacing } = fact;
      return batch.add(txn, { type, ...subjectOf(tables, address), deposed, replacing });
    }
    case "BindingUpdated": {
      const { type, address, binding, object } = fact;
      const payload: ObjectPayload = { object: object && encodeObject(object), ...digestsIn(binding) };
      const record = binding.configHash === undefined ? tables.records.get(address) : undefined;
      const unapplied = record?.driftedAt === undefined ? record?.unapplied : "accepted";
      const fields = { binding: publicPart(binding), restated: object && true, unapplied } as const;
      return batch.add(txn, { type, ...subjectOf(tables, address), ...fields }, [payload]);
    }
    case "RecordMoved":
      if (tables.records.get(fact.to)) {
        throw new PravoError("stale", `cannot move ${fact.from} to ${fact.to}, which is in state already`);
      }
      return batch.add(txn, { type: fact.type, ...subjectOf(tables, fact.from), to: fact.to });
    case "RecordRemoved":
      return batch.add(txn, {
        type: fact.type,
        ...subjectOf(tables, fact.address),
        ...(fact.deposed === true ? { withDeposed: true } : { deposed: fact.deposed }),
      });
    case "ProviderRecorded":
      return stageProvider(batch, txn, fact.provider);
    case "OutputsChanged":
      return stageOutputs(batch, txn, fact.outputs);
  }
}

/** Keeps the outcome of a call that a run made before it lost its claims. It changes no record. */
export function stageStray(batch: Batch, txn: TransactionId, fact: Fact): void {
  const type = "StrayReported";
  if (fact.type === "ObjectDestroyed") batch.add(txn, { type, address: fact.address, outcome: "destroyed" });
  if (fact.type === "ObjectRecorded" && ["create", "update", "replace"].includes(fact.action)) {
    const payload: ObjectPayload = { object: encodeObject(fact.object) };
    batch.add(txn, { type, address: fact.address, outcome: "recorded", resourceType: fact.binding.type }, [
      payload,
    ]);
  }
}

export function subjectOf(
  tables: Tables,
  address: Address,
): { address: Address; mode: RecordedMode; before: number } {
  const record = tables.records.get(address);
  return { address, mode: record?.mode ?? "managed", before: record?.revision ?? 0 };
}

function isClaimedByAnother(tables: Tables, txn: TransactionId, address: Address): boolean {
  return conflictsOf(tables, txn, { write: [address], read: [] }).length > 0;
}

function isCurrent(
  tables: Tables,
  txn: TransactionId,
  { address, revision, generation }: RecordVersion,
): boolean {
  const record = tables.records.get(address);
  return (
    record?.revision === revision &&
    record.generation === generation &&
    !isClaimedByAnother(tables, txn, address)
  );
}

/** Where most records of a mode were confirmed, the event names the others, so that it is small at any size. */
function stageConfirmations(batch: Batch, txn: TransactionId, reads: readonly RecordVersion[]): void {
  const { tables } = batch;
  const confirmed = new Set(
    reads.filter((read) => isCurrent(tables, txn, read)).map(({ address }) => address),
  );
  for (const mode of confirmed.size > SHORT_LIST ? (["managed", "data"] as const) : []) {
    const [covered, except]: [Address[], Address[]] = [[], []];
    for (const [address, record] of tables.records) {
      if (record.mode === mode) (confirmed.has(address) ? covered : except).push(address);
    }
    if (covered.length <= except.length) continue;
    batch.add(txn, { type: "AllConfirmed", mode, except, count: covered.length });
    for (const address of covered) confirmed.delete(address);
  }
  if (confirmed.size > 0) batch.add(txn, { type: "RecordsConfirmed", addresses: [...confirmed] });
}

function stageObject(batch: Batch, txn: TransactionId, fact: ObjectRecorded): void {
  const { tables } = batch;
  const { type, address, action, revision, generation, binding, deposeAs } = fact;
  if (action === "read" && !tables.open.get(txn)?.claims?.write.has(address)) {
    const follows = tables.records.get(address)
      ? isCurrent(tables, txn, { address, revision: revision - 1, generation })
      : revision === 1 && !isClaimedByAnother(tables, txn, address);
    if (!follows) return;
  }
  const subject = { ...subjectOf(tables, address), mode: binding.mode };
  const payload: ObjectPayload = { object: encodeObject(fact.object), ...digestsIn(binding) };
  const unapplied = action === "import" ? "imported" : action === "restore" ? "restored" : undefined;
  const fields = { action, revision, generation, binding: publicPart(binding), deposeAs, unapplied } as const;
  batch.add(txn, { type, ...subject, ...fields }, [payload]);
}

export function stageProvider(batch: Batch, txn: TransactionId, provider: ProviderRecord): void {
  const { key, source, address: path, omitted, configuration } = provider;
  const prior = batch.tables.providers.get(key);
  const isAlike =
    prior?.source === source && prior.address === path && prior.omitted.join() === omitted.join();
  if (isAlike && equalValues(prior.configuration, configuration)) return;
  batch.add(txn, { type: "ProviderRecorded", key, source, path, omitted }, [encodeValue(configuration)]);
}

export function stageOutputs(batch: Batch, txn: TransactionId, changes: OutputsChanged["outputs"]): void {
  if (changes.size === 0) return;
  const set = [...changes].flatMap(([name, output]) => (output ? { name, output } : []));
  const outputs = set.map(({ name, output }) => ({ name, reads: output.reads }));
  const removed = [...changes.keys()].filter((name) => !changes.get(name));
  batch.add(
    txn,
    { type: "OutputsChanged", outputs, removed },
    set.map(({ output }) => encodeMarked(output)),
  );
}

import { Immer } from "immer";
import type { Address } from "../model/address.ts";
import { decodeObject, encodeObject } from "./codec.ts";
import type { Digests, Header, ObjectPayload } from "./format.ts";
import type { Binding, DeposedObject, Doubt, ResourceRecord, StoredObject } from "./record.ts";

/** All that is recorded about one address. */
export interface NodeState {
  readonly record?: ResourceRecord;
  readonly deposed: readonly DeposedObject[];
  readonly doubts: readonly Doubt[];
}

export type NodeHeader = Header<
  | "DriftFound"
  | "CallStarted"
  | "CallFailed"
  | "ObjectRecorded"
  | "ObjectDestroyed"
  | "BindingUpdated"
  | "RecordRemoved"
  | "NodeRestored"
>;

export const ABSENT: NodeState = { deposed: [], doubts: [] };

const PURGED_OBJECT: StoredObject = { schemaVersion: 0, attributes: new Map(), sensitive: [], purged: true };

// Freezing would walk every value, and decode those that a checkpoint has left encoded.
const immer = new Immer({ autoFreeze: false });

type RecordDraft = { -readonly [Field in keyof ResourceRecord]: ResourceRecord[Field] };

function revise(record: ResourceRecord, change: (draft: RecordDraft) => void): ResourceRecord {
  return immer.produce<ResourceRecord, RecordDraft>(record, change);
}

/** What an event makes of its node. A payload that was purged is undefined. */
export function evolveNode(
  node: NodeState,
  event: NodeHeader,
  payloads: readonly (ObjectPayload | undefined)[],
): NodeState {
  const [values] = payloads;
  switch (event.type) {
    case "CallStarted": {
      const { address, call, resourceType: type, deposed, txn, time: since } = event;
      const doubt = { address, call, type, ...(deposed !== undefined && { deposed }), txn, since };
      return { ...node, doubts: [...withoutOwnDoubt(node, event), doubt] };
    }
    case "CallFailed": {
      const settled = { ...node, doubts: withoutOwnDoubt(node, event) };
      if (event.deposed !== undefined) return settled;
      return change(settled, event, (record) => {
        delete record.configHash;
        delete record.unapplied;
      });
    }
    case "ObjectRecorded":
      return recorded(node, event, values);
    case "ObjectDestroyed":
      if (event.deposed !== undefined) return withoutDeposed(node, event.deposed);
      return { deposed: node.deposed, doubts: withoutDoubts(node, undefined) };
    case "DriftFound":
      return change(node, event, (record) => {
        record.revision = event.before + 1;
        record.driftedAt = record.refreshedAt = event.time;
        delete record.configHash;
        if (event.gone) return void (record.gone = true);
        delete record.gone;
        record.object = objectIn(values);
        setDigests(record, values);
      });
    case "BindingUpdated":
      return change({ ...node, doubts: withoutDoubts(node, undefined) }, event, (record) => {
        delete record.retained;
        Object.assign(record, event.binding);
        setDigests(record, values);
        if (event.restated) record.object = objectIn(values);
        record.appliedAt = event.time;
        if (event.unapplied) record.unapplied = event.unapplied;
        else delete record.unapplied;
        delete record.driftedAt;
        delete record.gone;
      });
    case "RecordRemoved":
      if (event.deposed !== undefined) return withoutDeposed(node, event.deposed);
      return event.withDeposed ? ABSENT : { ...ABSENT, deposed: node.deposed };
    case "NodeRestored":
      return restoredNode(event, payloads);
  }
}

/** The node under its new address. */
export function movedNode(node: NodeState, event: Header<"RecordMoved">): NodeState {
  const doubts = node.doubts.map((doubt) => ({ ...doubt, address: event.to }));
  return change({ ...node, doubts }, event, (record) => {
    record.address = event.to;
    record.revision = event.before + 1;
  });
}

export function withEdgeMoved<Reader extends Binding>(reader: Reader, from: Address, to: Address): Reader {
  const { dependencies } = reader;
  const index = dependencies.indexOf(from);
  if (index < 0) return reader;
  return {
    ...reader,
    dependencies: dependencies.toSpliced(index, 1, ...(dependencies.includes(to) ? [] : [to])),
  };
}

export function restoredNode(
  { record, deposedObjects, doubts }: Pick<Header<"NodeRestored">, "record" | "deposedObjects" | "doubts">,
  [values, ...others]: readonly (ObjectPayload | undefined)[],
): NodeState {
  const deposed = deposedObjects.map(({ key, binding }, index) => ({
    key,
    binding: { ...binding, ...digestsIn(others[index]) },
    object: objectIn(others[index]),
  }));
  return { record: record && { ...record, ...digestsIn(values), object: objectIn(values) }, deposed, doubts };
}

/** The reverse of `restoredNode`. */
export function encodeNode({ record, deposed, doubts }: NodeState): Parameters<typeof restoredNode> {
  const payloadOf = (digests: Digests, object: StoredObject): ObjectPayload => ({
    ...digestsIn(digests),
    object: object.purged ? undefined : encodeObject(object),
  });
  const outline = ({
    object: _object,
    configHash: _hash,
    providerConfig: _config,
    files: _files,
    ...rest
  }: ResourceRecord) => rest;
  const deposedObjects = deposed.map(({ key, binding }) => ({ key, binding: publicPart(binding) }));
  return [
    { record: record && outline(record), deposedObjects, doubts },
    [
      record ? payloadOf(record, record.object) : {},
      ...deposed.map(({ binding, object }) => payloadOf(binding, object)),
    ],
  ];
}

export function publicPart(binding: Binding): Omit<Binding, keyof Digests> {
  const { mode, type, provider, providerKey, providerVersion, dependencies, ignoreChanges } = binding;
  const { createBeforeDestroy, timeBound, tainted } = binding;
  const flags = { createBeforeDestroy, protected: binding.protected, timeBound, tainted };
  const retention = binding.retained ? { retained: true } : {};
  return {
    mode,
    type,
    provider,
    providerKey,
    providerVersion,
    dependencies,
    ignoreChanges,
    ...flags,
    ...retention,
  };
}

export function digestsIn({ configHash, providerConfig, files }: Digests = {}): Digests {
  const digests: { -readonly [Field in keyof Digests]: Digests[Field] } = {};
  if (configHash !== undefined) digests.configHash = configHash;
  if (providerConfig !== undefined) digests.providerConfig = providerConfig;
  if (files !== undefined) digests.files = files;
  return digests;
}

function recorded(
  node: NodeState,
  event: Header<"ObjectRecorded">,
  values: ObjectPayload | undefined,
): NodeState {
  const { address, revision, generation, time, txn, seq, deposeAs } = event;
  const record: ResourceRecord = {
    address,
    ...event.binding,
    ...digestsIn(values),
    object: objectIn(values),
    revision,
    generation,
    ...(event.action !== "restore" && { refreshedAt: time }),
    ...(event.unapplied && { unapplied: event.unapplied }),
    appliedAt: time,
    updatedAt: time,
    txn,
    seq,
  };
  const prior = node.record;
  const displaced =
    prior && deposeAs !== undefined
      ? [{ key: deposeAs, binding: { ...publicPart(prior), ...digestsIn(prior) }, object: prior.object }]
      : [];
  return { record, deposed: [...node.deposed, ...displaced], doubts: withoutDoubts(node, undefined) };
}

function change(node: NodeState, event: Header, recipe: (draft: RecordDraft) => unknown): NodeState {
  if (!node.record) return node;
  const record = revise(node.record, (draft) => {
    recipe(draft);
    draft.updatedAt = event.time;
    draft.txn = event.txn;
    draft.seq = event.seq;
  });
  return { ...node, record };
}

function objectIn(values: ObjectPayload | undefined): StoredObject {
  return values?.object ? decodeObject(values.object) : PURGED_OBJECT;
}

function setDigests(record: RecordDraft, digests: Digests | undefined): void {
  for (const field of ["configHash", "providerConfig", "files"] as const) {
    if (digests?.[field] === undefined) delete record[field];
  }
  Object.assign(record, digestsIn(digests));
}

function withoutDeposed(node: NodeState, key: string): NodeState {
  const deposed = node.deposed.filter((each) => each.key !== key);
  return { ...node, deposed, doubts: withoutDoubts(node, key) };
}

function withoutDoubts(node: NodeState, deposed: string | undefined): readonly Doubt[] {
  return node.doubts.filter((doubt) => doubt.deposed !== deposed);
}

/** A call that fails says nothing of an earlier run's call, which may still have left an object. */
function withoutOwnDoubt(node: NodeState, event: Header<"CallStarted" | "CallFailed">): readonly Doubt[] {
  return node.doubts.filter((doubt) => doubt.deposed !== event.deposed || doubt.txn !== event.txn);
}

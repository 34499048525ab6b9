import { pathOf, type Address } from "../model/address.ts";
import { replaceSensitive, unlessEmpty, type Document } from "../model/json.ts";
import type { MarkedValue } from "../model/path.ts";
import type { Value } from "../model/value.ts";
import { markedOf } from "./codec.ts";
import type { NodeState } from "./evolve-node.ts";
import type { Digests, PublicBinding } from "./format.ts";
import type { TransactionRecord } from "./history.ts";
import { PURGED, type Doubt, type ResourceRecord, type StoredObject } from "./record.ts";
import type { State } from "./store.ts";

// The JSON that people and scripts read, in files and from commands. Fields that are empty or false are left out.

export type Fields = { readonly [field: string]: Document | undefined };

export interface Masking {
  readonly showSensitive?: boolean;
}

const MASK: Value = new Map([["$sensitive", true]]);

export function valueDocument(marked: MarkedValue, { showSensitive }: Masking): Value {
  return showSensitive ? marked.value : replaceSensitive(marked, () => MASK);
}

export function bindingDocument(binding: PublicBinding): Fields {
  return {
    mode: binding.mode,
    type: binding.type,
    provider: binding.provider,
    provider_key: binding.providerKey,
    provider_version: binding.providerVersion,
    dependencies: unlessEmpty(binding.dependencies),
    ignore_changes: unlessEmpty(binding.ignoreChanges),
    create_before_destroy: binding.createBeforeDestroy || undefined,
    protected: binding.protected || undefined,
    retained: binding.retained || undefined,
    time_bound: binding.timeBound || undefined,
    tainted: binding.tainted || undefined,
  };
}

export function digestsDocument({ configHash, providerConfig, files }: Digests): Fields {
  return { config_hash: configHash, provider_config: providerConfig, files };
}

/** A provider's private data may hold anything, so it counts as sensitive. An identity may repeat any attribute. */
export function objectDocument(object: StoredObject, masking: Masking): Fields {
  if (object.purged) return { attributes: PURGED };
  return {
    schema_version: object.schemaVersion,
    attributes: valueDocument(markedOf(object), masking),
    sensitive_paths: unlessEmpty(object.sensitive),
    private:
      object.private && (masking.showSensitive ? Buffer.from(object.private).toString("base64") : MASK),
    identity:
      object.identity && (masking.showSensitive || object.sensitive.length === 0 ? object.identity : MASK),
  };
}

function doubtDocument({ call, type, deposed, txn, since }: Doubt): Fields {
  return { call, type, deposed, txn, since };
}

/** What a record says that needs no key. */
export function outlineDocument(record: ResourceRecord, doubts: readonly Doubt[]): Fields {
  return {
    addr: record.address,
    name: String(pathOf(record.address).at(-1)),
    ...bindingDocument(record),
    revision: record.revision,
    generation: record.generation,
    drifted_at: record.driftedAt,
    gone: record.gone,
    unapplied: record.unapplied,
    refreshed_at: record.refreshedAt,
    applied_at: record.appliedAt,
    updated_at: record.updatedAt,
    txn: record.txn,
    seq: record.seq,
    in_doubt: unlessEmpty(doubts.map(doubtDocument)),
  };
}

/** The values of a node, and the digests of them. */
export function contentsDocument(
  { record, deposed }: NodeState,
  describe: (object: StoredObject) => Fields,
): Fields {
  const others = deposed.map(({ key, binding, object }) => ({
    key,
    ...bindingDocument(binding),
    ...digestsDocument(binding),
    ...describe(object),
  }));
  const current = record ? Object.assign(digestsDocument(record), describe(record.object)) : {};
  return Object.assign(current, { deposed: unlessEmpty(others) });
}

/** Undefined if the address has no record. */
export function recordDocument(state: State, address: Address, masking: Masking): Fields | undefined {
  const record = state.records.get(address);
  if (!record) return undefined;
  const node = { record, deposed: state.deposed.get(address) ?? [], doubts: state.doubts.get(address) ?? [] };
  return {
    ...outlineDocument(record, node.doubts),
    ...contentsDocument(node, (object) => objectDocument(object, masking)),
  };
}

export function transactionDocument(transaction: TransactionRecord): Fields {
  const { id, kind, command, user, host, started, finished, status, summary, actor, reason } = transaction;
  const changes = transaction.changes.map(({ address, action, from, beforeRevision, afterRevision }) => ({
    addr: address,
    action,
    from,
    before_revision: beforeRevision,
    after_revision: afterRevision,
  }));
  const labels = { actor, reason, git_revision: transaction.gitRevision, git_dirty: transaction.gitDirty };
  const outputs = unlessEmpty(transaction.outputs);
  return { id, kind, command, user, host, started, finished, status, summary, changes, outputs, ...labels };
}

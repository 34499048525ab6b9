import type { Address } from "../model/address.ts";
import type { Edge, RecordedMode } from "../model/node.ts";
import type { Path } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { ObjectValue, Value } from "../model/value.ts";

/** Such as `20270314T091500Z-0a1b2c`. */
export type TransactionId = string;

/** RFC 3339 in UTC, with milliseconds. */
export type Timestamp = string;

/** One real object, as its provider last described it. */
export interface StoredObject {
  readonly schemaVersion: number;
  readonly attributes: ObjectValue;
  readonly sensitive: readonly Path[];
  readonly private?: Uint8Array;
  readonly identity?: { readonly version: number; readonly value: Value };
  /** Only in the past: its values were erased, so it has no attributes. */
  readonly purged?: boolean;
}

/** Stands for an output, or a value in a plan or event, that was erased. */
export const PURGED = "(purged)";

export type FileDigests = Readonly<Record<string, string>>;

/** What an apply knew about a node, apart from its object. */
export interface Binding {
  readonly mode: RecordedMode;
  readonly type: string;
  readonly provider: ProviderSource;
  readonly providerKey: string;
  readonly providerVersion: string;
  /** A digest of the provider's configuration, without its sensitive, write-only and ephemeral settings. */
  readonly providerConfig?: string;
  /** Absent after drift, an import or a half-finished apply, so that the node is planned again. */
  readonly configHash?: string;
  /** Digests of the project's files and directories that its configuration names, by attribute. */
  readonly files?: FileDigests;
  readonly dependencies: readonly Edge[];
  readonly ignoreChanges: readonly string[];
  readonly createBeforeDestroy: boolean;
  readonly protected: boolean;
  /** `destroy: false`: where the object would be destroyed, it is forgotten. */
  readonly retained?: boolean;
  /** A computed attribute held a time in the future when it was applied. */
  readonly timeBound: boolean;
  readonly tainted: boolean;
}

/** An object that has been replaced and is still to be destroyed. */
export interface DeposedObject {
  readonly key: string;
  readonly object: StoredObject;
  /** As they were when it was current. */
  readonly binding: Binding;
}

export interface ResourceRecord extends Binding {
  readonly address: Address;
  readonly object: StoredObject;
  readonly revision: number;
  /** The transaction that created the record. */
  readonly generation: TransactionId;
  readonly driftedAt?: Timestamp;
  /** Why it has no config hash, unless an apply of it did not finish. */
  readonly unapplied?: "imported" | "restored" | "accepted";
  /** A read found no object; `object` is the last that was seen. */
  readonly gone?: boolean;
  readonly refreshedAt?: Timestamp;
  readonly appliedAt: Timestamp;
  readonly updatedAt: Timestamp;
  /** The transaction and event that last changed it. */
  readonly txn: TransactionId;
  readonly seq: number;
}

/** A provider call that was started and has no recorded outcome. */
export interface Doubt {
  readonly address: Address;
  readonly call: "create" | "update" | "destroy";
  readonly type: string;
  readonly deposed?: string;
  readonly txn: TransactionId;
  readonly since: Timestamp;
}

/** Kept so that records can be destroyed after their provider struct has left the specification. */
export interface ProviderRecord {
  readonly key: string;
  readonly source: ProviderSource;
  /** The struct's path, by which its records still find it when its key changes. */
  readonly address: string;
  readonly configuration: ObjectValue;
  /** Sensitive and ephemeral settings, which are null in `configuration`. */
  readonly omitted: readonly string[];
}

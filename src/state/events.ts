import type { Address } from "../model/address.ts";
import type { PlanReport } from "../model/change.ts";
import type { MarkedValue } from "../model/path.ts";
import type { Sources } from "../model/sources.ts";
import type { Binding, Doubt, ProviderRecord, StoredObject, TransactionId } from "./record.ts";

/** The facts that a run records. The store adds sequence number, transaction, time and actor. */
export type Fact =
  | PlanMade
  | ApplyBegun
  | RecordsConfirmed
  | DriftFound
  | CallStarted
  | CallFailed
  | ObjectRecorded
  | ObjectDestroyed
  | BindingUpdated
  | RecordMoved
  | RecordRemoved
  | ProviderRecorded
  | OutputsChanged;

/** Names one state of one record. A read is dropped if its record has left that state or is claimed by another. */
export interface RecordVersion {
  readonly address: Address;
  readonly revision: number;
  readonly generation: TransactionId;
}

/** Holds no skipped node, so an empty plan is small at any size. */
export interface PlanMade {
  readonly type: "PlanMade";
  readonly plan: PlanReport;
}

/** The plan was approved and its claims are held. Each round of an apply has one. */
export interface ApplyBegun {
  readonly type: "ApplyBegun";
  /** Absent where no specification was applied: in a destroy or a refresh. */
  readonly sources?: Sources;
  /** The transaction that made the plan, if it was saved. */
  readonly savedPlan?: TransactionId;
  /** The last event that its plan had seen. */
  readonly basis?: number;
  /** In a rollback or revert that no one set of sources says: the `ApplyBegun` that each record and output is restored from. */
  readonly restored?: readonly { readonly apply: number; readonly addresses: readonly Address[] }[];
  /** Targeted, or with deferred collections left: it does not bring the whole estate to these sources. */
  readonly partial: boolean;
}

/** Reads that matched their records. Sets `refreshedAt` and keeps the revision. */
export interface RecordsConfirmed {
  readonly type: "RecordsConfirmed";
  readonly records: readonly RecordVersion[];
}

/** A read that differed. Raises the revision, sets `driftedAt` and erases the config hash. */
export interface DriftFound {
  readonly type: "DriftFound";
  readonly record: RecordVersion;
  /** Null if the object is gone. */
  readonly object: StoredObject | null;
}

/** Durable before the provider is called. The node is in doubt until an outcome follows. */
export interface CallStarted {
  readonly type: "CallStarted";
  readonly address: Address;
  readonly call: Doubt["call"];
  readonly resourceType: string;
  readonly deposed?: string;
  /** Of the configuration that a create or update is to apply. No record has it if the call fails. */
  readonly configHash?: string | undefined;
}

/** The provider refused and left no new object. Ends this run's doubt; a current record loses its config hash. */
export interface CallFailed {
  readonly type: "CallFailed";
  readonly address: Address;
  readonly deposed?: string;
  /** Masked already, and stored as a payload all the same. */
  readonly message: string;
}

/** The record now holds this object. Ends any doubt about it and clears the drift marks. */
export interface ObjectRecorded {
  readonly type: "ObjectRecorded";
  readonly address: Address;
  /** `read` is for a data source, `restore` for a rollback of the state. */
  readonly action: "create" | "update" | "replace" | "import" | "read" | "restore";
  readonly revision: number;
  readonly generation: TransactionId;
  readonly binding: Binding;
  readonly object: StoredObject;
  /** The object that was current becomes deposed under this key, in the same event. */
  readonly deposeAs?: string;
}

/** Removes the record, or one deposed object, and ends the doubt. */
export interface ObjectDestroyed {
  readonly type: "ObjectDestroyed";
  readonly address: Address;
  readonly deposed?: string;
  /** The first half of a replacement. */
  readonly replacing?: boolean;
}

/** An applied no-op: the real object was not touched. Keeps the revision, clears drift marks and doubt. */
export interface BindingUpdated {
  readonly type: "BindingUpdated";
  readonly address: Address;
  readonly binding: Binding;
  /** Present if its stored form changed: upgraded, or with other sensitive paths or private data. */
  readonly object?: StoredObject;
}

/** Raises the revision. Deposed objects, doubt and the edges of its readers follow. */
export interface RecordMoved {
  readonly type: "RecordMoved";
  readonly from: Address;
  readonly to: Address;
}

/** The record, or a doubt without one, is forgotten; no object is touched. */
export interface RecordRemoved {
  readonly type: "RecordRemoved";
  readonly address: Address;
  /** True forgets the address's deposed objects too; a key forgets that deposed object alone. */
  readonly deposed?: true | string;
}

export interface ProviderRecorded {
  readonly type: "ProviderRecorded";
  readonly provider: ProviderRecord;
}

export interface OutputsChanged {
  readonly type: "OutputsChanged";
  /** Only those that differ; null removes one. `reads` names the nodes that a value came from. */
  readonly outputs: ReadonlyMap<Address, (MarkedValue & { readonly reads: readonly Address[] }) | null>;
}

import type { Address } from "../../model/address.ts";
import type { Change, PlanReport, RefreshMode } from "../../model/change.ts";
import type { Edge } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Binding, Doubt, StoredObject, TransactionId } from "../../state/record.ts";
import type { Goal, Restoration } from "./restoration.ts";

export interface PlanRequest {
  readonly goal: PlanReport["goal"];
  readonly refresh: RefreshMode;
  /** Records to read whatever `refresh` says. */
  readonly reads?: ReadonlySet<Address>;
  readonly full: boolean;
  readonly replace: readonly Address[];
  /** Empty for everything. */
  readonly targets: readonly Address[];
  readonly assumeAbsent?: readonly Address[];
  readonly redo?: readonly Address[];
  readonly policies?: PlanReport["policies"];
  /** Present in a rollback or revert. */
  readonly rollback?: Restoration;
  /** Present for `pravo import`, which plans nothing but has to evaluate the node's provider. */
  readonly importing?: { readonly address: Address; readonly id: string };
  /** Present in the later rounds of an apply. */
  readonly earlier?: {
    readonly txn: TransactionId;
    readonly changes: ReadonlyMap<Address, Change>;
    /** Those that `full` and `refresh` have covered already. */
    readonly settled: ReadonlySet<Address>;
  };
}

/** What an apply has to do about a declared node. */
export type Work =
  | "none"
  /** Bring the record up to date without touching the object. */
  | "record"
  | "create"
  | "update"
  | "replace"
  /** A data source, call or input that waits for apply. */
  | "evaluate"
  /** An ephemeral, opened again if something needs it. */
  | "open";

export interface PlannedNode {
  readonly address: Address;
  readonly work: Work;
  /** All that it reads, through its provider too. */
  readonly edges: readonly Edge[];
  /** What its readers were planned with. Absent for an ephemeral, and where it is the record's own value. */
  readonly value?: MarkedValue<ObjectValue>;
  /** The record's binding as far as the plan knows it. */
  readonly binding?: Binding;
  /** The object as it was read or imported, or a data source's result. */
  readonly object?: StoredObject;
  /** The provider's private data for the approved plan, which it gets back when the apply plans again. */
  readonly plannedPrivate?: string;
  readonly imported?: boolean;
  /** For an object that a rollback adopts: the deposed object that it is, and the key for the current one. */
  readonly reinstates?: { readonly deposed?: string | undefined; readonly deposeAs?: string | undefined };
  /** Its record moves here from another type, and `object` is what the provider made of it. */
  readonly retyped?: boolean;
  /** Only the sensitivity of its values changes. */
  readonly remarked?: boolean;
  /** An ephemeral that had to wait for what it reads. */
  readonly unopened?: boolean;
  /** Replaced because something that it names in `replace_triggered_by` changes. */
  readonly triggered?: boolean;
}

/** An object to destroy that no declared node stands for. */
export interface Removal {
  readonly address: Address;
  readonly deposed?: string;
}

/** What a plan took for granted of a file or directory that one of its steps names. */
export interface FileExpectation {
  readonly name: string;
  readonly digest: string;
  /** For messages, since the name may be secret. */
  readonly subject: string;
}

/** What a plan took for granted of one address. Revision zero means that it had no record. */
export interface Expectation {
  readonly address: Address;
  readonly revision: number;
  readonly generation?: TransactionId;
  /** The doubts and deposed objects, which come and go without a new revision. */
  readonly pending: string;
  /** Recorded without a new revision too. */
  readonly protected?: boolean;
  readonly retained?: boolean;
}

/** A plan as plain data: with the specification, all that an apply needs. Addresses are those after the moves. */
export interface Plan {
  readonly report: PlanReport;
  /** Each after all that it reads. Nodes that wait for a later round are left out. */
  readonly nodes: readonly PlannedNode[];
  readonly removals: readonly Removal[];
  readonly moves: readonly { readonly from: Address; readonly to: Address }[];
  /** Records to drop without a call: data sources, and vanished or retained objects, that are no longer declared. */
  readonly forgotten: readonly Address[];
  /** The same for deposed objects. */
  readonly forgottenDeposed: readonly Removal[];
  readonly files: readonly FileExpectation[];
  /** The creates in doubt that lie in its scope, each with the address that is declared for it now. */
  readonly doubts: readonly { readonly doubt: Doubt; readonly declared: Address }[];
  readonly assumedAbsent?: readonly Address[];
  readonly redo?: readonly Address[];
  /** Present in the plan of a rollback or revert. */
  readonly goesBack?: Goal;
  /** The last event that it has seen. */
  readonly basis: number;
  /** By the addresses before the moves. */
  readonly expected: readonly Expectation[];
  /** The recorded resources that read an object which the plan destroys. */
  readonly readers: readonly Address[];
}

export function changesObject(work: Work): boolean {
  return work === "create" || work === "update" || work === "replace";
}

export function destroysFirst({ work, binding }: Pick<PlannedNode, "work" | "binding">): boolean {
  return destroysOld({ work, binding }) && !binding?.createBeforeDestroy;
}

export function destroysOld({ work, binding }: Pick<PlannedNode, "work" | "binding">): boolean {
  return work === "replace" && !binding?.retained;
}

export function writesRecord({ work, binding }: PlannedNode): boolean {
  return work !== "none" && binding !== undefined;
}

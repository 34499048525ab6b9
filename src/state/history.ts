import type { Address } from "../model/address.ts";
import type { PlanReport } from "../model/change.ts";
import type { Document } from "../model/json.ts";
import type { RecordedMode } from "../model/node.ts";
import type { Path } from "../model/path.ts";
import type { Sources } from "../model/sources.ts";
import type { TransactionKind, TransactionStatus } from "../model/transaction.ts";
import type { StoredObject, Timestamp, TransactionId } from "./record.ts";
import type { State, TransactionLabels } from "./store.ts";
import type { Timelines } from "./timelines.ts";

/** The sequence number of an event, standing for the moment after it. Zero is before the first. */
export type Point = number;

/** What a transaction did to one node. Revision zero stands for no record. */
export interface RecordChange {
  readonly address: Address;
  readonly action:
    | "create"
    | "update"
    | "replace"
    | "delete"
    | "import"
    | "read"
    | "restore"
    | "move"
    | "forget"
    | "drift"
    | "gone"
    /** A deposed object was destroyed, apart from the replacement that deposed it. */
    | "delete-deposed"
    /** A provider call that failed. */
    | "failed"
    /** A provider call with no recorded outcome. */
    | "started";
  readonly mode: RecordedMode;
  readonly beforeRevision: number;
  readonly afterRevision: number;
  /** On a move. */
  readonly from?: Address;
}

/** Who began a transaction, and why. */
export interface TransactionHead extends TransactionLabels {
  readonly id: TransactionId;
  readonly user: string;
  readonly host: string;
  readonly started: Timestamp;
}

export interface TransactionRecord extends TransactionHead {
  readonly finished?: Timestamp;
  readonly status: TransactionStatus;
  /** It is running, but has only shown a plan: it waits for approval, or for another run's claims. */
  readonly isWaiting?: boolean;
  /** Empty until it has finished. */
  readonly summary: string;
  readonly changes: readonly RecordChange[];
  /** The outputs that it changed or removed. */
  readonly outputs: readonly Address[];
  /** Its first and last events. Those of other transactions may lie between. */
  readonly first: Point;
  readonly last: Point;
}

export interface TransactionFilter {
  readonly limit?: number;
  /** Only those that ended after this point. */
  readonly since?: Point;
  /** Only those whose last event is at or before this point. */
  readonly until?: Point;
  /** Only those whose first event is at or before this point. */
  readonly begunBy?: Point;
  readonly kinds?: readonly TransactionKind[];
  /** Only those that have `changes` or `outputs`. */
  readonly changing?: boolean;
  /** Only those that changed this node or group, under any address a node has had. `changes` is narrowed to it. */
  readonly address?: Address;
}

export interface EventFilter {
  /** The events after `from`, up to and including `to`. */
  readonly from?: Point;
  readonly to?: Point;
  readonly showSensitive?: boolean;
  /** Keeps waiting for new events until this aborts. */
  readonly follow?: AbortSignal;
}

/** For `formatJson`. */
export interface EventDocument {
  readonly seq: number;
  readonly txn: TransactionId;
  readonly time: Timestamp;
  readonly type: string;
  readonly [field: string]: Document | undefined;
}

/** A record's change of address. */
export interface Move {
  readonly from: Address;
  readonly to: Address;
  readonly seq: Point;
}

export interface AppliedSources {
  readonly transaction: TransactionRecord;
  readonly sources: Sources;
}

/** What a record held at some time. */
export interface ObjectVersion {
  /** The event that recorded the object, and the address that it had there. */
  readonly seq: Point;
  readonly txn: TransactionId;
  readonly address: Address;
  readonly object: StoredObject;
  readonly gone: boolean;
  readonly configHash: string | undefined;
}

/** The start of a record's drift. */
export interface DriftTrail {
  /** As the last apply, import or accepted refresh left it. */
  readonly settled: ObjectVersion;
  /** As the first read that differed found it. Absent if that found it gone. */
  readonly found: ObjectVersion | undefined;
}

export interface AttributeOrigin {
  /** The top-level attribute, which `path` starts with. */
  readonly attribute: string;
  readonly path: Path;
  /** What last changed it: `drift` is a refresh, all others are an apply, import or rollback. */
  readonly action: RecordChange["action"];
  readonly time: Timestamp;
  readonly seq: Point;
  readonly revision: number;
  readonly transaction: TransactionHead;
}

export interface Claim {
  readonly address: Address;
  readonly access: "write" | "read";
  readonly holder: TransactionHead;
  readonly pid: number;
  readonly renewed: Timestamp;
  /** Lapsed, or its holder has died: the next run takes it over. */
  readonly stale: boolean;
}

/** An outcome that a run reported after losing its claims. It changed no record, so the object may be unmanaged. */
export interface StrayObject {
  readonly address: Address;
  readonly outcome: "recorded" | "destroyed";
  readonly type?: string;
  /** The object's `id` attribute, unless that is sensitive. */
  readonly id?: string;
  readonly txn: TransactionId;
  readonly time: Timestamp;
  readonly seq: Point;
}

export type WorkflowState =
  | "new"
  | "initialized"
  | "planned"
  | "applying"
  | "applied"
  | "interrupted"
  | "destroyed";

/** What the log has to say in `status`. */
export interface LogStatus {
  /** `initialized` for a log that has seen no plan; only the checkout can say `new`. */
  readonly workflow: WorkflowState;
  readonly fingerprint: string;
  readonly sealed: boolean;
  /** Whoever can read the bucket can read the state, unless it is sealed. */
  readonly inBucket?: boolean;
  /** The last apply, destroy or rollback that began to change things. */
  readonly lastApply?: TransactionRecord;
  readonly claims: readonly Claim[];
  readonly strays: readonly StrayObject[];
}

export interface StateMachine {
  /** In order of first visit, starting with the empty state. */
  readonly states: readonly {
    readonly fingerprint: string;
    readonly resources: number;
    readonly visits: number;
    readonly current: boolean;
  }[];
  readonly transitions: readonly {
    readonly from: string;
    readonly to: string;
    readonly txn: TransactionId;
    readonly kind: TransactionKind;
    /** What differed from the apply before, such as `main.cue`, `tag size=3` or `env REGION=eu`. */
    readonly inputs: readonly string[];
    readonly addresses: readonly Address[];
  }[];
}

export interface Replay {
  /** Oldest first, each with the fingerprint after it. */
  readonly transactions: readonly (TransactionRecord & { readonly fingerprint: string })[];
  readonly fingerprint: string;
  readonly seq: Point;
}

export interface Verification {
  readonly events: number;
  readonly payloads: number;
  readonly purged: number;
  readonly checkpoints: number;
  readonly files: number;
  /** JSON files that are absent. That is no damage: the next command writes them again. */
  readonly missing: readonly string[];
}

export interface Repair {
  /** Empty if nothing was wrong. */
  readonly problems: readonly string[];
  /** Where the damaged log is now. Absent if the log was whole and only caches were rebuilt. */
  readonly keptAside?: string;
  readonly keptEvents: number;
  /** The first and the last of the events that are gone, if any are. */
  readonly lost?: { readonly from: Point; readonly to: Point };
  /** Taken from the JSON projection or a checkpoint. */
  readonly restored: readonly Address[];
  /** Records that may be out of date or missing, each with the reason. */
  readonly warnings: readonly string[];
}

export interface Purge {
  readonly payloads: number;
  readonly warnings: readonly string[];
}

/**
 * Questions about the past. None creates a state: an absent one answers as an empty one. Each checks what it
 * reads and rejects as `damaged`. A purged object has `purged` set and no attributes; a purged output, or value
 * in a plan or an event, is the string `PURGED`. What is sensitive now is marked or masked in every answer.
 */
export interface History {
  /** Takes every form of REV. An unknown or ambiguous one is a `failure` that lists candidates. */
  resolve(rev: string): Promise<Point>;
  /** For `--since`: like `resolve`, but a time before the first event is zero. */
  resolveSince(rev: string): Promise<Point>;
  /** The present by default. Unlike `current`, it prepares nothing for a run. */
  stateAt(point?: Point): Promise<State>;
  /** Newest first. */
  transactions(filter?: TransactionFilter): Promise<readonly TransactionRecord[]>;
  /** By id, unique prefix or hex suffix. Undefined if none matches. */
  transaction(name: string): Promise<TransactionRecord | undefined>;
  /** All that were ever made, oldest first. */
  moves(): Promise<readonly Move[]>;
  /** One for each round; none if it made no plan. */
  plans(txn: TransactionId): Promise<readonly PlanReport[]>;
  /** Marks what has become sensitive in a plan that was kept outside the log. */
  redactPlan(plan: PlanReport): Promise<PlanReport>;
  events(filter?: EventFilter): AsyncIterable<EventDocument>;
  /**
   * The last complete, untargeted apply at or before a point. If its sources were purged it rejects; without a
   * point it is then undefined, so that a purge never stops everyday commands. The sources are for evaluating,
   * and nothing in them is masked.
   */
  appliedSources(point?: Point): Promise<AppliedSources | undefined>;
  /** The sources that an `ApplyBegun` recorded, unmasked, and the end of its transaction. */
  sourcesOf(apply: Point): Promise<{ readonly sources: Sources; readonly end: Point }>;
  /** The point itself, or the one before the applies that were unfinished there. */
  settledPoint(point: Point): Promise<Point>;
  /** Which apply had configured each resource at a point, and what has become of it since. */
  timelines(point: Point): Promise<Timelines>;
  /** Whether any apply recorded a file with these bytes. */
  hasSource(content: Uint8Array): Promise<boolean>;
  /** One entry for each of `paths`, by default the top-level attributes, sorted. Rejects if the node is not in state. */
  blame(address: Address, point?: Point, paths?: readonly Path[]): Promise<readonly AttributeOrigin[]>;
  /** A record at an earlier revision. Undefined unless reads alone have raised the revision since. */
  beforeReads(address: Address, revision: number): Promise<ObjectVersion | undefined>;
  /** For each of these records that is marked as drifted, unless its earlier values were purged. */
  driftTrails(addresses: readonly Address[]): Promise<ReadonlyMap<Address, DriftTrail>>;
  status(point?: Point): Promise<LogStatus>;
  /** Keyed in a sealed state. */
  fingerprint(state: State): Promise<string>;
  /** The first call replays the log, and later ones only what is new. */
  machine(): Promise<StateMachine>;
  claims(): Promise<readonly Claim[]>;
  tags(): Promise<ReadonlyMap<string, Point>>;
  /** Folds from the first event. With `out`, writes that point's JSON projection there, and its sources in `spec/`. */
  replay(options?: { readonly to?: Point; readonly out?: string }): Promise<Replay>;
  /** Rejects as `damaged`, listing all that is wrong. */
  verify(): Promise<Verification>;
}

export type EditLabels = Omit<TransactionLabels, "kind">;

/** Changes to the log itself. Each leaves a transaction of kind `edit`. */
export interface Maintenance {
  /** A name that is taken, or that reads as another form of REV, is a `failure`. */
  tag(name: string, point: Point, labels: EditLabels): Promise<void>;
  /** Ends every claim of the runs that hold the address, or of the stale ones, and returns those claims. */
  unlock(target: Address | { readonly stale: true }, labels: EditLabels): Promise<readonly Claim[]>;
  repair(labels: EditLabels): Promise<Repair>;
  /** With the key from `PRAVO_STATE_KEY` or `PRAVO_STATE_KEY_COMMAND`. */
  seal(labels: EditLabels): Promise<void>;
  /** To the key from `PRAVO_STATE_NEW_KEY` or `PRAVO_STATE_NEW_KEY_COMMAND`. */
  rekey(labels: EditLabels): Promise<void>;
  /** With the top level for `address`, it erases all that was recorded in clear and is sensitive now. */
  purge(address: Address, before: Point, labels: EditLabels): Promise<Purge>;
  /** Both copy the whole history, never onto a different one, and return the number of events copied. */
  pull(directory: string): Promise<number>;
  push(directory: string): Promise<number>;
}

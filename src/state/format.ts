import type { PayloadRef } from "../log/log.ts";
import type { Runner } from "../log/runner.ts";
import type { Address } from "../model/address.ts";
import type { Edge, RecordedMode } from "../model/node.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { TransactionKind } from "../model/transaction.ts";
import type { EncodedObject } from "./codec.ts";
import type { ApplyBegun, ObjectRecorded } from "./events.ts";
import type { Binding, Doubt, ResourceRecord, Timestamp, TransactionId } from "./record.ts";

// The events, as docs/log-format.md describes them. Every later release reads these, so fields are only ever added.

/** The version of each event type's fields. */
export const EVENT_VERSION = 2;

/** Digests of values, which lie in payloads as the values do. */
export type Digests = Pick<Binding, "configHash" | "providerConfig" | "files">;
export type PublicBinding = Omit<Binding, keyof Digests>;

export interface ObjectPayload extends Digests {
  readonly object?: EncodedObject;
}

export type Interruption = "died" | "lapsed" | "unlocked" | "closed";

/** The record that an event found: revision zero for none. */
interface Subject {
  readonly address: Address;
  readonly mode: RecordedMode;
  readonly before: number;
}

type Unapplied = Pick<ResourceRecord, "unapplied">;

interface Ending {
  readonly kind: TransactionKind;
  /** Its `TransactionBegun`. */
  readonly first: number;
  /** It changed a managed resource, its address or an output. */
  readonly changed?: boolean;
}

/** The fields of each type's header. The comments name its payloads. */
interface Fields {
  StateCreated: { readonly lineage: string };
  /** The command line, and the reason if one was given. */
  TransactionBegun: {
    readonly kind: TransactionKind;
    readonly started: Timestamp;
    readonly user: string;
    readonly host: string;
    readonly runner: Runner;
    readonly actor?: string;
    readonly gitRevision?: string;
    readonly gitDirty?: boolean;
  };
  /** The summary. */
  TransactionFinished: Ending & { readonly status: "planned" | "applied" | "rejected" | "failed" };
  /** Recorded by the transaction `by` in the name of the one that it ends, whose own last event is `last`. */
  TransactionInterrupted: Ending & {
    readonly cause: Interruption;
    readonly by: TransactionId;
    readonly last: number;
  };
  ClaimsTaken: { readonly write: readonly Address[]; readonly read: readonly Edge[] };
  ClaimsRenewed: object;
  /** The outline, then the values of each of `nodes`, then of each of `outputs`. */
  PlanMade: {
    readonly pending?: boolean;
    readonly nodes?: readonly Address[];
    readonly outputs?: readonly Address[];
  };
  /** With `sources`: the inputs, then the list of files and each file, unless an earlier event holds them. */
  ApplyBegun: {
    readonly partial: boolean;
    readonly savedPlan?: TransactionId;
    readonly basis?: number;
    readonly restored?: ApplyBegun["restored"];
    readonly sources?: boolean;
  };
  RecordsConfirmed: { readonly addresses: readonly Address[] };
  /** The same of every record of a mode but those listed, which leaves `count`. */
  AllConfirmed: { readonly mode: RecordedMode; readonly except: readonly Address[]; readonly count: number };
  /** An `ObjectPayload`, unless it is gone. */
  DriftFound: Subject & { readonly gone?: boolean };
  /** For a create or update, an `ObjectPayload` with the config hash alone. */
  CallStarted: Subject & {
    readonly call: Doubt["call"];
    readonly resourceType: string;
    readonly deposed?: string;
  };
  /** The message. */
  CallFailed: Subject & { readonly deposed?: string };
  /** An `ObjectPayload`. */
  ObjectRecorded: Subject &
    Unapplied &
    Omit<ObjectRecorded, "type" | "binding" | "object"> & { readonly binding: PublicBinding };
  ObjectDestroyed: Subject & { readonly deposed?: string; readonly replacing?: boolean };
  /** An `ObjectPayload`, which has an object if `restated`. */
  BindingUpdated: Subject & Unapplied & { readonly binding: PublicBinding; readonly restated?: boolean };
  RecordMoved: Subject & { readonly to: Address };
  /** With `deposed`, that deposed object alone is forgotten. */
  RecordRemoved: Subject & { readonly withDeposed?: boolean; readonly deposed?: string };
  /** The configuration. */
  ProviderRecorded: {
    readonly key: string;
    readonly source: ProviderSource;
    readonly path: string;
    readonly omitted: readonly string[];
  };
  /** The value of each of `outputs`. */
  OutputsChanged: {
    readonly outputs: readonly { readonly name: Address; readonly reads: readonly Address[] }[];
    readonly removed: readonly Address[];
  };
  /** An `ObjectPayload`, if an object was recorded. */
  StrayReported: {
    readonly address: Address;
    readonly outcome: "recorded" | "destroyed";
    readonly resourceType?: string;
  };
  StraysDismissed: object;
  TagSet: { readonly name: string; readonly point: number };
  StateSealed: object;
  KeyChanged: object;
  PayloadsPurged: {
    readonly address: Address;
    readonly point: number;
    readonly erased: readonly PayloadRef[];
  };
  /** Stands where a repair could not read an event. */
  EventLost: object;
  /** An `ObjectPayload` for the record, which is empty if there is none, and one for each deposed object. */
  NodeRestored: Subject & {
    readonly record?: Omit<ResourceRecord, "object" | keyof Digests>;
    readonly deposedObjects: readonly { readonly key: string; readonly binding: PublicBinding }[];
    readonly doubts: readonly Doubt[];
  };
  /** The states from `uncertainFrom` up to this event cannot be worked out. */
  LogRepaired: { readonly erased: readonly PayloadRef[]; readonly uncertainFrom?: number };
}

export type EventType = keyof Fields;

export type Body<Type extends EventType = EventType> = {
  [T in Type]: { readonly type: T } & Fields[T];
}[Type];

export interface Envelope {
  readonly seq: number;
  readonly txn: TransactionId;
  readonly time: Timestamp;
  readonly v: number;
  /** For each of its threads, the event before it there, or zero. */
  readonly after?: readonly number[];
}

export type Header<Type extends EventType = EventType> = Envelope & Body<Type>;

/** Whether the fold reads a type's payloads. */
export const FOLDS_PAYLOADS: Readonly<Record<EventType, boolean>> = {
  StateCreated: false,
  TransactionBegun: false,
  TransactionFinished: false,
  TransactionInterrupted: false,
  ClaimsTaken: false,
  ClaimsRenewed: false,
  PlanMade: false,
  ApplyBegun: false,
  RecordsConfirmed: false,
  AllConfirmed: false,
  DriftFound: true,
  CallStarted: false,
  CallFailed: false,
  ObjectRecorded: true,
  ObjectDestroyed: false,
  BindingUpdated: true,
  RecordMoved: false,
  RecordRemoved: false,
  ProviderRecorded: true,
  OutputsChanged: true,
  StrayReported: false,
  StraysDismissed: false,
  TagSet: false,
  StateSealed: false,
  KeyChanged: false,
  PayloadsPurged: false,
  EventLost: false,
  NodeRestored: true,
  LogRepaired: false,
};

/** An address, or one of the names below. Its events link back to each other, so none can go missing unseen. */
export type Thread = Address | "@endings" | "@applies" | "@moves";

export function threadsOf(body: Body): readonly Thread[] {
  switch (body.type) {
    case "TransactionFinished":
    case "TransactionInterrupted":
      return ["@endings"];
    case "ApplyBegun":
      return ["@applies"];
    case "RecordMoved":
      return [body.address, body.to, "@moves"];
    default:
      return "before" in body ? [body.address] : [];
  }
}

/** The event before this one in a thread, or zero. */
export function previousIn(thread: Thread, header: Header): number {
  return header.after?.[threadsOf(header).indexOf(thread)] ?? 0;
}

export type EndingHeader = Header<"TransactionFinished" | "TransactionInterrupted">;

export function isEnding(header: Header): header is EndingHeader {
  return header.type === "TransactionFinished" || header.type === "TransactionInterrupted";
}

/** The point that a transaction's id stands for. */
export function endOf(ending: EndingHeader): number {
  return ending.type === "TransactionInterrupted" ? ending.last : ending.seq;
}

/** What people may call a transaction: its id, and the hex digits that end it. */
export function namesOfTransaction(id: TransactionId): readonly [string, string] {
  return [id, id.slice(id.lastIndexOf("-") + 1)];
}

/** The names under which the log indexes an event. A suffix takes the event's number, as two may be alike. */
export function namesOf(header: Header): readonly string[] {
  if (!isEnding(header)) return [];
  const [id, suffix] = namesOfTransaction(header.txn);
  return [id, `${suffix}/${header.seq}`];
}

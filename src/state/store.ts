import type { Address } from "../model/address.ts";
import type { Edge } from "../model/node.ts";
import type { MarkedValue } from "../model/path.ts";
import type { TransactionKind } from "../model/transaction.ts";
import type { Fact } from "./events.ts";
import type { DeposedObject, Doubt, ProviderRecord, ResourceRecord, TransactionId } from "./record.ts";

/** The projection of the log at one point. */
export interface State {
  /** Absent until something has been recorded. */
  readonly lineage: string | undefined;
  /** The last event folded in; zero for none. */
  readonly seq: number;
  readonly records: ReadonlyMap<Address, ResourceRecord>;
  /** Apart from records, since either can outlive the other. */
  readonly deposed: ReadonlyMap<Address, readonly DeposedObject[]>;
  /** Also holds the calls that a live run has in flight. */
  readonly doubts: ReadonlyMap<Address, readonly Doubt[]>;
  readonly outputs: ReadonlyMap<Address, MarkedValue>;
  /** By key. */
  readonly providers: ReadonlyMap<string, ProviderRecord>;
}

export interface TransactionLabels {
  readonly kind: TransactionKind;
  /** With secrets masked. */
  readonly command: string;
  readonly actor?: string;
  readonly reason?: string;
  readonly gitRevision?: string;
  /** The working tree was not as that commit has it. */
  readonly gitDirty?: boolean;
}

export interface ClaimRequest {
  readonly write: readonly Address[];
  /** Held against writers only. */
  readonly read: readonly Edge[];
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
  /** Called once if the claim has to wait, with who holds what. */
  readonly onWait?: (message: string) => void;
}

/** One run's handle on the log. It holds no lock between calls, so a run may wait at a prompt. */
export interface Transaction {
  readonly id: TransactionId;
  /** As of the last call, with this run's facts and all that others recorded before them. Updated in place. */
  readonly state: State;
  /**
   * Resolves when the facts are durable, all of them or none. Concurrent calls share one synced write. Rejects
   * as `locked` (`lock lost`) if the claims have lapsed; an outcome is then still kept, as a stray object.
   * With no facts, it makes sure that the claims still hold.
   */
  record(...facts: readonly Fact[]): Promise<void>;
  /** Adds to this run's claims, which renew until `finish`. Rejects as `locked`, naming the holder. */
  claim(request: ClaimRequest): Promise<void>;
  /**
   * Releases the claims and brings checkpoint and JSON files up to date. `applied` rejects as `locked` if
   * another run has ended the transaction.
   */
  finish(status: "planned" | "applied" | "rejected" | "failed", summary: string): Promise<void>;
}

/** A run has taken claims or ended, or a history has been pushed into the state. */
export interface StateChange {
  readonly kind: "claimed" | "finished" | "pushed";
  readonly state: State;
  /** The lineage that was there before a push. */
  readonly replaced?: string | undefined;
}

export interface StateStore {
  /** The lineage and the last event, which need no key. Undefined if there is no state. */
  reached(): Promise<{ readonly lineage: string; readonly seq: number } | undefined>;
  /** True also if there is no state. It needs no key. */
  holdsOnlyPlans(): Promise<boolean>;
  /**
   * Where a key is set, seals a state that holds only plans. Rejects if a write would put values in clear that
   * must not be. Call it before `hash`.
   */
  prepareToWrite(): Promise<"sealed" | "ready">;
  /** A snapshot that no later write changes. Reading never creates a state. */
  current(): Promise<State>;
  /** The id for a transaction that begins later, so that progress can name it from the start. */
  newTransactionId(): TransactionId;
  /** Creates the state if there is none. The start is durable with the first facts, or with `finish`. */
  begin(labels: TransactionLabels, id?: TransactionId): Promise<Transaction>;
  /** The transaction that began to apply a saved plan, if any has. */
  appliedBy(savedPlan: TransactionId): Promise<TransactionId | undefined>;
  /** Whether the run that began `txn` is still alive. */
  isRunning(txn: TransactionId): Promise<boolean>;
  /** 16 hex digits for a text that may hold secrets; keyed in a sealed state. Call after `current`. */
  hash(text: string): string;
  /** The hash that the text had before the state was sealed. */
  unkeyedHash(text: string): string;
  /** For saved plans: encrypts under the state's key. Undefined if the state is not sealed. Call after `current`. */
  sealText(text: string): string | undefined;
  /** The reverse of `sealText`. Throws a `failure` if the text was sealed by another state. */
  unsealText(sealed: string): string;
  close(): Promise<void>;
}

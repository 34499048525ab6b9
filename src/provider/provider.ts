import type { Diagnostic } from "../model/diagnostic.ts";
import type { Path } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import type { ProviderSchema } from "../model/schema.ts";
import type { ObjectValue, Value } from "../model/value.ts";

/**
 * A running provider, whichever protocol it speaks. What the provider objects to comes back as diagnostics.
 * A call rejects, with a PravoError, only when there is no usable answer: then nobody knows what it did.
 */
export interface Provider {
  readonly schema: ProviderSchema;
  /** The same provider, with `subject` named beside each call in the debugging log. */
  about?(subject: string): Provider;
  /** Validates the configuration, then configures. */
  configure(configuration: ObjectValue): Promise<Answer>;
  validate(mode: "managed" | "data" | "ephemeral", type: string, configuration: ObjectValue): Promise<Answer>;
  /** Brings an object stored under any earlier schema version, and its identity, to the current one. */
  upgrade(type: string, schemaVersion: number, stored: RemoteObject): Promise<ObjectAnswer>;
  read(type: string, current: RemoteObject): Promise<ObjectAnswer>;
  plan(request: PlanRequest): Promise<PlanAnswer>;
  apply(request: ApplyRequest): Promise<ObjectAnswer & { readonly legacy: boolean }>;
  /** The object of that type, still to be read. */
  import(type: string, id: string): Promise<ObjectAnswer>;
  /** Makes an object of that type out of one that was stored under another. The real object is not touched. */
  move(type: string, source: MoveSource): Promise<ObjectAnswer>;
  readData(
    type: string,
    configuration: ObjectValue,
  ): Promise<Answer & { readonly value: ObjectValue | null }>;
  openEphemeral(
    type: string,
    configuration: ObjectValue,
  ): Promise<Lease & { readonly value: ObjectValue | null }>;
  renewEphemeral(type: string, privateData: Uint8Array | undefined): Promise<Lease>;
  closeEphemeral(type: string, privateData: Uint8Array | undefined): Promise<Answer>;
  /** Needs no configuration. A failure is a diagnostic whose attribute is `args[N]` where that is known. */
  call(name: string, args: readonly Value[]): Promise<Answer & { readonly result: Value }>;
  /** Asks the provider to abandon the calls in flight, which then answer. */
  stop(): Promise<void>;
  /** Ends the process. Never rejects. */
  close(): Promise<void>;
}

export interface Answer {
  readonly diagnostics: readonly Diagnostic[];
}

/** One real object as its provider describes it. */
export interface RemoteObject {
  readonly attributes: ObjectValue;
  readonly private?: Uint8Array;
  readonly identity?: { readonly version: number; readonly value: Value };
}

export interface ObjectAnswer extends Answer {
  /** Null when there is no object. */
  readonly object: RemoteObject | null;
}

/** A stored object, with the provider and type that it was stored under. */
export interface MoveSource {
  readonly provider: ProviderSource;
  readonly type: string;
  readonly object: RemoteObject & { readonly schemaVersion: number };
}

export interface PlanRequest {
  readonly type: string;
  /** Null for a create. */
  readonly prior: RemoteObject | null;
  /** Both null for a destroy. */
  readonly proposed: ObjectValue | null;
  readonly configuration: ObjectValue | null;
  /** For the second plan of a replacement, which has no prior object to carry them. */
  readonly private?: Uint8Array;
  /** What the approved plan of this change came with, from which the provider can make the same plan again. */
  readonly plannedPrivate?: Uint8Array;
  /** The provider may answer that it can plan only after other changes are applied. */
  readonly mayDefer?: boolean;
}

export interface PlanAnswer extends ObjectAnswer {
  /** Also present when the planned object is null. */
  readonly private?: Uint8Array;
  readonly requiresReplace: readonly Path[];
  /** It has put the plan off, and the rest of the answer means nothing. */
  readonly deferred?: boolean;
  /** The provider's SDK cannot keep the plan rules, and asks for tolerance. */
  readonly legacy: boolean;
}

export interface ApplyRequest {
  readonly type: string;
  readonly prior: ObjectValue | null;
  /** Both null for a destroy. */
  readonly planned: ObjectValue | null;
  readonly configuration: ObjectValue | null;
  readonly private?: Uint8Array;
  readonly identity?: RemoteObject["identity"];
}

export interface Lease extends Answer {
  readonly private?: Uint8Array;
  /** Milliseconds since the epoch. */
  readonly renewAt?: number;
}

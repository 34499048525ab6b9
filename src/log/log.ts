/** The newest format that this release reads, and the one that it writes. */
export const FORMAT = 2;

/** An event's sequence number and chain hash. */
export interface Head {
  readonly seq: number;
  readonly hash: string;
}

/** What a log says about itself. It lies outside the chain. */
export interface Cover {
  /** Rises with the first event of a newer release. Only a rewrite changes the other fields. */
  readonly format: number;
  readonly lineage: string;
  readonly created: string;
  /** Rises with each rewrite, which voids all that was derived from the log. */
  readonly edition: number;
  /** The wrapped keys of a sealed log. */
  readonly keyring?: string;
}

/** Whether what was derived from a log under one cover still holds under the other. */
export function isSameEdition(cover: Cover, other: Cover | undefined): boolean {
  return cover.edition === other?.edition && cover.lineage === other.lineage;
}

export interface Tip {
  readonly cover: Cover;
  readonly head: Head;
}

/** An event as a store holds it. `chain.ts` makes and checks these; a store need not look inside. */
export interface StoredEvent extends Head {
  readonly entry: string;
  readonly payloads: readonly Uint8Array[];
  /** For `find`. */
  readonly names: readonly string[];
}

/** An event's sequence number and the position of one of its payloads. */
export type PayloadRef = readonly [seq: number, index: number];

export interface CheckpointName {
  readonly seq: number;
  /** One that is not lasting is deleted when a later one is written. */
  readonly lasting: boolean;
}

export interface Checkpoints {
  /** Oldest first. */
  list(): Promise<readonly CheckpointName[]>;
  get(name: CheckpointName): Promise<Uint8Array | undefined>;
  put(name: CheckpointName, bytes: Uint8Array): Promise<void>;
}

/** The reading half of a log. What it returns is unchecked, and a place that holds nothing is undefined. */
export interface LogSource {
  read(from: number, count: number): Promise<readonly (string | undefined)[]>;
  payloads(refs: readonly PayloadRef[]): Promise<readonly (Uint8Array | undefined)[]>;
  /** The event of that name, or else those whose names start so. A hint: it may miss one, or be wrong. */
  find(prefix: string): Promise<readonly number[]>;
}

/** A private copy of all that can be read of a log, however damaged. */
export interface Salvage extends LogSource {
  readonly cover: Cover | undefined;
  /** The last event in the copy that matches its hash. */
  readonly last: number;
  /** The head as it was recorded outside the log. */
  readonly expected: Head | undefined;
  /** What the store itself found wrong. */
  readonly problems: readonly string[];
  close(): Promise<void>;
}

export interface Rewrite {
  readonly cover: Cover;
  readonly events: AsyncIterable<readonly StoredEvent[]> | Iterable<readonly StoredEvent[]>;
  /** Looks over the new log before it takes the old one's place, and throws to prevent that. */
  readonly check: (written: LogSource) => Promise<unknown>;
  /** A name under which to keep the old log. Without one it is erased, with every copy kept before. */
  readonly keepAs?: string;
}

/** An append-only run of events, shared between processes. */
export interface Log extends LogSource {
  /** Where it is, unless that is a local directory. Such a log has no JSON files beside it. */
  readonly url?: string;
  readonly checkpoints: Checkpoints;
  /** The store's clock, in milliseconds since 1970. */
  now(): number;
  /** Whether `now` is each process's own clock, which need not agree with the one that dated an event. */
  readonly hasPrivateClock?: boolean;
  /** Undefined if there is no log. Once another process has rewritten it, reads fail until this is called. */
  tip(): Promise<Tip | undefined>;
  /**
   * Durably adds all of the events, or none and returns false if the head is no longer `after`. The same write
   * raises the cover to `FORMAT`, so that no earlier release reads them.
   */
  append(events: readonly StoredEvent[], after: Head): Promise<boolean>;
  /** Creates the log, or replaces it and drops its checkpoints, in one step. Call it within `exclusively`. */
  rewrite(rewrite: Rewrite): Promise<void>;
  /** Keeps the other processes of this machine out while `work` runs. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Undefined if there is no log. `deep` also searches files that the store no longer counts as its own. */
  salvage(options: { readonly deep: boolean }): Promise<Salvage | undefined>;
  /** Lets go of every lock and file. The next call takes them again. */
  release(): Promise<void>;
}

export type LogErrorCode =
  | "damaged"
  | "foreign"
  | "newer-format"
  | "busy"
  | "rewritten"
  | "key"
  | "io"
  | "unreachable";

export class LogError extends Error {
  override readonly name = "LogError";
  readonly code: LogErrorCode;
  /** Where the store knows better what to do than its code says. */
  readonly hint: string | undefined;

  constructor(code: LogErrorCode, message: string, options?: ErrorOptions & { readonly hint?: string }) {
    super(message, options);
    this.code = code;
    this.hint = options?.hint;
  }
}

export function refuseNewer(format: number): void {
  if (format <= FORMAT) return;
  throw new LogError(
    "newer-format",
    `it has format ${format}, and this release reads up to format ${FORMAT}`,
  );
}

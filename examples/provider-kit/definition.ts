// What the author of a provider writes. `Api` is whatever `configure` makes of the provider's settings.
import type { Block } from "../../src/model/schema.ts";
import type { ObjectValue } from "../../src/model/value.ts";

type Later<Result> = Result | Promise<Result>;

export interface ProviderDefinition<Api> {
  readonly settings: Block;
  /** `stopped` aborts when the user interrupts the run. */
  configure(settings: ObjectValue, stopped: AbortSignal): Later<Api>;
  readonly resources: Readonly<Record<string, ResourceType<Api>>>;
  readonly dataSources?: Readonly<Record<string, DataSource<Api>>>;
  readonly ephemerals?: Readonly<Record<string, Ephemeral<Api>>>;
}

export interface ResourceType<Api> {
  readonly schema: Block;
  readonly version?: number;
  /** The attributes that cannot change in place. */
  readonly replacedBy?: readonly string[];
  /** The computed attributes that identify an object. They outlast an update, which makes the others unknown. */
  readonly identity?: readonly string[];
  /** Asks to be excused from the plan rules, as providers on the old SDK do. */
  readonly legacy?: boolean;
  /** Values may still be unknown. */
  validate?(config: ObjectValue): void;
  /** Takes and gives the stored JSON of an object from an older schema version. */
  upgrade?(stored: ObjectValue, version: number): ObjectValue;
  /** Takes the stored JSON of an object of another type, and gives this type's. */
  move?(stored: ObjectValue, source: { provider: string; type: string; version: number }): ObjectValue;
  /** Has the last word on a plan. */
  plan?(api: Api, planned: ObjectValue): Later<ObjectValue>;
  /** Creates, if there is no prior object, or updates. Only `config` holds the write-only values. */
  put(
    api: Api,
    planned: ObjectValue,
    prior: ObjectValue | null,
    config: ObjectValue,
  ): Later<ObjectValue | null>;
  /** Null if the object is gone. */
  read(api: Api, current: ObjectValue): Later<ObjectValue | null>;
  delete(api: Api, prior: ObjectValue): Later<void>;
  /** Enough of the object for `read` to find the rest. */
  import?(id: string): ObjectValue;
}

export interface DataSource<Api> {
  readonly schema: Block;
  read(api: Api, config: ObjectValue): Later<ObjectValue>;
}

export interface Lease {
  /** Comes back with the next `renew` or `close`. */
  readonly handle: string;
  /** Milliseconds since the epoch. */
  readonly renewAt?: number;
}

export interface Ephemeral<Api> {
  readonly schema: Block;
  open(api: Api, config: ObjectValue): Later<Lease & { readonly value: ObjectValue }>;
  renew(api: Api, handle: string): Later<Lease>;
  close(api: Api, handle: string): Later<void>;
}

/** Any error reaches the user as a diagnostic. This one can say more. */
export class Refusal extends Error {
  readonly attribute: string | undefined;
  /** What exists although `put` failed. */
  readonly object: ObjectValue | undefined;

  constructor(message: string, { attribute, object }: { attribute?: string; object?: ObjectValue } = {}) {
    super(message);
    this.attribute = attribute;
    this.object = object;
  }
}

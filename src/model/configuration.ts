// What a specification writes for each attribute, for the tools that judge how resources are connected.
import type { Address } from "./address.ts";
import type { Path } from "./path.ts";
import type { ProviderSource } from "./provider-source.ts";

/** A resource or data source that a value is read from, with the attribute where that is evident. */
export interface Reference {
  readonly address: Address;
  readonly attribute?: string;
}

/** One attribute that is written. An entry with nothing but a path may also be a block. */
export interface Expression {
  /** Through blocks, to the attribute. */
  readonly path: Path;
  /** JSON text. Absent if a node or an input has a say in the value, and a mask for a secret. */
  readonly constant?: string;
  readonly references?: readonly Reference[];
  /** The names of the tags and variables that it reads. */
  readonly inputs?: readonly string[];
}

/** Plain JSON, so that a saved plan and the log store it as it is. */
export interface PlanConfiguration {
  readonly nodes: readonly { readonly address: Address; readonly expressions: readonly Expression[] }[];
  readonly providers: readonly {
    readonly key: string;
    readonly source: ProviderSource;
    readonly expressions: readonly Expression[];
  }[];
}

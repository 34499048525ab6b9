import type { Address } from "./address.ts";
import type { ProviderSource } from "./provider-source.ts";
import type { Value } from "./value.ts";

/** All that an evaluation depended on, apart from records: enough to evaluate it again. */
export interface Sources {
  /** CUE and embedded files by their path from the root, with `/`. Generated packages are left out. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** The root took its files as `cue` does. Format 1 recorded roots that were all of their own directory and no more. */
  readonly inherits?: true;
  /** Null stands for a secret, which is recorded by name only. */
  readonly tags: ReadonlyMap<string, string | null>;
  /** Tags given without a value, which turn on `@if` files and short names. */
  readonly switches?: readonly string[];
  /** What `-T` injected, by variable. */
  readonly variables: ReadonlyMap<string, string>;
  /** The `#Env` variables that were set, by name. Null stands for a secret. */
  readonly env: ReadonlyMap<string, string | null>;
  /** What each `#Digest` and `#RemoteOutputs` gave. */
  readonly inputs: ReadonlyMap<Address, Value>;
  readonly providers: ReadonlyMap<ProviderSource, string>;
}

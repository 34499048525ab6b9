import type { ProviderSource } from "../model/provider-source.ts";
import type { ProviderSchema } from "../model/schema.ts";
import type { Log } from "../model/timing.ts";
import type { Provider } from "./provider.ts";

/** A provider that has been found on this machine. */
export interface InstalledProvider {
  readonly source: ProviderSource;
  /** `dev` for a `$path` or a reattached provider. */
  readonly version: string;
  readonly location:
    | { readonly kind: "binary"; readonly path: string }
    | {
        readonly kind: "reattach";
        readonly protocol: 5 | 6;
        readonly network: "unix" | "tcp";
        readonly address: string;
      };
}

/** A provider that can be described without running, and started any number of times. */
export interface Plugin {
  readonly source: ProviderSource;
  readonly version: string;
  /** From the cache; starts a process only the first time that a binary is seen. */
  schema(): Promise<ProviderSchema>;
  /** Each call gives a new, unconfigured process. */
  start(): Promise<Provider>;
}

export interface PluginOptions {
  /** `PRAVO_HOME`, which holds the schema cache. */
  readonly home: string;
  /** The directory against which the provider resolves relative paths. */
  readonly cwd: string;
  /** The provider's whole environment; by default, this process's. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Takes each line that the provider prints or logs. Such lines may hold secrets. */
  readonly log?: (line: string) => void;
  /** Told of each start and each call. */
  readonly debug?: Log;
}

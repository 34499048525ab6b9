import { PravoError } from "../../model/diagnostic.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { Release } from "./release.ts";

/** Where providers come from: registries, or a mirror in their place. */
export interface Origin {
  /** Completes "found in ...". */
  nameFor(source: ProviderSource): string;
  /** Those that may have a build for the platform. */
  versions(source: ProviderSource, platform: string): Promise<readonly string[]>;
  /** Settles it, for an origin whose list of versions is the same for all platforms. */
  offers?(release: Release): Promise<boolean>;
  /** Checks whatever the origin itself vouches for. Gives nothing if there is no such release. */
  fetch(release: Release, scratch: string): Promise<Fetched | undefined>;
  /** The archive's hash, from an origin that can prove it without a download. */
  signedHash?(release: Release): Promise<string | undefined>;
  close?(): Promise<void>;
}

export type Fetched =
  | {
      readonly kind: "archive";
      readonly path: string;
      /** `sha256:HEX`. */
      readonly hash: string;
      /** The package must have one of these, if there are any. */
      readonly promised?: readonly string[];
    }
  /** One outside the scratch directory is used where it lies. */
  | { readonly kind: "directory"; readonly path: string };

/** The origin gave no answer at all, so a copy on this machine is the best there is. */
export class UnreachableError extends PravoError {
  constructor(message: string, options: { hint?: string; cause?: unknown }) {
    super("failure", message, options);
  }
}

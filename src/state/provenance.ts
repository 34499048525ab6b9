// What a plan and `status` ask of the past: who gave each resource its configuration.
import type { Address } from "../model/address.ts";
import type { Departure } from "./departures.ts";
import type { Point } from "./history.ts";
import type { Configured, Version } from "./versions.ts";

/** Nothing in these answers is masked. */
export interface Provenance {
  /** The user that this process's transactions are recorded under. */
  readonly user: string;
  /** The recent versions of each address, newest first. */
  versions(addresses: readonly Address[]): Promise<ReadonlyMap<Address, readonly Version[]>>;
  /** What the records that are at these addresses now held at a point. */
  configuredAt(
    addresses: readonly Address[],
    point: Point,
  ): Promise<ReadonlyMap<Address, Configured | undefined>>;
  /** Whether a whole apply, with nothing held back, was planned after this point. */
  isAgreedSince(point: Point): Promise<boolean>;
  departures(): Promise<readonly Departure[]>;
}

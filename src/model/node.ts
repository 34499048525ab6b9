import { groupsOf, type Address } from "./address.ts";

/** The kinds of node that have a record. */
export type RecordedMode = "managed" | "data";

/** The kinds of node that a provider serves. */
export type ProviderMode = RecordedMode | "ephemeral" | "call";

export type Mode = ProviderMode | "digest" | "remote_outputs";

/**
 * What a node reads: another node, or a group as a whole. Nodes cannot nest, so an address is never both, and
 * an edge stands for every node within its address.
 */
export type Edge = Address;

/** Every edge that stands for the node at `address`: its own, and those of the groups that hold it. */
export function edgesCovering(address: Address): Edge[] {
  return [address, ...groupsOf(address)];
}

/** How old a record may be before it is due to be read, in milliseconds. `never` is Infinity. */
export type RefreshAge = number;

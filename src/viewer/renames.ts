// Follows resources through their moves. Moves are always given oldest first.
import type { Address } from "../model/address.ts";
import type { Move } from "../state/history.ts";
import type { State } from "../state/store.ts";

/** Where what is now at an address was before. Undefined if what was there has moved away. */
export type FormerAddress = (address: Address) => Address | undefined;

/** `origins` holds the earlier address of each record that has moved. */
export function formerAddresses(origins: ReadonlyMap<Address, Address>): FormerAddress {
  const vacated = new Set(origins.values());
  return (address) => origins.get(address) ?? (vacated.has(address) ? undefined : address);
}

export function addressAfter(moves: readonly Move[], address: Address): Address {
  return moves.reduce((current, { from, to }) => (from === current ? to : current), address);
}

/** The address that a resource has in a state, given one that it had earlier or has later. */
export function addressIn({ seq, records }: State, moves: readonly Move[], address: Address): Address {
  const [made, toCome] = [moves.filter((move) => move.seq <= seq), moves.filter((move) => move.seq > seq)];
  const backwards = toCome.toReversed().map((move) => ({ ...move, from: move.to, to: move.from }));
  const candidates = [address, addressAfter(backwards, address), addressAfter(made, address)];
  return candidates.find((each) => records.has(each)) ?? address;
}

// Follows resources through their moves. Moves are always given oldest first.
import type { Address } from "../model/address.ts";
import type { Move } from "../state/history.ts";
import type { State } from "../state/store.ts";

/** Where what is now at an address was before some moves. Undefined if what was there has left. */
export type FormerAddress = (address: Address) => Address | undefined;

export function undoing(moves: readonly Pick<Move, "from" | "to">[]): FormerAddress {
  const origins = new Map<Address, Address | undefined>();
  const former: FormerAddress = (address) => (origins.has(address) ? origins.get(address) : address);
  for (const { from, to } of moves) origins.set(to, former(from)).set(from, undefined);
  return former;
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

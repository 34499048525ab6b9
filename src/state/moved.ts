// Tells which records of two points in history are one record under two addresses.
import type { Address } from "../model/address.ts";
import type { Move } from "./history.ts";
import { realObject } from "./identity.ts";
import type { State } from "./store.ts";

/** For each record of `after` that `before` has elsewhere, that address. Either point may be the earlier one. */
export function movedBetween(before: State, after: State, moves: readonly Move[]): Map<Address, Address> {
  const between = (from: State, to: State): Move[] =>
    moves.filter(({ seq }) => from.seq < seq && seq <= to.seq);
  const undone = between(after, before).map(({ from, to }) => ({ from: to, to: from }));
  // Null where a record has left, so that one which is created there is not taken for it.
  const places = new Map<Address, Address | null>();
  for (const { from, to } of [...between(before, after), ...undone.reverse()]) {
    places.set(to, places.has(from) ? (places.get(from) ?? null) : from);
    places.set(from, null);
  }
  const origins = new Map<Address, Address>();
  for (const [address, origin] of places) {
    const generation = after.records.get(address)?.generation;
    if (origin && origin !== address && generation && before.records.get(origin)?.generation === generation)
      origins.set(address, origin);
  }

  // `state rollback` undoes a move by removing one record and restoring the other.
  const taken = new Set(origins.values());
  const vanished = new Map<string, Address>();
  for (const [address, record] of before.records)
    if (!after.records.has(address) && !taken.has(address)) vanished.set(realObject(record), address);
  for (const [address, record] of vanished.size > 0 ? after.records : []) {
    if (before.records.has(address) || origins.has(address)) continue;
    const origin = vanished.get(realObject(record));
    if (origin !== undefined && vanished.delete(realObject(record))) origins.set(address, origin);
  }
  return origins;
}

import type { Log } from "../log/log.ts";
import { isSuspended } from "../log/runner.ts";
import { topLevel, type Address } from "../model/address.ts";
import type { Edge } from "../model/node.ts";
import type { Batch } from "./batch.ts";
import type { Interruption } from "./format.ts";
import type { OpenTransaction, Tables } from "./projection.ts";
import type { TransactionId } from "./record.ts";
import type { Surroundings } from "./surroundings.ts";

/** Claims lapse this long after their holder's last event. */
export const LAPSE_MS = 60_000;

/** How often a holder renews. */
export const RENEWAL_MS = LAPSE_MS / 4;

/** A run that holds no claims renews nothing, so on another machine it is given up only after this long. */
const ABANDONED_MS = 3_600_000;

/** Why a run is taken for dead, if it is. */
export function staleness(
  open: OpenTransaction,
  now: number,
  surroundings: Pick<Surroundings, "isAlive">,
): "died" | "lapsed" | undefined {
  const alive = surroundings.isAlive(open.runner);
  if (alive === false) return "died";
  const isOverdue = now - Date.parse(open.active) > (open.claims ? LAPSE_MS : ABANDONED_MS);
  // A process that is known to be at work keeps its claims, whatever the clocks say.
  return isOverdue && (!alive || (open.claims && isSuspended(open.runner))) ? "lapsed" : undefined;
}

/** An event that lies far in the future, by a clock that was ahead, shows no more life than one far in the past. */
export function silenceOf({ active }: OpenTransaction, now: number): number {
  return Math.abs(now - Date.parse(active));
}

/**
 * Decides which runs may be ended. Where each process has a clock of its own, dates cannot prove that claims have
 * lapsed, so their holder must also be seen to miss its renewals.
 */
export class Watch {
  readonly #log: Pick<Log, "hasPrivateClock">;
  readonly #surroundings: Surroundings;
  /** By holder: its last event, and the uptime by which another is due. */
  readonly #seen = new Map<
    TransactionId,
    { readonly last: number; readonly due: number; readonly renews: boolean }
  >();

  constructor(log: Pick<Log, "hasPrivateClock">, surroundings: Surroundings) {
    this.#log = log;
    this.#surroundings = surroundings;
  }

  /** `unsure` turns into one of the other answers within two renewals. */
  verdict(open: OpenTransaction, now: number): "died" | "lapsed" | "live" | "unsure" {
    const { hasPrivateClock } = this.#log;
    const then = hasPrivateClock ? Date.parse(open.active) + silenceOf(open, now) : now;
    const cause = staleness(open, then, this.#surroundings);
    if (!open.claims || !hasPrivateClock) return cause ?? "live";
    const uptime = process.uptime() * 1000;
    let seen = this.#seen.get(open.id);
    if (seen?.last !== open.last) {
      const renews = seen !== undefined;
      seen = { last: open.last, due: uptime + (renews ? LAPSE_MS : 2 * RENEWAL_MS), renews };
      this.#seen.set(open.id, seen);
    }
    if (cause !== "lapsed" || uptime > seen.due) return cause ?? "live";
    return seen.renews ? "live" : "unsure";
  }
}

/** Ends another run's transaction, and so its claims. */
export function interrupt(batch: Batch, open: OpenTransaction, cause: Interruption, by: TransactionId): void {
  const { kind, first, last, changed } = open;
  batch.add(open.id, { type: "TransactionInterrupted", kind, first, last, changed, cause, by });
}

/** Ends the runs that will not come back. One that has merely lapsed may, and is left until it is in the way. */
export function interruptTheDead(batch: Batch, by: TransactionId, watch: Watch): void {
  for (const [, open] of Array.from(batch.tables.open)) {
    const cause = watch.verdict(open, batch.now);
    const isLongSilent = batch.now - Date.parse(open.active) > ABANDONED_MS;
    if (cause === "died" || (cause === "lapsed" && isLongSilent)) interrupt(batch, open, cause, by);
  }
}

/** The address and each group that may hold it. A cut inside a quoted label gives no address, so matches none. */
function* enclosing(address: Address): Generator<Edge> {
  yield address;
  for (const { index } of address.matchAll(/[.[]/g)) yield address.slice(0, index) as Edge;
  yield topLevel;
}

function isCovered(address: Address, edges: ReadonlySet<Edge>): boolean {
  if (edges.size > 0) for (const group of enclosing(address)) if (edges.has(group)) return true;
  return false;
}

export function holds({ claims }: OpenTransaction, address: Address): boolean {
  return claims !== undefined && (claims.write.has(address) || isCovered(address, claims.read));
}

export interface Conflict {
  readonly holder: OpenTransaction;
  readonly address: Address;
}

/** For each other run that is in the way, one address over which it is. */
export function conflictsOf(
  tables: Tables,
  id: TransactionId,
  wanted: { readonly write: readonly Address[]; readonly read: readonly Edge[] },
): Conflict[] {
  const conflicts: Conflict[] = [];
  for (const [, holder] of tables.open) {
    if (holder.id === id || !holder.claims) continue;
    const read = new Set(wanted.read);
    const address =
      wanted.write.find((each) => holds(holder, each)) ??
      (read.size > 0 ? [...holder.claims.write].find((each) => isCovered(each, read)) : undefined);
    if (address !== undefined) conflicts.push({ holder, address });
  }
  return conflicts;
}

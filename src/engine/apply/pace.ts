import pLimit, { type LimitFunction } from "p-limit";
import { remembered } from "../../model/memo.ts";
import type { Doubt } from "../../state/record.ts";

type Call = Doubt["call"];

/** The weight of a step that mostly waits for the log: four of them share a place. */
export const LIGHT = 1 / 4;
/** Fewer calls say too little, and fewer steps gain nothing. */
const SAMPLE = 10;
/** A step writes its intent, then its outcome. */
const WRITES = 2;

interface Timing {
  calls: number;
  callMs: number;
  intentMs: number;
}

/**
 * Keeps providers busy where the log is slower than they are. Steps whose calls have proved quick run several to
 * a place, so that they share writes, and take turns at the providers. A slow call keeps a place to itself, and
 * so is in doubt only while it is really under way.
 */
export class Pace {
  /** Set by the first step that fails, before its failure is recorded. */
  hasFailed = false;
  readonly #limit: LimitFunction;
  readonly #timings = new Map<string, Timing>();

  constructor(parallelism: number) {
    this.#limit = pLimit(parallelism);
  }

  /** Whether a call would have to wait for its turn. */
  get isCrowded(): boolean {
    return this.#limit.activeCount + this.#limit.pendingCount >= this.#limit.concurrency;
  }

  /** All calls to providers go through this, so that no more than `parallelism` are under way. */
  inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    return this.#limit(async () => {
      try {
        return await call();
      } catch (error) {
        // Before the turn passes to the next call.
        this.hasFailed = true;
        throw error;
      }
    });
  }

  weightOf(type: string, call: Call): number {
    const { calls, callMs, intentMs } = this.#timing(type, call);
    return calls >= SAMPLE && callMs < intentMs * WRITES ? LIGHT : 1;
  }

  observe(type: string, call: Call, { callMs, intentMs }: Omit<Timing, "calls">): void {
    const timing = this.#timing(type, call);
    timing.calls++;
    timing.callMs += callMs;
    timing.intentMs += intentMs;
  }

  #timing(type: string, call: Call): Timing {
    return remembered(this.#timings, `${call} ${type}`, () => ({ calls: 0, callMs: 0, intentMs: 0 }));
  }
}

// Whether a log has never recorded more than plans, and so can be sealed or replaced without asking.
import { ORIGIN } from "../log/chain.ts";
import type { Log } from "../log/log.ts";
import type { EventType } from "./format.ts";
import { Reader } from "./reader.ts";

const OF_PLANS: ReadonlySet<EventType> = new Set([
  "StateCreated",
  "TransactionBegun",
  "TransactionFinished",
  "TransactionInterrupted",
  "PlanMade",
  "StateSealed",
  "KeyChanged",
]);

/** True also where there is no log. Headers are never sealed, so this needs no key. */
export async function holdsOnlyPlans(log: Log): Promise<boolean> {
  const tip = await log.tip();
  for await (const page of new Reader(log, undefined).pages(ORIGIN, tip?.head.seq ?? 0))
    if (!page.every(({ header }) => OF_PLANS.has(header.type))) return false;
  return true;
}

// Reads the records, and says what has changed outside pravo.
import type { Address } from "../../model/address.ts";
import type { Finding } from "../../model/drift.ts";
import { SKEW_MS } from "../../model/duration.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import type { PlanResult, RunOptions } from "../options.ts";
import { findingsOf } from "../plan/findings.ts";
import type { Workspace } from "../workspace.ts";
import { Operation } from "./operation.ts";
import { requestOf, workingSubjects } from "./plan.ts";

export interface DriftOptions extends RunOptions {
  /** Reads only this many resources, those that have gone unread for longest, and no data source that it can spare. */
  readonly limit?: number | undefined;
}

export interface DriftResult extends PlanResult {
  /** Also those of earlier reads, until an apply or a refresh has dealt with them. */
  readonly findings: readonly Finding[];
  /** The resources that `limit` left out. */
  readonly unread: number;
}

export async function drift(workspace: Workspace, options: DriftOptions): Promise<DriftResult> {
  const { limit } = options;
  return Operation.perform(await workingSubjects(workspace), "refresh", options, async (operation) => {
    const queue = limit === undefined ? [] : longestUnreadFirst(await operation.store.current());
    const { plan, run } = await operation.plan({
      ...requestOf({ refresh: limit === undefined ? "all" : "false" }),
      reads: new Set(queue.slice(0, limit)),
    });
    const findings = await findingsOf(plan, run, operation.store);
    const result = { txn: operation.id, plan: plan.report, findings, unread: queue.slice(limit).length };
    const drifted = findings.filter(({ isDrift }) => isDrift).length;
    return {
      status: "planned",
      summary: `${plan.report.stats.refreshed} refreshed, ${drifted} drifted`,
      result,
    };
  });
}

function longestUnreadFirst({ records }: State): Address[] {
  const latest = Date.now() + SKEW_MS;
  // A time in the future came from a wrong clock, and would keep its record from ever being read.
  const readAt = ({ refreshedAt = "" }: ResourceRecord): number => {
    const time = Date.parse(refreshedAt);
    return time <= latest ? time : 0;
  };
  return [...records.values()]
    .filter(({ mode }) => mode === "managed")
    .sort((a, b) => readAt(a) - readAt(b))
    .map(({ address }) => address);
}

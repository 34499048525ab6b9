import { isWithin, type Address } from "../../model/address.ts";
import type { Change, PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { addressHint } from "../../model/suggestion.ts";
import { Readers } from "../graph/readers.ts";
import type { PlanOptions, PlanResult, SaveOptions } from "../options.ts";
import type { PlanRequest } from "../plan/plan.ts";
import { openForPlanning } from "../state-guard.ts";
import type { Workspace } from "../workspace.ts";
import { checkAssumptions } from "./doubts.ts";
import { Operation, type Subjects } from "./operation.ts";
import { checkRedo, withRedoHint } from "./redo.ts";

export async function workingSubjects(workspace: Workspace): Promise<Subjects> {
  return { workspace, loaded: await workspace.loaded(), store: await openForPlanning(workspace) };
}

export function requestOf({
  goal = "apply",
  refresh = "age",
  full = false,
  replace = [],
  targets = [],
  assumeAbsent,
  redo,
  policies,
}: PlanOptions): PlanRequest {
  if (goal !== "apply" && replace.length > 0) {
    throw new PravoError(
      "failure",
      `--replace cannot be used with ${goal === "destroy" ? "--destroy" : "--refresh-only"}`,
    );
  }
  if (goal === "refresh" && refresh === "false") {
    throw new PravoError("failure", "--refresh=false cannot be used with --refresh-only");
  }
  return {
    goal,
    refresh: goal === "refresh" ? "all" : refresh,
    full,
    replace,
    targets,
    assumeAbsent,
    redo,
    policies,
  };
}

function summaryOf({ goal, summary, stats }: PlanReport): string {
  if (goal === "refresh") return `${stats.refreshed} refreshed, ${stats.drifted} drifted`;
  return `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy`;
}

export async function plan(
  workspace: Workspace,
  options: PlanOptions & SaveOptions,
  kind: "plan" | "refresh",
): Promise<PlanResult> {
  const request = requestOf(options);
  return planWith(await workingSubjects(workspace), kind, request, options);
}

export function planWith(
  subjects: Subjects,
  kind: "plan" | "refresh",
  request: PlanRequest,
  options: PlanOptions & SaveOptions,
): Promise<PlanResult> {
  const { workspace } = subjects;
  return Operation.perform(subjects, kind, options, async (operation) => {
    const planned = await operation.plan(request);
    const report = withRedoHint(planned.plan.report, request.redo);
    checkAssumptions(request.assumeAbsent, planned.plan);
    checkRedo(request.redo, report);
    await options.review?.(report);
    if (options.out !== undefined) {
      const { savePlan } = await import("./saved-plan.ts");
      await savePlan(workspace, operation, planned, options.out);
    }
    return { status: "planned", summary: summaryOf(report), result: { txn: operation.id, plan: report } };
  });
}

export interface Explanation {
  readonly address: Address;
  /** Absent if the address is neither declared nor recorded, or waits for a later round. */
  readonly change?: Change;
  /** Present if it waits for a later round. */
  readonly waitsFor?: readonly Address[];
  /** What may have been meant by an address that is unknown. */
  readonly hint?: string;
  /** All that read it, transitively, sorted. */
  readonly reaches: readonly Address[];
}

/** A group stands for its members. */
export function explain({ changes, deferred }: PlanReport, addresses: readonly Address[]): Explanation[] {
  const readers = new Readers();
  for (const { address, dependencies } of changes) readers.add(address, dependencies);
  return addresses.flatMap((asked): Explanation[] => {
    const found = changes.filter(({ address }) => isWithin(address, asked));
    if (found.length === 0) {
      const waitsFor = deferred.find(({ address }) => isWithin(asked, address))?.waitsFor;
      const known = changes.map(({ address }) => address);
      return [
        { address: asked, waitsFor, hint: waitsFor ? undefined : addressHint(asked, known), reaches: [] },
      ];
    }
    return found.map((change) => {
      const { address } = change;
      return {
        address,
        change,
        reaches: readers
          .closure([address])
          .filter((each) => each !== address)
          .sort(),
      };
    });
  });
}

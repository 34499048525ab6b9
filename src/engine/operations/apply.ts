import { isWithin, type Address } from "../../model/address.ts";
import { hasChanges, touchesObject, type Change } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { TransactionId } from "../../state/record.ts";
import type { TransactionKind } from "../../state/store.ts";
import type { Tally } from "../apply/executor.ts";
import { applyRound, claimPlan } from "../apply/round.ts";
import { interrupted } from "../errors.ts";
import type { ApplyOptions, ApplyResult, ApprovalOptions } from "../options.ts";
import type { PlanRequest } from "../plan/plan.ts";
import { Leases } from "../providers/leases.ts";
import type { Workspace } from "../workspace.ts";
import { Operation, type Ending, type Planned, type Subjects } from "./operation.ts";
import { requestOf, workingSubjects } from "./plan.ts";

export async function apply(workspace: Workspace, options: ApplyOptions): Promise<ApplyResult> {
  const request = requestOf(options);
  return applyInRounds(await workingSubjects(workspace), request.goal, request, options);
}

/** Plans, asks and applies, and does so again while anything waits for values that are now known. */
export function applyInRounds(
  subjects: Subjects,
  kind: TransactionKind,
  first: PlanRequest,
  options: ApprovalOptions,
): Promise<ApplyResult> {
  return Operation.perform(subjects, kind, options, async (operation) => {
    const application = new Application(operation, options);
    const changes = new Map<Address, Change>();
    const settled = new Set<Address>();
    for (let round = 1, request = first; ; round++) {
      const planned = await operation.plan(request);
      const { report } = planned.plan;
      if (round === 1 || hasChanges(report)) await application.approve(planned, round);
      const postponed = await application.apply(planned);
      const left = [...report.deferred.map(({ address }) => address), ...postponed];
      if (left.length === 0) return application.ending(report.goal, []);

      const done = report.changes.filter(
        ({ address }) => !postponed.includes(address) && !changes.has(address),
      );
      const applied = done.filter(({ action }) => touchesObject(action));
      if (applied.length === 0 && round > 1) throw stuck(left);
      for (const change of applied) changes.set(change.address, change);
      // A later round finishes what this one began; it repeats nothing that this one was asked to do.
      const replace = first.replace.filter((asked) =>
        left.some((each) => isWithin(asked, each) || isWithin(each, asked)),
      );
      for (const { address } of done) settled.add(address);
      request = { ...first, replace, earlier: { txn: operation.id, changes, settled } };
    }
  });
}

function stuck(left: readonly Address[]): PravoError {
  return new PravoError(
    "failure",
    `${left.map((address) => address || "the top level").join(", ")} is still unknown at apply time`,
    {
      hint: "It waits for a value that no apply produces. Check what it reads.",
    },
  );
}

/** The rounds of one apply. */
export class Application {
  readonly #operation: Operation;
  readonly #options: ApprovalOptions;
  readonly #tally: Tally = { added: 0, changed: 0, destroyed: 0 };

  constructor(operation: Operation, options: ApprovalOptions) {
    this.#operation = operation;
    this.#options = options;
  }

  async approve({ plan }: Planned, round: number): Promise<void> {
    if (!(await this.#options.approve(plan.report, round, this.#operation.id)))
      throw new PravoError("failure", "apply cancelled");
    if (this.#options.signal?.aborted) throw interrupted();
  }

  /** Resolves to what was postponed. */
  async apply({ plan, run, sources }: Planned, savedPlan?: TransactionId): Promise<Address[]> {
    const { lockTimeoutMs = 0, recheck, rechecksEarly } = this.#options;
    const transaction = await this.#operation.transaction();
    const leases = new Leases(run.now);
    const execution = { run, transaction, leases, tally: this.#tally, recheck, rechecksEarly };
    await claimPlan(execution, plan, { timeoutMs: lockTimeoutMs, saved: savedPlan !== undefined });
    this.#operation.progress = () => this.#summary;
    const { goal, targets, deferred } = plan.report;
    const partial = targets !== undefined || deferred.length > 0;
    return applyRound(execution, plan, {
      type: "ApplyBegun",
      sources: goal === "apply" ? sources : undefined,
      savedPlan,
      partial,
    });
  }

  async ending(goal: ApplyResult["goal"], remaining: readonly Address[]): Promise<Ending<ApplyResult>> {
    const { id, state } = await this.#operation.transaction();
    return {
      status: "applied",
      summary: this.#summary,
      result: { txn: id, goal, ...this.#tally, outputs: new Map(state.outputs), remaining },
    };
  }

  get #summary(): string {
    const { added, changed, destroyed } = this.#tally;
    return `${added} added, ${changed} changed, ${destroyed} destroyed`;
  }
}

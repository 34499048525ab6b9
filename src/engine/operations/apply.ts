import { isWithin, type Address } from "../../model/address.ts";
import { hasChanges, touchesObject, type Change, type PlanReport } from "../../model/change.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { TransactionKind } from "../../model/transaction.ts";
import type { TransactionId } from "../../state/record.ts";
import type { Tally } from "../apply/executor.ts";
import { applyRound, claimPlan } from "../apply/round.ts";
import { certain, interrupted } from "../errors.ts";
import type { ApplyOptions, ApplyResult, ApprovalOptions } from "../options.ts";
import { masksThePast } from "../plan/amendments.ts";
import type { PlanRequest } from "../plan/plan.ts";
import { Leases } from "../providers/leases.ts";
import type { Workspace } from "../workspace.ts";
import { checkAssumptions, requireNoNewDoubt } from "./doubts.ts";
import { guard, holdError, type Guarded } from "./guard.ts";
import { Operation, type Ending, type Planned, type Subjects } from "./operation.ts";
import { requestOf, workingSubjects } from "./plan.ts";
import { checkRedo } from "./redo.ts";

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
      const report = await application.approve(planned, round);
      const postponed = await application.apply(planned);
      const left = [...report.deferred.map(({ address }) => address), ...postponed];
      if (left.length === 0) return application.ending(report.goal, []);

      const done = report.changes.filter(
        ({ address }) => !postponed.includes(address) && !changes.has(address),
      );
      const remarked = new Set(
        planned.plan.nodes.filter((node) => node.remarked).map(({ address }) => address),
      );
      const applied = done.filter(({ address, action }) => touchesObject(action) && !remarked.has(address));
      if (applied.length === 0 && round > 1) {
        const held = await application.heldEnding();
        if (held) return held;
        throw stuck(left);
      }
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

function lostError(lost: readonly Address[]): PravoError {
  return new PravoError(
    "failure",
    `${lost.join(", ")}: an object that was destroyed was the same real object`,
    {
      hint: 'It is recorded as gone. Run "pravo apply" to create it again.',
    },
  );
}

/** The rounds of one apply. */
export class Application {
  readonly #operation: Operation;
  readonly #options: ApprovalOptions;
  readonly #tally: Tally = { added: 0, changed: 0, destroyed: 0 };
  /** The round that was approved last. */
  #approved: Guarded | undefined;
  #hasMasked = false;
  readonly #revisited = new Set<Address>();

  constructor(operation: Operation, options: ApprovalOptions) {
    this.#operation = operation;
    this.#options = options;
  }

  /** Resolves to what is to be applied: the plan, less what is held back. */
  async approve({ plan, run }: Planned, round: number): Promise<PlanReport> {
    if (round === 1) {
      checkAssumptions(this.#options.assumeAbsent, plan);
      checkRedo(this.#options.redo, plan.report);
    }
    const guarded = await guard(plan, run, this.#operation.store, this.#options);
    const { report } = guarded.plan;
    if (
      (round === 1 || hasChanges(report)) &&
      !(await this.#options.approve(report, round, this.#operation.id))
    )
      throw new PravoError("failure", "apply cancelled");
    if (this.#options.signal?.aborted) throw interrupted();
    this.#approved = guarded;
    return report;
  }

  /** Applies the round that was approved, and resolves to what is left for another. */
  async apply({ run, sources }: Planned, savedPlan?: TransactionId): Promise<Address[]> {
    const { plan: approved, inFlight } = certain(this.#approved, "the approved plan");
    const { lockTimeoutMs = 0, recheck, rechecksEarly, reviewResult } = this.#options;
    const transaction = await this.#operation.transaction();
    const leases = new Leases(run.now);
    const { restoration } = this.#operation;
    const execution = {
      run,
      transaction,
      leases,
      restoration,
      tally: this.#tally,
      recheck,
      rechecksEarly,
      reviewResult,
    };
    const plan = await claimPlan({ run, transaction, history: this.#operation.store }, approved, {
      timeoutMs: lockTimeoutMs,
      saved: savedPlan !== undefined,
    });
    await requireNoNewDoubt(inFlight, transaction.state, this.#operation.store, savedPlan !== undefined);
    this.#operation.progress = () => this.#summary;
    this.#hasMasked ||= masksThePast(plan.report);
    const { goal, targets, deferred, held } = plan.report;
    const restored = restoration?.restoredBy(plan);
    const partial = (targets ?? held ?? restored) !== undefined || deferred.length > 0;
    const { postponed, lost, outdated } = await applyRound(execution, plan, {
      type: "ApplyBegun",
      sources: goal === "apply" && !restored ? sources : undefined,
      restored,
      savedPlan,
      basis: plan.basis,
      partial,
    });
    const isInScope = (address: Address): boolean => plan.nodes.some((node) => node.address === address);
    if (lost.length > 0 && (savedPlan !== undefined || goal !== "apply" || !lost.every(isInScope)))
      throw lostError(lost);
    // Once each, since resources that keep rewriting each other's files would never settle.
    const unsettled = outdated.filter((address) => !this.#revisited.has(address));
    for (const address of unsettled) this.#revisited.add(address);
    return [...new Set([...postponed, ...lost, ...unsettled])];
  }

  /**
   * Undefined if nothing was held back. A hold after a rollback may last for many releases, and each must stay a point
   * to go back to, so the apply counts as finished. One that leaves a create in doubt does not.
   */
  async heldEnding(): Promise<Ending<ApplyResult> | undefined> {
    const approved = certain(this.#approved, "the approved plan");
    const { state } = await this.#operation.transaction();
    const refusal = holdError(approved, state, this.#summary);
    if (!refusal) return undefined;
    if (approved.unresolved.length > 0) throw refusal;
    const { held = [] } = approved.plan.report;
    return { status: "applied", summary: `${this.#summary}, ${held.length} held back`, refusal };
  }

  async ending(goal: ApplyResult["goal"], remaining: readonly Address[]): Promise<Ending<ApplyResult>> {
    const held = await this.heldEnding();
    if (held) return held;
    const { id, state } = await this.#operation.transaction();
    return {
      status: "applied",
      summary: this.#summary,
      result: {
        txn: id,
        goal,
        ...this.#tally,
        outputs: new Map(state.outputs),
        hasMasked: this.#hasMasked,
        remaining,
      },
    };
  }

  get #summary(): string {
    const { added, changed, destroyed } = this.#tally;
    return `${added} added, ${changed} changed, ${destroyed} destroyed`;
  }
}

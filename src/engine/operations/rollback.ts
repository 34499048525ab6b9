// `rollback` and `revert`: plans and applies the way back, or saves its plan.
import { PravoError, messageOf, unlessRefused } from "../../model/diagnostic.ts";
import type { Address } from "../../model/address.ts";
import { differenceText, type PlanReport } from "../../model/change.ts";
import type { Sources } from "../../model/sources.ts";
import { counted } from "../../model/text.ts";
import { markedOf } from "../../state/codec.ts";
import type { History, Point, TransactionRecord } from "../../state/history.ts";
import type { OpenedState } from "../../state/open.ts";
import { guard } from "../../state/workflow.ts";
import type { ApplyResult, ApprovalOptions, PlanOptions, PlanResult, SaveOptions } from "../options.ts";
import type { PlanRequest } from "../plan/plan.ts";
import type { Goal } from "../plan/restoration.ts";
import { refuseConflicts } from "../rollback/conflicts.ts";
import type { InputOptions } from "../rollback/inputs.ts";
import { Rollback } from "../rollback/rollback.ts";
import type { Workspace } from "../workspace.ts";
import { applyInRounds } from "./apply.ts";
import { Operation, type Subjects } from "./operation.ts";
import { planWith, requestOf } from "./plan.ts";
import { applySayingAll, noFilesError, plannedWrites, restoreFiles } from "./restore-files.ts";

interface Common extends Omit<PlanOptions, "goal">, InputOptions {
  /** Told, before anything is planned, of the change that is returned to or reverted. None precedes the first. */
  readonly onFound?: (change: TransactionRecord | undefined) => void;
}

export interface RollbackRequest extends Common {
  /** A point in history. */
  readonly to: string;
}

export interface RevertRequest extends Omit<Common, "targets"> {
  /** A transaction, or a point in history for the last change at or before it. */
  readonly txn: string;
}

export interface RollbackOptions extends RollbackRequest, ApprovalOptions {
  /** Restore the working files too. */
  readonly write?: boolean;
}

export type RevertOptions = RevertRequest & ApprovalOptions;

export async function goBack(
  workspace: Workspace,
  options: RollbackOptions | RevertOptions,
): Promise<ApplyResult> {
  const write = "to" in options && options.write === true;
  const { subjects, rollback, request, files } = await prepare(workspace, options, write);
  const { store } = subjects;
  if (files) await plannedWrites(workspace, store, files);
  const approve: ApprovalOptions["approve"] = async (plan, round, txn) => {
    if (!(await options.approve(plan, round, txn))) return false;
    if (!options.interactive && !options.allowDifferences) refuseDifferences(plan, round);
    const left = files && plan.differences?.find((each) => each.left);
    if (left) throw noFilesError(`${left.address} is left as it is`);
    // The files may be edited at the prompt, or while the apply runs, so they are looked at again after each.
    if (files) await plannedWrites(workspace, store, files);
    return true;
  };
  const result = await applyInRounds(subjects, rollback.goal.kind, request, { ...options, approve });
  if (files) {
    await restoreFiles(workspace, store, files).catch((error: unknown) =>
      workspace.options.onWarning?.(`the working files were not restored: ${messageOf(error)}`),
    );
  }
  return result;
}

export async function planBack(
  workspace: Workspace,
  options: (RollbackRequest | RevertRequest) & SaveOptions,
): Promise<PlanResult> {
  const { subjects, request } = await prepare(workspace, options, false);
  return planWith(subjects, "plan", request, options);
}

/** For a saved plan. Whether the inputs are those that it was made with shows in its values. */
export async function resume(workspace: Workspace, store: OpenedState, goal: Goal): Promise<Subjects> {
  const rollback = new Rollback(workspace, store, goal, { allowDifferences: true });
  await rollback.survey();
  await rollback.load();
  return subjectsOf(workspace, store, rollback);
}

/** The change that is returned to or reverted. None precedes the first. */
export function destinationOf(history: History, goal: Goal): Promise<TransactionRecord | undefined> {
  return goal.kind === "revert" ? history.transaction(goal.txn) : lastChangeAt(history, goal.point);
}

function subjectsOf(workspace: Workspace, store: OpenedState, rollback: Rollback): Subjects {
  return {
    workspace,
    store,
    loaded: rollback,
    recordedInputs: rollback.recordedInputs,
    restoration: rollback,
  };
}

async function prepare(
  workspace: Workspace,
  options: RollbackRequest | RevertRequest,
  write: boolean,
): Promise<{ subjects: Subjects; rollback: Rollback; request: PlanRequest; files?: Sources }> {
  const store = await workspace.state("rescue");
  const reverted = "txn" in options ? await transactionToRevert(store, options.txn) : undefined;
  let goal: Goal;
  if (reverted) goal = { kind: "revert", point: reverted.first - 1, txn: reverted.id, end: reverted.last };
  else {
    const { to, targets = [] } = options as RollbackRequest;
    if ((await store.current()).seq === 0) guard((await store.status()).workflow, "rollback");
    goal = {
      kind: "rollback",
      point: await store.settledPoint(await store.resolve(to)),
      targets,
      needed: [],
    };
  }
  options.onFound?.(await destinationOf(store, goal));

  for (;;) {
    const rollback = new Rollback(workspace, store, goal, options);
    const scope = await rollback.survey();
    scope.checkTargets();
    if (reverted) await refuseConflicts(store, reverted, scope, []);
    await rollback.load();
    const subjects = subjectsOf(workspace, store, rollback);
    const inNeed = scope.isPartial ? await inputsInNeed(subjects, rollback, options) : [];
    const gone = inNeed.filter(({ isGone }) => isGone).map(({ former }) => former);
    if (reverted && gone.length > 0) await refuseConflicts(store, reverted, scope, gone);
    if (goal.kind === "rollback" && inNeed.length > 0) {
      goal = { ...goal, needed: [...goal.needed, ...inNeed.map(({ former }) => former)] };
    } else if (goal.kind === "rollback" && scope.isPartial && write) {
      const outside = scope.past.resources.find((each) => each.changes.length > 0 && !scope.covers(each));
      if (outside)
        throw noFilesError(
          `${outside.now ?? outside.former} has changed since, and is not among the targets`,
        );
      goal = { ...goal, targets: [] };
    } else if (goal.kind === "rollback" && write && !rollback.isWhole && goal.whole === undefined) {
      // Going back by the files that are written leaves no resource behind them.
      goal = { ...goal, whole: await applySayingAll(subjects, rollback, options) };
    } else {
      const request = { ...requestOf({ ...options, targets: [] }), rollback };
      return { subjects, rollback, request, files: write ? rollback.editions[0]?.sources : undefined };
    }
  }
}

/** Evaluates what is in scope as it was, against the rest as it is today. */
function inputsInNeed(
  subjects: Subjects,
  rollback: Rollback,
  options: InputOptions,
): Promise<ReturnType<Rollback["inputsInNeed"]>> {
  return Operation.examine(subjects, options, async (run) => {
    const { specification } = run;
    const supplied = new Set<Address>();
    for (let before = -1; supplied.size > before;) {
      before = supplied.size;
      for (const node of specification.survey().nodes.filter(({ address }) => !supplied.has(address))) {
        const record = rollback.formerRecord(node);
        supplied.add(node.address);
        if (record && !record.object.purged) specification.supply(node, markedOf(record.object));
      }
    }
    return specification.survey().nodes.flatMap((node) => rollback.inputsInNeed(run, node));
  });
}

async function transactionToRevert(history: History, name: string): Promise<TransactionRecord> {
  const transaction =
    (await history.transaction(name)) ?? (await lastChangeAt(history, await history.resolve(name)));
  if (transaction?.status === "running")
    throw new PravoError("locked", `${transaction.id} is still running`, {
      hint: "Wait for it, or interrupt it first.",
    });
  if (transaction && hasChanged(transaction)) return transaction;
  throw new PravoError(
    "failure",
    `${transaction?.id ?? name} changed no resource and no output, so there is nothing to revert`,
    {
      hint: '"pravo state log" lists the transactions with what each changed.',
    },
  );
}

function hasChanged({ kind, changes, outputs }: TransactionRecord): boolean {
  const isChange = ({ mode, action }: TransactionRecord["changes"][number]): boolean =>
    mode === "managed" && !["drift", "gone", "failed", "started"].includes(action);
  return kind !== "plan" && kind !== "refresh" && (outputs.length > 0 || changes.some(isChange));
}

async function lastChangeAt(history: History, point: Point): Promise<TransactionRecord | undefined> {
  const since = await unlessRefused(history.resolve(`@${point}~1`));
  const candidates = since === undefined ? [] : await history.transactions({ since });
  return candidates.find((transaction) => transaction.last <= point && hasChanged(transaction));
}

function refuseDifferences({ differences = [] }: PlanReport, round: number): void {
  const addresses = new Set(differences.map(({ address }) => address));
  if (addresses.size === 0) return;
  const lines = differences.map((each) => `\n  - ${differenceText(each)}`);
  const done = round === 1 ? "nothing was applied" : "the rounds before this one are applied";
  throw new PravoError(
    "failure",
    `${counted(addresses.size, "resource")} would not be as before, so ${done}:${lines.join("")}`,
    {
      hint: "To go back as far as that is possible, give --allow-differences, or approve the plan at the prompt.",
    },
  );
}

import { PravoError } from "../model/diagnostic.ts";
import type { TransactionStatus } from "../model/transaction.ts";
import type { WorkflowState } from "./history.ts";
import type { OpenTransaction, Tables } from "./projection.ts";

export type WorkflowCommand = "init" | "plan" | "apply" | "destroy" | "rollback";

/** How a running apply ends. */
export type WorkflowOutcome = "(completes)" | "(destroys everything)" | "(fails or is killed)";

export interface Transition {
  readonly from: WorkflowState;
  readonly command: WorkflowCommand | WorkflowOutcome;
  readonly to: WorkflowState;
}

/** For each state, what may follow it, the most sensible command first. */
const TABLE: Readonly<Record<WorkflowState, Partial<Record<Transition["command"], WorkflowState>>>> = {
  new: { init: "initialized" },
  initialized: { plan: "planned", apply: "applying", destroy: "applying" },
  planned: { apply: "applying", plan: "planned", destroy: "applying", rollback: "applying" },
  applying: {
    "(completes)": "applied",
    "(destroys everything)": "destroyed",
    "(fails or is killed)": "interrupted",
  },
  applied: { plan: "planned", apply: "applying", rollback: "applying", destroy: "applying" },
  interrupted: { plan: "interrupted", apply: "applying", rollback: "applying", destroy: "applying" },
  destroyed: { plan: "planned", apply: "applying", rollback: "applying", destroy: "applying" },
};

export const WORKFLOW: readonly Transition[] = Object.entries(TABLE).flatMap(([from, moves]) =>
  Object.entries(moves).map(([command, to]) => ({ from, command, to }) as Transition),
);

export function nextCommands(state: WorkflowState): readonly WorkflowCommand[] {
  return Object.keys(TABLE[state]).filter((command): command is WorkflowCommand => !command.startsWith("("));
}

/** Throws unless the table allows the command. `init` is always safe, and claims order the runs of `applying`. */
export function guard(state: WorkflowState, command: WorkflowCommand): void {
  if (command === "init" || state === "applying" || TABLE[state][command]) return;
  const reason = state === "new" ? "this directory has not been initialised" : "nothing has been applied yet";
  throw new PravoError("failure", `cannot ${command}: ${reason}`, {
    hint: `Run "pravo ${state === "new" ? "init" : "apply"}" first.`,
  });
}

/** Whether a transaction has begun to change infrastructure. */
export function isApplying({ kind, apply }: OpenTransaction): boolean {
  return apply !== undefined && kind !== "refresh";
}

/** An apply that finds nothing to do counts too. */
export function wasApply(open: OpenTransaction, status: TransactionStatus): boolean {
  return isApplying(open) || (status === "applied" && (open.kind === "apply" || open.kind === "destroy"));
}

/** Where the end of a transaction leaves the workflow. */
export function phaseAfter(tables: Tables, open: OpenTransaction, status: TransactionStatus): WorkflowState {
  const { phase } = tables.marks;
  if (wasApply(open, status)) {
    const emptied =
      open.kind === "destroy" && ![...tables.records].some(([, { mode }]) => mode === "managed");
    const outcome =
      status !== "applied" ? "(fails or is killed)" : emptied ? "(destroys everything)" : "(completes)";
    return TABLE.applying[outcome] ?? phase;
  }
  if (open.pending === undefined || open.kind === "refresh") return phase;
  if (open.pending || phase === "initialized") return TABLE[phase].plan ?? phase;
  // A plan with nothing to do shows that the estate is as specified, whatever came before.
  return phase === "destroyed" || tables.marks.lastApply === undefined ? phase : "applied";
}

import { remembered } from "../model/memo.ts";
import { historyDiagram } from "../render/machine.ts";
import type { StateMachine, WorkflowState } from "../state/history.ts";
import { WORKFLOW } from "../state/workflow.ts";
import type { Machine } from "./wire.ts";

const MOST_TRANSITIONS = 40;

/** The latest transitions, and the states that they join. */
export function visitedStates(machine: StateMachine): Machine {
  const transitions = machine.transitions.slice(-MOST_TRANSITIONS);
  const joined = new Set(transitions.flatMap(({ from, to }) => [from, to]));
  return {
    states: historyDiagram(machine).states.filter(({ id, current }) => current || joined.has(id)),
    arrows: transitions.map(({ from, to, txn, kind, inputs }) => ({
      from,
      to,
      run: txn,
      label: inputs.length > 0 ? `${kind}: ${inputs.join(", ")}` : kind,
    })),
    omitted: machine.transitions.length - transitions.length,
  };
}

/** One arrow stands for all the commands between two states. Those that stay in a state are its note. */
export function workflowStates(current: WorkflowState): Machine {
  const commands = new Map<WorkflowState, Map<WorkflowState, string[]>>();
  for (const { from, to, command } of WORKFLOW) {
    const targets = remembered(commands, from, () => new Map<WorkflowState, string[]>());
    remembered(targets, to, (): string[] => []).push(command);
  }
  return {
    states: [...commands].map(([id, targets]) => ({
      id,
      note: targets.has(id) ? `${targets.get(id)?.join(", ")} stays here` : "",
      current: id === current,
    })),
    arrows: [...commands].flatMap(([from, targets]) =>
      [...targets]
        .filter(([to]) => to !== from)
        .map(([to, names]) => ({ from, to, label: names.join(", ") })),
    ),
    omitted: 0,
  };
}

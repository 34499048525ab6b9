import { Flags } from "@oclif/core";
import type { Document } from "../../src/model/json.ts";
import {
  diagramDot,
  diagramLines,
  diagramMermaid,
  historyDiagram,
  machineDocument,
  type Diagram,
} from "../../src/render/machine.ts";
import type { History } from "../../src/state/history.ts";
import { PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateMachine extends PravoCommand {
  static override summary = "Print the distinct states visited and the transactions between them.";
  static override description =
    "A state is a fingerprint of the managed resources, so returning to one closes a cycle.";
  static override flags = {
    workflow: Flags.boolean({ summary: "Print the workflow's states and commands instead." }),
    dot: Flags.boolean({ summary: "Print it for Graphviz.", exclusive: ["mermaid", "json"] }),
    mermaid: Flags.boolean({ summary: "Print it for Mermaid.", exclusive: ["json"] }),
    ...stateFlags,
  };
  static override examples = ["pravo state machine", "pravo state machine --workflow --mermaid"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateMachine);
    const { diagram, document } = await (flags.workflow ? workflow() : withHistory(flags, visited));
    const draw = flags.dot ? diagramDot : flags.mermaid ? diagramMermaid : diagramLines;
    stdout.answer(flags, { lines: draw(diagram), document });
  }
}

interface Machine {
  readonly diagram: Diagram;
  readonly document: Document;
}

async function visited(history: History): Promise<Machine> {
  const machine = await history.machine();
  return { diagram: historyDiagram(machine), document: machineDocument(machine) };
}

async function workflow(): Promise<Machine> {
  const { WORKFLOW } = await import("../../src/state/workflow.ts");
  const states = [...new Set(WORKFLOW.flatMap(({ from, to }) => [from, to]))];
  return {
    diagram: {
      states: states.map((id) => ({ id, note: "", current: false })),
      arrows: WORKFLOW.map(({ from, to, command }) => ({ from, to, label: command })),
    },
    document: { states, transitions: WORKFLOW.map(({ from, command, to }) => ({ from, command, to })) },
  };
}

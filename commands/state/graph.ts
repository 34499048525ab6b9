import { Flags } from "@oclif/core";
import { edgesOf, graphDot, graphLines } from "../../src/render/graph.ts";
import { PravoCommand } from "../frame/command.ts";
import { atFlag, stateFlags } from "../frame/flags.ts";
import { readState } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateGraph extends PravoCommand {
  static override summary = "Print which record reads which.";
  static override flags = {
    dot: Flags.boolean({ summary: "Print it for Graphviz.", exclusive: ["json"] }),
    ...atFlag,
    ...stateFlags,
  };
  static override examples = ["pravo state graph", "pravo state graph --dot | dot -Tsvg > graph.svg"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateGraph);
    const state = await readState(flags);
    const [nodes, edges] = [[...state.records.keys()].sort(), edgesOf(state)];
    stdout.answer(flags, { lines: flags.dot ? graphDot(nodes, edges) : graphLines(edges), document: edges });
  }
}

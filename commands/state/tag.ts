import { operand, PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory, withMaintenance } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";
import { columns } from "../../src/render/text.ts";

export class StateTag extends PravoCommand {
  static override summary = "Name a point in history, or list the names.";
  static override args = {
    name: operand({ description: "The new name, which then works wherever a REV does." }),
    rev: operand({ description: "The point. The default is now." }),
  };
  static override flags = stateFlags;
  static override examples = ["pravo state tag release-4", "pravo state tag last-good head~2"];

  async run(): Promise<void> {
    const {
      args: { name, rev = "head" },
      flags,
    } = await this.parse(StateTag);
    if (name === undefined) {
      const tags = [...(await withHistory(flags, (history) => history.tags()))];
      return stdout.answer(flags, {
        lines: columns(tags.map(([each, seq]) => [each, `@${seq}`])),
        document: tags.map(([each, seq]) => ({ name: each, seq })),
      });
    }
    return withMaintenance(flags, async (store, labels) => {
      const seq = await store.resolve(rev);
      await store.tag(name, seq, labels);
      stdout.answer(flags, { lines: [`Tagged @${seq} as ${name}`], document: { name, seq } });
    });
  }
}

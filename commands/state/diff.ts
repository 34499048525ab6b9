import { Flags } from "@oclif/core";
import { isWithin, parseAddress } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { recordHint } from "../../src/model/suggestion.ts";
import { narrowedComparison, stateDiff } from "../../src/render/state-diff.ts";
import { warningLine } from "../../src/render/text.ts";
import { operand, PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { secrecyOf, withHistory } from "../frame/root.ts";
import { stderr, stdout } from "../frame/terminal.ts";

export class StateDiff extends PravoCommand {
  static override summary = "Compare two points in history.";
  static override description =
    'With --json it prints an RFC 6902 patch over {"resources": ..., "outputs": ...}.';
  static override args = {
    from: operand({ required: true, description: "The earlier point." }),
    to: operand({ description: "The later point. The default is now." }),
  };
  static override flags = {
    addr: Flags.string({ helpValue: "ADDR", summary: "Only this record or group.", exclusive: ["spec"] }),
    spec: Flags.boolean({ summary: "Compare the CUE files that were applied." }),
    ...stateFlags,
  };
  static override examples = [
    { description: "What the last change did", command: "pravo state diff head~1" },
    "pravo state diff 2025-03-01 2025-03-14 --addr network",
    { description: "What was edited to bring it about", command: "pravo state diff head~1 --spec" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(StateDiff);
    const group = flags.addr === undefined ? undefined : parseAddress(flags.addr);
    const secrecy = secrecyOf(flags);
    await withHistory(flags, async (history) => {
      const [from, to] = [await history.resolve(args.from), await history.resolve(args.to ?? "head")];
      const [before, after] = [await history.stateAt(from), await history.stateAt(to)];
      if (flags.spec) {
        const { diffSources, sourceDiffDocument, sourceDiffLines } =
          await import("../../src/render/source-diff.ts");
        const [old, fresh] = [await history.appliedSources(from), await history.appliedSources(to)];
        // A point may lie after a destroy, so the secrets that the applies themselves recorded count too.
        const states = [before, after, await history.stateAt()];
        for (const applied of [old, fresh])
          if (applied) states.push(await history.stateAt(applied.transaction.last));
        const diffs = diffSources(
          old?.sources.files ?? new Map(),
          fresh?.sources.files ?? new Map(),
          secrecy.showSensitive ? [] : states,
        );
        const since = Math.max(from, fresh?.transaction.last ?? 0);
        const kinds = ["apply", "rollback", "revert"] as const;
        const partial = await history.transactions({ since, until: to, kinds, changing: true });
        if (partial.length > 0) {
          const ids = partial.map(({ id }) => id).join(", ");
          stderr.print([
            warningLine(
              `only the files of complete applies are compared, which leaves out ${ids}. Without --spec, all changes are shown`,
            ),
          ]);
        }
        return stdout.answer(flags, { lines: sourceDiffLines(diffs), document: sourceDiffDocument(diffs) });
      }
      const { movedBetween } = await import("../../src/state/moved.ts");
      const whole = { before, after, origins: movedBetween(before, after, await history.moves()) };
      const compared =
        group === undefined ? whole : narrowedComparison(whole, (address) => isWithin(address, group));
      if (
        group !== undefined &&
        [compared.before, compared.after].every(({ records, outputs }) => records.size + outputs.size === 0)
      ) {
        const hint = recordHint(group, [...before.records.keys(), ...after.records.keys()]);
        throw new PravoError("failure", `${group} is not in state at either point`, { hint });
      }
      if (!flags.json) return stdout.print(stateDiff(compared, "was", secrecy));
      const { statePatch } = await import("../../src/render/state-patch.ts");
      return stdout.json(statePatch(compared, secrecy));
    });
  }
}

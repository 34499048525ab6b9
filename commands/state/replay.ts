import { Flags } from "@oclif/core";
import { resolve } from "node:path";
import { replayLines } from "../../src/render/history.ts";
import { PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateReplay extends PravoCommand {
  static override summary = "Rebuild the state from its first event.";
  static override description =
    "Ignores every checkpoint, and prints each transaction with the fingerprint after it.";
  static override flags = {
    to: Flags.string({ helpValue: "REV", summary: "Stop at this point." }),
    out: Flags.string({ helpValue: "DIR", summary: "Write that point's JSON files and specification here." }),
    ...stateFlags,
  };
  static override examples = ["pravo state replay", "pravo state replay --to before-upgrade --out ../then"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateReplay);
    const { out } = flags;
    const replay = await withHistory(flags, async (history) =>
      history.replay({
        to: flags.to === undefined ? undefined : await history.resolve(flags.to),
        out: out && resolve(out),
      }),
    );
    const { seq, fingerprint } = replay;
    const transactions = replay.transactions.map((each) => ({
      id: each.id,
      kind: each.kind,
      status: each.status,
      summary: each.summary,
      fingerprint: each.fingerprint,
    }));
    stdout.answer(flags, {
      lines: out
        ? [`Wrote the state as of event ${seq} to ${out}. Fingerprint: ${fingerprint}`]
        : replayLines(replay),
      document: { seq, fingerprint, transactions, out },
    });
  }
}

import { counted } from "../../src/model/text.ts";
import { repairDocument, repairLines } from "../../src/render/history.ts";
import { toned } from "../../src/render/text.ts";
import { PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory, withMaintenance } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateVerify extends PravoCommand {
  static override summary = "Check the whole log, its checkpoints and its JSON files.";
  static override description = "Changes nothing. Exits with 7 if anything is damaged.";
  static override flags = stateFlags;
  static override examples = ["pravo state verify", "pravo state verify --state ../backup"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateVerify);
    const { events, payloads, purged, checkpoints, files } = await withHistory(flags, (history) =>
      history.verify(),
    );
    const counts = [
      counted(events, "event"),
      counted(payloads, "payload") + (purged > 0 ? ` (${purged} purged)` : ""),
      counted(checkpoints, "checkpoint"),
      counted(files, "JSON file"),
    ];
    stdout.answer(flags, {
      lines: [[toned("success", "The state is whole."), ` Verified ${counts.join(", ")}.`]],
      document: { valid: true, events, payloads, purged, checkpoints, files },
    });
  }
}

export class StateRepair extends PravoCommand {
  static override summary = "Make a damaged state usable again.";
  static override description =
    "Keeps the damaged log aside, keeps every event that verifies, restores the current records from the JSON files and says what history was lost.";
  static override flags = stateFlags;
  static override examples = ["pravo state repair"];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateRepair);
    const repair = await withMaintenance(flags, (store, labels) => store.repair(labels));
    stdout.answer(flags, { lines: repairLines(repair), document: repairDocument(repair) });
  }
}

import { Flags } from "@oclif/core";
import { PravoCommand } from "../frame/command.ts";
import { stateFlags } from "../frame/flags.ts";
import { withHistory } from "../frame/root.ts";
import { stdout } from "../frame/terminal.ts";

export class StateEvents extends PravoCommand {
  static override summary = "Print the events of the log, one JSON object a line.";
  static override flags = {
    from: Flags.string({ helpValue: "REV", summary: "Start after this point." }),
    to: Flags.string({ helpValue: "REV", summary: "End at this point.", exclusive: ["follow"] }),
    follow: Flags.boolean({ summary: "Keep printing events as they are recorded." }),
    ...stateFlags,
  };
  static override examples = [
    "pravo state events --from head~1",
    { description: "Watch an apply in another terminal", command: "pravo state events --from head --follow" },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(StateEvents);
    const ending = new AbortController();
    if (flags.follow) for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => ending.abort());
    stdout.closed.addEventListener("abort", () => ending.abort());
    await withHistory(flags, async (history) => {
      const events = history.events({
        from: flags.from === undefined ? undefined : await history.resolveSince(flags.from),
        to: flags.to === undefined ? undefined : await history.resolve(flags.to),
        showSensitive: flags["show-sensitive"],
        follow: flags.follow ? ending.signal : undefined,
      });
      for await (const event of events) {
        if (ending.signal.aborted) break;
        stdout.jsonLine(event);
      }
    });
  }
}

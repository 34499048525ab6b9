import { Flags } from "@oclif/core";
import { oneLine, toned } from "../src/render/text.ts";
import { formatTime } from "../src/render/time.ts";
import { runApply } from "./frame/apply.ts";
import { PravoCommand } from "./frame/command.ts";
import { approvalFlags, planningFlags, planOptionsOf, stateFlags } from "./frame/flags.ts";

export class Rollback extends PravoCommand {
  static override summary = "Return the infrastructure to an earlier apply.";
  static override description =
    "Evaluates the sources that the last complete apply at or before REV recorded, against today's state, then plans, asks and applies. Your files stay as they are unless you give --write.";
  static override flags = {
    to: Flags.string({ required: true, helpValue: "REV", summary: "The point in history to return to." }),
    write: Flags.boolean({ summary: "Restore the working files too." }),
    ...approvalFlags,
    ...planningFlags,
    ...stateFlags,
  };
  static override examples = [
    { description: "Undo the last change", command: "pravo rollback --to head~1" },
    {
      description: "Return to a named point, files and all",
      command: "pravo rollback --to before-upgrade --write",
    },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Rollback);
    const request = planOptionsOf(flags);
    await runApply(flags, (root, options, session) =>
      root.rollback({
        ...request,
        ...options,
        to: flags.to,
        write: flags.write,
        onFound: ({ id, started, command }) =>
          session.say([
            [
              "Rolling back to ",
              toned("strong", id),
              `, applied ${formatTime(started)} by "${oneLine(command)}".`,
            ],
            "",
          ]),
        askSecret: (kind, name) =>
          session.prompt.secret(`The ${kind} ${name} was recorded by name only. Enter its value:`),
      }),
    );
  }
}

import { Flags } from "@oclif/core";
import { PravoError } from "../src/model/diagnostic.ts";
import { PravoCommand } from "./frame/command.ts";
import { goingBackFlags, runGoingBack } from "./frame/going-back.ts";

export class Rollback extends PravoCommand {
  static override summary = "Return the infrastructure to an earlier point.";
  static override description =
    "Configures each resource as it was at REV, from the sources of the apply that had configured it, then plans, asks and applies. No object that existed at REV, or was imported since, is destroyed. Your files stay as they are unless you give --write.";
  static override flags = {
    to: Flags.string({ required: true, helpValue: "REV", summary: "The point in history to return to." }),
    write: Flags.boolean({ summary: "Restore the working files too." }),
    ...goingBackFlags,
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
    if (flags.write && flags.out !== undefined)
      throw new PravoError("failure", "--write cannot be used with --out");
    await runGoingBack(flags, { to: flags.to, write: flags.write });
  }
}

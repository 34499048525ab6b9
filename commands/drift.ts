import { driftDocument, driftedIn, driftLines } from "../src/render/reasons.ts";
import { PravoCommand } from "./frame/command.ts";
import { parallelismFlag, planOptionsOf, specificationFlags } from "./frame/flags.ts";
import { Session } from "./frame/session.ts";

export class Drift extends PravoCommand {
  static override summary = "Find what has changed outside pravo.";
  static override description =
    "Reads every record and marks those that differ, so that each later plan covers them. Exits with 2 if there is drift.";
  static override flags = { ...parallelismFlag, ...specificationFlags };
  static override examples = [
    "pravo drift",
    { description: "From a scheduled job", command: "pravo drift --env live --json" },
  ];

  async run(): Promise<number> {
    const { flags } = await this.parse(Drift);
    const { parallelism } = planOptionsOf(flags);
    return Session.run(flags, "document", async (root, session) => {
      const { plan } = await root.drift({ ...session.signals, parallelism });
      session.deliver(flags, { lines: driftLines(plan), document: driftDocument(plan, root.workspace.root) });
      return driftedIn(plan).length > 0 ? 2 : 0;
    });
  }
}

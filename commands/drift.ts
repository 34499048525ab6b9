import { Flags } from "@oclif/core";
import { PravoCommand } from "./frame/command.ts";
import { formatOf, parallelismFlag, planOptionsOf, specificationFlags, wholeNumber } from "./frame/flags.ts";
import { secrecyOf } from "./frame/root.ts";
import { Session } from "./frame/session.ts";
import { stdout } from "./frame/terminal.ts";

export class Drift extends PravoCommand {
  static override summary = "Find what has changed outside pravo.";
  static override description =
    "Reads every record, shows each attribute that differs and marks the record, so that each later plan covers it. Exits with 2 if an object is gone, a settable attribute has changed, or an apply would act on what has.";
  static override flags = {
    limit: Flags.string({
      helpValue: "N",
      summary: "Read only the N resources that have gone unread for longest.",
    }),
    format: Flags.option({
      options: ["text", "markdown"] as const,
      helpValue: "FORMAT",
      summary: "Print as text, or as markdown for an issue.",
    })(),
    ...parallelismFlag,
    ...specificationFlags,
  };
  static override examples = [
    "pravo drift",
    { description: "From a scheduled job", command: "pravo drift --env live --json" },
    {
      description: "A part at a time, to spare an API",
      command: "pravo drift --limit 200 --format markdown",
    },
  ];

  async run(): Promise<number> {
    const { flags } = await this.parse(Drift);
    const [{ parallelism }, format, secrecy] = [planOptionsOf(flags), formatOf(flags), secrecyOf(flags)];
    const limit = flags.limit === undefined ? undefined : wholeNumber("limit", flags.limit);
    const { driftDocument, driftLines, driftMarkdown } = await import("../src/render/drift.ts");
    return Session.run(flags, "document", async (root, session) => {
      const result = await root.drift({ ...session.signals, parallelism, limit });
      if (format === "markdown") {
        session.settle();
        stdout.text(driftMarkdown(result, secrecy));
      } else {
        const document = driftDocument(result, root.workspace.root, secrecy);
        session.deliver(flags, { lines: driftLines(result, secrecy), document });
      }
      return result.findings.some(({ isDrift }) => isDrift) ? 2 : 0;
    });
  }
}

// Shows and saves a plan, for `plan` and for the `--out` of `rollback` and `revert`.
import type { PlanOptions, PlanResult, SaveOptions } from "../../src/engine/options.ts";
import type { Root } from "../../src/index.ts";
import type { PlanReport } from "../../src/model/change.ts";
import { shellWord } from "../../src/model/text.ts";
import { planMarkdown } from "../../src/render/markdown.ts";
import { planDocument } from "../../src/render/plan-document.ts";
import { planLines } from "../../src/render/plan.ts";
import { formatOf, maxLengthOf, type PlanningFlags } from "./flags.ts";
import { policiesOf, verdictLine } from "./policy.ts";
import { secrecyOf, type RootFlags } from "./root.ts";
import { Session } from "./session.ts";
import { stdout } from "./terminal.ts";

type PlanFlags = RootFlags &
  PlanningFlags & {
    readonly out?: string;
    readonly format?: "text" | "markdown";
    readonly "max-length"?: string;
  };

export async function runPlan(
  flags: PlanFlags,
  start: (root: Root, options: PlanOptions & SaveOptions, session: Session) => Promise<PlanResult>,
): Promise<PlanReport> {
  const [format, { out }] = [formatOf(flags), flags];
  const maxLength = maxLengthOf(flags);
  const policies = await policiesOf(flags);
  const options = { ...secrecyOf(flags), includeSkipped: flags["include-skipped"] };
  return Session.run(flags, format === "text" ? "text" : "document", async (root, session) => {
    const review = (plan: PlanReport): void => {
      if (format === "text") session.say(planLines(plan, options));
      session.settle();
      if (format === "markdown") stdout.text(planMarkdown([plan], { ...options, maxLength }));
    };
    const { plan } = await start(
      root,
      {
        ...session.signals,
        out,
        review,
        policies,
        onVerdict: (verdict) => session.say([verdictLine(verdict)]),
      },
      session,
    );
    // Only now, so that a refusal is the one document on standard output.
    if (format === "json") stdout.json(planDocument(plan, options));
    if (out !== undefined) {
      session.conclude([
        `Saved the plan to ${out}. To apply exactly these actions, run:`,
        `  pravo apply ${shellWord(out.startsWith("-") ? `./${out}` : out)}`,
      ]);
    }
    return plan;
  });
}

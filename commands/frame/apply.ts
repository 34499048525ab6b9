import type { ApplyResult, ApprovalOptions } from "../../src/engine/options.ts";
import type { Root } from "../../src/index.ts";
import { hasChanges, type PlanReport } from "../../src/model/change.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { appliedDocument, appliedLines, planEvent } from "../../src/render/applied.ts";
import { planLines } from "../../src/render/plan.ts";
import { lockOptionsOf, type PlanningFlags } from "./flags.ts";
import { policiesOf, verdictLine } from "./policy.ts";
import { secrecyOf, type RootFlags } from "./root.ts";
import { Session } from "./session.ts";
import { stdout } from "./terminal.ts";

type ApplyFlags = RootFlags &
  PlanningFlags & { readonly "auto-approve"?: boolean; readonly "lock-timeout"?: string };

/** Shows, judges and asks about each plan that `start` makes, then prints the outcome. */
export async function runApply(
  flags: ApplyFlags,
  start: (root: Root, options: ApprovalOptions, session: Session) => Promise<ApplyResult>,
  planfile?: string,
): Promise<void> {
  const lock = lockOptionsOf(flags);
  const policies = await policiesOf(flags);
  const options = { ...secrecyOf(flags), includeSkipped: flags["include-skipped"] };

  await Session.run(flags, flags.json ? "events" : "text", async (root, session) => {
    const review = (plan: PlanReport, round: number, txn: string): void => {
      if (flags.json) stdout.jsonLine(planEvent(plan, txn, options));
      else if (planfile === undefined) {
        const again = round > 1 ? ["What was deferred can now be planned.", ""] : [];
        // The outputs of an empty plan follow at once, with the outcome.
        session.say([...again, ...planLines(hasChanges(plan) ? plan : { ...plan, outputs: [] }, options)]);
      }
    };
    const approve = async (plan: PlanReport): Promise<boolean> => {
      if (planfile !== undefined || flags["auto-approve"] || !hasChanges(plan)) return true;
      if (flags.json) {
        throw new PravoError(
          "failure",
          "with --json nothing is asked, so changes need --auto-approve or a saved plan",
        );
      }
      const everything = plan.goal === "destroy" && plan.targets === undefined;
      return session.prompt.confirm(
        everything ? "Do you really want to destroy all resources?" : "Do you want to perform these actions?",
      );
    };
    const result = await start(
      root,
      {
        ...session.signals,
        ...lock,
        review,
        policies,
        onVerdict: (verdict) => session.say([verdictLine(verdict)]),
        approve,
        interactive: planfile === undefined && !flags["auto-approve"] && !flags.json,
      },
      session,
    );
    if (flags.json) stdout.jsonLine(appliedDocument(result, planfile, options));
    else session.conclude(appliedLines(result, options));
  });
}

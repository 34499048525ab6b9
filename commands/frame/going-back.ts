// What `rollback` and `revert` share: their flags, and the choice between applying and saving.
import { Flags, type Interfaces } from "@oclif/core";
import type { TransactionRecord } from "../../src/index.ts";
import { destinationLine } from "../../src/render/going-back.ts";
import { runApply } from "./apply.ts";
import { approvalFlags, planningFlags, planOptionsOf, stateFlags } from "./flags.ts";
import { runPlan } from "./plan.ts";
import type { RootFlags } from "./root.ts";
import type { Session } from "./session.ts";

export const goingBackFlags = {
  out: Flags.string({
    helpValue: "FILE",
    summary: "Save the plan and apply nothing, so that it can be reviewed.",
  }),
  "allow-differences": Flags.boolean({
    summary: "With --auto-approve, go on though a resource cannot be as it was.",
  }),
  ...approvalFlags,
  ...planningFlags,
  ...stateFlags,
};

export async function runGoingBack(
  flags: RootFlags & Partial<Interfaces.InferredFlags<typeof goingBackFlags>>,
  where: { readonly to: string; readonly write: boolean } | { readonly txn: string },
): Promise<void> {
  const kind = "to" in where ? "rollback" : "revert";
  const requestIn = (session: Session) => ({
    ...planOptionsOf(flags),
    allowDifferences: flags["allow-differences"],
    onFound: (change: TransactionRecord | undefined) => session.say([destinationLine(kind, change), ""]),
    askSecret: (input: string, name: string) =>
      session.prompt.secret(`The ${input} ${name} was recorded by name only. Enter its value:`),
  });
  if (flags.out !== undefined) {
    await runPlan(flags, (root, options, session) =>
      root.planBack({ ...requestIn(session), ...options, ...where }),
    );
  } else {
    await runApply(flags, (root, options, session) => {
      const request = { ...requestIn(session), ...options };
      return "to" in where ? root.rollback({ ...request, ...where }) : root.revert({ ...request, ...where });
    });
  }
}

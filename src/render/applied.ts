import type { ApplyResult } from "../engine/options.ts";
import type { PlanReport } from "../model/change.ts";
import { unlessEmpty, type Document } from "../model/json.ts";
import type { Secrecy } from "./mask.ts";
import { outputsDocument, planDocument } from "./plan-document.ts";
import { outputsBlock, planVerdict, type PlanView } from "./plan.ts";
import { hintLine, paint, paragraphs, toned, type Line } from "./text.ts";

const PURGE_HINT =
  'History now masks what became sensitive, but still stores it as it was. To erase that past, run "pravo state purge --before head".';

export function appliedLines(result: ApplyResult, secrecy: Secrecy): Line[] {
  const { goal, added, changed, destroyed, txn, remaining, outputs, hasMasked } = result;
  const title = `${goal === "destroy" ? "Destroy" : "Apply"} complete!`;
  const left = remaining.map((address) => address || "the top level").join(", ");
  return paragraphs([
    [
      [
        toned("success", title),
        ` Resources: ${added} added, ${changed} changed, ${destroyed} destroyed. [txn ${txn}]`,
      ],
    ],
    left ? [`Still deferred: ${left}. Plan and apply again to finish.`] : [],
    hasMasked ? [hintLine(PURGE_HINT)] : [],
    outputsBlock(outputs, secrecy),
  ]);
}

/** The event of `apply --json` that stands where the plan would be printed. */
export function planEvent(plan: PlanReport, txn: string, options: PlanView): Document {
  const message = paint(planVerdict(plan));
  return {
    time: new Date().toISOString(),
    kind: "plan",
    phase: "done",
    message,
    txn,
    plan: planDocument(plan, options),
  };
}

/** The last event of `apply --json`. */
export function appliedDocument(
  result: ApplyResult,
  planfile: string | undefined,
  secrecy: Secrecy,
): Document {
  const { txn, added, changed, destroyed } = result;
  return {
    time: new Date().toISOString(),
    kind: "apply",
    phase: "done",
    txn,
    added,
    changed,
    destroyed,
    outputs: outputsDocument(result.outputs, secrecy),
    planfile: planfile ?? null,
    remaining: unlessEmpty(result.remaining),
  };
}

// `why` and `drift`: plans told as reasons.
import type { Explanation } from "../engine/operations/plan.ts";
import { isPending, type Change, type PlanReport } from "../model/change.ts";
import type { Document } from "../model/json.ts";
import { counted } from "../model/text.ts";
import { hintLine, paint, toned, type Line } from "./text.ts";

function reasonsOf({ change, waitsFor }: Explanation): readonly string[] {
  return (
    change?.reasons ??
    (waitsFor ? [`inputs depend on values known only after apply: ${waitsFor.join(", ")}`] : [])
  );
}

export function whyLines(explanation: Explanation): Line[] {
  const { address, change, waitsFor, hint, reaches } = explanation;
  const verdict =
    change?.action ?? (waitsFor ? "deferred" : "not declared in the specification and not in the state");
  return [
    [toned("strong", `${address}:`), ` ${verdict}`],
    ...reasonsOf(explanation).map((reason) => `  - ${reason}`),
    ...(reaches.length > 0 ? [`  reaches: ${reaches.join(", ")}`] : []),
    ...(hint ? [hintLine(hint)] : []),
  ];
}

export function whyDocument(explanation: Explanation): Document {
  const { address, change, waitsFor, reaches } = explanation;
  return {
    addr: address,
    action: change?.action ?? (waitsFor ? "deferred" : null),
    reasons: reasonsOf(explanation),
    dependents: reaches,
    found: (change ?? waitsFor) !== undefined,
  };
}

export function driftedIn({ changes }: PlanReport): Change[] {
  return changes.filter(({ drift, marked }) => drift ?? marked);
}

function pendingIn({ changes }: PlanReport): Change[] {
  return changes.filter((change) => isPending(change) && !(change.drift ?? change.marked));
}

function driftVerdict(plan: PlanReport): Line {
  const [drifted, { refreshed }] = [driftedIn(plan).length, plan.stats];
  return drifted > 0
    ? [toned("warning", "Drift."), ` ${drifted} of ${counted(refreshed, "resource")} changed outside pravo:`]
    : [
        toned("success", "No drift."),
        ` ${counted(refreshed, "resource")} refreshed; ${counted(pendingIn(plan).length, "pending change")} from the specification.`,
      ];
}

export function driftLines(plan: PlanReport): Line[] {
  return [
    driftVerdict(plan),
    ...driftedIn(plan).flatMap(({ address, action, reasons }): Line[] => [
      ["  ", toned("strong", `${address}:`), ` ${action}`],
      ...reasons.map((reason) => `    - ${reason}`),
    ]),
  ];
}

export function driftDocument(plan: PlanReport, root: string): Document {
  const item = ({ address, action, reasons, drift, marked }: Change): Document => ({
    addr: address,
    action,
    reasons,
    gone: (drift ? !drift.after : marked && action === "create") || undefined,
  });
  return {
    time: plan.created,
    root,
    actor: plan.actor ?? null,
    drifted: driftedIn(plan).map(item),
    pending_changes: pendingIn(plan).map(item),
    summary: paint(driftVerdict(plan)).replace(/:$/, "."),
  };
}

// `why`: a plan told as reasons.
import type { Explanation } from "../engine/operations/plan.ts";
import type { Document } from "../model/json.ts";
import { hintLine, toned, type Line } from "./text.ts";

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

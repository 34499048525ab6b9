// What digests and remote outputs gave, as the sources of an apply record it.
import { isKnown, isObject, type ObjectValue, type Value } from "../../model/value.ts";
import type { Address } from "../../model/address.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { Declaration } from "../graph/declarations.ts";

export function recordedResults(declarations: Iterable<Declaration>): Map<Address, Value> {
  const results = new Map<Address, Value>();
  for (const { node, supplied } of declarations) {
    if (node.provider || !supplied || !isKnown(supplied.value)) continue;
    if (supplied.sensitive.length === 0) results.set(node.address, supplied.value);
    else if (node.mode === "remote_outputs") results.set(node.address, withNamesOnly(supplied));
  }
  return results;
}

/** An output that is sensitive, even in part, is only named. */
function withNamesOnly({ value, sensitive }: MarkedValue<ObjectValue>): ObjectValue {
  const names = new Set(sensitive.map(([, name]) => String(name)));
  const outputs = value.get("outputs");
  const open = isObject(outputs) ? [...outputs].filter(([name]) => !names.has(name)) : [];
  return new Map<string, Value>([
    ["outputs", new Map(open)],
    ["sensitive", [...names].sort()],
  ]);
}

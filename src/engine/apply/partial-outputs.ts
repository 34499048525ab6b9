// Outputs that an apply left unfinished, so that none goes on naming an object which the apply destroyed.
import type { Address } from "../../model/address.ts";
import { formatJson } from "../../model/json.ts";
import type { Edge } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import { isKnown } from "../../model/value.ts";
import type { Specification } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { Transaction } from "../../state/store.ts";
import type { Departure } from "./namesakes.ts";

/** Null removes the output. */
export type OutputUpdate = (MarkedValue & { readonly reads: readonly Edge[] }) | null;

/**
 * The output as the records now give it, if the apply has changed one of them. Where they do not give all of it,
 * it is removed if it reads a destroyed object, and else left alone.
 */
export function outputFromRecords(
  name: Address,
  specification: Specification,
  { id, state }: Transaction,
  destroyed: ReadonlySet<Address>,
): OutputUpdate | undefined {
  const seen = new Set<Edge>();
  let [hasChanged, isWhole, readsDestroyed] = [false, true, false];
  const supply = (edge: Edge): void => {
    if (seen.has(edge)) return;
    seen.add(edge);
    const only = specification.node(edge);
    for (const node of only ? [only] : specification.survey(edge).nodes) {
      const record = state.records.get(node.address);
      readsDestroyed ||= destroyed.has(node.address);
      hasChanged ||= record?.txn === id;
      if (record?.type === node.type && !record.gone) specification.supply(node, markedOf(record.object));
      else isWhole = false;
      if (node.mode === "call") specification.configuration(node).edges.forEach(supply);
    }
  };
  // A value may lead the output to read more.
  for (;;) {
    const { value, sensitive, edges } = specification.output(name);
    if (!edges.every((edge) => seen.has(edge))) edges.forEach(supply);
    else if (isWhole && isKnown(value)) return hasChanged ? { value, sensitive, reads: edges } : undefined;
    else return readsDestroyed ? null : undefined;
  }
}

/** The state does not say what an output was read from, so one that is due to go is judged by the ids in it. */
export function quotesAny({ value }: MarkedValue, destroyed: readonly Departure[]): boolean {
  const text = formatJson(value);
  return destroyed.some(({ before }) => {
    const id = before.get("id");
    return typeof id === "string" && text.includes(formatJson(id).slice(1, -1));
  });
}

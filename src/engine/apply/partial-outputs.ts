// Outputs after an apply that stopped half-way, so that none goes on naming an object which it replaced.
import type { Address } from "../../model/address.ts";
import type { Edge } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import { isKnown } from "../../model/value.ts";
import type { Specification } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { Transaction } from "../../state/store.ts";

/** The output as the records now give it. Undefined unless they give all of it, and the apply has changed one. */
export function outputFromRecords(
  name: Address,
  specification: Specification,
  { id, state }: Transaction,
): (MarkedValue & { readonly reads: readonly Edge[] }) | undefined {
  const supplied = new Set<Edge>();
  let hasChanged = false;
  for (;;) {
    const { value, sensitive, edges } = specification.output(name);
    const unsupplied = edges.filter((edge) => !supplied.has(edge));
    if (unsupplied.length === 0)
      return hasChanged && isKnown(value) ? { value, sensitive, reads: edges } : undefined;
    for (const edge of unsupplied) {
      supplied.add(edge);
      const only = specification.node(edge);
      for (const node of only ? [only] : specification.survey(edge).nodes) {
        const record = state.records.get(node.address);
        if (record?.type !== node.type || record.gone) return undefined;
        hasChanged ||= record.txn === id;
        specification.supply(node, markedOf(record.object));
      }
    }
  }
}

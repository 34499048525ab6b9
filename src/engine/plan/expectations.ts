import type { Address } from "../../model/address.ts";
import type { Edge } from "../../model/node.ts";
import type { TransactionId } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import type { Expectation } from "./plan.ts";

export function expectationOf(state: State, address: Address): Expectation {
  const record = state.records.get(address);
  const doubts = (state.doubts.get(address) ?? []).map(({ call, txn }) => `${call} in doubt since ${txn}`);
  const deposed = (state.deposed.get(address) ?? []).map(({ key }) => `deposed object ${key}`);
  return {
    address,
    revision: record?.revision ?? 0,
    generation: record?.generation,
    pending: [...doubts, ...deposed].join(", "),
    protected: record?.protected,
  };
}

/** `start` and all that it reads, transitively. */
export function readClosure(start: Iterable<Edge>, readBy: (edge: Edge) => Iterable<Edge>): Set<Edge> {
  const seen = new Set(start);
  for (const edge of seen) for (const next of readBy(edge)) seen.add(next);
  return seen;
}

/** A plan's own reads raise revisions, which must not make it stale. */
export function afterOwnReads(
  expected: readonly Expectation[],
  state: State,
  txn: TransactionId,
): Expectation[] {
  return expected.map((each) => {
    const record = state.records.get(each.address);
    const raised = record?.txn === txn && record.revision === each.revision + 1;
    return raised ? { ...each, revision: record.revision } : each;
  });
}

/** Why a plan can no longer be applied to `state`. */
export function brokenExpectations(expected: readonly Expectation[], state: State): string[] {
  return expected.flatMap((then) => {
    const now = expectationOf(state, then.address);
    const changed = (how: string): string => `${then.address} changed in state (${how})`;
    if (now.revision !== then.revision)
      return changed(`revision ${now.revision}, plan expected ${then.revision}`);
    if (now.generation !== then.generation) return changed(`created again by ${now.generation}`);
    if (now.protected && !then.protected) return changed("it is now protected by prevent_destroy");
    return now.pending === then.pending
      ? []
      : changed(`${now.pending || "settled"}, plan expected ${then.pending || "none"}`);
  });
}

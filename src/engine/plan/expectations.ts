import type { Address } from "../../model/address.ts";
import type { Edge } from "../../model/node.ts";
import type { TransactionId } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import type { LaterReads } from "./later-reads.ts";
import { destroysOld, type Expectation, type Plan } from "./plan.ts";
import { recordedReaders } from "./removals.ts";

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
    retained: record?.retained,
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

/** For each recorded resource that reads an object which the plan destroys or replaces, one such object. */
export function readersOfDoomed(
  { nodes, removals, moves }: Pick<Plan, "nodes" | "removals" | "moves">,
  state: State,
): Map<Address, Address> {
  const found = new Map<Address, Address>();
  const origins = new Map(moves.map(({ from, to }) => [to, from]));
  const doomed = [
    ...removals.filter(({ deposed }) => deposed === undefined),
    ...nodes.filter(destroysOld),
  ].map(({ address }) => origins.get(address) ?? address);
  if (doomed.length === 0) return found;
  const readers = recordedReaders(state);
  const isResource = (reader: Address): boolean => state.records.get(reader)?.mode === "managed";
  const followed = new Set<Edge>();
  for (const address of doomed) {
    for (const edge of readers.edgesTo(address)) {
      if (!followed.has(edge))
        for (const reader of readers.along(edge).filter(isResource)) found.set(reader, address);
      followed.add(edge);
    }
  }
  return found;
}

/** Why a plan can no longer be applied to `state`. Whether `reads` are a reason is for `followReads` to say. */
export function stalenessOf(plan: Plan, state: State, reads: LaterReads): string[] {
  const expected = plan.expected.map((each) => ({
    ...each,
    revision: reads.get(each.address)?.record.revision ?? each.revision,
  }));
  const broken = brokenExpectations(expected, state);
  const known = new Set(plan.readers);
  const newcomers = [...readersOfDoomed(plan, state)].filter(([reader]) => !known.has(reader));
  return [
    ...broken,
    ...newcomers.map(([reader, read]) => `${reader} now reads ${read}, which the plan destroys`),
  ];
}

export function brokenExpectations(expected: readonly Expectation[], state: State): string[] {
  return expected.flatMap((then) => {
    const now = expectationOf(state, then.address);
    const changed = (how: string): string => `${then.address} changed in state (${how})`;
    if (now.revision !== then.revision)
      return changed(`revision ${now.revision}, plan expected ${then.revision}`);
    if (now.generation !== then.generation) return changed(`created again by ${now.generation}`);
    if (now.protected && !then.protected) return changed("it is now protected by prevent_destroy");
    if (now.retained && !then.retained) return changed("it now has destroy: false");
    return now.pending === then.pending
      ? []
      : changed(`${now.pending || "settled"}, plan expected ${then.pending || "none"}`);
  });
}

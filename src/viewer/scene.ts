import type { Address } from "../model/address.ts";
import { remembered } from "../model/memo.ts";
import type { Edge, Mode } from "../model/node.ts";
import { standingMarks } from "./marks.ts";
import type { Span } from "./spans.ts";
import type { Scene } from "./wire.ts";

interface Drawn {
  readonly mode: Mode;
  readonly type: string;
  readonly dependencies: readonly Edge[];
}

/** The graph at the end of a span, with what has just left it and what is about to join. It holds no values. */
export function sceneOf(span: Span, running: ReadonlySet<string>): Scene {
  const { subject, before, after, plan, earlier } = span;
  const transaction = subject === "plan" ? undefined : span.transaction;
  const atWork =
    transaction && after.seq < transaction.last ? new Set([...running, transaction.id]) : running;
  const marks = new Map([...standingMarks(after, atWork), ...span.marks]);
  const drawn = new Map<Address, Drawn>(after.records);
  for (const change of plan?.changes ?? []) {
    if (!marks.has(change.address)) continue;
    if (change.movedFrom !== undefined && !marks.has(change.movedFrom)) drawn.delete(change.movedFrom);
    const leaves = change.action === "delete" || change.action === "forget";
    if (!leaves || !drawn.has(change.address)) drawn.set(change.address, change);
  }
  for (const change of span.attempted ?? [])
    if (marks.has(change.address) && !drawn.has(change.address)) drawn.set(change.address, change);
  for (const address of marks.keys()) {
    if (drawn.has(address)) continue;
    const type = after.doubts.get(address)?.[0]?.type ?? "";
    drawn.set(address, before.records.get(address) ?? { mode: "managed", type, dependencies: [] });
  }

  const addresses = new Map([...drawn.keys()].map((address, index) => [address, index]));
  const typeNames = new Map<string, number>();
  const numberIn = <Key>(numbers: Map<Key, number>, key: Key): number =>
    remembered(numbers, key, () => numbers.size);
  const nodes = [...drawn.values()];
  const types = nodes.map(({ mode, type }) =>
    numberIn(typeNames, mode === "managed" ? type : `${mode} ${type}`),
  );
  const reads = nodes.map(({ dependencies }) => dependencies.map((edge) => numberIn(addresses, edge)));
  return {
    subject,
    from: Math.max(before.seq, earlier?.last ?? 0),
    to: Math.max(after.seq, transaction?.last ?? 0),
    size: after.records.size,
    addresses: [...addresses.keys()],
    typeNames: [...typeNames.keys()],
    types,
    reads,
    marks: [...marks].map(([address, mark]) => [numberIn(addresses, address), mark]),
  };
}

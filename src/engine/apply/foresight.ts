// Which steps tell what a replacement will be, and can be taken before any replacement destroys its old object.
import type { Address } from "../../model/address.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";
import { isKnown } from "../../model/value.ts";
import { destroysFirst, type PlannedNode } from "../plan/plan.ts";

export interface Foresight {
  /** The replacements to recheck once `sources` are applied. */
  readonly replacements: readonly Address[];
  /** The nodes that they read, whose values are unknown and wait for no such destroy. */
  readonly sources: readonly Address[];
  /** Those, and all that they need. */
  readonly ahead: ReadonlySet<Address>;
}

/** Undefined if there is nothing to learn. `nodes` has each after all that it reads. */
export function foresee(
  nodes: readonly PlannedNode[],
  isAsked: (address: Address) => boolean,
): Foresight | undefined {
  const replacements = nodes.filter(
    ({ address, work, binding }) =>
      work === "replace" && binding?.configHash === undefined && isAsked(address),
  );
  if (replacements.length === 0 || !nodes.some(destroysFirst)) return undefined;

  const blocked = new Set<Edge>();
  for (const node of nodes) {
    if (!destroysFirst(node) && !node.edges.some((edge) => blocked.has(edge))) continue;
    for (const edge of edgesCovering(node.address)) blocked.add(edge);
  }

  const read = new Set(replacements.flatMap(({ edges }) => edges));
  const needed = new Set<Edge>();
  const sources: Address[] = [];
  const ahead = new Set<Address>();
  for (const { address, edges, value } of nodes.toReversed()) {
    if (blocked.has(address)) continue;
    const isAmong = (wanted: ReadonlySet<Edge>): boolean =>
      edgesCovering(address).some((edge) => wanted.has(edge));
    if (value && !isKnown(value.value) && isAmong(read)) sources.push(address);
    else if (!isAmong(needed)) continue;
    ahead.add(address);
    for (const edge of edges) needed.add(edge);
  }
  if (sources.length === 0) return undefined;
  return {
    replacements: replacements.map(({ address }) => address).filter((each) => !ahead.has(each)),
    sources,
    ahead,
  };
}

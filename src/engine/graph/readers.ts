import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";

/** Edges turned round: who reads a node, by name or through a group that holds it. */
export class Readers {
  readonly #byEdge = new Map<Edge, Address[]>();

  add(reader: Address, edges: readonly Edge[]): void {
    for (const edge of edges) remembered(this.#byEdge, edge, () => []).push(reader);
  }

  /** The edges that something has and that cover `address`. */
  edgesTo(address: Address): Edge[] {
    if (this.#byEdge.size === 0) return [];
    return edgesCovering(address).filter((edge) => this.#byEdge.has(edge));
  }

  along(edge: Edge): readonly Address[] {
    return this.#byEdge.get(edge) ?? [];
  }

  of(address: Address): Address[] {
    return [...new Set(this.edgesTo(address).flatMap((edge) => this.along(edge)))];
  }

  /** `addresses` and all that read them, transitively, each after all of its readers. */
  closure(addresses: Iterable<Address>): Address[] {
    const order: Address[] = [];
    const seen = new Set<Address>();
    const followed = new Set<Edge>();
    // An explicit stack, since a chain may be longer than the call stack.
    const stack = [...addresses].reverse().map((address) => ({ address, leaving: false }));
    for (let top = stack.pop(); top; top = stack.pop()) {
      const { address, leaving } = top;
      if (leaving) order.push(address);
      if (seen.has(address)) continue;
      seen.add(address);
      stack.push({ address, leaving: true });
      for (const edge of this.edgesTo(address)) {
        if (followed.has(edge)) continue;
        followed.add(edge);
        for (const reader of this.along(edge).toReversed()) stack.push({ address: reader, leaving: false });
      }
    }
    return order;
  }
}

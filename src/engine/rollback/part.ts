// One edition's evaluation within a composite: its own addresses on the inside, and today's on the outside.
import { qualified, unqualified, type Address } from "../../model/address.ts";
import type { Edge } from "../../model/node.ts";
import type { MarkedValue } from "../../model/path.ts";
import type { ObjectValue } from "../../model/value.ts";
import type { Node, Specification } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { Timeline } from "../../state/timelines.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { Edition } from "./edition.ts";
import type { Scope } from "./scope.ts";

export class Part {
  readonly edition: Edition;
  readonly specification: Specification;
  /** By the edition's addresses. */
  readonly timelines: ReadonlyMap<Address, Timeline>;
  /** Its sources declare all that there is to be, so nothing needs translating. */
  readonly isWhole: boolean;
  readonly #scope: Scope;
  /** What the engine has supplied to the composite. */
  readonly #values: ReadonlyMap<Address, MarkedValue<ObjectValue>>;
  readonly #pulled = new Map<Node, ObjectValue>();

  constructor(
    edition: Edition,
    specification: Specification,
    context: Pick<Part, "timelines"> & {
      readonly scope: Scope;
      readonly values: ReadonlyMap<Address, MarkedValue<ObjectValue>>;
    },
  ) {
    this.edition = edition;
    this.specification = specification;
    this.timelines = context.timelines;
    this.isWhole = context.scope.whole === edition.apply;
    this.#scope = context.scope;
    this.#values = context.values;
  }

  outerAddress({ address, mode }: Pick<Node, "address" | "mode">): Address | undefined {
    if (this.isWhole) return address;
    if (mode !== "managed") return qualified(address, this.edition.apply);
    const timeline = this.timelines.get(address);
    return timeline && this.#scope.addressOf(timeline);
  }

  /** The node that is not a resource, behind an address that `outerAddress` gave. */
  passiveAt(outer: Address): Node | undefined {
    const inner = unqualified(outer);
    return qualified(inner, this.edition.apply) === outer ? this.specification.node(inner) : undefined;
  }

  /** Asks until all the resources that the answer reads have their values, and gives it with today's edges. */
  answer<Answer extends { readonly edges: readonly Edge[] }>(ask: () => Answer): Answer {
    for (;;) {
      const answer = ask();
      if (this.isWhole) return answer;
      const nodes = this.nodesWithin(answer.edges);
      if (nodes.filter((node) => this.#pull(node)).length === 0)
        return { ...answer, edges: this.outerEdges(nodes) };
    }
  }

  /** A group stands for its members, since they may be in other groups today, and for what decides them. */
  nodesWithin(edges: readonly Edge[]): Node[] {
    const found = new Set<Node>();
    const seen = new Set(edges);
    for (const edge of seen) {
      const node = this.specification.node(edge);
      const survey = node ? { nodes: [node], edges: [] } : this.specification.survey(edge);
      for (const member of survey.nodes) found.add(member);
      for (const decider of survey.edges) seen.add(decider);
    }
    return [...found];
  }

  /** The resources behind some edges, through the nodes that are none. */
  resourcesBehind(edges: readonly Edge[]): Node[] {
    const read = new Set(this.nodesWithin(edges));
    for (const node of read) {
      if (node.mode !== "managed")
        for (const each of this.nodesWithin(this.specification.configuration(node).edges)) read.add(each);
    }
    return [...read].filter(({ mode }) => mode === "managed");
  }

  outerEdges(nodes: readonly Node[]): Edge[] {
    return nodes.flatMap((node) => this.outerAddress(node) ?? []);
  }

  /** What others read of a resource today. Undefined while the engine has yet to plan it. */
  valueOf(address: Address): MarkedValue<ObjectValue> | undefined {
    const timeline = this.timelines.get(address);
    const outer = this.outerAddress({ address, mode: "managed" });
    if (outer !== undefined && (this.isWhole || this.#scope.wanted.get(outer) === timeline))
      return this.#values.get(outer);
    const then = this.edition.state.records.get(address);
    const today = timeline?.now === undefined ? undefined : this.#scope.now.records.get(timeline.now);
    const record = today?.type === then?.type ? today : then;
    return record && markedOf(record.object);
  }

  /** The record that shows how a node was configured, with its config hash unless drift has erased that. */
  formerRecord({ address, mode }: Pick<Node, "address" | "mode">): ResourceRecord | undefined {
    const then = mode === "managed" ? this.timelines.get(address)?.former : undefined;
    const atPoint = then === undefined ? undefined : this.#scope.former.records.get(then);
    return atPoint?.configHash === undefined ? this.edition.state.records.get(address) : atPoint;
  }

  /** Whether that gave the node another value. */
  #pull(node: Node): boolean {
    const value = node.mode === "managed" ? this.valueOf(node.address) : undefined;
    if (!value || this.#pulled.get(node) === value.value) return false;
    this.#pulled.set(node, value.value);
    this.specification.supply(node, value);
    return true;
  }
}

import { isWithin, rebase, type Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import { shellWord } from "../../model/text.ts";
import type { Node, Specification, Survey } from "../../spec/specification.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import type { PlanRequest } from "./plan.ts";

/** Matches declarations with records: by address, or by the former addresses that `$from` gives. */
export class Moves {
  readonly #state: State;
  readonly #specification: Specification;
  readonly #rollback: PlanRequest["rollback"];
  readonly #goal: PlanRequest["goal"];
  readonly #groups = new Map<Address, readonly Address[]>();
  readonly #origins = new Map<Node, Address>();
  /** New address by old. */
  readonly #moved = new Map<Address, Address>();

  constructor(
    state: State,
    specification: Specification,
    { rollback, goal }: Pick<PlanRequest, "rollback" | "goal">,
  ) {
    this.#state = state;
    this.#specification = specification;
    this.#rollback = rollback;
    this.#goal = goal;
  }

  learn(survey: Survey): void {
    for (const { to, from } of survey.groupMoves) this.#groups.set(to, from);
  }

  get all(): ReadonlyMap<Address, Address> {
    return this.#moved;
  }

  /** The address that a record has once the moves are made. */
  destination(address: Address): Address {
    return this.#moved.get(address) ?? address;
  }

  /** The node's record. One of another type is its own only by `$from`; otherwise that is removed, and the node created. */
  recordOf(node: Node): ResourceRecord | undefined {
    if (this.#rollback) {
      const record = this.#rollback.recordOf(node, this.#state.records);
      if (record?.mode !== node.mode || record.type !== node.type) return undefined;
      if (record.address !== node.address) this.#moved.set(record.address, node.address);
      return record;
    }
    const mayHaveMoved = this.#groups.size > 0 || node.formerAddresses.length > 0;
    const origin = mayHaveMoved
      ? remembered(this.#origins, node, () => this.#findOrigin(node))
      : node.address;
    const record = this.#state.records.get(origin);
    const isOwn =
      record?.mode === node.mode && (record.type === node.type || record.address !== node.address);
    return isOwn ? record : undefined;
  }

  /** The address that is declared for what was at `address`, also if that has no record. */
  successorOf(address: Address, nodes: readonly Node[]): Address {
    if (this.#specification.node(address)) return address;
    return nodes.find((node) => this.formerAddresses(node).includes(address))?.address ?? address;
  }

  #findOrigin(node: Node): Address {
    const { records } = this.#state;
    const [former, second] = this.formerAddresses(node)
      .map((address) => records.get(address))
      .filter((record) => record !== undefined);
    if (!former) return node.address;
    const refuse = (why: string, hint: string): PravoError =>
      new PravoError("failure", `cannot move ${former.address} to ${node.address}: ${why}`, { hint });
    const rival = records.get(node.address) ?? second;
    if (rival) {
      const hint = `Forget one of the records with "pravo state rm". Removing the $from would destroy ${former.address}.`;
      throw refuse(`both ${former.address} and ${rival.address} have records`, hint);
    }
    if (former.mode !== node.mode || (node.mode === "data" && former.type !== node.type)) {
      const hint =
        former.mode === "data"
          ? "Remove the $from: a data source has no object to keep."
          : `To keep the object, run "pravo state rm ${shellWord(former.address)}". Removing the $from would destroy it.`;
      throw refuse(`it is a ${kindOf(former)}, and ${node.address} is a ${kindOf(node)}`, hint);
    }
    // A refresh plans nothing, so no provider would convert the record.
    if (former.type !== node.type && this.#goal === "refresh") return node.address;
    if (this.#specification.node(former.address)) {
      throw refuse(
        `${former.address} is still declared`,
        "Apply the move first, then use the old address again.",
      );
    }
    const taken = this.#moved.get(former.address);
    if (taken !== undefined) throw refuse(`${taken} claims it too`, "Keep the $from on one of them.");
    this.#moved.set(former.address, node.address);
    return former.address;
  }

  formerAddresses({ address, formerAddresses }: Node): readonly Address[] {
    if (this.#groups.size === 0) return formerAddresses;
    const addresses = new Set([address, ...formerAddresses]);
    // The set grows as it is read, so that a group moved inside a moved group is followed too.
    for (const [to, from] of [...this.#groups].sort(([a], [b]) => b.length - a.length)) {
      for (const known of [...addresses].filter((each) => isWithin(each, to))) {
        for (const old of from) addresses.add(rebase(known, to, old));
      }
    }
    addresses.delete(address);
    return [...addresses];
  }

  /** Where a record that no node took would go if its group's move covered it. */
  intendedFor(address: Address): Address | undefined {
    for (const [to, from] of this.#groups) {
      const old = isWithin(address, to) ? undefined : from.find((group) => isWithin(address, group));
      if (old !== undefined) return rebase(address, old, to);
    }
    return undefined;
  }
}

function kindOf({ mode, type }: Pick<Node, "mode" | "type">): string {
  return mode === "data" ? `${type} data source` : type;
}

// Evaluates today's files with other inputs, to tell an edit of a resource from a change in what it reads.
import type { Address } from "../../model/address.ts";
import { unlessRefused } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import type { Specification } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { Point } from "../../state/history.ts";
import type { Provenance } from "../../state/provenance.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { configHash } from "../binding.ts";
import type { Run } from "../run.ts";
import type { Plan, PlannedNode } from "./plan.ts";

export interface Circumstances {
  readonly run: Run;
  readonly state: State;
  readonly store: Provenance;
  /** A fresh evaluation, since the run's own must keep the planned values. */
  readonly specify: () => Promise<Specification>;
}

export class Hindsight {
  readonly #plan: Plan;
  readonly #circumstances: Circumstances;
  readonly #threadOf: (address: Address) => Address;
  readonly #then = new Map<Point, Promise<ReadonlyMap<Address, string | undefined>>>();
  #recorded: Promise<Specification> | undefined;

  /** `threadOf` gives the address under which the log knows a declared node. */
  constructor(plan: Plan, circumstances: Circumstances, threadOf: (address: Address) => Address) {
    this.#plan = plan;
    this.#circumstances = circumstances;
    this.#threadOf = threadOf;
  }

  /** The hash that a node would have if nothing that it reads were to change. */
  async hashAlone(address: Address): Promise<string | undefined> {
    return this.#hash(await (this.#recorded ??= this.#evaluate("recorded")), address);
  }

  /**
   * The hash that a node would have had at `point`. An input that the files configure as it was then gives the
   * values that it had then, though its object has been made anew or is about to be.
   */
  async hashAt(address: Address, point: Point): Promise<string | undefined> {
    return (await remembered(this.#then, point, () => this.#hashesAt(point))).get(address);
  }

  async #hashesAt(point: Point): Promise<Map<Address, string | undefined>> {
    const differs = ({ address, work, binding }: PlannedNode): boolean => {
      const record = this.#recordOf(address);
      // A data source that gives another result today gives its readers another configuration.
      if ((binding ?? record)?.mode === "data") return work === "evaluate";
      return record ? record.seq > point || work !== "none" : binding !== undefined;
    };
    const addresses = this.#plan.nodes.filter(differs).map(({ address }) => address);
    const configured = await this.#circumstances.store.configuredAt(addresses.map(this.#threadOf), point);
    const specification = await this.#evaluate("planned");
    const hashes = new Map<Address, string | undefined>();
    for (const address of addresses) {
      const [hash, node] = [await this.#hash(specification, address), specification.node(address)];
      const then = configured.get(this.#threadOf(address));
      hashes.set(address, hash);
      if (node && hash !== undefined && then?.hashes.includes(hash))
        specification.supply(node, markedOf(then.object));
    }
    return hashes;
  }

  async #evaluate(preferred: "recorded" | "planned"): Promise<Specification> {
    const specification = await this.#circumstances.specify();
    for (const { address, work, value: planned } of this.#plan.nodes) {
      const record = this.#recordOf(address);
      const recorded = record && markedOf(record.object);
      const value = preferred === "recorded" ? (recorded ?? planned) : (planned ?? recorded);
      const node = work === "open" ? undefined : specification.node(address);
      if (node && value) specification.supply(node, value);
    }
    return specification;
  }

  #recordOf(address: Address): ResourceRecord | undefined {
    return this.#circumstances.state.records.get(this.#threadOf(address));
  }

  /** Undefined also if today's files do not accept those inputs. */
  #hash(specification: Specification, address: Address): Promise<string | undefined> {
    const evaluate = async (): Promise<string | undefined> => {
      const node = specification.node(address);
      return node && configHash(this.#circumstances.run, node, specification.configuration(node));
    };
    return unlessRefused(evaluate());
  }
}

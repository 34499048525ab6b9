import { isWithin, unqualified, type Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import type { Edge } from "../../model/node.ts";
import type {
  Configuration,
  Node,
  NodeConfiguration,
  ProviderInstance,
  Specification,
  Survey,
} from "../../spec/specification.ts";
import { certain, interrupted } from "../errors.ts";
import { schedule, type ScheduleOptions, type Task } from "./scheduler.ts";

/** Each method is called once per place, after all that the place reads has been visited. */
export interface Visitor {
  node(node: Node, configuration: NodeConfiguration): Promise<void> | void;
  provider(instance: ProviderInstance, configuration: Configuration): void;
  group(address: Address, survey: Survey): void;
  /** Called on each look at a group, before its members are visited. */
  surveyed?(survey: Survey): void;
  /** Deals with a node without its configuration, and so without what it reads. Returns whether it did. */
  shortcut?(node: Node): boolean;
}

/** Visits a specification in dependency order, finding the edges as it goes. */
export class Walk {
  readonly #specification: Specification;
  readonly #visitor: Visitor;
  readonly #places = new Map<Address, Task>();
  readonly #providers = new Map<Address, Task>();
  readonly #addresses = new Map<Task, Address>();
  readonly #visited = new Set<Address>();

  constructor(specification: Specification, visitor: Visitor) {
    this.#specification = specification;
    this.#visitor = visitor;
  }

  /** Visits these and all that they need, unless an earlier run did, and returns every independent failure. */
  async run(
    start: { readonly places?: readonly Address[]; readonly providers?: readonly ProviderInstance[] },
    options: Omit<ScheduleOptions, "keepGoing">,
  ): Promise<readonly unknown[]> {
    const tasks = [
      ...(start.places ?? []).map((address) => this.#place(address)),
      ...(start.providers ?? []).map((instance) => this.#provider(instance)),
    ];
    const { errors, cycle, complete } = await schedule(tasks, { ...options, keepGoing: true });
    if (cycle) return [this.#cycleError(cycle)];
    return complete || errors.length > 0 ? errors : [interrupted()];
  }

  #place(address: Edge): Task {
    return remembered(this.#places, address, () => {
      let found: Task | undefined;
      let group: Task | undefined;
      const task: Task = {
        needs: () => {
          // What decides a collection may turn this place into a node.
          const node = found ? undefined : this.#specification.node(address);
          if (node) found = this.#node(node);
          return (found ?? (group ??= this.#group(address))).needs();
        },
        run: () => (found ?? group)?.run(),
      };
      this.#addresses.set(task, address);
      return task;
    });
  }

  #node(node: Node): Task {
    let configuration: NodeConfiguration | undefined;
    return {
      needs: () => {
        if (this.#visited.has(node.address) || this.#visitor.shortcut?.(node)) return [];
        configuration = this.#specification.configuration(node);
        const tasks = configuration.edges.map((edge) => this.#place(edge));
        // A function is called on an unconfigured provider.
        return node.provider && node.mode !== "call" ? [...tasks, this.#provider(node.provider)] : tasks;
      },
      run: () => {
        const work = configuration && this.#visitor.node(node, configuration);
        // The task outlives the walk's need for its configuration, and a large root has many.
        configuration = undefined;
        if (work) return work.then(() => void this.#visited.add(node.address));
        return void this.#visited.add(node.address);
      },
    };
  }

  #group(address: Address): Task {
    let survey: Survey | undefined;
    let settled = false;
    return {
      needs: () => {
        if (settled || this.#visited.has(address)) return [];
        survey = this.#specification.survey(address);
        this.#visitor.surveyed?.(survey);
        // Members are known for sure only after what decides them has been supplied.
        const deciders = survey.edges.filter((edge) => !isWithin(address, edge) && !this.#visited.has(edge));
        if (deciders.length > 0) return deciders.map((edge) => this.#place(edge));
        settled = true;
        return survey.nodes.map((node) => this.#place(node.address));
      },
      run: () => {
        if (survey && !this.#visited.has(address)) this.#visitor.group(address, survey);
        this.#visited.add(address);
      },
    };
  }

  #provider(instance: ProviderInstance): Task {
    return remembered(this.#providers, instance.address, () => {
      let configuration: Configuration | undefined;
      let visited = false;
      const task: Task = {
        needs: () => {
          if (visited) return [];
          configuration = this.#specification.providerConfiguration(instance);
          return configuration.edges.map((edge) => this.#place(edge));
        },
        run: () => {
          if (configuration && !visited) this.#visitor.provider(instance, configuration);
          visited = true;
        },
      };
      this.#addresses.set(task, instance.address);
      return task;
    });
  }

  #cycleError(cycle: readonly Task[]): PravoError {
    const addresses = cycle.map((task) => certain(this.#addresses.get(task), "a task's address"));
    const edges = addresses.map((from, index) => {
      const to = addresses[(index + 1) % addresses.length] ?? from;
      return `  ${this.#describeEdge(from, to)}`;
    });
    const message = `dependency cycle between ${addresses.map(unqualified).toSorted().join(", ")}\n${edges.join("\n")}`;
    return new PravoError("specification", message, {
      hint: "Remove one of these references, or move the value that both need into a plain field.",
    });
  }

  #describeEdge(from: Address, to: Address): string {
    const node = this.#specification.node(from);
    const [reader, read] = [unqualified(from), unqualified(to)];
    if (!node)
      return `${reader} ${this.#providers.has(from) || !isWithin(to, from) ? "reads" : "holds"} ${read}`;
    return node.provider?.address === to
      ? `${reader} is served by ${read} at ${this.#specification.positionOf(node)}`
      : `${reader} reads ${read} at ${this.#specification.positionOf(node, to)}`;
  }
}

import { isWithin, unqualified, type Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import type { Edge } from "../../model/node.ts";
import { isKnown, type ObjectValue } from "../../model/value.ts";
import type { Node, NodeConfiguration, ProviderInstance, Survey } from "../../spec/specification.ts";
import { isSameMarked } from "../../state/stored-plan.ts";
import { certain, interrupted, throwAll } from "../errors.ts";
import { ProjectFiles } from "../files/project.ts";
import { schedule, type Task } from "../graph/scheduler.ts";
import { withoutPaths } from "../lifecycle/attributes.ts";
import { incompatibilities } from "../lifecycle/compatibility.ts";
import { areSameFiles } from "../plan/named-files.ts";
import {
  changesObject,
  destroysFirst,
  destroysOld,
  type Plan,
  type PlannedNode,
  type Removal,
} from "../plan/plan.ts";
import { instanceOf } from "../providers/setup.ts";
import { blockOf, instanceServing } from "../run.ts";
import { Executor, type Execution } from "./executor.ts";
import { foresee, type Foresight } from "./foresight.ts";
import { Namesakes } from "./namesakes.ts";
import { FIRMNESS, Order } from "./order.ts";
import { outputFromRecords, quotesAny, type OutputUpdate } from "./partial-outputs.ts";
import { LIGHT } from "./pace.ts";
import { stillUnknown } from "./steps.ts";

/** What a round leaves for another. */
export interface Leftovers {
  readonly postponed: readonly Address[];
  /** Declared objects that a destroy took with it. */
  readonly lost: readonly Address[];
  /** Nodes whose files other steps have changed. */
  readonly outdated: readonly Address[];
}

/**
 * Runs the steps of a plan whose moves and imports are recorded and whose planned values are supplied. A step
 * that turns out to read a node which the plan does not have is postponed to the next round.
 */
export class Applier {
  readonly #execution: Execution;
  readonly #plan: Plan;
  readonly #executor: Executor;
  readonly #order: Order;
  readonly #namesakes: Namesakes;
  readonly #foresight: Foresight | undefined;
  readonly #nodes: ReadonlyMap<Address, PlannedNode>;
  readonly #places = new Map<Edge, Task>();
  /** What must be destroyed before the node at that address is created. */
  readonly #vacating = new Map<Address, Task>();
  readonly #postponed = new Set<Edge>();
  readonly #outputs = new Map<Address, OutputUpdate>();

  constructor(execution: Execution, plan: Plan) {
    this.#execution = execution;
    this.#plan = plan;
    this.#nodes = new Map(plan.nodes.map((node) => [node.address, node]));
    this.#executor = new Executor(execution, plan.nodes);
    const stepOf = (address: Address): Task | undefined => {
      const work = this.#nodes.get(address)?.work;
      return work && changesObject(work) ? this.#place(address) : undefined;
    };
    this.#order = new Order(execution.transaction.state, plan.nodes, stepOf);
    this.#namesakes = new Namesakes(execution.run.directory);
    this.#foresight = execution.rechecksEarly && foresee(plan.nodes, execution.rechecksEarly);
  }

  async apply(): Promise<Leftovers> {
    const { run, leases } = this.#execution;
    const { nodes, removals, forgotten, forgottenDeposed, report } = this.#plan;
    const instances = removals.length > 0 ? run.specification.survey().providers : [];
    const rechecked = this.#foresight ? [this.#rechecked(this.#foresight)] : [];
    const tasks = [
      ...removals.map((removal) => this.#removal(removal, instances)),
      ...nodes.filter(destroysOld).map((planned) => this.#replaced(planned, rechecked)),
      ...nodes
        .filter(({ work }) => work !== "none" && work !== "open")
        .map(({ address }) => this.#place(address)),
      ...report.outputs
        .filter(({ action, after }) => action !== "no-op" && after)
        .map(({ name }) => this.#output(name)),
    ];
    const isSucceeded = (address: Address): boolean => report.goal === "apply" && this.#nodes.has(address);
    // An import has already taken the place of the record at its address.
    await this.#forget(
      forgotten.filter((address) => isSucceeded(address) && !this.#nodes.get(address)?.imported),
    );
    const onFailure = (): void => void (this.#executor.pace.hasFailed = true);
    const { errors, complete, cycle } = await schedule(tasks, { ...run, keepGoing: false, onFailure });
    const failures = [...errors];
    const fail = (error: unknown): never[] => (failures.push(error), []);
    const lost = await this.#executor.survivors.findLost(this.#executor.pace).catch(fail);
    await leases.close();
    await this.#recordOutputs(complete).catch(fail);
    throwAll(failures);
    if (cycle)
      throw new PravoError("specification", "dependency cycle, which only the applied values reveal", {
        hint: 'Run "pravo plan" to see its edges.',
      });
    if (!complete) throw interrupted();
    // Last, since their edges order the destroys, also those of an apply that follows a failure.
    await this.#forget(
      forgotten.filter((address) => !isSucceeded(address)),
      forgottenDeposed,
    );
    // A condition outside every body may turn on a value that only this round has made known.
    if (report.goal === "apply" && nodes.some(({ work }) => changesObject(work) || work === "evaluate"))
      run.specification.checkRest();
    const postponed = [...this.#postponed].filter(
      (address) => this.#nodes.has(address) || report.outputs.some(({ name }) => name === address),
    );
    return {
      postponed: postponed.map(unqualified),
      lost,
      outdated: report.goal === "apply" ? this.#outdated() : [],
    };
  }

  #outdated(): Address[] {
    const { run, transaction } = this.#execution;
    const files = new ProjectFiles(run);
    return [...this.#nodes.keys()].filter((address) => {
      const record = transaction.state.records.get(address);
      if (
        !record ||
        this.#postponed.has(address) ||
        this.#executor.rewrites.stepsReaching(record).length === 0
      )
        return false;
      return !areSameFiles(
        record.files,
        files.digests(run.specification.configuration(this.#node(address)).value),
      );
    });
  }

  async #forget(addresses: readonly Address[], deposed: readonly Removal[] = []): Promise<void> {
    const removals = [...addresses.map((address) => ({ address })), ...deposed];
    const facts = removals.map((removal) => ({ type: "RecordRemoved", ...removal }) as const);
    if (facts.length > 0) await this.#execution.transaction.record(...facts);
  }

  async #recordOutputs(complete: boolean): Promise<void> {
    const { transaction } = this.#execution;
    const { outputs, held, targets } = this.#plan.report;
    for (const { name, action } of outputs)
      if (action === "delete" && complete) this.#outputs.set(name, null);
    if (!complete || held || targets) this.#reviseOtherOutputs(!complete || held !== undefined);
    const differing = [...this.#outputs].filter(([name, after]) => {
      const before = transaction.state.outputs.get(name);
      return !isSameMarked(before, after ?? undefined);
    });
    if (differing.length > 0)
      await transaction.record({ type: "OutputsChanged", outputs: new Map(differing) });
  }

  /** For an apply that covered only a part. One that `fellShort` of its plan has left declared outputs undone too. */
  #reviseOtherOutputs(fellShort: boolean): void {
    const { run, transaction } = this.#execution;
    const { goal, outputs, deferred } = this.#plan.report;
    const { destroyed } = this.#executor.survivors;
    const declared = new Set(goal === "destroy" ? [] : run.specification.survey().outputs);
    const planned = new Set(outputs.map(({ name }) => name));
    const isDueToGo = (name: Address): boolean =>
      goal === "destroy" ? planned.has(name) : !deferred.some(({ address }) => isWithin(name, address));
    const addresses = new Set(destroyed.map(({ address }) => address));
    for (const [name, recorded] of transaction.state.outputs) {
      if (this.#outputs.has(name)) continue;
      if (declared.has(name)) {
        const update = fellShort
          ? outputFromRecords(name, run.specification, transaction, addresses)
          : undefined;
        if (update !== undefined) this.#outputs.set(name, update);
      } else if (isDueToGo(name) && quotesAny(recorded, destroyed)) this.#outputs.set(name, null);
    }
  }

  #place(edge: Edge): Task {
    return remembered(this.#places, edge, () => {
      const planned = this.#nodes.get(edge);
      if (!planned) return this.#unplanned(edge);
      const hashed =
        planned.work === "record" &&
        (planned.binding?.configHash !== undefined || this.#plan.report.goal === "refresh");
      return planned.work === "none" || hashed ? this.#untouched(planned) : this.#evaluated(planned);
    });
  }

  /** A node whose value is as planned. It still orders its readers after what it reads. */
  #untouched(planned: PlannedNode): Task {
    return {
      needs: () => [
        ...planned.edges.filter((edge) => !this.#isEphemeral(edge)).map((edge) => this.#place(edge)),
        ...this.#vacate(planned.address),
      ],
      weight: () => LIGHT,
      run: () => (planned.work === "record" ? this.#rebind(planned) : undefined),
    };
  }

  #vacate(address: Address): Task[] {
    const vacating = this.#vacating.get(address);
    return vacating ? [vacating] : [];
  }

  async #rebind(planned: PlannedNode): Promise<void> {
    if (this.#plan.report.goal === "apply")
      await this.#executor.recordProviderOf(this.#node(planned.address));
    await this.#executor.record(planned);
  }

  #evaluated(planned: PlannedNode): Task {
    const { address, work, unopened } = planned;
    const { specification } = this.#execution.run;
    // An ephemeral that opened for the plan must not wait: a destroy through its provider may come first.
    const awaited = (edges: readonly Edge[]): readonly Edge[] =>
      work === "open" && !unopened ? edges.filter((edge) => this.#isEphemeral(edge)) : edges;
    let edges: readonly Edge[] | undefined;
    let configuration: NodeConfiguration | undefined;
    const approved = this.#mayBeRedeclared(planned)
      ? specification.configuration(this.#node(address))
      : undefined;
    const task: Task = {
      preference: {
        firmness: FIRMNESS.changeAfterDestroy,
        follows: () =>
          this.#order.beforeChange(planned, this.#foresight?.ahead.has(address) === true, () =>
            this.#arriving(planned),
          ),
      },
      needs: () => {
        if (edges) {
          configuration = specification.configuration(this.#node(address));
          edges = [...edges, ...awaited(configuration.edges)];
        } else edges = awaited(planned.edges);
        return [
          ...edges.map((edge) => this.#place(edge)),
          ...this.#vacate(address),
          ...(configuration ? [] : [turn()]),
        ];
      },
      weight: () =>
        changesObject(work)
          ? this.#executor.pace.weightOf(this.#node(address).type, work === "update" ? work : "create")
          : 1,
      run: () => {
        const evaluated = certain(configuration, `the configuration of ${address}`);
        configuration = undefined;
        if (this.#postpone(address, edges ?? [])) return undefined;
        if (approved && this.#departs(address, approved, evaluated)) return void this.#postponed.add(address);
        if (this.#differs(planned, evaluated)) return void this.#postponed.add(address);
        return this.#executor.settle(this.#node(address), planned, evaluated);
      },
    };
    return task;
  }

  #arriving({ address, binding, object }: PlannedNode): string[] {
    const { value } = this.#execution.run.specification.configuration(this.#node(address));
    return binding ? this.#namesakes.arriving(binding, value, object?.attributes) : [];
  }

  /** Whether a rollback's step turns out not to restore what was, and so waits for a plan that says so. */
  #differs(planned: PlannedNode, configuration: NodeConfiguration): boolean {
    const { run, restoration } = this.#execution;
    const { address } = planned;
    const named = this.#plan.report.differences?.filter((each) => each.address === address) ?? [];
    const unnamed = (restoration?.differences(run, this.#node(address), configuration, false) ?? []).filter(
      ({ attribute }) => !named.some((each) => each.attribute === attribute),
    );
    if (!destroysFirst(planned)) return unnamed.length > 0;
    // Its old object is gone by now, so it cannot wait.
    for (const { attribute = "its configuration", reason } of unnamed)
      run.report({
        kind: "note",
        phase: "done",
        address,
        message: `warning: ${attribute} is not as it was: ${reason}`,
      });
    return false;
  }

  /** A key of a deferred collection may turn out to be this node's, and add to what was planned for it. */
  #mayBeRedeclared({ address, work }: PlannedNode): boolean {
    return (
      changesObject(work) && this.#plan.report.deferred.some((place) => isWithin(address, place.address))
    );
  }

  /** The provider's second plan would not show a setting for an attribute that its first left unknown. */
  #departs(address: Address, approved: NodeConfiguration, actual: NodeConfiguration): boolean {
    const lasting = ({ value }: NodeConfiguration): ObjectValue => withoutPaths(value, approved.ephemeral);
    const block = blockOf(this.#execution.run, this.#node(address));
    return incompatibilities(block, lasting(approved), lasting(actual)).length > 0;
  }

  /** A group, or a node that the plan does not have. */
  #unplanned(address: Edge): Task {
    const { specification } = this.#execution.run;
    let survey: Survey | undefined;
    const within = (): Edge[] => [
      ...(survey?.edges.filter((edge) => !isWithin(address, edge)) ?? []),
      ...(survey?.nodes.map((node) => node.address).filter((member) => !this.#isEphemeral(member)) ?? []),
    ];
    return {
      needs: () => {
        survey = specification.node(address) ? undefined : specification.survey(address);
        return within().map((edge) => this.#place(edge));
      },
      run: () => {
        if (!survey || survey.unexpanded.length > 0) this.#postponed.add(address);
        else this.#postpone(address, within());
      },
    };
  }

  #output(name: Address): Task {
    const { specification } = this.#execution.run;
    return {
      needs: () => specification.output(name).edges.map((edge) => this.#place(edge)),
      run: () => {
        const { value, sensitive, edges } = specification.output(name);
        if (this.#postpone(name, edges)) return;
        if (!isKnown(value)) throw stillUnknown(`output ${name}`);
        this.#outputs.set(name, { value, sensitive, reads: edges.map(unqualified) });
      },
    };
  }

  /** Done when each replacement has passed its recheck with all that can be known before one destroys. */
  #rechecked({ replacements, sources }: Foresight): Task {
    const follows = (): Task[] => sources.map((address) => this.#place(address));
    const learnt: Task = {
      preference: { firmness: FIRMNESS.recheckAfterChange, follows },
      needs: () => [],
      run() {},
    };
    const rechecks = replacements.map((address): Task => {
      const node = this.#node(address);
      return {
        // The provider has planned without an unopened ephemeral, which may itself wait for a destroy.
        needs: () => [learnt, ...this.#ephemeralsOf(instanceServing(node), ({ unopened }) => !unopened)],
        run: () => this.#executor.recheckEarly(node, this.#nodes.get(address)?.plannedPrivate),
      };
    });
    return { needs: () => [learnt, ...rechecks], run() {} };
  }

  #replaced(planned: PlannedNode, rechecked: readonly Task[]): Task {
    const { address } = planned;
    const node = this.#node(address);
    const late = this.#executor.deposedKey(planned) !== undefined;
    const task: Task = {
      preference: {
        firmness: FIRMNESS.destroyAfterDestroy,
        follows: () => this.#order.beforeDestroy(address, late),
      },
      needs: () =>
        late ? [this.#place(address)] : [...rechecked, ...this.#ephemeralsOf(instanceServing(node))],
      weight: () => this.#executor.pace.weightOf(node.type, "destroy"),
      run: () =>
        late && this.#mustStay(address)
          ? this.#executor.leaveDeposed(address)
          : this.#executor.destroyReplaced(node, planned),
    };
    const { binding, object, value } = planned;
    const leaving =
      binding && object
        ? this.#namesakes.leaving({ binding, before: object.attributes, after: value?.value })
        : [];
    this.#order.add({ address, leaving, late, replaced: true, task });
    if (!late) this.#vacating.set(address, task);
    return task;
  }

  #removal(removal: Removal, instances: readonly ProviderInstance[]): Task {
    const { state } = this.#execution.transaction;
    const { address, deposed } = removal;
    const record = state.records.get(address);
    const found =
      deposed === undefined
        ? record && { binding: record, object: record.object }
        : state.deposed.get(address)?.find(({ key }) => key === deposed);
    const { binding, object } = certain(found, `the record of ${address}`);
    const instance = instanceOf(binding, instances, state);
    const applying = this.#plan.report.goal === "apply";
    const succeeded = applying && this.#nodes.has(address);
    const late = applying && (deposed !== undefined || (binding.createBeforeDestroy && !succeeded));
    const task: Task = {
      preference: {
        firmness: FIRMNESS.destroyAfterDestroy,
        follows: () => this.#order.beforeDestroy(address, late),
      },
      needs: () => [
        ...(instance ? this.#ephemeralsOf(instance) : []),
        ...(late && succeeded ? [this.#place(address)] : []),
      ],
      weight: () => this.#executor.pace.weightOf(binding.type, "destroy"),
      run: () =>
        late && this.#mustStay(address)
          ? undefined
          : this.#executor.remove(removal, { binding, object, instance, succeeded }),
    };
    const leaving = this.#namesakes.leaving({ binding, before: object.attributes });
    this.#order.add({ address, leaving, late, replaced: false, task });
    if (succeeded && deposed === undefined) this.#vacating.set(address, task);
    return task;
  }

  /** An object that goes after its readers have moved on stays while one of them is held back or left for the next round. */
  #mustStay(address: Address): boolean {
    const { deferred, held } = this.#plan.report;
    const waits = (reader: Address): boolean =>
      !this.#nodes.has(reader) &&
      (held?.some(({ address: each }) => each === reader) === true ||
        deferred.some((place) => isWithin(reader, place.address)));
    return (
      this.#order.recordedReadersOf(address).some(waits) ||
      [...this.#postponed].some((each) => this.#nodes.has(each))
    );
  }

  #ephemeralsOf(
    instance: ProviderInstance,
    isWanted: (planned: PlannedNode) => boolean = () => true,
  ): Task[] {
    const { edges } = this.#execution.run.specification.providerConfiguration(instance);
    return edges.flatMap((edge) => {
      const planned = this.#nodes.get(edge);
      return planned?.work === "open" && isWanted(planned) ? this.#place(edge) : [];
    });
  }

  #isEphemeral(edge: Edge): boolean {
    return this.#nodes.get(edge)?.work === "open";
  }

  #postpone(address: Address, edges: readonly Edge[]): boolean {
    const blocked = this.#postponed.size > 0 && edges.some((edge) => this.#postponed.has(edge));
    if (blocked) this.#postponed.add(address);
    return blocked;
  }

  #node(address: Address): Node {
    const { specification } = this.#execution.run;
    const node = specification.node(address);
    if (node) return node;
    // It throws the reason, if that is a condition which the new values break.
    specification.survey();
    throw new PravoError("stale", `${address} is no longer declared, now that more values are known`, {
      hint: 'Run "pravo plan" again.',
    });
  }
}

/** Makes a task wait once, so that it is asked again when all that the plan said it needs is done. */
function turn(): Task {
  return { needs: () => [], run() {} };
}

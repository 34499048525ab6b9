import { isWithin, type Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import type { Edge } from "../../model/node.ts";
import { valueAt } from "../../model/path.ts";
import { equalValues, type Value } from "../../model/value.ts";
import type {
  Configuration,
  Lifecycle,
  Node,
  NodeConfiguration,
  ProviderInstance,
  Survey,
} from "../../spec/specification.ts";
import type { State } from "../../state/store.ts";
import { certain, settleAll } from "../errors.ts";
import { checkResult, pendingValue } from "../evaluation.ts";
import { ProjectFiles } from "../files/project.ts";
import type { Visitor } from "../graph/walk.ts";
import type { Leases } from "../providers/leases.ts";
import type { ProviderSetup } from "../providers/setup.ts";
import { setupOf, subjectOf, type Run } from "../run.ts";
import type { Calls } from "./calls.ts";
import { readClosure } from "./expectations.ts";
import type { Moves } from "./moves.ts";
import {
  outcomeOf,
  type ConfiguredVisit,
  type Decision,
  type Outcome,
  type Standing,
  type Visit,
} from "./outcome.ts";
import { planPassive } from "./passive.ts";
import { changesObject, type PlanRequest } from "./plan.ts";
import { isDue } from "./reach.ts";
import type { Refresher } from "./refresher.ts";
import { planResource } from "./resource.ts";

/** What the passes of one plan share. */
export interface Planning {
  readonly run: Run;
  readonly request: PlanRequest;
  readonly state: State;
  readonly moves: Moves;
  readonly refresher: Refresher;
  readonly calls: Calls;
  readonly leases: Leases;
  /** By node, since a later pass does not repeat the call that drew a warning. */
  readonly warnings: Map<Address, Set<string>>;
}

const SETTLED: Standing = { pending: false, waitsFor: [] };

/**
 * One walk over the specification. Reaching a node reads its inputs, and drift found there means that they
 * were skipped wrongly: the pass is then `reopened`, and another follows with what has been read.
 */
export class Pass implements Visitor, Planning {
  readonly run: Run;
  readonly request: PlanRequest;
  readonly state: State;
  readonly moves: Moves;
  readonly refresher: Refresher;
  readonly calls: Calls;
  readonly leases: Leases;
  readonly warnings: Map<Address, Set<string>>;

  /** Each after all that it reads. */
  readonly outcomes = new Map<Address, Outcome>();
  readonly groups = new Map<Address, Standing & { readonly survey: Survey }>();
  readonly providers = new Map<
    Address,
    { readonly setup: ProviderSetup } & Pick<Configuration, "edges" | "warnings">
  >();
  readonly files: ProjectFiles;
  reopened = false;
  readonly #inputsRead = new Set<Edge>();

  constructor(planning: Planning) {
    this.run = planning.run;
    this.request = planning.request;
    this.state = planning.state;
    this.moves = planning.moves;
    this.refresher = planning.refresher;
    this.calls = planning.calls;
    this.leases = planning.leases;
    this.warnings = planning.warnings;
    this.files = new ProjectFiles(planning.run);
  }

  /** A destroy needs of a resource only what providers read from it, and that has been supplied already. */
  shortcut(node: Node): boolean {
    return this.request.goal === "destroy" && node.mode === "managed";
  }

  surveyed(survey: Survey): void {
    this.moves.learn(survey);
  }

  provider(instance: ProviderInstance, configuration: Configuration): void {
    const { edges, warnings } = configuration;
    this.providers.set(instance.address, {
      setup: setupOf(this.run, instance, configuration),
      edges,
      warnings,
    });
  }

  group(address: Address, survey: Survey): void {
    const pendingMembers = survey.nodes
      .map((node) => this.standing(node.address))
      .filter(({ pending }) => pending);
    const waitsFor = [
      ...survey.unexpanded.flatMap((place) => this.blockers(place.edges)),
      ...pendingMembers.flatMap((member) => member.waitsFor),
    ];
    const pending = survey.unexpanded.length > 0 || pendingMembers.length > 0;
    this.groups.set(address, { survey, pending, waitsFor: [...new Set(waitsFor)] });
  }

  node(node: Node, configuration: NodeConfiguration): Promise<void> | void {
    const provider =
      node.mode === "call" || !node.provider ? undefined : this.providers.get(node.provider.address);
    const edges = provider?.edges.length
      ? [...new Set([...configuration.edges, ...provider.edges])]
      : configuration.edges;
    const visit: Visit = {
      node,
      edges,
      dependencies: this.dependenciesBehind(edges),
      record: node.mode === "managed" || node.mode === "data" ? this.moves.recordOf(node) : undefined,
      setup: provider?.setup,
      age: configuration.lifecycle.refresh ?? this.run.settings.refresh,
      secretParts: configuration.secretParts,
      warnings: remembered(this.warnings, node.address, () => new Set(configuration.warnings)),
    };
    const settle = (decision: Decision): void => {
      if (this.request.goal === "apply") checkResult(this.run, node, decision.value);
      this.outcomes.set(node.address, outcomeOf(visit, decision));
      this.run.specification.supply(node, decision.value);
    };
    const decision = this.#decide({ configuration, ...visit });
    return decision instanceof Promise ? decision.then(settle) : settle(decision);
  }

  #decide(visit: ConfiguredVisit): Decision | Promise<Decision> {
    const { node, configuration, edges } = visit;
    if (edges.every((edge) => this.standing(edge).waitsFor.length === 0))
      return node.mode === "managed" ? planResource(this, visit) : planPassive(this, visit);
    const waitsFor = edges.flatMap((edge) => this.standing(edge).waitsFor);
    const value = pendingValue(this.run, node, configuration);
    return { work: "none", skipped: true, value, waitsFor: [...new Set(waitsFor)] };
  }

  /** Several applies may each have a data source of one name, so a rollback that mixes them records none. */
  get recordsData(): boolean {
    return this.request.rollback?.isWhole !== false;
  }

  standing(edge: Edge): Standing {
    const outcome = this.outcomes.get(edge);
    if (!outcome) return this.groups.get(edge) ?? SETTLED;
    const { work, waitsFor, unopened } = outcome;
    if (waitsFor) return { pending: true, waitsFor };
    return changesObject(work) || work === "evaluate" || unopened ? { pending: true, waitsFor: [] } : SETTLED;
  }

  /** Those of `edges` that keep something unknown. */
  blockers(edges: readonly Edge[]): readonly Edge[] {
    const pending = edges.filter((edge) => this.standing(edge).pending);
    return pending.length > 0 ? pending : edges;
  }

  membersOf(edge: Edge): Outcome[] {
    const addresses = this.groups.get(edge)?.survey.nodes.map((node) => node.address) ?? [edge];
    return addresses.flatMap((address) => this.outcomes.get(address) ?? []);
  }

  /** `edges` with each node that has no record replaced by what it reads. */
  dependenciesBehind(edges: readonly Edge[]): Edge[] {
    const behind = new Set<Edge>();
    for (const edge of edges) {
      const outcome = this.outcomes.get(edge);
      if (!outcome || outcome.node.mode === "managed" || (outcome.node.mode === "data" && this.recordsData))
        behind.add(edge);
      else for (const dependency of outcome.dependencies) behind.add(dependency);
    }
    return [...behind].sort();
  }

  /** The edges of those triggers that this apply fires. */
  firedTriggers(triggers: Lifecycle["replaceTriggeredBy"]): Edge[] {
    return triggers
      .filter(({ edge, attribute }) =>
        this.#changesWithin(edge).some(
          ({ before, after }) =>
            attribute.length === 0 ||
            !equalValues(valueAt(before, attribute) ?? null, valueAt(after, attribute) ?? null),
        ),
      )
      .map(({ edge }) => edge);
  }

  /** The recorded objects within `edge` that this apply changes, in this round or an earlier one. */
  #changesWithin(edge: Edge): { before: Value; after: Value }[] {
    // Targets may cover a part of a group, which is then not walked as a whole.
    const isWalked = this.outcomes.has(edge) || this.groups.has(edge);
    const members = isWalked
      ? this.membersOf(edge)
      : [...this.outcomes.values()].filter(({ node }) => isWithin(node.address, edge));
    return members.flatMap(({ node, work, record, object, value }) => {
      if (record && changesObject(work))
        return { before: (object ?? record.object).attributes, after: value.value };
      const { before, after } = this.request.earlier?.changes.get(node.address) ?? {};
      return before && after ? { before: before.value, after: after.value } : [];
    });
  }

  /** Reads the due records that a reached resource depends on, at any distance. */
  async readInputs({ dependencies }: Visit): Promise<void> {
    if (this.request.refresh !== "age") return;
    const inputs: Outcome[] = [];
    readClosure(dependencies, (edge) => {
      if (this.#inputsRead.has(edge)) return [];
      this.#inputsRead.add(edge);
      const outcome = this.outcomes.get(edge);
      if (outcome) inputs.push(outcome);
      return outcome?.dependencies ?? this.membersOf(edge).map(({ node }) => node.address);
    });
    await settleAll(inputs.map((input) => this.#readIfDue(input)));
  }

  async #readIfDue({ node, record, skipped, setup, age, secretParts, warnings }: Outcome): Promise<void> {
    if (record?.mode !== "managed" || record.type !== node.type || !skipped) return;
    if (record.txn === this.request.earlier?.txn) return;
    if (!isDue(record, age, this.run.now()) || this.refresher.found(record)) return;
    const provider = certain(setup, `the provider of ${node.address}`);
    const subject = subjectOf(this.run, node, warnings);
    const { drifted } = await this.refresher.read(record, provider, subject, secretParts);
    if (drifted) this.reopened = true;
  }
}

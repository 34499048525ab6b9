import { isWithin, topLevel, type Address } from "../../model/address.ts";
import { mayHaveActed } from "../../model/doubt.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { Edge } from "../../model/node.ts";
import { addressHint } from "../../model/suggestion.ts";
import type { Survey } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { Fact } from "../../state/events.ts";
import type { State } from "../../state/store.ts";
import { throwAll } from "../errors.ts";
import { Walk } from "../graph/walk.ts";
import { Leases } from "../providers/leases.ts";
import type { Run } from "../run.ts";
import { sensitivityChange } from "./amendments.ts";
import { reachOutputs } from "./beyond-targets.ts";
import { Calls } from "./calls.ts";
import { expectationOf, readClosure, readersOfDoomed } from "./expectations.ts";
import { Moves } from "./moves.ts";
import { expectedFiles } from "./named-files.ts";
import { deferPastRewrites } from "./rewrites.ts";
import { plannedNodes, spreadCreateFirst } from "./nodes.ts";
import { planOutputs, type OutputOutcome } from "./outputs.ts";
import { owedReplacements } from "./owed-replacements.ts";
import { Pass, type Planning } from "./pass.ts";
import { changesObject, writesRecord, type Plan, type PlannedNode, type PlanRequest } from "./plan.ts";
import { Refresher } from "./refresher.ts";
import { planRemovals } from "./removals.ts";
import { buildReport } from "./report.ts";
import { placesHiding } from "./targets.ts";

/** Decides what an apply would do. It writes nothing: the caller records `reads`, also if planning fails. */
export class Planner {
  readonly #planning: Planning;
  #pass: Pass | undefined;

  constructor(run: Run, request: PlanRequest, state: State) {
    this.#planning = {
      run,
      request,
      state,
      moves: new Moves(state, run.specification, request),
      refresher: new Refresher(run),
      calls: new Calls(),
      leases: new Leases(run.now),
      warnings: new Map(),
    };
  }

  async plan(): Promise<Plan> {
    try {
      return await this.#plan();
    } finally {
      await this.#planning.leases.close();
    }
  }

  /** What the plan learnt of the real world. */
  reads(): Fact[] {
    const results = [...(this.#pass?.outcomes.values() ?? [])].flatMap(
      ({ record, object, causes, work, binding }): Fact[] => {
        // A result for another configuration is part of the plan, and recorded by its apply.
        if (record?.mode !== "data" || work !== "record" || !object || causes?.length) return [];
        if (sensitivityChange(markedOf(record.object), markedOf(object))?.unmasked.length) return [];
        const { address, generation, revision } = record;
        return [
          {
            type: "ObjectRecorded",
            address,
            action: "read",
            revision: revision + 1,
            generation,
            binding: { ...record, files: binding?.files },
            object,
          },
        ];
      },
    );
    return [...this.#planning.refresher.facts(), ...results];
  }

  async #plan(): Promise<Plan> {
    const { run, request, state, moves } = this.#planning;
    const destroying = request.goal === "destroy";
    const recorded = destroying ? this.#supplyRecords() : [];
    const { pass, walk } = await this.#walkToFixedPoint();
    const survey = pass.groups.get(topLevel)?.survey ?? run.specification.survey();
    if (!destroying) run.specification.checkRest();
    checkAddresses(pass, survey);

    const removals = await planRemovals(pass, walk, survey);
    const destroyed = removals.filter(({ fate }) => fate === "destroy");
    const dropped = removals.filter(({ fate }) => fate === "forget" || fate === "retain");
    const removed = [...dropped, ...destroyed].map(({ address }) => address);
    const beyond = request.targets.length > 0 ? await reachOutputs(pass, survey, removed) : undefined;
    const outputs = planOutputs(pass, survey, beyond?.outputs);
    const owed = owedReplacements(pass, survey);
    const untargeted = [...(beyond?.nodes ?? []), ...owed];
    const createFirst = spreadCreateFirst(pass);
    const nodes = plannedNodes(pass, createFirst);
    const moved = [...(destroying ? [] : moves.all)]
      .filter(([, to]) => pass.outcomes.has(to) && !pass.outcomes.get(to)?.waitsFor)
      .map(([from, to]) => ({ from, to }));
    const touched = [
      ...removed,
      ...untargeted.map(({ address }) => address),
      ...moved.flatMap(({ from, to }) => [from, to]),
    ];
    const plan = {
      report: buildReport(pass, { survey, removals, outputs, createFirst, owed }),
      nodes: [...recorded, ...untargeted, ...nodes],
      removals: destroyed.map(({ address, deposed }) => ({ address, deposed })),
      moves: moved,
      forgotten: dropped.filter(({ record }) => record).map(({ address }) => address),
      forgottenDeposed: dropped
        .filter(({ record }) => !record)
        .map(({ address, deposed }) => ({ address, deposed })),
      files: expectedFiles(pass),
      doubts: doubtsInScope(pass, survey, removed),
      assumedAbsent: request.assumeAbsent,
      redo: request.redo,
      goesBack: request.rollback?.goal,
      basis: state.seq,
      expected: [...new Set([...touched, ...reliedOn(pass, nodes, outputs)])].map((address) =>
        expectationOf(state, address),
      ),
    };
    return deferPastRewrites({ readers: [...readersOfDoomed(plan, state).keys()], ...plan }, pass);
  }

  async #walkToFixedPoint(): Promise<{ pass: Pass; walk: Walk }> {
    const { run, request } = this.#planning;
    const targeted = request.targets.length > 0;
    const places = request.goal === "destroy" ? [] : targeted ? request.targets : [topLevel];
    const deciders = new Set<Edge>();
    for (;;) {
      const pass = (this.#pass = new Pass(this.#planning));
      const walk = new Walk(run.specification, pass);
      const failures = targeted ? await this.#uncover(walk, places, deciders) : [];
      const errors = failures.length > 0 ? failures : await walk.run({ places }, run);
      // A failure in a reopened pass may come from a value that has since been found to be out of date.
      if (pass.reopened && !run.signal?.aborted) continue;
      throwAll(errors);
      return { pass, walk };
    }
  }

  /** A target in a collection exists only once what decides the collection has been planned. */
  async #uncover(walk: Walk, targets: readonly Address[], deciders: Set<Edge>): Promise<readonly unknown[]> {
    const { run, moves } = this.#planning;
    for (let before = -1; deciders.size > before;) {
      before = deciders.size;
      const errors = await walk.run({ places: [...deciders] }, run);
      if (errors.length > 0) return errors;
      moves.learn(run.specification.survey());
      for (const { edges } of placesHiding(run.specification, targets))
        for (const edge of edges) deciders.add(edge);
    }
    return [];
  }

  /** For a destroy, which plans no declared node: providers' configurations read the records. */
  #supplyRecords(): PlannedNode[] {
    const { run, moves } = this.#planning;
    const supplied = new Map<Address, PlannedNode>();
    for (let before = -1; supplied.size > before;) {
      before = supplied.size;
      const survey = run.specification.survey();
      moves.learn(survey);
      for (const node of survey.nodes.filter(({ address }) => !supplied.has(address))) {
        const record = moves.recordOf(node);
        if (record?.type !== node.type) continue;
        const value = markedOf(record.object);
        run.specification.supply(node, value);
        supplied.set(node.address, { address: node.address, work: "none", edges: [], value });
      }
      if (survey.edges.length === 0) break;
    }
    return [...supplied.values()];
  }
}

/** The recorded nodes that the plan writes, and those that its writes read, transitively. */
function reliedOn(pass: Pass, nodes: readonly PlannedNode[], outputs: readonly OutputOutcome[]): Address[] {
  const start = [
    ...nodes.filter(writesRecord).map(({ address }) => address),
    ...outputs.flatMap(({ change, edges }) => (change.action === "no-op" ? [] : edges)),
  ];
  const closure = readClosure(
    start,
    (edge) => pass.outcomes.get(edge)?.edges ?? pass.membersOf(edge).map(({ node }) => node.address),
  );
  return [...closure].filter((address) => {
    // A rollback of a part reads the rest from its records.
    const mode =
      pass.outcomes.get(address)?.node.mode ??
      (pass.request.rollback && pass.state.records.get(address)?.mode);
    return mode === "managed" || (mode === "data" && pass.recordsData);
  });
}

function doubtsInScope(
  { request, state, moves, outcomes }: Pass,
  survey: Survey,
  removed: readonly Address[],
): Plan["doubts"] {
  if (request.goal === "refresh") return [];
  const isTargeted = (address: Address): boolean =>
    request.targets.length === 0 || request.targets.some((target) => isWithin(address, target));
  return [...state.doubts.values()].flat().flatMap((doubt) => {
    if (doubt.call !== "create" || !mayHaveActed(doubt)) return [];
    const successor = moves.successorOf(doubt.address, survey.nodes);
    const outcome = outcomes.get(successor);
    // Going back must work in an incident, so only a doubt about what it changes stands in its way.
    const isCovered = request.rollback
      ? changesObject(outcome?.work ?? "none") ||
        request.assumeAbsent?.some((group) => isWithin(doubt.address, group))
      : outcome !== undefined || [doubt.address, successor].some(isTargeted);
    const isInScope = isCovered || removed.includes(doubt.address);
    // A destroy makes no moves.
    return isInScope ? { doubt, declared: request.goal === "destroy" ? doubt.address : successor } : [];
  });
}

/** A mistyped `--target` or `--replace` must not pass for a plan with nothing to do. */
function checkAddresses({ request, state }: Pass, survey: Survey): void {
  if (request.earlier) return;
  const check = (subject: string, address: Address, known: () => Address[], what: string): void => {
    if (known().some((each) => isWithin(each, address))) return;
    if (
      survey.unexpanded.some((place) => isWithin(address, place.address) || isWithin(place.address, address))
    )
      return;
    throw new PravoError("failure", `${subject} matches no ${what}`, {
      hint:
        addressHint(address, known()) ??
        'An address is a CUE path; "pravo state list" shows the recorded ones.',
    });
  };
  const declared = (): Address[] => survey.nodes.map(({ address }) => address);
  const managed = (): Address[] =>
    survey.nodes.filter(({ mode }) => mode === "managed").map(({ address }) => address);
  if (request.importing) {
    const { address } = request.importing;
    return check(address, address, declared, "declared resource");
  }
  for (const target of request.targets) {
    check(
      `--target ${target}`,
      target,
      () => [...declared(), ...state.records.keys(), ...state.deposed.keys(), ...state.doubts.keys()],
      "node or record",
    );
  }
  for (const address of request.replace) check(`--replace ${address}`, address, managed, "declared resource");
}

import { topLevel, unqualified, type Address } from "../../model/address.ts";
import type { Change, PlanReport, PlanStats, PlanSummary } from "../../model/change.ts";
import { BUILTIN_SOURCE } from "../../model/builtin.ts";
import type { ProviderMode } from "../../model/node.ts";
import { unlessEmpty } from "../../model/json.ts";
import type { Survey } from "../../spec/specification.ts";
import type { State } from "../../state/store.ts";
import { Readers } from "../graph/readers.ts";
import { markNewlySensitive } from "../newly-sensitive.ts";
import { providerOf } from "../run.ts";
import { outputSensitivityNotes } from "./amendments.ts";
import { describeNode, describeRemoval } from "./changes.ts";
import { differencesOf, goingBackWarnings } from "./going-back.ts";
import { idleFileWarnings } from "./named-files.ts";
import type { Outcome } from "./outcome.ts";
import type { OutputOutcome } from "./outputs.ts";
import type { Pass } from "./pass.ts";
import { isDue } from "./reach.ts";
import { recordedReaders, type RemovalOutcome } from "./removals.ts";
import { placesHiding } from "./targets.ts";

const TARGETED = "this plan covers only its targets and what they need; other changes may be pending";

export interface Findings {
  readonly survey: Survey;
  readonly removals: readonly RemovalOutcome[];
  readonly outputs: readonly OutputOutcome[];
  readonly createFirst: ReadonlyMap<Address, Address>;
  /** The resources outside the targets whose replacement is triggered. */
  readonly owed: readonly { readonly address: Address }[];
}

/** The labels of a run, which the planner does not know, are added when the plan is recorded. */
export function buildReport(pass: Pass, findings: Findings): PlanReport {
  const { run, request } = pass;
  const { survey, removals, outputs, createFirst } = findings;
  let index: Readers | undefined;
  const readers = (): Readers => (index ??= readersIn(pass, outputs));
  const declared = survey.nodes
    .map((node) => pass.outcomes.get(node.address))
    .filter((each) => each !== undefined);
  const changes = [
    ...declared
      .filter(isServed)
      .filter(({ waitsFor, node }) => !waitsFor && (request.goal !== "destroy" || node.mode !== "data"))
      .map((outcome) =>
        describeNode(pass, outcome, { readers, createFirst: createFirst.get(outcome.node.address) }),
      ),
    ...removals
      .filter(({ fate, binding }) => fate !== "defer" && fate !== "keep" && binding.mode === "managed")
      .map((removal) => describeRemoval(pass, removal)),
  ];
  const providers = survey.providers.filter(({ source }) => source !== BUILTIN_SOURCE);
  const report: PlanReport = {
    created: new Date(run.now()).toISOString(),
    command: "",
    goal: request.goal,
    refresh: request.refresh,
    targets: request.targets.length > 0 ? request.targets : request.rollback?.scope,
    changes,
    outputs: outputs.map(({ change }) => change),
    deferred: request.goal === "apply" ? deferredPlaces(pass, declared, removals) : [],
    differences: unlessEmpty(differencesOf(pass, survey, removals)),
    summary: summarize(pass.state, changes),
    stats: count(pass, findings, changes),
    hints: request.rollback ? [] : renameHints(declared, removals),
    warnings: [
      ...(request.goal === "apply" ? run.specification.slips() : []),
      ...[...pass.providers.values()].flatMap(({ warnings }) => warnings),
      ...goingBackWarnings(pass),
      ...idleFileWarnings(pass, declared),
      ...outputs.flatMap(({ change }) => outputSensitivityNotes(change)),
      ...(request.targets.length > 0 ? [TARGETED] : []),
      ...findings.owed.map(
        ({ address }) =>
          `this plan triggers the replacement of ${address}, so it is tainted for a later apply`,
      ),
    ],
    providers: new Map(providers.map((instance) => [instance.localName, providerOf(run, instance).version])),
    policies: request.policies,
  };
  return markNewlySensitive(report, pass.state, () => run.specification.secretInputs());
}

function readersIn(pass: Pass, outputs: Findings["outputs"]): Readers {
  const readers = new Readers();
  for (const { node, dependencies } of pass.outcomes.values())
    readers.add(unqualified(node.address), dependencies);
  for (const { change, edges } of outputs) readers.add(change.name, pass.dependenciesBehind(edges));
  return readers;
}

function isServed(outcome: Outcome): outcome is Outcome & { node: { mode: ProviderMode } } {
  return outcome.node.provider !== undefined;
}

function deferredPlaces(
  pass: Pass,
  declared: readonly Outcome[],
  removals: readonly RemovalOutcome[],
): PlanReport["deferred"] {
  const surveys = pass.groups.has(topLevel) ? [pass.groups.get(topLevel)] : [...pass.groups.values()];
  const unexpanded = new Map(
    [
      ...surveys.flatMap((group) => group?.survey.unexpanded ?? []),
      ...placesHiding(pass.run.specification, pass.request.targets),
    ].map(({ address, edges }) => [address, pass.blockers(edges)]),
  );
  return [
    ...[...unexpanded].map(([address, waitsFor]) => ({ address, waitsFor })),
    ...declared.flatMap(({ node: { address }, waitsFor }) => (waitsFor ? { address, waitsFor } : [])),
    ...removals.flatMap(({ address, waitsFor }) => (waitsFor ? { address, waitsFor } : [])),
  ].map(({ address, waitsFor }) => ({ address: unqualified(address), waitsFor: waitsFor.map(unqualified) }));
}

export function summarize(state: State, changes: readonly Change[]): PlanSummary {
  const acting = changes.filter(({ action }) => action !== "no-op");
  const having = (...actions: Change["action"][]): Change[] =>
    acting.filter(({ action }) => actions.includes(action));
  const changed = having("create", "update", "replace", "delete").map(
    (change) => change.movedFrom ?? change.address,
  );
  const forgottenOld = having("replace").filter(({ forgetsOld }) => forgetsOld).length;
  return {
    add: having("create", "replace").length,
    change: having("update").length,
    destroy: having("delete", "replace").length - forgottenOld,
    forget: having("forget").length + forgottenOld || undefined,
    read: having("read").length,
    blastRadius: changed.length > 0 ? recordedReaders(state).closure(changed).length : 0,
  };
}

function count(pass: Pass, { survey, removals }: Findings, changes: readonly Change[]): PlanStats {
  const { run, request, state, refresher } = pass;
  const destroying = request.goal === "destroy";
  const tally = (test: (change: Change) => unknown): number => changes.filter(test).length;
  const recordedModes = new Set(pass.recordsData ? ["managed", "data"] : ["managed"]);
  const planned = [...pass.outcomes.values()].filter(
    ({ node, waitsFor }) => recordedModes.has(node.mode) && !waitsFor,
  );
  const ages = new Map(planned.map(({ record, age }) => [record, age]));
  const dropped = new Set(removals.flatMap(({ record }) => (record?.mode === "data" ? record : [])));
  const records = [...state.records.values()].filter((record) => !dropped.has(record));
  const unread = records.filter((record) => !refresher.found(record));
  const due = unread.filter((record) => isDue(record, ages.get(record) ?? run.settings.refresh, run.now()));
  const accounted = request.refresh !== "false";
  return {
    total: destroying
      ? state.records.size
      : survey.nodes.filter(({ mode }) => recordedModes.has(mode)).length,
    reached: destroying ? 0 : planned.filter(({ skipped }) => !skipped).length,
    skipped: request.goal === "apply" ? planned.filter(({ skipped }) => skipped).length : 0,
    removed: destroying
      ? 0
      : removals.filter(({ record, fate }) => record && fate !== "defer" && fate !== "keep").length,
    refreshed: records.length - unread.length,
    fresh: accounted ? unread.length - due.length : 0,
    notRead: accounted ? due.length : 0,
    drifted: records.filter((record) => refresher.found(record)?.drifted).length,
    opened: tally(({ action, deferred }) => action === "open" && !deferred),
    called: tally(({ action, deferred }) => action === "call" && !deferred),
    imported: tally(({ importId }) => importId !== undefined),
    moved: tally(({ movedFrom }) => movedFrom),
  };
}

function renameHints(declared: readonly Outcome[], removals: readonly RemovalOutcome[]): string[] {
  if (removals.length === 0) return [];
  const candidates = new Map<string, Address[]>();
  for (const { record, fate } of removals) {
    if (fate !== "destroy" || record?.configHash === undefined) continue;
    const likeness = `${record.type} ${record.configHash}`;
    candidates
      .set(likeness, candidates.get(likeness) ?? [])
      .get(likeness)
      ?.push(record.address);
  }
  return declared.flatMap(({ node: { address, type }, work, binding }) => {
    const old = work === "create" ? candidates.get(`${type} ${binding?.configHash}`)?.pop() : undefined;
    if (old === undefined) return [];
    const advice = `to keep the existing object, add $from: ${JSON.stringify(old)} to ${address}`;
    return `${address} looks like ${old} under a new address; ${advice}`;
  });
}

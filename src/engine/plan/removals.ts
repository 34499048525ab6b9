import { isWithin, type Address } from "../../model/address.ts";
import { PravoError } from "../../model/diagnostic.ts";
import type { Lifecycle, Survey } from "../../spec/specification.ts";
import type { Binding, ResourceRecord, StoredObject } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { settleAll, throwAll } from "../errors.ts";
import { Readers } from "../graph/readers.ts";
import type { Walk } from "../graph/walk.ts";
import { proposeDestroy } from "../providers/proposal.ts";
import { instanceOf, mayServe, recordedSetup } from "../providers/setup.ts";
import { subjectOf } from "../run.ts";
import { stillRead } from "./going-back.ts";
import { Moves } from "./moves.ts";
import type { Pass } from "./pass.ts";
import type { Removal } from "./plan.ts";
import { isDue, shouldRead } from "./reach.ts";
import { protectionError } from "./resource.ts";

interface Candidate extends Removal {
  readonly binding: Binding;
  readonly object: StoredObject;
  /** Absent for a deposed object. */
  readonly record?: ResourceRecord;
}

export interface RemovalOutcome extends Candidate {
  /** `forget` where there is no object to destroy, and `retain` where it must not be destroyed. */
  readonly fate: "destroy" | "forget" | "retain" | "defer" | "keep";
  /** For `keep`, which only a rollback has: the object that stays and is built on this one. */
  readonly reader?: Address;
  readonly waitsFor?: readonly Address[];
  readonly warnings: ReadonlySet<string>;
}

export function recordedReaders({ records }: State): Readers {
  const readers = new Readers();
  for (const record of records.values()) readers.add(record.address, record.dependencies);
  return readers;
}

/** Plans the end of every record and deposed object that nothing declares, dependents first. */
export async function planRemovals(pass: Pass, walk: Walk, survey: Survey): Promise<RemovalOutcome[]> {
  const { run, request, state } = pass;
  if (request.goal === "refresh") return [];
  const doomed = doomedRecords(pass, survey);
  const readers = request.rollback
    ? stillRead(
        pass,
        doomed.filter((record) => !isForgotten(pass, record)),
      )
    : undefined;
  const kept: RemovalOutcome[] = [];
  const candidates: Candidate[] = [];
  for (const record of doomed) {
    const { address, object } = record;
    const reader = isForgotten(pass, record) || record.mode === "data" ? undefined : readers?.get(address);
    const waitsFor =
      reader === undefined ? undefined : pass.outcomes.get(pass.moves.destination(reader))?.waitsFor;
    const deposed = pass.outcomes.get(address)?.reinstates?.deposeAs;
    if (deposed !== undefined) candidates.push({ address, deposed, binding: record, object });
    else if (reader === undefined || pass.outcomes.has(address))
      candidates.push({ address, binding: record, object, record });
    else
      kept.push({
        address,
        binding: record,
        object,
        record,
        fate: waitsFor ? "defer" : "keep",
        reader,
        waitsFor,
        warnings: new Set(),
      });
  }
  candidates.push(...deposedObjects(pass));
  throwAll(
    candidates
      .filter((each) => !isRetained(pass, each) && isProtected(pass, each))
      .map(({ address }) => protectionError(address, "destroy")),
  );

  const managed = candidates
    .filter(({ binding }) => binding.mode === "managed")
    .filter((each) => !isRetained(pass, each));
  const providers = new Set(
    managed.flatMap(({ binding }) => instanceOf(binding, survey.providers, state) ?? []),
  );
  throwAll(await walk.run({ providers: [...providers] }, run));
  return [...(await settleAll(candidates.map((candidate) => planRemoval(pass, candidate, survey)))), ...kept];
}

function doomedRecords(pass: Pass, survey: Survey): ResourceRecord[] {
  const { request, state } = pass;
  const undeclared = request.goal === "destroy" ? () => true : undeclaredTest(pass, survey);
  const doomed = [...state.records.values()]
    .filter((record) => isTargeted(pass, record.address) && undeclared(record))
    .map((record) => record.address);
  if (doomed.length === 0) return [];
  // What reads a doomed record must not outlive it, also where only the latter is a target.
  return recordedReaders(state)
    .closure(doomed.sort())
    .flatMap((address) => state.records.get(address) ?? [])
    .filter(undeclared);
}

function undeclaredTest(pass: Pass, survey: Survey): (record: ResourceRecord) => boolean {
  const { run, request, state } = pass;
  // A targeted walk has not met every node, and one that it has not met may still claim a record.
  const moves = request.targets.length > 0 ? new Moves(state, run.specification, request) : pass.moves;
  moves.learn(survey);
  const taken = new Set(survey.nodes.map((node) => moves.recordOf(node)));
  const mayYetBeDeclared = (address: Address): boolean =>
    !run.specification.node(address) &&
    survey.unexpanded.some(
      (place) =>
        isWithin(address, place.address) || place.formerNames.some((name) => address.startsWith(name)),
    );
  return (record) => {
    if (taken.has(record) || request.rollback?.fateOf(record) === "keep") return false;
    // An object that was adopted again may yet be left, or wait for a later round.
    const successor = request.rollback && pass.outcomes.get(record.address);
    if (successor?.left || successor?.waitsFor) return false;
    const intended = run.specification.node(record.address) ? undefined : moves.intendedFor(record.address);
    if (mayYetBeDeclared(intended ?? record.address)) return false;
    if (intended === undefined || record.mode === "data") return true;
    throw new PravoError(
      "failure",
      `cannot move ${record.address} to ${intended}: ${intended} is not declared`,
      {
        hint: `Declare ${intended} and apply the move. To destroy it, remove it in a later change.`,
      },
    );
  };
}

function deposedObjects(pass: Pass): Candidate[] {
  return [...pass.state.deposed].flatMap(([recorded, objects]) => {
    const address = pass.request.goal === "destroy" ? recorded : pass.moves.destination(recorded);
    // Its readers move to the replacement first, so it waits as long as the replacement does.
    if (!isTargeted(pass, address) || pass.outcomes.get(address)?.waitsFor) return [];
    const isDoomed = (key: string): boolean => pass.request.rollback?.destroysDeposed(recorded, key) ?? true;
    return objects
      .filter(({ key }) => isDoomed(key))
      .map(({ key, binding, object }) => ({ address, deposed: key, binding, object }));
  });
}

/** A destroy makes no moves, so a record may still be at the former address of its target. */
function isTargeted({ request: { targets }, moves }: Pass, address: Address): boolean {
  const covers = (target: Address): boolean =>
    isWithin(address, target) || isWithin(moves.destination(address), target);
  return targets.length === 0 || targets.some(covers);
}

function isProtected(pass: Pass, { address, record }: Candidate): boolean {
  return (
    record?.mode === "managed" &&
    (record.protected || writtenLifecycle(pass, address)?.preventDestroy === true)
  );
}

/** A rollback gives up what was imported since. */
function isForgotten({ request }: Pass, record: ResourceRecord | undefined): boolean {
  return (
    record?.mode === "managed" && (record.retained === true || request.rollback?.fateOf(record) === "forget")
  );
}

function isRetained(pass: Pass, { address, binding, record }: Candidate): boolean {
  if (isForgotten(pass, record)) return true;
  return (
    binding.mode === "managed" &&
    (binding.retained === true || writtenLifecycle(pass, address)?.destroy === false)
  );
}

/** In a destroy, what is written counts too, though no apply has recorded it. */
function writtenLifecycle(
  { run: { specification }, request, moves }: Pass,
  address: Address,
): Lifecycle | undefined {
  const node = request.goal === "destroy" ? specification.node(moves.destination(address)) : undefined;
  try {
    return node && specification.configuration(node).lifecycle;
  } catch (error) {
    // A destroy needs no body, so one that lacks a tag must not stand in its way.
    if (error instanceof PravoError) return undefined;
    throw error;
  }
}

async function planRemoval(pass: Pass, candidate: Candidate, survey: Survey): Promise<RemovalOutcome> {
  const { run, request, state, refresher } = pass;
  const { address, binding, record } = candidate;
  const warnings = new Set<string>();
  if (binding.mode === "data") return { ...candidate, fate: "forget", warnings };
  if (isRetained(pass, candidate)) return { ...candidate, fate: "retain", warnings };

  const instance = instanceOf(binding, survey.providers, state);
  const declared = instance && pass.providers.get(instance.address);
  if (declared && declared.setup.digest === undefined && request.goal === "apply") {
    return { ...candidate, fate: "defer", waitsFor: pass.blockers(declared.edges), warnings };
  }
  const usable = declared && mayServe(declared.setup, binding, state);
  const setup = usable ? declared.setup : recordedSetup(binding, address, state, run.hash);
  if (!usable && setup.record.address !== "") {
    warnings.add(
      `its provider ${setup.key} is not in the specification; the configuration last recorded for it is used`,
    );
  }
  if (!record) return { ...candidate, fate: "destroy", warnings };

  const subject = subjectOf(run, record, warnings);
  const due = isDue(record, run.settings.refresh, run.now());
  const suspect = state.doubts.has(address) || record.providerConfig !== setup.digest;
  if (
    request.reads?.has(address) ||
    shouldRead(record, { mode: request.refresh, due, involved: true, suspect })
  )
    await refresher.read(record, setup, subject);
  const object = await refresher.current(record, setup, subject);
  if (!object) return { ...candidate, fate: "forget", warnings };
  await refresher.limit(async () => proposeDestroy(await run.pool.configured(setup), subject, object));
  return { ...candidate, object, fate: "destroy", warnings };
}

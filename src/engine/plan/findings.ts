// Compares each record that reads have changed with what pravo last left there, and judges whether that is drift.
import type { Address } from "../../model/address.ts";
import { hasChanges, touchesObject, type Change } from "../../model/change.ts";
import { differences, isBlank, realDifferences } from "../../model/difference.ts";
import type { ChangedAttribute, Finding } from "../../model/drift.ts";
import { remembered } from "../../model/memo.ts";
import { startsWith, type MarkedValue, type Path } from "../../model/path.ts";
import { equalValues, type ObjectValue } from "../../model/value.ts";
import { markedOf } from "../../state/codec.ts";
import type { DriftTrail, History, ObjectVersion } from "../../state/history.ts";
import type { ResourceRecord, StoredObject } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { withoutComputedOnly } from "../lifecycle/nested.ts";
import type { Run } from "../run.ts";
import { consumersOf } from "./consumers.ts";
import type { Plan } from "./plan.ts";
import { isMarked, REASONS } from "./reach.ts";
import { recordedReaders } from "./removals.ts";

/** Call it once the plan's reads are recorded. One that met a running apply was dropped, and is no finding. */
export async function findingsOf(plan: Plan, run: Run, history: History): Promise<Finding[]> {
  const suspects = plan.report.changes.filter(({ drift, marked }) => drift ?? marked);
  if (suspects.length === 0) return [];
  const state = await history.stateAt();
  const marked = suspects.flatMap((change) => {
    const record = state.records.get(change.movedFrom ?? change.address);
    return record?.type === change.type && isMarked(record) ? { change, record } : [];
  });
  const trails = await history.driftTrails(marked.map(({ record }) => record.address));
  const touched = await touchedByOwnApply(trails, state, history);
  const nodes = new Map(plan.nodes.map((node) => [node.address, node]));

  return marked.flatMap(({ change, record }): Finding | [] => {
    const { address, type, action } = change;
    const reasons = change.reasons.filter((reason) => reason !== REASONS.unrefreshed);
    const common = {
      address,
      type,
      action,
      reasons,
      gone: record.gone === true,
      attributes: [],
      readers: [],
    };
    const { settled, found } = trails.get(record.address) ?? {};
    if (record.gone || !settled) return { ...common, isDrift: common.gone || touchesObject(action) };

    const planned = nodes.get(address);
    // Under another configuration, the action is the edit's doing.
    const isUndone =
      touchesObject(action) &&
      settled.configHash !== undefined &&
      planned?.binding?.configHash === settled.configHash;
    const attributes = changedAttributes(run, address, record, {
      settled: settled.object.attributes,
      own: touched.has(record.address) ? found?.object.attributes : undefined,
      isUndone,
    });
    const isDrift = isUndone || attributes.some(({ kind }) => kind === "settable");
    if (!isDrift && attributes.length === 0) return [];

    const node = isDrift || touchesObject(action) ? undefined : run.specification.node(address);
    const after = planned?.value ?? markedOf(record.object);
    const readers =
      node && hasChanges(plan.report)
        ? consumersOf([{ node, before: { ...after, value: settled.object.attributes }, after }], plan, run)
        : [];
    const versions = [withMarksOf(change, settled.object), withMarksOf(change, record.object)] as const;
    return { ...common, isDrift: isDrift || readers.length > 0, versions, attributes, readers };
  });
}

interface Background {
  readonly settled: ObjectValue;
  /** The object as it was first read after an apply that may have changed it through another resource. */
  readonly own: ObjectValue | undefined;
  /** An apply would act on the difference. */
  readonly isUndone: boolean;
}

function changedAttributes(
  run: Run,
  address: Address,
  { provider, type, object }: ResourceRecord,
  { settled, own, isUndone }: Background,
): ChangedAttribute[] {
  const now = object.attributes;
  const block = run.providers.get(provider)?.schema.resources.get(type)?.block;
  const settableOf = (value: ObjectValue): ObjectValue => (block ? withoutComputedOnly(block, value) : value);
  const sides = [settableOf(settled), settableOf(now)] as const;
  // Where an apply would act on a mere change of form, that has to be shown.
  const compare = isUndone && realDifferences(...sides).length === 0 ? differences : realDifferences;
  const settable = compare(...sides);
  const node = own && run.specification.node(address);
  const isOwn = ([name]: Path): boolean =>
    node !== undefined &&
    isBlank(run.specification.configuration(node).value.get(String(name)) ?? null) &&
    equalValues(own?.get(String(name)) ?? null, now.get(String(name)) ?? null);
  return compare(settled, now).map((path) => {
    const isSettable = settable.some((each) => startsWith(path, each) || startsWith(each, path));
    return { path, kind: isSettable ? (isOwn(path) ? "own" : "settable") : "computed" };
  });
}

/**
 * A resource such as a firewall's rule is an attribute of the one that it reads. These are the records that had such
 * a reader, of another type and the same provider, applied between their last read and the one that differed.
 */
async function touchedByOwnApply(
  trails: ReadonlyMap<Address, DriftTrail>,
  present: State,
  history: History,
): Promise<Set<Address>> {
  const readers = recordedReaders(present);
  const partsOf = (whole: Address): Address[] => {
    const { provider, type } = present.records.get(whole) ?? {};
    return readers.of(whole).filter((address) => {
      const reader = present.records.get(address);
      return reader?.mode === "managed" && reader.provider === provider && reader.type !== type;
    });
  };
  const candidates = [...trails].flatMap(([address, { found }]): [Address, ObjectVersion][] =>
    found && partsOf(address).length > 0 ? [[address, found]] : [],
  );
  const touched = new Set<Address>();
  const statesBefore = new Map<string, Promise<State>>();
  for (const [address, found] of candidates.sort(([, a], [, b]) => a.seq - b.seq)) {
    const { records } = await remembered(statesBefore, found.txn, () => history.stateAt(found.seq - 1));
    const readAt = records.get(found.address)?.refreshedAt ?? "";
    if (partsOf(address).some((part) => (records.get(part)?.appliedAt ?? "") > readAt)) touched.add(address);
  }
  return touched;
}

/** The plan knows of secrets that no apply has recorded yet. */
function withMarksOf({ before, after, drift }: Change, object: StoredObject): MarkedValue {
  const versions = [object, before, after, drift?.before, drift?.after];
  return { value: object.attributes, sensitive: versions.flatMap((version) => version?.sensitive ?? []) };
}

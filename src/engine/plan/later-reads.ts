// Carries a plan over the reads that other runs have recorded since it was made, where they alter nothing in it.
import type { Address } from "../../model/address.ts";
import { realDifferences } from "../../model/difference.ts";
import { formatPath, valueAt, type Path } from "../../model/path.ts";
import {
  equalValues,
  isKnown,
  isList,
  isObject,
  mapMembers,
  unwrap,
  DynamicValue,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import type { Node } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import type { History, ObjectVersion } from "../../state/history.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { sameBinding } from "../binding.ts";
import { carrySensitive } from "../lifecycle/attributes.ts";
import { ignoreChanges } from "../lifecycle/ignore-changes.ts";
import { attributesAlong, withoutComputedOnly } from "../lifecycle/nested.ts";
import { proposeObject } from "../lifecycle/propose.ts";
import { blockOf, type Run } from "../run.ts";
import { consumersOf, type Revaluation } from "./consumers.ts";
import type { Plan, PlannedNode } from "./plan.ts";

/** A record that only reads have changed. */
export interface LaterRead {
  readonly expected: ObjectVersion;
  readonly record: ResourceRecord;
}

export type LaterReads = ReadonlyMap<Address, LaterRead>;

export async function laterReads(
  plan: Plan,
  { records }: State,
  history: Pick<History, "beforeReads">,
): Promise<LaterReads> {
  const reads = new Map<Address, LaterRead>();
  for (const { address, revision, generation } of plan.expected) {
    const record = records.get(address);
    if (!record || record.generation !== generation || record.revision <= revision) continue;
    const expected = await history.beforeReads(address, revision);
    // A data source's result for another configuration comes from an apply.
    if (expected && (record.mode === "managed" || record.configHash === expected.configHash))
      reads.set(address, { expected, record });
  }
  return reads;
}

/**
 * The plan as it is to be applied from the newer records, and why it cannot be. `run` must have the values that the
 * plan was made with, and is left with the newer ones.
 */
export function followReads(plan: Plan, reads: LaterReads, run: Run): { plan: Plan; stale: string[] } {
  if (reads.size === 0) return { plan, stale: [] };
  const destinations = new Map(plan.moves.map(({ from, to }) => [from, to]));
  const nodes = new Map(plan.nodes.map((planned) => [planned.address, planned]));
  const removed = new Set(
    plan.removals.flatMap(({ address, deposed }) => (deposed === undefined ? address : [])),
  );
  const revaluations: Revaluation[] = [];
  const stale: string[] = [];
  for (const [recorded, read] of reads) {
    const address = destinations.get(recorded) ?? recorded;
    const [planned, node] = [nodes.get(address), run.specification.node(address)];
    // A declared node of another type only takes the record's place.
    const isItsOwn = planned && node?.type === read.record.type && node.mode === read.record.mode;
    const objection =
      objectionTo(read, isItsOwn || planned?.retyped ? planned : undefined, removed.has(recorded)) ??
      (isItsOwn ? overruled(read, planned, { node, run, goal: plan.report.goal }) : undefined);
    if (objection !== undefined) stale.push(`${recorded} changed in state (a read found ${objection})`);
    else if (isItsOwn && restsOn(planned, read.record)) {
      const followed = fromRecord(planned, read, plan.report.goal);
      nodes.set(address, followed);
      const after = followed.value ?? markedOf(read.record.object);
      revaluations.push({ node, before: planned.value ?? markedOf(read.expected.object), after });
    }
  }
  if (stale.length > 0) return { plan, stale };
  return {
    plan: { ...plan, nodes: [...nodes.values()] },
    stale: consumersOf(revaluations, plan, run).map(
      (address) => `${address} uses a value that a read has since found changed`,
    ),
  };
}

/** What the read found, if the plan was made for another object or for none. */
function objectionTo(
  { expected, record }: LaterRead,
  planned: PlannedNode | undefined,
  isRemoved: boolean,
): string | undefined {
  if (record.mode === "data") return undefined;
  const wasGone = planned?.work === "create" || (expected.gone && !planned?.object);
  if (wasGone !== (record.gone === true)) return wasGone ? "that it exists again" : "that it is gone";
  if (wasGone) return undefined;
  const { attributes, schemaVersion } = planned?.object ?? expected.object;
  const isOther =
    (isRemoved || planned?.work === "replace") &&
    !equalValues(attributes.get("id") ?? null, record.object.attributes.get("id") ?? null);
  if (isOther || planned?.imported || planned?.retyped) return "another object";
  return planned?.object && schemaVersion !== record.object.schemaVersion
    ? "another schema version"
    : undefined;
}

/** The attributes that the read found changed and that the step would set, back or otherwise, unapproved. */
function overruled(
  { expected, record }: LaterRead,
  planned: PlannedNode,
  { node, run, goal }: { readonly node: Node; readonly run: Run; readonly goal: Plan["report"]["goal"] },
): string | undefined {
  const { work, binding, value } = planned;
  if (node.mode !== "managed" || !binding || work === "create" || isLeftMarked(planned, record, goal))
    return undefined;
  const block = blockOf(run, node);
  const [old, fresh] = [(planned.object ?? expected.object).attributes, record.object.attributes];
  const settable = realDifferences(withoutComputedOnly(block, old), withoutComputedOnly(block, fresh));
  // A refresh accepts what was shown, and no more.
  if (goal === "refresh") return changesTo(settable);

  const { value: configuration } = run.specification.configuration(node);
  const proposals = [old, fresh].map((prior) => ({
    prior,
    proposed: proposeObject(block, prior, ignoreChanges(block, prior, configuration, binding.ignoreChanges)),
  }));
  const isConfigured = (path: Path): boolean =>
    proposals.some(({ prior, proposed }) => !isSameAt(prior, proposed, path)) ||
    // A provider derives such an attribute from the others, as Kubernetes does a manifest's `object`.
    attributesAlong(block, path).some(({ type, computed }) => computed && type.kind === "dynamic");
  const outcome = work === "update" && value ? carried(value.value, old, fresh) : fresh;
  const isOverwritten = (path: Path): boolean =>
    isKnown(valueAt(outcome, path) ?? null) && !isSameAt(outcome, fresh, path);
  return changesTo([...settable.filter(isConfigured), ...realDifferences(old, fresh).filter(isOverwritten)]);
}

/** Only top-level names, since the keys of a secret are secret. */
function changesTo(paths: readonly Path[]): string | undefined {
  const names = new Set(paths.map((path) => formatPath(path.slice(0, 1))));
  return names.size > 0 ? `a change to ${[...names].join(", ")}` : undefined;
}

function isSameAt(left: Value, right: Value, path: Path): boolean {
  return equalValues(valueAt(left, path) ?? null, valueAt(right, path) ?? null);
}

/** A step that would only clear the mark of drift is dropped, so that the next plan looks at what was found. */
function isLeftMarked(
  { work, binding, remarked }: PlannedNode,
  record: ResourceRecord,
  goal: Plan["report"]["goal"],
): boolean {
  if (work !== "record" || !binding) return work === "none";
  return goal === "apply" && !remarked && sameBinding({ ...record, configHash: binding.configHash }, binding);
}

/** False for a node that the apply creates or reads, and for a result that the plan has for a new configuration. */
function restsOn({ work, binding }: PlannedNode, record: ResourceRecord): boolean {
  if (record.mode === "managed") return work !== "create";
  return work === "none" || (work === "record" && binding?.configHash === record.configHash);
}

function fromRecord(
  planned: PlannedNode,
  { expected, record }: LaterRead,
  goal: Plan["report"]["goal"],
): PlannedNode {
  const { address, work, edges, triggered, value = markedOf(expected.object) } = planned;
  const { object } = record;
  if (work === "replace") return { ...planned, object };
  const old = (planned.object ?? expected.object).attributes;
  const merged = work === "update" ? carriedFields(value.value, old, object.attributes) : object.attributes;
  const newer = {
    value: merged,
    sensitive: carrySensitive([...value.sensitive, ...object.sensitive], merged),
  };
  return isLeftMarked(planned, record, goal)
    ? { address, work: "none", edges, triggered, value: newer }
    : { ...planned, object, value: newer };
}

/** `approved`, with what changed from `old` to `fresh` wherever it had left `old` as it was. */
function carried(approved: Value, old: Value, fresh: Value): Value {
  if (equalValues(old, fresh)) return approved;
  if (equalValues(approved, old)) return fresh;
  if (approved instanceof DynamicValue)
    return new DynamicValue(approved.type, carried(approved.value, old, fresh));
  const [before, after] = [unwrap(old), unwrap(fresh)] as const;
  if (isObject(approved) && isObject(before) && isObject(after))
    return carriedFields(approved, before, after);
  if (!isList(approved) || !isList(before) || !isList(after) || before.length !== after.length)
    return approved;
  return mapMembers(approved, (element, index) =>
    carried(element, valueAt(before, [index]) ?? null, valueAt(after, [index]) ?? null),
  );
}

function carriedFields(approved: ObjectValue, old: ObjectValue, fresh: ObjectValue): ObjectValue {
  const fields = new Map<string, Value>([...fresh].filter(([key]) => !old.has(key)));
  for (const [key, member] of approved) {
    const [before, after] = [old.get(key), fresh.get(key)] as const;
    if (before === undefined) fields.set(key, member);
    else if (after !== undefined) fields.set(key, carried(member, before, after));
    else if (!equalValues(member, before)) fields.set(key, member);
  }
  return fields;
}

import type { Address } from "../model/address.ts";
import {
  hasChanges,
  type Change,
  type OutputChange,
  type PlanReport,
  type PlanStats,
} from "../model/change.ts";
import { unlessEmpty } from "../model/json.ts";
import type { MarkedValue } from "../model/path.ts";
import { byText } from "../model/text.ts";
import { equalValues } from "../model/value.ts";
import type { Batch } from "./batch.ts";
import { decodeMarked, encodeMarked, markedOf, type EncodedMarked } from "./codec.ts";
import { PURGED_VALUE } from "./evolve.ts";
import type { Header } from "./format.ts";
import type { Tables } from "./projection.ts";
import type { TransactionId } from "./record.ts";

// A plan is stored as an outline, and one payload for each node or output whose values the state does not
// hold already. So a plan that changes nothing is small, and a purge leaves the outline standing.

/** What a change says that holds values, or may quote them or their digests. */
export interface ChangeDetail extends Partial<
  Pick<Change, "reasons" | "warnings" | "importId" | "amendments" | "changedFiles">
> {
  readonly before?: EncodedMarked;
  readonly after?: EncodedMarked;
  readonly drift?: {
    readonly before: EncodedMarked;
    readonly after?: EncodedMarked;
    readonly computedOnly: boolean;
  };
}

// These are stored under their names in the model. Listing them makes a renaming there an error here.
type ChangeField =
  | "address"
  | "mode"
  | "type"
  | "provider"
  | "providerKey"
  | "action"
  | "origin"
  | "dependencies"
  | "requiresReplace"
  | "createFirst"
  | "forgetsOld"
  | "deposed"
  | "movedFrom"
  | "deferred"
  | "skipped"
  | "refreshed"
  | "marked"
  | "dependents";
type PlanField =
  | "created"
  | "command"
  | "actor"
  | "reason"
  | "gitRevision"
  | "goal"
  | "refresh"
  | "targets"
  | "differences"
  | "policies"
  | "configuration"
  | "summary";

type ChangeOutline = Pick<Change, ChangeField> &
  Pick<ChangeDetail, "reasons"> & {
    /** Its detail is the next payload. Otherwise both its values, if `recorded`, are those of its record. */
    readonly detailed?: boolean;
    readonly recorded?: boolean;
  };

type Lists = "deferred" | "hints" | "warnings";

export interface PlanOutline extends Pick<PlanReport, PlanField>, Partial<Pick<PlanReport, Lists>> {
  readonly changes?: readonly ChangeOutline[];
  readonly outputs?: readonly Pick<OutputChange, "name" | "action">[];
  /** Each output of the state that `outputs` does not list is in the plan, unchanged. */
  readonly keepsOutputs?: boolean;
  readonly providers: readonly (readonly [string, string])[];
  readonly stats: Partial<PlanStats>;
}

const NO_STATS: PlanStats = {
  total: 0,
  reached: 0,
  skipped: 0,
  removed: 0,
  refreshed: 0,
  fresh: 0,
  notRead: 0,
  drifted: 0,
  opened: 0,
  called: 0,
  imported: 0,
  moved: 0,
};

type Recorded = Pick<Tables, "records" | "outputs">;

interface SplitPlan {
  readonly outline: PlanOutline;
  /** Of the detailed changes, then of the listed outputs. */
  readonly details: readonly (ChangeDetail | undefined)[];
}

const NOTHING: Recorded = { records: new Map(), outputs: new Map() };

/** A whole plan as plain JSON. */
export function encodePlan(plan: PlanReport): SplitPlan {
  return split(plan, NOTHING);
}

export function decodePlan(encoded: SplitPlan): PlanReport {
  return joinPlan(encoded, NOTHING);
}

export function stagePlan(batch: Batch, txn: TransactionId, plan: PlanReport): void {
  const { outline, details } = split({ ...plan, policies: undefined }, batch.tables);
  const nodes = unlessEmpty(
    outline.changes?.filter(({ detailed }) => detailed).map(({ address }) => address),
  );
  const outputs = outline.outputs?.map(({ name }) => name);
  batch.add(txn, { type: "PlanMade", pending: hasChanges(plan) || undefined, nodes, outputs }, [
    outline,
    ...details,
  ]);
}

/** The address that each payload of a plan after the first is about. */
export function subjectsOf({ nodes = [], outputs = [] }: Header<"PlanMade">): readonly Address[] {
  return [...nodes, ...outputs];
}

export function isSameMarked(a: MarkedValue | undefined, b: MarkedValue | undefined): boolean {
  if (!a || !b) return a === b;
  return equalValues(a.value, b.value) && JSON.stringify(a.sensitive) === JSON.stringify(b.sensitive);
}

function encodeSides({ before, after }: Pick<Change, "before" | "after">): ChangeDetail {
  return { before: before && encodeMarked(before), after: after && encodeMarked(after) };
}

function decodeSides({ before, after }: ChangeDetail): Pick<Change, "before" | "after"> {
  return { ...(before && { before: decodeMarked(before) }), ...(after && { after: decodeMarked(after) }) };
}

function split(plan: PlanReport, state: Recorded): SplitPlan {
  const details: ChangeDetail[] = [];
  const changes = plan.changes.map((change): ChangeOutline => {
    const { before, after, drift, reasons, warnings, importId, amendments, changedFiles, ...rest } = change;
    const record = before && state.records.get(change.address);
    const recorded = record && isSameMarked(before, markedOf(record.object)) && isSameMarked(before, after);
    const isPlain =
      !drift && (warnings ?? importId ?? amendments) === undefined && (recorded || (!before && !after));
    if (isPlain) return { reasons, recorded, ...rest };
    const drifted = drift && {
      ...encodeSides(drift),
      before: encodeMarked(drift.before),
      computedOnly: drift.computedOnly,
    };
    details.push({
      drift: drifted,
      reasons,
      warnings,
      importId,
      amendments,
      changedFiles,
      ...encodeSides(change),
    });
    return { detailed: true, ...rest };
  });

  const isKept = ({ name, action, before, after }: OutputChange): boolean =>
    action === "no-op" &&
    after !== undefined &&
    isSameMarked(before, after) &&
    isSameMarked(after, state.outputs.get(name));
  const names = new Set(plan.outputs.map(({ name }) => name));
  const keepsOutputs = plan.outputs.some(isKept) && [...state.outputs].every(([name]) => names.has(name));
  const outputs = plan.outputs.filter((output) => !keepsOutputs || !isKept(output));

  const outline: PlanOutline = {
    ...plan,
    changes: unlessEmpty(changes),
    outputs: unlessEmpty(outputs.map(({ name, action }) => ({ name, action }))),
    keepsOutputs: keepsOutputs || undefined,
    deferred: unlessEmpty(plan.deferred),
    hints: unlessEmpty(plan.hints),
    warnings: unlessEmpty(plan.warnings),
    providers: [...plan.providers],
    stats: Object.fromEntries(Object.entries(plan.stats).filter(([, count]) => count !== 0)),
  };
  return { outline, details: [...details, ...outputs.map(encodeSides)] };
}

/** `state` is the one that the plan was recorded on. */
export function joinPlan({ outline, details }: SplitPlan, state: Recorded): PlanReport {
  const {
    changes = [],
    outputs = [],
    keepsOutputs,
    deferred = [],
    hints = [],
    warnings = [],
    ...rest
  } = outline;
  let next = 0;
  const joined = changes.map(({ detailed, recorded, reasons = [], ...change }): Change => {
    if (detailed) return { ...change, reasons, ...decodeDetail(details[next++], change.action) };
    const object = recorded ? state.records.get(change.address)?.object : undefined;
    const value = object && (object.purged ? PURGED_VALUE : markedOf(object));
    return { ...change, reasons, ...(value && { before: value, after: value }) };
  });
  const listed = outputs.map((output): OutputChange => ({
    ...output,
    ...decodeDetail(details[next++], output.action),
  }));
  if (keepsOutputs) {
    const names = new Set(outputs.map(({ name }) => name));
    for (const [name, value] of state.outputs) {
      if (!names.has(name)) listed.push({ name, action: "no-op", before: value, after: value });
    }
    listed.sort((a, b) => byText(a.name, b.name));
  }
  const counts = { providers: new Map(outline.providers), stats: { ...NO_STATS, ...outline.stats } };
  return { ...rest, changes: joined, outputs: listed, deferred, hints, warnings, ...counts };
}

function decodeDetail(
  detail: ChangeDetail | undefined,
  action: Change["action"],
): Partial<Pick<Change, keyof ChangeDetail>> {
  if (!detail) {
    return {
      ...(action !== "create" && { before: PURGED_VALUE }),
      ...(action !== "delete" && action !== "forget" && { after: PURGED_VALUE }),
    };
  }
  const { drift, reasons, warnings, importId, amendments, changedFiles } = detail;
  return {
    ...decodeSides(detail),
    ...(drift && {
      drift: { ...decodeSides(drift), before: decodeMarked(drift.before), computedOnly: drift.computedOnly },
    }),
    ...(reasons && { reasons }),
    ...(warnings && { warnings }),
    ...(importId !== undefined && { importId }),
    ...(amendments && { amendments }),
    ...(changedFiles && { changedFiles }),
  };
}

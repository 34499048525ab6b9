import type { Address } from "../model/address.ts";
import {
  differenceText,
  hasChanges,
  type Change,
  type OutputChange,
  type PlanReport,
} from "../model/change.ts";
import { MASK, type MarkedValue } from "../model/path.ts";
import { counted } from "../model/text.ts";
import { unknown } from "../model/value.ts";
import { nodeDiff, valueDiff, type DiffOptions } from "./diff.ts";
import type { Secrecy } from "./mask.ts";
import { holdText, originText } from "./origin.ts";
import { hintLine, oneLine, paragraphs, toned, warningLine, type Line } from "./text.ts";
import { outputLabel, outputLines } from "./value.ts";

export interface PlanView extends Secrecy {
  readonly includeSkipped?: boolean;
}

/** A plan as people review it, down to its outputs. */
export function planLines(plan: PlanReport, options: PlanView = {}): Line[] {
  const found = plan.changes.map((change) => driftBlock(change, options));
  const actions = [
    ...plan.changes.map((change) => actionBlock(change, options)),
    ...plan.deferred.map(deferredBlock),
  ];
  const outputs = plan.outputs.filter(({ action }) => action !== "no-op");
  const acts = actions.some((block) => block.length > 0);
  const drifted = plan.changes.some(({ drift }) => drift && !drift.computedOnly);
  return paragraphs([
    drifted ? ["pravo found changes that were made outside it:"] : [],
    ...found,
    acts ? ["pravo will perform the following actions:"] : [],
    ...actions,
    ...(acts || outputs.length === 0 ? [] : outputChanges(outputs, options)),
    options.includeSkipped
      ? plan.changes.flatMap((change) => (change.skipped ? [skippedLine(change)] : []))
      : [],
    (plan.held ?? []).map((hold) => heading(holdText(hold))),
    differenceLines(plan),
    [planVerdict(plan), graphLine(plan)],
    plan.hints.map(hintLine),
    planWarnings(plan).map(warningLine),
    outputsBlock(plannedOutputs(plan), options),
  ]);
}

/** All that a plan says of one node. */
export function changeLines(change: Change, options: DiffOptions): Line[] {
  return paragraphs([driftBlock(change, options), actionBlock(change, options)]);
}

function differenceLines({ differences }: PlanReport): Line[] {
  if (!differences) return [];
  return [
    [toned("warning", "These will not be as they were:")],
    ...differences.map((each) => `  - ${differenceText(each)}`),
  ];
}

export function planWarnings(plan: PlanReport): string[] {
  const ofNodes = plan.changes.flatMap(({ address, warnings = [] }) =>
    warnings.map((warning) => (warning.startsWith(address) ? warning : `${address}: ${warning}`)),
  );
  return [...ofNodes, ...plan.warnings];
}

/** The outputs as they will be. One that was secret stays hidden until the plan is applied. */
export function plannedOutputs({ outputs }: PlanReport): Map<Address, MarkedValue> {
  return new Map(
    outputs.flatMap(({ name, before, after }) =>
      after
        ? [[name, { ...after, sensitive: [...after.sensitive, ...(before?.sensitive ?? [])] }] as const]
        : [],
    ),
  );
}

export function outputsBlock(outputs: ReadonlyMap<Address, MarkedValue>, secrecy: Secrecy): Line[] {
  if (outputs.size === 0) return [];
  return [[toned("strong", "Outputs:")], ...outputLines(outputs, secrecy).map((line) => `  ${line}`)];
}

export function heading(text: string): Line {
  return ["  ", toned("strong", `# ${text}`)];
}

function aside(text: string): Line {
  return ["  ", toned("faint", `# (${text})`)];
}

function subject({ address, type }: Change): string {
  return `${address} (${type})`;
}

function skippedLine(change: Change): Line {
  return ["  ", toned("faint", `# ${subject(change)} is unchanged and skipped`)];
}

function driftBlock(change: Change, secrecy: Secrecy): Line[] {
  const { drift, dependents = [], changedFiles = [] } = change;
  if (!drift) return [];
  if (!drift.after) return [heading(`${subject(change)} no longer exists`)];
  const idle = change.action === "no-op" || change.action === "move";
  const finding = drift.computedOnly
    ? `has new computed values${idle ? "; nothing to apply" : ""}`
    : "has changed";
  const readers = dependents.length > 0 ? `read by ${dependents.join(", ")}` : "nothing reads them";
  return [
    heading(`${subject(change)} ${finding}`),
    ...changedFiles.map((name) => aside(`${name} changed since the last apply`)),
    ...(drift.computedOnly ? [aside(`computed by the provider; ${readers}`)] : []),
    ...nodeDiff(change.address, drift, { ...secrecy, onlyChanges: true }),
  ];
}

const OUTCOMES = new Map([
  ["create", "will be created"],
  ["update", "will be updated in-place"],
  ["replace", "must be replaced"],
  ["delete", "will be destroyed"],
]);

const IMPORT_OUTCOMES = new Map([
  ["update", "will be updated"],
  ["replace", "must be replaced"],
]);

function actionBlock(change: Change, secrecy: Secrecy): Line[] {
  const { address, action, importId, movedFrom, requiresReplace } = change;
  const move = movedFrom === undefined ? [] : [heading(`${movedFrom} will be moved to ${address}`)];
  if (action === "read" && change.deferred) {
    return [
      ...move,
      heading(`${subject(change)} will be read (configuration depends on values known after apply)`),
      ...valueDiff(`${address}: `, { after: { value: unknown, sensitive: [] } }, { glyph: "<=" }),
    ];
  }
  const notes = [...originLines(change), ...asides(change).map(aside)];
  if (action === "forget")
    return [heading(`${subject(change)} will be forgotten; its object is not destroyed`), ...notes];
  const outcome = OUTCOMES.get(action);
  if (outcome === undefined && importId === undefined)
    return change.amendments
      ? [...move, heading(`the record of ${subject(change)} will be amended`), ...notes]
      : move;
  const title =
    importId === undefined
      ? `${subject(change)} ${outcome}`
      : `${address} will be imported and ${IMPORT_OUTCOMES.get(action) ?? "matches the specification"}`;
  // What a create follows is gone, and what a delete leaves is nothing.
  const versions = {
    before: action === "create" ? undefined : change.before,
    after: action === "delete" ? undefined : change.after,
  };
  const glyph = action === "replace" ? "-/+" : outcome === undefined ? "" : undefined;
  return [
    ...move,
    heading(title),
    ...notes,
    ...nodeDiff(address, versions, { ...secrecy, glyph, requiresReplace }),
  ];
}

/** A change with no such line comes from an edit, or from what the command asks for. */
function originLines({ origin }: Change): Line[] {
  if (origin?.kind === "undo") return [["  ", toned("warning", `# (${oneLine(originText(origin))})`)]];
  return origin?.kind === "drift" ? [aside(originText(origin))] : [];
}

/** What the attributes cannot show. */
function asides({
  address,
  action,
  importId,
  deposed,
  createFirst,
  forgetsOld,
  requiresReplace,
  reasons,
  amendments = [],
}: Change): string[] {
  const notes = [...amendments];
  if (importId !== undefined) notes.push(`from ID ${importId === MASK ? MASK : JSON.stringify(importId)}`);
  if (deposed !== undefined) notes.push(`deposed object ${deposed}, left over from a replacement`);
  if (action !== "replace") return notes;
  if (!requiresReplace?.length)
    notes.push(
      ...reasons.filter((reason) => !/^(refresh|not read)/.test(reason) && !amendments.includes(reason)),
    );
  if (forgetsOld) notes.push("the old object is forgotten, not destroyed");
  if (createFirst === address) notes.push("the new object is created first");
  else if (createFirst)
    notes.push(`the new object is created first, because ${createFirst} has create_before_destroy`);
  return notes;
}

function deferredBlock({ address, waitsFor }: PlanReport["deferred"][number]): Line[] {
  return [
    heading(`${address || "the top level"} is deferred: it depends on values known only after apply`),
    aside(`it is planned once ${waitsFor.join(", ")} ${waitsFor.length === 1 ? "is" : "are"} applied`),
  ];
}

function outputChanges(outputs: readonly OutputChange[], secrecy: Secrecy): Line[][] {
  return [
    ["pravo will update the recorded outputs:"],
    outputs.flatMap((output) => valueDiff(`${outputLabel(output.name)}: `, output, secrecy)),
  ];
}

/** The one line that sums a plan up. */
export function planVerdict(plan: PlanReport): Line {
  const { goal, summary, changes } = plan;
  const pending = hasChanges(plan);
  if (goal === "refresh" && (pending || changes.some(({ drift }) => drift))) {
    return [
      toned("strong", "Refresh only:"),
      " applying this plan accepts what was read and changes no object.",
    ];
  }
  if (pending) {
    return [
      toned("strong", "Plan:"),
      ` ${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy${summary.forget ? `, ${summary.forget} to forget` : ""}.`,
    ];
  }
  if (plan.held) return [toned("warning", "Held back."), " There is nothing else to do."];
  return [toned("success", "No changes."), ` ${whatWasChecked(plan)}`];
}

/** Claims no more than the plan has read and has had providers plan. */
function whatWasChecked({ goal, refresh, stats, targets }: PlanReport): string {
  if (goal === "destroy") return "There is nothing to destroy.";
  const matches = `The specification matches the state${targets ? " for these targets" : ""}.`;
  if (goal === "refresh") return "All that was read matches the state.";
  if (refresh === "false") return `${matches} Nothing was read from the infrastructure.`;
  const unread = stats.notRead + stats.fresh;
  if (unread === 0)
    return targets || stats.skipped > 0 ? matches : "Your infrastructure matches the configuration.";
  const [records, them] = unread === 1 ? ["record was", "it"] : ["records were", "them"];
  return `${matches} ${unread} ${records} not read; run pravo drift to compare ${them} with the infrastructure.`;
}

function graphLine({ goal, refresh, stats }: PlanReport): Line {
  const reads = refresh !== "false";
  const counts = [
    [stats.skipped, "unchanged and skipped"],
    [stats.removed, "removed from the specification"],
    [stats.refreshed, "refreshed"],
    [stats.drifted, "drifted"],
    [reads ? stats.fresh : 0, "within refresh age"],
    [reads ? stats.notRead : 0, "not read"],
    [stats.opened, "ephemeral opened"],
    [stats.called, stats.called === 1 ? "function called" : "functions called"],
    [stats.imported, "imported"],
    [stats.moved, "moved"],
  ] as const;
  const scope =
    goal === "destroy"
      ? `${counted(stats.total, "resource")} in state`
      : `planned ${stats.reached} of ${stats.total}`;
  const parts = counts.filter(([count]) => count > 0).map(([count, what]) => `${count} ${what}`);
  return [toned("strong", "Graph:"), ` ${[scope, ...parts].join(", ")}.`];
}

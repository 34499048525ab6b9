// Every value that reaches the page is turned into masked text here.
import type { Address } from "../model/address.ts";
import type { Change } from "../model/change.ts";
import { remembered } from "../model/memo.ts";
import { valueAt, type Path } from "../model/path.ts";
import { byText, counted } from "../model/text.ts";
import { equalValues } from "../model/value.ts";
import { nodeDiff, valueDiff, type Versions } from "../render/diff.ts";
import { originText } from "../render/origin.ts";
import { leavesBelow, placeIn } from "../render/places.ts";
import { changeLines } from "../render/plan.ts";
import { objectOf, PURGED } from "../render/record.ts";
import { keysOfBoth } from "../render/state-diff.ts";
import { toned, type Line } from "../render/text.ts";
import { compactValue, outputLabel, valueLines } from "../render/value.ts";
import type { ResourceRecord } from "../state/record.ts";
import type { Span } from "./spans.ts";
import type { Cause } from "./wire.ts";

const BRIEF_WIDTH = 120;

/** Of each difference in a list, and of one that stands alone. */
export const [FEW_LINES, MOST_LINES] = [40, 5000];

export function clipped(lines: Line[], most: number): Line[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), [toned("faint", `  … and ${counted(lines.length - most, "more line")}`)]];
}

function differ({ before, after }: Versions): boolean {
  return before && after ? !equalValues(before.value, after.value) : before !== after;
}

export function attributeLines(record: ResourceRecord): Line[] {
  if (record.object.purged) return [PURGED];
  const { value, sensitive } = objectOf(record);
  return valueLines(value, sensitive, true);
}

/** The places of a record that blame tells apart: the innermost that are set, or else the whole attribute. */
export function blamedPaths(record: ResourceRecord): Path[] {
  const object = objectOf(record);
  return [...record.object.attributes.keys()].sort(byText).flatMap((name) => {
    const leaves = leavesBelow(object, [name], {}).filter((path) => valueAt(object.value, path) !== null);
    return leaves.length > 0 ? leaves : [[name]];
  });
}

/** On one short line. */
export function briefValue(record: ResourceRecord, path: Path): string {
  const { values, mask } = placeIn([objectOf(record)], path, {});
  const text = compactValue(values[0] ?? null, mask);
  return text.length > BRIEF_WIDTH ? `${text.slice(0, BRIEF_WIDTH)}…` : text;
}

const plannedChanges = new WeakMap<Span, Map<Address, Change[]>>();

function plannedFor(span: Span, address: Address): readonly Change[] {
  let changes = plannedChanges.get(span);
  if (!changes) {
    plannedChanges.set(span, (changes = new Map<Address, Change[]>()));
    for (const change of span.plan?.changes ?? []) remembered(changes, change.address, () => []).push(change);
  }
  return changes.get(address) ?? [];
}

export function plannedCause(span: Span, address: Address): Cause {
  const changes = plannedFor(span, address);
  const origin = changes.find((change) => change.origin)?.origin;
  return {
    origin: origin && {
      kind: origin.kind,
      text: originText(origin),
      ...(origin.kind === "undo" && { undone: origin.undone.txn, needsRedo: origin.needsRedo }),
    },
    reasons: changes
      .filter(({ action }) => action === "delete" || action === "replace")
      .flatMap(({ reasons }) => reasons.filter((reason) => !/^(refresh|not read)/.test(reason))),
  };
}

/** How a resource changed in the span, or is going to. */
export function differenceLines(span: Span, address: Address): Line[] {
  const mark = span.marks.get(address);
  if (mark === undefined) return [];
  if (span.subject === "plan" || mark === "waiting" || mark === "working") {
    // The origin has a label of its own.
    return plannedFor(span, address).flatMap((change) =>
      changeLines({ ...change, origin: undefined }, { onlyChanges: true }),
    );
  }
  const fresh = span.after.records.get(address);
  const from = fresh && span.former ? span.former(address) : address;
  const old = from && span.before.records.get(from);
  const error = span.errors?.get(address);
  const notes: Line[] = [
    ...(!old || from === address ? [] : [[toned("faint", `  # moved from ${from}`)]]),
    ...(error === undefined ? [] : error.split("\n").map((line) => [toned("error", line)])),
  ];
  if (old?.object.purged || fresh?.object.purged) return [...notes, `  ${PURGED}`];
  const versions = { before: old && objectOf(old), after: fresh && objectOf(fresh) };
  return differ(versions) ? [...notes, ...nodeDiff(address, versions, { onlyChanges: true })] : notes;
}

export function outputLines({ subject, plan, before, after }: Span): Line[] {
  const outputs =
    subject === "plan" && plan
      ? plan.outputs
      : keysOfBoth(before.outputs, after.outputs).map((name) => ({
          name,
          before: before.outputs.get(name),
          after: after.outputs.get(name),
        }));
  return outputs
    .filter(differ)
    .flatMap(({ name, ...versions }) => valueDiff(`${outputLabel(name)}: `, versions, {}));
}

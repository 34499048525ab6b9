// Every value that reaches the page is turned into masked text here.
import type { Address } from "../model/address.ts";
import type { Change } from "../model/change.ts";
import { remembered } from "../model/memo.ts";
import { entriesOf, equalValues } from "../model/value.ts";
import { nodeDiff, valueDiff, type Versions } from "../render/diff.ts";
import { below, hides } from "../render/mask.ts";
import { changeLines } from "../render/plan.ts";
import { objectOf, PURGED } from "../render/record.ts";
import { keysOfBoth } from "../render/state-diff.ts";
import { toned, type Line } from "../render/text.ts";
import { compactValue, outputLabel, valueLines } from "../render/value.ts";
import type { ResourceRecord } from "../state/record.ts";
import type { Span } from "./spans.ts";

const BRIEF_WIDTH = 120;

function differ({ before, after }: Versions): boolean {
  return before && after ? !equalValues(before.value, after.value) : before !== after;
}

export function attributeLines(record: ResourceRecord): Line[] {
  if (record.object.purged) return [PURGED];
  const { value, sensitive } = objectOf(record);
  return valueLines(value, sensitive, true);
}

/** Each attribute on one short line. */
export function briefAttributes(record: ResourceRecord): Map<string | number, string> {
  const { value, sensitive } = objectOf(record);
  return new Map(
    [...entriesOf(value)].map(([name, member]) => {
      const text = compactValue(member, hides(sensitive, value) ? sensitive : below(sensitive, value, name));
      return [name, text.length > BRIEF_WIDTH ? `${text.slice(0, BRIEF_WIDTH)}…` : text];
    }),
  );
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

/** How a resource changed in the span, or is going to. */
export function differenceLines(span: Span, address: Address): Line[] {
  const mark = span.marks.get(address);
  if (mark === undefined) return [];
  if (span.subject === "plan" || mark === "waiting" || mark === "working") {
    return plannedFor(span, address).flatMap((change) => changeLines(change, { onlyChanges: true }));
  }
  const changes = span.subject === "run" ? span.transaction?.changes : undefined;
  const from = changes?.find((change) => change.address === address && change.from !== undefined)?.from;
  const [old, fresh] = [span.before.records.get(from ?? address), span.after.records.get(address)];
  const error = span.errors?.get(address);
  const notes: Line[] = [
    ...(from === undefined ? [] : [[toned("faint", `  # moved from ${from}`)]]),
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

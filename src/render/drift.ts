// What `drift` prints, as text, JSON and Markdown.
import type { DriftResult } from "../engine/operations/drift.ts";
import { isPending, type Change } from "../model/change.ts";
import type { ChangedAttribute, Finding } from "../model/drift.ts";
import { unlessEmpty, type Document } from "../model/json.ts";
import { formatPath } from "../model/path.ts";
import { counted } from "../model/text.ts";
import type { Value } from "../model/value.ts";
import { valueDiff, type Versions } from "./diff.ts";
import { code, glyphFirst, ticksFor } from "./markdown.ts";
import { masked, type Mask, type Secrecy } from "./mask.ts";
import { placeIn } from "./places.ts";
import { paint, paragraphs, toned, type Line } from "./text.ts";
import { compactValue } from "./value.ts";

const NO_DRIFT = "These changes are no drift, as nobody set them and no apply would act on them:";

const NOTES: Readonly<Record<ChangedAttribute["kind"], string>> = {
  settable: "",
  computed: "computed",
  own: "set by another of pravo's resources",
};

/** A longer value is cut short in a table, and the diff below it has the change. */
const CELL_WIDTH = 120;

interface Shown {
  readonly name: string;
  readonly kind: ChangedAttribute["kind"];
  readonly before: Value;
  readonly after: Value;
  readonly mask: Mask;
}

/** Changes inside one secret become one. */
function shownIn({ versions, attributes }: Finding, secrecy: Secrecy): Shown[] {
  const shown = new Map<string, Shown>();
  for (const { path, kind } of attributes) {
    const { path: visible, values, mask } = placeIn(versions ?? [], path, secrecy);
    const [name, [before = null, after = null]] = [formatPath(visible), values];
    if (shown.get(name)?.kind !== "settable") shown.set(name, { name, kind, before, after, mask });
  }
  return [...shown.values()];
}

function partsOf({ findings, plan }: DriftResult): {
  drifted: Finding[];
  others: Finding[];
  pending: Change[];
} {
  const drifted = findings.filter(({ isDrift }) => isDrift);
  const addresses = new Set(drifted.map(({ address }) => address));
  return {
    drifted,
    others: findings.filter(({ isDrift }) => !isDrift),
    pending: plan.changes.filter((change) => isPending(change) && !addresses.has(change.address)),
  };
}

/** Without its last mark of punctuation. */
function verdictOf(result: DriftResult): Exclude<Line, string> {
  const { drifted, pending } = partsOf(result);
  const { unread, plan } = result;
  const { refreshed } = plan.stats;
  const reads = `${counted(refreshed, "resource")} refreshed${unread > 0 ? `, ${unread} not read` : ""}`;
  if (drifted.length === 0) {
    const edits = `${counted(pending.length, "pending change")} from the specification`;
    return [toned("success", "No drift."), ` ${reads}; ${edits}`];
  }
  const share =
    unread > 0 ? `${reads}; ${drifted.length}` : `${drifted.length} of ${counted(refreshed, "resource")}`;
  return [toned("warning", "Drift."), ` ${share} changed outside pravo`];
}

function findingLines(finding: Finding, secrecy: Secrecy): Line[] {
  const { address, action, reasons, isDrift, gone, readers } = finding;
  const notes = [
    ...(isDrift ? reasons : []),
    ...(gone ? ["it no longer exists"] : []),
    ...(readers.length > 0 ? [`an apply would change what reads it: ${readers.join(", ")}`] : []),
  ];
  return [
    ["  ", toned("strong", `${address}:`), ` ${action}`],
    ...notes.map((note) => `    - ${note}`),
    ...shownIn(finding, secrecy).flatMap(({ name, kind, before, after, mask }) => {
      const versions: Versions = {
        before: { value: before, sensitive: mask },
        after: { value: after, sensitive: mask },
      };
      return valueDiff(`  ${name}${NOTES[kind] && ` (${NOTES[kind]})`}: `, versions, secrecy);
    }),
  ];
}

export function driftLines(result: DriftResult, secrecy: Secrecy): Line[] {
  const { drifted, others } = partsOf(result);
  const lines = (findings: readonly Finding[]): Line[] =>
    findings.flatMap((each) => findingLines(each, secrecy));
  return paragraphs([
    [[...verdictOf(result), drifted.length > 0 ? ":" : "."], ...lines(drifted)],
    others.length > 0 ? [NO_DRIFT, ...lines(others)] : [],
  ]);
}

export function driftDocument(result: DriftResult, root: string, secrecy: Secrecy): Document {
  const { drifted, others, pending } = partsOf(result);
  const item = (finding: Finding): Document => ({
    addr: finding.address,
    type: finding.type,
    action: finding.action,
    reasons: finding.reasons,
    gone: finding.gone || undefined,
    attributes: shownIn(finding, secrecy).map(({ name, kind, before, after, mask }) => ({
      attribute: name,
      kind,
      before: masked(before, mask),
      after: masked(after, mask),
    })),
    readers: unlessEmpty(finding.readers),
  });
  return {
    time: result.plan.created,
    root,
    actor: result.plan.actor ?? null,
    refreshed: result.plan.stats.refreshed,
    not_read: result.unread,
    drifted: drifted.map(item),
    incidental: others.map(item),
    pending_changes: pending.map(({ address, action, reasons }) => ({ addr: address, action, reasons })),
    summary: `${paint(verdictOf(result))}.`,
  };
}

/** For an issue or a chat: the verdict, a row for each attribute that has drifted, and the text folded away. */
export function driftMarkdown(result: DriftResult, secrecy: Secrecy): string {
  const cell = (value: Value, mask: Mask): string => {
    const text = compactValue(value, mask);
    return code(text.length > CELL_WIDTH ? `${text.slice(0, CELL_WIDTH - 3)}...` : text);
  };
  const rows = partsOf(result).drifted.flatMap((finding) => {
    const shown = shownIn(finding, secrecy).map(({ name, before, after, mask }) => [
      code(name),
      cell(before, mask),
      cell(after, mask),
    ]);
    return (shown.length > 0 ? shown : [["", "", finding.gone ? "**gone**" : ""]]).map(
      (cells) => `| ${[code(finding.address), ...cells, finding.action].join(" | ")} |`,
    );
  });
  const text = driftLines(result, secrecy)
    .map((line) => glyphFirst(paint(line)))
    .join("\n");
  const fence = ticksFor(text, 3);
  const head = ["| Address | Attribute | Was | Is | An apply would |", "|---|---|---|---|---|"];
  const blocks = [
    `### ${paint(verdictOf(result))}.`,
    rows.length > 0 ? [...head, ...rows].join("\n") : [],
    result.findings.length > 0
      ? ["<details><summary>All that changed</summary>", `${fence}diff\n${text}\n${fence}`, "</details>"]
      : [],
  ];
  return `${blocks.flat().join("\n\n")}\n`;
}

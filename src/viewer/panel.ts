// What the panel beside the graph says: of a whole span, or of one resource in it.
import { isWithin, type Address } from "../model/address.ts";
import { differenceText } from "../model/change.ts";
import { formatPath } from "../model/path.ts";
import { counted } from "../model/text.ts";
import { causeOf, commitText, whoBegan } from "../render/history.ts";
import { holdText } from "../render/origin.ts";
import { planVerdict, planWarnings } from "../render/plan.ts";
import { warningLine, type Line } from "../render/text.ts";
import type { History } from "../state/history.ts";
import type { ResourceRecord } from "../state/record.ts";
import type { State } from "../state/store.ts";
import type { Chronicle } from "./chronicle.ts";
import { differencesOf } from "./differences.ts";
import { markOfChange } from "./marks.ts";
import { addressAfter, addressIn } from "./renames.ts";
import type { Span } from "./spans.ts";
import {
  attributeLines,
  blamedPaths,
  briefValue,
  clipped,
  differenceLines,
  FEW_LINES,
  MOST_LINES,
  outputLines,
  plannedCause,
} from "./values.ts";
import { revertOf, rollbackOf, type CommandLine } from "./ways-back.ts";
import type { Detail, Origin, Revision, Summary } from "./wire.ts";

const MOST_REVISIONS = 50;

export async function summaryOf(
  span: Span,
  chronicle: Chronicle,
  commandLine: CommandLine,
): Promise<Summary> {
  const { subject, transaction, earlier } = span;
  return {
    subject,
    run: transaction && chronicle.runOf(transaction),
    earlier: earlier && chronicle.runOf(earlier),
    notes: clipped(notesOf(span), FEW_LINES),
    ...differencesOf(span),
    outputs: clipped(outputLines(span), MOST_LINES),
    rollback: await rollbackOf(span, chronicle, commandLine),
    revert: await revertOf(span, commandLine),
  };
}

function notesOf(span: Span): Line[] {
  const { subject, transaction, after, plan } = span;
  const isPartWay = subject === "run" && transaction && after.seq < transaction.last;
  if (isPartWay)
    return [`This point, @${after.seq}, is inside the transaction. What it did later is not shown.`];
  if (!plan) return [];
  const deferred = plan.deferred.map(
    ({ address }) => `${address || "the top level"} is planned only during the apply`,
  );
  const warnings = [
    ...(plan.differences ?? []).map(differenceText),
    ...(plan.held ?? []).map(holdText),
    ...planWarnings(plan),
    ...deferred,
  ];
  return [planVerdict(plan), ...staleLines(span), ...warnings.map(warningLine)];
}

function staleLines({ stale = [] }: Span): Line[] {
  return stale.map((reason) => warningLine(`this plan can no longer be applied: ${reason}`));
}

export async function detailOf(span: Span, chronicle: Chronicle, asked: Address): Promise<Detail> {
  const { before, after, marks } = span;
  const moves = await chronicle.moves();
  const address = marks.has(asked) ? asked : addressIn(after, moves, asked);
  const state = after.records.has(address) ? after : before;
  const record = state.records.get(address);
  const isGroup =
    !record &&
    !marks.has(address) &&
    [...after.records.keys(), ...marks.keys()].some((each) => isWithin(each, address));
  const toCome = moves.filter(({ seq }) => seq > after.seq);
  const revisions = await revisionsOf(chronicle, addressAfter(toCome, address));
  return {
    address,
    notes: clipped(staleLines(span), FEW_LINES),
    facts: record ? factsOf(record, state) : [],
    cause: plannedCause(span, address),
    change: clipped(differenceLines(span, address), MOST_LINES),
    members: isGroup ? differencesOf(span, address) : undefined,
    attributes: record ? clipped(attributeLines(record), MOST_LINES) : [],
    blame: record ? await blameOf(chronicle.history, record, state) : [],
    revisions: revisions.slice(0, MOST_REVISIONS),
    hasEarlier: revisions.length > MOST_REVISIONS,
  };
}

async function revisionsOf(chronicle: Chronicle, address: Address): Promise<Revision[]> {
  return (await chronicle.list({ address, limit: MOST_REVISIONS + 1 })).flatMap((transaction) =>
    transaction.changes.toReversed().map((change) => ({
      address: change.address,
      run: transaction.id,
      time: transaction.started,
      who: whoBegan(transaction),
      reason: transaction.reason,
      mark: markOfChange(change, transaction),
      revision: change.afterRevision,
    })),
  );
}

function factsOf(record: ResourceRecord, { deposed }: State): Detail["facts"] {
  const leftOver = deposed.get(record.address)?.length;
  const conditions = [
    record.protected && "protected from destruction",
    record.tainted && "tainted: the next apply replaces it",
    leftOver && `${counted(leftOver, "deposed object")} still to destroy`,
  ].filter(Boolean);
  return [
    ["Provider", `${record.provider} ${record.providerVersion}`],
    ["Revision", String(record.revision)],
    ...(conditions.length > 0 ? [["Condition", conditions.join("; ")] as const] : []),
  ];
}

async function blameOf(history: History, record: ResourceRecord, state: State): Promise<Origin[]> {
  return (await history.blame(record.address, state.seq, blamedPaths(record))).map((origin) => ({
    attribute: formatPath(origin.path),
    value: briefValue(record, origin.path),
    cause: causeOf(origin),
    run: origin.transaction.id,
    seq: origin.seq,
    time: origin.time,
    who: whoBegan(origin.transaction),
    commit: commitText(origin.transaction),
  }));
}

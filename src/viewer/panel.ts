// What the panel beside the graph says: of a whole span, or of one resource in it.
import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { formatLabel } from "../model/path.ts";
import { counted } from "../model/text.ts";
import { causeOf, whoBegan } from "../render/history.ts";
import { planVerdict, planWarnings } from "../render/plan.ts";
import { toned, warningLine, type Line } from "../render/text.ts";
import type { History } from "../state/history.ts";
import type { ResourceRecord, TransactionId } from "../state/record.ts";
import type { State } from "../state/store.ts";
import { isRunning, type Chronicle } from "./chronicle.ts";
import { markOfChange } from "./marks.ts";
import type { Span } from "./spans.ts";
import { attributeLines, briefAttributes, differenceLines, outputLines } from "./values.ts";
import type { Detail, Mark, Origin, Summary } from "./wire.ts";

const MOST_DIFFERENCES = 60;
const MOST_REVISIONS = 50;
/** Of each difference in a list, and of one that stands alone. */
const [FEW_LINES, MOST_LINES] = [40, 5000];

/** What needs attention comes first, so that it is never among the omitted. */
const URGENT: readonly Mark[] = [
  "failed",
  "doubtful",
  "working",
  "destroyed",
  "gone",
  "replaced",
  "drifted",
  "changed",
];

export type RollbackCommand = (to: TransactionId) => Promise<string>;

export async function summaryOf(
  span: Span,
  chronicle: Chronicle,
  command: RollbackCommand,
): Promise<Summary> {
  const { subject, transaction, earlier, marks, plan, stale = [] } = span;
  const urgency = (mark: Mark): number => (URGENT.includes(mark) ? URGENT.indexOf(mark) : URGENT.length);
  const listed = [...marks].sort(([, a], [, b]) => urgency(a) - urgency(b)).slice(0, MOST_DIFFERENCES);
  const warnings = [
    ...stale.map((reason) => `this plan can no longer be applied: ${reason}`),
    ...(plan ? planWarnings(plan) : []),
    ...(plan?.deferred ?? []).map(
      ({ address }) => `${address || "the top level"} is planned only during the apply`,
    ),
  ];
  return {
    subject,
    run: transaction && chronicle.runOf(transaction),
    earlier: earlier && chronicle.runOf(earlier),
    notes: clipped([...(plan ? [planVerdict(plan)] : []), ...warnings.map(warningLine)], FEW_LINES),
    differences: listed.map(([address, mark]) => ({
      address,
      mark,
      lines: clipped(differenceLines(span, address), FEW_LINES),
    })),
    omitted: marks.size - listed.length,
    outputs: clipped(outputLines(span), MOST_LINES),
    rollback: await rollbackOf(span, chronicle, command),
  };
}

/** Names the apply that a rollback would return to, so that the command means the same whenever it is run. */
async function rollbackOf(
  { subject, before, after, transaction }: Span,
  chronicle: Chronicle,
  command: RollbackCommand,
): Promise<Summary["rollback"]> {
  const isPresent =
    transaction === chronicle.lastChangeAt(chronicle.present.seq) || (transaction && isRunning(transaction));
  if (subject === "plan" || (subject === "run" && isPresent)) return undefined;
  try {
    const applied = await chronicle.history.appliedSources(subject === "range" ? before.seq : after.seq);
    if (!applied) return { obstacle: "There is no complete apply at or before this point to return to." };
    return { to: applied.transaction.id, command: await command(applied.transaction.id) };
  } catch (error) {
    if (!(error instanceof PravoError) || error.kind !== "failure") throw error;
    return { obstacle: `A rollback is not possible: ${error.message}.` };
  }
}

export async function detailOf(span: Span, chronicle: Chronicle, address: Address): Promise<Detail> {
  const state = span.after.records.has(address) ? span.after : span.before;
  const record = state.records.get(address);
  const transactions = await chronicle.list({ address, limit: MOST_REVISIONS + 1 });
  return {
    address,
    facts: record ? factsOf(record, state) : [],
    change: clipped(differenceLines(span, address), MOST_LINES),
    attributes: record ? clipped(attributeLines(record), MOST_LINES) : [],
    blame: record ? await blameOf(chronicle.history, record, state) : [],
    revisions: transactions.slice(0, MOST_REVISIONS).flatMap((transaction) =>
      transaction.changes.toReversed().map((change) => ({
        run: transaction.id,
        time: transaction.started,
        who: whoBegan(transaction),
        reason: transaction.reason,
        mark: markOfChange(change, transaction),
        revision: change.afterRevision,
      })),
    ),
    hasEarlier: transactions.length > MOST_REVISIONS,
  };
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
  const values = briefAttributes(record);
  return (await history.blame(record.address, state.seq)).map((origin) => ({
    attribute: formatLabel(origin.attribute),
    value: values.get(origin.attribute) ?? "",
    cause: causeOf(origin),
    run: origin.transaction.id,
    seq: origin.seq,
    time: origin.time,
    who: whoBegan(origin.transaction),
    gitRevision: origin.transaction.gitRevision,
  }));
}

function clipped(lines: Line[], most: number): Line[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), [toned("faint", `  … and ${counted(lines.length - most, "more line")}`)]];
}

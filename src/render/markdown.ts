import { differenceText, type Change, type PlanReport } from "../model/change.ts";
import { counted } from "../model/text.ts";
import { originText } from "./origin.ts";
import { planLines, planWarnings, planVerdict, type PlanView } from "./plan.ts";
import { inert, paint } from "./text.ts";

/** What a comment may leave out, from the last thing to go to the first. */
const PARTS = ["destructions", "warnings", "others", "text"] as const;

/** The pieces of one round's comment. */
interface Comment extends Readonly<Record<(typeof PARTS)[number], readonly Piece[]>> {
  readonly verdict: string;
  /** The destructions and the others, in the plan's order. */
  readonly rows: readonly Piece[];
  readonly fence: string;
}

/** A row, a warning or a paragraph. */
interface Piece {
  readonly text: string;
}

export interface MarkdownView extends PlanView {
  /** In characters. The verdicts, and the notes of what was left out, are given whatever it is. */
  readonly maxLength?: number | undefined;
}

/**
 * The rounds of a plan for a comment on a pull request: for each the verdict, a table of the actions, and the
 * full text folded away.
 */
export function planMarkdown(rounds: readonly PlanReport[], options: MarkdownView = {}): string {
  const { maxLength = Infinity } = options;
  const comments = rounds.map((round) => commentOn(round, options));
  const spell = (isKept: (piece: Piece) => boolean): string =>
    comments.map((comment) => spelt(comment, isKept)).join("\n");
  const whole = spell(() => true);
  if (whole.length <= maxLength) return whole;

  const pieces = PARTS.flatMap((part) => comments.flatMap((comment) => comment[part]));
  const ranks = new Map(pieces.map((piece, rank) => [piece, rank]));
  const first = (count: number): string => spell((piece) => (ranks.get(piece) ?? 0) < count);
  let [fits, exceeds] = [0, pieces.length];
  while (exceeds - fits > 1) {
    const count = (fits + exceeds) >> 1;
    if (first(count).length <= maxLength) fits = count;
    else exceeds = count;
  }
  return first(fits);
}

function commentOn(plan: PlanReport, options: PlanView): Comment {
  const rows = plan.changes.flatMap((change) => {
    const action = actionOf(change);
    if (!action) return [];
    return {
      text: `| ${action} | ${code(change.address)} | ${code(change.type)} | ${originCell(change)} |`,
      destroys: destroys(change),
    };
  });
  const text = planLines(plan, options)
    .map((line) => glyphFirst(paint(line)))
    .join("\n");
  return {
    verdict: paint(planVerdict(plan)),
    rows,
    destructions: rows.filter((row) => row.destroys),
    others: rows.filter((row) => !row.destroys),
    warnings: [...(plan.differences ?? []).map(differenceText), ...planWarnings(plan)].map((warning) => ({
      text: `> **Warning:** ${code(warning)}`,
    })),
    text: text.split("\n\n").map((paragraph) => ({ text: paragraph })),
    fence: ticksFor(text, 3),
  };
}

function spelt(comment: Comment, isKept: (piece: Piece) => boolean): string {
  const kept = (pieces: readonly Piece[]): string[] => pieces.filter(isKept).map(({ text }) => text);
  const [rows, text] = [kept(comment.rows), kept(comment.text)];
  const { fence } = comment;
  const title = text.length < comment.text.length ? "The start of the plan" : "The whole plan";
  const blocks = [
    `### ${comment.verdict}`,
    omissions(comment, isKept),
    rows.length > 0 ? ["| Action | Address | Type | Origin |", "|---|---|---|---|", ...rows].join("\n") : [],
    kept(comment.warnings),
    text.length > 0
      ? [`<details><summary>${title}</summary>`, `${fence}diff\n${text.join("\n\n")}\n${fence}`, "</details>"]
      : [],
  ];
  return `${blocks.flat().join("\n\n")}\n`;
}

function omissions(comment: Comment, isKept: (piece: Piece) => boolean): string[] {
  const missing = (part: (typeof PARTS)[number]): number =>
    comment[part].filter((piece) => !isKept(piece)).length;
  const [destructions, warnings, others, text] = [
    missing("destructions"),
    missing("warnings"),
    missing("others"),
    missing("text"),
  ];
  const left = [
    destructions > 0 && `**${counted(destructions, "destruction")}**`,
    warnings > 0 && counted(warnings, "warning"),
    others > 0 && `${counted(others, "action")} that ${others === 1 ? "destroys" : "destroy"} nothing`,
    text > 0 && (text < comment.text.length ? "the rest of the plan's text" : "the plan's text"),
  ].filter(Boolean);
  return left.length > 0 ? [`> **Shortened.** Left out: ${left.join(", ")}.`] : [];
}

function destroys({ action, forgetsOld }: Change): boolean {
  return (action === "replace" && !forgetsOld) || action === "delete";
}

function actionOf(change: Change): string {
  const { action, movedFrom, importId, deferred, amendments } = change;
  const shown =
    ["create", "update", "replace", "delete", "forget"].includes(action) || (action === "read" && deferred);
  const steps = [
    movedFrom !== undefined && `move from ${code(movedFrom)}`,
    importId !== undefined && "import",
    amendments && !shown && "amend record",
    shown && (destroys(change) ? `**${action}**` : action),
  ];
  return steps.filter(Boolean).join(", ");
}

function originCell({ origin }: Change): string {
  if (origin?.kind !== "undo") return origin ? originText(origin) : "";
  return `**${originText({ ...origin, undone: { ...origin.undone, who: code(origin.undone.who) } })}**`;
}

/** Diff highlighting looks at the first column, and knows `!` for a change. */
export function glyphFirst(line: string): string {
  return line.replace(/^ {2}([-+~])/, (_, glyph: string) => `${glyph === "~" ? "!" : glyph}  `);
}

/** More backticks than any run in the text, so that the text cannot close them. */
export function ticksFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

export function code(text: string): string {
  const ticks = ticksFor(text, 1);
  const padding = ticks.length > 1 ? " " : "";
  return (
    ticks +
    padding +
    inert(text)
      .replace(/\s*\n\s*/g, " ")
      .replaceAll("|", "\\|") +
    padding +
    ticks
  );
}

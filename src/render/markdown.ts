import type { Change, PlanReport } from "../model/change.ts";
import { planLines, planWarnings, planVerdict, type PlanView } from "./plan.ts";
import { inert, paint } from "./text.ts";

/** A plan for a comment on a pull request: the verdict, a table of the actions, and the full text folded away. */
export function planMarkdown(plan: PlanReport, options: PlanView = {}): string {
  const rows = plan.changes.flatMap((change) => {
    const action = actionOf(change);
    return action ? `| ${action} | ${code(change.address)} | ${code(change.type)} |` : [];
  });
  const blocks = [
    `### ${paint(planVerdict(plan))}`,
    rows.length > 0 ? ["| Action | Address | Type |", "|---|---|---|", ...rows].join("\n") : [],
    planWarnings(plan).map((warning) => `> **Warning:** ${code(warning)}`),
    "<details><summary>The whole plan</summary>",
    fenced(
      planLines(plan, options)
        .map((line) => glyphFirst(paint(line)))
        .join("\n"),
    ),
    "</details>",
  ];
  return `${blocks.flat().join("\n\n")}\n`;
}

function actionOf({ action, movedFrom, importId, deferred }: Change): string {
  const shown = ["create", "update", "replace", "delete"].includes(action) || (action === "read" && deferred);
  const steps = [
    movedFrom !== undefined && `move from ${code(movedFrom)}`,
    importId !== undefined && "import",
    shown && (action === "replace" || action === "delete" ? `**${action}**` : action),
  ];
  return steps.filter(Boolean).join(", ");
}

/** Diff highlighting looks at the first column, and knows `!` for a change. */
function glyphFirst(line: string): string {
  return line.replace(/^ {2}([-+~])/, (_, glyph: string) => `${glyph === "~" ? "!" : glyph}  `);
}

/** More backticks than any run in the text, so that the text cannot close them. */
function ticksFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

function code(text: string): string {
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

function fenced(text: string): string {
  const ticks = ticksFor(text, 3);
  return `${ticks}diff\n${text}\n${ticks}`;
}

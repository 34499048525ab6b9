import { ACTIVE } from "../model/text.ts";

/** What a piece of text means. The terminal and the viewer each choose how that looks. */
export type Tone =
  | "add"
  | "remove"
  | "change"
  | "read"
  | "strong"
  | "faint"
  | "success"
  | "warning"
  | "error";

export interface Span {
  readonly tone: Tone;
  readonly text: string;
}

/** Tones travel beside the text, so nothing that a user or provider wrote can pass for markup. */
export type Line = string | readonly (string | Span)[];

export function toned(tone: Tone, text: string): Span {
  return { tone, text };
}

const COLOURS: Readonly<Record<Tone, string>> = {
  add: "32",
  remove: "31",
  change: "33",
  read: "36",
  strong: "1",
  faint: "2",
  success: "1;32",
  warning: "1;33",
  error: "1;31",
};

/** The text with all that could steer a terminal spelt as an escape, which JSON and CUE strings also accept. */
export function inert(text: string): string {
  return text.replace(ACTIVE, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For text from outside that must not start a line of its own. */
export function oneLine(text: string): string {
  return text.replaceAll("\n", "\\n");
}

export function paint(line: Line, colour = false): string {
  if (typeof line === "string") return inert(line);
  return line
    .map((part) => {
      if (typeof part === "string") return inert(part);
      return colour ? `\u001b[${COLOURS[part.tone]}m${inert(part.text)}\u001b[0m` : inert(part.text);
    })
    .join("");
}

/** Each line with its newline. */
export function paintLines(lines: readonly Line[], colour = false): string {
  return lines.map((line) => `${paint(line, colour)}\n`).join("");
}

/** The blocks that have lines, with a blank line between them. */
export function paragraphs(blocks: readonly (readonly Line[])[]): Line[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index > 0 ? ["", ...block] : block));
}

const WARNING = toned("warning", "Warning:");
const HINT = toned("strong", "Hint:");

export function warningLine(text: string): Line {
  return [WARNING, ` ${text}`];
}

export function hintLine(text: string): Line {
  return [HINT, ` ${text}`];
}

export function isAdvice(line: Line): line is readonly [Span, string] {
  return line[0] === WARNING || line[0] === HINT;
}

/** Rows in columns two spaces apart. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, cell.length)));
  return rows.map((row) =>
    oneLine(row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  ")).trimEnd(),
  );
}

import { resolve } from "node:path";
import { decodeText } from "../system/text.ts";
import { collecting, headline } from "./error.ts";
import type { Position, Problem } from "./host.ts";
import { disk, type FileSystem } from "./load/file-system.ts";
import { SourceFile } from "./syntax/source.ts";

const shownProblems = 50;
const shownPositions = 8;
const excerptWidth = 120;

/** Controls but for tab, and the characters that reorder text on screen. */
const active = /[^\P{Cc}\t]|[\u2028-\u202e\u2066-\u2069]/gu;
/** East Asian scripts and emoji take two cells of a terminal. */
const wide =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/gu;

/**
 * Shows problems as CUE words them, each position with its source line and a caret. Positions name files
 * relative to `directory`.
 */
export function renderProblems(
  problems: readonly Problem[],
  directory: string,
  fileSystem?: FileSystem,
): string {
  const lineAt = lineReader(directory, fileSystem);
  const distinct = [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
  const lines = distinct.slice(0, shownProblems).flatMap((problem) => problemLines(problem, lineAt));
  if (distinct.length > shownProblems) lines.push(`and ${distinct.length - shownProblems} more`);
  return lines.map(inert).join("\n");
}

/** Gives the line that a position lies on, if its file can be read. Each file is read once. */
export function lineReader(
  directory: string,
  fileSystem: FileSystem = disk,
): (position: Position) => string | undefined {
  const sources = new Map<string, SourceFile | undefined>();
  return ({ file, line }) => {
    if (!sources.has(file)) {
      const bytes = collecting([], () => fileSystem.read(resolve(directory, file)));
      sources.set(file, bytes && new SourceFile(file, decodeText(bytes)));
    }
    return sources.get(file)?.line(line);
  };
}

function problemLines(problem: Problem, lineAt: (position: Position) => string | undefined): string[] {
  const places = [...new Map(problem.positions.map((at) => [`${at.file}:${at.line}:${at.column}`, at]))];
  const first = headline(problem);
  const lines = (places.length === 0 || first.endsWith(":") ? first : `${first}:`).split("\n");
  for (const [place, position] of places.slice(0, shownPositions)) {
    lines.push(`    ${place}`);
    const line = lineAt(position);
    if (line?.trim()) lines.push(...excerpt(line, position.column - 1).map((text) => `        ${text}`));
  }
  if (places.length > shownPositions) lines.push(`    and ${places.length - shownPositions} more`);
  if (problem.hint !== undefined) lines.push(`    Hint: ${problem.hint}`);
  return lines;
}

/** The line without its indentation, cut to the part around `offset`, and a caret under that place. */
function excerpt(line: string, offset: number): [string, string] {
  const indent = Math.min(offset, line.length - line.trimStart().length);
  const start = line.length - indent > excerptWidth ? Math.max(indent, offset - excerptWidth / 2) : indent;
  const end = start + excerptWidth;
  const shown = (text: string): string => inert(text).replaceAll("\t", " ");
  const before = (start > indent ? "..." : "") + shown(line.slice(start, offset));
  const after = shown(line.slice(offset, end)) + (end < line.length ? "..." : "");
  const cells = before.replace(/\p{M}/gu, "").replace(wide, "  ").replace(/./gsu, " ");
  return [(before + after).trimEnd(), `${cells}^`];
}

function inert(text: string): string {
  return text.replace(active, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

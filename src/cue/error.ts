import type { Problem } from "./host.ts";
import { positionOf, type Span } from "./syntax/source.ts";

/** A CUE program that cannot be parsed, loaded or evaluated. */
export class CueError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(headline).join("\n"));
    this.name = "CueError";
    this.problems = problems;
  }
}

/** The first line of a problem, as CUE words it. */
export function headline(problem: Problem): string {
  return problem.path === "" ? problem.message : `${problem.path}: ${problem.message}`;
}

/** A problem with the program's text, which has no path yet. */
export function problemAt(
  code: Problem["code"],
  message: string,
  spans: readonly Span[],
  hint?: string,
): Problem {
  return {
    code,
    path: "",
    message,
    positions: spans.map(positionOf),
    ...(hint === undefined ? {} : { hint }),
  };
}

/** Refuses a program for a mistake in how it is put together. */
export function loadError(message: string, spans: readonly Span[] = [], hint?: string): CueError {
  return new CueError([problemAt("load", message, spans, hint)]);
}

/** The result of `step`, or undefined once the problems that it threw are added to `problems`. */
export function collecting<T>(problems: Problem[], step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    problems.push(...problemsOf(error));
    return undefined;
  }
}

/** Throws again whatever is not a `CueError`. */
export function problemsOf(error: unknown): readonly Problem[] {
  if (error instanceof CueError) return error.problems;
  throw error;
}

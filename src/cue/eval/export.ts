import { CueError } from "../error.ts";
import type { Evaluation, Problem } from "../host.ts";

/**
 * The package, or one expression, as `cue export` writes it. Throws `CueError`. An expression may be exported while
 * other fields are incomplete, but not while any has a conflict.
 */
export function exportJson(evaluation: Evaluation, expression?: string): string {
  const conflicts = expression === undefined ? [] : evaluation.root.validate({ concrete: false });
  if (conflicts.length > 0) throw new CueError(conflicts);
  const cursor = expression === undefined ? evaluation.root : evaluation.expression(expression);
  const problems = cursor.validate({ concrete: true });
  if (problems.length > 0) throw new CueError(problems);
  const text = cursor.json();
  if (text !== undefined) return `${text}\n`;
  const read = cursor.read();
  const unknown: Problem = { code: "incomplete", path: "", message: "value is not known yet", positions: [] };
  throw new CueError("problems" in read ? read.problems : [unknown]);
}

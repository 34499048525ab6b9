import { CueError } from "../error.ts";
import type { Datum, Evaluation } from "../host.ts";

const INDENT = "    ";

/**
 * The package, or one expression, as `cue export` writes it. Throws `CueError`. An expression may be exported while
 * other fields are incomplete, but not while any has a conflict.
 */
export function exportJson(evaluation: Evaluation, expression?: string): string {
  const conflicts = expression === undefined ? [] : evaluation.root.validate({ concrete: false });
  if (conflicts.length > 0) throw new CueError(conflicts);
  const cursor = expression === undefined ? evaluation.root : evaluation.expression(expression);
  const problems = cursor.validate({ concrete: true });
  const result = problems.length > 0 ? { problems } : cursor.read();
  if ("problems" in result) throw new CueError(result.problems);
  return `${formatDatum(result.datum)}\n`;
}

/** JSON in the layout of `cue export`. Throws `CueError` at an unknown. */
export function formatDatum(datum: Datum, margin = ""): string {
  switch (datum.kind) {
    case "null":
      return "null";
    case "bool":
    case "string":
      return JSON.stringify(datum.value);
    case "int":
    case "float":
      return datum.text;
    case "bytes":
      return `"${Buffer.from(datum.value).toString("base64")}"`;
    case "list": {
      const inner = margin + INDENT;
      return block(
        "[",
        datum.items.map((item) => formatDatum(item, inner)),
        "]",
        margin,
      );
    }
    case "struct": {
      const inner = margin + INDENT;
      const lines: string[] = [];
      datum.fields.forEach((field, name) =>
        lines.push(`${JSON.stringify(name)}: ${formatDatum(field, inner)}`),
      );
      return block("{", lines, "}", margin);
    }
    case "unknown":
      throw new CueError([
        { code: "incomplete", path: "", message: "value is not known yet", positions: [] },
      ]);
  }
}

function block(open: string, lines: readonly string[], close: string, margin: string): string {
  const start = `\n${margin}${INDENT}`;
  return lines.length === 0 ? open + close : `${open}${start}${lines.join(`,${start}`)}\n${margin}${close}`;
}

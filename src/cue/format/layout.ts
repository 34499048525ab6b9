/** An output line. Its cells line up in columns with those of the lines around it. */
export interface Line {
  readonly indent: number;
  readonly cells: string[];
  /** Its cells do not line up with those above. */
  startsBlock: boolean;
}

export function layOut(lines: readonly Line[]): string {
  let start = 0;
  lines.forEach((line, index) => {
    const next = lines[index + 1];
    if (next !== undefined && !next.startsBlock && next.indent === line.indent) return;
    align(lines.slice(start, index + 1), 0);
    start = index + 1;
  });
  return lines.map(({ indent, cells }) => `${"\t".repeat(indent)}${cells.join(" ")}\n`).join("");
}

/** Pads one column in each run of lines that have a cell after it, and then the next column within that run. */
function align(lines: readonly Line[], column: number): void {
  let run: Line[] = [];
  for (const line of [...lines, undefined]) {
    if (line !== undefined && line.cells.length > column + 1) {
      run.push(line);
      continue;
    }
    if (run.length > 1) {
      const widest = run.reduce((most, { cells }) => Math.max(most, width(cells[column])), 0);
      for (const { cells } of run) cells[column] += " ".repeat(widest - width(cells[column]));
      align(run, column + 1);
    }
    run = [];
  }
}

function width(cell = ""): number {
  return cell.replace(/[\uDC00-\uDFFF]/g, "").length;
}

import type { Position } from "../host.ts";

/** A stretch of a source file, as offsets into its text. Every syntax node is one. */
export interface Span {
  readonly source: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** The text that syntax nodes point into. Lines are found only when a position is asked for. */
export class SourceFile {
  /** As shown in messages. */
  readonly name: string;
  /** With no byte order mark, and `\n` for every line ending. */
  readonly text: string;
  #lineStarts: Uint32Array | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  }

  position(offset: number): Position {
    const starts = this.#starts();
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.name, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  /** The text of a line, counted from 1, without its ending. */
  line(number: number): string | undefined {
    const starts = this.#starts();
    const start = starts[number - 1];
    if (start === undefined) return undefined;
    return this.text.slice(start, (starts[number] ?? this.text.length + 1) - 1);
  }

  #starts(): Uint32Array {
    return (this.#lineStarts ??= lineStartsOf(this.text));
  }
}

/** A typed array, since a file may have more lines than the heap has room for. */
function lineStartsOf(text: string): Uint32Array {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  const starts = new Uint32Array(lines);
  for (let line = 1, start = 0; line < lines; line++) starts[line] = start = text.indexOf("\n", start) + 1;
  return starts;
}

export function positionOf(span: Span): Position {
  return span.source.position(span.start);
}

/** The span as it was written, such as a literal with its quotes and escapes. */
export function textOf(span: Span): string {
  return span.source.text.slice(span.start, span.end);
}

import { type SourceFile, type Span, textOf } from "../syntax/source.ts";
import { layOut, type Line } from "./layout.ts";

/** What goes between two tokens on one line. A `column` is a space that lines up with the lines around. */
export type Gap = "none" | "space" | "column";

/** How many line ends go before a token. By default as many as the source has, up to one blank line. */
export interface Breaks {
  readonly least?: number;
  readonly most?: number;
}

/** Lays out tokens in source order, keeping the comments and line breaks that lie between them. */
export class Writer {
  readonly #text: string;
  readonly #comments: readonly Span[];
  #nextComment = 0;
  /** Where the last token or comment ended in the source. */
  #offset: number;
  #line: Line = { indent: 0, cells: [""], startsBlock: true };
  readonly #lines: Line[] = [this.#line];
  /** For each open construct, whether a line has started directly inside it. Only those indent. */
  readonly #levels: boolean[] = [];
  #blockDue = false;

  constructor(source: SourceFile, comments: readonly Span[], offset = 0) {
    this.#offset = offset;
    this.#text = source.text;
    this.#comments = comments;
  }

  /** The indentation of the current line. */
  get indent(): number {
    return this.#line.indent;
  }

  get atLineStart(): boolean {
    return this.#line.cells[0] === "";
  }

  /** Whether the source has a line end between the last token and `offset`. */
  breaksBefore(offset: number): boolean {
    return this.#lineEnds(offset) > 0;
  }

  /** Whether the line above `offset` is a comment, not yet written, that has the line to itself. */
  isDocumented(offset: number): boolean {
    return /\n[ \t\r,]*\/\/[^\n]*\n[ \t\r,]*$/.test(this.#text.slice(this.#offset, offset));
  }

  /** Moves on to the token at `offset`, over whatever comments and line ends come first. */
  moveTo(offset: number, gap: Gap, breaks: Breaks = {}): void {
    const least = this.commentsBefore(offset, breaks.least);
    this.#separate(Math.max(least, Math.min(this.#lineEnds(offset), breaks.most ?? 2)), gap);
    this.#offset = offset;
  }

  /** Writes the bracket that ends at `end`. It starts no indentation, so it lines up with its opener's line. */
  close(bracket: string, end: number, { least = 0, most = 1 }: Breaks): void {
    const owed = Math.max(least, this.#offset === this.#comments[this.#nextComment - 1]?.end ? 1 : 0);
    this.#separate(Math.max(owed, Math.min(this.#lineEnds(end), most)), "none", false);
    this.write(bracket, end);
  }

  /** Writes the comments before `offset`, and returns how many of the `least` line ends are still owed. */
  commentsBefore(offset: number, least = 0): number {
    let owed = least;
    for (;;) {
      const comment = this.#comments[this.#nextComment];
      if (comment === undefined || comment.start >= offset) return owed;
      const lineEnds = this.#lineEnds(comment.start);
      const hugsBracket = /[{[(]/.test(this.#text.charAt(comment.start - 1));
      this.#separate(lineEnds === 0 ? 0 : Math.max(lineEnds, owed), hugsBracket ? "none" : "column");
      this.write(textOf(comment).trimEnd(), comment.end);
      this.#nextComment++;
      owed = lineEnds === 0 ? Math.max(owed, 1) : 1;
    }
  }

  /** Adds to the current line. `end` is where the text ends in the source, if that is known. */
  write(text: string, end = this.#offset): void {
    this.#line.cells[this.#line.cells.length - 1] += text;
    this.#offset = end;
  }

  /** Writes text that has the span's comments in it already. */
  writeWhole(text: string, span: Span): void {
    while ((this.#comments[this.#nextComment]?.start ?? Infinity) < span.end) this.#nextComment++;
    this.write(text, span.end);
  }

  /** Indents whatever lines `body` starts, and says whether it started any directly. */
  indented(body: () => void): boolean {
    this.#levels.push(false);
    body();
    return this.#levels.pop() === true;
  }

  /** Keeps the next line from lining up with this one. */
  endBlock(): void {
    this.#blockDue = true;
  }

  finish(): string {
    this.commentsBefore(Infinity);
    return this.#isEmpty() ? "" : layOut(this.#lines);
  }

  #isEmpty(): boolean {
    return this.#lines.length === 1 && this.atLineStart;
  }

  #lineEnds(offset: number): number {
    let count = 0;
    for (let at = this.#offset; at < offset && count < 2; at++) if (this.#text[at] === "\n") count++;
    return count;
  }

  #separate(lineEnds: number, gap: Gap, indents = true): void {
    if (this.#isEmpty()) return;
    if (lineEnds === 0) {
      if (gap === "space") this.write(" ");
      if (gap === "column") this.#line.cells.push("");
      return;
    }
    if (lineEnds > 1) this.#lines.push({ indent: 0, cells: [""], startsBlock: true });
    if (indents && this.#levels.length > 0) this.#levels[this.#levels.length - 1] = true;
    this.#line = { indent: this.#levels.filter(Boolean).length, cells: [""], startsBlock: this.#blockDue };
    this.#lines.push(this.#line);
    this.#blockDue = false;
  }
}

import { formatJson, type Document } from "../../src/model/json.ts";
import { inert, isAdvice, paintLines, type Line } from "../../src/render/text.ts";

/** One result, for people and for `--json`. */
export interface Answer {
  readonly lines: readonly Line[];
  readonly document: Document;
}

/** Standard output or standard error. All that pravo prints passes through one, and so is inert. */
export class Channel {
  /** Both channels share one screen. */
  static #status: { readonly channel: Channel; readonly text: string } | undefined;
  readonly #stream: NodeJS.WriteStream;
  readonly #closing = new AbortController();
  colour: boolean;
  /** Completes the commands that a text suggests. */
  complete = (text: string): string => text;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.colour = this.isTerminal && !process.env.NO_COLOR;
    // oclif's own listener throws, and a reader that goes away must not end an apply half-way.
    stream.removeAllListeners("error");
    stream.on("error", (error) => this.#closing.abort(error));
  }

  get isTerminal(): boolean {
    return this.#stream.isTTY && process.env.TERM !== "dumb";
  }

  get size(): { readonly columns: number; readonly rows: number } {
    return { columns: this.#stream.columns || 80, rows: this.#stream.rows || 24 };
  }

  /** Aborts with the error once a write has failed. Later writes are dropped. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  print(lines: readonly Line[]): void {
    const completed = lines.map((line) => (isAdvice(line) ? [line[0], this.complete(line[1])] : line));
    this.write(paintLines(completed, this.colour));
  }

  /** For a document that ends in its own newline. */
  text(text: string): void {
    this.write(inert(text));
  }

  json(document: Document): void {
    this.print([formatJson(document, "  ")]);
  }

  /** Prints the form that was asked for. */
  answer({ json }: { readonly json?: boolean }, forms: Answer): void {
    if (json) this.json(forms.document);
    else this.print(forms.lines);
  }

  jsonLine(document: Document): void {
    this.print([formatJson(document)]);
  }

  /** On a terminal, shows a short line until anything else is printed. */
  status(text: string): void {
    if (!this.isTerminal || Channel.#status?.text === text) return;
    this.write(inert(text));
    Channel.#status = { channel: this, text };
  }

  /** Writes exactly this, controls included. */
  write(text: string): void {
    const shown = Channel.#status;
    Channel.#status = undefined;
    shown?.channel.write("\r\u001b[K");
    if (text !== "" && !this.closed.aborted) this.#stream.write(text);
  }

  /** Resolves when all that was written has left the process, or cannot. */
  flush(): Promise<void> {
    return new Promise((resolve) => this.#stream.write("", () => setImmediate(resolve)));
  }
}

export const stdout = new Channel(process.stdout);
export const stderr = new Channel(process.stderr);

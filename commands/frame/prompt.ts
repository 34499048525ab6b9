import { createInterface } from "node:readline";
import { toned } from "../../src/render/text.ts";
import type { Channel } from "./terminal.ts";

/** Asks for approval on standard input. One prompt serves a whole run, so piped answers last for every round. */
export class Prompt {
  readonly #channel: Channel;
  readonly #cancelled: AbortSignal;
  #answers: AsyncIterator<string, unknown> | undefined;
  #waiting = false;
  #release: (() => void) | undefined;

  constructor(channel: Channel, cancelled: AbortSignal) {
    this.#channel = channel;
    this.#cancelled = cancelled;
  }

  get waiting(): boolean {
    return this.#waiting;
  }

  /** Any answer but `yes`, the end of the input or a signal is a refusal. */
  async confirm(question: string): Promise<boolean> {
    const typed = process.stdin.isTTY;
    this.#channel.print(["", [toned("strong", question)], "  Only 'yes' will be accepted to approve.", ""]);
    this.#channel.write(typed ? "  Enter a value: " : "  Enter a value:\n");
    const answer = this.#cancelled.aborted ? undefined : await this.#read();
    if (typed) this.#channel.write("\n");
    return answer?.trim() === "yes" && !this.#cancelled.aborted;
  }

  /** Asks for a secret on a terminal, without showing it. Elsewhere there is no answer. */
  async secret(question: string): Promise<string | undefined> {
    if (!process.stdin.isTTY) return undefined;
    this.#channel.text(`${question} `);
    // With no output to echo to, readline's raw mode keeps what is typed off the screen.
    const lines = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
    const answer = await new Promise<string | undefined>((resolve) => {
      lines.once("line", resolve).once("close", () => resolve(undefined));
    });
    lines.close();
    this.#channel.write("\n");
    return answer;
  }

  async #read(): Promise<string | undefined> {
    if (!this.#answers) {
      const lines = createInterface({ input: process.stdin, terminal: false, signal: this.#cancelled });
      this.#answers = lines[Symbol.asyncIterator]();
      this.#release = () => process.stdin.destroy();
    }
    this.#waiting = true;
    const next = await this.#answers.next();
    this.#waiting = false;
    return next.done ? undefined : next.value;
  }

  /** Lets the process end although its input is still open. */
  close(): void {
    this.#release?.();
  }
}

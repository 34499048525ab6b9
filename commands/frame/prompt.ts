import { createInterface } from "node:readline";
import { toned } from "../../src/render/text.ts";
import type { Channel } from "./terminal.ts";

/** Asks for approval on standard input. One prompt serves a whole run, so piped answers last for every round. */
export class Prompt {
  readonly #channel: Channel;
  readonly #cancelled: AbortSignal;
  #answers: AsyncIterator<string, unknown> | undefined;
  #release: (() => void) | undefined;

  constructor(channel: Channel, cancelled: AbortSignal) {
    this.#channel = channel;
    this.#cancelled = cancelled;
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

  async #read(): Promise<string | undefined> {
    if (!this.#answers) {
      const lines = createInterface({ input: process.stdin, terminal: false, signal: this.#cancelled });
      this.#answers = lines[Symbol.asyncIterator]();
      this.#release = () => process.stdin.destroy();
    }
    const next = await this.#answers.next();
    return next.done ? undefined : next.value;
  }

  /** Lets the process end although its input is still open. */
  close(): void {
    this.#release?.();
  }
}

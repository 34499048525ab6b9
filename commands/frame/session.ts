import type { RunOptions } from "../../src/engine/options.ts";
import type { Progress } from "../../src/engine/progress.ts";
import type { Root } from "../../src/index.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { progressDocument } from "../../src/render/progress.ts";
import { toned, type Line } from "../../src/render/text.ts";
import { ProgressDisplay } from "./display.ts";
import { reportFailure } from "./failure.ts";
import { Prompt } from "./prompt.ts";
import { withRoot, type RootFlags } from "./root.ts";
import { stderr, stdout, type Answer, type Channel } from "./terminal.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** What standard output is for. With anything but text, what people read moves to standard error. */
export type Output = "text" | "document" | "events";

/** A run that may start providers: its progress, its questions and its answer to signals. */
export class Session {
  readonly prompt: Prompt;
  readonly #output: Output;
  readonly #channel: Channel;
  readonly #display: ProgressDisplay;
  readonly #halt = new AbortController();
  readonly #stop = new AbortController();

  private constructor(output: Output) {
    this.#output = output;
    this.#channel = output === "text" ? stdout : stderr;
    this.#display = new ProgressDisplay(this.#channel);
    this.prompt = new Prompt(this.#channel, this.#halt.signal);
  }

  static async run<Result>(
    flags: RootFlags,
    output: Output,
    work: (root: Root, session: Session) => Promise<Result>,
  ): Promise<Result> {
    const session = new Session(output);
    const interrupt = (): void => session.#interrupt();
    for (const signal of SIGNALS) process.on(signal, interrupt);
    try {
      return await withRoot(flags, (root) => work(root, session), {
        aside: (line) => session.#aside(line),
        onProgress: (event, txn) => session.#report(event, txn),
      });
    } finally {
      for (const signal of SIGNALS) process.off(signal, interrupt);
      session.#display.settle();
      session.prompt.close();
    }
  }

  get signals(): Required<Pick<RunOptions, "signal" | "stop">> {
    return { signal: this.#halt.signal, stop: this.#stop.signal };
  }

  /** Prints for people, set apart from any progress before it. */
  say(lines: readonly Line[]): void {
    const gap = this.#display.settle() ? [""] : [];
    this.#channel.print([...gap, ...lines]);
  }

  /** Like `say`, but always after a blank line. */
  conclude(lines: readonly Line[]): void {
    this.#display.settle();
    this.#channel.print(["", ...lines]);
  }

  /** Prints the answer on standard output, apart from the progress. */
  deliver(flags: RootFlags, forms: Answer): void {
    if (this.#display.settle() && stdout.isTerminal && stderr.isTerminal) stderr.print([""]);
    stdout.answer(flags, forms);
  }

  /** Clears the running work off the screen, before something else is written there. */
  settle(): void {
    this.#display.settle();
  }

  #report(event: Progress, txn: string): void {
    if (this.#output === "events") stdout.jsonLine(progressDocument(event, new Date().toISOString(), txn));
    // On one screen the events are the progress.
    if (this.#output !== "events" || !stdout.isTerminal) this.#display.report(event);
  }

  #aside(line: Line): void {
    this.#display.erase();
    stderr.print([line]);
  }

  #interrupt(): void {
    const announce = (text: string): void => {
      // A terminal has echoed ^C on the line where the cursor stood.
      if (stderr.isTerminal) stderr.write("\r");
      this.#aside([toned("warning", "Interrupted."), ` ${text}`]);
    };
    if (!this.#halt.signal.aborted) {
      if (!this.prompt.waiting) {
        announce("Nothing new starts; running work is finished and recorded. Interrupt again to stop it.");
      }
      this.#halt.abort();
    } else if (!this.#stop.signal.aborted) {
      announce("Providers are asked to stop, and get 30 s. Interrupt again to exit at once.");
      this.#stop.abort();
    } else {
      this.#display.settle();
      const hint = 'Run "pravo status": a call that was cut off leaves its node in doubt.';
      const error = new PravoError("failure", "interrupted three times; exiting without waiting", { hint });
      process.exit(reportFailure(error, { json: this.#output === "events", trace: false }));
    }
  }
}

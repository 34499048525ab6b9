import type { Progress, StepProgress } from "../../src/engine/progress.ts";
import { liveLines, progressLine, stillLine } from "../../src/render/progress.ts";
import { paintLines, type Line } from "../../src/render/text.ts";
import type { Channel } from "./terminal.ts";

const FRAME_MS = 100;
const REMINDER_MS = 10_000;
const CHANGES = new Set(["create", "update", "replace", "destroy"]);

interface RunningStep {
  readonly step: StepProgress;
  readonly since: number;
  reminders: number;
}

/**
 * Prints progress. On a terminal the running work is redrawn below the lines that stay; elsewhere a step that
 * takes long prints reminders.
 */
export class ProgressDisplay {
  readonly #channel: Channel;
  readonly #running = new Map<string, RunningStep>();
  #count: { done: number; readonly total: number } | undefined;
  #timer: NodeJS.Timeout | undefined;
  #liveRows = 0;
  #printed = false;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  readonly report = (event: Progress): void => {
    if (event.kind === "apply") this.#count = { done: 0, total: event.total };
    else if (isStep(event)) this.#track(event);
    const line = progressLine(event);
    if (line !== undefined) this.#print([line]);
  };

  /** Makes room for other output; the next frame draws the running work again. */
  erase(): void {
    this.#draw([], []);
  }

  #print(lines: readonly Line[]): void {
    this.#draw(lines, []);
    this.#printed = true;
  }

  /** Ends a stretch of progress, and tells whether it left any line. */
  settle(): boolean {
    clearInterval(this.#timer);
    this.erase();
    this.#running.clear();
    this.#timer = this.#count = undefined;
    const printed = this.#printed;
    this.#printed = false;
    return printed;
  }

  #track(step: StepProgress): void {
    const key = `${step.kind} ${step.address}`;
    if (step.phase === "start") {
      const { since = performance.now(), reminders = 0 } = this.#running.get(key) ?? {};
      this.#running.set(key, { step, since, reminders });
      this.#timer ??= setInterval(() => this.#tick(), FRAME_MS).unref();
      return;
    }
    this.#running.delete(key);
    if (this.#count && step.phase !== "error" && CHANGES.has(step.kind)) this.#count.done++;
  }

  #tick(): void {
    const now = performance.now();
    if (this.#channel.isTerminal) {
      const running = [...this.#running.values()].map(({ step, since }) => ({
        step,
        elapsedMs: now - since,
      }));
      this.#draw([], liveLines({ running, count: this.#count }, this.#channel.size));
      return;
    }
    for (const running of this.#running.values()) {
      const due = Math.floor((now - running.since) / REMINDER_MS);
      if (due > running.reminders) this.#print([stillLine(running.step, due * REMINDER_MS)]);
      running.reminders = due;
    }
  }

  #draw(lasting: readonly Line[], live: readonly Line[]): void {
    const erase = this.#liveRows > 0 ? `\u001b[${this.#liveRows}F\u001b[J` : "";
    this.#liveRows = live.length;
    this.#channel.write(erase + paintLines([...lasting, ...live], this.#channel.colour));
  }
}

function isStep(event: Progress): event is StepProgress {
  return event.kind !== "apply" && event.kind !== "note" && event.kind !== "lock";
}

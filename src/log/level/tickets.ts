import { mkdirSync, statSync, unlinkSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, ifPresent, namesIn, parseFields, readIfPresent } from "../files.ts";
import { LogError } from "../log.ts";
import { isAlive, thisRunner, type Runner } from "../runner.ts";

const POLL_MS = 4;
const TOUCH_MS = 1000;
/** A ticket that a waiter sees untouched for this long is void, unless a process that is known to live holds it. */
const SILENCE_MS = 10_000;
const HELD = "\n";

let issued = 0;

export function isTicket(text: string): boolean {
  return text.startsWith('{"machine":');
}

/**
 * A place in the queue for a directory: a numbered file, of which the lowest has its turn. It excludes other
 * tickets of this process too, which LevelDB's own lock does not survive.
 */
export class Ticket {
  readonly #queue: string;
  readonly #text = JSON.stringify({ ...thisRunner(), host: hostname(), ticket: issued++ });
  readonly #heartbeat = setInterval(() => this.touch(), TOUCH_MS).unref();
  /** For each ticket ahead: its date, and the wait at which that was first seen. Clocks may differ, so no dates are compared. */
  readonly #watched = new Map<number, { readonly touched: number; readonly since: number }>();
  #number = 0;

  private constructor(queue: string) {
    this.#queue = queue;
  }

  /** Resolves when it is this ticket's turn. */
  static async take(queue: string, timeoutMs: number): Promise<Ticket> {
    mkdirSync(queue, { recursive: true });
    const ticket = new Ticket(queue);
    try {
      await ticket.#awaitTurn(timeoutMs);
      return ticket;
    } catch (error) {
      ticket.leave();
      throw error;
    }
  }

  get isAwaited(): boolean {
    return this.#numbers().some((number) => number > this.#number);
  }

  touch(): void {
    try {
      utimesSync(this.#path(this.#number), new Date(), new Date());
    } catch {
      // A waiter finds out that its ticket is gone at its next poll.
    }
  }

  leave(): void {
    clearInterval(this.#heartbeat);
    if (this.#isInQueue()) this.#discard(this.#number);
  }

  async #awaitTurn(timeoutMs: number): Promise<void> {
    // Polls are counted, so that time spent suspended does not use up the wait.
    for (let waited = 0; ; waited += POLL_MS) {
      while (!this.#isInQueue()) this.#join();
      const [ahead] = this.#numbers().filter(
        (number) => number < this.#number && !this.#discardIfVoid(number, waited),
      );
      if (ahead === undefined) return writeFileSync(this.#path(this.#number), HELD, { flag: "a" });
      if (waited >= timeoutMs) {
        const { pid, host } = parseFields(this.#read(ahead) ?? "") ?? {};
        throw new LogError("busy", `process ${String(pid)} on ${String(host)} has not let go of it`);
      }
      await sleep(POLL_MS);
    }
  }

  #join(): void {
    this.#number = (this.#numbers().at(-1) ?? 0) + 1;
    try {
      writeFileSync(this.#path(this.#number), this.#text, { flag: "wx" });
    } catch (error) {
      if (codeOf(error) === "EEXIST") return;
      if (this.#read(this.#number) === "") this.#discard(this.#number);
      throw error;
    }
    // The number may have been freed since the listing, and a higher one may have its turn already.
    if (this.isAwaited) this.#discard(this.#number);
  }

  #discardIfVoid(number: number, waited: number): boolean {
    const text = this.#read(number);
    const touched = statSync(this.#path(number), { throwIfNoEntry: false })?.mtimeMs;
    if (text === undefined || touched === undefined || (text !== "" && !isTicket(text))) return true;
    const runner = parseFields(text) as Runner | undefined;
    const alive = runner && isAlive(runner);
    const watched = this.#watched.get(number);
    if (watched?.touched !== touched) this.#watched.set(number, { touched, since: waited });
    const silent = watched?.touched === touched && waited - watched.since > SILENCE_MS;
    const isVoid = alive === false || (silent && !(alive && text.endsWith(HELD)));
    if (isVoid) this.#discard(number);
    return isVoid;
  }

  #isInQueue(): boolean {
    return this.#number > 0 && this.#read(this.#number)?.startsWith(this.#text) === true;
  }

  #numbers(): number[] {
    return namesIn(this.#queue)
      .map(Number)
      .filter(Number.isInteger)
      .sort((a, b) => a - b);
  }

  #read(number: number): string | undefined {
    return readIfPresent(this.#path(number))?.toString();
  }

  #discard(number: number): void {
    ifPresent(() => unlinkSync(this.#path(number)));
  }

  #path(number: number): string {
    return join(this.#queue, String(number));
  }
}

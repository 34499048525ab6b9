/**
 * Runs computations on demand, remembers who read whom so that a change undoes only what it touches, and
 * keeps the call stack shallow however long a chain of references is.
 */
import { getHeapStatistics } from "node:v8";
import type { Span } from "../syntax/source.ts";
import { append } from "./append.ts";
import type { Check } from "./checks.ts";
import { NOWHERE } from "./expr.ts";
import { Failure } from "./failure.ts";
import { type Marks, union } from "./marks.ts";
import type { Presumption } from "./presumption.ts";
import { RunawayWatch } from "./runaway.ts";
import type { Slots } from "./slots.ts";
import type { Vertex } from "./vertex.ts";

export interface Limits {
  /** How deeply values may nest. */
  readonly depth: number;
  /** The length of one string, or of one list that an operator makes. */
  readonly size: number;
  /** The work allowed between two supplies. A step is about one conjunct unified into one field. */
  readonly steps: number;
}

export const DEFAULT_LIMITS: Limits = { depth: 500, size: 2 ** 26, steps: 20_000_000 };

/** Ends the whole evaluation, so that no disjunction or `== _|_` can take it for an answer. */
export class LimitError extends Error {
  readonly failure: Failure;

  constructor(message: string, at: Span, code: Failure["code"] = "limit") {
    super(message);
    this.failure = new Failure(code, true, message, [at]);
  }
}

/** A computation whose result is kept until something that it read changes. */
export abstract class Cell {
  state: "fresh" | "running" | "done" = "fresh";
  /** Most cells have one, which is spared a list. */
  readers: Cell | Cell[] | undefined;
  /** What the result was derived from. */
  marks: Marks;
  /** How often evaluation has gone round a cycle in it, or on the way to it, since the last supply. */
  laps = 0;

  /** May be cut short once, wherever it forces another cell, and is then called again. */
  abstract compute(machine: Machine): void;
  abstract clear(): void;

  /** Whether, after a supply, it is worth computing at once to see if its readers can be spared. */
  get confirmable(): boolean {
    return false;
  }

  /** Computes it again. True if its readers would get what they got before. */
  confirm(_machine: Machine): boolean {
    return false;
  }
}

function readersOf({ readers }: Cell): Cell[] {
  return readers === undefined ? [] : Array.isArray(readers) ? readers : [readers];
}

function addReader(cell: Cell, reader: Cell): void {
  const { readers } = cell;
  if (readers === undefined) cell.readers = reader;
  else if (!Array.isArray(readers)) cell.readers = readers === reader ? readers : [readers, reader];
  else if (readers.at(-1) !== reader) cell.readers = append(readers, reader);
}

/** Work of a cell that was begun on behalf of another, and must be put back if it is cut short. */
export interface Errand {
  putBack(): void;
}

/** Unwinds the call stack, leaving the machine's own stack to say what was under way. */
const SUSPEND = new Error("suspended");
const MOST_NESTED_CELLS = 120;
const STEPS_BETWEEN_CHECKS = 2000;
/** Beyond this share the collector thrashes, and soon ends the process. */
const MOST_OF_HEAP = 0.75;

export class Machine {
  readonly limits: Limits;
  slots: Slots | undefined;
  /** Loaded only for programs that use `=~` or `!~`. */
  matches: ((pattern: string, subject: string | Uint8Array) => boolean) | undefined;
  /** The validators that are running, outermost first. */
  readonly checks: Check[] = [];
  readonly presumptions = new Map<Vertex, Presumption>();
  /** The cell on whose behalf things are being read. */
  reader: Cell | undefined;
  /** The marks of all that the present operation has read. No operation has to pass them on itself. */
  marks: Marks;
  /** Changes whenever a result is undone. */
  epoch = 0;
  steps = 0;
  #nextCheck = 0;
  runaway = new RunawayWatch();
  /** Where the latest step was taken. */
  at: Span = NOWHERE;
  readonly stack: (Cell | Errand)[] = [];
  /** How much of the stack has no frames on the call stack; undefined if nobody would catch a suspension. */
  #floor: number | undefined;
  /** Who saw a running cell's unfinished result. */
  readonly #watchers = new Map<Cell, Cell[]>();

  constructor(limits: Limits) {
    this.limits = limits;
  }

  step(at: Span, count = 1): void {
    this.at = at;
    this.steps += count;
    if (this.steps > this.#nextCheck) this.#check(at);
  }

  /** Gives the next piece of work the whole allowance of steps. */
  renewSteps(): void {
    this.#nextCheck -= this.steps;
    this.steps = 0;
    this.runaway = new RunawayWatch();
  }

  #check(at: Span): void {
    const { steps } = this.limits;
    if (this.steps > steps) throw new LimitError(`evaluation takes more than ${steps} steps`, at);
    for (const frame of this.stack) if (frame instanceof Cell) this.runaway.noteWork(frame.laps, this.steps);
    if (this.runaway.isEndless) throw new LimitError("structural cycle that does not end", at, "cycle");
    const { used_heap_size: used, heap_size_limit: available } = getHeapStatistics();
    if (used > available * MOST_OF_HEAP) {
      throw new LimitError(
        `evaluation needs more than the ${Math.round(available / 2 ** 20)} MB of memory that it has`,
        at,
      );
    }
    this.#nextCheck = Math.min(this.steps + STEPS_BETWEEN_CHECKS, steps);
  }

  /** Accounts for a string or list that is about to be made. */
  allocate(size: number, at: Span): void {
    if (size > this.limits.size) throw new LimitError(`value is longer than ${this.limits.size}`, at);
    this.step(at, size >>> 4);
  }

  note(marks: Marks): void {
    if (marks !== undefined) this.marks = union(this.marks, marks);
  }

  depend(cell: Cell): void {
    const { reader } = this;
    if (reader !== undefined && reader !== cell) addReader(cell, reader);
  }

  /** Computes a cell if need be. False if it is already running, which is a cycle. */
  force(cell: Cell): boolean {
    if (cell.state === "fresh") {
      cell.state = "running";
      this.stack.push(cell);
      if (this.#floor === undefined) this.#drive();
      else if (this.stack.length - this.#floor > MOST_NESTED_CELLS) throw SUSPEND;
      else this.#resume(cell);
    }
    this.depend(cell);
    return cell.state === "done";
  }

  /** Has the reader computed again once the running `cell` is done. */
  watch(cell: Cell): void {
    if (this.reader === undefined || this.reader === cell) return;
    const watchers = this.#watchers.get(cell);
    if (watchers === undefined) this.#watchers.set(cell, [this.reader]);
    else watchers.push(this.reader);
  }

  releaseWatchers(cell: Cell): void {
    const watchers = this.#watchers.size === 0 ? undefined : this.#watchers.get(cell);
    if (watchers === undefined) return;
    this.#watchers.delete(cell);
    this.#undo(watchers, undefined, 1);
  }

  /** Undoes a cell and all that read it, directly or not. Running cells are left to finish. */
  invalidate(cell: Cell): void {
    this.#undo([cell]);
  }

  /** Like `invalidate`, when nothing is running, but stops at cells whose results turn out the same. */
  revise(cell: Cell): void {
    const doubted: Cell[] = [];
    this.#undo([cell], doubted);
    for (const next of doubted) {
      const wanted = readersOf(next).some(({ state }) => state === "done");
      if (wanted && next.confirm(this)) continue;
      const readers = readersOf(next);
      next.readers = undefined;
      this.#undo(readers, doubted);
    }
  }

  /** Runs code that must not be cut short. */
  uninterrupted<T>(action: () => T): T {
    const floor = this.#floor;
    this.#floor = undefined;
    try {
      return action();
    } finally {
      this.#floor = floor;
    }
  }

  /** Runs code whose reads are nobody's: they leave no marks and make no dependency. */
  unobserved<T>(action: () => T): T {
    const { reader, marks } = this;
    this.reader = this.marks = undefined;
    try {
      return action();
    } finally {
      this.reader = reader;
      this.marks = marks;
    }
  }

  #undo(pending: Cell[], doubted?: Cell[], laps = 0): void {
    this.epoch++;
    for (let cell = pending.pop(); cell !== undefined; cell = pending.pop()) {
      if (cell.state === "running") continue;
      if (cell.state === "done") cell.laps = doubted === undefined ? cell.laps + laps : 0;
      if (doubted !== undefined && cell.confirmable) {
        if (cell.state === "done") doubted.push(cell);
        this.#reset(cell);
        continue;
      }
      const readers = readersOf(cell);
      cell.readers = undefined;
      if (cell.state === "done") this.#reset(cell);
      // Counted without a check, which could leave the undoing half done.
      this.steps += readers.length >>> 2;
      for (const reader of readers) {
        if (reader.state === "running") addReader(cell, reader);
        else pending.push(reader);
      }
    }
  }

  #reset(cell: Cell): void {
    cell.state = "fresh";
    cell.marks = undefined;
    cell.clear();
  }

  #resume(cell: Cell): void {
    const { reader, marks } = this;
    this.reader = cell;
    this.marks = undefined;
    cell.compute(this);
    cell.marks = union(cell.marks, this.marks);
    this.releaseWatchers(cell);
    cell.state = "done";
    this.runaway.noteWork(cell.laps, this.steps);
    this.stack.pop();
    this.reader = reader;
    this.marks = marks;
  }

  /** Finishes the cell on top of the stack, and whatever is left above it by suspensions, innermost first. */
  #drive(): void {
    const { reader, marks, stack } = this;
    const base = stack.length - 1;
    try {
      for (let begun = false; stack.length > base;) begun = this.#finishTop(begun);
    } finally {
      while (stack.length > base) {
        const left = stack.pop();
        if (left instanceof Cell) this.#reset(left);
      }
      this.#floor = undefined;
      this.reader = reader;
      this.marks = marks;
    }
  }

  /**
   * False if it was suspended, which leaves a cell on top that has not begun. A cell that has begun is not cut
   * short a second time, or one that makes new cells on each attempt might never finish.
   */
  #finishTop(begun: boolean): boolean {
    const top = this.stack.at(-1);
    if (!(top instanceof Cell)) {
      this.stack.pop();
      top?.putBack();
      return true;
    }
    this.#floor = begun ? undefined : this.stack.length;
    try {
      this.#resume(top);
      return true;
    } catch (error) {
      if (error !== SUSPEND) throw error;
      return false;
    }
  }
}

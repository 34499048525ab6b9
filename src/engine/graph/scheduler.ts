export interface Task {
  /** Asked again whenever all that it named are done, since what a node reads can turn on what it has read. */
  needs(): Iterable<Task>;
  /** An order that gives way where it would close a cycle; the least firm goes first. Asked once. */
  readonly preference?: { readonly firmness: number; follows(): Iterable<Task> };
  /** How much of a place it takes while it runs: at most 1, which is the default. A power of two adds up exactly. */
  weight?(): number;
  /** Work that needs no waiting returns nothing, and takes no place among the running tasks. */
  run(): Promise<void> | void;
}

/** Thrown by a task that gives up because the rest is stopping. It is then neither done nor an error. */
export class Withdrawal extends Error {}

export interface ScheduleOptions {
  readonly parallelism: number;
  /** After a failure, still run what does not depend on it. */
  readonly keepGoing: boolean;
  /** Once aborted, nothing new starts. */
  readonly signal?: AbortSignal | undefined;
  /** Hears at once that a task has failed, while others may still be running. */
  readonly onFailure?: () => void;
}

export interface ScheduleResult {
  readonly errors: readonly unknown[];
  /** Tasks that each need the next, and the last the first. */
  readonly cycle?: readonly Task[];
  /** Whether every task ran. */
  readonly complete: boolean;
}

interface Entry {
  readonly task: Task;
  done: boolean;
  asked: boolean;
  readonly waitsFor: Map<Entry, "needed" | "preferred">;
  readonly waiters: Entry[];
}

/** Runs `tasks` and all that they need, each once. Resolves when nothing is running. */
export function schedule(tasks: Iterable<Task>, options: ScheduleOptions): Promise<ScheduleResult> {
  return new Promise((resolve) => new Schedule(options, resolve).start(tasks));
}

class Schedule {
  readonly #options: ScheduleOptions;
  readonly #resolve: (result: ScheduleResult) => void;
  readonly #entries = new Map<Task, Entry>();
  readonly #waiting = new Set<Entry>();
  readonly #queue: Entry[] = [];
  readonly #errors: unknown[] = [];
  #next = 0;
  /** The weight of the tasks that are running. */
  #running = 0;
  #done = 0;

  constructor(options: ScheduleOptions, resolve: (result: ScheduleResult) => void) {
    this.#options = options;
    this.#resolve = resolve;
  }

  start(tasks: Iterable<Task>): void {
    for (const task of tasks) this.#entry(task);
    this.#pump();
  }

  #entry(task: Task): Entry {
    let entry = this.#entries.get(task);
    if (!entry) {
      entry = { task, done: false, asked: false, waitsFor: new Map(), waiters: [] };
      this.#entries.set(task, entry);
      this.#queue.push(entry);
    }
    return entry;
  }

  get #halted(): boolean {
    return this.#options.signal?.aborted === true || (this.#errors.length > 0 && !this.#options.keepGoing);
  }

  #pump(): void {
    for (;;) {
      while (!this.#halted && this.#running + 1 <= this.#options.parallelism) {
        const entry = this.#queue[this.#next];
        if (!entry) break;
        this.#next++;
        this.#advance(entry);
      }
      if (this.#running > 0) return;
      const cycle = this.#halted || this.#errors.length > 0 ? undefined : this.#findCycle();
      if (cycle && this.#loosen(cycle)) continue;
      const complete = this.#done === this.#entries.size;
      return this.#resolve({ errors: this.#errors, complete, cycle: cycle?.map((entry) => entry.task) });
    }
  }

  #advance(entry: Entry): void {
    try {
      if (!entry.asked) this.#wait(entry, entry.task.preference?.follows() ?? [], "preferred");
      entry.asked = true;
      this.#wait(entry, entry.task.needs(), "needed");
      if (entry.waitsFor.size > 0) return void this.#waiting.add(entry);
      const work = entry.task.run();
      if (work) void this.#track(entry, work);
      else this.#finish(entry);
    } catch (error) {
      this.#fail(error);
    }
  }

  async #track(entry: Entry, work: Promise<void>): Promise<void> {
    const weight = entry.task.weight?.() ?? 1;
    this.#running += weight;
    try {
      await work;
      this.#finish(entry);
    } catch (error) {
      if (!(error instanceof Withdrawal)) this.#fail(error);
    }
    this.#running -= weight;
    this.#pump();
  }

  #fail(error: unknown): void {
    this.#errors.push(error);
    this.#options.onFailure?.();
  }

  #wait(entry: Entry, tasks: Iterable<Task>, how: "needed" | "preferred"): void {
    for (const task of tasks) {
      const other = this.#entry(task);
      if (other.done) continue;
      entry.waitsFor.set(other, how);
      other.waiters.push(entry);
    }
  }

  #finish(entry: Entry): void {
    entry.done = true;
    this.#done++;
    for (const waiter of entry.waiters) this.#release(waiter, entry);
  }

  #release(waiter: Entry, awaited: Entry): void {
    waiter.waitsFor.delete(awaited);
    if (waiter.waitsFor.size === 0 && this.#waiting.delete(waiter)) this.#queue.push(waiter);
  }

  /** With nothing running, every waiting task waits on another, so any path through them comes round. */
  #findCycle(): Entry[] | undefined {
    const path = new Set<Entry>();
    let [entry] = this.#waiting;
    while (entry && !path.has(entry)) {
      path.add(entry);
      [entry] = entry.waitsFor.keys();
    }
    const entries = [...path];
    return entry && entries.slice(entries.indexOf(entry));
  }

  #loosen(cycle: readonly Entry[]): boolean {
    const [weakest] = cycle
      .map((entry, index) => ({ entry, awaited: cycle[(index + 1) % cycle.length] ?? entry }))
      .filter(({ entry, awaited }) => entry.waitsFor.get(awaited) === "preferred")
      .sort((a, b) => (a.entry.task.preference?.firmness ?? 0) - (b.entry.task.preference?.firmness ?? 0));
    if (weakest) this.#release(weakest.entry, weakest.awaited);
    return weakest !== undefined;
  }
}

/** How long a lock is kept after its last use, in case another follows. */
const LINGER_MS = 40;
/** How long a busy user keeps it while others wait. */
const TURN_MS = 250;

/** The first use of `performance` loads a module, which a short command would feel. */
function uptimeMs(): number {
  return process.uptime() * 1000;
}

export interface Held {
  /** Whether another process waits. Also shows that this one is alive. */
  isAwaited(): boolean;
  close(): Promise<void>;
}

/** Holds a lock for as long as it is in use and a moment more, and gives way between uses. Uses may nest. */
export class Lease<Lock extends Held> {
  static readonly #holding = new Set<Lease<Held>>();
  static #suspending = false;

  readonly #acquire: () => Promise<Lock>;
  #lock: Promise<Lock> | undefined;
  #held: Lock | undefined;
  #closed: Promise<void> = Promise.resolve();
  #users = 0;
  #turnEnds = 0;
  #linger: NodeJS.Timeout | undefined;

  constructor(acquire: () => Promise<Lock>) {
    this.#acquire = acquire;
  }

  get isHeld(): boolean {
    return this.#lock !== undefined;
  }

  async use<Result>(work: (lock: Lock) => Result | Promise<Result>): Promise<Result> {
    if (this.#users === 0 && this.#isTurnOver()) void this.release();
    this.#users++;
    try {
      return await work(this.#held ?? (await (this.#lock ??= this.#take())));
    } finally {
      this.#users--;
      if (Lease.#suspending || !this.#held) void this.release();
      else if (this.#linger) this.#linger.refresh();
      else this.#linger = setTimeout(() => void this.release(), LINGER_MS);
    }
  }

  /** Does nothing while it is in use. Never rejects: the system frees what a failed close leaves behind. */
  release(): Promise<void> {
    if (this.#users > 0 || !this.#lock) return this.#closed;
    const held = this.#held;
    clearTimeout(this.#linger);
    this.#lock = this.#held = this.#linger = undefined;
    const forget = (): void => Lease.#forget(this);
    return (this.#closed = (held?.close() ?? Promise.resolve()).then(forget, forget));
  }

  async #take(): Promise<Lock> {
    await this.#closed;
    if (Lease.#holding.size === 0) process.on("SIGTSTP", Lease.#suspend);
    Lease.#holding.add(this);
    this.#held = await this.#acquire();
    this.#turnEnds = uptimeMs() + TURN_MS;
    return this.#held;
  }

  #isTurnOver(): boolean {
    if (!this.#held || uptimeMs() < this.#turnEnds) return false;
    this.#turnEnds = uptimeMs() + TURN_MS;
    return this.#held.isAwaited();
  }

  /** Ctrl-Z takes effect once every lock is free, or a stopped process would shut out all others. */
  static readonly #suspend = (): void => {
    Lease.#suspending = true;
    for (const lease of Lease.#holding) void lease.release();
  };

  static #forget(lease: Lease<Held>): void {
    if (!Lease.#holding.delete(lease) || Lease.#holding.size > 0) return;
    process.off("SIGTSTP", Lease.#suspend);
    if (!Lease.#suspending) return;
    Lease.#suspending = false;
    process.kill(process.pid, "SIGTSTP");
  }
}

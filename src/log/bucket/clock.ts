/** The `Date` header counts whole seconds. */
const RESOLUTION_MS = 1000;

/** The store's time, as its answers tell it. This machine's own only fills in the fraction of a second. */
export class StoreClock {
  #origin = Date.now() - performance.now();

  now(): number {
    return Math.floor(this.#origin + performance.now());
  }

  /** `asked` is the `performance.now()` at which the request left. */
  observe(date: string | undefined, asked: number): void {
    const told = Date.parse(date ?? "");
    if (Number.isNaN(told)) return;
    const [earliest, latest] = [told - performance.now(), told + RESOLUTION_MS - asked];
    this.#origin = Math.min(Math.max(this.#origin, earliest), latest);
  }
}

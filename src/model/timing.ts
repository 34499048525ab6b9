// Says in the debugging log when a piece of work starts and how long it takes.

/** Takes a line for `-v`. Such a line never holds a value. */
export type Log = (message: string) => void;

/** The start is logged too, so that work which never ends is seen. */
export function timed<Result>(
  log: Log | undefined,
  what: string,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!log) return work();
  log(`${what}...`);
  const start = performance.now();
  const report = (outcome: string): void =>
    log(`${what} ${outcome} ${(performance.now() - start).toFixed(1)} ms`);
  const result = work();
  result.then(
    () => report("took"),
    () => report("failed after"),
  );
  return result;
}

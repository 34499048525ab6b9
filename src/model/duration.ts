/** The clocks of two machines that keep time differ by less. */
export const SKEW_MS = 60_000;

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** Whole seconds in their two largest units: `0s`, `1m5s`, `3d4h`. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const index = UNITS.findIndex(([, size]) => seconds >= size);
  const [unit, size] = UNITS[index] ?? ["s", 1];
  const [lesser, lesserSize] = UNITS[index + 1] ?? ["", Infinity];
  const rest = Math.floor((seconds % size) / lesserSize);
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? `${rest}${lesser}` : ""}`;
}

const MILLISECONDS = new Map<string, number>([
  ["w", 604_800_000],
  ...UNITS.map(([unit, seconds]) => [unit, seconds * 1000] as const),
  ["ms", 1],
]);

/** Not a number if there is no such unit. */
export function millisecondsIn(count: number, unit: string): number {
  return count * (MILLISECONDS.get(unit) ?? NaN);
}

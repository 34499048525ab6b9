import { formatDuration, SKEW_MS } from "../model/duration.ts";

export function formatAge(time: string, now: number): string {
  const age = now - Date.parse(time);
  return age < -SKEW_MS ? "at an unknown time (its clock was ahead)" : `${formatDuration(age)} ago`;
}

/** RFC 3339 to the second, which also names a point in history. */
export function formatTime(time: string): string {
  return time.replace(/\.\d+Z$/, "Z");
}

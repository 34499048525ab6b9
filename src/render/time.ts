import { formatDuration } from "../model/duration.ts";

export function formatAge(time: string, now: number): string {
  return `${formatDuration(now - Date.parse(time))} ago`;
}

/** RFC 3339 to the second, which also names a point in history. */
export function formatTime(time: string): string {
  return time.replace(/\.\d+Z$/, "Z");
}

// Finds the point in the log that a time stands for. Events are in order and their times need not be: each was
// read from the clock of one machine.
import { SKEW_MS } from "../model/duration.ts";
import type { Header } from "./format.ts";
import type { Point } from "./history.ts";
import { newestFirst, type Past } from "./transactions.ts";

/** The search ends once this many more transactions speak for a point than against it. */
const CONVINCING = 100;

export interface Dated {
  /** The last event that is known to have happened by then; zero for none. */
  readonly point: Point;
  /** Events follow it, and none of them has a time that can be believed. */
  readonly isLastDated: boolean;
}

export async function lastEventBy(past: Past, time: number, now: number): Promise<Dated> {
  const { reader, projection } = past;
  if (projection.seq === 0 || time >= now) return { point: projection.seq, isLastDated: false };
  const timeOf = await believableTimes(past, now);
  let point = await lastEndingBy(past, time, timeOf);
  for await (const page of reader.pages(point, projection.seq)) {
    for (const { header } of page) {
      const then = timeOf(header);
      if (then === undefined) continue;
      if (then > time) return { point, isLastDated: false };
      point = header.seq;
    }
  }
  return { point, isLastDated: point < projection.seq };
}

type TimeOf = (header: Header) => number | undefined;

/** A time in the future is not believed, nor is one from before the state was created. */
async function believableTimes({ reader }: Past, now: number): Promise<TimeOf> {
  const created = Date.parse((await reader.at(1)).header.time);
  const [earliest, latest] = [created > now ? -Infinity : created - SKEW_MS, now + SKEW_MS];
  return ({ time }) => {
    const parsed = Date.parse(time);
    return parsed >= earliest && parsed <= latest ? parsed : undefined;
  };
}

/** The ending with the fewest transactions on the wrong side: later ones dated by `time`, earlier ones after it. */
async function lastEndingBy(past: Past, time: number, timeOf: TimeOf): Promise<Point> {
  // Going back, `misplaced` counts against the point where the search stands, up to a constant.
  let misplaced = 0;
  let best = { point: 0, misplaced: Infinity };
  for await (const located of newestFirst(past)) {
    if (!("header" in located)) continue;
    const then = timeOf(located.header);
    if (then === undefined) continue;
    if (then <= time && misplaced < best.misplaced) best = { point: located.header.seq, misplaced };
    misplaced += then <= time ? 1 : -1;
    if (misplaced >= best.misplaced + CONVINCING) break;
  }
  return misplaced < best.misplaced ? 0 : best.point;
}

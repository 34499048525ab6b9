/** A reading of a clock and a calendar, and how far that clock is ahead of UTC. */
export interface Moment {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly nanosecond: number;
  readonly offsetSeconds: number;
}

export const MONTHS =
  "January February March April May June July August September October November December".split(" ");
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** Midnight of a day, which may lie beyond its month. `Date.UTC` would move the years below 100. */
export function dateOf(year: number, month: number, day: number): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date;
}

export function dayOfYear({ year, month, day }: Moment): number {
  return (dateOf(year, month, day).getTime() - dateOf(year, 1, 0).getTime()) / 86_400_000;
}

export function momentAt(unixSeconds: number, nanosecond: number): Moment {
  const date = new Date(unixSeconds * 1000);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    nanosecond,
    offsetSeconds: 0,
  };
}

export function inUtc(moment: Moment): Moment {
  const midnight = dateOf(moment.year, moment.month, moment.day).getTime() / 1000;
  const clock = moment.hour * 3600 + moment.minute * 60 + moment.second;
  return momentAt(midnight + clock - moment.offsetSeconds, moment.nanosecond);
}

import { divideIntegers } from "../../number/arithmetic.ts";
import { BuiltinError } from "../builtin.ts";
import { constants, definePackage, fail, func, predicate } from "../define.ts";
import { int64, refine, string } from "../parameters.ts";
import { quote } from "../strconv/quote.ts";
import { inUtc, momentAt, MONTHS, WEEKDAYS } from "./calendar.ts";
import { formatDuration, NANOSECONDS, parseDuration } from "./duration.ts";
import { formatTime } from "./layout.ts";
import { parseTime } from "./parse.ts";

const RFC3339Nano = "2006-01-02T15:04:05.999999999Z07:00";

const time = refine(string, (text) => parseTime(RFC3339Nano, text));

function conforms(text: string, layout: string): true {
  try {
    parseTime(layout, text);
    return true;
  } catch (error) {
    if (!(error instanceof BuiltinError)) throw error;
    return fail(`invalid time ${quote(text)}`);
  }
}

function fromUnix(seconds: bigint, nanoseconds: bigint): string {
  const carried = divideIntegers("div", nanoseconds, NANOSECONDS.Second);
  const moment = momentAt(Number(seconds + carried), Number(nanoseconds - carried * NANOSECONDS.Second));
  return Number.isNaN(moment.year) ? fail("time out of range") : formatTime(RFC3339Nano, moment);
}

function numbered(names: readonly string[], first: number): Record<string, bigint> {
  return Object.fromEntries(names.map((name, index) => [name, BigInt(first + index)]));
}

const PARTS = ["year", "month", "day", "hour", "minute", "second", "nanosecond"] as const;

export const members = definePackage({
  ...constants({
    ...NANOSECONDS,
    ...numbered(MONTHS, 1),
    ...numbered(WEEKDAYS, 0),
    ANSIC: "Mon Jan _2 15:04:05 2006",
    UnixDate: "Mon Jan _2 15:04:05 MST 2006",
    RubyDate: "Mon Jan 02 15:04:05 -0700 2006",
    RFC822: "02 Jan 06 15:04 MST",
    RFC822Z: "02 Jan 06 15:04 -0700",
    RFC850: "Monday, 02-Jan-06 15:04:05 MST",
    RFC1123: "Mon, 02 Jan 2006 15:04:05 MST",
    RFC1123Z: "Mon, 02 Jan 2006 15:04:05 -0700",
    RFC3339: "2006-01-02T15:04:05Z07:00",
    RFC3339Nano,
    RFC3339Date: "2006-01-02",
    Kitchen: "3:04PM",
    Kitchen24: "15:04",
  }),
  Duration: predicate([refine(string, parseDuration)], () => true),
  ParseDuration: func([string], parseDuration),
  FormatDuration: func([int64], formatDuration),
  Time: predicate([string], (text) => conforms(text, RFC3339Nano)),
  Format: predicate([string, string], conforms),
  FormatString: func([string, time], formatTime),
  Parse: func([string, string], (layout, text) => formatTime(RFC3339Nano, inUtc(parseTime(layout, text)))),
  Unix: func([int64, int64], fromUnix),
  Split: func([time], (moment) => new Map(PARTS.map((part) => [part, BigInt(moment[part])]))),
});

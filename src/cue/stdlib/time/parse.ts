import { fail } from "../define.ts";
import { quote } from "../strconv/quote.ts";
import { dateOf, type Moment, MONTHS, WEEKDAYS } from "./calendar.ts";
import { splitLayout } from "./layout.ts";

type Reading = Partial<Record<keyof Moment | "yearDay" | "halfDay", number>>;

const ONE_OR_TWO = /^\d\d?/;
const TWO = /^\d\d/;
const FRACTION = /^[.,]\d+/;
const ZONE_NAME =
  /^(?:UTC|ChST|MeST|GMT(?:[+-](?:2[0-3]|[01]?\d)(?!\d))?|[+-](?:2[0-3]|[01]?\d)(?!\d)|(?:WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z]))/;

/** The elements that are a plain number: what it counts, how it is written, and its bounds. */
const NUMBERS = new Map<string, readonly [keyof Reading, RegExp, number, number]>([
  ["2006", ["year", /^\d{4}/, 0, 9999]],
  ["1", ["month", ONE_OR_TWO, 1, 12]],
  ["01", ["month", TWO, 1, 12]],
  ["2", ["day", ONE_OR_TWO, 0, 99]],
  ["02", ["day", TWO, 0, 99]],
  ["_2", ["day", /^ ?\d\d?/, 0, 99]],
  ["002", ["yearDay", /^\d{3}/, 0, 999]],
  ["__2", ["yearDay", /^ {0,2}\d{1,3}/, 0, 999]],
  ["15", ["hour", ONE_OR_TWO, 0, 23]],
  ["3", ["hour", ONE_OR_TWO, 0, 12]],
  ["03", ["hour", TWO, 0, 12]],
  ["4", ["minute", ONE_OR_TWO, 0, 59]],
  ["04", ["minute", TWO, 0, 59]],
  ["5", ["second", ONE_OR_TWO, 0, 59]],
  ["05", ["second", TWO, 0, 59]],
]);

class TimeReader {
  readonly #layout: string;
  readonly #text: string;
  readonly #reading: Reading = {};
  #rest: string;

  constructor(layout: string, text: string) {
    this.#layout = layout;
    this.#text = text;
    this.#rest = text;
  }

  read(): Moment {
    const parts = splitLayout(this.#layout);
    for (const [index, part] of parts.entries()) {
      if (index % 2 === 0) this.#literal(part);
      else this.#element(part);
      // Seconds may have a fraction that the layout does not mention.
      const isSeconds = index % 2 === 1 && part.endsWith("5") && part !== "15";
      if (isSeconds && !/^[.,]/.test(parts[index + 2] ?? "")) this.#element(".9");
    }
    if (this.#rest !== "") this.#refuse(`extra text: ${quote(this.#rest)}`);
    return this.#finish();
  }

  #finish(): Moment {
    const { yearDay, halfDay, ...stated } = this.#reading;
    const defaults = {
      year: 0,
      month: 1,
      day: 1,
      hour: 0,
      minute: 0,
      second: 0,
      nanosecond: 0,
      offsetSeconds: 0,
    };
    const moment = { ...defaults, ...stated };
    if (halfDay !== undefined && moment.hour <= 12) moment.hour = (moment.hour % 12) + 12 * halfDay;
    if (yearDay !== undefined) {
      const date = dateOf(moment.year, 1, yearDay);
      if (date.getUTCFullYear() !== moment.year) this.#refuse("day-of-year out of range");
      moment.month = date.getUTCMonth() + 1;
      moment.day = date.getUTCDate();
      if ((stated.month ?? moment.month) !== moment.month) this.#refuse("day-of-year does not match month");
      if ((stated.day ?? moment.day) !== moment.day) this.#refuse("day-of-year does not match day");
    }
    const exists = dateOf(moment.year, moment.month, moment.day).getUTCDate() === moment.day;
    return exists ? moment : this.#refuse("day out of range");
  }

  /** A run of spaces stands for any run of spaces, or for none at the end. */
  #literal(literal: string): void {
    for (const piece of literal.match(/ +|[^ ]+/g) ?? []) {
      if (piece.startsWith(" ")) this.#take(/^(?: +|$)/, literal);
      else if (this.#rest.startsWith(piece)) this.#rest = this.#rest.slice(piece.length);
      else this.#mismatch(literal);
    }
  }

  #element(element: string): void {
    const reading = this.#reading;
    const numeric = NUMBERS.get(element);
    if (numeric) {
      const [unit, pattern, least, most] = numeric;
      const value = Number(this.#take(pattern, element));
      reading[unit] = value >= least && value <= most ? value : this.#refuse(`${unit} out of range`);
    } else if (element === "06") {
      const year = Number(this.#take(TWO, element));
      reading.year = year + (year >= 69 ? 1900 : 2000);
    } else if (element.startsWith("Jan")) {
      reading.month = this.#name(MONTHS, element) + 1;
    } else if (element.startsWith("Mon")) {
      this.#name(WEEKDAYS, element);
    } else if (element === "PM" || element === "pm") {
      reading.halfDay = Number(this.#take(element === "PM" ? /^[AP]M/ : /^[ap]m/, element) === element);
    } else if (element === "MST") {
      // An abbreviation is ambiguous, so it moves no clock.
      this.#take(ZONE_NAME, element);
    } else if (/^[.,]/.test(element)) {
      if (element.endsWith("9") && !FRACTION.test(this.#rest)) return;
      const pattern = element.endsWith("9") ? FRACTION : new RegExp(`^[.,]\\d{${element.length - 1}}`);
      reading.nanosecond = Number(this.#take(pattern, element).slice(1, 10).padEnd(9, "0"));
    } else {
      reading.offsetSeconds = this.#offset(element);
    }
  }

  #name(names: readonly string[], element: string): number {
    const forms = names.map((name) => name.toLowerCase().slice(0, element.length === 3 ? 3 : undefined));
    return forms.indexOf(this.#take(new RegExp(`^(?:${forms.join("|")})`, "i"), element).toLowerCase());
  }

  #offset(element: string): number {
    const signed = `[+-]${element.slice(1).replace(/\d/g, "\\d")}`;
    const text = this.#take(new RegExp(element.startsWith("Z") ? `^(?:Z|${signed})` : `^${signed}`), element);
    const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d/g) ?? []).map(Number);
    if (hours > 24) this.#refuse("time zone offset hour out of range");
    if (minutes > 60 || seconds > 60)
      this.#refuse(`time zone offset ${minutes > 60 ? "minute" : "second"} out of range`);
    return (text.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  }

  #take(pattern: RegExp, element: string): string {
    const taken = pattern.exec(this.#rest)?.[0] ?? this.#mismatch(element);
    this.#rest = this.#rest.slice(taken.length);
    return taken;
  }

  #mismatch(element: string): never {
    const what = `parsing time ${quote(this.#text)} as ${quote(this.#layout)}`;
    return fail(`${what}: cannot parse ${quote(this.#rest)} as ${quote(element)}`);
  }

  #refuse(reason: string): never {
    return fail(`parsing time ${quote(this.#text)}: ${reason}`);
  }
}

export function parseTime(layout: string, text: string): Moment {
  return new TimeReader(layout, text).read();
}

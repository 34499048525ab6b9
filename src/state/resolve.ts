import { addressOf } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { millisecondsIn, SKEW_MS } from "../model/duration.ts";
import { parsePath } from "../model/path.ts";
import { addressHint, didYouMean } from "../model/suggestion.ts";
import type { Point } from "./history.ts";
import { lastEventBy } from "./times.ts";
import { locate, newestFirst, spanOf, trailOf, Effects, type Past } from "./transactions.ts";

const HEAD = /^head(?:~(\d*))?$/i;
const BEFORE = /^([^~]+)~(\d*)$/;
const EVENT = /^@(\d+)$/;
const REVISION = /^(.+)@r(\d+)$/;
const AGO = /^(\d+(?:\.\d+)?) *(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?) +ago$/;
const TIME_OF_DAY = String.raw`(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)(?: ?(Z|UTC|[+-]\d\d(?::?\d\d)?))?`;
const CLOCK = new RegExp(`^${TIME_OF_DAY}$`, "i");
const DATE = new RegExp(String.raw`^(\d{4}-\d\d-\d\d)(?:[T ]${TIME_OF_DAY})?$`, "i");
const TRANSACTION = /^(?:[0-9a-f]+|\d{8}T[\dZ]*(?:-[0-9a-f]*)?)$/;
const MOST_CANDIDATES = 5;

/** Whether a tag of this name could be mistaken for another form of REV. */
export function isReserved(name: string): boolean {
  return [HEAD, DATE, CLOCK, /^(?:\d+|[0-9a-f]{6}|\d{8}T.*)$/].some((form) => form.test(name));
}

export interface Resolving {
  readonly now: number;
  /** A time before the first event stands for the very beginning, and is no mistake. */
  readonly openEnded: boolean;
}

export async function resolve(past: Past, rev: string, resolving: Resolving): Promise<Point> {
  const [, base, back] = past.projection.tags.has(rev) ? [] : (BEFORE.exec(rev) ?? []);
  if (base === undefined) return resolveName(past, rev, resolving, "");
  const from = await resolveName(past, base, resolving, rev.slice(base.length));
  return changesBefore(past, from, { rev, base, back: Number(back || 1) });
}

/** `suffix` is the `~N` that follows it, which a suggestion keeps. */
async function resolveName(
  past: Past,
  rev: string,
  { now, openEnded }: Resolving,
  suffix: string,
): Promise<Point> {
  const tagged = past.projection.tags.get(rev);
  if (tagged !== undefined) return tagged;
  if (HEAD.test(rev)) return past.projection.seq;
  const [, seq] = EVENT.exec(rev) ?? [];
  if (seq !== undefined) {
    if (Number(seq) <= past.projection.seq) return Number(seq);
    throw unknown(rev, `the log ends at @${past.projection.seq}`);
  }
  const [, address, revision] = REVISION.exec(rev) ?? [];
  if (address !== undefined) return resolveRevision(past, rev, address, Number(revision));
  const time = parseTime(rev, now);
  if (time !== undefined) {
    const { point, isLastDated } = await lastEventBy(past, time, now);
    // Whatever their clock said, the last runs are over by now, so they belong to "a moment ago".
    if (isLastDated && !openEnded && AGO.test(rev) && now - time <= SKEW_MS) return past.projection.seq;
    if (point > 0 || openEnded) return point;
    const first = past.projection.seq > 0 ? (await past.reader.at(1)).header.time : undefined;
    throw unknown(rev, first ? `the log begins at ${first}` : "nothing has been recorded");
  }
  return resolveTransaction(past, rev, suffix);
}

function unknown(rev: string, detail: string, hint?: string): PravoError {
  return new PravoError("failure", `unknown revision ${JSON.stringify(rev)}: ${detail}`, {
    hint:
      hint ??
      'A revision is a transaction id, a tag, head, head~N, @EVENT, ADDR@rN, a time or "2h ago". See "pravo state log".',
  });
}

async function changesBefore(
  past: Past,
  from: Point,
  { rev, base, back }: { readonly rev: string; readonly base: string; readonly back: number },
): Promise<Point> {
  if (back === 0) return from;
  let count = 0;
  for await (const located of newestFirst(past)) {
    const { kind, changed, last } = spanOf(located);
    if (changed && last <= from && kind !== "plan" && kind !== "refresh" && count++ === back) return last;
  }
  if (count === back) return 0;
  throw unknown(rev, count === 0 ? "nothing has been changed yet" : `the oldest is ${base}~${count}`);
}

/** The latest time that the node reached the revision, since one that is created again counts from one again. */
async function resolveRevision(past: Past, rev: string, text: string, revision: number): Promise<Point> {
  const path = parsePath(text);
  if (!path) throw unknown(rev, `${JSON.stringify(text)} is not an address`);
  const address = addressOf(path);
  const seen = new Set<number>();
  for await (const { header } of trailOf(past, [address])) {
    const effects = new Effects();
    effects.add(header);
    const [change] = effects.result().changes;
    if (!change || change.afterRevision === 0 || change.afterRevision === change.beforeRevision) continue;
    if (change.afterRevision === revision) return header.seq;
    seen.add(change.afterRevision);
  }
  if (seen.size === 0) {
    const hint = addressHint(address, past.projection.records.keys());
    throw unknown(rev, `${address} has never been in state`, hint);
  }
  const nearest = [...seen]
    .sort((a, b) => Math.abs(a - revision) - Math.abs(b - revision))
    .slice(0, MOST_CANDIDATES);
  const listed = nearest.map((each) => `${address}@r${each}`).join(", ");
  throw unknown(rev, `the nearest are ${listed}`);
}

function parseTime(rev: string, now: number): number | undefined {
  const [, amount, unit = ""] = AGO.exec(rev) ?? [];
  if (amount !== undefined) return now - millisecondsIn(Number(amount), unit.charAt(0));
  if (isTimeOfDay(rev)) {
    // In its zone, today may be a day ahead of the date in UTC or a day behind.
    const dates = [1, 0, -1, -2].map((days) =>
      new Date(now + millisecondsIn(days, "d")).toISOString().slice(0, 10),
    );
    return dates.map((date) => parseDate(`${date}T${rev}`, rev) ?? now).find((time) => time - 999 <= now);
  }
  return parseDate(rev, rev);
}

/** A time with no date, which stands for the last time that clocks showed it. */
export function isTimeOfDay(rev: string): boolean {
  return CLOCK.test(rev);
}

function parseDate(text: string, rev: string): number | undefined {
  const [, date, written = "23:59:59", zone = ""] = DATE.exec(text) ?? [];
  if (date === undefined) return undefined;
  const clock = written.replace(/^\d:/, "0$&");
  const time = Date.parse(`${date}T${clock.replace(",", ".")}${offsetOf(zone)}`);
  // Date.parse takes the 31st of any month.
  if (Number.isNaN(time) || !new Date(date).toISOString().startsWith(date))
    throw unknown(rev, "there is no such time");
  // Times are shown to the second, and one that is copied from the log must include what happened in it.
  return /^\d\d:\d\d:\d\d$/.test(clock) ? time + 999 : time;
}

/** As `Date.parse` takes it. `date` and git also print `+0100`, and PostgreSQL `+01`. */
function offsetOf(zone: string): string {
  const [, hours, minutes = "00"] = /^([+-]\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return hours === undefined ? zone && "Z" : `${hours}:${minutes}`;
}

export function isTransactionName(name: string): boolean {
  return TRANSACTION.test(name);
}

export function ambiguous(name: string, ids: readonly string[]): PravoError {
  const listed = ids.toSorted().reverse().slice(0, MOST_CANDIDATES);
  const more = ids.length > listed.length ? [`and ${ids.length - listed.length} more`] : [];
  return new PravoError(
    "failure",
    [`${JSON.stringify(name)} is ambiguous:`, ...listed, ...more].join("\n  "),
    {
      hint: "Give more of the id, or the six hex digits that end it.",
    },
  );
}

async function resolveTransaction(past: Past, rev: string, suffix: string): Promise<Point> {
  const found = isTransactionName(rev) ? (await locate(past, rev)).map(spanOf) : [];
  if (found.length > 1)
    throw ambiguous(
      rev,
      found.map(({ id }) => id),
    );
  if (found[0]) return found[0].last;

  const likeness = (name: string): number =>
    rev.split("").filter((letter, index) => name[index] === letter).length;
  const candidates = [...past.projection.tags.keys()]
    .sort((a, b) => likeness(b) - likeness(a))
    .slice(0, MOST_CANDIDATES);
  const recent: string[] = [];
  for await (const located of newestFirst(past)) if (recent.push(spanOf(located).id) >= 200) break;
  const closeness = (id: string): number => Math.max(likeness(id), likeness(id.slice(-6)));
  candidates.push(...recent.sort((a, b) => closeness(b) - closeness(a)).slice(0, MOST_CANDIDATES));
  throw unknown(
    rev,
    candidates.length === 0 ? "nothing has been recorded" : ["the nearest are", ...candidates].join("\n  "),
    didYouMean(
      rev + suffix,
      ["head", ...past.projection.tags.keys()].map((name) => name + suffix),
    ),
  );
}

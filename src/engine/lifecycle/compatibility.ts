import type { Path } from "../../model/path.ts";
import type { Block } from "../../model/schema.ts";
import {
  canonicalText,
  equalValues,
  isKnown,
  isList,
  isObject,
  SetValue,
  unknown,
  unwrap,
  type ObjectValue,
  type Value,
} from "../../model/value.ts";
import { attributesAlong } from "./nested.ts";
import type { Violation } from "./violation.ts";

/** Where a later plan, or the applied object, does more than fill in what the plan left unknown. */
export function incompatibilities(block: Block, planned: ObjectValue, actual: ObjectValue): Violation[] {
  const visible = new Map<string, Violation>();
  for (const { path, message } of departures(planned, actual, [])) {
    const shown = outsideSecrets(block, path);
    const isCut = shown.length < path.length;
    visible.set(JSON.stringify(shown), { path: shown, message: isCut ? DIFFERS : message });
  }
  return [...visible.values()];
}

const DIFFERS = "differs from the planned value";

/** Even a key inside a sensitive attribute is secret. */
function outsideSecrets(block: Block, path: Path): Path {
  const last = path.findIndex((_, index) =>
    attributesAlong(block, path.slice(0, index + 1)).some(({ sensitive }) => sensitive),
  );
  return last < 0 ? path : path.slice(0, last + 1);
}

function* departures(plannedValue: Value, actualValue: Value, path: Path): Generator<Violation> {
  const planned = unwrap(plannedValue);
  const actual = unwrap(actualValue);
  if (planned === unknown || planned === actual) return;
  if (actual === unknown) yield { path, message: "was known in the plan, yet is now unknown" };
  else if (planned === null) yield { path, message: "was planned as null, yet now has a value" };
  else if (actual === null) yield { path, message: "was planned with a value, yet is now null" };
  else if (isObject(planned) && isObject(actual)) yield* keyedDepartures(planned, actual, path);
  else if (isList(planned) && isList(actual)) {
    if (planned.length !== actual.length) yield { path, message: resized(planned, actual) };
    else
      for (const [index, item] of planned.entries())
        yield* departures(item, actual[index] ?? null, [...path, index]);
  } else if (planned instanceof SetValue && actual instanceof SetValue) {
    const message = setDeparture(planned.members, actual.members);
    if (message !== undefined) yield { path, message };
  } else if (!equalValues(planned, actual)) yield { path, message: DIFFERS };
}

function* keyedDepartures(planned: ObjectValue, actual: ObjectValue, path: Path): Generator<Violation> {
  for (const [key, member] of planned) {
    const other = actual.get(key);
    if (other === undefined) yield { path: [...path, key], message: "was planned, yet is now missing" };
    else yield* departures(member, other, [...path, key]);
  }
  for (const key of actual.keys()) {
    if (!planned.has(key)) yield { path: [...path, key], message: "was not planned, yet is now there" };
  }
}

/** A set may shrink, since members that were unknown can turn out equal. */
function setDeparture(planned: readonly Value[], actual: readonly Value[]): string | undefined {
  if (actual.length > planned.length) return resized(planned, actual);
  // Only members with unknowns need to be tried one by one.
  const open = planned.filter((member) => !isKnown(member));
  const [plannedTexts, actualTexts] = [
    new Set(planned.map(canonicalText)),
    new Set(actual.map(canonicalText)),
  ];
  const fits = (before: Value, after: Value): boolean => departures(before, after, []).next().done === true;
  const isKept = (member: Value): boolean =>
    actualTexts.has(canonicalText(member)) ||
    (!isKnown(member) && actual.some((other) => fits(member, other)));
  const wasPlanned = (member: Value): boolean =>
    plannedTexts.has(canonicalText(member)) || open.some((other) => fits(other, member));
  if (!planned.every(isKept)) return "lacks a member that was planned";
  return actual.every(wasPlanned) ? undefined : "has a member that was not planned";
}

function resized(planned: readonly Value[], actual: readonly Value[]): string {
  return `was planned with length ${planned.length}, yet now has length ${actual.length}`;
}

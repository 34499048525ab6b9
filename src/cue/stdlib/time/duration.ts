import { magnitude, powerOfTen } from "../../number/decimal.ts";
import { fail } from "../define.ts";
import { quote } from "../strconv/quote.ts";

export const NANOSECONDS = {
  Nanosecond: 1n,
  Microsecond: 1000n,
  Millisecond: 1_000_000n,
  Second: 1_000_000_000n,
  Minute: 60_000_000_000n,
  Hour: 3_600_000_000_000n,
};

const { Nanosecond, Microsecond, Millisecond, Second, Minute, Hour } = NANOSECONDS;

const UNITS = new Map([
  ["ns", Nanosecond],
  ["us", Microsecond],
  ["\u00b5s", Microsecond],
  ["\u03bcs", Microsecond],
  ["ms", Millisecond],
  ["s", Second],
  ["m", Minute],
  ["h", Hour],
]);

export function parseDuration(text: string): bigint {
  const invalid = (): never => fail(`time: invalid duration ${quote(text)}`);
  const terms = text.replace(/^[+-]/, "");
  if (terms === "0") return 0n;
  if (terms === "") invalid();
  let total = 0n;
  for (const [, whole = "", fraction = "", name = ""] of terms.matchAll(/(?!$)(\d*)(?:\.(\d*))?([^\d.]*)/g)) {
    if (whole + fraction === "") invalid();
    if (name === "") fail(`time: missing unit in duration ${quote(text)}`);
    const unit = UNITS.get(name) ?? fail(`time: unknown unit ${quote(name)} in duration ${quote(text)}`);
    total += (BigInt(whole + fraction) * unit) / powerOfTen(fraction.length);
  }
  const signed = text.startsWith("-") ? -total : total;
  return BigInt.asIntN(64, signed) === signed ? signed : invalid();
}

function inUnits(nanoseconds: bigint, unit: bigint): string {
  const fraction = String(unit + (nanoseconds % unit))
    .slice(1)
    .replace(/0+$/, "");
  return `${nanoseconds / unit}${fraction && "."}${fraction}`;
}

export function formatDuration(duration: bigint): string {
  if (duration < 0n) return `-${formatDuration(magnitude(duration))}`;
  if (duration === 0n) return "0s";
  if (duration < Microsecond) return `${duration}ns`;
  if (duration < Millisecond) return `${inUnits(duration, Microsecond)}\u00b5s`;
  if (duration < Second) return `${inUnits(duration, Millisecond)}ms`;
  const hours = duration >= Hour ? `${duration / Hour}h` : "";
  const minutes = duration >= Minute ? `${(duration % Hour) / Minute}m` : "";
  return `${hours}${minutes}${inUnits(duration % Minute, Second)}s`;
}

import { definePackage, fail, func, limitSize, predicate } from "./define.ts";
import { bytes, int, string, strings } from "./parameters.ts";
import { codeOf, compareStrings, runesOf } from "./utf8.ts";

const isSpace = (rune: string): boolean => /\p{White_Space}/u.test(rune);
const isIn = (set: string) => (rune: string) => set.includes(rune);
const never = (): boolean => false;

function trim(text: string, atStart: (rune: string) => boolean, atEnd: (rune: string) => boolean): string {
  const runes = runesOf(text);
  const start = runes.findIndex((rune) => !atStart(rune));
  return start < 0 ? "" : runes.slice(start, runes.findLastIndex((rune) => !atEnd(rune)) + 1).join("");
}

function listed<T>(items: T[]): T[] {
  limitSize(items.length, "elements");
  return items;
}

/** At most `most` parts, or all if it is negative. `kept` of the separator stays on each part. */
function split(text: string, separator: string, most: number, kept = ""): string[] {
  if (most === 0) return [];
  const parts = separator === "" ? runesOf(text) : text.split(separator);
  if (most > 0 && parts.length > most) parts.push(parts.splice(most - 1).join(separator));
  return listed(parts).map((part, index) => (index < parts.length - 1 ? part + kept : part));
}

function join(parts: readonly string[], separator: string): string {
  limitSize(
    parts.reduce((size, part) => size + part.length + separator.length, 0),
    "characters",
  );
  return parts.join(separator);
}

/** The text between matches. The empty string matches at both ends and between runes. */
function around(text: string, match: string): string[] {
  return match === "" ? ["", ...runesOf(text), ""] : text.split(match);
}

function replace(text: string, old: string, replacement: string, most: number): string {
  const parts = around(text, old);
  if (most >= 0 && parts.length > most + 1) parts.push(parts.splice(most).join(old));
  return join(parts, replacement);
}

function byteIndex(text: string, index: number): bigint {
  return BigInt(index < 0 ? -1 : Buffer.byteLength(text.slice(0, index)));
}

function runeIndex(runes: readonly string[], index: number): bigint {
  return BigInt(index < 0 ? -1 : Buffer.byteLength(runes.slice(0, index).join("")));
}

function checkRange(start: number, end: number, length: number): void {
  if (start < 0 || start > end || end > length) fail("index out of range");
}

// CUE maps one rune to one, where JavaScript would turn "ß" into "SS" and heed a sigma's place in its word.
function upper(rune: string): string {
  const mapped = rune.toUpperCase();
  if (runesOf(mapped).length === 1) return mapped;
  // A Greek letter with an iota below has a capital of one rune, 8 or 9 places on.
  const capitals = [0, 8, 9].map((offset) => String.fromCodePoint(codeOf(rune) + offset));
  return capitals.findLast((capital) => capital.toLowerCase() === rune) ?? rune;
}

function lower(rune: string): string {
  return String.fromCodePoint(codeOf(rune.toLowerCase()));
}

function title(rune: string): string {
  if (/\p{Script=Georgian}/u.test(rune) && codeOf(rune) < 0x1100) return rune;
  return runesOf("ǅǈǋǲ").find((digraph) => lower(digraph) === lower(rune)) ?? upper(rune);
}

const WORD_START = /(?<=^|\p{White_Space})./gsu;

export const members = definePackage({
  ByteAt: func([bytes, int], (all, index) => BigInt(all[index] ?? fail("index out of range"))),
  ByteSlice: func([bytes, int, int], (all, start, end) => {
    checkRange(start, end, all.length);
    return all.subarray(start, end);
  }),
  Runes: func([string], (text) => listed(runesOf(text)).map((rune) => BigInt(codeOf(rune)))),
  MinRunes: predicate([string, int], (text, least) => runesOf(text).length >= least),
  MaxRunes: predicate([string, int], (text, most) => runesOf(text).length <= most),
  SliceRunes: func([string, int, int], (text, start, end) => {
    const runes = runesOf(text);
    checkRange(start, end, runes.length);
    return runes.slice(start, end).join("");
  }),

  Compare: func([string, string], (left, right) => BigInt(compareStrings(left, right))),
  Count: func([string, string], (text, part) => BigInt(around(text, part).length - 1)),
  Contains: predicate([string, string], (text, part) => text.includes(part)),
  ContainsAny: predicate([string, string], (text, set) => runesOf(text).some(isIn(set))),
  HasPrefix: predicate([string, string], (text, prefix) => text.startsWith(prefix)),
  HasSuffix: predicate([string, string], (text, suffix) => text.endsWith(suffix)),
  Index: func([string, string], (text, part) => byteIndex(text, text.indexOf(part))),
  LastIndex: func([string, string], (text, part) => byteIndex(text, text.lastIndexOf(part))),
  IndexAny: func([string, string], (text, set) => {
    const runes = runesOf(text);
    return runeIndex(runes, runes.findIndex(isIn(set)));
  }),
  LastIndexAny: func([string, string], (text, set) => {
    const runes = runesOf(text);
    return runeIndex(runes, runes.findLastIndex(isIn(set)));
  }),

  Split: func([string, string], (text, separator) => split(text, separator, -1)),
  SplitN: func([string, string, int], split),
  SplitAfter: func([string, string], (text, separator) => split(text, separator, -1, separator)),
  SplitAfterN: func([string, string, int], (text, separator, most) =>
    split(text, separator, most, separator),
  ),
  Fields: func([string], (text) => listed(text.match(/\P{White_Space}+/gu) ?? [])),
  Join: func([strings, string], join),
  Repeat: func([string, int], (text, count) => {
    if (count < 0) fail("strings: negative Repeat count");
    limitSize(text.length * count, "characters");
    return text.repeat(count);
  }),
  Replace: func([string, string, string, int], replace),

  ToUpper: func([string], (text) => text.replace(/\p{Changes_When_Uppercased}/gu, upper)),
  ToLower: func([string], (text) => text.replace(/\p{Changes_When_Lowercased}/gu, lower)),
  ToTitle: func([string], (text) => text.replace(WORD_START, title)),
  ToCamel: func([string], (text) => text.replace(WORD_START, lower)),

  Trim: func([string, string], (text, set) => trim(text, isIn(set), isIn(set))),
  TrimLeft: func([string, string], (text, set) => trim(text, isIn(set), never)),
  TrimRight: func([string, string], (text, set) => trim(text, never, isIn(set))),
  TrimSpace: func([string], (text) => trim(text, isSpace, isSpace)),
  TrimPrefix: func([string, string], (text, prefix) =>
    text.slice(text.startsWith(prefix) ? prefix.length : 0),
  ),
  TrimSuffix: func([string, string], (text, suffix) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
});

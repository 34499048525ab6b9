import type { BytesLiteral, Expression, Interpolation, StringLiteral } from "./ast.ts";
import { describeCharacter, type Scanner } from "./scanner.ts";

interface Quoting {
  readonly start: number;
  readonly bytes: boolean;
  readonly multiline: boolean;
  readonly closer: string;
  /** A backslash and as many `#` as pad the quotes. */
  readonly escape: string;
}

/** Literal text between the quotes and interpolated expressions. */
interface Run {
  start: number;
  end: number;
}

const NEWLINE = 10;
const BACKSLASH = 92;
/** Pieces are joined as they come, or those of a long literal would fill the heap. */
const MOST_PIECES = 4096;

const simpleEscapes = new Map(
  Object.entries({ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "/": "/", "\\": "\\" }),
);
const utf8 = new TextEncoder();
const hexLengths = new Map(Object.entries({ x: 2, u: 4, U: 8 }));

/**
 * Reads the literal whose opening quote is the current token. `interpolated` parses an expression and leaves
 * the scanner on the `)` after it.
 */
export function readString(
  scanner: Scanner,
  interpolated: () => Expression,
): StringLiteral | BytesLiteral | Interpolation {
  const { source, text, start } = scanner;
  const quoting = quotingOf(scanner);
  const runFrom = (offset: number): Run => ({ start: offset, end: runEnd(scanner, quoting, offset) });
  const leading: { run: Run; expression: Expression }[] = [];
  const first = runFrom(scanner.end);
  let last = first;
  while (text.charCodeAt(last.end) === BACKSLASH) {
    scanner.openAt(last.end + quoting.escape.length + 1);
    leading.push({ run: last, expression: interpolated() });
    last = runFrom(scanner.end);
  }
  const end = last.end + quoting.closer.length;
  const indent = quoting.multiline ? closingIndent(scanner, last) : "";
  const literal = (run: Run, span: Run): StringLiteral | BytesLiteral => {
    const value = decodeRun(scanner, quoting, run, indent, run === first, run === last);
    return typeof value === "string"
      ? { kind: "string", source, start: span.start, end: span.end, value }
      : { kind: "bytes", source, start: span.start, end: span.end, value };
  };
  const parts: Expression[] = [];
  for (const { run, expression } of leading) parts.push(literal(run, run), expression);
  const final = literal(last, leading.length === 0 ? { start, end } : last);
  scanner.resumeAt(end);
  if (leading.length === 0) return final;
  return { kind: "interpolation", source, start, end, type: final.kind, parts: parts.concat(final) };
}

function quotingOf(scanner: Scanner): Quoting {
  const opener = scanner.spelling();
  const { start } = scanner;
  if (opener === '"') return { start, bytes: false, multiline: false, closer: opener, escape: "\\" };
  const hashes = opener.slice(0, opener.lastIndexOf("#") + 1);
  const quote = opener.slice(hashes.length);
  const multiline = quote.length === 3;
  if (multiline && scanner.text.charCodeAt(scanner.end) !== NEWLINE) {
    const hint = "Nothing may follow the opening quotes on their line, not even a space.";
    scanner.fail(`expected newline after multiline quote ${opener}`, start, hint);
  }
  return { start, bytes: quote.startsWith("'"), multiline, closer: quote + hashes, escape: `\\${hashes}` };
}

/** The offset of the closing quote or the next interpolation. */
function runEnd(scanner: Scanner, quoting: Quoting, from: number): number {
  const { text } = scanner;
  const quote = quoting.closer.charCodeAt(0);
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote && text.startsWith(quoting.closer, at)) return at;
    if (code === NEWLINE && !quoting.multiline) break;
    if (code === 0) scanner.fail("illegal character NUL", at);
    if (code === BACKSLASH && text.startsWith(quoting.escape, at)) {
      if (text[at + quoting.escape.length] === "(") return at;
      at += quoting.escape.length;
    }
  }
  return scanner.fail("string literal not terminated", quoting.start);
}

/** The whitespace before the closing quote, which every line sheds. The last run is cut short of it. */
function closingIndent(scanner: Scanner, last: Run): string {
  const closer = last.end;
  const lineEnd = scanner.text.lastIndexOf("\n", closer);
  const indent = scanner.text.slice(lineEnd + 1, closer);
  if (/[^ \t]/.test(indent)) {
    scanner.fail("invalid string: closing quote of multiline string must follow a newline", closer);
  }
  last.end = lineEnd;
  return indent;
}

function decodeRun(
  scanner: Scanner,
  quoting: Quoting,
  run: Run,
  indent: string,
  first: boolean,
  last: boolean,
): string | Uint8Array {
  const raw = scanner.text.slice(run.start, run.end);
  if (!quoting.multiline && !raw.includes("\\")) return quoting.bytes ? utf8.encode(raw) : raw;
  const pieces: (string | number)[] = [];
  const joined: Buffer[] = [];
  const special = /[\n\r\\]/g;
  let at = 0;
  for (let found = special.exec(raw); found !== null; found = special.exec(raw)) {
    pieces.push(raw.slice(at, found.index));
    at = found.index + 1;
    if (found[0] === "\n") {
      if (!first || found.index > 0) pieces.push("\n");
      if (raw.startsWith(indent, at)) at += indent.length;
      else if (raw[at] !== "\n" && !(last && at === raw.length)) {
        const hint =
          "Indent every line of the string at least as far as its closing quotes, with the same tabs or spaces.";
        scanner.fail("invalid string: invalid whitespace", run.start + at, hint);
      }
    } else if (raw.startsWith(quoting.escape, found.index)) {
      const escape = readEscape(scanner, quoting, run.start + found.index + quoting.escape.length);
      pieces.push(escape.value);
      at = escape.end - run.start;
    } else if (found[0] === "\\") pieces.push("\\");
    special.lastIndex = at;
    if (pieces.length > MOST_PIECES) joined.push(bytesOf(pieces.splice(0)));
  }
  pieces.push(raw.slice(at));
  if (quoting.bytes) return new Uint8Array(Buffer.concat([...joined, bytesOf(pieces)]));
  return (joined.length === 0 ? "" : Buffer.concat(joined).toString()) + pieces.join("");
}

function bytesOf(pieces: readonly (string | number)[]): Buffer {
  if (pieces.every((piece) => typeof piece === "string")) return Buffer.from(pieces.join(""));
  return Buffer.concat(
    pieces.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : Buffer.of(piece))),
  );
}

/** Gives text, or a number for a single byte. `at` is just after the backslash and its padding. */
function readEscape(scanner: Scanner, quoting: Quoting, at: number): { value: string | number; end: number } {
  const { text } = scanner;
  const letter = text.charAt(at);
  const simple = letter === quoting.closer[0] ? letter : simpleEscapes.get(letter);
  if (simple !== undefined) return { value: simple, end: at + 1 };
  const octal = /[0-7]/.test(letter);
  const length = octal ? 2 : hexLengths.get(letter);
  if (length === undefined) {
    scanner.fail("unknown escape sequence", at, 'Write a backslash as \\\\, or use a raw string: #"\\d+"#.');
  }
  const end = at + 1 + length;
  const code = readDigits(scanner, octal ? at : at + 1, end, octal ? 8 : 16);
  if (code > (octal ? 255 : 0x10ffff)) scanner.fail("escape sequence is invalid Unicode code point", at);
  if (octal || letter === "x") {
    if (quoting.bytes) return { value: code, end };
    scanner.fail(
      "invalid string: invalid syntax",
      at,
      "Byte escapes need single quotes. In a string, write \\u00e9.",
    );
  }
  if (code < 0xd800 || code > 0xdfff) return { value: String.fromCodePoint(code), end };
  if (code < 0xdc00 && text.startsWith(`${quoting.escape}u`, end)) {
    const lowStart = end + quoting.escape.length + 1;
    const low = readDigits(scanner, lowStart, lowStart + 4, 16);
    if (low >= 0xdc00 && low <= 0xdfff) return { value: String.fromCharCode(code, low), end: lowStart + 4 };
  }
  return scanner.fail("invalid string: unmatched surrogate pair", at);
}

function readDigits(scanner: Scanner, start: number, end: number, base: number): number {
  for (let at = start; at < end; at++) {
    if (!Number.isNaN(Number.parseInt(scanner.text.charAt(at), base))) continue;
    scanner.fail(
      `illegal character ${describeCharacter(scanner.text.codePointAt(at) ?? 0)} in escape sequence`,
      at,
    );
  }
  return Number.parseInt(scanner.text.slice(start, end), base);
}

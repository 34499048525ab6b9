import { CueError, problemAt } from "../error.ts";
import type { Problem } from "../host.ts";
import type { BinaryOperator } from "./ast.ts";
import { limits } from "./limits.ts";
import type { SourceFile, Span } from "./source.ts";

type Punctuation = BinaryOperator | "!" | "=" | ":" | "?" | "~" | "," | "." | "..." | "<-" | ";" | Bracket;
type Bracket = "(" | ")" | "[" | "]" | "{" | "}";

/** A `quote` only opens a string: the parser reads the rest, since expressions can lie inside. */
export type Token = Punctuation | "_|_" | "identifier" | "number" | "quote" | "attribute" | "end";

const single: Punctuation[] = [];
for (const token of ["+", "-", "*", "/", "&", "|", "<", ">", "=", "!", ":", "?", "~", ",", ";"] as const) {
  single[token.charCodeAt(0)] = token;
}
for (const token of ["(", ")", "[", "]", "{", "}"] as const) single[token.charCodeAt(0)] = token;

const pairKey = (first: number, second: number): number => first * 0x10000 + second;
const double = new Map(
  (["&&", "||", "==", "!=", "<=", ">=", "=~", "!~", "<-"] as const).map((token) => [
    pairKey(token.charCodeAt(0), token.charCodeAt(1)),
    token,
  ]),
);

const TAB = 9;
const NEWLINE = 10;
const RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const HASH = 35;
const DOLLAR = 36;
const APOSTROPHE = 39;
const COMMA = 44;
const DOT = 46;
const SLASH = 47;
const COLON = 58;
const AT = 64;
const UNDERSCORE = 95;

const wideName = /[\p{L}\p{Nd}_$]*/uy;
const wideLetter = /\p{L}/uy;
const number =
  /0[xX][\da-fA-F_]*|0b[01_]*|0o[0-7_]*|(?:\d[\d_]*(?:\.(?!\.)[\d_]*)?|\.\d[\d_]*)(?:[KMGTP]i?|[eE][+-]?[\d_]*)?/y;
const openingQuote = /#*(?:"""|'''|"|')/y;
const closers: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === UNDERSCORE || code === DOLLAR;
}

/** As messages show a character: `U+005E '^'`. */
export function describeCharacter(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  const name = `U+${codePoint.toString(16).toUpperCase().padStart(4, "0")}`;
  return /[\p{C}\p{Z}]/u.test(character) && character !== " " ? name : `${name} '${character}'`;
}

/** Holds one token at a time, and supplies the commas that line ends stand for. */
export class Scanner {
  readonly source: SourceFile;
  readonly text: string;
  token: Token = ",";
  start: number;
  end: number;
  /** Where the token before this one ended. */
  previousEnd: number;
  readonly #comments: Span[] | undefined;
  #commaDue = false;
  #count = 0;

  constructor(source: SourceFile, offset: number, comments?: Span[]) {
    this.source = source;
    this.text = source.text;
    this.start = this.end = this.previousEnd = offset;
    this.#comments = comments;
    this.next();
  }

  /** A call, so that the compiler does not carry what it knew of `token` past `next`. */
  at(token: Token): boolean {
    return this.token === token;
  }

  atLineEnd(): boolean {
    return this.token === "," && this.start === this.end;
  }

  spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  /** Goes on after an operand that the parser has read for itself, up to `offset`. */
  resumeAt(offset: number): void {
    this.#count++;
    this.end = offset;
    this.#commaDue = true;
    this.next();
  }

  /** Goes on inside an interpolation that opens at `offset`. */
  openAt(offset: number): void {
    this.#count++;
    this.end = offset;
    this.#commaDue = false;
    this.next();
  }

  fail(message: string, offset = this.start, hint?: string, code: Problem["code"] = "syntax"): never {
    throw new CueError([
      problemAt(code, message, [{ source: this.source, start: offset, end: offset }], hint),
    ]);
  }

  next(): void {
    const { text } = this;
    if (this.end > this.start) this.previousEnd = this.end;
    let at = this.end;
    let lineEnd = -1;
    let code = text.charCodeAt(at);
    for (; ; code = text.charCodeAt(at)) {
      if (code === SPACE || code === TAB || code === RETURN) at++;
      else if (code === NEWLINE) {
        if (lineEnd < 0) lineEnd = at;
        at++;
      } else if (code === SLASH && text.charCodeAt(at + 1) === SLASH) {
        const start = at;
        at = text.indexOf("\n", at);
        if (at < 0) at = text.length;
        this.#note(start, at);
      } else break;
    }
    if (lineEnd >= 0 && this.#commaDue && code !== COMMA && code !== COLON) {
      this.token = ",";
      this.start = this.end = lineEnd;
      this.#commaDue = false;
      return;
    }
    this.start = at;
    if (++this.#count > limits.tokens) {
      const message = `file has more than the limit of ${limits.tokens} tokens`;
      this.fail(message, at, "Split it into several files.", "limit");
    }
    const token = this.#scan(code, at);
    this.token = token;
    this.#commaDue = endsOperand(token);
  }

  #note(start: number, end: number): void {
    // What follows a supplied comma is scanned a second time.
    if (this.#comments === undefined || (this.#comments.at(-1)?.start ?? -1) >= start) return;
    this.#comments.push({ source: this.source, start, end });
  }

  #scan(code: number, at: number): Token {
    const { text } = this;
    const following = text.charCodeAt(at + 1);
    if (code === UNDERSCORE && text.startsWith("_|_", at)) return this.#take("_|_", 3);
    if (code === UNDERSCORE && following === HASH) return this.#name(at + 2);
    if (isLetter(code)) return this.#name(at);
    if (isDigit(code) || (code === DOT && isDigit(following))) return this.#match("number", number);
    if (code === QUOTE || code === APOSTROPHE) return this.#match("quote", openingQuote);
    if (code === HASH) {
      const quoted = following === HASH || following === QUOTE || following === APOSTROPHE;
      return quoted ? this.#match("quote", openingQuote) : this.#name(at + 1);
    }
    if (code === DOT) {
      if (following !== DOT) return this.#take(".", 1);
      if (text.charCodeAt(at + 2) !== DOT) this.fail("illegal token '..'; expected '.'");
      return this.#take("...", 3);
    }
    if (code === AT) return this.#attribute();
    if (at >= text.length) return this.#take("end", 0);
    const token = single[code];
    if (token !== undefined) {
      const longer = following > SPACE ? double.get(pairKey(code, following)) : undefined;
      return longer === undefined ? this.#take(token, 1) : this.#take(longer, 2);
    }
    wideLetter.lastIndex = at;
    return wideLetter.test(text) ? this.#name(at) : this.#illegal();
  }

  #take(token: Token, length: number): Token {
    this.end = this.start + length;
    return token;
  }

  #match(token: Token, pattern: RegExp): Token {
    pattern.lastIndex = this.start;
    if (!pattern.test(this.text)) this.#illegal();
    this.end = pattern.lastIndex;
    return token;
  }

  #illegal(): never {
    const codePoint = this.text.codePointAt(this.start) ?? 0;
    const hint = hintFor(String.fromCodePoint(codePoint));
    return this.fail(`illegal character ${describeCharacter(codePoint)}`, this.start, hint);
  }

  #name(from: number): Token {
    const { text } = this;
    let at = from;
    let code = text.charCodeAt(at);
    if (!isDigit(code)) while (isLetter(code) || isDigit(code)) code = text.charCodeAt(++at);
    if (code > 127) {
      wideName.lastIndex = at;
      wideName.test(text);
      at = wideName.lastIndex;
    }
    this.end = at;
    return "identifier";
  }

  /** An attribute's body is any text with balanced brackets, which do not count inside strings. */
  #attribute(): Token {
    const { text } = this;
    this.#name(this.start + 1);
    if (text[this.end] !== "(") this.fail("invalid attribute: expected '('", this.end);
    const piece = /(#*)("""|'''|"|')|[()[\]{}]/g;
    piece.lastIndex = this.end;
    const open: string[] = [];
    do {
      const found = piece.exec(text);
      if (found === null) this.fail(`attribute missing '${open.at(-1)}'`);
      const [spelling, hashes = "", quote] = found;
      const closer = closers[spelling];
      if (quote !== undefined) piece.lastIndex = this.#skipString(found.index, hashes, quote);
      else if (closer !== undefined) open.push(closer);
      else if (open.pop() !== spelling) this.fail(`unexpected '${spelling}'`, found.index);
    } while (open.length > 0);
    this.end = piece.lastIndex;
    return "attribute";
  }

  #skipString(start: number, hashes: string, quote: string): number {
    const { text } = this;
    for (let at = start + hashes.length + quote.length; at < text.length; at++) {
      if (text.startsWith(quote + hashes, at)) return at + quote.length + hashes.length;
      if (text[at] === "\n" && quote.length === 1) break;
      if (text.startsWith(`\\${hashes}`, at)) at += hashes.length + 1;
    }
    return this.fail("string literal not terminated", start);
  }
}

/** For what comes along when text is pasted from a document or a terminal. */
function hintFor(character: string): string | undefined {
  if (/[“”‘’`]/.test(character)) return 'Write strings between straight double quotes: "text".';
  if (/\p{Z}/u.test(character)) return "This is a special space, such as a no-break space. Type a plain one.";
  return /\p{C}/u.test(character) ? "This is an invisible control character. Delete it." : undefined;
}

function endsOperand(token: Token): boolean {
  switch (token) {
    case "identifier":
    case "number":
    case "attribute":
    case "_|_":
    case ")":
    case "]":
    case "}":
    case "?":
    case "...":
      return true;
    default:
      return false;
  }
}

import { parseNumber } from "../../number/text.ts";
import { type Data, isList, isStruct } from "../builtin.ts";
import { fail } from "../define.ts";
import { quote } from "../strconv/quote.ts";
import { bufferOf, codeOf, hexDigits } from "../utf8.ts";
import { addField, limitDepth, limitTokens } from "./fields.ts";

const SPACE = /[ \t\r\n]*/y;
const WORD = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const STRING_PART = /[^"\\\p{Cc}]+|[\u007f-\u009f]|\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/uy;

/** Splits JSON into its tokens, spelled as they were, and checks the grammar on the way. */
class Scanner {
  readonly tokens: string[] = [];
  readonly #text: string;
  #offset = 0;
  #taken = 0;

  constructor(text: string) {
    this.#text = text;
  }

  atEnd(): boolean {
    this.#match(SPACE);
    return this.#offset === this.#text.length;
  }

  value(depth: number): void {
    limitDepth(depth);
    limitTokens(this.#taken + this.tokens.length, "JSON");
    if (this.#accept("[")) this.#members("]", "array element", () => this.value(depth + 1));
    else if (this.#accept("{")) this.#members("}", "object key:value pair", () => this.#field(depth + 1));
    else if (!this.#string())
      this.tokens.push(this.#match(WORD) ?? this.refuse("looking for beginning of value"));
  }

  /** The tokens since the last call. */
  take(): string[] {
    this.#taken += this.tokens.length;
    return this.tokens.splice(0);
  }

  refuse(context: string): never {
    const code = this.#text.codePointAt(this.#offset);
    if (code === undefined) fail("unexpected end of JSON input");
    return fail(`invalid character ${quote(String.fromCodePoint(code), { delimiter: "'" })} ${context}`);
  }

  #members(close: string, what: string, member: () => void): void {
    if (this.#accept(close)) return;
    do member();
    while (this.#accept(","));
    if (!this.#accept(close)) this.refuse(`after ${what}`);
  }

  #field(depth: number): void {
    if (!this.#string()) this.refuse("looking for beginning of object key string");
    if (!this.#accept(":")) this.refuse("after object key");
    this.value(depth);
  }

  #string(): boolean {
    if (this.atEnd() || this.#text[this.#offset] !== '"') return false;
    const start = this.#offset++;
    while (this.#text[this.#offset] !== '"') if (!this.#match(STRING_PART)) this.refuse("in string literal");
    this.tokens.push(this.#text.slice(start, ++this.#offset));
    return true;
  }

  #accept(punctuation: string): boolean {
    if (this.atEnd() || this.#text[this.#offset] !== punctuation) return false;
    this.#offset++;
    this.tokens.push(punctuation);
    return true;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#offset;
    const found = pattern.exec(this.#text)?.[0];
    this.#offset += found?.length ?? 0;
    return found;
  }
}

/** The tokens of exactly one value. */
export function scanJson(text: string): readonly string[] {
  const scanner = new Scanner(text);
  scanner.value(0);
  return scanner.atEnd() ? scanner.tokens : scanner.refuse("after top-level value");
}

export function decodeJson(text: string): Data {
  return build(scanJson(text));
}

export function decodeJsonStream(text: string): Data[] {
  const scanner = new Scanner(text);
  const values: Data[] = [];
  while (!scanner.atEnd()) {
    scanner.value(0);
    values.push(build(scanner.take()));
  }
  return values;
}

export function build(tokens: readonly string[]): Data {
  const significant = tokens.filter((token) => token !== "," && token !== ":").values();
  const next = (): string => significant.next().value ?? "null";
  const value = (token: string): Data => {
    if (token === "[") {
      const items: Data[] = [];
      for (let item = next(); item !== "]"; item = next()) items.push(value(item));
      return items;
    }
    if (token === "{") {
      const fields = new Map<string, Data>();
      for (let key = next(); key !== "}"; key = next())
        addField(fields, unquote(key).normalize(), value(next()));
      return fields;
    }
    if (token.startsWith('"')) return unquote(token);
    if (token === "true" || token === "false") return token === "true";
    return token === "null" ? null : parseNumber(token);
  };
  return value(next());
}

function unquote(token: string): string {
  const text = String(JSON.parse(token));
  return /\p{Surrogate}/u.test(text) ? fail("invalid string: unmatched surrogate pair") : text;
}

export function unicodeEscape(rune: string): string {
  return `\\u${hexDigits(codeOf(rune), 4)}`;
}

export function encodeJson(value: Data): string {
  if (typeof value === "string") return JSON.stringify(value).replace(/[\u2028\u2029]/g, unicodeEscape);
  if (value instanceof Uint8Array) return `"${bufferOf(value).toString("base64")}"`;
  if (isList(value)) return `[${value.map(encodeJson).join(",")}]`;
  if (!isStruct(value)) return String(value);
  return `{${[...value].map(([label, field]) => `${encodeJson(label)}:${encodeJson(field)}`).join(",")}}`;
}

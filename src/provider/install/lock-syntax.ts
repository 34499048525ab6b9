// The part of CUE that a lock file is written in: comments, structs and plain strings.
import { parseOrUndefined } from "./json.ts";

export interface Field {
  readonly name: string;
  readonly line: number;
  readonly value: string | Fields;
}

export type Fields = Map<string, Field>;

export class LockSyntaxError extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

interface Token {
  readonly text: string;
  readonly line: number;
}

const TOKEN = /\/\/.*|"(?:[^"\\]|\\.)*"|\w+|[^\s,]/g;
/** `providers`, a source, `hashes`, a platform. */
const MAX_DEPTH = 4;

function unexpected({ text, line }: Token): LockSyntaxError {
  if (text === "") return new LockSyntaxError(line, "unexpected end of file");
  return new LockSyntaxError(line, /^[<=>]$/.test(text) ? "unresolved merge conflict" : `unexpected ${text}`);
}

function stringOf(token: Token): string {
  const value = parseOrUndefined(token.text);
  if (typeof value !== "string") throw unexpected(token);
  return value;
}

/** A field that is written twice unifies with itself. */
function add(fields: Fields, field: Field): void {
  const earlier = fields.get(field.name)?.value;
  if (earlier === undefined) fields.set(field.name, field);
  else if (typeof earlier !== "string" && typeof field.value !== "string") {
    for (const inner of field.value.values()) add(earlier, inner);
  } else if (earlier !== field.value) {
    throw new LockSyntaxError(field.line, `conflicting values for ${field.name}`);
  }
}

export function parseFields(source: string): Fields {
  const lines = source.split("\n");
  const tokens = lines
    .flatMap((line, index) => (line.match(TOKEN) ?? []).map((text) => ({ text, line: index + 1 })))
    .filter(({ text }) => !text.startsWith("//"));
  let position = tokens[0]?.text === "package" ? 2 : 0;
  const peek = (ahead = 0): Token => tokens[position + ahead] ?? { text: "", line: lines.length };
  const take = (): Token => tokens[position++] ?? peek();

  function field(depth: number): Field {
    const label = take();
    const name = /^\w+$/.test(label.text) ? label.text : stringOf(label);
    if (depth > MAX_DEPTH) throw unexpected(label);
    if (peek().text !== ":") throw unexpected(peek());
    take();
    if (peek(1).text === ":" && peek().text !== "{") {
      const inner = field(depth + 1);
      return { name, line: label.line, value: new Map([[inner.name, inner]]) };
    }
    const first = take();
    return { name, line: label.line, value: first.text === "{" ? struct("}", depth + 1) : stringOf(first) };
  }

  function struct(end: string, depth: number): Fields {
    const fields: Fields = new Map();
    while (peek().text !== end) add(fields, field(depth));
    take();
    return fields;
  }

  return struct("", 1);
}

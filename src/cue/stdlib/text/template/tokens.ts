import { fail } from "../../define.ts";
import { quote } from "../../strconv/quote.ts";
import { bufferOf, codeOf, runeOf, runesOf } from "../../utf8.ts";
import type { Value } from "./value.ts";

/** The tokens between `{{` and `}}`, last first. A field that touches the token before it starts with "^". */
export interface Action {
  readonly tokens: string[];
  readonly line: number;
}

const NAME = String.raw`[\p{L}\p{Nd}_]`;
const TOKEN = new RegExp(
  String.raw`(\s+-\}\}|\s*\}\})|(\s*)("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'|${"`[^`]*`"}|[+-]?\.?\d(?:[eE][+-]|[\w.])*|[$.]${NAME}*|${NAME}+|:=|[=|(),])`,
  "uy",
);

export function refuse(line: number, message: string): never {
  return fail(`template: :${line}: ${message}`);
}

/** Splits a template into text and actions, dropping comments and the space that `{{-` and `-}}` trim. */
export function tokenize(source: string): (string | Action)[] {
  const pieces: (string | Action)[] = [];
  let offset = 0;
  let line = 1;
  const advance = (end: number): string => {
    const passed = source.slice(offset, end);
    line += passed.split("\n").length - 1;
    offset = end;
    return passed;
  };
  const match = (pattern: RegExp): RegExpExecArray | undefined => {
    pattern.lastIndex = offset;
    const found = pattern.exec(source) ?? undefined;
    if (found) advance(pattern.lastIndex);
    return found;
  };
  for (let open = source.indexOf("{{"); open >= 0; open = source.indexOf("{{", offset)) {
    const text = advance(open);
    const trims = match(/\{\{(-[ \t\r\n])?/y)?.[1] !== undefined;
    pieces.push(trims ? text.replace(/(?<![ \t\r\n])[ \t\r\n]+$/, "") : text);
    const isComment = match(/\/\*.*?\*\/(?=(?:\s-)?\}\})/sy) !== undefined;
    const action: Action = { tokens: [], line };
    for (;;) {
      const [, close, space, token = ""] =
        match(TOKEN) ?? refuse(line, "unclosed action, or a bad character in it");
      if (close?.includes("-")) match(/[ \t\r\n]*/y);
      if (close !== undefined) break;
      const touches = space === "" && /^\.[^\d]/.test(token) && /^[$.)^]/.test(action.tokens.at(-1) ?? "");
      action.tokens.push(touches ? `^${token}` : token);
    }
    action.tokens.reverse();
    if (!isComment) pieces.push(action);
  }
  return [...pieces, source.slice(offset)];
}

function unescape(body: string): string | undefined {
  const parts = body.split(/(\\(?:[0-3][0-7]{2}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.))/);
  const bytes: Uint8Array[] = [];
  for (const [index, part] of parts.entries()) {
    const letter = part.charAt(1);
    const code = /\d/.test(letter) ? Number.parseInt(part.slice(1), 8) : Number.parseInt(part.slice(2), 16);
    if (index % 2 === 0) bytes.push(bufferOf(part));
    else if (part.length > 2) bytes.push(part.length === 4 ? Uint8Array.of(code) : bufferOf(runeOf(code)));
    else if ("\\'\"".includes(letter)) bytes.push(bufferOf(letter));
    else if ("abtnvfr".includes(letter)) bytes.push(Uint8Array.of("abtnvfr".indexOf(letter) + 7));
    else return undefined;
  }
  return Buffer.concat(bytes).toString();
}

/** The value of a token that is a Go literal. */
export function literalOf(token: string, line: number): Value | undefined {
  if (token === "true" || token === "false") return token === "true";
  if (token.startsWith("`")) return token.slice(1, -1).replaceAll("\r", "");
  if (/^["']/.test(token)) {
    const text = unescape(token.slice(1, -1)) ?? refuse(line, "invalid syntax");
    if (token.startsWith('"')) return text;
    return runesOf(text).length === 1
      ? BigInt(codeOf(text))
      : refuse(line, `malformed character constant: ${token}`);
  }
  if (!/^[+-]?\.?\d/.test(token)) return undefined;
  const digits = token.replace(/^[+-]|_/g, "").replace(/^0(?=\d+$)/, "0o");
  if (!Number.isFinite(Number(digits))) refuse(line, `bad number syntax: ${quote(token)}`);
  const size = /^(?:\d+$|0[xob])/i.test(digits) ? BigInt(digits) : Number(digits);
  return token.startsWith("-") ? -size : size;
}

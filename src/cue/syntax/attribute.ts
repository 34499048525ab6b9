import { collecting, type CueError, loadError } from "../error.ts";
import type { Attribute } from "./ast.ts";
import { parseExpression } from "./parser.ts";

/** `key=value`, or a lone word, which is a key with no value. */
export interface AttributeArgument {
  readonly key: string;
  readonly value: string | undefined;
}

const argument = /\s*([^,="']*?)\s*(?:=\s*((#*)"(?:\\.|.)*?"\3|[^,]*?)\s*)?(?:,|$)/sy;

export function attributeArguments(attribute: Attribute): AttributeArgument[] {
  const found: AttributeArgument[] = [];
  // A quoted first argument, as in @tag("name"), means the same as a bare one.
  const body = attribute.body.replace(/^\s*"([^",=\\]*)"/, "$1");
  argument.lastIndex = 0;
  do {
    const match = argument.exec(body);
    if (match === null) throw malformed(attribute);
    const [, key = "", value, quoted] = match;
    found.push({
      key,
      value: value === undefined || quoted === undefined ? value : unquote(value, attribute),
    });
  } while (argument.lastIndex < body.length);
  return found;
}

function unquote(literal: string, attribute: Attribute): string {
  const parsed = collecting([], () => parseExpression(literal));
  if (parsed?.kind !== "string") throw malformed(attribute);
  return parsed.value;
}

function malformed(attribute: Attribute): CueError {
  return loadError(`invalid arguments in @${attribute.name}`, [attribute]);
}

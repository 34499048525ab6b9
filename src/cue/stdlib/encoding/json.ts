import { BuiltinError, type Data } from "../builtin.ts";
import { definePackage, fail, func, limitSize, predicate } from "../define.ts";
import { anyList, data, schema, string, text } from "../parameters.ts";
import { build, decodeJsonStream, encodeJson, scanJson, unicodeEscape } from "./json-text.ts";

function tokensIfValid(json: string): readonly string[] | undefined {
  try {
    return scanJson(json);
  } catch (error) {
    if (error instanceof BuiltinError && error.code === "conflict") return undefined;
    throw error;
  }
}

function unmarshal(json: string): Data {
  return build(tokensIfValid(json) ?? fail("json: invalid JSON"));
}

function indent(json: string, prefix: string, step: string): string {
  let result = "";
  let depth = 0;
  let previous = "";
  for (const token of scanJson(json)) {
    const opened = previous === "[" || previous === "{";
    const closes = token === "]" || token === "}";
    depth += Number(opened) - Number(closes);
    limitSize(result.length + step.length * depth, "characters");
    if (opened !== closes || previous === ",") result += `\n${prefix}${step.repeat(depth)}`;
    result += token === ":" ? ": " : token;
    previous = token;
  }
  return result + json.slice(json.trimEnd().length);
}

export const members = definePackage({
  Valid: predicate([text], (json) => tokensIfValid(json) !== undefined),
  Compact: func([text], (json) => scanJson(json).join("")),
  Indent: func([text, string, string], indent),
  HTMLEscape: func([text], (json) => json.replace(/[<>&\u2028\u2029]/g, unicodeEscape)),
  Marshal: func([data], encodeJson),
  MarshalStream: func([anyList], (values) => values.map((value) => `${encodeJson(value)}\n`).join("")),
  Unmarshal: func([text], unmarshal),
  UnmarshalStream: func([text], decodeJsonStream),
  Validate: predicate([text, schema], (json, expected) => {
    const mismatch = expected.mismatch(unmarshal(json), "required");
    return mismatch === undefined || fail(mismatch);
  }),
});

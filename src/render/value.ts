import { pathOf, type Address } from "../model/address.ts";
import { ExactNumber } from "../model/number.ts";
import { formatLabel, MASK, type MarkedValue } from "../model/path.ts";
import { byText } from "../model/text.ts";
import { elementsOf, entriesOf, isObject, unknown, unwrap, type Value } from "../model/value.ts";
import { below, hides, maskOf, type Mask, type Secrecy } from "./mask.ts";

export const UNKNOWN = "(known after apply)";

/** The longest list that is kept on one line. */
const LIST_WIDTH = 80;

/** A value on one line, if it is a scalar, hidden, empty or a short list of scalars. */
export function inlineValue(value: Value, mask: Mask): string | undefined {
  const scalar = scalarText(value, mask);
  if (scalar !== undefined) return scalar;
  const plain = unwrap(value);
  if (isObject(plain)) return plain.size === 0 ? "{}" : undefined;
  const members = elementsOf(plain) ?? [];
  if (members.length > LIST_WIDTH) return undefined;
  const items = members.map((member, index) => scalarText(member, below(mask, plain, index)));
  const text = `[${items.join(", ")}]`;
  return items.includes(undefined) || text.length > LIST_WIDTH ? undefined : text;
}

/** Any value on one line, however long. */
export function compactValue(value: Value, mask: Mask): string {
  const scalar = scalarText(value, mask);
  if (scalar !== undefined) return scalar;
  const members = [...entriesOf(value)].map(
    ([step, member]) =>
      (typeof step === "string" ? fieldLabel(step, 0) : "") + compactValue(member, below(mask, value, step)),
  );
  return isObject(unwrap(value)) ? `{${members.sort().join(", ")}}` : `[${members.join(", ")}]`;
}

function scalarText(value: Value, mask: Mask): string | undefined {
  if (hides(mask, value)) return MASK;
  const plain = unwrap(value);
  if (plain === unknown) return UNKNOWN;
  if (plain instanceof ExactNumber) return plain.text;
  return typeof plain !== "object" || plain === null ? JSON.stringify(plain) : undefined;
}

/** CUE text with sorted keys, indented by tabs. `aligned` lines up the values of a struct. */
export function valueLines(value: Value, mask: Mask, aligned = false): string[] {
  const inline = inlineValue(value, mask);
  if (inline !== undefined) return [inline];
  const plain = unwrap(value);
  const member = (step: string | number, each: Value): string[] =>
    valueLines(each, below(mask, plain, step), aligned);
  if (!isObject(plain)) {
    const items = (elementsOf(plain) ?? []).flatMap((item, index) => surround("", member(index, item), ","));
    return ["[", ...items.map((line) => `\t${line}`), "]"];
  }
  const width = aligned ? labelWidth(plain.keys()) : 0;
  const fields = [...plain]
    .sort(([a], [b]) => byText(a, b))
    .flatMap(([key, each]) => surround(fieldLabel(key, width), member(key, each)));
  return ["{", ...fields.map((line) => `\t${line}`), "}"];
}

export function labelWidth(keys: Iterable<string>): number {
  let width = 0;
  for (const key of keys) width = Math.max(width, formatLabel(key).length);
  return width;
}

/** `name: `, padded to where the value starts. */
export function fieldLabel(key: string, width: number): string {
  return `${formatLabel(key)}: `.padEnd(width + 2);
}

function surround(before: string, lines: readonly string[], after = ""): string[] {
  return lines.map(
    (line, index) => (index === 0 ? before : "") + line + (index === lines.length - 1 ? after : ""),
  );
}

/** An output's name as one label: a dotted name is quoted. */
export function outputLabel(name: Address): string {
  return pathOf(name).length > 1 ? JSON.stringify(name) : name;
}

/** `NAME: VALUE` for each output, sorted. */
export function outputLines(outputs: Iterable<readonly [Address, MarkedValue]>, secrecy: Secrecy): string[] {
  return [...outputs]
    .sort(([a], [b]) => byText(a, b))
    .flatMap(([name, output]) =>
      surround(`${outputLabel(name)}: `, valueLines(output.value, maskOf(secrecy, output))),
    );
}

/** The layout of `cue eval`. Text that runs over lines starts at no margin, and gets one from what holds it. */
import type { Scalar } from "../stdlib/builtin.ts";
import { describeScalar } from "../eval/describe.ts";
import { quote } from "../syntax/quote.ts";
import { type Span, textOf } from "../syntax/source.ts";

const INDENT = "    ";

/** A line of a struct: a field, or with no label an embedding or a comment. */
export interface Entry {
  readonly label?: string;
  readonly value: string;
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, INDENT);
}

export function braced(body: string): string {
  return body === "" ? "{}" : `{\n${indented(body)}\n}`;
}

/** Lines up the values of neighbouring fields that are neither structs nor lists. */
export function entriesText(entries: readonly Entry[]): string {
  const lines: string[] = [];
  let run: Required<Entry>[] = [];
  const endRun = (): void => {
    const widest = run.reduce((most, { label }) => Math.max(most, label.length), 0);
    for (const { label, value } of run) lines.push(`${`${label}:`.padEnd(widest + 1)} ${value}`);
    run = [];
  };
  for (const { label, value } of entries) {
    if (label !== undefined && !/\n|^[[{]|[\]}]$/.test(value)) run.push({ label, value });
    else {
      endRun();
      lines.push(label === undefined ? value : `${label}: ${value}`);
    }
  }
  endRun();
  return lines.join("\n");
}

export function scalarText(scalar: Scalar): string {
  if (typeof scalar !== "string" || !scalar.includes("\n")) return describeScalar(scalar);
  const lines = scalar.split("\n").map((line) => quote(line).slice(1, -1));
  const body = lines.map((line) => (line.includes('\\"\\"\\"') ? line : line.replaceAll('\\"', '"')));
  return `"""\n${indented([...body, '"""'].join("\n"))}`;
}

/** As it was written, without the margin that it had there. */
export function sourceText(span: Span): string {
  const { text } = span.source;
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", span.start) + 1, span.start))?.[0] ?? "";
  return textOf(span)
    .replaceAll(`\n${margin}`, "\n")
    .replace(/^\t+/gm, (tabs) => INDENT.repeat(tabs.length));
}

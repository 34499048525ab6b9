// Old sources are shown without being evaluated, so their secrets are found by reading: by the values that were
// recorded as sensitive, and by the names of the fields that lead to a sensitive one. It errs towards masking.
import { MASK, valueAt } from "../model/path.ts";
import { scalarTexts, Scrubber } from "../model/secrets.ts";
import type { State } from "../state/store.ts";
import { objectOf } from "./record.ts";

const NAME = /[\p{L}_$#][\p{L}\p{N}_$]*/gu;

const TOKEN = new RegExp(
  [
    "//.*",
    String.raw`(?<label>${NAME.source}|"(?:[^"\\\n]|\\.)*")(?=[?!]?[ \t]*:)`,
    String.raw`(?<literal>(?<fence>#*)(?<triple>"""|''')[^]*?\k<triple>\k<fence>` +
      String.raw`|(?<hashes>#+)(?<quote>["']).*?\k<quote>\k<hashes>` +
      String.raw`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d[\w.]*)`,
    `(?<name>${NAME.source})`,
  ].join("|"),
  "gu",
);

/** A literal or a reference, with the label of the field that was last opened before it. */
interface Operand {
  readonly field: string;
  readonly isLiteral: boolean;
  readonly text: string;
  readonly index: number;
}

function* operandsOf(source: string): Generator<Operand> {
  let field = "";
  for (const { groups: { label, literal, name } = {}, index } of source.matchAll(TOKEN)) {
    const text = literal ?? name;
    if (label !== undefined) field = label.replaceAll('"', "");
    else if (text !== undefined) yield { field, isLiteral: literal !== undefined, text, index };
  }
}

/** The recorded secrets, and the names of the attributes and provider settings that held one. */
function secretsIn(states: readonly State[]): { secrets: string[]; names: Set<string> } {
  const secrets = new Set<string>();
  const names = new Set<string>();
  for (const { records, outputs, providers } of states) {
    for (const { omitted } of providers.values())
      for (const path of omitted) names.add(path.replace(/.*\./, ""));
    for (const { value, sensitive } of [...[...records.values()].map(objectOf), ...outputs.values()]) {
      for (const path of sensitive) {
        const leaves = scalarTexts(valueAt(value, path) ?? null);
        for (const leaf of leaves) secrets.add(leaf);
        const name = path.findLast((step) => typeof step === "string");
        if (leaves.length > 0 && name !== undefined) names.add(name);
      }
    }
  }
  return { secrets: [...secrets], names };
}

/** A name that a field, an alias or a loop declares, with its value if that is a `#SecretEnv` and no more. */
const DECLARATION = new RegExp(
  String.raw`(${NAME.source})(?:"?[?!]?[ \t]*[:=]|\s+in\s)` +
    String.raw`(\s*pravo\.#SecretEnv\s*&\s*\{\s*name:\s*"\w*"\s*\}(?![ \t]*[&|]))?`,
  "gu",
);

/**
 * Drops each `.value` that selects from a `#SecretEnv`. pravo fills that field, so following it would find no secret,
 * only every other field named `value`, such as an output's.
 */
function withoutFilledValues(sources: readonly string[]): string[] {
  const isFilled = new Map<string, boolean>();
  for (const [, label = "", variable] of sources.flatMap((source) => [...source.matchAll(DECLARATION)]))
    isFilled.set(label, variable !== undefined && isFilled.get(label) !== false);
  const selection = new RegExp(
    String.raw`(?<![.\p{L}\p{N}_$#])(${NAME.source})\.value(?![\p{L}\p{N}_$])`,
    "gu",
  );
  return sources.map((source) =>
    source.replace(selection, (all, label: string) => (isFilled.get(label) ? label : all)),
  );
}

/** Adds write-only attributes, and every name that a field with one of these names refers to, transitively. */
function followReferences(names: Set<string>, sources: readonly string[]): void {
  const reads = new Map<string, string[]>();
  for (const source of sources) {
    for (const { field, isLiteral, text } of operandsOf(source)) {
      // Providers end the name of a write-only attribute in `_wo`; its value is in no record.
      if (field.endsWith("_wo")) names.add(field);
      const read = reads.get(field) ?? [];
      reads.set(field, read);
      read.push(
        ...(isLiteral
          ? (text
              .match(/\\#*\(.*?\)/g)
              ?.join()
              .match(NAME) ?? [])
          : [text]),
      );
    }
  }
  // Iterating a set also visits what is added meanwhile.
  for (const name of names) for (const read of reads.get(name) ?? []) names.add(read);
}

/** Text shorter than this counts only as a whole secret: any secret holds a letter or two of it. */
const SHORTEST_PART = 4;

function overlaps(literal: string, secrets: readonly string[]): boolean {
  const holds = (whole: string, part: string): boolean =>
    part.length >= SHORTEST_PART && whole.includes(part);
  return literal
    .split(/\\\(.*?\)|\\u\w{4}|\\.|["'\n]|^#+|#+$/)
    .map((piece) => piece.trim())
    .some((piece) =>
      secrets.some((secret) => piece === secret || holds(secret, piece) || holds(piece, secret)),
    );
}

/** Gives a function that masks the secret literals in any of `sources`, and keeps its line numbers. */
export function sourceMasker(
  states: readonly State[],
  sources: readonly string[],
): (source: string) => string {
  const { secrets, names } = secretsIn(states);
  followReferences(names, withoutFilledValues(sources));
  const scrubber = new Scrubber(secrets);
  return (source) => {
    let masked = "";
    let end = 0;
    for (const { field, isLiteral, text, index } of operandsOf(source)) {
      if (!isLiteral || !(names.has(field) || overlaps(text, secrets) || scrubber.holdsSecret(text)))
        continue;
      masked += source.slice(end, index) + text.replace(/\S.*/g, MASK);
      end = index + text.length;
    }
    // A comment may quote a secret too.
    return (masked + source.slice(end)).replace(/\/\/.*/g, (comment) => scrubber.mask(comment));
  };
}

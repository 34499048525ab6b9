import type { Document } from "../model/json.ts";
import { ExactNumber } from "../model/number.ts";
import { valueAt, type MarkedValue } from "../model/path.ts";
import type { Sources } from "../model/sources.ts";
import { entriesOf, unwrap, type Value } from "../model/value.ts";
import type { State } from "../state/store.ts";
import { structuredPatch } from "diff";
import { objectOf } from "./record.ts";
import { toned, type Line } from "./text.ts";
import { byText, SENSITIVE } from "./value.ts";

export interface FileDiff {
  readonly file: string;
  readonly action: "added" | "changed" | "removed";
  /** The hunks of a unified diff. None for an embedded file, whose bytes may be anything, secrets included. */
  readonly lines: readonly string[];
}

type Files = Sources["files"];

/** The recorded files that differ. Whatever is sensitive in one of `secretsOf` is masked. */
export function diffSources(before: Files, after: Files, secretsOf: readonly State[]): FileDiff[] {
  const mask = maskerFor(secretsOf);
  return [...new Set([...before.keys(), ...after.keys()])].sort(byText).flatMap((file) => {
    const [old, fresh] = [before.get(file), after.get(file)];
    if (old && fresh && Buffer.compare(old, fresh) === 0) return [];
    const action = old && fresh ? "changed" : old ? "removed" : "added";
    const [oldText = "", freshText = ""] = [old, fresh].map((bytes) =>
      new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"),
    );
    return { file, action, lines: file.endsWith(".cue") ? hunks(oldText, freshText, mask) : [] };
  });
}

/** Compares the texts as they are and prints them masked, so that a changed secret still shows as a change. */
function hunks(before: string, after: string, mask: (text: string) => string): string[] {
  const [old, fresh] = [mask(before).split("\n"), mask(after).split("\n")];
  return structuredPatch("", "", before, after, "", "", { context: 3 }).hunks.flatMap((hunk) => {
    let [from, to] = [hunk.oldStart - 1, hunk.newStart - 1];
    const lines = hunk.lines.flatMap((line) => {
      if (line.startsWith("\\")) return [];
      if (line.startsWith("+")) return `+${fresh[to++]}`;
      if (line.startsWith(" ")) to++;
      return line.charAt(0) + old[from++];
    });
    return [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...lines];
  });
}

/** A comment, or a string or number literal with the label before it. */
const LITERAL =
  /\/\/.*|(?:([\w$]+)"?[?!]?:\s*\*?)?((#*)("""|''')[^]*?\4\3|(#+)(["']).*?\6\5|"(?:[^"\\\n]|\\.)*"(?!\s*:)|'(?:[^'\\\n]|\\.)*'|(?<![\w$])\d[\w.]*)/g;

/** A literal shorter than this is masked only if it is a whole secret: any secret holds a letter or two of it. */
const SHORTEST_PART = 4;

/**
 * Masks a literal that is given to a field named like a sensitive one, or that holds or is part of a recorded
 * secret. Line numbers stay as they are.
 */
function maskerFor(states: readonly State[]): (text: string) => string {
  if (states.length === 0) return (text) => text;
  const names = new Set(
    states.flatMap(({ providers }) =>
      [...providers.values()].flatMap(({ omitted }) => omitted.map((name) => name.replace(/.*\./, ""))),
    ),
  );
  const secrets = new Set<string>();
  const values: MarkedValue[] = states.flatMap(({ records, outputs }) => [
    ...[...records.values()].map(objectOf),
    ...outputs.values(),
  ]);
  for (const { value, sensitive } of values) {
    for (const path of sensitive) {
      const leaves = leavesOf(valueAt(value, path) ?? null);
      for (const leaf of leaves) secrets.add(leaf);
      if (leaves.length > 0) names.add(String(path.at(-1)));
    }
  }
  const isSecret = (literal: string): boolean => {
    const pieces = literal.split(/\\\(.*?\)|\\u\w{4}|\\.|["'\n]|^#+|#+$/).map((piece) => piece.trim());
    const long = (text: string): boolean => text.length >= SHORTEST_PART;
    return pieces.some((piece) =>
      [...secrets].some(
        (secret) =>
          piece === secret ||
          (long(piece) && secret.includes(piece)) ||
          (long(secret) && piece.includes(secret)),
      ),
    );
  };
  return (text) =>
    text.replace(LITERAL, (whole, label: string | undefined, literal: string | undefined) => {
      // Providers end the name of a write-only attribute in `_wo`; its value is in no record.
      const named = label !== undefined && (names.has(label) || label.endsWith("_wo"));
      if (literal === undefined || !(named || isSecret(literal))) return whole;
      return whole.slice(0, -literal.length) + literal.replace(/\S.*/g, SENSITIVE);
    });
}

function leavesOf(value: Value): string[] {
  const plain = unwrap(value);
  if (typeof plain === "string" || plain instanceof ExactNumber) return plain === "" ? [] : [String(plain)];
  return [...entriesOf(plain)].flatMap(([, member]) => leavesOf(member));
}

export function sourceDiffLines(diffs: readonly FileDiff[]): Line[] {
  if (diffs.length === 0) return ["No differences."];
  return diffs.flatMap(({ file, action, lines }): Line[] => {
    if (lines.length === 0) return [[toned("strong", `${file} was ${action}`)]];
    return [
      [toned("strong", `--- ${action === "added" ? "/dev/null" : `a/${file}`}`)],
      [toned("strong", `+++ ${action === "removed" ? "/dev/null" : `b/${file}`}`)],
      ...lines.map((line): Line => {
        const tone = line.startsWith("+")
          ? "add"
          : line.startsWith("-")
            ? "remove"
            : line.startsWith("@") && "read";
        return tone ? [toned(tone, line)] : line;
      }),
    ];
  });
}

export function sourceDiffDocument(diffs: readonly FileDiff[]): Document {
  return diffs.map(({ file, action, lines }) => ({ file, action, diff: lines.join("\n") || undefined }));
}

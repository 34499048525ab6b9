import { structuredPatch } from "diff";
import type { Document } from "../model/json.ts";
import type { Sources } from "../model/sources.ts";
import { byText } from "../model/text.ts";
import { decodeText } from "../system/text.ts";
import type { State } from "../state/store.ts";
import { sourceMasker } from "./source-mask.ts";
import { toned, type Line } from "./text.ts";

export interface FileDiff {
  readonly file: string;
  readonly action: "added" | "changed" | "removed";
  /** The hunks of a unified diff. None for an embedded file, whose bytes may be anything, secrets included. */
  readonly lines: readonly string[];
}

type Files = Sources["files"];

/** The recorded files that differ. Whatever is sensitive in one of `secretsOf` is masked. */
export function diffSources(before: Files, after: Files, secretsOf: readonly State[]): FileDiff[] {
  const sources = [...before, ...after].flatMap(([file, bytes]) =>
    file.endsWith(".cue") ? textOf(bytes) : [],
  );
  const mask = secretsOf.length > 0 ? sourceMasker(secretsOf, sources) : (source: string): string => source;
  return [...new Set([...before.keys(), ...after.keys()])].sort(byText).flatMap((file) => {
    const [old, fresh] = [before.get(file), after.get(file)];
    if (old && fresh && Buffer.compare(old, fresh) === 0) return [];
    const action = old && fresh ? "changed" : old ? "removed" : "added";
    return { file, action, lines: file.endsWith(".cue") ? hunks(textOf(old), textOf(fresh), mask) : [] };
  });
}

function textOf(bytes: Uint8Array | undefined): string {
  return bytes ? decodeText(bytes).replaceAll("\r\n", "\n") : "";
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

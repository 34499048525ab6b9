// The pages of the manual, taken apart as far as their tests need.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const CHECKOUT = join(import.meta.dirname, "../..");

/** Each is written as `<!-- NAME: VALUE -->` on the lines right above a fence. */
export const MARKS = {
  given: "starts a new session, in a root from givens.ts",
  before: "shell commands that the page leaves to its reader",
  file: "where the block is written, as it stands",
  check: "shell commands that try the block, in place of an apply",
  exit: "the exit code of the block's last command",
  let: "`WORD=TEXT`: in the block's commands, WORD stands for this shell text",
  prints: "text that the block's commands must print",
  until: "pravo is stopped once it has printed this, and may not end by itself",
  meanwhile: "shell commands that are repeated beside pravo until it is stopped",
  "run by": "the script that runs these very commands, because they are the tests or install pravo",
};

export interface Block {
  /** As `docs/cue.md:12`. */
  place: string;
  language: string;
  text: string;
  marks: Partial<Record<keyof typeof MARKS, string>>;
}

export interface Page {
  path: string;
  blocks: Block[];
  /** All but the blocks and their marks. */
  prose: string;
}

const FENCED = /((?:^ *<!-- .* -->\n)*)^( *)(`{3,}|~{3,})(.*)\n([^]*?)^\2\3$/gm;

export function parsePage(path: string, source: string): Page {
  const blocks = [...source.matchAll(FENCED)].map(({ 1: above, 2: margin, 4: language, 5: text, index }) => ({
    place: `${path}:${source.slice(0, index + above.length).split("\n").length}`,
    language,
    text: text.replace(new RegExp(`^${margin}`, "gm"), ""),
    marks: Object.fromEntries(
      [...above.matchAll(/<!-- (.*?)(?:: (.*))? -->$/gm)].map(([, name, value = ""]) => [name, value]),
    ),
  }));
  return { path, blocks, prose: source.replace(FENCED, "") };
}

const paths = readdirSync(join(CHECKOUT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

export const pages = ["README.md", ...paths.sort()].map((path) =>
  parsePage(path, readFileSync(join(CHECKOUT, path), "utf8")),
);

export function codeSpansIn(prose: string): string[] {
  return [...prose.matchAll(/`([^`]+)`/g)].map(([, code]) =>
    code.replaceAll("\\|", "|").replaceAll("\n", " "),
  );
}

/** The cells of each row in the tables under a heading, up to the next heading. */
export function rowsUnder(path: string, heading: string): string[][] {
  const { prose } = pages.find((page) => page.path === path)!;
  const section = prose.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`))!;
  return section
    .replace(/^\|.*\n\|[ |-]+\n/gm, "")
    .match(/^\|.*/gm)!
    .map((row) => row.split(/(?<!\\)\|/).slice(1, -1));
}

export function linksIn(prose: string): string[] {
  return [...prose.replace(/`[^`]+`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
}

/** As GitHub names them. */
export function anchorsIn(prose: string): string[] {
  return [...prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

/** The commands of a `console` block, each with what it is shown to print. */
export function exchangesIn({ text }: Block): { command: string; shown: string }[] {
  return text
    .split(/^\$ /m)
    .slice(1)
    .map((part) => ({
      command: part.slice(0, part.indexOf("\n")),
      shown: part.slice(part.indexOf("\n") + 1),
    }));
}

// Tells the examples among a page's code spans from the names of things.
import { commands } from "../../commands/index.ts";
import { parseFile } from "../../src/cue/syntax/parser.ts";
import { SourceFile } from "../../src/cue/syntax/source.ts";
import { codeSpansIn, rowsUnder, type Page } from "./markdown.ts";

export const TRANSLATIONS = "docs/from-opentofu.md";

const COMMAND_NAMES = Object.keys(commands).map((id) => id.replace(":", " "));

/** These read as CUE or as a command, and are what pravo prints or stores, a signature, or another language. */
const QUOTED = [
  /^"?\((?:sensitive|purged)\)"?$/,
  /^\{"(?:\$\w+|code|resources|url)":/,
  /^\["[a-z]",/,
  /^(?:Subnet|Host|Netmask)\(prefix/,
  /^json\.Marshal\(\.\.\.\)$/,
  /^(?:node -e 0|ssh -L)$/,
];

export function isCue(text: string): boolean {
  try {
    parseFile(new SourceFile("example.cue", text));
    return true;
  } catch {
    return false;
  }
}

/** A command's bare name is no example: docs/commands.md has some for each. Nor is a flag with no real value. */
function isExample(span: string): boolean {
  const line = span.replace(/^pravo /, "");
  if (COMMAND_NAMES.includes(line) || QUOTED.some((pattern) => pattern.test(span))) return false;
  if (/^(?:\w+=\S+ )*(?:pravo|npm|npx) | --(?:sizes|rounds) /.test(span)) return true;
  if (COMMAND_NAMES.some((name) => span.startsWith(`${name} `))) return true;
  if (/^(?:cue|tofu) \w+ -|^--?[a-z-]+[ =](?!$|[A-Z_,.]+(?:=[A-Z]+|\.cue)?$|\S*\.{3}$)/.test(span))
    return true;
  // One that is broken must not pass for prose.
  if (/^(?:[$#_]?[a-z]\w*[!?]?: |#\w+: |for \w+(?:, \w+)? in |\\\()/.test(span)) return true;
  const completed = span.replace(/(?<=: )\.\.\.|(?<==)\.\.\.|…/g, "x").replace(/^@/, "a: _ @");
  return /[ (]/.test(span) && !span.startsWith("-") && isCue(completed);
}

export function examplesIn({ path, prose }: Page): string[] {
  if (path !== TRANSLATIONS) return codeSpansIn(prose).filter(isExample);
  // Whatever is offered as a translation is an example. The first column is OpenTofu's, unless both are the same.
  const offered = ["Constructs", "Files and time", "Commands"]
    .flatMap((heading) => rowsUnder(path, heading))
    .flatMap(([theirs, ours]) => codeSpansIn(ours.includes("The same") ? theirs : ours));
  // functions.long.test.ts takes the table of functions.
  const rest = prose.replace(/^## Functions$[^]*?^\|[^]*?\n\n/m, "").replace(/^\|.*?(?<!\\)\|/gm, "");
  return [...offered, ...codeSpansIn(rest).filter(isExample)];
}

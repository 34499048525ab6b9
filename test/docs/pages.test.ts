// What can be checked of the manual without running it. sessions.long.test.ts runs it.
import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { describe, expect, test } from "vitest";
import { readArguments, splitCommand } from "../../commands/frame/argv.ts";
import { globalFlags } from "../../commands/frame/command.ts";
import { commands } from "../../commands/index.ts";
import packageJson from "../../package.json" with { type: "json" };
import { GIVENS, SERVED_GIVENS } from "./givens.ts";
import { examplesIn, isCue, TRANSLATIONS } from "./inline.ts";
import { anchorsIn, CHECKOUT, codeSpansIn, linksIn, MARKS, pages, parsePage, type Page } from "./markdown.ts";
import { RUN_LANGUAGES } from "./session.ts";
import { TRIALS } from "./trials/index.ts";

const SHOWN_LANGUAGES = ["text", "json"];

/** These run the commands that are the tests themselves, or that install pravo. */
const RUNNERS = [".ci/run", "scripts/check-package.mjs"];

function mistakesInShell(script: string): string[] {
  const text = script.replace(/(?:^| )# .*/gm, "").replaceAll("\\\n", "");
  const scripts = [...text.matchAll(/\bnpm run ([\w:-]+)/g)].map(([, name]) => name);
  const lines = text.matchAll(/(?:^|[(;&|] *|=\S+ )pravo((?: +(?:'[^']*'|"[^"]*"|[^\s|;&)>]+))+)/gm);
  return [
    ...scripts.filter((name) => !(name in packageJson.scripts)).map((name) => `no script ${name}`),
    ...[...lines].flatMap(([, line]) => mistakeInArguments(line.match(/(?:'[^']*'|"[^"]*"|\S)+/g)!) ?? []),
  ];
}

function mistakeInArguments(words: string[]): string | undefined {
  const { path, rest } = splitCommand(words, Object.keys(commands), globalFlags);
  const command = commands[path.join(":")];
  // Prose may name a flag without its value.
  const { operands, mistake } = readArguments([...rest, "VALUE"], { ...globalFlags, ...command?.flags });
  if (mistake) return mistake.message;
  const [stray] = operands.filter((word) => !/^[A-Z]+$/.test(word));
  const takesOperands = Object.keys(command?.args ?? {}).length > 0;
  return stray === undefined || takesOperands ? undefined : `unexpected ${stray}`;
}

function isRunBy(script: string, line: string): boolean {
  const command = line.replace(/^\w+=\S+ /, "");
  const text = readFileSync(join(CHECKOUT, script), "utf8");
  return text.includes(` ${command}\n`) || text.includes(`\n${command}\n`) || text.includes(`"${command}"`);
}

function untried(page: Page): string[] {
  const tried = new Set(TRIALS.flatMap(({ examples }) => examples));
  return examplesIn(page).filter(
    (example) => !tried.has(example) && !RUNNERS.some((script) => isRunBy(script, example)),
  );
}

function mistakesInBlocks({ blocks, prose }: Page): string[] {
  const inBlocks = blocks.flatMap((block) => {
    const { place, language, text, marks } = block;
    const found: string[] = [];
    if (![...RUN_LANGUAGES, ...SHOWN_LANGUAGES].includes(language))
      found.push(`nothing runs the language "${language}"`);
    if (language === "text" && /^(\$ )?(pravo [a-z]+( -|$)|package \w+$)/m.test(text))
      found.push("an example poses as text");
    for (const [name, value] of Object.entries(marks))
      if (!(name in MARKS) || value === "") found.push(`the mark "${name}" is unknown or empty`);
    if (marks.given && !(marks.given in GIVENS || SERVED_GIVENS.includes(marks.given)))
      found.push(`no given ${marks.given}`);
    if (language === "sh") found.push(...mistakesInShell(text));
    if (language === "console" && !text.startsWith("$ ")) found.push("it starts with no command");
    if (language === "cue" && !isCue(text)) found.push("it is not CUE");
    const runner = marks["run by"];
    for (const line of runner ? text.replace(/ +#.*/g, "").trim().split("\n") : [])
      if (!isRunBy(runner!, line)) found.push(`${runner} does not run ${line}`);
    return found.map((mistake) => `${place}: ${mistake}`);
  });
  return [...inBlocks, ...(/^[ >]*(```|~~~)/m.test(prose) ? ["a fence was not understood"] : [])];
}

function brokenLinks({ path, prose }: Page): string[] {
  return linksIn(prose).filter((link) => {
    if (link.startsWith("https://")) return false;
    const [file, anchor] = link.split("#");
    const target = file === "" ? path : posix.join(posix.dirname(path), file);
    // The manual is also read in the installed package.
    const isPacked = [...packageJson.files, "README.md", "LICENSE"].includes(target.split("/")[0]);
    if (anchor === undefined) return !isPacked || !existsSync(join(CHECKOUT, target));
    return !anchorsIn(pages.find((page) => page.path === target)?.prose ?? "").includes(anchor);
  });
}

function mistakesIn(page: Page): string[] {
  const spans = codeSpansIn(page.prose).map((span) => span.replace(/^state (?=[a-z])/, "pravo $&"));
  return [
    ...mistakesInBlocks(page),
    ...spans.flatMap((span) => mistakesInShell(span).map((mistake) => `${span}: ${mistake}`)),
    ...brokenLinks(page).map((link) => `broken link ${link}`),
  ];
}

test.each(pages)("$path has sound blocks, commands and links", (page) => {
  // The other tool's commands stand in a table there.
  const prose = page.prose.replace(/^\| `state .*? \|/gm, page.path === TRANSLATIONS ? "" : "$&");
  expect(mistakesIn({ ...page, prose })).toEqual([]);
});

test.each(pages)("each inline example of $path has a trial in test/docs/trials", (page) => {
  expect(untried(page)).toEqual([]);
});

test("each example of a trial stands in the manual", () => {
  const spans = new Set(pages.flatMap(({ prose }) => codeSpansIn(prose)));
  expect(TRIALS.flatMap(({ examples }) => examples).filter((example) => !spans.has(example))).toEqual([]);
});

test("a new inline example is noticed, and a name is not", () => {
  const examples = [
    "pravo plan --full",
    "state show db",
    "npm run bench -- start",
    "db: pravo.#Value & {input: ...}",
    "db: pravo.#Value & {input: 1",
    "--parallelism 3",
    "cue export --out yaml",
  ];
  const prose = [...examples, "pravo plan", "--at REV", "#Value"].map((span) => `\`${span}\``).join(", ");
  expect(untried(parsePage("docs/new.md", prose))).toEqual(examples);
});

test("the README lists every page", () => {
  const [readme, ...others] = pages;
  expect(linksIn(readme.prose)).toEqual(expect.arrayContaining(others.map(({ path }) => path)));
});

describe("these checks find", () => {
  test.each([
    ["```bash\nls\n```", 'nothing runs the language "bash"'],
    ["```text\npravo plan\n```", "poses as text"],
    ["```sh\nls", "a fence was not understood"],
    ["<!-- check -->\n```sh\nls\n```", "unknown or empty"],
    ["```sh\nA=1 pravo plan --fast\n```", "unknown flag --fast"],
    ["```cue\na: {\n```", "not CUE"],
    ["<!-- run by: .ci/run -->\n```sh\nnpm run soak\n```", "does not run npm run soak"],
    ["Run `pravo state frob`.", "unexpected frob"],
    ["Run `npm run frob`.", "no script frob"],
    ["[a](nowhere.md)", "broken link"],
    ["[a](../src/index.ts)", "broken link"],
    ["[a](history.md#nowhere)", "broken link"],
  ])("%j", (source, mistake) => {
    expect(mistakesIn(parsePage("docs/new.md", source))).toEqual([expect.stringContaining(mistake)]);
  });
});

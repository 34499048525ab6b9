import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { formatSource } from "../../src/cue/format/format.ts";
import { SourceFile } from "../../src/cue/syntax/source.ts";
import { referenceCue } from "../support/tools.ts";
import { checkSyntax, tour } from "./fuzz/syntax.ts";

const format = (text: string) => formatSource(new SourceFile("a.cue", text));
const cue = await referenceCue();

const layouts = [
  ["lines up values, attributes and comments", "a:1 // x\nbbb:22 @t(u)\n", "a:   1  // x\nbbb: 22 @t(u)\n"],
  ["lines up only like with like", "a:1\nbb:{}\nccc:d:1\ne:f:2\n", "a: 1\nbb: {}\nccc: d: 1\ne: f:   2\n"],
  [
    "indents by nesting",
    "a:[{\nb:f(\n1,\n)\n},{\nc:1}]\n",
    "a: [{\n\tb: f(\n\t\t1,\n\t\t)\n}, {\n\tc: 1\n}]\n",
  ],
  ["keeps one blank line", "\n\na:1\n\n\n\nb:2\n\n", "a: 1\n\nb: 2\n"],
  [
    "sets the preamble apart",
    'package p\nimport (\n"a"\nb "c"\n)\nd:1',
    'package p\n\nimport (\n\t"a"\n\tb "c"\n)\n\nd: 1\n',
  ],
  ["shows precedence by spacing", "a:b+c*d\ne:f(g+1,2)&&h<3\n", "a: b + c*d\ne: f(g+1, 2) && h < 3\n"],
  ["continues an expression", "a:1|\n2\n\nb:\n1|\n2\n", "a: 1 |\n\t2\n\nb:\n\t1 |\n\t2\n"],
  ["moves a multi-line string whole", 'a:"""\n  x\n   y\n  """\n', 'a: """\n\tx\n\t y\n\t"""\n'],
  ["completes floats", "a:.5\nb:1.\n", "a: 0.5\nb: 1.0\n"],
  ["keeps a comment in an empty struct", "a:{\n// x\n}\nb:{\n}\n", "a: {\n\t// x\n}\nb: {}\n"],
  ["writes clauses", "for k,v in a if v {\nlet x=k\n}\n", "for k, v in a if v {\n\tlet x = k\n}\n"],
] as const;

test.each(layouts)("%s", (_, input, expected) => {
  expect(format(input)).toBe(expected);
});

test.skipIf(cue === undefined)("cue fmt gives the same layouts", () => {
  for (const [, input, expected] of layouts) {
    expect(execFileSync(cue!, ["fmt", "-"], { input, encoding: "utf8" })).toBe(expected);
  }
});

test.each([
  tour,
  "",
  "// only a comment",
  '[N= =~"a"]: 1',
  "a: < -1 & ! =~b & - -1 & (1 - -1) & 1 .b",
  "{X=//\nb: v}",
  "for k//\nv in -1 {}",
  '""\n//\n,""',
  'a: "\\(b + // c\n1)"',
  "a: [1 // c\n, 2]",
])("loses nothing of %j", (text) => {
  expect(checkSyntax(text)).toBe(true);
});

test("a chain of operators can be of any length", () => {
  const text = `a: ${Array(20_000).fill("b.c").join(" | ")}\n`;
  expect(format(text)).toBe(text);
});

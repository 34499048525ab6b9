/** Damages CUE text at random, and checks what must hold of the parser and formatter for any text. */
import assert from "node:assert/strict";
import { CueError } from "../../../src/cue/error.ts";
import { formatSource } from "../../../src/cue/format/format.ts";
import { parseFile } from "../../../src/cue/syntax/parser.ts";
import { SourceFile, textOf } from "../../../src/cue/syntax/source.ts";
import type { Random } from "./random.ts";

/** Uses every construct of the grammar. */
export const tour = String.raw`// A header.
@extern(embed)

package tour

import (
	"list" // lists
	s "strings"
)

#Port: int & >0 & <=65535 | *8080
let base = 1.5Ki + 0x1F*(2-1)
X="my name": V={a: V.b, b: X.b} @go(Name,json="a,b") @x()
[N= =~"^a"]: {name!: N, age?: uint, ...}
(s.ToUpper("k")): null | true | _|_
text: """
	one
	  two \t

	"""
raw: #"\d \#(base + 1)"#
data: '\x00\101\(base)'
_rest: [1, 2.0e3, ...number][0:1]
each: [for i, x in list.Range(0, 3, 1) if !(x == 1) let y = -x {y div 2}]
for k, v in {a: 1}
if v != _|_ && v < -1 {
	// Inside.
	"\(k)-x": a: b: v
}
call: s.Join([
	"a", // first
	"b",
], each[0]."x".y)
`;

const marks = String.raw`{ } [ ] ( ) , : ? ! = == =~ < - + * / & | && . ... _ _|_ # " ' """ \ \( @a( 0 1. .5 1e3 1K a é`;
const spacing = ["\n", "\n", "\n\n", " ", "\t", "\r", " // c\n", "\n// d\n"];
const pieces = [...marks.split(" "), ...spacing, "for ", "if ", "let ", " in ", "X=", " div "];

/** A few neighbouring lines of `text`, or all of it, with a few pieces added, removed or repeated. */
export function mutate(random: Random, text: string): string {
  const lines = text.split("\n");
  const first = random.below(lines.length);
  let result =
    lines.length < 60 && random.chance(50)
      ? text
      : lines.slice(first, first + 1 + random.below(12)).join("\n");
  for (let edits = 1 + random.below(3); edits > 0; edits--) {
    const at = random.below(result.length + 1);
    const added = random.chance(75) ? random.pick(pieces) : result.slice(at, at + random.below(8));
    result = result.slice(0, at) + added + result.slice(at + (random.chance(30) ? random.below(4) : 0));
  }
  return result;
}

/** The syntax tree without what formatting may change. */
export function treeOf(text: string): unknown {
  const file = parseFile(new SourceFile("in.cue", text), { comments: true });
  const comments = file.comments.map((comment) => textOf(comment).trimEnd());
  const json = JSON.stringify({ ...file, comments }, (key, value) => {
    if (["source", "start", "end", "operatorStart"].includes(key)) return undefined;
    return key === "text" ? value.replace(/\.0(?!\d)/, "") : value;
  });
  return JSON.parse(json);
}

/** Says whether the text parses. Throws if it is refused without a position, or if formatting changes it. */
export function checkSyntax(text: string): boolean {
  let tree;
  try {
    tree = treeOf(text);
  } catch (error) {
    if (!(error instanceof CueError)) throw error;
    assert.ok(error.problems[0]?.positions[0], "a syntax error has a position");
    return false;
  }
  const formatted = formatSource(new SourceFile("in.cue", text));
  assert.deepEqual(treeOf(formatted), tree, "formatting keeps the tree and the comments");
  assert.equal(formatSource(new SourceFile("in.cue", formatted)), formatted, "formatting is idempotent");
  return true;
}

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { evaluate } from "../../src/cue/index.ts";
import { printValue } from "../../src/cue/print/print.ts";
import { referenceCue } from "../support/tools.ts";
import { anyProgram } from "./fuzz/laws.ts";
import { exported, programOf } from "./fuzz/outcome.ts";

const cue = await referenceCue();
const printed = async (text: string, options = {}) =>
  printValue((await evaluate(programOf(text))).root, options);

const sample = String.raw`
#D: {a: int, b?: string, c!: int}
_hidden: 1
a: #D & {a: 1, c: 2}
b: *1 | 2
choice: "x" | "y"
d: >0 & <10
e: d + 1
f: [{g: 1}, {h: [1, ...int]}]
i: "one\n\n\"two\""
j: {1.0, #k: 'a\x00'}
"l-m": {}
n: {p: 1} | {q: 2}
`;

const expected = String.raw`#D: {
    a:  int
    c!: int
}
a: {
    a: 1
    c: 2
}
b:      1
choice: "x" | "y"
d:      >0 & <10
e:      d + 1
f: [{
    g: 1
}, {
    h: [1]
}]
i: """
    one

    "two"
    """
j: {
    1.0
    #k: 'a\x00'
}
"l-m": {}
n: {
    p: 1
} | {
    q: 2
}
`;

test("shows values, constraints and what is still to compute", async () => {
  expect(await printed(sample)).toBe(expected);
});

test.skipIf(cue === undefined)("cue eval shows the same", () => {
  expect(execFileSync(cue!, ["eval", "-"], { input: sample, encoding: "utf8" })).toBe(expected);
});

test("shows optional fields on request, even recursive ones", async () => {
  const text = "#L: {v?: int, next?: #L}";
  expect(await printed(text)).toBe("#L: {}\n");
  expect(await printed(text, { optional: true })).toBe("#L: {\n    v?:    int\n    next?: #L\n}\n");
});

test("leaves out definitions when only data is wanted", async () => {
  expect(await printed("#A: 1, a: #A", { concrete: true })).toBe("a: 1\n");
});

test("shows a comprehension that cannot run yet", async () => {
  expect(await printed("a: bool\nb: {\n\tif a {\n\t\tc: 1\n\t}\n}")).toBe(
    "a: bool\nb: {\n    if a {\n        c: 1\n    }\n}\n",
  );
});

test("gives text that exports the same", async () => {
  const awkward = String.raw`a: "x\n\"\"\"\"\n\\(y)\r\n\t z\u001b\"", "_b": 1e3, "#c": -0.50`;
  for (const text of [awkward, ...Array.from({ length: 200 }, (_, seed) => anyProgram(seed))]) {
    const value = await exported(text);
    if (value !== "error")
      expect(await exported(await printed(text, { concrete: true })), text).toEqual(value);
  }
});

test("shows a slot's body until it is supplied, and masks all that comes from a marked value", async () => {
  const secret = {};
  const nothing = () => undefined;
  const host = {
    slotField: "$kind",
    markSlot: () => ({}),
    provisional: nothing,
    markWhole: nothing,
    markTag: nothing,
  };
  const text = 'db: {$kind: "x", size: 1}\nurl: "pg://\\(db.key)"\nall: [db.size, db.key]';
  const evaluation = await evaluate(programOf(text), { host });
  const { root } = evaluation;
  const print = (cursor) =>
    printValue(cursor, { mask: (marks) => (marks.has(secret) ? "(hidden)" : undefined) });
  expect(print(root)).toBe(
    'db: {\n    $kind: "x"\n    size:  1\n}\nurl: "pg://\\(db.key)"\nall: [db.size, db.key]\n',
  );

  const fields = new Map([
    ["size", { kind: "int", text: "2", marks: new Set() }],
    ["key", { kind: "string", value: "hunter2", marks: new Set([secret]) }],
  ]);
  evaluation.supply(root.child("db")!, { kind: "struct", fields, marks: new Set() });
  expect(print(root)).toBe("db: {\n    size: 2\n    key:  (hidden)\n}\nurl: (hidden)\nall: [2, (hidden)]\n");
  expect(print(evaluation.expression("db.key"))).toBe("(hidden)\n");
});

// Programs whose fields refer to one another in circles. Each value is the one that `cue export` gives.
import { describe, expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { referenceCue } from "../support/tools.ts";
import { exported as exportedOrMessage, hosted, UNKNOWN } from "./eval-support.ts";
import { cyclicProgram } from "./fuzz/cycles.ts";
import { exported } from "./fuzz/outcome.ts";
import { Random } from "./fuzz/random.ts";
import { referenceExport } from "./fuzz/reference.ts";

const cue = await referenceCue();

type Case = [program: string, value: unknown];

/** The first of each kind also goes through the command. */
const KINDS: Record<string, [Case, ...Case[]]> = {
  "a cycle through and": [
    ["net: zone: all, all: and([for z in net let v = z {v}])", { net: { zone: {} }, all: {} }],
    ["a: and([a, {p: 1}])", { a: { p: 1 } }],
    ["_f: and, a: _f([b, 1]), b: _f([a])", { a: 1, b: 1 }],
    ["all: and([for part in c {part}]), c: {p: {}, all}", { all: {}, c: { p: {} } }],
    ["a: and([a])", "error"],
    ["a: p: and([a])", "error"],
  ],
  "a list that constrains its own elements": [
    ["_shape: ports: [...and(ports)], _shape, ports: [80]", { ports: [80] }],
    [
      "l: [...and(l)], l: [{a: 1}, {b: 2}]",
      {
        l: [
          { a: 1, b: 2 },
          { a: 1, b: 2 },
        ],
      },
    ],
    ["l: [...and(l)], l: [1, 2]", "error"],
  ],
  "a default that breaks a cycle": [
    [
      "w: {from: 10, to: from + span, span: to - from}, w: span: *3 | int",
      { w: { from: 10, to: 13, span: 3 } },
    ],
    [
      "#W: {to: span + 1, span: *3 | int, span: to - 1}, a: #W, b: #W & {to: 9}",
      { a: { to: 4, span: 3 }, b: { to: 9, span: 8 } },
    ],
    ["_d: *3 | int, a: b + 1, b: c + 1, c: a - 2, c: _d", { a: 5, b: 4, c: 3 }],
    ["a: *(b + 2) | int, b: a - 2, b: *1 | int", { a: 3, b: 1 }],
    ["a: b + 1, b: a - 1, b: 3 | int", "error"],
    ["a: *0 | 1, a: 1 - b, b: *0 | 1, b: 1 - a", "error"],
  ],
  "bounds that name each other": [
    ["lo: <=hi, hi: >=lo, lo: *1 | int, hi: *5 | int", { lo: 1, hi: 5 }],
    ["min: *1 | int, max: *min | int, min: <=max", { min: 1, max: 1 }],
    ["min: 2 & <=max, max: *min | int", { min: 2, max: 2 }],
    ["#R: {lo: *1 | int, hi: *0 | int, lo: <=hi, hi: >=lo}, r: #R & {hi: 5}", { r: { lo: 1, hi: 5 } }],
    ["lo: <=hi, hi: >=lo, lo: *9 | int, hi: *5 | int", "error"],
  ],
  "a let that names its own definition": [
    ["#a: {let me = #a, n: 1, m: me.n}, x: #a", { x: { n: 1, m: 1 } }],
    ["_a: {let me = _a, n: *1 | int, m: me.n}, x: _a & {n: 2}", { x: { n: 2, m: 1 } }],
    ["#a: {let all = [#a], n: 1, m: all[0].n, k: {z: #a}.z.n}, x: #a", { x: { n: 1, m: 1, k: 1 } }],
    ["#a: {let me = #a, m: me}, x: #a", "error"],
  ],
  "a cycle through close or braces": [
    ["base: shared, shared: close({extra}), extra: base", { base: {}, shared: {}, extra: {} }],
    ["a: {b}, b: a, c: a & 1", { a: {}, b: {}, c: 1 }],
    ["a: close(b), b: {p: 1, a}", { a: { p: 1 }, b: { p: 1 } }],
    ["a: {for k, v in a {(k): v}}", { a: {} }],
  ],
  "a validator whose schema holds it": [
    ["tree: {node: matchN(1, [{child: node}])} & {node: {}}", { tree: { node: {} } }],
    ["a: matchIf({}, {c: a}, _) & {p: 1}", { a: { p: 1 } }],
    ["a: p: matchN(0, [a]) & {}", { a: { p: {} } }],
    ["x: w + 3, w: matchN(1, [x - 3]) & 2", { x: 5, w: 2 }],
    ["n: matchN(0, [{c: n}]) & {}", "error"],
    ["#n: matchN(1, [{c?: #n, v?: int}]), x: #n & {c: c: v: true}", "error"],
    ["a: matchN(1, [a]) & {p: a}", "error"],
  ],
  "a recursion that a condition or data ends": [
    ["#f: {go: *false | bool, if go {sub: #f}}, x: #f & {go: true}", { x: { go: true, sub: { go: false } } }],
    ["#f: {n: *0 | int, s: [if n > 0 {#f}]}, x: #f & {n: 1}", { x: { n: 1, s: [{ n: 0, s: [] }] } }],
    ["#L: {n: #L} | null, x: #L & {n: {}}", { x: { n: { n: null } } }],
    ["#L: {n: {m: #L} | null}, x: #L & {n: {}}", { x: { n: { m: { n: null } } } }],
    ["#L: {k: 1, *{n: #L} | {}}, x: #L", { x: { k: 1 } }],
    ["#f: {if true {l: #f, r: #f}}, x: #f", "error"],
    ["a: {if a != _|_ {n: 1}}", "error"],
  ],
  "a pattern whose regexp is invalid": [
    ['limits: [=~"cpu)"]: int, limits: a: 1', "error"],
    ['_p: "[", limits: [!~_p]: int, limits: a: 1', "error"],
    ['#L: {[=~"(" | "b"]: int, a?: 1, b?: 1, c?: 1, d?: 1}, x: #L & {a: 1}', "error"],
    ['a: {[=~"("]: 1, b: 1} | 2', { a: 2 }],
    ['limits: [=~"cpu)"]: int', { limits: {} }],
  ],
};

describe.each(Object.entries(KINDS))("%s", (_, cases) => {
  test.each(cases)("%s", async (program, value) => {
    expect(await exported(program)).toEqual(value);
    if (cue) expect(referenceExport(cue, program)).toEqual(value);
  });

  test("is evaluated alike by the command", async () => {
    const [[program, value]] = cases;
    const { code, stdout, stderr } = await scratch({ "main.cue": `package main\n${program}` }).run(
      "eval --json",
    );
    if (value === "error")
      expect([code, stderr]).toEqual([6, expect.stringContaining("limits: invalid regexp")]);
    else expect(JSON.parse(stdout)).toEqual(value);
  });
});

test("a default that the cycle does not lead back to is refused", async () => {
  expect(await exportedOrMessage("to: span + 1, span: to + 1, span: *3 | int")).toContain(
    "span: cycle that does not lead back to the default 3",
  );
});

test("a default does not break a cycle that an unknown will", async () => {
  const { read, supply } = await hosted("r: #R, to: span + 1, span: to - 1, span: *3 | int, to: r.n");
  expect([read("to"), read("span")]).toEqual([UNKNOWN, UNKNOWN]);
  supply("r", { n: 9 });
  expect([read("to"), read("span")]).toEqual([9, 8]);
});

test("a long recursion that ends is not taken for an endless one", async () => {
  const chain = "#f: {n: int, let m = n, if n > 0 {sub: #f & {n: m - 1}}}";
  const uses = Array.from({ length: 5 }, () => "#f & {n: 49}");
  expect(await exportedOrMessage(`${chain}, _all: [${uses.join(", ")}], x: len(_all)`)).toEqual({ x: 5 });
});

// `scripts/fuzz-cue.ts --cycles` does the same for longer.
describe("random cyclic programs", () => {
  const programs = (count: number) =>
    Array.from({ length: count }, (_, seed) => cyclicProgram(new Random(seed)));

  test("end within 200,000 steps", async () => {
    for (const text of programs(600)) expect(await exported(text), text).not.toBe("limit");
  });

  test.skipIf(!cue)("have the value that cue gives them", async () => {
    let values = 0;
    for (const text of programs(100)) {
      const theirs = referenceExport(cue!, text);
      if (theirs === undefined || theirs === "error") continue;
      expect(await exported(text), text).toEqual(theirs);
      values++;
    }
    expect(values).toBeGreaterThan(15);
  });
});

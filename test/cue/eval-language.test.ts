// Each expectation is what `cue export` 0.16.1 gives. An error is matched by its first line.
import { describe, expect, test } from "vitest";
import { CueError, exportJson } from "../../src/cue/index.ts";
import { evaluateText, exported } from "./eval-support.ts";

const RULES: Record<string, [string, unknown][]> = {
  unification: [
    ["_s: {a: int, b: a + 1}, x: _s & {a: 1}", { a: 1, b: 2 }],
    ["x: [1, ...int] & [_, 2]", [1, 2]],
    ["x: [1] & [1, 2]", "x: incompatible list lengths (1 and 2)"],
    ['x: 1, x: "a"', 'x: conflicting values 1 and "a" (mismatched types int and string)'],
    ["x: uint8 & 256", "x: invalid value 256 (out of bound <=255)"],
    ["x: {1, #unit: 2}", 1],
    ["x: {a?: 1 & 2}", {}],
    ["x: a!: int", "x.a: field is required but not present"],
    ["x: {[N=string]: {name: N}, a: {}}", { a: { name: "a" } }],
    ["_s: X={a: X.b}, x: _s & {b: 1}", { a: 1, b: 1 }],
    ['x: {K=("k"): 1, let L = K + 1, m: L}', { k: 1, m: 2 }],
    ["_q: {}, _s: {a: 1, _q.b}, x: _s.a", "_s: undefined field: b"],
    ["x: {if false {p: 1}} & _", {}],
    ["x: [1 == 1.0, [1] == [1.0], {a: 1} != {a: 1.0}]", [true, false, true]],
  ],
  closedness: [
    ["#A: a: {}, x: #A & {a: b: 1}", "x.a.b: field not allowed"],
    ["x: close({a: {}}) & {a: b: 1}", { a: { b: 1 } }],
    ["x: 1 | close(_)", 1],
    ["_a: *{p: 1} | {q: 1}, x: close(_a)", { p: 1 }],
    ["_a: {p: 1} | {q: 1}, x: close(_a) & {p: 1}", /^x: unresolved disjunction/],
    ["_a: _, x: close(_a) & {}", /^x: .*argument 1 to close/],
    ["#A: p: 1, #B: q: 1, x: {for d in [#A, #B] {d}}", { p: 1, q: 1 }],
    ["#A: p?: 1, x: {#A & {p: 1}, #A & {q: 1}}", "x.q: field not allowed"],
    ["#A: p?: 1, _a: #A, x: {_a & {p: 1}, _a & {q: 1}}", "x.q: field not allowed"],
    ["#A: p?: 1, x: {for d in [{p: 1}, {q: 1}] {#A & d}}", "x.q: field not allowed"],
    ['#A: p?: 1, _a: #A, x: {#A, for k in ["p", "q"] {_a & {(k): 1}}}', "x.q: field not allowed"],
    ["#A: {}, x: {#A & {q: 1}, #A & {q: 1}}", { q: 1 }],
    [
      '#A: [_]: *{a: 0} | {b: int}, x: {for k in ["p", "q"] {#A & {(k): b: 1}}}',
      { p: { b: 1 }, q: { b: 1 } },
    ],
    [
      `#T: {n?: {#T, c?: 1}, n?: {#T, c?: 1}, b?: 1}, x: (#T & {${"n: ".repeat(8)}b: 1})${".n".repeat(8)}`,
      { b: 1 },
    ],
    ['#M: {n: _, #o: (n): 1}, x: {for m in [#M & {n: "p"}, #M & {n: "q"}] {m.#o}}', { p: 1, q: 1 }],
    ["#A: a: 1, x: {#A, b: 2}", { a: 1, b: 2 }],
    ["#A: a: 1, x: {#A & {b: 2}}", "x.b: field not allowed"],
    ["#A: a: 1, x: {#A, b: c: 2} & {b: d: 3}", "x.b.d: field not allowed"],
    ["#A: {if false {a: 1}}, x: #A & {a: 1}", "x.a: field not allowed"],
    ["#A: {matchN(1, [{a: int}])}, x: #A & {a: 1}", { a: 1 }],
    ["#A: {*{} | {a: int}, *{} | {b: int}}, x: #A & {b: 1}", { b: 1 }],
    ['import "list"\n#A: a?: int, x: list.MatchN([{b: 1}], 0, #A)', true],
  ],
  disjunction: [
    ['#A: {[string]: int} | null, x: *len(#A & {a: "a"}) | 5', 5],
    ['#F: {in: {n: int, m: int} | null, out: in.m}, x: *(#F & {in: {n: "s", m: 1}}).out | 5', 5],
    ['#A: {[string]: int} | null, let q = #A & {a: "a", b: 1}, x: q.b != _|_', false],
    ["x: (*1 | 2) & (1 | *2)", "x: incomplete value 1 | 2"],
    ["x: (*1 | 2 | 3) & >1 & (2 | *3)", 3],
    ["x: 2 | (*1 | 3)", 1],
    ['x: int & (2 | (*1 | "s"))', "x: incomplete value 2 | 1"],
    ["x: *1 | int, _y: *2 | int, x: _y, _y: x", /^x: incomplete value/],
    ["_s: {}, x: *_s.a | 2", 2],
    ["_s: {}, x: *true | {}, x: *_s.a | _", true],
    ['x: *{#S: {in: string, out: in + "x"}, a: 1} | null', { a: 1 }],
    ["#F: {p: 1} | _, x: #F & {p: 1}", { p: 1 }],
    ['import "struct"\nx: (struct.MaxFields(3) | struct.MinFields(1)) & {a: 1}', { a: 1 }],
    ['x: {k: "b"} & ({k: "a", v: 1} | {k: "b", if k == "b" {v: 2}})', { k: "b", v: 2 }],
    ['x: or(["a", "b"]) & "b"', "b"],
    ['x: (int | error("must be a count")) & "a"', "x: must be a count"],
  ],
  comprehension: [
    ["x: {if x.b {c: 1}, if a {b: true}, a: true}", { a: true, b: true, c: 1 }],
    ["x: {a: p: true, if a.p {a: q: 1}}", { a: { p: true, q: 1 } }],
    ['x: {for k, v in a {(k): v}, for k in ["a"] {(k): z: 1}, a: {}}', { a: { z: 1 }, z: 1 }],
    ["_a: {c: 1}, x: [for k, _ in _a & {b: 1} {k}]", ["b", "c"]],
    ["_a: {o?: 1, t: int}, x: [_a.o != _|_, _a.t != _|_, _a != _|_]", [false, false, true]],
    ["_a: *{z: 1} | {b: 1}, _a: m: 1, x: [for k, _ in _a {k}]", ["m", "z"]],
    ["x: [for k, _ in close({z: 1, a: 1}) & {a: 1, z: 1} {k}]", ["a", "z"]],
    ["_l: [...{z: 1}], _l: [{m: 1}], x: [for k, _ in _l[0] {k}]", ["m", "z"]],
    ["x: {if x.a == _|_ {a: 1}}", "x.a: cyclic reference to field a"],
    ["x: {p: *1 | 2, if p != _|_ {p: 2}}", { p: 2 }],
  ],
  cycles: [
    ["x: {a: b + 1, b: a - 1, b: 1}", { a: 2, b: 1 }],
    ["x: {a: b & {p: 1}, b: a & {q: 1}}", { a: { p: 1, q: 1 }, b: { p: 1, q: 1 } }],
    ["x: {a: b + 1, b: a - 1}", /^x\.[ab]: cycle with field/],
    ["x: a: x", "x.a: structural cycle"],
    ["_c: o: {if true {_c, _}}, _c: o: {if true {_c, _}}", /^_c\.o.*: structural cycle/],
    [`#T: {n?: #T, n?: #T}, x: (#T & {${"n: ".repeat(26)}{}})${".n".repeat(26)}`, {}],
    ["#L: next: #L | *null, x: #L & {next: {}}", { next: { next: null } }],
    ["#T: [string]: t: #T, x: #T & {a: t: b: {}}", { a: { t: { b: { t: {} } } } }],
    ["#N: {V=v: int, if v > 0 {n: #N & {v: V - 1}}}, x: (#N & {v: 3}).n.n.n.v", 0],
  ],
  "field order": [
    ['import "encoding/json"\nx: json.Marshal({z: 1, c: 1} & {y: 1, b: 1})', '{"y":1,"b":1,"z":1,"c":1}'],
    ['import "encoding/json"\n_a: z: 1, _a: b: 1, x: json.Marshal(_a)', '{"z":1,"b":1}'],
    [
      'import "encoding/json"\nx: json.Marshal({z: 1, c: 1, q: 1} & {c: 1, z: 1, a: 1})',
      '{"c":1,"z":1,"a":1,"q":1}',
    ],
  ],
  names: [
    ["x: y", 'x: reference "y" not found'],
    ["x: {let a = 1}", "x: unreferenced alias or let clause a"],
    ["let a = 1, x: {let a = a + 1, b: a}", { b: 2 }],
    ["x: {let a = {p: b.q}, let b = {q: 1, r: a.p}, c: b.r}", "x: cyclic references in let clause or alias"],
  ],
};

describe.each(Object.entries(RULES))("%s", (_, cases) => {
  test.each(cases)("%s", async (text, expected) => {
    const result = await exported(text);
    if (typeof result !== "string") expect(result).toEqual({ x: expected });
    else if (expected instanceof RegExp) expect(result).toMatch(expected);
    else expect(result.split("\n")[0]).toEqual(expected);
  });
});

test.each(["{if int {}}", "{for x in int {}}", "len(int)", "[1][string:]", "div(string, 1)", "and(int)"])(
  "an operand that could never be of the right type is an error even in a definition: %s",
  async (operation) => {
    const { root } = await evaluateText(
      `#A: ${operation}, #Fine: {if bool {}, a: len(string), b: int, c: =~b}`,
    );
    expect(root.validate({ concrete: false })).toMatchObject([{ path: "#A" }]);
  },
);

test("all independent errors come in one run, with every position and a hint", async () => {
  const { root } = await evaluateText(`#S: {port: int}\na: #S & {prot: 1}\nb: 1\nb: 2\nc: b + 1`);
  expect(root.validate({ concrete: false })).toMatchObject([
    {
      path: "a.prot",
      code: "not-allowed",
      hint: "did you mean port?",
      positions: [{ line: 2, column: 10 }, { line: 1 }],
    },
    { path: "b", code: "conflict", positions: [{ line: 3 }, { line: 4 }] },
  ]);
});

test("an expression is exported beside an incomplete field, but not beside a conflict", async () => {
  expect(exportJson(await evaluateText("a: int, b: 1"), "b + 1")).toBe("2\n");
  const conflicting = await evaluateText("a: 1 & 2, b: 1");
  expect(() => exportJson(conflicting, "b")).toThrow(CueError);
});

test("a field that cue would drop in silence is refused", async () => {
  const { root } = await evaluateText('x: {k: "a", (k): "b", (x.a): 1}');
  expect(root.validate({ concrete: false })).toMatchObject([{ code: "unsupported", path: "x" }]);
});

test("a selection from a large struct touches one field, through any number of aliases", async () => {
  const types = Array.from({ length: 2000 }, (_, index) => `t${index}: {n: ${index}}`);
  const text = `p: #T: {${types.join("\n")}}\n#C: {of: {...}, r: of.#T.t7}\na: #C & {of: p}\nb: #C & {of: a.of}`;
  const { root } = await evaluateText(text, { steps: 500 });
  expect(root.child("b")!.child("r")!.child("n")!.shape()).toMatchObject({ text: "7" });
});

describe("limits", () => {
  const lines = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => line(index));

  test.each([
    ["sums", (index: number) => `a${index}: a${index + 1} + 1`, 10_000],
    ["defaults", (index: number) => `a${index}: *a${index + 1} | int`, 0],
  ])("a chain of 10,000 %s is within them", async (_, link, first) => {
    expect(await exported([...lines(10_000, link), "a10000: 0"].join("\n"))).toMatchObject({ a0: first });
  });

  test("a chain in which each link adds a struct takes no more than quadratic work", async () => {
    const links = lines(300, (index) => `a${index + 1}: a${index} & {x: 1}`);
    const { root } = await evaluateText(["a0: x: int", ...links].join("\n"), { steps: 6 * 300 ** 2 });
    expect(root.validate({ concrete: false })).toEqual([]);
  });

  test.each(["#A", "_a"])(
    "rounds that each embed %s with a field of their own take linear work",
    async (schema) => {
      const text = `${schema}: [_]: n: 1, x: {for k in ${JSON.stringify(lines(500, String))} {${schema} & {(k): {}}}}`;
      expect(await exported(text, { steps: 100 * 500 })).toMatchObject({ x: { 499: { n: 1 } } });
    },
  );

  test("references that double are refused before they are all written out", async () => {
    const links = lines(40, (index) => `a${index + 1}: [a${index}, a${index}]`);
    const { root } = await evaluateText(["a0: 1", ...links].join("\n"), { steps: 100_000 });
    expect(() => root.child("a40")!.json()).toThrow("more than 100000 steps");
  });

  test.each([
    ["depth", { depth: 20 }, lines(30, (index) => `a${index + 1}: x: a${index}`)],
    ["size", { size: 1000 }, lines(30, (index) => `a${index + 1}: a${index} + a${index}`)],
    ["steps", { steps: 10_000 }, lines(30, (index) => `a${index + 1}: [a${index}, a${index}]`)],
  ])(
    "going past that of %s is an error with a position, which no default hides",
    async (_, limits, program) => {
      const { root } = await evaluateText([`x: *(a30 == a30) | 1`, 'a0: "x"', ...program].join("\n"), limits);
      expect(root.child("x")!.validate({ concrete: true })).toMatchObject([
        { code: "limit", positions: [{ file: "main.cue" }] },
      ]);
    },
  );
});

test("an expression that misspells a top-level field is told which is meant", async () => {
  const evaluation = await evaluateText("config: 1");
  expect(() => evaluation.expression("cnofig")).toThrow(
    expect.objectContaining({ problems: [expect.objectContaining({ hint: "did you mean config?" })] }),
  );
});

import { describe, expect, test } from "vitest";
import type { Place } from "../../src/cue/eval/cursor.ts";
import { datumOf, exported, hosted, UNKNOWN } from "./eval-support.ts";

describe("slots", () => {
  test("others see the supplied value, and the body sees itself", async () => {
    const { read, supply } = await hosted(`
      a: #R & {name: "a", again: name, self: a.name}
      b: #R & {input: "\\(a.name)/\\(a.id)", kind: a.$kind}`);
    expect([read("a.again"), read("a.self"), read("b.input"), read("b.kind")]).toEqual([
      "a",
      "a",
      UNKNOWN,
      "resource",
    ]);
    supply("a", { name: "A", id: "1" });
    expect([read("a.self"), read("b.input"), read("a")]).toEqual(["a", "A/1", { name: "A", id: "1" }]);
    supply("a", { name: "A", id: "2" });
    expect(read("b.input")).toBe("A/2");
  });

  test("a label that the supplied value lacks is undefined", async () => {
    const { at, supply } = await hosted(`a: #R, b: a.adress`);
    supply("a", { address: "x" });
    expect(at("b").shape()).toMatchObject({
      kind: "error",
      problems: [{ path: "b", message: "undefined field: adress", hint: "did you mean address?" }],
    });
  });

  test("what a body states outright stands in, unless it reads a slot", async () => {
    const { read, marks } = await hosted(
      `a: #R & {name: "a"}, b: #R & {name: a.name}, x: a.name, y: b.name`,
      { stating: true },
    );
    expect([read("x"), read("y")]).toEqual(["a", UNKNOWN]);
    expect(marks("x")).toEqual(["a"]);
  });

  test("slots that read each other are unknown", async () => {
    const { read, marks } = await hosted(`a: #R & {x: b.x}, b: #R & {x: a.x}`, { stating: true });
    expect([read("a.x"), read("b.x"), marks("a.x"), marks("b.x")]).toEqual([UNKNOWN, UNKNOWN, ["b"], ["a"]]);
  });

  test("references to a slot or its container are aliases, and copies of templates are not", async () => {
    const { at, read, supply, declared, pathOf } = await hosted(`
      group: db: #R & {size: 1}
      twin: group.db
      copy: group
      grown: group & {more: 1}
      #App: {db: {size: int, ...}, url: db.host}
      app: #App & {db: group.db}
      _template: r: #R
      one: _template
      two: _template
      hosts: [twin.host, copy.db.host, grown.db.host, app.url, one.r.host]`);
    const slots = ["twin", "copy.db", "grown.db", "app.db", "one.r", "two.r"].map((path) =>
      pathOf(at(path).slot()!),
    );
    expect(slots).toEqual(["group.db", "group.db", "group.db", "group.db", "one.r", "two.r"]);
    expect(declared).toEqual(["group.db", "one.r", "two.r"]);
    supply("group.db", { host: "h" });
    supply("one.r", { host: "1" });
    expect(read("hosts")).toEqual(["h", "h", "h", "h", "1"]);
  });

  test("iteration, builtins and comparison see the supplied value", async () => {
    const { read, supply } = await hosted(`import "encoding/json"
      a: #R & {x: 1}
      uses: [[for k, _ in a {k}], json.Marshal({r: a}), a == {y: 2}, len(a), a != null, a != _|_]`);
    expect(read("uses")).toEqual([UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, true, true]);
    supply("a", { y: 2 });
    expect(read("uses")).toEqual([["y"], '{"r":{"y":2}}', true, 1, true, true]);
  });

  test("inside a body, a cursor on another slot shows what was supplied", async () => {
    const { at, read, supply } = await hosted(`a: #R & {x: 1}, b: #R & {whole: a}`);
    expect(at("b.whole").shape()).toMatchObject({ kind: "struct", unfinished: true });
    supply("a", { y: 2 });
    expect(at("b.whole").shape()).toMatchObject({ labels: ["y"], unfinished: false });
    expect([read("b.whole.y"), at("b.whole").slot() === at("a")]).toEqual([2, true]);
  });

  test("members of one collection read each other, each depending on one", async () => {
    const { read, marks, supply } = await hosted(`
      nodes: {for i, name in ["a", "b", "c"] {(name): #R & {if i > 0 {after: nodes.a.id}}}}
      copies: {for name, node in nodes {(name): #R & {of: node.id}}}
      count: len(nodes)`);
    supply("nodes.a", { id: "1" });
    expect([read("nodes.c.after"), marks("nodes.c.after")]).toEqual(["1", ["nodes.a"]]);
    expect([marks("copies.b.of"), marks("copies.b"), marks("copies")]).toEqual([
      ["nodes.b"],
      [],
      ["all nodes"],
    ]);
    expect(marks("count")).toContain("all nodes");
  });

  test("a chain of 10,000 is read from its far end, and supplied in linear time", async () => {
    const count = 10_000;
    const lines = Array.from({ length: count }, (_, index) => `r${index + 1}: #R & {x: r${index}.x}`);
    const { read, supply } = await hosted(`${lines.reverse().join("\n")}\nr0: #R & {x: 0}`, {
      stating: true,
    });
    expect(read(`r${count}.x`)).toBe(UNKNOWN);
    for (let index = 0; index < count; index++) supply(`r${index}`, { x: Number(read(`r${index}.x`)) + 1 });
    expect(read(`r${count}.x`)).toBe(count);
  });
});

describe("a supply costs what it changes", () => {
  const count = 300;
  const slots = `import "list"\nrs: {for i in list.Range(0, ${count}, 1) {"r\\(i)": #R & {name: "r\\(i)"}}}`;

  test.each([
    ["readers of one slot each", "out: {for k, r in rs {(k): v: r.id}}"],
    ["labels that a supply confirms", "out: {for r in rs {(r.name): v: r.id}}"],
    ["conditions that a supply confirms", 'out: {for k, r in rs if r.name != "" {(k): v: r.id}}'],
    ["the same at the top level", 'for k, r in rs if r.name != "" {(k): r.id, out: (k): v: r.id}'],
    [
      "readers of the container",
      "#App: {all: _, k: string, v: all[k].id}, out: {for K, _ in rs {(K): #App & {all: rs, k: K}}}",
    ],
    ["a fan-in that nobody asks for yet", "ids: [for r in rs {r.id}], out: {for k, r in rs {(k): v: r.id}}"],
  ])("%s", async (_, text) => {
    const { read, supply, evaluation } = await hosted(`${slots}\n${text}`, { stating: true });
    const steps = () => (evaluation.root as Place).withVertex((machine) => machine.steps);
    expect(evaluation.root.validate({ concrete: true })).toEqual([]);
    for (let index = 0; index < count; index++) {
      supply(`rs.r${index}`, { name: `r${index}`, id: index });
      expect(read(`out.r${index}.v`)).toBe(index);
      expect(steps()).toBeLessThan(count / 2);
    }
  });

  test("a label or condition that turns out otherwise builds the collection again", async () => {
    const text = 'a: #R & {name: "x"}, out: {(a.name): 1, for k in ["k"] if a.name == "x" {(k): 2}}';
    const { read, supply, marks, named } = await hosted(text, { stating: true });
    expect(read("out")).toEqual({ x: 1, k: 2 });
    supply("a", { name: "x" }, new Set([named("secret")]));
    expect(marks("out.k")).toEqual(["a", "secret"]);
    supply("a", { name: "y" });
    expect(read("out")).toEqual({ y: 1 });
  });
});

describe("unknowns", () => {
  test.each([
    ["x: a.n + 1", UNKNOWN, 2],
    ["x: *0 | int, x: a.n", UNKNOWN, 1],
    ["x: 1 & a.n", 1, 1],
    ["x: *a.s | int", UNKNOWN, "s"],
    ["x: *0 | a.n", 0, 0],
    ["x: a.missing != _|_", UNKNOWN, false],
    ["x: [if a.n == 1 {1}, 2]", UNKNOWN, [1, 2]],
    ["x: y != _|_, y: n: a.n", true, true],
    ["x: {n: a.n & 2} != _|_", UNKNOWN, false],
    ["x: [a.n, 2]", [UNKNOWN, 2], [1, 2]],
    ["x: *0 | int, if a.n == 1 {x: 5}", UNKNOWN, 5],
    ["x: *0 | int, if a.n == 1 {y: 5}", 0, 0],
    ["x: y.z, y: z: *0 | int, if a.n == 1 {y: z: 5}", UNKNOWN, 5],
    ["x: y.z, y: z: *0 | int, if a.n == 1 {y: other: 5}", 0, 0],
    ["x: y.s, y: {s: *0 | int, (a.s): 5}", UNKNOWN, 5],
    ['x: y.s, y: {s: *0 | int, "id-\\(a.s)": 5}', 0, 0],
    ["x: y.k, y: {k: *0 | int, a.m}", UNKNOWN, 7],
    ["x: y.k, y: {k: *0 | int, for k, v in a.m {(k): v}}", UNKNOWN, 7],
    ["x: y.s, y: {s: *0 | int, [a.s]: 5}", UNKNOWN, 5],
    ["x: (*{n: 0, t: 1} | {n: 1, t: 2}) & {n: a.n}", UNKNOWN, { n: 1, t: 2 }],
    ["x: (null | {n: int}) & {n: a.n}", { n: UNKNOWN }, { n: 1 }],
    ["x: len({if a.n == 1 {y: 1}})", UNKNOWN, 1],
    ["x: {k: 1, if a.n == 2 {y: 1}}", UNKNOWN, { k: 1 }],
  ])("%s", async (text, before, after) => {
    const { read, supply, marks, evaluation } = await hosted(`a: #R\n${text}`);
    expect(read("x")).toEqual(before);
    if (before === UNKNOWN) expect(marks("x")).toContain("a");
    expect(evaluation.root.validate({ concrete: true })).toEqual([]);
    supply("a", { n: 1, s: "s", m: { k: 7 } });
    expect(read("x")).toEqual(after);
  });

  test("an unfinished struct says what it waits on", async () => {
    const { at, find, marks } = await hosted(`a: #R
      fixed: {known: 1, if a.on {maybe: #R}}
      open: {for k in a.keys {(k): #R}}`);
    expect(at("fixed").shape()).toMatchObject({ labels: ["known"], unfinished: true });
    expect(at("fixed").waiting()).toEqual({ labels: ["maybe"], anyLabel: [] });
    expect(at("fixed.maybe").conjuncts()).toMatchObject([{ name: "#R" }]);
    expect([find("fixed.other"), marks("fixed.maybe"), marks("fixed.known")]).toEqual([undefined, ["a"], []]);
    expect(at("open").waiting()).toMatchObject({ labels: [], anyLabel: [{ name: "#R" }] });
    expect([at("open.any").shape().kind, marks("open")]).toEqual(["unknown", ["a"]]);
  });

  test("an interpolation is a string, whatever it holds", async () => {
    const { at } = await hosted(`a: #R, x: "\\(a.id)"`);
    expect(at("x").shape()).toMatchObject({ kind: "unknown", kinds: ["string"] });
  });
});

describe("marks", () => {
  test.each([
    "x: a.n + 1",
    "_h: a.s, let L = _h, x: L",
    'import "strings"\nx: strings.ToUpper(a.s)',
    'import "strings"\nx: strings.Split(a.s, ",")[0]',
    "x: {s: 1}[a.s]",
    "x: y.z, y: {s: {z: 1}}[a.s]",
    "x: *0 | int, if a.n == 2 {x: 5}",
    "x: y.z, y: z: *0 | int, if a.n == 2 {y: z: 5}",
    'x: y.k, y: k: *0 | int, for k in ["k"] if a.n == 2 {y: (k): 5}',
    "x: y.t, y: (*{n: 0, t: 1} | {n: 1, t: 2}) & {n: a.n}",
    "x: [if a.n == 2 {1}, 2][0]",
    "x: y.z != _|_, y: {if a.n == 2 {z: 1}}",
    "x: [for v in a.l {0}][0]",
    "x: 1 & <=a.n",
  ])("reach x in %s", async (text) => {
    const { supply, marks, named } = await hosted(`${text}\na: #R, other: 1`);
    supply("a", { n: 1, s: "s", l: [1] }, new Set([named("secret")]));
    expect([marks("x"), marks("other")]).toEqual([["a", "secret"], []]);
  });

  test("labels, problems and reads carry them", async () => {
    const { at, supply, namesOf, evaluation } = await hosted(`a: #R
      keyed: {for v in a.l {(v): 1}, if a.on {plain: 1}}
      wrong: "x" & a.l[0]`);
    supply("a", { l: ["k"], on: true });
    expect([namesOf(at("keyed.k").labelMarks()), namesOf(at("keyed.plain").labelMarks())]).toEqual([
      ["a"],
      [],
    ]);
    const [problem] = evaluation.root.validate({ concrete: false });
    expect(namesOf(problem!.marks!)).toEqual(["a"]);
    const [mark] = at("keyed.k").labelMarks();
    expect(at("keyed").readsOf(mark!)).toMatchObject([{ line: 2 }]);
  });
});

test("a host does not change the order in which a comprehension meets fields", async () => {
  const text =
    "_a: p: 1, a: _a, _b: q: 1, b: _b & {}, x: [for k, _ in b & a {k}], y: [for k, _ in a & _b {k}]";
  const { read } = await hosted(text);
  expect(await exported(text)).toMatchObject({ x: read("x"), y: read("y") });
});

describe("cursors", () => {
  test("a read is placed in the branch that was taken", async () => {
    const { at } = await hosted(`a: #R
      b: #R & {
        if false {x: a.first}
        if true {x: a.second}
      }`);
    const [mark] = at("b.x").shape().marks;
    expect(at("b").readsOf(mark!)).toMatchObject([{ line: 4 }]);
  });

  test("origins lead through aliases to what was selected", async () => {
    const { at, pathOf } = await hosted(`p: #T: t: {v: int}, alias: p, r: alias.#T.t & {v: 1}`);
    const origins = (path: string) =>
      at(path)
        .origins()
        .map(({ cursor, direct }) => [pathOf(cursor), direct]);
    expect(origins("r")).toEqual([["p.#T.t", true]]);
    expect(origins("r.v")).toEqual([["p.#T.t.v", false]]);
    expect(at("r").origins()[0]!.cursor.parent!.parent).toBe(at("p"));
  });

  test.each([
    ["x: string | null", { why: "constraint" }],
    ["#Port: >0, x: #Port", { why: "constraint" }],
    ['x: "a" | "b"', { why: "choice" }],
    ["x!: int", { why: "required" }],
    ["y: string, x: y", { why: "reference", field: "y" }],
    ['y: z: string, _h: y.z, x: "\\(_h)!"', { why: "reference", field: "y.z" }],
  ])("%s is open", async (text, openness) => {
    expect((await hosted(text)).at("x").shape()).toMatchObject({ kind: "open", openness });
  });

  test("a value is checked against a place's constraints", async () => {
    const { at } = await hosted(`x: {port: >1024}`);
    expect(at("x").check(datumOf({ port: 2000 }))).toEqual([]);
    expect(at("x").check(datumOf({ port: 80 }))).toMatchObject([
      { path: "x.port", message: "invalid value 80 (out of bound >1024)" },
    ]);
  });
});

test("a misspelt attribute keeps its hint under a choice of types", async () => {
  const { at, supply } = await hosted(`a: #R, b: string | null, b: "at \\(a.adress)"`);
  supply("a", { address: "x" });
  expect(at("b").validate({ concrete: true })).toMatchObject([{ hint: "did you mean address?" }]);
});

test("text gives a field that is a known string, however it is stated", async () => {
  const { at } = await hosted(
    `#D: {a: "x", b: string, c: 1, d?: "x", e: string}, r: #R, v: #D & {b: v.a + "y", e: r.e, f: "x"}`,
  );
  const texts = ["a", "b", "c", "d", "e", "f", "g"].map((label) => at("v").text(label));
  expect(texts).toEqual(["x", "xy", undefined, undefined, undefined, undefined, undefined]);
});

test("a schema's optional fields keep their places, though they are given no vertex until needed", async () => {
  const { at } = await hosted(
    `#D: {a?: int, b?: int, c: 1, d?: int, e?: int}, #E: {a?: int, b: 2, c?: int, d?: int, e?: int}, v: #D, v: #E`,
  );
  expect(at("v").shape()).toMatchObject({ labels: ["b", "c"] });
  expect(at("v").writtenLabels(() => false)).toEqual(["b", "c"]);
  expect(at("v").writtenLabels(() => true)).toEqual([]);
});

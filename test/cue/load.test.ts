import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { problemsOf } from "../../src/cue/error.ts";
import { disk, memoryFiles, mounted } from "../../src/cue/load/file-system.ts";
import { loadPackage, parseRoot } from "../../src/cue/load/load.ts";
import { renderProblems } from "../../src/cue/render.ts";
import { scratch } from "../support/cli.ts";

const module = { "cue.mod/module.cue": 'module: "x.test/m@v0"\nlanguage: version: "v0.14.0"\n' };

const inMemory = (files) =>
  memoryFiles(new Map(Object.entries(files).map(([name, text]) => [`/m/${name}`, Buffer.from(text)])));
const load = (files, { directory = "/m", ...options } = {}) =>
  loadPackage(directory, { fileSystem: inMemory({ ...module, ...files }), ...options });
const problems = (files, options?) => load(files, options).then(() => [], problemsOf);
const messages = async (files, options?) => (await problems(files, options)).map(({ message }) => message);
const names = (loaded) => loaded.files.map((file) => file.source.name);
const imported = (loaded) => [...loaded.imports.values()].map((target) => target.package ?? target.path);

function plain(node) {
  if (node.kind === "unary") return `-${plain(node.operand)}`;
  if (node.kind === "list") return node.elements.map(plain);
  if (node.kind !== "struct") return node.text === undefined ? node.value : `${node.kind} ${node.text}`;
  return Object.fromEntries(node.declarations.map((field) => [field.label.value, plain(field.value)]));
}
const injected = ({ main }) =>
  Object.fromEntries([...main.injections].map(([field, [{ value }]]) => [field.label.name, plain(value)]));

describe("the files of a package", () => {
  const files = {
    "top.cue": "package p",
    "other.cue": "package other",
    "a/b.cue": "package p",
    "a/a_test.cue": "package p",
    "a/_draft.cue": "}",
    "a/.hidden.cue": "}",
    "a/ignored.cue": "@ignore()\npackage q",
    "a/pravo.lock.cue": "providers: {}",
  };

  test("include those in parent directories", async () => {
    expect(names((await load(files, { directory: "/m/a" })).main)).toEqual(["../top.cue", "b.cue"]);
  });

  test("of an import stop at the module that it lies in", async () => {
    const nested = {
      "r/a.cue": 'package r\nimport "x.test/m/a/lib"\nx: lib',
      "top.cue": "package lib",
      "a/cue.mod/module.cue": 'module: "y.test/a"',
      "a/near.cue": "package lib",
      "a/lib/own.cue": "package lib",
    };
    const first = await load(nested, { directory: "/m/r" });
    expect(imported(first.main).map(names)).toEqual([["../a/near.cue", "../a/lib/own.cue"]]);
  });

  test("each report their syntax error", async () => {
    expect(await messages({ "a.cue": "package p\na: )", "b.cue": "package p\nb: ]" })).toHaveLength(2);
  });

  test("of a dependency see every switch as off", async () => {
    const vendored = {
      "a.cue": 'package p\nimport "y.test/lib"\nx: lib',
      "cue.mod/pkg/y.test/lib/on.cue": "@if(prod)\npackage lib",
      "cue.mod/pkg/y.test/lib/off.cue": "@if(!prod)\npackage lib",
    };
    const switches = new Set(["prod"]);
    const { main } = await load({ ...vendored, "b.cue": "@if(prod)\npackage p" }, { switches });
    expect(imported(main).map(names)).toEqual([["cue.mod/pkg/y.test/lib/off.cue"]]);
    expect(await messages(vendored, { switches })).toEqual(['tag "prod" not used in any file']);
  });

  test("are chosen by @if, and the same again from the files that were read", async () => {
    const conditional = {
      "a.cue": "@if(prod && !debug)\npackage p",
      "b.cue": "@if(debug && test)\npackage p",
      "c.cue": "package p",
    };
    expect(names((await load(conditional)).main)).toEqual(["c.cue"]);
    const switches = new Set(["prod", "test"]);
    const first = await load(conditional, { switches });
    expect(names(first.main)).toEqual(["a.cue", "c.cue"]);
    expect(names((await load(Object.fromEntries(first.files), { switches })).main)).toEqual([
      "a.cue",
      "c.cue",
    ]);
  });

  test("can be listed with imports that lead nowhere", () => {
    const [file] = parseRoot("/m", {
      fileSystem: inMemory({ "a.cue": '@if(x)\npackage p\nimport n "y.test/null:null_"' }),
    });
    expect(file?.imports).toMatchObject([{ path: "y.test/null", packageName: "null_", name: "n" }]);
  });

  test("are read from disk under any name, and a broken link is no silent gap", async () => {
    const root = scratch({ "my café/é a.cue": "package p" });
    const directory = root.path("my café");
    expect(names((await loadPackage(directory)).main)).toEqual(["é a.cue"]);
    symlinkSync("gone.cue", `${directory}/b.cue`);
    await expect(loadPackage(directory)).rejects.toThrow("cannot read b.cue");
  });

  test("can come from memory and disk together", async () => {
    const root = scratch({ ...module, "a.cue": "}", "cue.mod/gen/y.test/g/g.cue": "package g" });
    const recorded = new Map([[root.path("b.cue"), Buffer.from('package p\nimport "y.test/g"\ng')]]);
    const fileSystem = mounted(memoryFiles(recorded), root.path("cue.mod"), disk);
    const { main } = await loadPackage(root.path("."), { fileSystem });
    expect([names(main), names(imported(main)[0])]).toEqual([["b.cue"], ["cue.mod/gen/y.test/g/g.cue"]]);
  });
});

describe("imports", () => {
  const importing = (path: string) => ({ "a.cue": `package p\nimport x "${path}"\na: x` });

  test("give one package to all its importers, and leave the standard library alone", async () => {
    const program = await load({
      "a.cue": 'package p\nimport ("x.test/m/b", "x.test/m/c@v0:d", "pravo.dev/cidr")\n[b, d, cidr]',
      "b/b.cue": 'package b\nimport ("x.test/m/c:d", "encoding/json")\n[d, json]',
      "c/c.cue": "package d",
    });
    const [b, d] = imported(program.main);
    expect(imported(b)[0]).toBe(d);
    expect(program.builtins).toEqual(new Set(["encoding/json", "pravo.dev/cidr"]));
  });

  test("merge cue.mod/gen, pkg and usr", async () => {
    const vendored = ["gen", "pkg", "usr"].map((tree) => `cue.mod/${tree}/y.test/k/k.cue`);
    const { main } = await load({
      ...importing("y.test/k"),
      ...Object.fromEntries(vendored.map((path) => [path, "package k"])),
    });
    expect(names(imported(main)[0])).toEqual(vendored);
  });

  test("of generated providers are parsed lazily", async () => {
    const text =
      "// Code generated by pravo. DO NOT EDIT.\npackage k\n#P: {\n\t#R: {\n\t\ta: {\n\t\t\t)\n\t\t}\n\t}\n}\n";
    const from = (path: string) => messages({ ...importing(path), [`cue.mod/gen/${path}/k_gen.cue`]: text });
    expect(await from("pravo.dev/providers/n/k")).toEqual([]);
    expect(await from("y.test/k")).toEqual(["expected operand, found ')'"]);
  });

  test.each([
    ["y.test/no", 'cannot find package "y.test/no": cannot find module providing package y.test/no'],
    [
      "x.test/m/b@v1",
      'cannot find package "x.test/m/b@v1": cannot find module providing package x.test/m/b@v1',
    ],
    ["x.test/m/b:c", 'cannot find package "x.test/m/b": no files in package directory with package name "c"'],
    ["y.test/../../../b", 'relative import paths not allowed ("y.test/../../../b")'],
    ["x.test/m/b", "package import cycle not allowed"],
  ])("of %s fail", async (path, message) => {
    expect(await messages({ ...importing(path), "b/b.cue": 'package b\nimport "x.test/m:p"\np' })).toEqual([
      message,
    ]);
  });

  test("from a registry name the way round", async () => {
    const files = {
      ...importing("y.test/k/sub"),
      "cue.mod/module.cue": 'module: "x.test/m"\ndeps: "y.test/k@v0": v: "v0.1.0"',
    };
    expect(await problems(files)).toMatchObject([
      { code: "unsupported", hint: expect.stringContaining("cue.mod/pkg/y.test/k/") },
    ]);
  });

  test.each([
    ["a: 1", false],
    ["a: {list: 1, b: list}", false],
    ["a: [for list in [1] {list}]", false],
    ["[list=string]: list", false],
    ["a: b.list", false],
    ['a: {"list": 1, b: list}', true],
    ["a: [for list in list.Range(0, 1, 1) {}]", true],
    ['"\\(list.Max([1]))": 1', true],
  ])("count as used in %s: %s", async (body, used) => {
    const found = await messages({ "a.cue": `package p\nimport "list"\n${body}` });
    expect(found).toEqual(used ? [] : ['imported and not used: "list"']);
  });

  test("cannot share a name with a field", async () => {
    expect(await messages({ "a.cue": 'package p\nimport "list"\nlist: 1' })).toEqual([
      "list redeclared as imported package name",
    ]);
  });
});

describe("tags", () => {
  const files = {
    "a.cue": `package p
      text: _ @tag(text)
      count: _ @tag(count,type=int)
      ratio: _ @tag(ratio, type=number)
      on: _ @tag(on,type=bool)
      tier: _ @tag(tier,short=lab|live)
      system: _ @tag(system,var=os)`,
  };
  const tags = (values) => new Map(Object.entries(values));

  test("are typed, and never read as CUE", async () => {
    const program = await load(files, {
      tags: tags({ text: '"\\(count)', count: "-0x10", ratio: "1.5", on: "true" }),
      switches: new Set(["live"]),
    });
    expect(injected(program)).toEqual({
      text: '"\\(count)',
      count: "-int 16",
      ratio: "float 1.5",
      on: true,
      tier: "live",
    });
    expect([...program.main.unsetTags]).toMatchObject([{ label: { name: "system" } }]);
  });

  test("take a variable unless they are given", async () => {
    const variables = tags({ os: "plan9", arch: "arm" });
    const program = await load(files, { variables });
    expect([injected(program), program.variables]).toEqual([{ system: "plan9" }, tags({ os: "plan9" })]);
    expect(injected(await load(files, { variables, tags: tags({ system: "x" }) }))).toEqual({ system: "x" });
  });

  test.each([
    [{ tags: tags({ other: "1" }) }, 'no tag for "other"'],
    [{ switches: new Set(["tier"]) }, 'tag "tier" not used in any file'],
    [{ tags: tags({ count: "1.5" }) }, 'invalid int for injection tag "count"'],
    [{ tags: tags({ ratio: "1+2" }) }, 'invalid number for injection tag "ratio"'],
    [{ tags: tags({ on: "yes" }) }, 'invalid boolean for injection tag "on"'],
  ])("are checked (%#)", async (options, message) => {
    expect(await messages(files, options)).toEqual([message]);
  });

  test.each([
    ["a?: _ @tag(a)", "@tag not allowed within field constraint"],
    ["a: [{b: _ @tag(a)}]", "@tag not allowed within lists"],
    ["if true {a: _ @tag(a)}", "@tag not allowed within comprehension"],
    ["a: _ @tag(a,type=list)", 'invalid type "list"'],
  ])("%s is refused", async (body, message) => {
    expect(await messages({ "a.cue": `package p\n${body}` })).toEqual([message]);
  });
});

describe("@embed", () => {
  const embedding = (body: string) => ({
    "a.cue": `@extern(embed)\npackage p\n${body}`,
    "d/a b.txt": "one\r\n",
    "d/.b.txt": "hidden",
    "d/c.json": '{"n": [-1, 2.50]}',
    "d/e.yml": "k: true",
    "d/f.toml": 'k = "v"',
    "d/bad.json": "{",
    "sub/cue.mod/module.cue": "",
    "sub/g.txt": "",
  });

  test("orders a glob's files directory by directory", async () => {
    const program = await load({
      "a.cue": "@extern(embed)\npackage p\nall: _ @embed(glob=*/x.txt)",
      "web-2/x.txt": "",
      "web/x.txt": "",
      "Web/x.txt": "",
    });
    expect(Object.keys(injected(program).all)).toEqual(["Web/x.txt", "web/x.txt", "web-2/x.txt"]);
  });

  test("reads text, bytes, data and globs, and counts the files as read", async () => {
    const program = await load(
      embedding(`
        text: _ @embed(file="d/a b.txt")
        bytes: _ @embed(file=d/.b.txt, type=binary)
        json: _ @embed(file=d/c.json)
        yaml: _ @embed(file=d/e.yml)
        toml: _ @embed(file=d/f.toml)
        glob: _ @embed(glob=d*/*.txt)
        none: _ @embed(glob=*.json, allowEmptyGlob)`),
    );
    expect(injected(program)).toEqual({
      text: "one\r\n",
      bytes: new TextEncoder().encode("hidden"),
      json: { n: ["-int 1", "float 2.50"] },
      yaml: { k: true },
      toml: { k: "v" },
      glob: { "d/a b.txt": "one\r\n" },
      none: {},
    });
    expect(program.files.has("d/c.json")).toBe(true);
  });

  test.each([
    ["file=../x.txt", "cannot refer to parent directory"],
    ["file=/x.txt", "only relative files are allowed"],
    ["file=x.txt", "open x.txt: no such file or directory"],
    ["file=sub/g.txt", "in different module"],
    ["file=d/bad.json", "d/bad.json: "],
    ["glob=*.json", 'no matches for glob pattern "*.json"'],
    ["glob=d/*", "type argument required"],
  ])("refuses %s", async (options, message) => {
    expect(await messages(embedding(`a: _ @embed(${options})`))).toEqual([expect.stringContaining(message)]);
  });
});

describe("rendering", () => {
  const rendered = async (text: string) => {
    const files = { "a.cue": `package p\n${text}` };
    return renderProblems(await problems(files), "/m", inMemory(files));
  };

  test("shows the position, the line, a caret and the hint", async () => {
    expect(await rendered("a: {\n\t\t名:\tmy-name: 1\n}")).toBe(
      [
        "missing ',' in struct literal:",
        "    a.cue:3:13",
        "        名: my-name: 1",
        "                   ^",
        '    Hint: A label that is not an identifier needs quotes: "my-name": 1.',
      ].join("\n"),
    );
  });

  test("keeps control characters inert", async () => {
    const [, , line, caret] = (await rendered('a: "\x1b[2J\u202e" )')).split("\n");
    expect(line?.trim()).toBe('a: "\\u001b[2J\\u202e" )');
    expect(caret).toHaveLength(line!.length);
  });

  test("cuts a long line to the part around the place", async () => {
    const [, , line, caret] = (await rendered(`a: [${"1, ".repeat(999)}) ${"1, ".repeat(999)}]`)).split("\n");
    expect(line!.length).toBeLessThan(140);
    expect(line![caret!.length - 1]).toBe(")");
  });
});

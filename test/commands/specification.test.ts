// The commands that work on the files and need no state.
import { afterAll, beforeAll, expect, test } from "vitest";
import { Scratch, scratch } from "../support/cli.ts";
import { describeWithProviders, providerEnv, providerVersion } from "../support/providers.ts";

test("fmt lists what it changes, and formats the rest when one file is broken", async () => {
  const root = scratch({ "a.cue": "a:    1", "b.cue": "b: {", "c.cue": "c: 1\n", "sub/d.cue": "d:   1" });
  const { code, stdout, stderr } = await root.run("fmt");
  expect([code, stdout, root.read("a.cue"), root.read("b.cue"), root.read("sub/d.cue")]).toEqual([
    1,
    "a.cue\n",
    "a: 1\n",
    "b: {",
    "d:   1",
  ]);
  expect(stderr).toContain("b.cue:1:");
  expect(await root.run("-C sub fmt --check")).toMatchObject({ code: 1, stdout: "d.cue\n", stderr: "" });
  expect(root.read("sub/d.cue")).toBe("d:   1");
});

test("eval needs no init, and takes tags", async () => {
  const root = scratch({ "main.cue": "package main\n\nn: int @tag(n,type=int)\ntwice: n * 2\n" });
  expect(await root.json("eval -t n=4")).toEqual({ n: 4, twice: 8 });
  expect(await root.ok("eval -t n=4 -e twice")).toBe("8\n");
  expect((await root.run("eval -c")).code).toBe(1);
  expect(await root.run("eval -t n=4 -t n=5")).toMatchObject({
    code: 6,
    stderr: "Error: the tag n is given twice, with different values\n",
  });
});

test("a list that would fill the heap is refused with its position", async () => {
  const root = scratch({ "main.cue": `package main\n\nx: [${"1,".repeat(600_000)}]\n` });
  const { code, stderr } = await root.run("eval", { env: { NODE_OPTIONS: "--max-old-space-size=256" } });
  expect(code).toBe(6);
  expect(stderr).toMatch(/MB of memory that it has:\n +main\.cue:3:/);
});

test("files as people save them evaluate and format as clean ones do", async () => {
  const clean = 'package main\n\n// Le café\nmenu: """\n\tthé\n\t\\(prix)\n\t"""\nprix: 2\n';
  const file = "mon café/à la carte.cue";
  const root = scratch({ [file]: `\uFEFF${clean.trimEnd().replaceAll("\n", "\r\n")}` });
  expect(await root.json(["-C", "mon café", "eval"])).toEqual({ menu: "thé\n2", prix: 2 });
  await root.ok(["-C", "mon café", "fmt"]);
  expect(root.read(file)).toBe(clean);

  root.write({ [file]: Buffer.from(`\uFEFF${clean}`, "utf16le") });
  expect(await root.json(["-C", "mon café", "eval"])).toEqual({ menu: "thé\n2", prix: 2 });
  await root.ok(["-C", "mon café", "fmt"]);
  expect(root.read(file)).toBe(clean);
});

test("embedded files that PowerShell saved give the values of clean ones, and text keeps its line ends", async () => {
  const saved = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
  const root = scratch({
    "cue.mod/module.cue": saved('module: "example.com/m"\r\nlanguage: version: "v0.17.0"\r\n'),
    "main.cue": `@extern(embed)\npackage main\nall: _ @embed(glob=*.json)\nb: _ @embed(file=b.yaml)\nc: _ @embed(file=c.txt)`,
    "a.json": saved('{"drink": "thé"}\r\n'),
    "b.yaml": saved("menu: |\r\n  thé\r\n").swap16(),
    "c.txt": saved("thé\r\n"),
  });
  expect(await root.json("eval")).toEqual({
    all: { "a.json": { drink: "thé" } },
    b: { menu: "thé\n" },
    c: "thé\r\n",
  });

  root.write({ "c.txt": Buffer.from("thé", "latin1") });
  const stderr = expect.stringMatching(/illegal UTF-8 encoding:\n +c\.txt:1:3/);
  expect(await root.run("eval")).toMatchObject({ code: 6, stderr });
});

test("eval refuses a field that is not there, and shows one that is open", async () => {
  const root = scratch({ "main.cue": "package main\nbox: size: int\nnext: box.size + 1\n" });
  const stderr = expect.stringContaining("box.colour: undefined field: colour");
  expect(await root.run("eval -e box.colour")).toMatchObject({ code: 6, stdout: "", stderr });
  expect(await root.ok("eval -e box.size -e next")).toBe("// box.size\nint\n// next\nbox.size + 1\n");
});

test("independent errors come in one run, each with its line", async () => {
  const text = 'package main\n#S: {replicas?: int}\na: #S & {replcas: 1}\nb: ("x" | "y") & "z"\nc: [1][3]\n';
  const { code, stderr } = await scratch({ "main.cue": text }).run("eval -c");
  expect(code).toBe(6);
  expect(stderr.split("\n")).toEqual(
    expect.arrayContaining([
      "a.replcas: field not allowed:",
      "    Hint: did you mean replicas?",
      "b: 2 errors in empty disjunction:",
      "c: index out of range [3] with length 1:",
    ]),
  );
  expect(stderr).toContain("    main.cue:5:4\n        c: [1][3]\n           ^\n");
});

describeWithProviders("a root with a provider", () => {
  let root: Scratch;
  beforeAll(async () => {
    const text = 'package main\n\nimport "pravo.dev/providers/hashicorp/local"\n\n$local: local.#Provider\n';
    root = new Scratch({ "main.cue": text }, providerEnv);
    await root.ok("init");
  });
  afterAll(() => root.dispose());

  test("providers lists it with its binary, prints its types and mirrors it", async () => {
    const version = providerVersion("local");
    expect(await root.ok("providers")).toMatch(
      new RegExp(`^local = hashicorp/local v${version}\n {2}/.*terraform-provider-local.*\n$`),
    );
    expect(await root.json("providers")).toEqual([
      { name: "local", source: "registry.opentofu.org/hashicorp/local", version, protocol: 5 },
    ]);
    expect(await root.ok("providers schema local")).toContain("local_sensitive_file: ");
    const [{ platform }] = await root.json("providers mirror vendor");
    expect(root.exists(`vendor/registry.opentofu.org/hashicorp/local/${version}/${platform}`)).toBe(true);
    expect(await root.ok(`providers lock --platforms ${platform}`)).toMatch(
      /^Locked hashicorp\/local v\S+ +\w+ +h1:/,
    );
  });

  test("gen and validate report on it", async () => {
    expect(await root.ok("gen")).toMatch(
      /^Up to date cue.mod\/gen\/\S+\/local \(2 resource types, .* 1 function\)/,
    );
    expect(await root.ok("validate")).toContain("across 1 provider.");
    expect(await root.json("validate")).toEqual({
      valid: true,
      resources: 0,
      data_sources: 0,
      ephemeral: 0,
      calls: 0,
      outputs: 0,
      providers: 1,
    });
  });

  test("schema works while the specification is broken, and with no root at all", async () => {
    root.write({ "broken.cue": "package main\n\nx: 1\nx: nowhere\n" });
    expect(await root.ok("schema local_file --required")).toMatch(/^\/\/ local_file: resource[^]*filename: /);
    expect(await root.run("schema local/local_fiel")).toMatchObject({
      code: 6,
      stderr: "Error: unknown type local/local_fiel\nHint: Did you mean local_file?\n",
    });
    root.write({ "broken.cue": null });

    const empty = scratch({}, providerEnv);
    expect(Object.keys(await empty.json("schema hashicorp/null/null_resource"))).toEqual([
      "hashicorp/null/null_resource",
    ]);
    expect(empty.exists("pravo.lock.cue")).toBe(false);
  });
});

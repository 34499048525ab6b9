// The order of fields, which shows in marshalled text and so in what is sent to a provider.
import { describe, expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { referenceCue } from "../support/tools.ts";

const cue = await referenceCue();

providerTest("renaming a file changes no marshalled text, and so no resource", async () => {
  const root = await estate(`settings: pravo.#Value & {input: text}`);
  const declaring = `package estate
import "encoding/json"
cfg: {name: "x", zone: 1, tags: {}}
text: json.Marshal(cfg)`;
  root.write({ "a.cue": declaring, "b.cue": 'package estate\ncfg: tags: team: "t"' });
  expect(await root.apply()).toContain(String.raw`{\"name\":\"x\",\"zone\":1,\"tags\":{\"team\":\"t\"}}`);
  root.write({ "a.cue": null, "z.cue": declaring });
  expect(await root.actions("--full")).toEqual({});
});

const LIBRARY = {
  "cue.mod/module.cue": 'module: "order.test/m"\nlanguage: version: "v0.16.0"\n',
  "lib/one.cue": "package lib\nR: {e: 1}",
  "lib/two.cue": "package lib\nR: {a: 1, c: 1, d: 1}",
};

/** The files of a package, the order in which `x` is marshalled, and the order in which `for` goes over it. */
const CASES: Record<string, [files: string[], marshalled: string, iterated: string]> = {
  "a field that a later file declares again": [["x: {f: 1, a: 1}", "x: {e: 1, f: 1, d: 1}"], "efad", "faed"],
  "three files": [["x: {c: 1, a: 1}", "x: {f: 1, c: 1}", "x: {b: 1, f: 1}"], "bfca", "cafb"],
  "files that contradict each other": [["x: {c: 1, b: 1, a: 1}", "x: {a: 1, c: 1}"], "abc", "cba"],
  "& in two files": [["x: {c: 1, e: 1}, x: {c: 1} & {c: 1, a: 1}", "x: {b: 1} & {c: 1}"], "bcea", "ceab"],
  "an embedding from another file": [["_r: {f: 1}", "x: {d: 1, _r, f: 1, e: 1}"], "fde", "dfe"],
  "an embedding in an operand": [
    ["_r: {c: 1}, x: {b: 1, c: 1, f: 1, _r} & _s", "_s: a: 1, _s: d: 1"],
    "bcfad",
    "bcfad",
  ],
  "an import of two files": [
    ['import "order.test/m/lib"\nx: lib.R', "_r: {a: 1, f: 1, d: 1}, _r: {b: 1}, x: _r, x: {f: 1, e: 1}"],
    "abcfde",
    "feacdb",
  ],
  "a loop that adds a field of another file": [
    ["_r: {f: 1}, x: {b: 1, d: 1}", "_r: {e: 1, b: 1}, x: {for k, v in _r {(k): v}}"],
    "bdfe",
    "bdfe",
  ],
};

describe.each(Object.entries(CASES))("%s", (_, [files, marshalled, iterated]) => {
  test("has the order that cue gives it, in JSON, in YAML and in a loop", async () => {
    const root = scratch({
      ...LIBRARY,
      ...Object.fromEntries(files.map((text, index) => [`${index}.cue`, `package main\n${text}`])),
      "out.cue": `package main
import ("encoding/json", "encoding/yaml", "regexp")
_texts: [json.Marshal(x), yaml.Marshal(x), json.Marshal([for k, _ in x {k}])]
out: [for text in _texts {regexp.ReplaceAll("[^a-f]", text, "")}]`,
    });
    const expected = [marshalled, marshalled, iterated];
    expect(await root.json("eval -e out")).toEqual(expected);
    if (!cue) return;
    const { stdout } = await root.shell('"$CUE" export -e out', { env: { CUE: cue, CUE_REGISTRY: "none" } });
    expect(JSON.parse(stdout)).toEqual(expected);
  });
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Decimal } from "../../../src/cue/number/decimal.ts";
import { builtinPaths, loadBuiltinPackage, loadDecoder } from "../../../src/cue/stdlib/registry.ts";
import { builtin } from "./call.ts";

const text = fc.string({
  unit: fc.constantFrom(...Array.from("a1.-:#'\"e_~ \n\t\r\\é😀\u0085\u2028"), "null", "0x", "---"),
  maxLength: 5,
});
const float = fc
  .tuple(fc.bigInt(1n, 10n ** 40n), fc.integer({ min: -50, max: -1 }))
  .map((parts) => new Decimal(...parts));

function structs(...scalars) {
  return fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(...scalars),
      fc.array(tie("value"), { maxLength: 3 }),
      tie("struct"),
    ),
    struct: fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map((fields) => new Map(fields)),
  })).struct;
}

test.each([
  ["json", structs(text, fc.bigInt(), float, fc.boolean(), fc.constant(null))],
  ["yaml", structs(text, fc.bigInt(), float, fc.boolean(), fc.constant(null))],
  ["toml", structs(text, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.boolean())],
])("%s reads back what it wrote", async (encoding, values) => {
  const marshal = await builtin(`encoding/${encoding}`, "Marshal");
  const decode = await loadDecoder(encoding);
  fc.assert(
    fc.property(values, (value) => {
      expect(decode(marshal(value))).toEqual(value);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("every listed package loads", async () => {
  for (const path of builtinPaths) expect((await loadBuiltinPackage(path)).size, path).toBeGreaterThan(0);
});

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);

test.each([
  ["strings", "Repeat", ["ab", 10n ** 15n]],
  ["list", "Range", [0n, 10n ** 12n, 1n]],
  ["strings", "Split", ["a".repeat(1_000_001), ""]],
  ["strings", "Runes", ["a".repeat(1_000_001)]],
  ["strings", "Fields", ["a ".repeat(1_000_001)]],
  ["encoding/csv", "Decode", ["a\n".repeat(1_000_001)]],
  ["encoding/json", "Compact", [`[${"[],".repeat(1_700_000)}1]`]],
  ["encoding/toml", "Unmarshal", [`a = [${"1,".repeat(500_000)}]`]],
  ["encoding/yaml", "Unmarshal", ["\n".repeat(2_000_001)]],
  ["regexp", "FindAll", ["a", "a".repeat(1_000_001), -1n]],
  ["math/bits", "Lsh", [1n, 10n ** 12n]],
  ["strconv", "FormatFloat", [1n, 102n, 10n ** 12n, 64n]],
  ["encoding/json", "Unmarshal", ["[".repeat(100_000)]],
  ["encoding/yaml", "Unmarshal", [["a0: &a0 x", ...laughs].join("\n")]],
  ["encoding/yaml", "Unmarshal", ["[".repeat(600) + "]".repeat(600)]],
  ["encoding/yaml", "Unmarshal", ["- ".repeat(20_000)]],
  ["encoding/toml", "Unmarshal", [`a = ${"[".repeat(50_000)}${"]".repeat(50_000)}`]],
  ["encoding/toml", "Unmarshal", [`a = ${"[".repeat(600)}${"]".repeat(600)}`]],
  ["text/template", "Execute", ['{{define "a"}}{{template "a"}}{{end}}{{template "a"}}', null]],
  ["text/template", "Execute", ["{{range 1000000000000}}{{end}}", null]],
  ["text/template", "Execute", ['{{$s := "a"}}{{range 99}}{{$s = print $s $s}}{{end}}', null]],
])("%s.%s refuses to outgrow its limit", async (path, name, args) => {
  const call = await builtin(path, name);
  expect(() => call(...args)).toThrow(expect.objectContaining({ code: "limit" }));
});

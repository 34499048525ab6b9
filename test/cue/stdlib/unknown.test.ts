import { expect, test } from "vitest";
import { hosted, UNKNOWN } from "../eval-support.ts";

// The builtins that take handles decide for themselves how much of an argument to read.
test.each([
  ["list", "list.Contains([1, a.n], 2)", UNKNOWN, true],
  ["list", "list.UniqueItems([2, a.n])", UNKNOWN, false],
  ["list", "list.Sort([3, a.n], list.Ascending)", UNKNOWN, [2, 3]],
  ["list", "list.IsSorted([3, a.n], list.Ascending)", UNKNOWN, false],
  ["list", "list.MatchN([a.n], 1, >2)", UNKNOWN, false],
  ["list", "list.MatchN([1, 1], a.n, 1)", UNKNOWN, true],
  ["list", "list.FlattenN([1, a.l], 1)", UNKNOWN, [1, 4, 5]],
  ["list", "list.Concat([[1], a.l])", UNKNOWN, [1, 4, 5]],
  ["list", "list.Reverse([1, a.n])", [UNKNOWN, 1], [2, 1]],
  ["list", "list.MinItems([if a.n > 1 {1}], 1)", UNKNOWN, true],
  ["struct", "struct.MaxFields({if a.n > 1 {k: 1}}, 0)", UNKNOWN, false],
  ["encoding/json", 'json.Validate("2", a.n)', UNKNOWN, true],
  ["encoding/yaml", "yaml.Marshal({k: a.n})", UNKNOWN, "k: 2\n"],
])("%s: %s waits for what it reads", async (path, expression, before, after) => {
  const program = await hosted(`import "${path}"\na: #R\nx: ${expression}`);
  expect(program.read("x")).toEqual(before);
  if (before === UNKNOWN) expect(program.marks("x")).toContain("a");
  program.supply("a", { n: 2, l: [4, 5] });
  expect(program.read("x")).toEqual(after);
});

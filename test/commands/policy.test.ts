import { expect, test } from "vitest";
import { compilePolicy } from "../../src/spec/policy.ts";
import { scratch } from "../support/cli.ts";

test.each([
  ["summary: add: <9, changes: [...{action: string}], changes: [...#Rule], #Rule: _", true],
  ["changes: [...], _count: len(changes) & <9", false],
  ["changes: [...{addr: string, if addr == changes[0].addr {}}]", false],
  ["changes: [...], for c in changes {}", false],
  ["All=changes: [...], _count: len(All)", false],
  ['changes: [{action: "create"}, ...]', false],
  ['changes: [...{action: "create"}] | [...{action: "delete"}]', false],
  ['{changes: [...{action: "create"}]} | {changes: []}', false],
  ['"changes": [_]', false],
])("whether %s can be judged a change at a time: %s", async (rules, singly) => {
  const root = scratch({ "rules/all.cue": rules });
  expect((await compilePolicy("rules/all.cue", root.dir)).judgesChangesSingly).toBe(singly);
});

test("a rule that relates changes is judged with all that has become known", async () => {
  const root = scratch({
    "main.cue": `package main
import "pravo.dev/pravo"
a: pravo.#Value & {input: "same"}
b: pravo.#Value & {input: a.output}
c: pravo.#Value & {input: b.output}`,
    "rules/unique.cue": `changes: [...]
if changes[1].after.input == changes[2].after.input {error("b and c must differ")}`,
  });
  await root.ok("init");
  const { code, stderr } = await root.run("apply --auto-approve --policy rules/unique.cue");
  expect([code, stderr]).toEqual([5, expect.stringContaining("b and c must differ")]);
  expect(await root.ok("state list")).toBe("a\nb\n");
});

import { describe, expect, test } from "vitest";
import { compilePolicy } from "../../src/spec/policy.ts";
import { scratch } from "../support/cli.ts";
import { steps } from "../support/estate.ts";
import { initialisedFiles } from "../support/initialised.ts";

const INITIALISED = await initialisedFiles();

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
  expect((await compilePolicy({ file: "all.cue", text: rules }, "/")).judgesChangesSingly).toBe(singly);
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

describe("a replacement whose value is unknown in the plan", () => {
  const NOT_BAD = 'changes: [...{addr: string, if addr == "b" {after: input: !="bad"}}]';
  const replaced = (input: string, more = "") =>
    `pravo.#Value & {input: ${input}, triggers_replace: [v, ${more}]}`;

  /** Applies `body` with `v` good, and again under the policy with another `v`. */
  async function reapply(body: string, v: string, rules = NOT_BAD) {
    const main = `package main\nimport "pravo.dev/pravo"\nv: string @tag(v)\n${body}`;
    const root = scratch({ ...INITIALISED, "main.cue": main, "rules/all.cue": rules });
    await root.ok("apply --auto-approve -t v=good");
    const { code, stdout } = await root.run(`apply --auto-approve -t v=${v} --policy rules/all.cue`);
    return [code, ...steps(stdout)];
  }

  const UPDATED = `a: pravo.#Value & {input: v}\nb: ${replaced("a.output")}`;

  test("is refused before it, or a reader that is replaced with it, is destroyed", async () => {
    const body = `first: pravo.#Value & {input: v}
g: a: pravo.#Value & {input: first.output}
b: ${replaced("[for each in g {each.output}][0]")}
c: ${replaced("b.id")}`;
    expect(await reapply(body, "bad")).toEqual([5, "first modifying", "g.a modifying"]);
  });

  test("is judged by what can be known, though another input is replaced too", async () => {
    const body = `a: pravo.#Value & {input: v}\nz: ${replaced("1")}\nb: ${replaced("a.output", "z.id")}`;
    expect(await reapply(body, "bad")).toEqual([5, "a modifying"]);
  });

  test("goes on once it has passed", async () => {
    expect(await reapply(UPDATED, "fine")).toEqual([0, "a modifying", "b destroying", "b creating"]);
  });

  test("keeps the usual order under a policy that looks at no new value", async () => {
    const taken = await reapply(UPDATED, "fine", "summary: destroy: 1");
    expect(taken).toEqual([0, "b destroying", "a modifying", "b creating"]);
  });

  test("is destroyed first where its value waits for that", async () => {
    // The new input follows the destroy of the old one, which follows that of its reader.
    const taken = await reapply(`a: ${replaced("v")}\nb: ${replaced("a.output")}`, "fine");
    expect(taken).toEqual([0, "b destroying", "a destroying", "a creating", "b creating"]);
  });
});

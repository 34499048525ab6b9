// Policies on values that a plan does not know yet: the verdict, and what a saved plan carries.
import { expect, onTestFinished, test } from "vitest";
import { Root } from "../../src/index.ts";
import { unknown } from "../../src/model/value.ts";
import { compilePolicy } from "../../src/spec/policy.ts";
import { marked } from "../render/fixtures.ts";
import { scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";

const INITIALISED = await initialisedFiles();
const NOT_BAD = 'changes: [...{addr: string, if addr == "b" {after: input: !="bad"}}]';

const chain = (input: string, rules = NOT_BAD) =>
  scratch({
    ...INITIALISED,
    "main.cue": `package main
import "pravo.dev/pravo"
a: pravo.#Value & {input: "${input}"}
b: pravo.#Value & {input: a.output}
last: pravo.#Output & {value: b.output}`,
    "rules/all.cue": rules,
  });

test("a saved plan is judged by the policy that it was made with, whatever became of the file", async () => {
  const root = chain("bad");
  const planned = await root.ok("plan --policy rules/all.cue --out f");
  expect(planned).toContain("holds so far. Still to be judged during the apply: b.input.\n");
  expect(planned).not.toContain("is satisfied");
  root.write({ rules: null });
  const { code, stderr } = await root.run("apply f");
  expect([code, stderr]).toEqual([5, expect.stringMatching(/violates the policy rules\/all.cue[^]*"bad"/)]);
  expect(await root.ok("state list")).toBe("a\n");
  expect(await root.ok("state events --json")).not.toContain("if addr");
});

test("a policy given to the apply adds to those of the saved plan, and none is judged twice", async () => {
  const root = chain("fine");
  root.write({ "rules/few.cue": "summary: add: <2" });
  await root.ok("plan --policy rules/all.cue --out f");
  expect((await root.run("apply f --policy rules/few.cue")).code).toBe(5);
  const applied = await root.ok("apply f --policy rules/all.cue");
  expect(applied.match(/^Policy /gm)).toHaveLength(1);
  expect(await root.ok("output --raw last")).toBe("fine");
});

test("the library judges a saved plan by what it carries", async () => {
  const { dir, env } = chain("bad");
  const root = new Root({ directory: dir, env });
  onTestFinished(() => root.close());
  const pending: string[] = [];
  const policies = [{ file: "inline.cue", text: NOT_BAD }];
  await root.plan({ out: "f", policies, onVerdict: (verdict) => pending.push(...verdict.pending) });
  expect(pending).toEqual(["b.input"]);
  await expect(root.applySaved("f", { approve: () => true })).rejects.toMatchObject({ kind: "policy" });
  expect([...(await (await root.history()).current()).records.keys()]).toEqual(["a"]);
});

test("a result that only the provider tells is judged before anything reads it", async () => {
  const root = chain("bad", 'changes: [...{addr: string, if addr == "a" {after: output: !="bad"}}]');
  expect(await root.ok("plan --policy rules/all.cue --out f")).toContain("during the apply: a.output.");
  const { code, stderr } = await root.run("apply f");
  expect([code, stderr]).toEqual([5, expect.stringContaining("a is recorded, and its result violates")]);
  expect(await root.ok("state list")).toBe("a\n");
});

test("an output that was unknown is judged when the apply ends", async () => {
  const root = chain("bad", 'outputs: last: !="bad"');
  const { code, output } = await root.run("apply --auto-approve --policy rules/all.cue");
  expect(output).toContain("Still to be judged during the apply: last.");
  expect([code, output]).toEqual([
    5,
    expect.stringContaining("the apply is complete, and an output violates"),
  ]);
});

test.each([
  ["summary: add: <9", []],
  ["changes: [...{after: size: _}]", []],
  ["changes: [...{after: size: <9}]", ["changes.0.after.size", "changes.1.after.size"]],
  ['changes: [...{addr: _, if addr == "b" {after: [=~"^s"]: <9}}]', ["changes.1.after.size"]],
  ['changes: [...{after: _, if after.id == "x" {error("no")}}]', ["changes.0.after.id"]],
  ['changes: [{after: {id: _, _ok: (id != "x") & true}}, ...]', ["changes.0.after.id"]],
  [
    'changes: [_, {after: _, for v in after if v == "x" {error("no")}}]',
    ["changes.0.after.id", "changes.0.after.size", "changes.1.after.size"],
  ],
  ['changes: [{after: id: matchN(0, ["x"])}, ...]', ["changes.0.after.id"]],
  ['outputs: "a.b": string', ["outputs.a.b"]],
])("%s has yet to judge %j", async (text, places) => {
  const plan = marked({
    summary: { add: 2 },
    changes: [
      { addr: "a", after: { id: unknown, size: unknown } },
      { addr: "b", after: { id: "known", size: unknown } },
    ],
    outputs: { "a.b": unknown },
  });
  const policy = await compilePolicy({ file: "all.cue", text }, "/");
  policy.judge(plan);
  expect(policy.pending(plan).map((path) => path.join("."))).toEqual(places);
});

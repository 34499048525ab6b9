import { expect, test } from "vitest";
import { VALUE_TYPE } from "../../src/model/builtin.ts";
import { unknown } from "../../src/model/value.ts";
import { builtinPlugin } from "../../src/provider/builtin.ts";
import { object } from "../lifecycle/values.ts";
import { create, plan } from "./support.ts";

const provider = await builtinPlugin.start();
const made = (await create(provider, VALUE_TYPE, object({ input: { a: 1 }, triggers_replace: "v1" })))
  .object!;
const id = made.attributes.get("id");

test("a new value gets an id, and its input as output", () => {
  expect(id).toMatch(/^[0-9a-f-]{36}$/);
  expect(made.attributes.get("output")).toEqual(object({ a: 1 }));
});

test.each([
  ["nothing", { input: { a: 1 }, triggers_replace: "v1" }, { id, output: { a: 1 } }, []],
  ["the input", { input: 2, triggers_replace: "v1" }, { id, output: unknown }, []],
  ["the input to null", { input: null, triggers_replace: "v1" }, { id, output: null }, []],
  [
    "the trigger",
    { input: 2, triggers_replace: "v2" },
    { id: unknown, output: unknown },
    [["triggers_replace"]],
  ],
  [
    "the trigger to unknown",
    { input: null, triggers_replace: unknown },
    { id: unknown, output: null },
    [["triggers_replace"]],
  ],
])("changing %s", async (_, config, computed, requiresReplace) => {
  const answer = await plan(provider, VALUE_TYPE, made, object(config));
  expect(answer.object!.attributes).toEqual(object({ ...config, ...computed }));
  expect(answer.requiresReplace).toEqual(requiresReplace);
});

test("an update keeps the id, and an import has nothing else", async () => {
  const planned = object({ id, input: 2, output: unknown, triggers_replace: null });
  const updated = await provider.apply({
    type: VALUE_TYPE,
    prior: made.attributes,
    planned,
    configuration: planned,
  });
  expect(updated.object!.attributes).toEqual(object({ id, input: 2, output: 2, triggers_replace: null }));
  const imported = await provider.import(VALUE_TYPE, "x");
  expect(imported.object!.attributes).toEqual(
    object({ id: "x", input: null, output: null, triggers_replace: null }),
  );
});

import { expect, test } from "vitest";
import { attribute, block, stringType, type ObjectValue } from "../../examples/provider-kit/index.ts";
import { marked } from "../../src/engine/providers/objects.ts";
import { ExactNumber } from "../../src/model/number.ts";
import type { Value } from "../../src/model/value.ts";

const schema = block({
  id: attribute(stringType, "computed"),
  name: attribute(stringType, "optional"),
  token: attribute(stringType, "optional", "sensitive"),
  password: attribute(stringType, "optional", "writeOnly"),
});

const object = (fields: Record<string, string | null>): ObjectValue => new Map(Object.entries(fields));

test("an id that repeats a sensitive number is masked", () => {
  const value = new Map<string, Value>([["name", ExactNumber.of(4471)]]);
  const { sensitive } = marked(schema, new Map([...value, ["id", "pin-4471"]]), {
    value,
    sensitive: [["name"]],
  });
  expect(sensitive).toEqual([["id"], ["name"]]);
});

test.each([
  ["a sensitive attribute", { token: "t0ken-12" }, [], "a/t0ken-12", true],
  ["one that is too short to tell", { token: "default" }, [], "default/a", false],
  ["one that the name holds too", { name: "postgres-1", token: "postgres" }, [], "postgres-1", false],
  ["a secret in a write-only attribute", { password: "a:horse" }, ["horse"], "a/horse", true],
  ["a piece of it", { password: "battery-staple" }, ["battery-staple"], "battery-", true],
  ["a piece that is too short to tell", { password: "battery-staple" }, ["battery-staple"], "battery", false],
])("whether an id is masked that repeats %s", (_, fields, secretParts, id, isMasked) => {
  const origin = { value: object(fields), sensitive: [], secretParts };
  const { sensitive } = marked(schema, object({ ...fields, password: null, id }), origin);
  expect(sensitive.flat().filter((name) => name !== "token")).toEqual(isMasked ? ["id"] : []);
});

import { expect, test } from "vitest";
import { attribute, block, stringType, type ObjectValue } from "../../examples/provider-kit/index.ts";
import { marked } from "../../src/engine/providers/objects.ts";

const schema = block({
  id: attribute(stringType, "computed"),
  name: attribute(stringType, "optional"),
  token: attribute(stringType, "optional", "sensitive"),
  password: attribute(stringType, "optional", "writeOnly"),
});

const object = (fields: Record<string, string | null>): ObjectValue => new Map(Object.entries(fields));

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

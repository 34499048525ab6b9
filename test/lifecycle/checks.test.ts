import { describe, expect, test } from "vitest";
import { incompatibilities } from "../../src/engine/lifecycle/compatibility.ts";
import { replacePaths } from "../../src/engine/lifecycle/replacement.ts";
import { planViolations } from "../../src/engine/lifecycle/validity.ts";
import type { Violation } from "../../src/engine/lifecycle/violation.ts";
import { typeFromJson } from "../../src/model/type.ts";
import { DynamicValue, unknown } from "../../src/model/value.ts";
import { item, schema, spelt, thing } from "./schema.ts";
import { set, value } from "./values.ts";

const [a, b] = [item({ text: "CANARY a" }), item({ text: "CANARY b" })];

function places(violations: Violation[]): string[] {
  expect(JSON.stringify(violations)).not.toContain("CANARY");
  return spelt(violations.map(({ path }) => path));
}

describe("a plan", () => {
  test.each([
    ["may fill computed attributes", {}, { id: unknown, zone: "z", owner: a }, []],
    ["may keep the prior spelling", { text: "new" }, { text: "prior" }, []],
    ["may not keep what is no longer configured", {}, { text: "prior" }, ["text"]],
    ["may not alter a value", { zone: "CANARY" }, { zone: "CANARY!" }, ["zone"]],
    ["may not drop a value", { text: "t" }, {}, ["text"]],
    ["may not make a value unknown", { text: "t" }, { text: unknown }, ["text"]],
    ["may not guess an unknown", { zone: unknown }, { zone: "z" }, ["zone"]],
    [
      "leaves out write-only values",
      { password: "p", disks: [item({ token: "t" })] },
      { disks: [item({})] },
      [],
    ],
    ["may not hold them", { password: "CANARY" }, { password: "CANARY" }, ["password"]],
    [
      "may fill blocks",
      { list: [item({})], set: set(item({})) },
      { list: [item({ id: unknown })], set: set(item({ id: "1" })) },
      [],
    ],
    [
      "may not alter blocks",
      { list: [a, a], map: { k: a } },
      { list: [a, b], map: { k: b } },
      ["list[1].text", "map.k.text"],
    ],
    ["may not alter nested attributes", { owner: a }, { owner: b }, ["owner.text"]],
    [
      "may add blocks only to a set",
      { set: set(a) },
      { single: a, list: [a], set: set(a, b) },
      ["single", "list"],
    ],
    ["may drop blocks only from a set", { single: a, list: [a], set: set(a) }, {}, ["single", "list"]],
    ["may not rename blocks", { map: { k: a } }, { map: { l: a } }, ["map"]],
    [
      "may not make a block unknown",
      { list: [a], set: set(a) },
      { list: [unknown], set: set(unknown) },
      ["list[0]", "set"],
    ],
    ["is not compared within a set", { set: set(a) }, { set: set(b) }, []],
  ])("%s", (_, config, planned, expected) => {
    expect(places(planViolations(schema, thing({ text: "prior" }), thing(config), thing(planned)))).toEqual(
      expected,
    );
  });

  test.each([null, unknown])("may not turn no blocks into %s", (list) => {
    expect(places(planViolations(schema, null, thing(), new Map(thing()).set("list", list)))).toEqual([
      "list",
    ]);
  });
});

describe("a result", () => {
  const typed = new DynamicValue(typeFromJson(["list", "number"]), value([1]));

  test.each([
    [
      "may fill unknowns",
      { id: unknown, tags: { a: unknown }, text: unknown },
      { id: "1", tags: { a: "x" } },
      [],
    ],
    ["may give a dynamic value its type", { any: [1] }, { any: typed }, []],
    ["keeps known values", { text: "CANARY", id: "1" }, { text: "CANARY!", id: unknown }, ["id", "text"]],
    ["keeps nulls", {}, { tags: {} }, ["tags"]],
    ["keeps keys", { tags: { a: "1" } }, { tags: { b: "1" } }, ["tags.a", "tags.b"]],
    ["keeps lengths", { list: [a] }, { list: [a, a] }, ["list"]],
    ["keeps order", { list: [a, b] }, { list: [b, a] }, ["list[0].text", "list[1].text"]],
    ["may reorder a set", { set: set(a, item({ id: unknown })) }, { set: set(item({ id: "1" }), a) }, []],
    ["may shrink a set", { names: set("x", unknown) }, { names: set("x") }, []],
    ["may not grow a set", { names: set(unknown) }, { names: set("x", "y") }, ["names"]],
    ["may not lose a member", { names: set("x", unknown) }, { names: set("y") }, ["names"]],
    ["may not swap a member", { set: set(a, item({ id: unknown })) }, { set: set(a, b) }, ["set"]],
    ["names no key of a secret", { secrets: { CANARY: "1" } }, { secrets: { CANARY2: "1" } }, ["secrets"]],
  ])("%s", (_, planned, actual, expected) => {
    expect(places(incompatibilities(schema, thing(planned), thing(actual)))).toEqual(expected);
  });
});

test("only paths that change, are unknown or are write-only force a replacement", () => {
  const prior = thing({
    id: "1",
    text: "same",
    zone: "old",
    tags: { gone: "1" },
    disks: [item({ token: null })],
  });
  const planned = thing({
    id: unknown,
    text: "same",
    zone: "new",
    list: [a],
    disks: [item({ token: null })],
  });
  const requested = [
    ["zone"],
    ["zone"],
    ["text"],
    ["id"],
    ["tags", "gone"],
    ["list", 0, "key"],
    ["disks", 0, "token"],
    ["nope"],
  ];
  const { paths, violations } = replacePaths(schema, prior, planned, requested);
  expect(spelt(paths)).toEqual(["disks[0].token", "id", "tags.gone", "zone"]);
  expect(places(violations)).toEqual(["nope"]);
});

import { describe, expect, test } from "vitest";
import { ignoreChanges, ignorePlannedChanges } from "../../src/engine/lifecycle/ignore-changes.ts";
import { pendingData, proposeObject } from "../../src/engine/lifecycle/propose.ts";
import { unknown } from "../../src/model/value.ts";
import { at, item, schema, thing } from "./schema.ts";
import { object, set } from "./values.ts";

describe("a proposal", () => {
  const [a, b] = [item({ text: "a", id: "1" }), item({ text: "b", id: "2" })];
  const [newA, newB, newC] = ["a", "b", "c"].map((text) => item({ text }));

  test.each([
    ["keeps what was computed", { id: "1", zone: "z", text: "old" }, {}, { id: "1", zone: "z" }],
    ["prefers the configuration", { zone: "z" }, { zone: unknown }, { zone: unknown }],
    ["holds no write-only value", {}, { password: "p" }, {}],
    [
      "keeps a nested attribute that was only computed",
      { owner: item({ id: "1" }) },
      {},
      { owner: item({ id: "1" }) },
    ],
    ["drops a nested attribute that was configured", { owner: a }, {}, {}],
    [
      "descends into a single block",
      { single: a },
      { single: newB },
      { single: item({ text: "b", id: "1" }) },
    ],
    ["drops a single block", { single: a }, {}, {}],
    [
      "pairs lists by position",
      { list: [a] },
      { list: [newB, newA] },
      { list: [item({ text: "b", id: "1" }), newA] },
    ],
    ["pairs maps by key", { map: { x: a, y: b } }, { map: { y: newB, z: newA } }, { map: { y: b, z: newA } }],
    ["pairs sets by what is configured", { set: set(a, b) }, { set: set(newC, newB) }, { set: set(newC, b) }],
    ["uses a prior member once", { set: set(a) }, { set: set(newA, newA) }, { set: set(a, newA) }],
  ])("%s", (_, prior, config, expected) => {
    expect(proposeObject(schema, thing(prior), thing(config))).toEqual(thing(expected));
  });

  test("for a create is the configuration, unknown blocks included", () => {
    const config = new Map(thing({ text: "t", set: set(newA) })).set("list", unknown);
    expect(proposeObject(schema, null, config)).toEqual(config);
  });
});

test("a data source that waits has unknowns for all that is computed and unset", () => {
  expect(pendingData(schema, thing({ zone: "z", list: [item({})] }))).toEqual(
    thing({ id: unknown, zone: "z", owner: unknown, list: [item({ id: unknown })] }),
  );
});

describe("ignored changes", () => {
  test.each([
    ["text", { text: "old", zone: "old" }, { text: unknown, zone: "new" }, { text: "old", zone: "new" }],
    ["text", {}, { text: "new" }, {}],
    ["tags.a", { tags: { a: "1", b: "1" } }, { tags: { a: "2", b: "2" } }, { tags: { a: "1", b: "2" } }],
    ["tags.a", { tags: { b: "1" } }, { tags: { a: "2", b: "2" } }, { tags: { b: "2" } }],
    ['tags["a.b"]', { tags: { "a.b": "1" } }, {}, { tags: { "a.b": "1" } }],
    ["tags.a", {}, { tags: { a: "2" } }, {}],
    ["tags.a", { tags: { a: "1" } }, { tags: unknown }, { tags: unknown }],
    [
      "any.spec.n",
      { any: { spec: { n: 1 } } },
      { any: { spec: { m: 2 } } },
      { any: { spec: { m: 2, n: 1 } } },
    ],
    [
      "list[0].text",
      { list: [item({ text: "old" })] },
      { list: [item({ text: "new" })] },
      { list: [item({ text: "old" })] },
    ],
    ["list[0].text", {}, { list: [item({ text: "new" })] }, { list: [item({ text: "new" })] }],
    ["list[0].text", { list: [item({ text: "old" })] }, {}, {}],
    ["single.text", { single: item({ text: "old" }) }, {}, {}],
    ["set[0]", { set: set(item({ text: "old" })) }, { set: set(item({})) }, { set: set(item({})) }],
    [
      "*",
      { id: "1", zone: "z", list: [item({ id: "2" })] },
      { text: "new" },
      { zone: "z", list: [item({})] },
    ],
  ])("%s from %j", (path, prior, config, expected) => {
    expect(ignoreChanges(schema, thing(prior), thing(config), [path])).toEqual(thing(expected));
  });

  test("leave a plan its computed values", () => {
    const prior = thing({ id: "1", text: "old" });
    const planned = thing({ id: unknown, text: "new" });
    expect(ignorePlannedChanges(schema, prior, planned, ["*"])).toEqual(prior);
    expect(at(ignorePlannedChanges(schema, prior, planned, ["text"]), "text")).toBe("old");
  });

  test("edit no value in place", () => {
    const config = thing({ tags: { a: "2" } });
    ignoreChanges(schema, thing({ tags: { a: "1" } }), config, ["tags.a"]);
    expect(at(config, "tags")).toEqual(object({ a: "2" }));
  });
});

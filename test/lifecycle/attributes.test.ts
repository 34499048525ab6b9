import { expect, test } from "vitest";
import {
  carrySensitive,
  differsOnlyInComputed,
  isTimeBound,
  sensitivePaths,
  withoutPaths,
  writeOnlyPaths,
} from "../../src/engine/lifecycle/attributes.ts";
import { normalizeObject, nullUnknowns } from "../../src/engine/lifecycle/normalize.ts";
import { unknown } from "../../src/model/value.ts";
import { at, item, schema, spelt, thing } from "./schema.ts";
import { object, set } from "./values.ts";

test("absent blocks become empty, and attributes stay as they are", () => {
  const given = object({
    tags: null,
    disks: null,
    single: null,
    group: null,
    list: null,
    set: null,
    map: null,
  });
  expect(normalizeObject(schema, given)).toEqual(
    object({
      tags: null,
      disks: null,
      single: null,
      group: { text: null, list: [] },
      list: [],
      set: set(),
      map: {},
    }),
  );
});

test("an unknown block stays unknown, since its provider would create a stand-in", () => {
  const normalized = normalizeObject(schema, object({ single: unknown, list: unknown, set: unknown }));
  expect(["single", "list", "set"].map((path) => at(normalized, path))).toEqual([unknown, unknown, unknown]);
});

test("leftover unknowns are named and nulled", () => {
  const { value, paths } = nullUnknowns(
    thing({ id: unknown, text: "t", set: set(item({ id: unknown }), item({})) }),
  );
  expect(value).toEqual(thing({ text: "t", set: set(item({})) }));
  expect(spelt(paths)).toEqual(["id", "set[0].id"]);
});

test("sensitive values are found at any depth, nulls apart", () => {
  const secret = item({ key: "k" });
  const value = thing({
    secrets: unknown,
    owner: secret,
    list: [item({}), secret],
    set: set(secret),
    map: { a: secret },
  });
  expect(spelt(sensitivePaths(schema, value))).toEqual([
    "secrets",
    "owner.key",
    "list[1].key",
    "set[0].key",
    "map.a.key",
  ]);
  expect(sensitivePaths(schema, thing())).toEqual([]);
});

test("write-only values are found and removed", () => {
  const value = thing({ text: "t", password: "p", disks: [item({ token: null }), item({ token: "t" })] });
  const paths = writeOnlyPaths(schema, value);
  expect(spelt(paths)).toEqual(["password", "disks[1].token"]);
  expect(withoutPaths(value, [...paths, ["tags", "absent"]])).toEqual(
    thing({ text: "t", disks: [item({ token: null }), item({ token: null })] }),
  );
});

test.each([
  [{ id: "2", set: set(item({ id: "2" })) }, true],
  [{ zone: "z", set: set(item({})) }, false],
  [{ set: set(item({ text: "t" })) }, false],
  [{}, false],
])("%j differs only in computed attributes: %s", (after, expected) => {
  expect(differsOnlyInComputed(schema, thing({ id: "1", set: set(item({ id: "1" })) }), thing(after))).toBe(
    expected,
  );
});

const later = "2030-01-01T01:00:00.5+01:00";

test.each([
  [{ id: later }, true],
  [{ id: "2030-01-01T01:00:00+01:00" }, false],
  [{ id: "2031" }, false],
  [{ zone: later }, true],
  [{ text: later }, false],
  [{ owner: item({ id: later }) }, true],
  [{ set: set(item({ id: later })) }, true],
  [{ list: [item({ text: later })] }, false],
])("%j is time-bound: %s", (value, expected) => {
  expect(isTimeBound(schema, thing(value), Date.UTC(2030, 0))).toBe(expected);
});

test("carried marks widen to a whole set, and none covers another", () => {
  const marks = [
    ["text"],
    ["tags", "a"],
    ["set", 1, "key"],
    ["list", 10],
    ["list", 2, "key"],
    ["tags"],
    ["text"],
  ];
  expect(spelt(carrySensitive(marks, thing({ set: set(item({})) })))).toEqual([
    "list[2].key",
    "list[10]",
    "set",
    "tags",
    "text",
  ]);
  expect(carrySensitive([["text"], []], thing())).toEqual([[]]);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAddress } from "../../src/model/address.ts";
import { formatJson } from "../../src/model/json.ts";
import { unknown } from "../../src/model/value.ts";
import { nodeDiff } from "../../src/render/diff.ts";
import { planDocument } from "../../src/render/plan-document.ts";
import { paintLines } from "../../src/render/text.ts";
import { change, marked, plan } from "./fixtures.ts";

const show = (before, after, options = {}) =>
  `\n${paintLines(nodeDiff(parseAddress("x"), { before, after }, options))}`;
const diff = (before, after, options = {}) => show(marked(before), marked(after), options);
const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

describe("layout", () => {
  test("a new object leaves out nulls and aligns the rest", () => {
    const after = {
      id: unknown,
      a_long_null: null,
      big: 9007199254740993n,
      tags: { "a-b": "c" },
      zones: ["a", "b"],
      rule: [{ port: 1 }],
      motd: 'a\\b\n"""\n',
    };
    expect(show(undefined, marked(after))).toMatchInlineSnapshot(`
      "
        + x: {
        +     big:   9007199254740993
        +     id:    (known after apply)
        +     motd:  """
        +         a\\\\b
        +         \\"""
        +
              """
        +     rule:  [
        +         {
        +             port: 1
                  },
              ]
        +     tags:  {
        +         "a-b": "c"
              }
        +     zones: ["a", "b"]
          }
      "
    `);
  });

  test("an update counts nulls in the width and tells setting from unsetting", () => {
    expect(
      diff(
        { a_long_null: null, set: null, unset: 1, same: true },
        { a_long_null: null, set: 1, unset: null, same: true },
      ),
    ).toMatchInlineSnapshot(`
      "
        ~ x: {
              same:        true
        +     set:         1
        -     unset:       1 -> null
          }
      "
    `);
  });

  test("a value that becomes unknown or changes its shape", () => {
    expect(diff({ a: { b: 1 }, c: 1 }, { a: unknown, c: { d: 2 } })).toMatchInlineSnapshot(`
      "
        ~ x: {
        ~     a: {
                  b: 1
              } -> (known after apply)
        ~     c: 1 -> {
        +         d: 2
              }
          }
      "
    `);
  });

  test("a list is aligned, and its long unchanged runs are counted", () => {
    expect(diff({ l: range(30) }, { l: [0, ...range(30).filter((n) => n !== 15)] })).toMatchInlineSnapshot(`
      "
        ~ x: {
        ~     l: [
        +         0,
                  1,
                  2,
                  # (10 unchanged elements hidden)
                  13,
                  14,
        -         15,
                  16,
                  17,
                  # (13 unchanged elements hidden)
              ]
          }
      "
    `);
  });

  test("an edited element of a list shows its own diff", () => {
    expect(
      diff({ l: [{ a: 1, b: 1 }] }, { l: [{ a: 1, b: 2 }, { a: 3 }] }, { requiresReplace: [["l", 0, "b"]] }),
    ).toMatchInlineSnapshot(`
      "
        ~ x: {
        ~     l: [
        ~         {
                      a: 1
        ~             b: 1 -> 2 # forces replacement
                  },
        +         {
        +             a: 3
                  },
              ]
          }
      "
    `);
  });

  test("members that differ only in how they leave a field unset are not shown as changed", () => {
    const rules = (ports: number[], note: string | null, peers: string[] | null) => ({
      rules: new Set(ports.map((port) => ({ port, note, nested: [{ peers }] }))),
    });
    const changedPorts = (before, after) =>
      diff(before, after)
        .match(/[-+] +port: +\d+/g)
        ?.map((line) => line.replaceAll(" ", ""));
    expect(changedPorts(rules([22, 80, 443], "", []), rules([22, 81, 443], null, null))).toEqual([
      "-port:80",
      "+port:81",
    ]);
    // Where that is all that differs, it is the change.
    expect(changedPorts(rules([22], "", []), rules([22], null, []))).toEqual(["-port:22", "+port:22"]);
  });

  test("a set is compared by member, in any order", () => {
    expect(
      diff(
        { s: new Set(["a", "b", "c"]), t: new Set([1, 2]) },
        { s: new Set(["d", "c", "a"]), t: new Set([2, 1]) },
      ),
    ).toMatchInlineSnapshot(`
      "
        ~ x: {
        ~     s: [
        -         "b",
        +         "d",
                  "a",
                  "c",
              ]
              t: [2, 1]
          }
      "
    `);
  });

  test("one line of 300 gives that line with a little context", () => {
    const text = (edited) =>
      range(300)
        .map((n) => (n === edited ? "edited\n" : `line ${n}\n`))
        .join("");
    expect(
      diff(
        { same: text(0), text: text(0) },
        { same: text(0), text: text(150) },
        { requiresReplace: [["text"]] },
      ),
    ).toMatchInlineSnapshot(`
      "
        ~ x: {
              same: """...""" # (300 unchanged lines hidden)
        ~     text: """
                  # (146 unchanged lines hidden)
                  line 147
                  line 148
                  line 149
        -         line 150
        +         edited
                  line 151
                  line 152
                  line 153
                  # (148 unchanged lines hidden)
              """ # forces replacement
          }
      "
    `);
  });

  test("one key of a JSON string gives that key and a count of the rest", () => {
    const json = (edited) =>
      JSON.stringify(Object.fromEntries(range(50).map((n) => [`k${n}`, n === edited ? null : n])));
    expect(diff({ doc: json(0), same: json(0) }, { doc: json(7), same: json(0) })).toMatchInlineSnapshot(`
      "
        ~ x: {
        ~     doc:  json.Marshal({
        ~         k7: 7 -> null
                  # (49 unchanged keys hidden)
              })
              same: json.Marshal({...}) # (50 unchanged keys hidden)
          }
      "
    `);
  });

  test("JSON that differs only in its spelling is shown as text", () => {
    expect(diff({ doc: '{"a":1}' }, { doc: '{"a": 1}' })).toContain('doc: "{\\"a\\":1}" -> "{\\"a\\": 1}"');
  });

  test("JSON nested past any stack is shown as text", () => {
    const nested = (leaf) => `${"[1,".repeat(20_000)}${leaf}${"]".repeat(20_000)}`;
    expect(diff({ doc: nested(1) }, { doc: nested(2) })).toContain('doc: "[1,[1,');
  });

  test("every change shows, whatever the values", () => {
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 3 }), fc.jsonValue({ maxDepth: 3 }), (a, b) => {
        const [before, after] = [marked({ a }), marked({ a: b })];
        const changed = /^ {2}[-+~] {5}/m.test(show(before, after));
        expect(changed).toBe(formatJson(before.value) !== formatJson(after.value));
      }),
      { seed: 8, numRuns: 300 },
    );
  });
});

describe("secrets", () => {
  test("one key is hidden, its neighbour is not, and it still forces replacement", () => {
    const version = (secret) => marked({ triggers: { host: "kiwi", pw: secret } }, ["triggers", "pw"]);
    expect(show(version("old"), version("new"), { requiresReplace: [["triggers", "pw"]] }))
      .toMatchInlineSnapshot(`
      "
        ~ x: {
        ~     triggers: {
                  host: "kiwi"
        ~         pw:   (sensitive) -> (sensitive) # forces replacement
              }
          }
      "
    `);
  });

  test("a path into a hidden value marks that value", () => {
    const version = (secret) => marked({ env: { pw: secret } }, ["env"]);
    expect(show(version("old"), version("new"), { requiresReplace: [["env", "pw"]] })).toContain(
      "env: (sensitive) -> (sensitive) # forces replacement",
    );
  });

  const cases = {
    "that becomes sensitive": [marked({ a: "CANARY1" }), marked({ a: "CANARY2" }, ["a"])],
    "that stops being sensitive": [marked({ a: "CANARY1" }, ["a"]), marked({ a: "CANARY2" })],
    "in a multi-line string": [marked({ a: "x\nCANARY1\n" }), marked({ a: "x\nCANARY2\n" }, ["a"])],
    "in a string that becomes a struct": [
      marked({ a: '{"b":"CANARY"}' }),
      marked({ a: { b: "CANARY" } }, ["a", "b"]),
    ],
    "in a set whose members change places": [
      marked({
        a: new Set([
          { n: 1, pw: "CANARY1" },
          { n: 2, pw: "CANARY2" },
        ]),
      }),
      marked({ a: new Set([{ n: 3, pw: "CANARY2" }]) }, ["a", 0, "pw"]),
    ],
    "in a list whose elements shift": [
      marked({ a: ["CANARY"] }, ["a", 0]),
      marked({ a: ["x", "CANARY"] }, ["a", 1]),
    ],
    "that is the whole object": [marked({ a: "CANARY1" }, []), marked({ a: "CANARY2" })],
  };

  test.each(Object.entries(cases))("a value %s is hidden on both sides", (_, [before, after]) => {
    const report = plan({ changes: [change("x", "update", { before, after })] });
    expect(show(before, after) + formatJson(planDocument(report))).not.toContain("CANARY");
    expect(show(before, after, { showSensitive: true })).toContain("CANARY");
    expect(formatJson(planDocument(report, { showSensitive: true }))).toContain("CANARY");
  });
});

test("controls in keys and values cannot steer a terminal", () => {
  const text = diff({}, { "\u009b2J": "\u001b]0;title\u0007\u202e", lines: "a\r\n\u001b[2J\nb" });
  expect(text.replaceAll("\n", "")).toMatch(/^[ -~]*$/);
  expect(text).toContain("\\u001b[2J");
});

import { describe, expect, test } from "vitest";
import { formatJson } from "../../src/model/json.ts";
import { typeToJson } from "../../src/model/type.ts";
import { SetValue } from "../../src/model/value.ts";
import { inferType } from "../../src/provider/codec/types.ts";
import { failure, marked, UNKNOWN, useModule } from "./support.ts";

const { specify, refusal } = useModule();

describe("classification", () => {
  test("gives exactly the schema's keys, with null for what only the schema mentions", async () => {
    const { value } = await specify(
      `a: #Box & {name: "a", note: null}, w: $cloud.#Resource.wall & {ports: []}`,
    );
    const unset = { id: null, note: null, size: null, zones: null, labels: null, token: null };
    expect(value("a")).toEqual({ name: "a", ...unset, password: null, password_wo: null });
    expect(value("w")).toEqual({
      id: null,
      ports: [],
      groups: null,
      owner: null,
      pair: null,
      extra: null,
      routes: null,
      rule: [],
      step: [],
      limits: null,
      defaults: { ttl: null },
    });
  });

  test.each([
    ["a: #Box", "a.name is required"],
    ["a: $cloud.#Resource.wall", "a.ports is required"],
    ["a: $cloud.#Resource.wall & {if false {ports: [1]}}", "a.ports is required"],
    ['a: #Box & {if false {name: "a"}}', "a.name is required"],
    ["a: $cloud.#Resource.wall & {ports: [], step: [{}]}", "a.step[0].port is required"],
    ["a: $cloud.#Resource.door", "a.hinge is required"],
    [
      "a: $cloud.#Resource.wall & {ports: [], step: [for p in [1, 2, 3] {port: p}]}",
      "a.step takes at most 2 blocks, and has 3",
    ],
    ['a: #Box & {name: "a", id: "mine"}', "a.id is computed by the provider and cannot be set"],
    ["a: pravo.#Output", "a.value is required"],
    ["a: $cloud.#Function.join", "a.args is required"],
  ])("%s", async (text, message) => {
    expect(await refusal(text)).toContain(`exit 6: ${message}\n    main.cue:3:`);
  });

  test.each([
    ['tier: string @tag(tier), a: #Box & {name: "x-\\(tier)"}', "a.name: value depends on tier"],
    ['tier: string @tag(tier), a: #Box & {name: "a", note: tier}', "a.note: value depends on tier"],
    ['n: number, a: #Box & {name: "a", size: n}', "a.size: value depends on n"],
    ['a: #Box & {name: "a", size: 1 | 2}', "a.size: value depends on a.size"],
    ['a: #Box & {name: "a", size: int @tag(size,type=int)}', "a.size: value depends on a.size"],
    ['t: string, a: #Box & {name: "a", labels: x: t}', "a.labels.x: value depends on t"],
    ['a: #Box & {name: "a", note: string}', "a.note: value depends on a.note"],
    ['t: string, a: #Box & {name: "a", if t == "x" {note: "b"}}', "a: value depends on t"],
    ["t: string, a: #Box & {name: strings.ToUpper(t)}", "a.name: value depends on t"],
    ["t: int, a: pravo.#Output & {value: t + 1}", "a.value: value depends on t"],
  ])("an open value is never null: %s", async (text, message) => {
    expect(await refusal(text)).toContain(`exit 1: ${message}, which is not concrete (is a -t tag missing?)`);
  });

  test.each([
    ["name", "a: #Box & {name: name}"],
    ["note", 'a: #Box & {name: "a", note: note}'],
    ["size", 'a: #Box & {name: "a", size: size}'],
  ])("%s that refers to itself is refused, also where the provider could compute it", async (label, text) => {
    expect(await refusal(text)).toContain(`quote the label: "${label}": ${label}.`);
  });

  test("a quoted label lets the same name through", async () => {
    const { value } = await specify('size: 2, a: #Box & {name: "a", "size": size}');
    expect(value("a")).toMatchObject({ size: 2 });
  });

  test("an unknown inside a dynamic value keeps the type that it will have", async () => {
    const { configuration, supply } = await specify(`
      a: #Box & {name: "a"}
      w: $cloud.#Resource.wall & {ports: [], extra: [a.id, a.size, a.size > 1, "\\(a.size)", a.zones]}`);
    supply("a", { id: UNKNOWN, size: UNKNOWN, zones: UNKNOWN });
    expect(typeToJson(inferType(configuration("w").value.get("extra")!))).toEqual([
      "tuple",
      ["string", "number", "bool", "string", "dynamic"],
    ]);
  });

  test("an unknown wins over a default, for its own element only", async () => {
    const { value, supply } = await specify(`
      a: #Box & {name: "a"}
      b: #Box & {name: *"x" | string, name: a.id, labels: {known: "k", later: a.id}, zones: ["z", a.id]}`);
    expect(value("b")).toMatchObject({
      name: UNKNOWN,
      labels: { known: "k", later: UNKNOWN },
      zones: ["z", UNKNOWN],
    });
    supply("a", { id: "7" });
    expect(value("b")).toMatchObject({ name: "7", labels: { later: "7" }, zones: ["z", "7"] });
  });

  test("an attribute or block under an unknown condition is unknown, and the others are not", async () => {
    const { value, edges, supply } = await specify(`
      a: #Box & {name: "a"}
      b: #Box & {name: "b", if a.size > 1 {note: "big", size: 2}}
      w: $cloud.#Resource.wall & {ports: [], step: [for z in a.zones {port: len(z)}]}`);
    expect(value("b")).toMatchObject({ name: "b", note: UNKNOWN, size: UNKNOWN, labels: null });
    expect(value("w").step).toEqual(UNKNOWN);
    supply("a", { size: 1, zones: ["abc"] });
    expect(value("b")).toMatchObject({ note: null, size: null });
    expect(value("w").step).toEqual([{ port: 3, key: null, id: null }]);
    expect([edges("b"), edges("w")]).toEqual([["a"], ["a"]]);
  });

  test("a body whose very labels are unknown is unknown, and has no meta fields", async () => {
    const { value, supply } = await specify(
      `a: #Box & {name: "a"}, b: #Box & a.labels, c: #Box & {for k, v in a.labels {(k): v}}`,
    );
    supply("a", { labels: UNKNOWN });
    expect([value("b"), value("c")]).toMatchObject([{ name: UNKNOWN, id: null }, { note: UNKNOWN }]);
    supply("a", { labels: { name: "n" } });
    expect([value("b"), value("c")]).toMatchObject([{ name: "n" }, { name: "n", note: null }]);
  });

  test("a constraint on a computed attribute is null, and is checked on the result", async () => {
    const { value, specification, node } = await specify(`
      #Small: <10
      a: #Box & {name: "a", size: #Small, id: =~"^i-", token: =~"^t-"}`);
    expect(value("a")).toMatchObject({ size: null, id: null });
    const check = (result: object) => specification.checkResult(node("a"), marked(result));
    expect(check({ size: 9, id: UNKNOWN, token: "t-1" })).toEqual([]);
    const broken = check({ size: 10, id: "i-1", token: "hunter2" });
    expect(broken).toEqual([
      expect.stringMatching(/^a\.size: .*10.*<10/),
      expect.stringMatching(/^a\.token: /),
    ]);
    expect(broken.join()).not.toContain("hunter2");
  });

  test("a constraint in a member of a set may be met by any member", async () => {
    const { specification, node } = await specify(
      `w: $cloud.#Resource.wall & {ports: [], rule: [{port: 1, id: =~"^r"}, {port: 2}]}`,
    );
    const check = (...ids: string[]) =>
      specification.checkResult(node("w"), marked({ rule: ids.map((id) => ({ id })) }));
    expect([check("x", "r").length, check("x", "y").length]).toEqual([0, 1]);
  });

  test("a constraint on the provider's struct holds for all its resources", async () => {
    const { value } = await specify(`$cloud: #Resource: box: note: "shared", a: #Box & {name: "a"}`);
    expect(value("a").note).toBe("shared");
  });
});

describe("conversion", () => {
  test("follows the schema's types", async () => {
    const { configuration, value } = await specify(`w: $cloud.#Resource.wall & {
      ports: [9007199254740993, 1.50, 1Ki]
      groups: ["\\u00e9", "e\\u0301", "b"]
      owner: first: "a"
      pair: ["x", 1]
      extra: {list: [1, "a", null], raw: 'ab'}
      routes: main: port: 1
      rule: [{port: 1}, {port: 1}]
      limits: {}
    }`);
    const converted = configuration("w").value;
    expect(formatJson(converted.get("ports")!)).toBe("[9007199254740993,1.5,1024]");
    expect(converted.get("groups")).toEqual(new SetValue(["\u00e9", "b"]));
    const rule = { port: 1, key: null, id: null };
    expect(value("w")).toMatchObject({
      owner: { first: "a", last: null },
      pair: ["x", 1],
      extra: { list: [1, "a", null], raw: "YWI=" },
      routes: { main: rule },
      rule: [rule],
      limits: { cpu: null },
    });
  });

  test("takes blocks and objects from another node's value", async () => {
    const { value, supply } = await specify(`
      a: $cloud.#Resource.wall & {ports: []}
      b: $cloud.#Resource.wall & {ports: a.ports, step: a.step, owner: a.owner, extra: a}`);
    expect(value("b")).toMatchObject({ step: UNKNOWN, extra: UNKNOWN });
    const supplied = {
      ports: [1],
      step: [{ port: 2, key: null, id: null }],
      owner: { first: "x", last: null },
    };
    supply("a", supplied);
    expect(value("b")).toMatchObject({ ...supplied, extra: supplied });
  });

  test("a call has its arguments, and a digest or remote outputs what was written", async () => {
    const { value, configuration } = await specify(`
      c: $cloud.#Function.join & {args: ["-", ["a", "a"]]}
      d: pravo.#Digest & {files: ["a.txt"]}
      r: pravo.#RemoteOutputs & {state: path: "../net"}
      v: pravo.#Value & {input: 1}`);
    expect(configuration("c").value).toEqual(new Map([["args", ["-", new SetValue(["a"])]]]));
    expect(value("d")).toEqual({ files: ["a.txt"] });
    expect(value("r")).toEqual({ state: { path: "../net" } });
    expect(value("v")).toEqual({ id: null, input: 1, output: null, triggers_replace: null });
  });

  test("a name that remote outputs lack is answered with those they have", async () => {
    const { value, supply } = await specify(
      `r: pravo.#RemoteOutputs & {state: path: "x"}, a: #Box & {name: "n-\\(r.outputs.vcp)"}`,
    );
    supply("r", { outputs: { vpc: "1", zone: "2" } });
    expect(await failure(() => value("a"))).toContain(
      "exit 1: a.name: r has no output vcp; it has vpc, zone",
    );
  });
});

describe("mistakes", () => {
  test("a misspelt attribute is one message, with a suggestion", async () => {
    const text = await refusal(`a: #Box & {nmae: "a"}, b: #Box & {name: a.id}`);
    expect(text).toMatch(/^exit 6: evaluating \S+:\na\.nmae: field not allowed:\n {4}main\.cue:3:\d+\n/);
    expect(text).toContain("did you mean name?");
    expect(text).not.toContain("required");
  });

  test.each(["note: 1", "size: true", "labels: x: 1", 'zones: "z"'])(
    "a wrong type is one message: %s",
    async (field) => {
      const text = await refusal(`a: #Box & {name: "a", ${field}}`);
      expect(text.match(/^a\..*/gm)).toEqual([expect.stringContaining("mismatched types")]);
    },
  );

  test.each([
    ['_e: pravo.#Env & {name: "E"}, a: #Box & {name: _e.value}', "a.name reads _e"],
    ['_e: pravo.#SecretEnv & {name: "E"}, x: _e.value, a: #Box & {name: "n-\\(x)"}', "a.name reads _e"],
    ['_e: pravo.#Env & {name: "E"}, if _e.value == "x" {a: #Box & {name: "a"}}', "the top level reads _e"],
    [
      '_e: pravo.#Env & {name: "E"}, $settings: state: path: "s/\\(_e.value)"',
      "$settings.state.path reads _e",
    ],
    ['g: _b: #Box & {name: "b"}, a: #Box & {name: "n-\\(g._b.id)"}', "a.name reads g._b"],
    ['_b: #Box & {name: "b"}, a: #Box & {name: "a", size: _b.size}', "a.size reads _b"],
  ])("reading a node or variable in a hidden field says so: %s", async (text, message) => {
    expect(await refusal(text)).toContain(`exit 6: ${message}, which declares nothing`);
  });

  test("all independent mistakes come in one run", async () => {
    const text = await refusal(`
      a: #Box & {name: 1}
      b: #Box
      c: 1 & 2
      d: #Box & {name: "d", _check: 3 & <2}
      e: cloud.#Provider.#Resource.box & {name: "e"}`);
    for (const part of [
      "a.name: conflicting",
      "b.name is required",
      "c: conflicting",
      "d._check: ",
      "e was not built",
    ]) {
      expect(text).toContain(part);
    }
  });

  test("a misspelt type, or attribute of another node, is refused", async () => {
    expect(await refusal(`a: $cloud.#Resource.bxo & {name: "a"}`)).toMatch(
      /^exit 6: .*undefined field: bxo/s,
    );
    const { value, supply } = await specify(`a: #Box & {name: "a"}, b: #Box & {name: a.nmae}`);
    supply("a", { name: "a" });
    expect(await failure(() => value("b"))).toMatch(/^exit 6: .*undefined field: nmae/s);
  });

  test("validate finds a misspelt attribute of another node", async () => {
    expect(await refusal(`a: #Box & {name: "a"}, b: #Box & {name: a.nmae}`)).toMatch(/^exit 6: .*nmae/s);
  });
});

describe("meta fields", () => {
  test("$lifecycle, $import and $from", async () => {
    const { configuration, node } = await specify(`
      a: #Box & {name: "a"}
      g: x: #Box & {name: "x"}
      b: #Box & {
        name: "b"
        $from: ["old", "dns.ap-south"]
        $import: "i-1"
        $lifecycle: {
          create_before_destroy: true
          prevent_destroy: false
          ignore_changes: ["labels.owner", "note"]
          replace_triggered_by: [a, a.name, a.labels.owner, g, g.x.id]
          refresh: "90m"
        }
      }`);
    expect(node("b").formerAddresses).toEqual(["old", 'dns."ap-south"']);
    expect(configuration("a").lifecycle.preventDestroy).toBeUndefined();
    expect(configuration("b")).toMatchObject({ importId: "i-1", edges: ["a", "g"] });
    expect(configuration("b").lifecycle).toEqual({
      createBeforeDestroy: true,
      preventDestroy: false,
      ignoreChanges: ["labels.owner", "note"],
      replaceTriggeredBy: [
        { edge: "a", attribute: [] },
        { edge: "a", attribute: ["name"] },
        { edge: "a", attribute: ["labels", "owner"] },
        { edge: "g", attribute: [] },
        { edge: "g.x", attribute: ["id"] },
      ],
      refresh: 5_400_000,
    });
  });

  test("a trigger names the same attribute before and after its node is supplied", async () => {
    const { configuration, supply } = await specify(`
      a: #Box & {name: "a"}
      via: a.zones[0]
      b: #Box & {name: "b", $lifecycle: replace_triggered_by: [via, a.labels["x"]]}`);
    const triggers = [
      { edge: "a", attribute: ["zones", 0] },
      { edge: "a", attribute: ["labels", "x"] },
    ];
    expect(configuration("b").lifecycle.replaceTriggeredBy).toEqual(triggers);
    supply("a", { zones: ["z"], labels: { x: "1" } });
    expect(configuration("b").lifecycle.replaceTriggeredBy).toEqual(triggers);
  });

  test.each([
    ['$lifecycle: ignore_changes: ["colour"]', 'names "colour", which is not an attribute'],
    ['$lifecycle: ignore_changes: ["name.x"]', 'names "name.x", which is not an attribute'],
    ['$lifecycle: replace_triggered_by: ["b"]', "is not a reference to a node"],
    ['$lifecycle: replace_triggered_by: ["\\(b.id)"]', "is not a reference to a node"],
    ['$lifecycle: refresh: "soon"', "a.$lifecycle.refresh"],
    ["$lifecycle: prevent_destory: true", "field not allowed"],
    ['$depends_on: ["b"]', "is a string, not a reference to a node"],
    ["$depends_on: b", "a.$depends_on: conflicting values"],
    ['$from: "a"', "a.$from names a itself"],
    ['$from: "x y"', "a.$from is not an address"],
    ["$from: b.id", "a.$from is not an address"],
  ])("refuses %s", async (field, message) => {
    const text = await refusal(`b: #Box & {name: "b"}, a: #Box & {name: "a", ${field}}`);
    expect(text).toMatch(/^exit 6/);
    expect(text).toContain(message);
  });

  test("an $import that stays unknown is refused, not taken for a create", async () => {
    const { configuration, supply } = await specify(
      `a: #Box & {name: "a"}, b: #Box & {name: "b", $import: a.id}`,
    );
    expect(configuration("b").edges).toEqual(["a"]);
    supply("a", { id: UNKNOWN });
    expect(await failure(() => configuration("b"))).toContain(
      "b.$import must be known when planning, but depends on a",
    );
  });
});

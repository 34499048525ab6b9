import { describe, expect, test } from "vitest";
import { failure, plain, SCHEMAS, UNKNOWN, useModule } from "./support.ts";

const { specify, load, refusal } = useModule();

const SECRET = "s3cr3t-Value";

async function withSecret(text: string) {
  const root = await specify(`a: #Box & {name: "a"}\n${text}`);
  root.supply("a", { id: "1", token: SECRET }, "token");
  return root;
}

describe("sensitivity", () => {
  test("follows a value through any operation, to its own element only", async () => {
    const { sensitive, output } = await withSecret(`
      b: #Box & {name: a.id, note: strings.ToUpper(a.token), size: len(a.token), labels: {x: "\\(a.token)!", y: "y"}}
      c: #Box & {name: "c", if a.token == "guess" {note: "yes"}, if a.token != "guess" {note: "no"}}
      w: $cloud.#Resource.wall & {ports: [1, len(a.token)], groups: ["g", a.token]}
      whole: pravo.#Output & {value: a}
      flagged: pravo.#Output & {value: 1, sensitive: true}`);
    expect(sensitive("b")).toEqual(["note", "size", "labels.x"]);
    expect(sensitive("c")).toEqual(["note"]);
    expect(sensitive("w")).toEqual(["ports[1]", "groups"]);
    expect([output("whole").sensitive, output("flagged").sensitive]).toEqual([[["token"]], [[]]]);
  });

  test.each([
    ["note: t.value.text", "note"],
    ['note: "\\(t["value"].text)!"', "note"],
    ["size: len(t.value)", "size"],
    ["note: t.value.node.id", "note"],
    ["labels: t.value.map", "labels"],
    ['labels: t.value.map & {k: string}, note: "plain"', "labels"],
    ['note: [for k, v in t if k == "value" {v.text}][0]', "note"],
    ["note: [for v in t.value.map {v}][0]", "note"],
    ["note: copy.value.text", "note"],
    ["note: inner.text", "note"],
    ["note: next.value", "note"],
    ["note: _hidden.value", "note"],
    ["note: doubtful.value", "note"],
    ["note: t.description", undefined],
    ["note: open.value", undefined],
    ["note: lookalike.value", undefined],
  ])("follows what is read from a sensitive output: %s", async (body, place) => {
    const { sensitive, output } = await withSecret(`
      t: pravo.#Output & {value: {text: "x", node: a, map: k: "v"}, sensitive: true, description: "d"}
      copy: t
      inner: t.value
      next: pravo.#Output & {value: t.value.text}
      _hidden: pravo.#Output & {value: "x", sensitive: true}
      later: #Box & {name: "later"}
      doubtful: pravo.#Output & {value: "x", sensitive: later.id == "1"}
      open: pravo.#Output & {value: "x", sensitive: a.id == "2"}
      lookalike: {value: "x", sensitive: true}
      b: #Box & {name: "b", ${body}}`);
    expect(sensitive("b").map((path) => path.split(".")[0])).toEqual(place ? [place] : []);
    expect(output("next").sensitive).toEqual([[]]);
  });

  test("a literal in a sensitive output gets the warning", async () => {
    const root = await load(
      `o: pravo.#Output & {value: "x", sensitive: true}, b: #Box & {name: "b", password: o.value}`,
    );
    expect((await root.validate(SCHEMAS)).warnings.join()).toContain(
      "b.password is sensitive but written as a literal",
    );
  });

  test("covers a stated value before its node is planned", async () => {
    const { sensitive } = await specify(`a: #Box & {name: "a", password: "p"}, b: #Box & {name: a.password}`);
    expect(sensitive("b")).toEqual(["name"]);
  });

  test.each([
    'b: #Box & {name: a.token & "other"}',
    'b: #Box & {name: strings.ToUpper(a.token) & =~"^x"}',
    'b: #Box & {name: "b", note: strings.ToUpper(a.token) & "other"}',
    'b: #Box & {name: "b", size: strings.ToUpper(a.token)}',
    'b: #Box & {name: {x: "1"}[strings.ToUpper(a.token)]}',
    'b: #Box & {name: error("bad \\(strings.ToUpper(a.token))")}',
    "b: #Box & {name: {x: strings.ToUpper(a.token)}}",
    'b: #Box & {name: "b", labels: [strings.ToUpper(a.token)]}',
    'b: #Box & {name: "b", labels: (strings.ToUpper(a.token)): 1}',
    'b: #Box & {name: "b", (strings.ToUpper(a.token)): 1}',
    'b: #Box & {name: "b", labels: (strings.ToUpper(a.token)): string}',
    'b: #Box & {name: "b", $import: a.token}',
    `b: #Box & {name: o.value & "other"}, o: pravo.#Output & {value: "${SECRET}", sensitive: true}`,
    'b: #Box & {name: "b"}, c: strings.ToUpper(a.token) + 1',
    'b: #Box & {name: "b"}, c: (strings.ToUpper(a.token)): 1 & 2',
    `b: #Box & {name: "b", password: "${SECRET}" & =~"^x"}`,
  ])("is kept out of the error for %s", async (text) => {
    const { specification, value } = await withSecret(text);
    const message = await failure(() => [value("b"), specification.checkRest()]);
    expect(message.toLowerCase()).not.toContain(SECRET.toLowerCase());
  });

  test("is refused in an address", async () => {
    const { addresses } = await withSecret(`g: "n-\\(strings.ToUpper(a.token))": #Box & {name: "x"}`);
    expect(await failure(addresses)).toMatch(
      /^exit 6: a sensitive value is used in an address, in g\n {4}main.cue:4/,
    );
  });

  test.each([
    'g: {for k, _ in _m {(k): #Box & {name: "x"}}}',
    'g: {for v in _m for k, _ in v {"n-\\(k)": pravo.#Output & {value: 1}}}',
    'g: _m & {[string]: box: #Box & {name: "x"}}',
    '_l: *_m | null, g: {for k, _ in _l {(k): #Box & {name: "x"}}}',
    '_l: [_m], g: {for k, _ in _l[0] {(k): #Box & {name: "x"}}}',
    '_n: {(a.token): {}, [K=string]: key: K}, g: {for v in _n {(v.key): #Box & {name: "x"}}}',
    '_n: _m & {[K=string]: key: K}, g: {for v in _n {(v.key): #Box & {name: "x"}}}',
  ])("stays on a label, so that it is refused in the address of %s", async (text) => {
    const { addresses } = await withSecret(
      `_m: yaml.Unmarshal(yaml.Marshal({(a.token): (a.token): 1}))\n${text}`,
    );
    const message = await failure(addresses);
    expect(message).toMatch(/^exit 6: a sensitive value is used in an address, in g\n/);
    expect(message).not.toContain(SECRET);
  });

  test("a literal in a sensitive field gets a warning", async () => {
    const root = await load(
      `$cloud: token: "t", pw: string @tag(pw)
      a: #Box & {name: "a", password: "literal", password_wo: pw}
      b: #Box & {name: "b", password: a.token}`,
      { tags: { pw: "x" } },
    );
    const { warnings } = await root.validate(SCHEMAS);
    expect(warnings.map((warning) => warning.split(" ")[0])).toEqual(["$cloud.token", "a.password"]);
  });

  test("tags and variables that reach a secret field are recorded by name only", async () => {
    const { specification, value, output } = await specify(
      `name: string @tag(name), pw: string @tag(pw), pin: string @tag(pin)
      key: pravo.#Env & {name: "KEY"}, zone: pravo.#Env & {name: "ZONE"}, token: pravo.#SecretEnv & {name: "TOKEN"}
      _name: name
      a: #Box & {name: _name, note: zone.value, password: "\\(pw)!", password_wo: key.value + token.value}
      o: pravo.#Output & {value: pin, sensitive: true}`,
      { tags: { name: "n", pw: "p", pin: "1" }, env: { KEY: "k", ZONE: "z", TOKEN: "t" } },
    );
    expect(value("a")).toMatchObject({ note: "z", password: "p!", password_wo: "kt" });
    output("o");
    expect(Object.fromEntries(specification.inputs().map(({ name, secrecy }) => [name, secrecy]))).toEqual({
      name: "shown",
      pw: "sensitive",
      pin: "sensitive",
      KEY: "ephemeral",
      ZONE: "shown",
    });
    const { files } = specification.sources();
    expect([...files.keys()].sort()).toEqual(["../cue.mod/module.cue", "cloud.cue", "main.cue"]);
  });
});

test.each([
  'k: =~"^[0-9]+$" @tag(k), a: #Box & {name: "a", password: k}',
  'k: string @tag(k), up: strings.ToUpper(k) & "x", a: #Box & {name: "a", password_wo: up}',
  'k: =~"^[0-9]+$" @tag(k), o: pravo.#Output & {value: k, sensitive: true}',
  '$cloud: token: =~"^[0-9]+$" @tag(k)',
  'k: string @tag(k), e: pravo.#Env & {name: "E", value: =~"^[0-9]+$"}, a: #Box & {name: "a", password: e.value}',
  'k: string @tag(k), e: pravo.#Env & {name: "E"}, n: e.value & =~"^[0-9]+$", a: #Box & {name: "a", password: n}',
])("an input that is bound for a secret field is kept out of its own error: %s", async (text) => {
  const message = await refusal(text, { tags: { k: "hunter22" }, env: { E: "hunter22" } });
  expect(message).toContain("(sensitive)");
  expect(message.toLowerCase()).not.toContain("hunter22");
});

test.each([
  ["o: pravo.#Output & {value: {x: y + 1, y: x - 1}, sensitive: true}", "cycle"],
  ['b: #Box & {name: "b", password: a.tokne}', "undefined field: tokne"],
])("an error in a secret field still says what shows no value: %s", async (text, message) => {
  expect(await refusal(`a: #Box & {name: "a"}, ${text}`)).toContain(message);
});

test("a sensitive #Env is secret in a field that is not", async () => {
  const text = 'e: pravo.#Env & {name: "E", sensitive: true}, a: #Box & {name: "a", note: "=\\(e.value)"}';
  const { specification, sensitive } = await specify(text, { env: { E: "hunter22" } });
  expect(sensitive("a")).toEqual(["note"]);
  expect(specification.inputs()).toMatchObject([{ name: "E", secrecy: "sensitive", isMarked: true }]);
});

test("an input that is bound for a field in clear is shown in its error", async () => {
  const text = 'k: =~"^[0-9]+$" @tag(k), a: #Box & {name: k, password: "p"}';
  expect(await refusal(text, { tags: { k: "plain" } })).toContain('invalid value "plain"');
});

describe("ephemeral values", () => {
  const SOURCES = `e: $cloud.#Ephemeral.lease, s: pravo.#SecretEnv & {name: "S"}\n`;
  const env = { S: SECRET };

  test("may reach provider configuration, write-only attributes and other ephemerals", async () => {
    const { configuration, specification, node } = await specify(
      `${SOURCES} $p: cloud.#Provider & {region: s.value}
      a: $p.#Resource.box & {name: "a", password_wo: e.value, $depends_on: [e]}
      f: $cloud.#Ephemeral.lease & {seed: e.value}`,
      { env },
    );
    expect(configuration("a")).toMatchObject({ ephemeral: [["password_wo"]], edges: ["e"] });
    expect(configuration("f").ephemeral).toEqual([["seed"]]);
    const provider = specification.providerConfiguration(node("a").provider!);
    expect([provider.ephemeral, plain(provider.value).region]).toEqual([[["region"]], SECRET]);
  });

  test.each([
    ["a: #Box & {name: e.value}", "a.name"],
    ['a: #Box & {name: "a", password: s.value}', "a.password"],
    ['a: #Box & {name: "a", labels: x: "\\(len(s.value))"}', "a.labels.x"],
    ["a: $cloud.#Data.box & {name: s.value}", "a.name"],
    ["a: $cloud.#Function.join & {args: [e.value]}", "a.args[0]"],
    ["a: pravo.#Output & {value: e, sensitive: true}", "a.value"],
  ])("are refused by a plan, not by validate, in %s", async (text, place) => {
    const { node, configuration, output } = await specify(SOURCES + text, { env });
    const message = await failure(() => (node("a") ? configuration("a") : output("a")));
    expect(message).toContain(`exit 1: ${place}: an ephemeral value cannot be used here`);
    await expect((await load(SOURCES + text, { env })).validate(SCHEMAS)).resolves.toBeDefined();
  });
});

describe("#Env", () => {
  test("gives the variable, else the default, and no edge", async () => {
    const { value, edges, addresses } = await specify(
      `set: pravo.#Env & {name: "SET", default: "no"}
      unset: pravo.#Env & {name: "UNSET", default: set.value}
      g: {for n in strings.Split(later.value, ",") {(n): #Box & {name: set.value, note: unset.value}}}
      later: pravo.#Env & {name: "NAMES"}`,
      { env: { SET: "", NAMES: "x,y" } },
    );
    expect(addresses()).toEqual(["g.x", "g.y"]);
    expect([value("g.x"), edges("g.x")]).toMatchObject([{ name: "", note: "" }, []]);
  });

  test("the default of a sensitive one is sensitive", async () => {
    const { sensitive } = await specify(
      `e: pravo.#Env & {name: "E", default: "hunter22", sensitive: true}, b: #Box & {name: e.value}`,
    );
    expect(sensitive("b")).toEqual(["name"]);
  });

  test("an empty default is no secret, so a node and its lifecycle may turn on it", async () => {
    const { sensitive } = await specify(`e: pravo.#Env & {name: "E", default: "", sensitive: true}
      if e.value == "" {b: #Box & {name: "anonymous", $lifecycle: prevent_destroy: true}}`);
    expect(sensitive("b")).toEqual([]);
  });

  test("a text has as its parts the secrets that it was made from, and no other that it holds", async () => {
    const { configuration } = await specify(
      `word: pravo.#Env & {name: "WORD", sensitive: true}, user: pravo.#Env & {name: "USER", sensitive: true}
      a: #Box & {name: user.value}, b: #Box & {name: "admin:\\(word.value)"}`,
      { env: { WORD: "horse", USER: "admin" } },
    );
    expect(["a", "b"].map((address) => configuration(address).secretParts)).toEqual([["admin"], ["horse"]]);
  });

  test("a default may read a node", async () => {
    const { value, edges, supply } = await specify(
      `a: #Box & {name: "a"}, e: pravo.#Env & {name: "E", default: a.id}, b: #Box & {name: e.value}`,
    );
    expect([value("b").name, edges("b")]).toEqual([UNKNOWN, ["a"]]);
    supply("a", { id: "7" });
    expect(value("b").name).toBe("7");
  });

  test("unset with no default fails a plan, and not validate", async () => {
    const text = `e: pravo.#Env & {name: "toString"}, a: #Box & {name: e.value}`;
    expect(await failure((await specify(text)).addresses)).toContain(
      "exit 1: e: the environment variable toString is not set",
    );
    expect((await (await load(text)).validate(SCHEMAS)).resources).toBe(1);
  });

  test("its value is held to the constraints on it", async () => {
    const { addresses } = await specify(`s: pravo.#SecretEnv & {name: "S", value: =~"^x"}`, {
      env: { S: "abc" },
    });
    const message = await failure(addresses);
    expect(message).toContain("s.value: invalid value (sensitive)");
    expect(message).not.toContain("abc");
  });
});

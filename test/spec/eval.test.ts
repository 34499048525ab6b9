import { describe, expect, test } from "vitest";
import { parseAddress } from "../../src/model/address.ts";
import { evalRoot, queryState } from "../../src/spec/eval.ts";
import { compilePolicy, readPolicy } from "../../src/spec/policy.ts";
import { failure, marked, UNKNOWN, useModule } from "./support.ts";

const { write } = useModule();

describe("eval", () => {
  const TEXT = `
    a: #Box & {name: "a"}
    g: {for z in a.zones {(z): #Box & {name: z}}}
    later: #Box & {name: "later"}
    url: "https://\\(a.token)@\\(g.east.id)"
    pin: pravo.#Output & {value: 1234, sensitive: true}
    next: pin.value + 1`;
  const records = new Map([
    [parseAddress("a"), marked({ zones: ["east"], token: "t0ken" }, "token")],
    [parseAddress("g.east"), marked({ id: "7" })],
  ]);
  const run = (expression: string, options: object = {}) =>
    evalRoot(write(TEXT), {
      tags: new Map(),
      injectVariables: false,
      env: {},
      expressions: [expression],
      json: false,
      showSensitive: false,
      records: async () => records,
      ...options,
    });

  test("fills in records, also those of nodes that other records declare", async () => {
    expect(await run("g.east.id")).toBe('"7"\n');
    expect(await run("later.name")).toBe('"later"\n');
  });

  test("masks what is sensitive unless asked", async () => {
    expect([await run("url"), await run("pin.value")]).toEqual(["(sensitive)\n", "(sensitive)\n"]);
    expect(await run("next")).toBe("(sensitive)\n");
    expect(await run("pin")).toMatch(/value: +\(sensitive\)/);
    expect(JSON.parse(await run("pin", { json: true })).value).toEqual({ $sensitive: true });
    expect(JSON.parse(await run("a", { json: true }))).toEqual({
      token: { $sensitive: true },
      zones: ["east"],
    });
    expect(await run("url", { showSensitive: true })).toBe('"https://t0ken@7"\n');
  });

  test.each([
    ["a.colour", "undefined field: colour"],
    ["later.colour", "undefined field: colour"],
    ["g.west", "undefined field: west"],
    ['{x: "\\(g.west.id)"}', "undefined field: west"],
    ["[for each in pin.values {each}]", "undefined field: values"],
    ["pin.description", "optional field: description"],
  ])("%s selects what is not there, which is an error", async (expression, message) => {
    expect(await failure(() => run(expression))).toMatch(new RegExp(`^exit 6: .*${message}`, "s"));
  });

  test("what is not recorded is not concrete", async () => {
    expect(await failure(() => run("later.id", { concrete: true }))).toMatch(
      /^exit 1: .*later\.id: incomplete/s,
    );
    expect(await failure(() => run("later.id", { json: true }))).toMatch(/^exit 6/);
  });
});

test("a query reads its scope, and keeps what it derives from a secret masked", async () => {
  const scope = marked({ resources: { a: { id: "1", key: "k3y" } }, edges: [] }, "resources.a.key");
  const query = (text: string, json = false) => queryState(scope, text, { json, showSensitive: false });
  expect(await query("[for name, r in resources {strings.ToUpper(name) + r.id}]")).toBe('["A1"]\n');
  expect(JSON.parse(await query('"\\(resources.a.key)!"', true))).toEqual({ $sensitive: true });
  expect(await failure(() => query("resources.b"))).toMatch(/^exit 1: .*undefined field: b/s);
});

describe("a policy", () => {
  const compile = async (text: string, file = "rules/p.cue") => {
    const root = write("", { [file]: text });
    return compilePolicy(await readPolicy(file, root), root);
  };
  const RULES = `import "strings"
    summary: add: <=len(changes)
    changes: [...{action: string, after: _, if action == "create" {after: name: strings.HasPrefix("www")}}]`;
  const plan = (name: unknown, ...sensitive: string[]) =>
    marked(
      { summary: { add: 1 }, changes: [{ addr: "web", action: "create", after: { name } }] },
      ...sensitive,
    );

  test("passes a plan that unifies with it, and an unknown until it is known", async () => {
    const policy = await compile(RULES);
    policy.judge(plan("www1"));
    policy.judge(plan(UNKNOWN));
    const message = await failure(() => policy.judge(plan("ftp")));
    expect(message).toContain(`exit 5: the plan violates the policy rules/p.cue (sha256:${policy.digest}):`);
    expect(message).toMatch(/changes\.0\.after\.name: invalid value "ftp".*changes\.0 is web/s);
  });

  test("keeps a secret out of its verdict", async () => {
    const policy = await compile(RULES);
    expect(await failure(() => policy.judge(plan("abc", "changes[0].after.name")))).not.toContain("abc");
  });

  test("fails where it stays open, as a misspelt rule does", async () => {
    const policy = await compile("summary: ad: <5");
    expect(await failure(() => policy.judge(plan("www")))).toContain("summary.ad: incomplete value");
  });

  test.each([
    ["summary: {", "rules/p.cue", "does not compile"],
    ["summary: nope", "rules/p.cue", 'reference "nope" not found'],
    ['import "pravo.dev/pravo"\nx: pravo.#Env', "rules/p.cue", "only the standard library"],
    ["", "p.cue", "lies in the root"],
  ])("is refused: %s %s", async (text, file, message) => {
    const said = await failure(() => compile(text, file));
    expect(said).toMatch(/^exit 5/);
    expect(said).toContain(message);
  });
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { discoverRequirements } from "../../src/spec/discover.ts";
import { loadRoot } from "../../src/spec/root.ts";
import { failure, plain, SCHEMAS, useModule } from "./support.ts";

const { load, specify, refusal, write, module } = useModule();

test("a tool file is no part of a root, and a test file is refused", async () => {
  const text = 'package estate\nload: #Box & {name: "l"}';
  expect((await specify("", { files: { "load_tool.cue": text } })).addresses()).toEqual([]);
  expect(await refusal("", { files: { "load_test.cue": text } })).toContain("named *_test.cue");
});

describe("$settings", () => {
  const settings = async (...args: Parameters<typeof load>) => (await load(...args)).settings();

  test("defaults to a directory in the root", async () => {
    const root = await load("");
    const state = { backend: "local", path: join(root.directory, "pravo.state") };
    expect(await root.settings()).toEqual({ state, stateInputs: [], refresh: 0, full: false });
  });

  test("may read tags and variables, and needs nothing else to evaluate", async () => {
    const text = `
      tier: string @tag(tier)
      home: pravo.#Env & {name: "STATES"}
      unrelated: pravo.#Env & {name: "UNSET"}
      broken: #Box & {name: 1}
      $settings: pravo.#Settings & {state: path: "\\(home.value)/\\(tier)", refresh: "2h", full: true}`;
    expect(await settings(text, { tags: { tier: "lab" }, env: { STATES: "/srv" } })).toEqual({
      state: { backend: "local", path: "/srv/lab" },
      stateInputs: ["env:STATES", "tag:tier"],
      refresh: 7_200_000,
      full: true,
    });
    expect(await failure(() => settings(text, { tags: { tier: "lab" } }))).toContain(
      "exit 1: home: the environment variable STATES",
    );
  });

  test("a bucket implies S3, and an endpoint path style", async () => {
    const text = `k: pravo.#SecretEnv & {name: "K"}
      $settings: state: pravo.#S3State & {bucket: "b", endpoint: "http://localhost:1", access_key: "a", secret_key: k.value}`;
    const { state } = await settings(text, { env: { K: "k" } });
    expect(state).toMatchObject({ backend: "s3", bucket: "b", prefix: "", pathStyle: true, secretKey: "k" });
  });

  test.each([
    ["$settings: colour: 1", 'unknown key "colour"'],
    ["$settings: 1", "must be a struct"],
    ['$settings: refresh: "1w"', "not a refresh age"],
    ['$settings: full: "yes"', "must be true or false"],
    ['$settings: state: {bucket: "b", path: "p"}', "has a path, but is in S3"],
    ['$settings: state: region: "r"', "is for a state in S3"],
    ['$settings: state: backend: "gcs"', 'backend is "gcs"'],
    ['t: string @tag(t), $settings: state: path: "x/\\(t)"', "$settings.state.path"],
    ['a: #Box & {name: "a"}, $settings: state: path: a.name', "must be concrete, but reads a"],
  ])("refuses %s", async (text, message) => {
    const said = await failure(() => settings(text));
    expect(said).toMatch(/^exit 6/);
    expect(said).toContain(message);
  });
});

describe("environments", () => {
  const rows = (table: string) => `
    $environments: pravo.#Environments & {${table}}
    $environment: _
    $settings: state: path: "states/\\($environment.$name)"
    a: #Box & {name: $environment.$name, size: $environment.cpus}
    if $environment.cpus > 4 {spare: #Box & {name: "spare"}}\n`;
  const TWO = rows("lab: {cpus: 1, $default: true}, live: {cpus: 8}");

  test("the default row is supplied, or the one asked for, and is named", async () => {
    const [lab, live] = [await specify(TWO), await specify(TWO, { tags: { env: "live" } })];
    expect([lab.value("a"), live.value("a")]).toMatchObject([
      { name: "lab", size: 1 },
      { name: "live", size: 8 },
    ]);
    expect([lab.addresses(), live.addresses()]).toEqual([["a"], ["a", "spare"]]);
    expect(await (await load(TWO)).environment()).toBe("lab");
    const root = await load(TWO, { tags: { env: "live" } });
    expect(await root.environments()).toEqual(["lab", "live"]);
    expect((await root.settings()).state).toMatchObject({ path: join(root.directory, "states/live") });
  });

  test("rows may be closed", async () => {
    const { value } = await specify(
      `#Row: {cpus: *2 | int}, $environments: [string]: #Row\n${rows("lab: {}")}`,
      { tags: { env: "lab" } },
    );
    expect(value("a")).toMatchObject({ name: "lab", size: 2 });
  });

  test.each([
    [rows(""), {}, "has no rows"],
    [rows("a: {cpus: 1}, b: {cpus: 1}"), {}, "no environment is selected; the root declares a, b"],
    [rows("a: {cpus: 1, $default: true}, b: {cpus: 1, $default: true}"), {}, "more than one default: a, b"],
    [rows('"../x": {cpus: 1}'), {}, "cannot name an environment"],
    [TWO, { env: "prod" }, 'unknown environment "prod"'],
    [`${TWO} e: string @tag(env)`, {}, "cannot have a @tag(env) field"],
    [TWO.replace(/\$settings.*/, ""), {}, "the environments lab and live share the state"],
    ["", { env: "lab" }, '"env"'],
  ])("refusal %#", async (text, tags, message) => {
    const said = await failure(async () => (await load(text, { tags })).settings());
    expect(said).toMatch(/^exit 6/);
    expect(said).toContain(message);
  });

  test("validate checks every row, unless one is asked for", async () => {
    const text = `${TWO} a: size: <4`;
    expect(await refusal(text)).toMatch(/a\.size.*in the environment live/s);
    expect((await (await load(text, { tags: { env: "lab" } })).validate(SCHEMAS)).resources).toBe(1);
    expect(await refusal(rows("a: {cpus: 1, disk: 2}, b: {cpus: 1}"))).toContain(
      "the environment b has no concrete disk, which a has",
    );
  });
});

describe("requirements", () => {
  test.each([
    '$cloud: $version: "~> 1.0", $cloud: $path: "bin"',
    'v: "1.0", $cloud: {$version: "~> \\(v)", $path: "bin"}',
    '#P: cloud.#Provider & {$version: "~> 1.0", $path: "bin"}, $second: #P, if false {$cloud: $version: "2"}',
    '_p: cloud.#Provider & {$version: "~> 1.0", $path: "bin"}, a: _p.#Resource.box',
  ])("%s", async (text) => {
    const root = await load(text);
    expect(await root.requirements()).toMatchObject([
      { localName: "cloud", constraints: "~> 1.0", path: join(root.directory, "bin") },
    ]);
  });

  test("unequal constraints on one source are refused", async () => {
    const root = await load('$cloud: $version: "1", $b: cloud.#Provider & {$version: "2"}');
    expect(await failure(() => root.requirements())).toMatch(
      /^exit 6: provider acme\/cloud has conflicting version constraints/,
    );
  });

  test("are found before anything is generated, also through the user's packages", async () => {
    const directory = write("", {
      "more.cue": `package estate
        import (
          dns "pravo.dev/providers/Acme/dns"
          "example.com/estate/shared"
        )
        $dns: dns.#Provider & {$version: ">= 2"}
        x: shared.#X`,
      "../shared/x.cue":
        'package shared\nimport "pravo.dev/providers/example.org/other/dns"\n#X: dns.#Provider\n',
    });
    expect(await discoverRequirements(directory)).toMatchObject([
      { localName: "acme_dns", constraints: ">= 2", importPaths: ["pravo.dev/providers/Acme/dns"] },
      { localName: "cloud" },
      { localName: "other_dns", source: "example.org/other/dns" },
    ]);
    const options = { tags: new Map(), injectVariables: false, env: {} };
    expect(await failure(() => loadRoot(directory, options))).toMatch(
      /^exit 6: loading .*Hint: Run "pravo init"\.$/s,
    );
  });
});

test("recorded sources are evaluated in place of the working files and variables", async () => {
  const text = `e: pravo.#Env & {name: "E"}, u: pravo.#Env & {name: "U", default: "d"}, a: #Box & {name: e.value, note: u.value}`;
  const then = await specify(text, { env: { E: "then" } });
  then.addresses();
  const directory = write("broken: {");
  const options = { tags: new Map(), injectVariables: false, env: { E: "now", U: "now" } };
  const root = await loadRoot(directory, {
    ...options,
    recorded: { ...then.specification.sources(), env: new Map([["E", "then"]]) },
  });
  const specification = await root.specify(SCHEMAS);
  const [node] = specification.survey().nodes;
  expect(plain(specification.configuration(node!).value)).toMatchObject({ name: "then", note: "d" });
  expect(await failure(() => loadRoot(directory, options))).toContain(`exit 6: loading ${module}`);
});

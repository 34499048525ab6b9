// Edits and interleavings in which an apply could destroy or lose the wrong thing. They run through the library,
// which spares each of their many steps the start of a process.
import { expect, onTestFinished, test } from "vitest";
import { Root } from "../../src/index.ts";
import { Estate } from "../support/estate.ts";
import { providerEnv, providerTest } from "../support/providers.ts";
import { Cloud, cloudOf, withTestProvider } from "../support/test-provider.ts";

const READ_MAIN = '$local.#Data.local_file & {filename: "main.cue"}';
const LOCAL = 'package estate\nimport "pravo.dev/providers/hashicorp/local"\n$local: local.#Provider';
const usingTest = (body) => withTestProvider(body).replace("package main", "package estate");
const object = (name, fields = "") => `${name}: $test.#Resource.test_object & {name: "${name}", ${fields}}`;

class Site extends Estate {
  /** One run, which reads the files and the state anew. */
  async use(work) {
    const root = new Root({ directory: this.dir, env: this.env });
    try {
      return await work(root);
    } finally {
      await root.close();
    }
  }

  converge(options = {}) {
    return this.use((root) => root.apply({ approve: () => true, ...options }));
  }

  async recorded() {
    const { records } = await this.use(async (root) => (await root.history()).current());
    return Array.from(records.keys(), String).sort();
  }
}

async function siteOf(body, files = {}) {
  const site = new Site(files, providerEnv);
  onTestFinished(() => site.dispose());
  site.declare(body);
  await site.use((root) => root.init());
  return site;
}

providerTest("an import takes the place of a data source, and never of another type's object", async () => {
  const site = await siteOf(`a: ${READ_MAIN}\nb: pravo.#Value`, {
    "local.cue": LOCAL,
    "random.cue": 'package estate\nimport "pravo.dev/providers/hashicorp/random"\n$random: random.#Provider',
  });
  await site.converge();
  const imported = `$random.#Resource.random_integer & {min: 1, max: 9, $import: "5,1,9"}`;
  site.declare(`a: ${imported}\nb: ${imported}`);
  await expect(site.converge()).rejects.toThrow(
    "cannot import a random_integer to b: it records a pravo_value",
  );
  site.change(`b: ${imported}`, "");
  await site.converge();
  expect(site.record("a")).toMatchObject({ mode: "managed", attributes: { result: 5 } });
});

providerTest(
  "a refresh makes the moves that it shows, and leaves alone what waits for an apply",
  async () => {
    const site = await siteOf(`old: ${READ_MAIN}`, { "local.cue": LOCAL });
    await site.converge();
    site.declare(`new: ${READ_MAIN} & {$from: "old"}
name: pravo.#Value
later: $local.#Data.local_file & {filename: name.id}`);
    await site.converge({ goal: "refresh" });
    expect(await site.recorded()).toEqual(["new"]);
  },
);

test("an object is destroyed in its own account after another struct has taken its provider's key", async () => {
  const site = await siteOf("", { "test.cue": usingTest(`$test: directory: "east"\n${object("old")}`) });
  await site.converge();
  const other = usingTest(`$test: directory: "west"\n${object("new")}`);
  site.write({ "test.cue": other.replaceAll("$test", () => "$west") });
  await site.converge({ targets: ["new"] });
  await site.converge();
  const names = (account) => new Cloud(site.path(account)).objects().map(({ name }) => name);
  expect([names("east"), names("west")]).toEqual([[], ["new"]]);
});

test("a struct that differs from another only in a secret is not taken for it", async () => {
  const site = await siteOf("", { "test.cue": usingTest(`$test: token: "east"\n${object("old")}`) });
  await site.converge();
  const other = usingTest(`$test: token: "west"\n${object("new")}`);
  site.write({ "test.cue": other.replaceAll("$test", () => "$west") });
  await expect(site.converge()).rejects.toThrow("secret and never recorded: token");
  await site.converge({ targets: ["new"] });
  await expect(site.converge()).rejects.toThrow("secret and never recorded: token");
  site.edit("test.cue", "\nnew:", `\n$test: test.#Provider & {token: "east"}\nnew:`);
  await site.converge();
  expect(await site.recorded()).toEqual(["new"]);
});

test("a $from in a collection that is still deferred keeps its record, and no other", async () => {
  const site = await siteOf("old: [pravo.#Value]\nlone: pravo.#Value\nunwanted: pravo.#Value");
  await site.converge();
  const ids = [site.record("old%005B0%005D"), site.record("lone")].map(({ attributes }) => attributes.id);
  site.declare(`seed: pravo.#Value
#Member: pravo.#Value & {$from: ["lone"]}
pool: {for i, id in [seed.id] if id != "" {a: pravo.#Value & {$from: "old[\\(i)]"}, b: #Member}}`);
  expect(await site.actions()).toEqual({ seed: "create", unwanted: "delete" });
  await site.converge();
  expect(["pool.a", "pool.b"].map((address) => site.record(address).attributes.id)).toEqual(ids);
});

test("a record without a hash says why, whatever has been done to it since", async () => {
  const site = await siteOf("", { "test.cue": usingTest(object("web", 'value: "a"')) });
  const why = async (address) => (await site.json(`why ${address}`))[0].reasons[0];
  await site.converge();
  const { id } = site.record("web").attributes;
  cloudOf(site).edit(id, { value: "b" });
  await site.converge({ goal: "refresh" });
  expect(await why("web")).toBe("its drift was accepted, and it has not been applied since");
  await site.ok("state rollback --to web@r1 --auto-approve");
  cloudOf(site).edit(id, { value: "a" });
  await site.use((root) => root.plan({}));
  expect(await why("web")).toBe("it was restored, and has not been applied since");
});

providerTest("a destroy that fails keeps its record, and the data sources that order it", async () => {
  const top = object("top", "value: link.id");
  const site = await siteOf(`base: pravo.#Value\nlink: ${READ_MAIN} & {$depends_on: [base]}`, {
    "local.cue": LOCAL,
    "test.cue": usingTest(top),
  });
  await site.converge();
  cloudOf(site).misbehave("top", "delete-fails");
  await expect(site.converge({ goal: "destroy" })).rejects.toThrow("in use");
  expect(await site.recorded()).toEqual(["base", "link", "top"]);

  site.edit("test.cue", top, `top: ${READ_MAIN}`);
  await expect(site.converge()).rejects.toThrow("in use");
  expect(site.record("top").type).toBe("test_object");
});

test("a saved plan is stale, before any destroy, once a secret variable differs", async () => {
  const site = await siteOf(`key: pravo.#Env & {name: "KEY", sensitive: true}
a: pravo.#Value & {triggers_replace: key.value}`);
  const applySaved = () => site.use((root) => root.applySaved("saved", { approve: () => true }));
  site.env.KEY = "first";
  await site.converge();
  site.env.KEY = "second";
  await site.use((root) => root.plan({ out: "saved" }));
  site.env.KEY = "third";
  await expect(applySaved()).rejects.toThrow(/is stale[^]*\(a gets another value from variable KEY\)/);
  expect(site.record("a").revision).toBe(1);
  site.env.KEY = "second";
  expect(await applySaved()).toMatchObject({ added: 1, destroyed: 1 });
});

test("a protection recorded while a replacement waits for approval stops it", async () => {
  const site = await siteOf("a: pravo.#Value");
  await site.converge();
  const approve = async () => {
    site.declare("a: pravo.#Value & {$lifecycle: prevent_destroy: true}");
    await site.converge();
    return true;
  };
  await expect(site.converge({ replace: ["a"], approve })).rejects.toThrow(
    "a changed in state (it is now protected by prevent_destroy)",
  );
});

test.for([
  ["a destroy", { goal: "destroy" }],
  ["a replacement", { replace: ["a"] }],
] as const)("a reader recorded while %s waits for approval stops it", async ([, options]) => {
  const site = await siteOf("a: pravo.#Value");
  await site.converge();
  const approve = async () => {
    site.declare("a: pravo.#Value\nb: pravo.#Value & {input: a.id}");
    await site.converge();
    return true;
  };
  await expect(site.converge({ approve, ...options })).rejects.toThrow(
    "b now reads a, which the plan destroys",
  );
  expect(site.record("a").revision).toBe(1);
  await site.converge(options);
});

test.each(["[sum.hex]", "[sum]", "[found.value]", "[for each in [found] {each}]"])(
  "the trigger %s could never fire, and is refused by validate too",
  async (triggers) => {
    const main = usingTest(`sum: pravo.#Digest & {files: ["main.cue"]}
found: $test.#Data.test_object & {id: "x"}
a: pravo.#Value & {$lifecycle: replace_triggered_by: ${triggers}}`);
    const site = await siteOf("", { "more.cue": main });
    await expect(site.use((root) => root.validate())).rejects.toMatchObject({
      exitCode: 6,
      message: expect.stringMatching(/names (sum|found), which is not a resource[^]*more\.cue:\d+/),
    });
  },
);

test("a digest may choose the triggers, but is none, even by way of a list", async () => {
  const site = await siteOf(`sum: pravo.#Digest & {files: ["main.cue"]}
source: pravo.#Value & {input: 1}
a: pravo.#Value & {$lifecycle: replace_triggered_by: [if sum.hex != "" {source}]}`);
  await site.converge();
  site.change("1", "2");
  expect(await site.converge()).toMatchObject({ added: 1, changed: 1, destroyed: 1 });
  site.change('[if sum.hex != "" {source}]}', "[_all]}\n_all: [source, sum]");
  await expect(site.converge()).rejects.toThrow("names sum, which is not a resource");
});

test("a part of a secret is marked also where a refresh finds it", async () => {
  const main = usingTest(`word: pravo.#Env & {name: "WORD", sensitive: true}
${object("a", 'value: "admin:\\(word.value)"')}`);
  const site = await siteOf("", { "more.cue": main });
  site.env.WORD = "horse";
  await site.converge();
  const [cloud, { id }] = [cloudOf(site), site.record("a").attributes];
  cloud.put(id, JSON.stringify({ ...cloud.objects()[0], password_sha256: "of horse" }));
  const plan = await site.ok("plan --refresh");
  expect(plan).toMatch(/password_sha256: +\(sensitive\)/);
  expect(plan).not.toContain("horse");
});

test("a target, and a refresh mode, reach into a collection that another resource decides", async () => {
  const site = await siteOf(`keys: pravo.#Value & {input: ["a", "b"]}
all: {for key in keys.output {(key): pravo.#Value}}`);
  await site.converge({ targets: ["all.a"] });
  expect(await site.recorded()).toEqual(["all.a", "keys"]);
  await expect(site.converge({ targets: ["all.c"] })).rejects.toThrow("--target all.c matches no node");

  site.change('"b"', '"c"');
  const read = [];
  const approve = ({ changes }) => {
    read.push(changes.filter(({ refreshed }) => refreshed).map(({ address }) => address));
    return true;
  };
  await site.converge({ refresh: "all", approve });
  expect(read).toEqual([["keys"], ["all.a"]]);
});

test("a destroy and an import follow a move that is still to be made", async () => {
  const site = await siteOf("old: pravo.#Value");
  await site.converge();
  site.declare('new: pravo.#Value & {$from: "old", $lifecycle: prevent_destroy: true}');
  await expect(site.converge({ goal: "destroy", targets: ["new"] })).rejects.toThrow("old is protected");
  await expect(site.use((root) => root.import("new", "1"))).rejects.toThrow(
    "new is already in state, as old",
  );
});

test("one signal ends a state rollback's wait for a claim", async () => {
  const site = await siteOf("a: pravo.#Value & {input: 1}");
  await site.converge();
  site.change("1", "2");
  await site.converge();
  site.change("2", "3");
  // An apply holds its claims while it rechecks a change.
  const recheck = async () => {
    const waiter = site.start("state rollback --to head~2 --auto-approve --lock-timeout 1h");
    await waiter.waitFor("is locked by");
    waiter.signal("SIGINT");
    expect((await waiter.finish()).code).toBe(4);
  };
  expect(await site.converge({ recheck })).toMatchObject({ changed: 1 });
});

// A value that was applied in clear, and marked as sensitive afterwards.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { at, eventsOf, transact } from "../state/facts.ts";
import { scratchState } from "../state/support.ts";
import { scratch } from "../support/cli.ts";
import { estate, type Estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";
import { serve } from "../viewer/support.ts";
import { filesHolding } from "./disk.ts";
import { Driver } from "./driver.ts";
import { witness } from "./witness.ts";

const SECRET = "plum-Tree-4471x";

const mark = (root: Estate) => root.change('name: "TOKEN"', 'name: "TOKEN", sensitive: true');

async function printing(root: Estate, text: string, commands: readonly string[]) {
  const outputs = await Promise.all(commands.map((command) => root.ok(command)));
  return commands.filter((_, index) => outputs[index].includes(text));
}

test("it is masked at every earlier point, under its former address, and can be purged", async () => {
  const root = await estate(
    `
token: pravo.#Env & {name: "TOKEN"}
old: pravo.#Value & {input: {url: "db://\\(token.value)", region: "eu-north"}}
dropped: pravo.#Value & {input: "key=\\(token.value)"}
url: pravo.#Output & {value: token.value}
// It was ${SECRET} in March.`,
    {},
    { TOKEN: SECRET },
  );
  const [, first] = /\[txn (\S+)\]/.exec(await root.apply())!;
  const { ask } = await serve(root);
  const page = async () => {
    await ask("timeline");
    return JSON.stringify([await ask("states"), await ask("summary", { at: first })]);
  };
  const readers = [
    "state log --patch",
    "state events",
    "state machine",
    `show ${first}`,
    `output --at ${first}`,
    `state blame dropped --at ${first}`,
    `state query resources --at ${first}`,
    `state diff @0 ${first} --json`,
    `state diff @0 ${first} --spec`,
  ];
  expect(await page()).toContain(SECRET);

  root.declare(`
token: pravo.#Env & {name: "TOKEN"}
new: pravo.#Value & {$from: "old", input: {url: "db://\\(token.value)", region: "eu-north"}}`);
  mark(root);
  const marking = await root.apply();
  expect(marking).not.toContain(SECRET);
  expect(marking).toContain("pravo state purge --before head");
  expect(await printing(root, SECRET, readers)).toEqual([]);
  expect(await page()).not.toContain(SECRET);
  expect(await root.ok(`state show old --at ${first}`)).toMatch(/region: "eu-north"\n\s+url: +\(sensitive\)/);
  expect(await root.ok(`state show dropped --at ${first} --show-sensitive`)).toContain(`key=${SECRET}`);

  await root.ok("destroy --auto-approve");
  expect(await printing(root, SECRET, readers.slice(0, 3))).toEqual([]);
  await root.ok("state purge --before head");
  expect(filesHolding([SECRET], root.dir)).toEqual([]);
  await root.ok("state verify");
});

providerTest("the plan that marks it does not print it from a resource that it destroys", async () => {
  const declared = (name: string) => `
token: pravo.#Env & {name: "TOKEN"}
${name}: $local.#Resource.local_file & {filename: "${name}", content: token.value}`;
  const root = await estate(declared("old"), {}, { TOKEN: SECRET });
  await root.apply();
  root.declare(declared("new"));
  mark(root);
  const { run, leaks } = witness(root);
  expect(await run("apply --auto-approve")).toContain("pravo state purge --before head");
  await run("state log --patch");
  expect(leaks([SECRET])).toEqual([]);
});

test("nor does it print it as drift", async () => {
  const root = scratch(
    {
      "main.cue": withTestProvider(`
token: pravo.#Env & {name: "TOKEN"}
db: $test.#Resource.test_object & {name: "db", value: token.value}`),
    },
    { TOKEN: SECRET },
  );
  await root.ok("init");
  await root.ok("apply --auto-approve");
  cloudOf(root).edit(String(cloudOf(root).objects()[0].id), { value: "edited" });
  root.edit("main.cue", 'name: "TOKEN"', 'name: "TOKEN", sensitive: true');
  const { run, leaks } = witness(root);
  expect(await run("plan --refresh --json")).toContain('"drift"');
  await run("drift", 2);
  await run("apply --refresh --auto-approve");
  await run("state events");
  expect(leaks([SECRET])).toEqual([]);
});

test("a purge reaches the inputs that a sealed state kept", async () => {
  const { root, driver } = await driven(`
token: pravo.#Env & {name: "TOKEN"}
enabled: pravo.#Value & {input: len(token.value) > 0}`);
  root.env.PRAVO_STATE_KEY = "passphrase";
  for (const TOKEN of ["former", "present"]) await driver.apply({}, { env: { TOKEN } });
  const kept = () =>
    driver.ask(async (store) => {
      const points = (await store.transactions({ kinds: ["apply"] })).map(({ last }) => last);
      const applies = [await store.appliedSources(points[0]), await store.appliedSources(points[1])];
      return applies.map((apply) => apply?.sources.kept?.get("env:TOKEN"));
    });
  expect(await kept()).toEqual(["present", "former"]);
  await root.ok("state purge enabled --before head");
  expect(await kept()).toEqual(["present", undefined]);
});

/** A root that is driven in this process, with a way to ask what history prints. */
async function driven(body: string) {
  const root = await estate(body);
  const driver = new Driver(root);
  const history = () =>
    driver.ask(async (store) => JSON.stringify([await eventsOf(store), await store.machine()]));
  return { root, driver, history };
}

test("a short number from a tag is found by its place and its name, also once it has changed", async () => {
  const { root, driver, history } = await driven(`
_pin: int @tag(pin, type=int)
old: pravo.#Value & {input: pin: _pin}`);
  await driver.apply({}, { tags: { pin: "731" } });
  await root.ok("state mv old new");
  const shown = /"pin":"?731|pin=731/;
  expect(await history()).toMatch(shown);
  root.declare(`
_pin: int @tag(pin, type=int)
pin: pravo.#Output & {value: _pin, sensitive: true}
secret: pravo.#Env & {name: "PIN", sensitive: true}
new: pravo.#Value & {input: pin: secret.value}`);
  await driver.apply({}, { tags: { pin: "731" }, env: { PIN: "952" } });
  expect(await history()).not.toMatch(shown);
});

test("a targeted apply masks it in the records that it left out, and a rollback keeps the marks", async () => {
  const { root, driver, history } = await driven(`
token: pravo.#Env & {name: "TOKEN"}
a: pravo.#Value & {input: token.value}
b: pravo.#Value & {input: token.value}`);
  const given = { env: { TOKEN: SECRET } };
  await driver.apply({}, given);
  await root.ok("state tag open");
  mark(root);
  await driver.apply({ targets: ["a"] }, given);
  expect(await root.ok("state show b")).not.toContain(SECRET);
  expect(await history()).not.toContain(SECRET);

  await driver.apply({}, given);
  await root.ok("state rollback --to open --auto-approve");
  expect(root.record("b").sensitive_paths).toEqual([["input"], ["output"]]);
  await root.ok("state purge a --before head");
  expect(await root.ok("state machine --show-sensitive")).not.toContain(SECRET);
  expect(await root.ok("state events --to open --show-sensitive")).not.toContain(`"TOKEN":"${SECRET}"`);
});

test("a text that the present shows in clear stays readable in the past", async () => {
  const { root, driver } = await driven(`
server: pravo.#Value & {input: "db.example-1"}
host: pravo.#Output & {value: "db.example", sensitive: true}`);
  await driver.apply();
  root.change("db.example-1", "db.example-2");
  await driver.apply();
  expect(await root.ok("state diff head~1")).toContain('"db.example-1" -> "db.example-2"');
  const { code, stderr } = await root.run("state purge --before head");
  expect([code, stderr]).toEqual([1, expect.stringContaining("None of it was recorded in clear")]);
});

test("it is masked in a state of format 1", async () => {
  const { path, open } = scratchState();
  cpSync(join(import.meta.dirname, "../../snapshots/format-1/plain"), path, { recursive: true });
  const store = await open();
  expect(JSON.stringify(await eventsOf(store))).toContain("naïve");
  const { address, object, ...binding } = (await store.current()).records.get(at("app.web"))!;
  const sensitive = [...object.sensitive, ["text"]];
  await transact(store, "apply", () => [
    { type: "BindingUpdated", address, binding, object: { ...object, sensitive } },
  ]);
  expect(JSON.stringify(await eventsOf(store))).not.toContain("naïve");
  const then = await store.stateAt(await store.resolve("app.web@r1"));
  expect(then.records.get(at("web"))!.object.sensitive).toEqual(sensitive);
});

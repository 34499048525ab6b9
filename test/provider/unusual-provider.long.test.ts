// What the protocol allows a provider, and few providers do.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Estate } from "../support/estate.ts";
import { bundleProvider } from "../support/test-provider.ts";

const path = bundleProvider("unusual", join(import.meta.dirname, "../support/provider/unusual.ts"));

const PROVIDER = `package estate
import "pravo.dev/providers/pravo/unusual"
$p: unusual.#Provider & {$path: ${JSON.stringify(path)}}
`;

async function rootOf(body: string, env = {}) {
  const root = new Estate({ "providers.cue": PROVIDER }, env);
  onTestFinished(() => root.dispose());
  root.declare(body);
  await root.ok("init");
  return root;
}

const names = (blocks) => blocks.map(({ name }) => name).sort();

test("a provider may add to a set of blocks and drop from it, but not add to a set attribute", async () => {
  const root = await rootOf(`
    bare: $p.#Resource.unusual_firewall & {name: "a"}
    one: $p.#Resource.unusual_firewall & {name: "b", rule: [{name: "ssh"}]}
    fewer: $p.#Resource.unusual_firewall & {name: "c", rule: [{name: "dropped"}, {name: "default"}]}`);
  await root.apply();
  const rules = ["bare", "one", "fewer"].map((address) => names(root.record(address).attributes.rule));
  expect(rules).toEqual([["default"], ["default", "ssh"], ["default"]]);
  expect(await root.actions("--full")).toEqual({});

  root.declare('acl: $p.#Resource.unusual_acl & {rule: [{name: "ssh"}]}');
  expect((await root.run("plan")).stderr).toContain("acl.rule has 1 in the configuration, yet 2 in the plan");
});

test.each(["refused", "crash"])(
  "a provider whose identity schemas end in %s is used without them",
  async (how) => {
    const root = await rootOf('wall: $p.#Resource.unusual_firewall & {name: "a"}', { IDENTITIES: how });
    await root.apply();
    expect(root.record("wall").attributes.name).toBe("a");
    expect(await root.actions("--full --refresh")).toEqual({});
  },
);

test("computed blocks are the provider's until some are configured", async () => {
  const root = await rootOf(`
    vm: $p.#Resource.unusual_machine & {name: "vm"}
    none: $p.#Resource.unusual_machine & {name: "none", disk: []}
    image: $p.#Data.unusual_image & {name: vm.disk[0].name}
    seen: pravo.#Value & {triggers_replace: none.disk[0].name, input: [vm.disk[0].name, image.disk[0].name]}`);
  expect(await root.ok("plan")).toMatch(/disk.*known after apply/);
  await root.apply();
  expect(root.record("seen").attributes.output).toEqual(["boot", "boot"]);
  expect(names(root.record("none").attributes.disk)).toEqual(["boot"]);
  expect(await root.actions("--full --refresh")).toEqual({ image: "read" });

  root.change('name: "vm"', 'name: "vm", disk: [{name: "data"}]');
  await root.apply();
  expect(root.record("seen").attributes.output).toEqual(["data", "boot"]);
});

test("what a provider drew at random for a plan is what it applies, also from a saved plan", async () => {
  const root = await rootOf('ticket: $p.#Resource.unusual_ticket & {name: "a"}');
  const applied = await root.apply();
  const first = root.record("ticket").attributes.token;
  expect(applied).toContain(first);

  root.change('"a"', '"b"');
  const planned = await root.ok("plan --out saved");
  await root.ok("apply saved");
  const second = root.record("ticket").attributes.token;
  expect(second).not.toBe(first);
  expect(planned).toContain(second);
});

test("a provider gets every variable, whatever its name, but the state's key", async () => {
  const env = { "MY-VAR": "dash", "app.region": "dot", "1ST": "digit", IFS: "x", OPTIND: "7" };
  const asked = JSON.stringify([...Object.keys(env), "PRAVO_STATE_NEW_KEY"]);
  const root = await rootOf(
    `variable: [for n in ${asked} {$p.#Data.unusual_variable & {name: n}}]
    seen: pravo.#Value & {input: [for v in variable {v.value}]}`,
    { ...env, PRAVO_STATE_NEW_KEY: "secret" },
  );
  await root.apply();
  expect(root.record("seen").attributes.output).toEqual([...Object.values(env), null]);
});

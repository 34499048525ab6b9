import { describe, expect, test } from "vitest";
import { parseTfstate } from "../../src/engine/tfstate/parse.ts";
import { TofuNames } from "../../src/model/tofu.ts";
import { parseAddress } from "../../src/model/address.ts";
import { scratch } from "../support/cli.ts";
import { providerEnv, providerTest } from "../support/providers.ts";
import { tfstate, valueResource } from "./support.ts";

describe("a state file", () => {
  test.each([
    ["not json, with a secret", "is not a state file: it is not JSON"],
    ["[]", "is not a state file: it is not an object"],
    ['{"version": 3}', "has format 3, and pravo reads format 4"],
    ['{"encrypted_data": "x"}', "is encrypted"],
    ['{"version": 3, "backend": {}}', "names a backend and holds no state"],
    [tfstate([{ mode: "managed", type: 1 }]), "resources[0].type is not a string"],
    [tfstate([valueResource("a", [{ index_key: -1 }])]), "instances[0].index_key is not a whole number"],
    [tfstate([valueResource("a", [{ attributes_flat: {} }])]), "in place of attributes_flat"],
    [tfstate([valueResource("a", [{}], { provider: "aws" })]), "is not the address of a provider"],
    [tfstate([valueResource("a", [{}], { module: "db" })]), "module is not the address of a module"],
    [tfstate([valueResource("a", [{ skip_destroy: "true" }])]), "skip_destroy is not true or false"],
    [tfstate([valueResource("a", [{ status: "planned" }])]), 'status is not "tainted"'],
    [tfstate([], { a: { value: 1, type: "int" } }), "outputs.a.type is not a type"],
  ])("is refused: $1", (text, message) => {
    expect(() => parseTfstate(Buffer.from(text), "f")).toThrow(message);
  });

  test("gives the names and keys of modules and provider configurations", () => {
    const fields = {
      module: String.raw`module.a["x.\"y\"]$${"$"}{z}\U0001F600"].module.b[3]`,
      provider: 'module.a.provider["example.com/x/y"].west["eu"]',
    };
    const [instance] = parseTfstate(
      Buffer.from(tfstate([valueResource("n", [{ index_key: "k" }], fields)])),
      "f",
    ).instances;
    expect(instance).toMatchObject({
      resource: "module.a.module.b.terraform_data.n",
      nameParts: ["a", 'x."y"]${z}😀', "b", 3, "n", "k"],
      provider: { source: "example.com/x/y", qualifiers: ["a", "west", "eu"] },
    });
  });
});

test("every address gets a name of its own that HCL takes", () => {
  const names = new TofuNames();
  const nameOf = (text: string) =>
    names.resource({ address: parseAddress(text), mode: "managed", type: "t" }).address;
  expect(["a.b", "a_b", '"a b"', "a.b", '"1st"[0]', "t.x", "t"].map(nameOf)).toEqual([
    "t.a_b",
    "t.a_b_2",
    "t.a_b_3",
    "t.a_b",
    "t._1st_0",
    "t.x",
    "t.t",
  ]);
});

describe("import-tfstate", () => {
  test("keeps taint, deposed objects, private data, sensitivity and edges, there and back", async () => {
    const input = { value: { key: "hidden" }, type: ["map", "string"] };
    const kept = {
      attributes: { id: "new", input, output: null, triggers_replace: null },
      status: "tainted",
      private: "AAEC/w==",
      dependencies: ["terraform_data.orphan"],
      create_before_destroy: true,
      sensitive_attributes: [
        [
          { type: "get_attr", value: "input" },
          { type: "index", value: { value: "key", type: "string" } },
        ],
      ],
    };
    const deposed = (key: string) => ({ deposed: key, attributes: { id: key } });
    const resources = [
      valueResource("a", [kept, deposed("00000001"), deposed("00000002")]),
      valueResource("orphan", [deposed("00000003")]),
      valueResource("other", [{}], { mode: "data", type: "terraform_remote_state" }),
    ];
    const outputs = { ports: { value: [1], type: ["set", "number"], sensitive: true } };
    const root = scratch({ "in.tfstate": tfstate(resources, outputs), "out.tfstate": "older" });
    const { stderr } = await root.run("state import-tfstate in.tfstate --generate main.cue");
    expect(stderr).toContain("data.terraform_remote_state.other is left out");
    await root.ok("init");
    await root.ok("state export-tfstate out.tfstate");
    expect(JSON.parse(root.read("out.tfstate"))).toMatchObject({ resources: resources.slice(0, 2), outputs });
    expect(root.read("out.tfstate.backup")).toBe("older");
    root.write({ "out.tfstate": "newer" });
    expect(await root.ok("state export-tfstate out.tfstate")).toContain("kept as out.tfstate.backup.1.");
    expect([root.read("out.tfstate.backup"), root.read("out.tfstate.backup.1")]).toEqual(["older", "newer"]);

    const env = { SECRET_TERRAFORM_DATA_A_INPUT_KEY: "hidden", SECRET_PORTS: "[1]" };
    const plan = await root.json("plan", { env });
    expect(plan.summary).toMatchObject({ add: 1, destroy: 4 });
    expect(plan.output_changes).toBeUndefined();
  });

  test("replaces a state only with --force, and the history keeps the old one", async () => {
    const root = scratch({
      "1.tfstate": tfstate([valueResource("a", [{}, { deposed: "00000001" }]), valueResource("b")], {
        o: { value: 1, type: "number" },
      }),
      "2.tfstate": tfstate([valueResource("b", [{ attributes: { id: "second" } }])]),
    });
    const { txn } = await root.json("state import-tfstate 1.tfstate --generate main.cue");
    await root.ok("init");
    const first = await root.ok("state export-tfstate");
    expect(await root.run("state import-tfstate 2.tfstate --generate more.cue")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("the state is not empty"),
    });
    expect(root.exists("more.cue")).toBe(false);

    await root.ok("state import-tfstate 2.tfstate --force");
    const { resources, outputs } = JSON.parse(await root.ok("state export-tfstate"));
    expect(resources).toMatchObject([{ name: "b", instances: [{ attributes: { id: "second" } }] }]);
    expect(outputs).toEqual({});
    expect(await root.ok(`state export-tfstate --at ${txn}`)).toBe(first);

    const applied = /\[txn (.*)\]/.exec(await root.ok("apply --auto-approve"))![1];
    const shown = JSON.parse(await root.ok(`show ${applied} --format tofu`));
    expect(shown.resource_changes).toMatchObject([
      { address: "terraform_data.a", change: { actions: ["create"], after_unknown: { id: true } } },
      { address: "terraform_data.b", change: { actions: ["no-op"], after: { id: "second" } } },
    ]);
  });

  test.each([
    ["state import-tfstate clash.tfstate", "terraform_data.a[0] and terraform_data.A_0 would both be"],
    ["state import-tfstate fine.tfstate --generate taken.cue", "taken.cue exists"],
    ["state import-tfstate fine.tfstate --generate sub/new.cue", "would not be part of the specification"],
    ["state import-tfstate absent.tfstate", "cannot read absent.tfstate"],
    ["state export-tfstate", "there is no state to export"],
  ])("refuses and creates no state: %s", async (command, message) => {
    const root = scratch({
      "taken.cue": "package main\n",
      "clash.tfstate": tfstate([valueResource("a", [{ index_key: 0 }]), valueResource("A_0")]),
      "fine.tfstate": tfstate([valueResource("a")]),
    });
    expect(await root.run(command)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(root.exists("pravo.state")).toBe(false);
    expect(root.read("taken.cue")).toBe("package main\n");
  });

  const randomString = (source: string, schemaVersion: number) =>
    tfstate([
      {
        mode: "managed",
        type: "random_string",
        name: "s",
        provider: `provider["${source}"]`,
        instances: [
          {
            schema_version: schemaVersion,
            attributes: {
              id: "abcd",
              result: "abcd",
              length: 4,
              keepers: null,
              override_special: null,
              lower: true,
              upper: false,
              number: false,
              special: false,
              min_lower: 0,
              min_upper: 0,
              min_numeric: 0,
              min_special: 0,
            },
          },
        ],
      },
    ]);

  providerTest("binds to the root's own struct under any spelling, and upgrades an old schema", async () => {
    const providers = 'package shop\nimport "pravo.dev/providers/hashicorp/random"\ndice: random.#Provider\n';
    const root = scratch(
      { "providers.cue": providers, "old.tfstate": randomString("registry.terraform.io/someone/random", 1) },
      providerEnv,
    );
    await root.ok("init");
    const { stderr } = await root.run("state import-tfstate old.tfstate --generate old.cue");
    expect(stderr).toContain("registry.terraform.io/someone/random are recorded as hashicorp/random's");
    expect(root.read("old.cue")).toMatch(
      /^package shop\n\n(\/\/.*\n)*random_string: s: dice\.#Resource[^]*numeric: +false/,
    );
    expect(await root.ok("plan --detailed-exitcode")).toContain("No changes.");
  });

  providerTest("takes the version that OpenTofu locked, and refuses a schema that is too new", async () => {
    const source = "registry.terraform.io/hashicorp/random";
    const root = scratch(
      {
        "tf/new.tfstate": randomString(source, 99),
        "tf/.terraform.lock.hcl": `provider "${source}" {\n  version = "0.0.7"\n}\n`,
      },
      providerEnv,
    );
    expect((await root.run("state import-tfstate tf/new.tfstate")).stderr).toContain("0.0.7");
    root.write({ "tf/.terraform.lock.hcl": null });
    expect((await root.run("state import-tfstate tf/new.tfstate")).stderr).toContain(
      "cannot import random_string.s: it has schema version 99",
    );
    expect(root.exists("pravo.state")).toBe(false);
  });
});

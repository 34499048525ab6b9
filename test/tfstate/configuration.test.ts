// What large providers on the legacy SDK do to a generated configuration. The suite with servers has real ones.
import { expect, test } from "vitest";
import {
  inferConfiguration,
  narrowedToId,
  satisfyProvider,
} from "../../src/engine/tfstate/generate/configuration.ts";
import { Omissions } from "../../src/engine/tfstate/generate/omissions.ts";
import type { ImportedObject } from "../../src/engine/tfstate/convert.ts";
import type { Block } from "../../src/model/schema.ts";
import { attribute, block, marked, plain, UNKNOWN } from "../spec/support.ts";

const filled = attribute("string", "optional computed");
const list = (inner: Block) => ({ nesting: "list", block: inner, minItems: 0, maxItems: 0 });
const part = block({ id: attribute("string") });

const machine = block(
  {
    id: filled,
    arn: attribute("string", "computed"),
    name: filled,
    name_prefix: filled,
    subnet: filled,
    zone: filled,
    public: attribute("bool"),
    weight: attribute("number"),
    tags: attribute(["map", "string"]),
    tags_all: attribute(["map", "string"], "optional computed"),
    routes: attribute(["set", ["object", { to: "string", via: "string" }]], "optional computed"),
    key_wo: attribute("string", "optional write_only"),
    key_wo_version: attribute("number"),
  },
  { interface: list(part), versioning: list({ ...part, deprecated: true }) },
);

const { value: object } = marked({
  id: "i-1",
  arn: "arn:i-1",
  name: "web-1",
  name_prefix: "web-",
  subnet: "s-1",
  zone: "a",
  public: false,
  weight: 0,
  tags: {},
  tags_all: { team: "core" },
  routes: [{ to: "0.0.0.0/0", via: "" }],
  key_wo_version: 1,
  interface: [{ id: "n-1" }],
  versioning: [{ id: "v" }],
});

const written = (configuration) =>
  Object.fromEntries(Object.entries(plain(configuration)).filter(([, value]) => value !== null));

test("as little is left out as the provider demands", async () => {
  const validate = async (configuration) => {
    const given = written(configuration);
    const has = (name: string) => name in given && String(given[name]) !== "";
    const pairs = [
      ["name", "name_prefix"],
      ["interface", "subnet"],
      ["interface", "zone"],
    ];
    const complaints = [
      ...pairs.filter((pair) => pair.every(has)).map(([a, b]) => `"${a}": conflicts with ${b}`),
      ...(given.weight === 0 ? ["expected weight to be at least 1"] : []),
    ];
    return complaints.map((summary) => ({ severity: "error" as const, summary }));
  };
  const inferred = inferConfiguration(machine, "managed", object);
  const { configuration, omitted, errors } = await satisfyProvider(machine, "managed", inferred, validate);
  expect(errors).toEqual([]);
  expect([...omitted.keys()]).toEqual(["versioning", "interface"]);
  expect(written(configuration)).toEqual({
    name: "web-1",
    subnet: "s-1",
    zone: "a",
    public: false,
    routes: [{ to: "0.0.0.0/0", via: null }],
    key_wo: UNKNOWN,
    key_wo_version: 1,
    interface: [],
    versioning: [],
  });
});

test("an objection that no omission mends is reported", async () => {
  const errors = [{ severity: "error" as const, summary: "name is reserved" }];
  const inferred = inferConfiguration(machine, "managed", object);
  expect(await satisfyProvider(machine, "managed", inferred, async () => errors)).toEqual({
    ...inferred,
    errors,
  });
});

test("a data source that takes an id is asked by that, and by what overrides a provider setting", () => {
  const source = block({ id: filled, zone: filled, state: filled, owner: attribute("string") });
  const { value } = marked({ id: "i-1", zone: "a", state: "running", owner: "me" });
  expect(written(narrowedToId(source, block({ zone: filled }), value))).toEqual({
    id: "i-1",
    zone: "a",
    owner: "me",
  });
});

test("what an association attaches is left out, and an equal text that was configured stays", () => {
  const imported = (address: string, schema: Block, values: object, dependencies: string[] = []) =>
    ({
      address,
      binding: { mode: "managed", type: address, dependencies },
      object: { attributes: marked(values).value },
      schema: { block: schema },
      struct: { schema: { configuration: block({ region: filled }) } },
    }) as unknown as ImportedObject;
  const server = imported(
    "server",
    block(
      { id: filled, region: filled, boot: filled },
      {
        disks: list(block({ disk: attribute("string", "computed") })),
        env: list(block({ text: attribute("string") })),
      },
    ),
    { id: "i-1", region: "d-1", boot: "d-1", disks: [{ disk: "d-1" }], env: [{ text: "d-1" }] },
  );
  const ends = block({ server: attribute("string"), disk: attribute("string") });
  const omissions = new Omissions([
    server,
    imported("disk", block({ id: filled }), { id: "d-1" }),
    imported("attachment", ends, { server: "i-1", disk: "d-1" }, ["server", "disk"]),
  ]);
  expect([...omissions.of(server, server.object.attributes).keys()]).toEqual(["boot", "disks"]);
});

// Roots on a made-up provider whose schema has every shape, evaluated in this process.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { parseAddress } from "../../src/model/address.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { formatJson, parseJson } from "../../src/model/json.ts";
import { formatPath, parsePath } from "../../src/model/path.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { typeOfNested, type Block, type Nesting, type ProviderSchema } from "../../src/model/schema.ts";
import { typeFromJson } from "../../src/model/type.ts";
import { mapMembers, unknown, type ObjectValue, type Value } from "../../src/model/value.ts";
import { ensureModule, writePravoPackage, writeProviderPackage } from "../../src/spec/generate/packages.ts";
import { loadRoot, type RootOptions } from "../../src/spec/root.ts";

export function attribute(type: unknown, flags = "optional", description = "") {
  const has = (flag: string) => flags.split(" ").includes(flag);
  return {
    type: typeFromJson(type),
    required: has("required"),
    optional: has("optional"),
    computed: has("computed"),
    sensitive: has("sensitive"),
    writeOnly: has("write_only"),
    deprecated: has("deprecated"),
    description,
  };
}

export function block(attributes: object, blocks: object = {}, description = ""): Block {
  const maps = { attributes: new Map(Object.entries(attributes)), blocks: new Map(Object.entries(blocks)) };
  return { ...maps, description, deprecated: false };
}

const nested = (nesting: Nesting, inner: Block, minItems = 0, maxItems = 0) => ({
  nesting,
  block: inner,
  minItems,
  maxItems,
});

function nestedAttribute(nesting: Nesting, inner: Block, flags: string) {
  return {
    ...attribute("dynamic", flags),
    type: typeOfNested({ nesting, block: inner }),
    nested: { nesting, block: inner },
  };
}

function catalog<Entry>(entries: Record<string, Entry>) {
  return { names: () => Object.keys(entries).sort(), get: (name: string) => entries[name] };
}

export function schemaOf(
  resources: Record<string, Block>,
  rest: Partial<ProviderSchema> = {},
): ProviderSchema {
  return {
    protocol: 6,
    configuration: block({}),
    resources: versioned(resources),
    dataSources: catalog({}),
    ephemerals: catalog({}),
    functions: catalog({}),
    plansDestroy: false,
    ...rest,
  };
}

function versioned(blocks: Record<string, Block>) {
  return catalog(
    Object.fromEntries(Object.entries(blocks).map(([name, each]) => [name, { version: 0, block: each }])),
  );
}

const id = attribute("string", "computed");
const rule = block({
  port: attribute("number", "required"),
  key: attribute("string", "optional sensitive"),
  id,
});
const parameter = (name: string, type: unknown) => ({
  name,
  type: typeFromJson(type),
  allowNull: false,
  description: "",
});

export const SOURCE = parseProviderSource("acme/cloud");

export const SCHEMA = schemaOf(
  {
    box: block({
      id,
      name: attribute("string", "required", "What it is called."),
      note: attribute("string"),
      size: attribute("number", "optional computed"),
      zones: attribute(["list", "string"], "optional computed"),
      labels: attribute(["map", "string"]),
      token: attribute("string", "computed sensitive"),
      password: attribute("string", "optional sensitive"),
      password_wo: attribute("string", "optional write_only"),
    }),
    wall: block(
      {
        id,
        ports: attribute(["list", "number"], "required"),
        groups: attribute(["set", "string"]),
        owner: attribute(["object", { first: "string", last: "string" }]),
        pair: attribute(["tuple", ["string", "number"]]),
        extra: attribute("dynamic"),
        routes: nestedAttribute("map", rule, "optional computed"),
      },
      {
        rule: nested("set", rule),
        step: nested("list", rule, 0, 2),
        limits: nested("single", block({ cpu: attribute("number") })),
        defaults: nested("group", block({ ttl: attribute("number") })),
      },
    ),
    door: block({}, { hinge: nested("list", rule, 1) }),
  },
  {
    configuration: block({ region: attribute("string"), token: attribute("string", "optional sensitive") }),
    dataSources: versioned({ box: block({ id, name: attribute("string", "required") }) }),
    ephemerals: versioned({
      lease: block({ seed: attribute("string"), value: attribute("string", "computed") }),
    }),
    functions: catalog({
      join: {
        parameters: [parameter("separator", "string")],
        variadic: parameter("parts", ["set", "string"]),
        result: typeFromJson("string"),
        description: "Joins sets.",
        deprecated: false,
      },
    }),
  },
);

export const SCHEMAS = new Map([[SOURCE, SCHEMA]]);

export const UNKNOWN = { $unknown: true };

export const plain = (value: Value) => JSON.parse(formatJson(value));

function withUnknowns(value: Value): Value {
  if (value instanceof Map && value.has("$unknown")) return unknown;
  return mapMembers(value, withUnknowns);
}

export function marked(value: object, ...sensitive: string[]) {
  return {
    value: withUnknowns(parseJson(JSON.stringify(value))) as ObjectValue,
    sensitive: sensitive.map((path) => parsePath(path)!),
  };
}

type Options = Partial<Omit<RootOptions, "tags">> & {
  tags?: Record<string, string>;
  files?: Record<string, string>;
};

/** A module with the generated packages. Each root in it gets `$cloud`, `#Box` and the imports that it uses. */
export function useModule() {
  const module = realpathSync(mkdtempSync(join(tmpdir(), "pravo-spec-")));
  let count = 0;
  beforeAll(async () => {
    await ensureModule(module);
    writeFileSync(
      join(module, "cue.mod/module.cue"),
      'module: "example.com/estate"\nlanguage: version: "v0.14.0"\n',
    );
    await writePravoPackage(module);
    await writeProviderPackage(module, { source: SOURCE, version: "1.0.0", schema: SCHEMA });
  });
  afterAll(() => rmSync(module, { recursive: true }));

  function write(text: string, files: Record<string, string> = {}) {
    const directory = join(module, `root${count++}`);
    const packages = {
      pravo: "pravo.dev/pravo",
      cloud: "pravo.dev/providers/acme/cloud",
      strings: "strings",
      list: "list",
      base64: "encoding/base64",
      yaml: "encoding/yaml",
    };
    const imports = Object.entries(packages).filter(([name]) =>
      new RegExp(`(?<![$\\w])${name}\\.[#A-Z]`).test(text),
    );
    const all = {
      "main.cue": `package estate\n${imports.map(([, path]) => `import "${path}", `).join("")}\n${text}\n`,
      "cloud.cue": `package estate\nimport "${packages.cloud}"\n$cloud: cloud.#Provider\n#Box: $cloud.#Resource.box\n`,
      ...files,
    };
    for (const [name, content] of Object.entries(all)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), content);
    }
    return directory;
  }

  function load(text: string, { tags = {}, files, ...options }: Options = {}) {
    return loadRoot(write(text, files), {
      tags: new Map(Object.entries(tags)),
      injectVariables: false,
      env: {},
      ...options,
    });
  }

  async function specify(text: string, options?: Options) {
    const specification = await (await load(text, options)).specify(SCHEMAS);
    const node = (address: string) => specification.node(parseAddress(address))!;
    const configuration = (address: string) => specification.configuration(node(address));
    return {
      specification,
      node,
      configuration,
      addresses: () => specification.survey().nodes.map(({ address }) => address),
      value: (address: string) => plain(configuration(address).value),
      edges: (address: string) => configuration(address).edges,
      sensitive: (address: string) => configuration(address).sensitive.map(formatPath),
      output: (name: string) => specification.output(parseAddress(name)),
      supply: (address: string, value: object, ...sensitive: string[]) =>
        specification.supply(node(address), marked(value, ...sensitive)),
    };
  }

  /** What `validate` says of a root with a mistake. */
  const refusal = (text: string, options?: Options) =>
    failure(async () => (await load(text, options)).validate(SCHEMAS));

  return { module, write, load, specify, refusal };
}

/** The exit code, message and hint of the PravoError that a step throws, as one text. */
export async function failure(step: () => unknown): Promise<string> {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof PravoError)) throw error;
    return `exit ${error.exitCode}: ${error.message}${error.hint ? `\nHint: ${error.hint}` : ""}`;
  }
  throw new Error("It did not fail.");
}

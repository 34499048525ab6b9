import { parseProviderSource, type ProviderSource } from "./provider-source.ts";
import type { Attribute, Catalog, ProviderSchema, Schema } from "./schema.ts";
import { dynamicType, stringType, type Type } from "./type.ts";

/** The provider of `pravo.#Value`, which runs inside pravo. */
export const BUILTIN_SOURCE: ProviderSource = parseProviderSource("pravo.dev/builtin/pravo");
export const BUILTIN_KEY = "pravo";
/** Apart from pravo's own version, so that upgrading pravo does not plan every value again. */
export const BUILTIN_VERSION = "1.0.0";
export const VALUE_TYPE = "pravo_value";

function attribute(type: Type, role: "optional" | "computed", description: string): Attribute {
  const flags = { required: false, sensitive: false, writeOnly: false, deprecated: false };
  return { type, optional: role === "optional", computed: role === "computed", ...flags, description };
}

function catalog<Entry>(entries: ReadonlyMap<string, Entry> = new Map()): Catalog<Entry> {
  return { names: () => [...entries.keys()], get: (name) => entries.get(name) };
}

const emptyBlock = { attributes: new Map(), blocks: new Map(), description: "", deprecated: false };

export const valueSchema: Schema = {
  version: 0,
  block: {
    ...emptyBlock,
    description: "A managed resource that holds a value and needs no provider.",
    attributes: new Map([
      ["id", attribute(stringType, "computed", "Changes when the resource is replaced.")],
      ["input", attribute(dynamicType, "optional", "The value to hold.")],
      ["output", attribute(dynamicType, "computed", "The input, once it is applied.")],
      ["triggers_replace", attribute(dynamicType, "optional", "A change to it replaces the resource.")],
    ]),
  },
};

export const builtinSchema: ProviderSchema = {
  protocol: 6,
  configuration: emptyBlock,
  resources: catalog(new Map([[VALUE_TYPE, valueSchema]])),
  dataSources: catalog(),
  ephemerals: catalog(),
  functions: catalog(),
  plansDestroy: false,
};

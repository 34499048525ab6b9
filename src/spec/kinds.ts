import type { Mode, ProviderMode } from "../model/node.ts";
import type { Block, Catalog, ProviderSchema } from "../model/schema.ts";

/** The field that makes a struct more than data. */
export const KIND_FIELD = "$kind";

interface Member {
  readonly mode: ProviderMode;
  /** The definition of `#Provider` that holds its types. */
  readonly member: string;
  readonly kind: string;
  readonly noun: string;
}

/** In the order in which a bare type name is looked up. */
export const MEMBERS: Readonly<Record<ProviderMode, Member>> = {
  managed: { mode: "managed", member: "#Resource", kind: "resource", noun: "resource type" },
  data: { mode: "data", member: "#Data", kind: "data", noun: "data source" },
  ephemeral: { mode: "ephemeral", member: "#Ephemeral", kind: "ephemeral", noun: "ephemeral resource" },
  call: { mode: "call", member: "#Function", kind: "call", noun: "function" },
};

/** The `$kind`s that declare a node. */
export const MODES: ReadonlyMap<string, Mode> = new Map<string, Mode>([
  ...Object.values(MEMBERS).map(({ kind, mode }) => [kind, mode] as const),
  ["digest", "digest"],
  ["remote_outputs", "remote_outputs"],
]);

/** Whether pravo supplies the value of a struct with this `$kind`. */
export function isSlotKind(kind: string): boolean {
  return MODES.has(kind) || kind === "env" || kind === "secret_env";
}

export function isProviderMode(mode: Mode): mode is ProviderMode {
  return Object.hasOwn(MEMBERS, mode);
}

const CATALOGS = {
  managed: "resources",
  data: "dataSources",
  ephemeral: "ephemerals",
  call: "functions",
} as const;

export function catalogOf(schema: ProviderSchema, mode: ProviderMode): Catalog<unknown> {
  return schema[CATALOGS[mode]];
}

export function blockOf(
  schema: ProviderSchema,
  mode: Exclude<ProviderMode, "call">,
  type: string,
): Block | undefined {
  return schema[CATALOGS[mode]].get(type)?.block;
}

// A state in OpenTofu's format 4.
import { readFile, realpath, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { unusedPath } from "../../log/files.ts";
import { isWithin, type Address } from "../../model/address.ts";
import { BUILTIN_SOURCE, builtinSchema } from "../../model/builtin.ts";
import { PravoError, unlessRefused } from "../../model/diagnostic.ts";
import { formatJson, type Document } from "../../model/json.ts";
import { remembered } from "../../model/memo.ts";
import type { Edge } from "../../model/node.ts";
import { valueAt, type MarkedValue, type Path } from "../../model/path.ts";
import { DEFAULT_REGISTRY, partsOf, type ProviderSource } from "../../model/provider-source.ts";
import { typeOfBlock, type Block, type ProviderSchema } from "../../model/schema.ts";
import {
  TERRAFORM_REGISTRY,
  TOFU_VERSION,
  tofuAlias,
  tofuDeposedKey,
  TofuNames,
  tofuSource,
} from "../../model/tofu.ts";
import { dynamicType, memberType, type Type } from "../../model/type.ts";
import { isObject, type Value } from "../../model/value.ts";
import { packBlocks } from "../../provider/codec/blocks.ts";
import { storeDynamic, toStored, toStoredUntyped } from "../../provider/codec/stored.ts";
import { inferType } from "../../provider/codec/types.ts";
import { explainingSystemErrors, replaceFile, statOf } from "../../provider/install/files.ts";
import { locateProviders } from "../../provider/install/locate.ts";
import { PURGED, type Binding, type StoredObject } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { attributesAlong, isComputedOnly } from "../lifecycle/nested.ts";
import { requirementsOf } from "../operations/init.ts";
import { pluginFor } from "../operations/plugins.ts";
import type { Workspace } from "../workspace.ts";

export interface TfstateExportOptions {
  /** A point in history. The default is the present. */
  readonly at?: string;
  /** Where to write it. What that file held is kept beside it. */
  readonly file?: string;
}

export interface TfstateExport {
  /** Holds secrets in clear, as the format does. */
  readonly text: string;
  /** What OpenTofu calls each record. */
  readonly addresses: ReadonlyMap<Address, string>;
  /** Where the former content of the file is kept. */
  readonly backup?: string | undefined;
}

interface Held {
  readonly address: Address;
  readonly binding: Binding;
  readonly object: StoredObject;
  readonly deposed?: string;
}

export async function exportTfstate(
  workspace: Workspace,
  { at, file }: TfstateExportOptions,
): Promise<TfstateExport> {
  const store = await workspace.state("read");
  const state = await (at === undefined ? store.current() : store.stateAt(await store.resolve(at)));
  const held = heldIn(state);
  checkWhole(state, held);
  for (const address of state.doubts.keys()) {
    workspace.options.onWarning?.(`${address} is in doubt, which OpenTofu's state cannot say`);
  }
  const schemas = await schemasFor(workspace, new Set(held.map(({ binding }) => binding.provider)));

  const names = new TofuNames();
  const resources = new Map<string, { fields: Record<string, Document>; instances: Document[] }>();
  const addresses = new Map(
    held.map(({ address, binding }) => [address, names.resource({ ...binding, address }).address]),
  );
  const groups = new Map<Edge, string[]>();
  const targetsOf = (edge: Edge): string | string[] =>
    addresses.get(edge) ??
    remembered(groups, edge, () =>
      [...addresses].flatMap(([each, name]) => (isWithin(each, edge) ? name : [])),
    );
  for (const each of held) {
    const { binding } = each;
    const { address, ...name } = names.resource({ ...binding, address: each.address });
    const catalog = schemas.get(binding.provider)?.[binding.mode === "data" ? "dataSources" : "resources"];
    const dependencies = new Set(binding.dependencies.flatMap(targetsOf));
    dependencies.delete(address);
    const fields = { ...name, provider: providerAddress(binding) };
    remembered(resources, address, () => ({ fields, instances: [] })).instances.push(
      instanceOf(each, catalog?.get(binding.type)?.block, [...dependencies].sort()),
    );
  }
  const document: Document = {
    version: 4,
    terraform_version: TOFU_VERSION,
    serial: state.seq,
    lineage: state.lineage,
    outputs: new Map<string, Value>(
      [...state.outputs].map(([name, output]) => [names.output(name), outputOf(output)]),
    ),
    resources: [...resources.values()].map(({ fields, instances }) => ({ ...fields, instances })),
  };
  const text = `${formatJson(document, "  ")}\n`;
  if (file === undefined) return { text, addresses };
  const suffix = await explainingSystemErrors(`write ${file}`, () =>
    save(resolve(workspace.root, file), text),
  );
  return { text, addresses, backup: suffix && file + suffix };
}

/** Resolves to the suffix of the backup, if one was needed. */
async function save(path: string, text: string): Promise<string | undefined> {
  const existing = statOf(path);
  // A pipe or a device is written to, never replaced.
  if (existing && !existing.isFile()) {
    await writeFile(path, text);
    return undefined;
  }
  const put = (target: string, content: string | Buffer): Promise<void> =>
    replaceFile(target, (draft) => writeFile(draft, content, { mode: 0o600 }));
  const old = existing && (await readFile(path));
  const backup = old?.length && old.toString() !== text ? unusedPath(`${path}.backup`) : undefined;
  if (old && backup) await put(backup, old);
  await put(existing ? await realpath(path) : path, text);
  return backup?.slice(path.length);
}

/** By address, each current object before those that it deposed. One that a read found gone is left out. */
function heldIn({ records, deposed }: State): Held[] {
  return [...new Set([...records.keys(), ...deposed.keys()])].sort().flatMap((address) => {
    const record = records.get(address);
    return [
      ...(record && !record.gone ? [{ address, binding: record, object: record.object }] : []),
      ...(deposed.get(address) ?? []).map(({ key, ...rest }) => ({ address, deposed: key, ...rest })),
    ];
  });
}

function checkWhole(state: State, held: readonly Held[]): void {
  if (state.lineage === undefined) {
    throw new PravoError("failure", "there is no state to export", { hint: 'Run "pravo apply" first.' });
  }
  const erased =
    held.find(({ object }) => object.purged)?.address ??
    [...state.outputs].find(([, { value }]) => value === PURGED)?.[0];
  if (erased === undefined) return;
  throw new PravoError("failure", `the values of ${erased} at that point have been purged`, {
    hint: "Export a later point.",
  });
}

/** The way out must stay open when a root no longer loads, so a provider that cannot be had is done without. */
async function schemasFor(
  workspace: Workspace,
  sources: ReadonlySet<ProviderSource>,
): Promise<Map<ProviderSource, ProviderSchema | undefined>> {
  const requirements = await unlessRefused(requirementsOf(workspace));
  const schemaOf = async (source: ProviderSource): Promise<ProviderSchema | undefined> => {
    if (source === BUILTIN_SOURCE) return builtinSchema;
    const wanted = requirements?.find((each) => each.source === source) ?? { source };
    const [installed] = await locateProviders([wanted], workspace);
    return installed && pluginFor(workspace, installed).schema();
  };
  return new Map(
    await Promise.all(
      [...sources].map(async (source) => [source, await unlessRefused(schemaOf(source))] as const),
    ),
  );
}

/**
 * OpenTofu reads Terraform's registry as its own unless a configuration spells that host out, so this one
 * spelling suits either kind of configuration, and Terraform too.
 */
function providerAddress({ provider, providerKey }: Binding): string {
  const { host, namespace, type } = partsOf(provider);
  const source =
    host === DEFAULT_REGISTRY ? `${TERRAFORM_REGISTRY}/${namespace}/${type}` : tofuSource(provider);
  const alias = tofuAlias(provider, providerKey);
  return `provider["${source}"]${alias === undefined ? "" : `.${alias}`}`;
}

function instanceOf(
  { binding, object, deposed }: Held,
  block: Block | undefined,
  dependencies: readonly string[],
): Document {
  const { attributes, identity } = object;
  const isValue = block && binding.provider === BUILTIN_SOURCE;
  const type = block ? typeOfBlock(block) : dynamicType;
  return {
    status: binding.tainted && deposed === undefined ? "tainted" : undefined,
    deposed: deposed && tofuDeposedKey(deposed),
    schema_version: object.schemaVersion,
    // A provider's dynamic values carry their types; those of a #Value come straight from the specification.
    attributes: isValue
      ? toStored(block, attributes)
      : toStoredUntyped(block ? packBlocks(block, attributes) : attributes),
    sensitive_attributes: object.sensitive
      .filter((path) => !block || tofuWouldMark(block, path))
      .map((path) => stepsOf(type, attributes, path)),
    identity_schema_version: identity?.version,
    identity: identity?.value,
    private: object.private && Buffer.from(object.private).toString("base64"),
    dependencies: dependencies.length > 0 ? dependencies : undefined,
    create_before_destroy: binding.createBeforeDestroy || undefined,
    skip_destroy: binding.retained || undefined,
  };
}

/** pravo also hides what a provider derives from a secret. OpenTofu would plan an update to drop such a mark. */
function tofuWouldMark(block: Block, path: Path): boolean {
  const attributes = attributesAlong(block, path);
  if (attributes.some(({ sensitive }) => sensitive)) return true;
  return !attributes.some(
    (attribute) => isComputedOnly(attribute) || (attribute.computed && path[0] === "id"),
  );
}

function stepsOf(declared: Type, value: Value, [step, ...rest]: Path): Document[] {
  if (step === undefined) return [];
  const type = declared.kind === "dynamic" ? inferType(value) : declared;
  const head =
    type.kind === "object"
      ? { type: "get_attr", value: step }
      : { type: "index", value: { value: step, type: typeof step } };
  return [head, ...stepsOf(memberType(type, step) ?? dynamicType, valueAt(value, [step]) ?? null, rest)];
}

function outputOf({ value, sensitive }: MarkedValue): Value {
  const stored = storeDynamic(value);
  const fields = new Map<string, Value>(
    isObject(stored) ? stored : Object.entries({ value: null, type: "dynamic" }),
  );
  return sensitive.length > 0 ? fields.set("sensitive", true) : fields;
}

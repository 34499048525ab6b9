// Finds, for each provider configuration that a state file names, an installed provider and a struct.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { addressOf, pathOf, topLevel, type Address } from "../../model/address.ts";
import { BUILTIN_KEY, BUILTIN_SOURCE } from "../../model/builtin.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { remembered } from "../../model/memo.ts";
import {
  DEFAULT_REGISTRY,
  parseProviderSource,
  partsOf,
  shortSource,
  type ProviderRequirement,
  type ProviderSource,
} from "../../model/provider-source.ts";
import type { ProviderSchema } from "../../model/schema.ts";
import { TERRAFORM_REGISTRY, TOFU_BUILTIN_SOURCE } from "../../model/tofu.ts";
import { builtinPlugin } from "../../provider/builtin.ts";
import type { OriginOptions } from "../../provider/install/context.ts";
import { installProviders } from "../../provider/install/install.ts";
import { readLock } from "../../provider/install/lock-file.ts";
import type { Plugin } from "../../provider/plugin.ts";
import { localNameOf } from "../../spec/discover.ts";
import type { LoadedRoot } from "../../spec/root.ts";
import type { ProviderInstance } from "../../spec/specification.ts";
import { decodeText } from "../../system/text.ts";
import { certain } from "../errors.ts";
import { importedProviders, pluginFor, schemasOf } from "../operations/plugins.ts";
import type { Workspace } from "../workspace.ts";
import type { TfProvider } from "./parse.ts";

export interface ProviderStruct {
  readonly address: Address;
  readonly key: string;
  /** Whether the root has it already. */
  readonly isDeclared: boolean;
  readonly plugin: Plugin;
  readonly schema: ProviderSchema;
}

interface Request extends OriginOptions {
  /** The state file, absolute. */
  readonly file: string;
  /** Absent in a directory without a specification. */
  readonly loaded: LoadedRoot | undefined;
}

/** Installs and locks the providers that the root lacks. */
export async function findStructs(
  workspace: Workspace,
  named: readonly TfProvider[],
  { file, loaded, ...origin }: Request,
): Promise<(provider: TfProvider) => ProviderStruct> {
  const imported = loaded ? await importedProviders(workspace, loaded) : [];
  const declared =
    imported.length > 0 ? (await loaded?.specify(schemasOf(imported)))?.survey().providers : [];
  const plugins = new Map<ProviderSource, Plugin>(imported.map(({ source, plugin }) => [source, plugin]));

  const sources = new Map<string, ProviderSource>();
  for (const { source } of named) {
    if (source !== TOFU_BUILTIN_SOURCE) {
      remembered(sources, source, () => ownSource(workspace, parseSource(source), [...plugins.keys()]));
    }
  }
  const missing = new Map([...sources].filter(([, source]) => !plugins.has(source)));
  for (const plugin of await install(workspace, missing, file, origin)) plugins.set(plugin.source, plugin);

  const structs = new Map<string, ProviderStruct>();
  const builtin = { address: topLevel, key: BUILTIN_KEY, isDeclared: true, plugin: builtinPlugin };
  for (const [source, plugin] of plugins) {
    const configurations = named.filter((provider) => sources.get(provider.source) === source);
    const qualifiers = new Set(configurations.map(qualifierOf));
    const localName = localNameOf(source, [...plugins.keys()]);
    const own = declared?.filter((instance) => instance.source === source) ?? [];
    const addresses = new Map(
      [...qualifiers].map((each) => [each, structAddress(localName, each, own, qualifiers.size)]),
    );
    const isAlone = new Set([...addresses.values(), ...own.map(({ address }) => address)]).size === 1;
    for (const [qualifier, address] of addresses) {
      structs.set(`${source} ${qualifier}`, {
        address,
        key: isAlone ? localName : `${localName}.${address}`,
        isDeclared: own.some((instance) => instance.address === address),
        plugin,
        schema: await plugin.schema(),
      });
    }
  }
  structs.set(`${BUILTIN_SOURCE} `, { ...builtin, schema: await builtinPlugin.schema() });
  return (provider) => {
    const source = sources.get(provider.source);
    const key = source === undefined ? `${BUILTIN_SOURCE} ` : `${source} ${qualifierOf(provider)}`;
    return certain(structs.get(key), `the struct for ${provider.source}`);
  };
}

function parseSource(text: string): ProviderSource {
  try {
    return parseProviderSource(text);
  } catch (cause) {
    throw new PravoError("failure", `the state file names the provider ${JSON.stringify(text)}`, {
      hint: 'Give it a full source address with "tofu state replace-provider", and import that state.',
      cause,
    });
  }
}

function qualifierOf({ qualifiers }: TfProvider): string {
  return qualifiers.join("_");
}

/** The root's own provider of that type, else the same one in OpenTofu's registry. */
function ownSource(
  workspace: Workspace,
  written: ProviderSource,
  imported: readonly ProviderSource[],
): ProviderSource {
  const moved = written.replace(`${TERRAFORM_REGISTRY}/`, `${DEFAULT_REGISTRY}/`);
  const usual = partsOf(written).host === TERRAFORM_REGISTRY ? parseProviderSource(moved) : written;
  const same = [written, usual].find((source) => imported.includes(source));
  if (same) return same;
  // conda-forge files every provider under the namespace hashicorp.
  const [namesake, rival] = imported.filter((source) => partsOf(source).type === partsOf(written).type);
  if (!namesake || rival) return usual;
  if (partsOf(namesake).namespace !== partsOf(written).namespace) {
    workspace.options.onWarning?.(`the objects of ${written} are recorded as ${shortSource(namesake)}'s`);
  }
  return namesake;
}

/** `$NAME` or `$NAME_ALIAS`, unless the root has a struct that evidently stands for the configuration. */
function structAddress(
  localName: string,
  qualifier: string,
  declared: readonly ProviderInstance[],
  configurations: number,
): Address {
  const label = `$${qualifier === "" ? localName : `${localName}_${qualifier}`}`.replace(
    /[^\p{L}\p{Nd}$]/gu,
    "_",
  );
  const matches = ({ address }: ProviderInstance): boolean =>
    (declared.length === 1 && configurations === 1) ||
    [label, `$${qualifier}`].includes(String(pathOf(address).at(-1)));
  return declared.find(matches)?.address ?? addressOf([label]);
}

/** A state does not say which version wrote it, but OpenTofu's lock file beside it or in the root does. */
async function install(
  workspace: Workspace,
  sources: ReadonlyMap<string, ProviderSource>,
  file: string,
  origin: OriginOptions,
): Promise<Plugin[]> {
  if (sources.size === 0) return [];
  const { root, home, env } = workspace;
  const locked = await readLock(root);
  const versions = new Map([...(await tofuVersions(root)), ...(await tofuVersions(dirname(file)))]);
  const wanted = new Map<ProviderSource, ProviderRequirement>();
  for (const [written, source] of sources) {
    const constraints = locked.has(source) ? undefined : (versions.get(written) ?? versions.get(source));
    wanted.set(source, { source, constraints });
  }
  const installed = await installProviders([...wanted.values()], { root, home, env, ...origin });
  return installed.map((provider) => pluginFor(workspace, provider));
}

async function tofuVersions(directory: string): Promise<[source: string, version: string][]> {
  const text = await readFile(join(directory, ".terraform.lock.hcl")).then(decodeText, () => "");
  return [...text.matchAll(/^provider\s+"([^"]+)"\s*\{\s*version\s*=\s*"([^"]+)"/gm)].map(
    ([, source = "", version = ""]) => [source, version],
  );
}

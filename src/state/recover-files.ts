import type { Keys } from "../log/seal.ts";
import type { Address } from "../model/address.ts";
import { parseJson } from "../model/json.ts";
import { valueAt, type Path } from "../model/path.ts";
import type { ProviderSource } from "../model/provider-source.ts";
import { typeFromJson } from "../model/type.ts";
import { DynamicValue, elementsOf, isObject, mapMembers, SetValue, type Value } from "../model/value.ts";
import { digestsIn, restoredNode, type NodeState } from "./evolve-node.ts";
import { hasChecksum, RECOVERY_FILE, RESOURCES, type Annotation, type Recovery } from "./file-texts.ts";
import type { JsonFiles } from "./json-files.ts";
import type { Binding, Doubt, ResourceRecord, StoredObject } from "./record.ts";

// Reads the JSON projection back. Only a repair does, and only files that match their checksums.

interface BindingJson {
  readonly mode: Binding["mode"];
  readonly type: string;
  readonly provider: ProviderSource;
  readonly provider_key: string;
  readonly provider_version: string;
  readonly dependencies?: readonly Address[];
  readonly ignore_changes?: readonly string[];
  readonly create_before_destroy?: boolean;
  readonly protected?: boolean;
  readonly retained?: boolean;
  readonly time_bound?: boolean;
  readonly tainted?: boolean;
  readonly config_hash?: string;
  readonly provider_config?: string;
  readonly files?: Binding["files"];
}

interface ObjectJson {
  readonly schema_version: number;
  readonly sensitive_paths?: readonly Path[];
  readonly private?: string;
  readonly identity?: { readonly version: number };
  readonly types?: readonly Annotation[];
}

interface ResourceJson
  extends
    BindingJson,
    ObjectJson,
    Pick<ResourceRecord, "revision" | "generation" | "gone" | "unapplied" | "txn" | "seq"> {
  readonly addr: Address;
  readonly drifted_at?: string;
  readonly refreshed_at?: string;
  readonly applied_at: string;
  readonly updated_at: string;
  readonly in_doubt?: readonly Omit<Doubt, "address">[];
  readonly deposed?: readonly (BindingJson & ObjectJson & { readonly key: string })[];
}

export interface RecoveredFiles {
  /** The event that they stand at. */
  readonly seq: number;
  readonly nodes: ReadonlyMap<Address, NodeState>;
  /** Every resource file is there and whole, so a record that has none was gone by then. */
  readonly isComplete: boolean;
  readonly recovery: Recovery | undefined;
}

export function recoverFiles(files: JsonFiles, lineage: string, keys: Keys | undefined): RecoveredFiles {
  const nodes = new Map<Address, NodeState>();
  const marker = files.marker();
  if (marker && marker.lineage !== lineage) return { seq: 0, nodes, isComplete: false, recovery: undefined };
  let newest = 0;
  for (const path of files.list()) {
    const opened =
      path.startsWith(`${RESOURCES}/`) && path.endsWith(".json") ? open(files.read(path), keys) : undefined;
    if (!opened) continue;
    const json = opened.fields as ResourceJson;
    nodes.set(json.addr, nodeFrom(json, parseJson(opened.values)));
    newest = Math.max(newest, json.seq);
  }
  const isComplete = marker?.resources === nodes.size;
  const rest = open(files.read(RECOVERY_FILE), keys)?.fields as { recovery: string } | undefined;
  const recovery = rest && (JSON.parse(rest.recovery) as Recovery);
  for (const [address, node] of recovery?.nodes ?? []) nodes.set(address, restoredNode(...node));
  return { seq: marker?.seq ?? newest, nodes, isComplete, recovery };
}

/** A file's fields, and the text that holds its values, whose numbers `JSON.parse` would round. */
function open(
  text: string | undefined,
  keys: Keys | undefined,
): { fields: object; values: string } | undefined {
  if (text === undefined || !hasChecksum(text)) return undefined;
  const fields = JSON.parse(text) as { $sealed?: string };
  if (fields.$sealed === undefined) return { fields, values: text };
  const values = keys?.unsealText(fields.$sealed);
  return values === undefined
    ? undefined
    : { fields: { ...fields, ...(JSON.parse(values) as object) }, values };
}

function nodeFrom(json: ResourceJson, exact: Value): NodeState {
  const { addr: address, revision, generation, gone, unapplied, txn, seq } = json;
  const times = {
    driftedAt: json.drifted_at,
    refreshedAt: json.refreshed_at,
    appliedAt: json.applied_at,
    updatedAt: json.updated_at,
  };
  return {
    record: {
      address,
      ...bindingFrom(json),
      object: objectFrom(json, exact),
      revision,
      generation,
      gone,
      unapplied,
      ...times,
      txn,
      seq,
    },
    deposed: (json.deposed ?? []).map((each, index) => ({
      key: each.key,
      binding: bindingFrom(each),
      object: objectFrom(each, valueAt(exact, ["deposed", index]) ?? null),
    })),
    doubts: (json.in_doubt ?? []).map((doubt) => ({ address, ...doubt })),
  };
}

function bindingFrom(json: BindingJson): Binding {
  return {
    mode: json.mode,
    type: json.type,
    provider: json.provider,
    providerKey: json.provider_key,
    providerVersion: json.provider_version,
    dependencies: json.dependencies ?? [],
    ignoreChanges: json.ignore_changes ?? [],
    createBeforeDestroy: json.create_before_destroy ?? false,
    protected: json.protected ?? false,
    retained: json.retained,
    timeBound: json.time_bound ?? false,
    tainted: json.tainted ?? false,
    ...digestsIn({ configHash: json.config_hash, providerConfig: json.provider_config, files: json.files }),
  };
}

function objectFrom(json: ObjectJson, exact: Value): StoredObject {
  const typed = (json.types ?? []).reduce((value, [path, type]) => annotated(value, path, type), exact);
  const attributes = valueAt(typed, ["attributes"]);
  return {
    schemaVersion: json.schema_version,
    attributes: isObject(attributes) ? attributes : new Map(),
    sensitive: json.sensitive_paths ?? [],
    private: json.private === undefined ? undefined : Buffer.from(json.private, "base64"),
    identity: json.identity && {
      version: json.identity.version,
      value: valueAt(typed, ["identity", "value"]) ?? null,
    },
  };
}

function annotated(value: Value, [step, ...rest]: Path, type: unknown): Value {
  if (step !== undefined)
    return mapMembers(value, (member, key) => (key === step ? annotated(member, rest, type) : member));
  return type === "set" ? new SetValue(elementsOf(value) ?? []) : new DynamicValue(typeFromJson(type), value);
}

import type { Edge } from "../model/node.ts";
import type { Path } from "../model/path.ts";
import { canonicalText, equalValues, isKnown, type ObjectValue } from "../model/value.ts";
import type { Node, NodeConfiguration } from "../spec/specification.ts";
import type { Binding, StoredObject } from "../state/record.ts";
import { withoutPaths, writeOnlyPaths } from "./lifecycle/attributes.ts";
import type { ProviderSetup } from "./providers/setup.ts";
import { blockOf, instanceServing, providerOf, type Run } from "./run.ts";

/** Absent while any of the configuration is unknown. Write-only values leave no trace, not even in a hash. */
export function configHash(run: Run, node: Node, configuration: NodeConfiguration): string | undefined {
  if (!isKnown(configuration.value)) return undefined;
  return run.hash(canonicalText(hashedValue(run, node, configuration)));
}

/** A configuration without its write-only values. */
export function hashedValue(run: Run, node: Node, { value }: NodeConfiguration): ObjectValue {
  const writeOnly = writeOnlyPaths(blockOf(run, node), value);
  return writeOnly.length > 0 ? withoutPaths(value, writeOnly) : value;
}

/** The binding that the specification asks for. What only an applied object can tell is left false. */
export function declaredBinding(
  run: Run,
  node: Node,
  configuration: NodeConfiguration,
  context: {
    readonly setup: ProviderSetup;
    readonly dependencies: readonly Edge[];
    readonly protected: boolean;
    readonly retained?: boolean;
  },
): Binding {
  const instance = instanceServing(node);
  return {
    mode: node.mode === "data" ? "data" : "managed",
    type: node.type,
    provider: instance.source,
    providerKey: instance.key,
    providerVersion: providerOf(run, instance).version,
    providerConfig: context.setup.digest,
    configHash: configHash(run, node, configuration),
    dependencies: context.dependencies,
    ignoreChanges: configuration.lifecycle.ignoreChanges,
    createBeforeDestroy: configuration.lifecycle.createBeforeDestroy,
    protected: context.protected,
    retained: context.retained || undefined,
    files: undefined,
    timeBound: false,
    tainted: false,
  };
}

/** Only the binding's own fields, in one order, from a binding or a whole record. */
export function bindingOf(source: Binding): Binding {
  return {
    mode: source.mode,
    type: source.type,
    provider: source.provider,
    providerKey: source.providerKey,
    providerVersion: source.providerVersion,
    providerConfig: source.providerConfig,
    configHash: source.configHash,
    files: source.files,
    dependencies: source.dependencies,
    ignoreChanges: source.ignoreChanges,
    createBeforeDestroy: source.createBeforeDestroy,
    protected: source.protected,
    retained: source.retained || undefined,
    timeBound: source.timeBound,
    tainted: source.tainted,
  };
}

const BINDING_FIELDS = Object.keys(bindingOf({} as Binding)) as (keyof Binding)[];

export function sameBinding(a: Binding, b: Binding): boolean {
  return BINDING_FIELDS.every((field) => {
    const ours = a[field];
    const theirs = b[field];
    if (ours === theirs) return true;
    if (!Array.isArray(ours) || !Array.isArray(theirs))
      return JSON.stringify(ours) === JSON.stringify(theirs);
    return ours.length === theirs.length && ours.every((each, index) => each === theirs[index]);
  });
}

export function samePaths(a: readonly Path[], b: readonly Path[]): boolean {
  return a.length === b.length && (a.length === 0 || JSON.stringify(a) === JSON.stringify(b));
}

export function sameObject(a: StoredObject, b: StoredObject): boolean {
  const none = new Uint8Array();
  return (
    a.schemaVersion === b.schemaVersion &&
    samePaths(a.sensitive, b.sensitive) &&
    equalValues(a.attributes, b.attributes) &&
    Buffer.compare(a.private ?? none, b.private ?? none) === 0 &&
    a.identity?.version === b.identity?.version &&
    equalValues(a.identity?.value ?? null, b.identity?.value ?? null)
  );
}

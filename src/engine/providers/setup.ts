import { BUILTIN_SOURCE } from "../../model/builtin.ts";
import { PravoError } from "../../model/diagnostic.ts";
import { formatPath } from "../../model/path.ts";
import type { ProviderSource } from "../../model/provider-source.ts";
import type { Block } from "../../model/schema.ts";
import { canonicalText, equalValues, isKnown, type ObjectValue } from "../../model/value.ts";
import type { Configuration, ProviderInstance } from "../../spec/specification.ts";
import type { Fact } from "../../state/events.ts";
import type { Binding, ProviderRecord } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { withoutPaths } from "../lifecycle/attributes.ts";
import { secretPaths, type Secrets } from "./secrets.ts";

export type Hash = (text: string) => string;

/** A provider instance with its configuration evaluated: all that starting its process takes. */
export interface ProviderSetup {
  readonly key: string;
  readonly source: ProviderSource;
  readonly configuration: ObjectValue;
  /** Absent while any setting is unknown. */
  readonly digest: string | undefined;
  readonly record: ProviderRecord;
}

export function declaredSetup(
  instance: ProviderInstance,
  configuration: Configuration,
  context: { readonly block: Block; readonly hash: Hash; readonly secrets: Secrets },
): ProviderSetup {
  const { block, hash, secrets } = context;
  const { value, secretParts } = configuration;
  const hidden = secretPaths(block, configuration);
  secrets.remember({ value, sensitive: hidden, secretParts });
  const { key, source, address } = instance;
  const omitted = [...new Set(hidden.map(formatPath))].sort();
  const record = { key, source, address, configuration: withoutPaths(value, hidden), omitted };
  return {
    key,
    source,
    configuration: value,
    digest: isKnown(value) ? digestOf(record, hash) : undefined,
    record,
  };
}

/**
 * Unset settings are left out, so that a provider version that adds one changes no digest. A secret may be all
 * that tells two accounts apart, so a struct that has one is known by its place as well.
 */
function digestOf({ address, configuration, omitted }: ProviderRecord, hash: Hash): string {
  const settings = canonicalText(new Map([...configuration].filter(([, setting]) => setting !== null)));
  return hash(omitted.length > 0 ? `${address}\n${settings}` : settings);
}

/**
 * What brings the record of a provider up to date. A key passes to another struct when that takes the place of
 * a source's only one; the objects of the former must still be destroyed in their own account, so its record stays.
 */
export function providerFacts(provider: ProviderRecord, state: State, hash: Hash): Fact[] {
  const recorded = state.providers.get(provider.key);
  const fact: Fact = { type: "ProviderRecorded", provider };
  if (!recorded) return [fact];
  const digest = digestOf(recorded, hash);
  if (recorded.address !== provider.address && digest !== digestOf(provider, hash)) {
    const key = retiredKey(recorded.key, digest);
    return [{ type: "ProviderRecorded", provider: { ...recorded, key } }, fact];
  }
  const current =
    equalValues(recorded.configuration, provider.configuration) &&
    recorded.source === provider.source &&
    recorded.address === provider.address &&
    recorded.omitted.join() === provider.omitted.join();
  return current ? [] : [fact];
}

function retiredKey(key: string, digest: string | undefined): string {
  return `${key}@${digest}`;
}

/** The struct that an object was applied through, as it was last recorded. */
function recordedProvider(
  { providerKey, providerConfig }: Binding,
  { providers }: State,
): ProviderRecord | undefined {
  return providers.get(retiredKey(providerKey, providerConfig)) ?? providers.get(providerKey);
}

/** Whether a record was applied through this struct. Its key changes when a source gains a second struct. */
export function isSameInstance(binding: Binding, instance: ProviderInstance, state: State): boolean {
  return (
    binding.providerKey === instance.key || recordedProvider(binding, state)?.address === instance.address
  );
}

/** The struct that serves an object which is no longer declared, if the specification still has it. */
export function instanceOf(
  binding: Binding,
  instances: readonly ProviderInstance[],
  state: State,
): ProviderInstance | undefined {
  const address = recordedProvider(binding, state)?.address;
  const candidates = instances.filter(
    ({ source, formerSource }) => source === binding.provider || formerSource === binding.provider,
  );
  return (
    candidates.find((instance) => instance.address === address) ??
    candidates.find((instance) => instance.key === binding.providerKey)
  );
}

/** Whether `setup` may touch the object: it is wholly known, and the same struct or that struct under another name. */
export function mayServe(setup: ProviderSetup, binding: Binding, state: State): boolean {
  if (setup.digest === undefined) return false;
  const recorded = recordedProvider(binding, state);
  return !recorded || recorded.address === setup.record.address || setup.digest === binding.providerConfig;
}

/** The configuration last recorded for a struct that has left the specification. */
export function recordedSetup(binding: Binding, subject: string, state: State, hash: Hash): ProviderSetup {
  const { providerKey: key, provider: source } = binding;
  const builtin = { key, source, address: "", configuration: new Map(), omitted: [] };
  const record = source === BUILTIN_SOURCE ? builtin : recordedProvider(binding, state);
  const refuse = (why: string): PravoError =>
    new PravoError(
      "failure",
      `${subject}: its provider ${key} is no longer in the specification, and ${why}`,
      {
        hint:
          `Put the provider struct${record ? ` ${record.address}` : ""} back until its resources are destroyed. ` +
          "pravo does not fall back on ambient credentials, which may be another account's.",
      },
    );
  if (!record) throw refuse("no configuration is recorded for it");
  if (record.omitted.length > 0) {
    throw refuse(`these settings of it were secret and never recorded: ${record.omitted.join(", ")}`);
  }
  const digest = digestOf(record, hash);
  if (binding.providerConfig !== undefined && binding.providerConfig !== digest) {
    throw refuse("the configuration last recorded is not the one that the object was applied with");
  }
  return { key, source, configuration: record.configuration, digest, record };
}

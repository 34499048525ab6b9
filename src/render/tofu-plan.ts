// A plan as `tofu show -json` prints one, for the policy and cost tools that read that.
import type { Address } from "../model/address.ts";
import { touchesObject, type Change, type OutputChange, type PlanReport } from "../model/change.ts";
import { unlessEmpty, type Document } from "../model/json.ts";
import type { RecordedMode } from "../model/node.ts";
import { MASK, type MarkedValue } from "../model/path.ts";
import { byText } from "../model/text.ts";
import { TOFU_VERSION, tofuDeposedKey, TofuNames, tofuSource } from "../model/tofu.ts";
import { elementsOf, isKnown, isObject, mapMembers, unknown, unwrap, type Value } from "../model/value.ts";
import type { State } from "../state/store.ts";
import type { Versions } from "./diff.ts";
import { below, hides, maskOf, type Mask, type Secrecy } from "./mask.ts";
import { configurationDocument } from "./tofu-configuration.ts";

type Entry = Omit<Change, "reasons" | "dependencies"> & { readonly mode: RecordedMode };

type Fields = Readonly<Record<string, Document | undefined>>;

/** `state` gives the resources that the plan left alone, which tools expect to find too. */
export function tofuPlanDocument(
  plan: PlanReport,
  laterRounds: readonly PlanReport[],
  state: State,
  secrecy: Secrecy,
): Document {
  const names = new TofuNames();
  const rounds = [plan, ...laterRounds];
  const entries = entriesOf(rounds, state);
  const schemaVersionOf = ({ address }: Entry): number =>
    state.records.get(address)?.object.schemaVersion ?? 0;
  const identity = (entry: Entry): Fields => {
    const { address, mode, type, name } = names.resource(entry);
    return { address, mode, type, name, provider_name: tofuSource(entry.provider) };
  };
  const values = (side: keyof Versions): Document => {
    const outputs = plan.outputs.flatMap((output) => {
      const version = output[side];
      if (!version) return [];
      const value = shown(version.value, maskOf(secrecy, output.before, output.after));
      const fields = Object.entries<Value>({
        sensitive: version.sensitive.length > 0,
        ...(value !== undefined && { value }),
      });
      return [[names.output(output.name), new Map(fields)] as const];
    });
    const resources = entries.flatMap((entry): Fields[] => {
      // OpenTofu's prior state holds the data sources that the plan has read, and its planned values the others.
      const isRead = entry.mode === "data" && !entry.deferred;
      const version = isRead ? (side === "before" ? entry.after : undefined) : entry[side];
      if (!version) return [];
      return [
        {
          ...identity(entry),
          deposed_key: entry.deposed && tofuDeposedKey(entry.deposed),
          schema_version: schemaVersionOf(entry),
          values: shown(version.value, maskOf(secrecy, entry.before, entry.after)),
          sensitive_values: sensitiveFlags(version.value, version.sensitive),
        },
      ];
    });
    return { outputs: new Map(outputs), root_module: { resources } };
  };
  const declared = entries
    .filter(({ after }) => after)
    .map((entry) => ({ ...entry, resource: names.resource(entry), schemaVersion: schemaVersionOf(entry) }));

  return {
    format_version: "1.2",
    terraform_version: TOFU_VERSION,
    planned_values: values("after"),
    resource_drift: unlessEmpty(
      entries.flatMap(({ drift, ...entry }) =>
        drift
          ? { ...identity(entry), change: changeOf([drift.after ? "update" : "delete"], drift, secrecy) }
          : [],
      ),
    ),
    resource_changes: entries
      .filter(({ mode, deferred }) => mode === "managed" || deferred)
      .map((entry) => ({
        ...identity(entry),
        previous_address: entry.movedFrom && names.resource({ ...entry, address: entry.movedFrom }).address,
        deposed: entry.deposed && tofuDeposedKey(entry.deposed),
        change: {
          ...changeOf(actionsOf(entry), entry, secrecy),
          replace_paths: unlessEmpty(entry.requiresReplace),
          importing: entry.importId === undefined ? undefined : { id: entry.importId },
        },
        action_reason: entry.requiresReplace?.length ? "replace_because_cannot_update" : undefined,
      })),
    output_changes: Object.fromEntries(
      plan.outputs.map((output) => [names.output(output.name), outputChangeOf(output, secrecy)]),
    ),
    prior_state: { format_version: "1.0", terraform_version: TOFU_VERSION, values: values("before") },
    configuration: configurationDocument(rounds, declared),
    timestamp: plan.created,
    complete: plan.targets === undefined && (laterRounds.at(-1) ?? plan).deferred.length === 0,
    errored: false,
  };
}

function entriesOf(rounds: readonly PlanReport[], { records }: State): Entry[] {
  const changes = rounds.flatMap((round) => round.changes);
  const unchanged = (address: Address): Versions => {
    const object = records.get(address)?.object;
    const version = object && { value: object.attributes, sensitive: object.sensitive };
    return { before: version, after: version };
  };
  const planned = changes.flatMap(({ mode, ...change }): Entry[] => {
    if (mode !== "managed" && mode !== "data") return [];
    if (change.after || touchesObject(change.action) || change.action === "forget")
      return [{ ...change, mode }];
    // The record of an object that is gone already has a `before`, and is no more.
    if (change.before) return [];
    const at =
      change.movedFrom !== undefined && records.has(change.movedFrom) ? change.movedFrom : change.address;
    return records.has(at) ? [{ ...change, mode, ...unchanged(at) }] : [];
  });
  const mentioned = new Set(
    changes.flatMap(({ address, movedFrom, deposed }) => (deposed === undefined ? [address, movedFrom] : [])),
  );
  const others = [...records.values()]
    .filter(({ address }) => !mentioned.has(address))
    .map(({ address, mode, type, provider, providerKey }): Entry => ({
      address,
      mode,
      type,
      provider,
      providerKey,
      action: "no-op",
      ...unchanged(address),
    }));
  return [...planned, ...others].sort((a, b) => byText(a.address, b.address));
}

function actionsOf({ action, createFirst, forgetsOld }: Entry): string[] {
  if (forgetsOld) return ["forget", "create"];
  if (action === "replace") return createFirst === undefined ? ["delete", "create"] : ["create", "delete"];
  return [action === "move" ? "no-op" : action];
}

function changeOf(actions: readonly string[], { before, after }: Versions, secrecy: Secrecy): Fields {
  const mask = maskOf(secrecy, before, after);
  const flags = (version: MarkedValue | undefined): Value =>
    version ? sensitiveFlags(version.value, version.sensitive) : false;
  return {
    actions,
    before: before ? shown(before.value, mask) : null,
    after: after ? shown(after.value, mask) : null,
    after_unknown: after ? flagged(after.value, [], (value) => value === unknown) : {},
    before_sensitive: flags(before),
    after_sensitive: flags(after),
  };
}

/** An output is sensitive as a whole or not at all. */
function outputChangeOf(output: OutputChange, secrecy: Secrecy): Document {
  const isSensitive = maskOf({}, output.before, output.after).length > 0;
  const fields = changeOf([output.action], output, secrecy);

  return {
    ...fields,
    after_unknown: !output.after || isKnown(output.after.value) ? false : fields.after_unknown,
    before_sensitive: isSensitive,
    after_sensitive: isSensitive,
  };
}

/** An unknown is left out of an object and is null in a list. A hidden text stays a text, for rules that expect one. */
function shown(value: Value, mask: Mask): Value | undefined {
  const plain = unwrap(value);
  if (plain === unknown) return undefined;
  if (hides(mask, plain)) return typeof plain === "string" ? MASK : null;
  const known = isObject(plain)
    ? new Map([...plain].filter(([, member]) => unwrap(member) !== unknown))
    : plain;
  return mapMembers(known, (member, step) => shown(member, below(mask, plain, step)) ?? null);
}

function sensitiveFlags(value: Value, mask: Mask): Value {
  return flagged(value, mask, (_, paths) => paths.some((path) => path.length === 0));
}

/** The shape of a value with `true` where the test holds. Objects leave out what would be `false`. */
function flagged(value: Value, mask: Mask, test: (value: Value, mask: Mask) => boolean): Value {
  const plain = unwrap(value);
  if (test(plain, mask)) return true;
  const inner = (member: Value, step: string | number): Value =>
    flagged(member, below(mask, plain, step), test);
  if (!isObject(plain)) return elementsOf(plain)?.map(inner) ?? false;
  return new Map(
    [...plain]
      .map(([key, member]) => [key, inner(member, key)] as const)
      .filter(([, flag]) => flag !== false),
  );
}

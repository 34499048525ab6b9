// Tells whether an evaluation of old sources gives what their apply gave. It reads no object and records nothing.
import { topLevel, type Address } from "../../model/address.ts";
import type { Edge } from "../../model/node.ts";
import type { Sources } from "../../model/sources.ts";
import {
  elementsOf,
  entriesOf,
  equalValues,
  isKnown,
  isObject,
  unwrap,
  type Value,
} from "../../model/value.ts";
import type { Node, NodeConfiguration } from "../../spec/specification.ts";
import { markedOf } from "../../state/codec.ts";
import { PURGED, type ResourceRecord } from "../../state/record.ts";
import type { State } from "../../state/store.ts";
import { configHash, hashedValue } from "../binding.ts";
import { throwAll } from "../errors.ts";
import { compute } from "../evaluation.ts";
import { Walk } from "../graph/walk.ts";
import { instanceServing, providerOf, setupOf, subjectOf, type Run } from "../run.ts";

/** The nodes, providers and outputs that differ from those of `then`, each with what it reads. */
export async function rehearse(
  run: Run,
  then: State,
  results: Sources["inputs"],
): Promise<Map<Address, readonly Edge[]>> {
  const { specification } = run;
  const differing = new Map<Address, readonly Edge[]>();
  const walk = new Walk(specification, {
    async node(node, configuration) {
      const { address, mode } = node;
      if (mode === "ephemeral") return;
      if (mode === "managed" || mode === "data") {
        const record = then.records.get(address);
        if (!record || !isAsRecorded(run, node, configuration, record))
          differing.set(address, configuration.edges);
        if (record && !record.object.purged) specification.supply(node, markedOf(record.object));
        return;
      }
      // A file that has changed since says nothing about the inputs.
      const digest = mode === "digest" ? results.get(address) : undefined;
      if (isObject(digest)) specification.supply(node, { value: digest, sensitive: [] });
      else if (isKnown(configuration.value))
        specification.supply(
          node,
          await compute({ run, node, configuration, subject: subjectOf(run, node, new Set()) }),
        );
    },
    provider(instance, configuration) {
      const now = setupOf(run, instance, configuration).record.configuration;
      const recorded = then.providers.get(instance.key)?.configuration;
      if (recorded && isKnown(now) && !holds(recorded, now))
        differing.set(instance.address, configuration.edges);
    },
    group() {},
  });
  throwAll(await walk.run({ places: [topLevel] }, run));

  const { nodes, outputs, unexpanded } = specification.survey();
  for (const name of outputs) {
    const { value, edges } = specification.output(name);
    const recorded = then.outputs.get(name)?.value;
    const isComparable = isKnown(value) && recorded !== PURGED;
    if (recorded === undefined || (isComparable && !equalValues(recorded, value))) differing.set(name, edges);
  }
  const declared = new Set([...nodes.map(({ address }) => address), ...outputs]);
  for (const address of unexpanded.length > 0 ? [] : [...then.records.keys(), ...then.outputs.keys()]) {
    if (!declared.has(address)) differing.set(address, []);
  }
  return differing;
}

/** What has been purged, or is read from something that has, cannot be compared. */
function isAsRecorded(
  run: Run,
  node: Node,
  configuration: NodeConfiguration,
  record: ResourceRecord,
): boolean {
  const value = hashedValue(run, node, configuration);
  if (record.object.purged || !isKnown(value) || hasHashOf(run, node, configuration, record)) return true;
  return !isHashComparable(run, node, record) && holds(record.object.attributes, value);
}

/** A record from before the state was sealed has its hash without the key. */
export function hasHashOf(
  run: Run,
  node: Node,
  configuration: NodeConfiguration,
  record: ResourceRecord,
): boolean {
  const value = hashedValue(run, node, configuration);
  const matches = (hash: Run["hash"]): boolean =>
    record.configHash === configHash({ ...run, hash }, node, { ...configuration, value });
  return record.configHash !== undefined && (matches(run.hash) || matches(run.unkeyedHash));
}

/** The hash covers every attribute of the schema, so another version of the provider changes it. */
export function isHashComparable(
  run: Run,
  node: Node,
  { configHash: hash, providerVersion }: ResourceRecord,
): boolean {
  return hash !== undefined && providerVersion === providerOf(run, instanceServing(node)).version;
}

/** Whether `recorded` has all that `written` sets. */
export function holds(recorded: Value, written: Value): boolean {
  if (written === null || equalValues(recorded, written)) return true;
  if (!isObject(unwrap(written)) && !elementsOf(written)) return false;
  const members = new Map(entriesOf(recorded));
  return [...entriesOf(written)].every(([step, member]) => holds(members.get(step) ?? null, member));
}

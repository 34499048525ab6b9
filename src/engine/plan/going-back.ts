// What a rollback's plan leaves standing, and what it says cannot go back.
import { isWithin, type Address } from "../../model/address.ts";
import type { Difference } from "../../model/change.ts";
import { remembered } from "../../model/memo.ts";
import { edgesCovering, type Edge } from "../../model/node.ts";
import { entriesOf, isKnown, mapMembers, type ObjectValue, type Value } from "../../model/value.ts";
import type { Path } from "../../model/path.ts";
import type { Survey } from "../../spec/specification.ts";
import type { ResourceRecord, StoredObject } from "../../state/record.ts";
import { Readers } from "../graph/readers.ts";
import { carrySensitive } from "../lifecycle/attributes.ts";
import type { Pass } from "./pass.ts";
import { changesObject, destroysFirst } from "./plan.ts";
import type { RemovalOutcome } from "./removals.ts";

/** For each of the doomed records that an object which stays is built on, one such object. */
export function stillRead(
  { state, outcomes, moves }: Pass,
  doomed: readonly ResourceRecord[],
): Map<Address, Address> {
  const going = new Set(doomed.map(({ address }) => address));
  const within = new Map<Edge, ResourceRecord[]>();
  for (const record of state.records.values()) {
    if (going.has(record.address) || record.mode === "data")
      for (const edge of edgesCovering(record.address)) remembered(within, edge, () => []).push(record);
  }
  const staying = [...state.records.values()].filter((record) => {
    const outcome = outcomes.get(moves.destination(record.address));
    const isRestored = outcome?.record === record && outcome.left === undefined && !outcome.waitsFor;
    return record.mode === "managed" && !record.gone && !going.has(record.address) && !isRestored;
  });
  const readers = new Map<Address, Address>();
  const queue = staying.map((record) => ({ record, reader: record.address }));
  for (const { record, reader } of queue) {
    for (const input of record.dependencies.flatMap((edge) => within.get(edge) ?? [])) {
      if (!readers.has(input.address)) queue.push({ record: input, reader });
      readers.set(input.address, readers.get(input.address) ?? reader);
    }
  }
  return readers;
}

export function differencesOf(pass: Pass, survey: Survey, removals: readonly RemovalOutcome[]): Difference[] {
  const { run, request, outcomes } = pass;
  const { rollback } = request;
  if (!rollback) return [];
  const ofNodes = [...outcomes.values()].flatMap(({ node, work, left, waitsFor }): readonly Difference[] => {
    const found = rollback.differences(run, node, run.specification.configuration(node), changesObject(work));
    return left ?? (waitsFor ? [] : found);
  });
  const kept = removals.flatMap(({ address, reader, fate }) =>
    fate === "keep"
      ? { address, reason: `it is not destroyed: ${reader} stays, and reads it`, left: true }
      : [],
  );
  const isDeferred = (address: Address): boolean =>
    survey.unexpanded.some((place) => isWithin(address, place.address));
  return [...ofNodes, ...kept, ...rollback.omissions(isDeferred)];
}

export function goingBackWarnings(pass: Pass): string[] {
  return pass.request.rollback ? [...uncheckedWarnings(pass), ...danglingWarnings(pass)] : [];
}

function danglingWarnings({ request, state, outcomes, moves }: Pass): string[] {
  const replaced = [...outcomes.values()].flatMap(({ work, record }) =>
    record && (work === "replace" || work === "create") ? record.address : [],
  );
  if (replaced.length === 0) return [];
  const readers = new Readers();
  for (const record of state.records.values()) {
    const isKept =
      !outcomes.has(moves.destination(record.address)) && request.rollback?.fateOf(record) === "keep";
    if (record.mode === "managed" && isKept) readers.add(record.address, record.dependencies);
  }
  return replaced.flatMap((address) =>
    readers
      .of(address)
      .map((reader) => `${reader} reads ${address}, which is made anew, and does not go back with it`),
  );
}

/** What is destroyed first cannot wait for a second approval, so the plan says beforehand that it cannot tell. */
function uncheckedWarnings({ run, outcomes }: Pass): string[] {
  return [...outcomes.values()].flatMap((outcome) => {
    const updated = outcome.edges.filter((edge) => outcomes.get(edge)?.work === "update");
    if (
      !destroysFirst(outcome) ||
      updated.length === 0 ||
      isKnown(run.specification.configuration(outcome.node).value)
    )
      return [];
    return `${outcome.node.address} is replaced with values of ${updated.join(", ")} that are known only after apply; if they are not what they were, the apply says so`;
  });
}

/** A data source's recorded result, with today's value wherever either is sensitive: that may be a rotated password. */
export function withTodaysSecrets(then: StoredObject, today: StoredObject): StoredObject {
  const merge = (old: Value, fresh: Value, paths: readonly Path[]): Value => {
    if (paths.some((path) => path.length === 0)) return fresh;
    const members = new Map(entriesOf(fresh));
    const below = (step: string | number): Path[] =>
      paths.filter((path) => path[0] === step).map((path) => path.slice(1));
    return paths.length === 0
      ? old
      : mapMembers(old, (member, step) => merge(member, members.get(step) ?? null, below(step)));
  };
  const paths = [...then.sensitive, ...today.sensitive];
  const attributes = merge(then.attributes, today.attributes, paths) as ObjectValue;
  return { ...then, attributes, sensitive: carrySensitive(paths, attributes) };
}

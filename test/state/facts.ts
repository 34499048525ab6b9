import { parseAddress } from "../../src/model/address.ts";
import type { Change, PlanReport } from "../../src/model/change.ts";
import { formatJson, parseJson } from "../../src/model/json.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import type { Sources } from "../../src/model/sources.ts";
import type { TransactionKind } from "../../src/model/transaction.ts";
import type { ObjectValue } from "../../src/model/value.ts";
import type { Fact } from "../../src/state/events.ts";
import type { EventFilter } from "../../src/state/history.ts";
import type { OpenedState } from "../../src/state/open.ts";
import type { Binding, StoredObject } from "../../src/state/record.ts";
import type { State, Transaction } from "../../src/state/store.ts";
import * as blank from "../render/fixtures.ts";

export const at = parseAddress;
export const provider = parseProviderSource("example/things");
export const labels = { command: "pravo state" };

export function value(json: unknown) {
  return parseJson(JSON.stringify(json));
}

/** An attribute named `secret` is sensitive. */
export function object(attributes: object): StoredObject {
  const sensitive = "secret" in attributes ? [["secret"]] : [];
  return { schemaVersion: 0, attributes: value(attributes) as ObjectValue, sensitive };
}

export function marked(attributes: object) {
  const { attributes: value, sensitive } = object(attributes);
  return { value, sensitive };
}

export function binding(fields: Partial<Binding> = {}): Binding {
  const flags = { createBeforeDestroy: false, protected: false, timeBound: false, tainted: false };
  const served = { provider, providerKey: "things", providerVersion: "1.0.0" };
  const known = { configHash: "0123456789abcdef", dependencies: [], ignoreChanges: [] };
  return { mode: "managed", type: "thing", ...served, ...known, ...flags, ...fields };
}

export function versionOf(state: State, name: string) {
  const { address, revision, generation } = state.records.get(at(name))!;
  return { address, revision, generation };
}

export function started(name: string, call: "create" | "update" | "destroy" = "create"): Fact {
  return { type: "CallStarted", address: at(name), call, resourceType: "thing" };
}

/** The outcome of a create, or of an update if there is a record. */
export function recorded(txn: Transaction, name: string, attributes: object, fields: Partial<Binding> = {}) {
  const prior = txn.state.records.get(at(name));
  return {
    type: "ObjectRecorded",
    address: at(name),
    action: prior ? "update" : "create",
    revision: (prior?.revision ?? 0) + 1,
    generation: prior?.generation ?? txn.id,
    binding: binding(fields),
    object: object(attributes),
  } satisfies Fact;
}

export function outputs(values: Record<string, unknown>, reads: string[] = []): Fact {
  const entries = Object.entries(values).map(([name, json]) => {
    const output = { value: value(json), sensitive: name === "secret" ? [[]] : [], reads: reads.map(at) };
    return [at(name), json === null ? null : output] as const;
  });
  return { type: "OutputsChanged", outputs: new Map(entries) };
}

export function sources(files: Record<string, string>, tags: Record<string, string> = {}): Sources {
  return {
    files: new Map(Object.entries(files).map(([path, text]) => [path, new TextEncoder().encode(text)])),
    tags: new Map(Object.entries(tags)),
    variables: new Map(),
    env: new Map(),
    inputs: new Map(),
    providers: new Map([[provider, "1.0.0"]]),
  };
}

export function change(name: string, action: Change["action"], fields: Partial<Change> = {}): Change {
  return blank.change(name, action, { type: "thing", provider, ...fields });
}

export function plan(fields: Partial<PlanReport> = {}): PlanReport {
  const stats = { total: 2, skipped: 2, notRead: 2 };
  return blank.plan({ stats, providers: new Map([["things", "1.0.0"]]), ...fields });
}

export function begin(store: OpenedState, kind: TransactionKind = "apply") {
  return store.begin({ kind, command: `pravo ${kind}` });
}

export function claim(txn: Transaction, write: string[], read: string[] = []) {
  return txn.claim({ write: write.map(at), read: read.map(at), timeoutMs: 0 });
}

/** A whole transaction. Returns its id. */
export async function transact(
  store: OpenedState,
  kind: TransactionKind,
  facts: (txn: Transaction) => Fact[],
) {
  const txn = await begin(store, kind);
  await txn.record(...facts(txn));
  await txn.finish(kind === "plan" ? "planned" : "applied", "done");
  return txn.id;
}

/** An apply that writes, or for null destroys, each resource. */
export function apply(store: OpenedState, resources: Record<string, object | null>, more: Fact[] = []) {
  const files = sources({ "main.cue": JSON.stringify(Object.keys(resources)) });
  return transact(store, "apply", (txn) => [
    { type: "ApplyBegun", partial: false, sources: files },
    ...Object.entries(resources).flatMap(([name, attributes]): Fact[] => [
      started(name),
      attributes ? recorded(txn, name, attributes) : { type: "ObjectDestroyed", address: at(name) },
    ]),
    ...more,
  ]);
}

/** Attributes by address, as plain JSON. */
export function contents({ records }: State) {
  return Object.fromEntries(
    [...records].map(([name, { object }]) => [name, JSON.parse(formatJson(object.attributes))]),
  );
}

export async function eventsOf(store: OpenedState, filter?: EventFilter) {
  const events = [];
  for await (const event of store.events(filter)) events.push(JSON.parse(formatJson(event)));
  return events;
}

export function changesOf({
  changes,
}: {
  changes: readonly { action: string; address: string; beforeRevision: number; afterRevision: number }[];
}) {
  return changes.map(
    (each) => `${each.action} ${each.address} r${each.beforeRevision} -> r${each.afterRevision}`,
  );
}

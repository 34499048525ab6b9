import { contentOf, ORIGIN } from "../log/chain.ts";
import type { PayloadRef } from "../log/log.ts";
import { groupsOf, topLevel, type Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { replaceSensitive } from "../model/json.ts";
import type { Edge } from "../model/node.ts";
import { entriesOf, unwrap, type Value } from "../model/value.ts";
import { decodeObject, markedOf } from "./codec.ts";
import type { Header, ObjectPayload } from "./format.ts";
import type { Point, Purge } from "./history.ts";
import type { Ledger } from "./ledger.ts";
import type { Projection } from "./projection.ts";
import type { Logged, Reader } from "./reader.ts";
import { rewrite } from "./rewrite.ts";
import type { Run } from "./run.ts";
import { subjectsOf, type PlanOutline } from "./stored-plan.ts";
import { trailOf } from "./transactions.ts";
import { refKey } from "./transcribe.ts";

/** A shorter secret would turn up in other payloads by chance. */
const SHORTEST_SECRET = 6;

export async function purge(ledger: Ledger, run: Run, address: Address, point: Point): Promise<Purge> {
  let result: Purge = { payloads: 0, warnings: [] };
  await rewrite(ledger, run, async () => {
    const { erased, warnings } = await choose(ledger.reader, ledger.projection, address, point);
    result = { payloads: erased.length, warnings };
    const summary = `purged ${erased.length} payloads with values of ${address} from before @${point}`;
    return { event: { type: "PayloadsPurged", address, point, erased }, summary, erased };
  });
  return result;
}

/** Follows which payloads the state rests on, event by event. */
class Supports {
  readonly #nodes = new Map<
    Address,
    { object?: number; digests?: number; deposed: Map<string, (number | undefined)[]> }
  >();
  readonly #others = new Map<string, PayloadRef>();

  add(header: Header): void {
    const { seq } = header;
    if (header.type === "ProviderRecorded") this.#others.set(`provider ${header.key}`, [seq, 0]);
    if (header.type === "OutputsChanged") {
      for (const name of header.removed) this.#others.delete(`output ${name}`);
      header.outputs.forEach(({ name }, index) => this.#others.set(`output ${name}`, [seq, index]));
    }
    if (!("before" in header)) return;
    const node = this.#nodes.get(header.address) ?? { deposed: new Map<string, (number | undefined)[]>() };
    const become = (object?: number, digests = object): void =>
      void this.#nodes.set(header.address, { object, digests, deposed: node.deposed });
    switch (header.type) {
      case "ObjectRecorded":
        if (header.deposeAs !== undefined) node.deposed.set(header.deposeAs, [node.object, node.digests]);
        return become(seq);
      case "NodeRestored":
        // Its payload may hold deposed objects, which outlast the record.
        node.deposed.set("", [seq]);
        return become(seq);
      case "DriftFound":
        return header.gone ? undefined : become(seq);
      case "BindingUpdated":
        return become(header.restated ? seq : node.object, seq);
      case "ObjectDestroyed":
        return header.deposed === undefined ? become() : void node.deposed.delete(header.deposed);
      case "RecordRemoved":
        if (header.withDeposed) node.deposed.clear();
        return become();
      case "RecordMoved":
        for (const [key, seqs] of this.#nodes.get(header.to)?.deposed ?? []) node.deposed.set(key, seqs);
        this.#nodes.delete(header.address);
        return void this.#nodes.set(header.to, node);
      default:
        return;
    }
  }

  /** `deposing` tells where the state has deposed objects. */
  keys(deposing: { has(address: Address): boolean }): Set<string> {
    const seqs = [...this.#nodes].flatMap(([address, { object, digests, deposed }]) => [
      object,
      digests,
      ...[...deposed].flatMap(([key, held]) => (key === "" && !deposing.has(address) ? [] : held)),
    ]);
    return new Set([
      ...seqs.flatMap((seq) => (seq === undefined ? [] : refKey([seq, 0]))),
      ...[...this.#others.values()].map(refKey),
    ]);
  }
}

/** Every edge that an event declares, as reader and what it reads. A move counts both ways. */
async function edgesOf(
  reader: Reader,
  { header, entry }: Logged,
): Promise<(readonly [Address, readonly Edge[]])[]> {
  if ("binding" in header) return [[header.address, header.binding.dependencies]];
  if (header.type === "RecordMoved") return [[header.to, [header.address]]];
  if (header.type === "OutputsChanged") return header.outputs.map(({ name, reads }) => [name, reads]);
  const outline =
    header.type === "PlanMade" && header.nodes
      ? ((await reader.json(entry)) as PlanOutline | undefined)
      : undefined;
  return (outline?.changes ?? []).flatMap(({ address, dependencies, dependents = [] }) => [
    [address, dependencies] as const,
    ...dependents.map((dependent) => [dependent, [address]] as const),
  ]);
}

/** The address that each of an event's payloads is about, where there is one. */
function subjectsIn(header: Header): readonly (Address | undefined)[] {
  if (header.type === "PlanMade") return [undefined, ...subjectsOf(header)];
  if (header.type === "OutputsChanged") return header.outputs.map(({ name }) => name);
  return "address" in header ? [header.address] : [];
}

function collectStrings(value: Value, into: Set<string>): void {
  const plain = unwrap(value);
  if (typeof plain === "string" && plain.length >= SHORTEST_SECRET) into.add(plain);
  for (const [, member] of entriesOf(plain)) collectStrings(member, into);
}

/**
 * The payloads up to `point` that belong to the node or to what has ever read it, or that quote one of its
 * secrets, except those on which the state at `point` rests.
 */
async function choose(
  reader: Reader,
  projection: Projection,
  address: Address,
  point: Point,
): Promise<{ erased: PayloadRef[]; warnings: string[] }> {
  const supports = new Supports();
  const readers = new Map<Edge, Set<Address>>();
  for await (const page of reader.pages(ORIGIN, point)) {
    for (const logged of page) {
      supports.add(logged.header);
      for (const [dependent, edges] of await edgesOf(reader, logged)) {
        for (const edge of edges) readers.set(edge, (readers.get(edge) ?? new Set()).add(dependent));
      }
    }
  }
  const needed = supports.keys(projection.deposed);

  const holders = new Set([address]);
  const [oldSecrets, keptSecrets] = [new Set<string>(), new Set<string>()];
  for await (const { header, entry } of trailOf({ reader, projection }, address)) {
    if ("address" in header) holders.add(header.address);
    const encoded =
      header.type === "CallFailed"
        ? undefined
        : ((await reader.json(entry)) as ObjectPayload | undefined)?.object;
    if (!encoded) continue;
    const isOld = header.seq <= point && !needed.has(refKey([header.seq, 0]));
    replaceSensitive(
      markedOf(decodeObject(encoded)),
      (secret) => (collectStrings(secret, isOld ? oldSecrets : keptSecrets), null),
    );
  }
  for (const holder of holders) {
    for (const edge of [holder, ...groupsOf(holder), topLevel])
      for (const each of readers.get(edge) ?? []) holders.add(each);
  }
  const spellings = (secrets: Iterable<string>): string[] =>
    [...secrets].flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      Buffer.from(secret).toString("base64"),
    ]);
  const retired = spellings([...oldSecrets].filter((secret) => !keptSecrets.has(secret)));

  const erased: PayloadRef[] = [];
  const survivors = new Set<string>();
  let isOwnErased = false;
  for await (const page of reader.pages(ORIGIN, retired.length > 0 ? projection.seq : point)) {
    const payloads = await reader.payloads(page.map(({ entry }) => entry));
    page.forEach(({ header }, place) => {
      const subjects = subjectsIn(header);
      payloads[place]?.forEach((salted, index) => {
        if (!salted) return;
        const subject = subjects[index];
        const quotes = retired.some((secret) => contentOf(salted).includes(secret));
        if (header.seq > point || needed.has(refKey([header.seq, index]))) {
          if (quotes) survivors.add(subject ?? `event ${header.seq}`);
        } else if (quotes || (subject !== undefined && holders.has(subject))) {
          erased.push([header.seq, index]);
          isOwnErased ||= subject === address || header.type !== "PlanMade";
        }
      });
    });
  }
  if (!isOwnErased) {
    throw new PravoError(
      "failure",
      `the log holds no values of ${address} that were out of date at @${point}`,
      {
        hint: "Current values cannot be purged. Replace or destroy the resource, then purge what came before.",
      },
    );
  }
  const warnings = [...survivors].map(
    (name) => `${name} holds a purged secret at or after that revision, and keeps it.`,
  );
  if (
    projection.records.has(address) &&
    ![...oldSecrets].some((secret) => !keptSecrets.has(secret)) &&
    keptSecrets.size > 0
  ) {
    warnings.push(`The secrets of ${address} are still in use, and current values cannot be purged.`);
  }
  return { erased, warnings };
}

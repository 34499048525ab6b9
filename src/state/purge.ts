import { contentOf, ORIGIN, type Salted } from "../log/chain.ts";
import type { PayloadRef } from "../log/log.ts";
import { groupsOf, topLevel, type Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import type { Edge } from "../model/node.ts";
import { valueAt, type MarkedValue } from "../model/path.ts";
import { entriesOf, unwrap, type Value } from "../model/value.ts";
import { decodeMarked, decodeObject, markedOf } from "./codec.ts";
import type { Header, ObjectPayload } from "./format.ts";
import type { Point, Purge } from "./history.ts";
import type { Ledger } from "./ledger.ts";
import { parsePayload, type Logged, type Reader } from "./reader.ts";
import { rewrite } from "./rewrite.ts";
import type { Run } from "./run.ts";
import { subjectsOf, type ChangeDetail, type PlanOutline } from "./stored-plan.ts";
import { Supports } from "./supports.ts";
import { trailOf } from "./transactions.ts";
import { refKey } from "./transcribe.ts";

/** A shorter secret would turn up in other payloads by chance. */
const SHORTEST_SECRET = 6;

export async function purge(ledger: Ledger, run: Run, address: Address, point: Point): Promise<Purge> {
  let result: Purge = { payloads: 0, warnings: [] };
  await rewrite(ledger, run, async () => {
    const { erased, warnings } = await choose(ledger, address, point);
    result = { payloads: erased.length, warnings };
    const summary = `purged ${erased.length} payloads with values of ${address} from before @${point}`;
    return { event: { type: "PayloadsPurged", address, point, erased }, summary, erased };
  });
  return result;
}

/**
 * The payloads up to `point` that belong to the node or to what has ever read it, or that quote one of its
 * former secrets, except those on which the state at `point` rests.
 */
async function choose(
  ledger: Ledger,
  address: Address,
  point: Point,
): Promise<{ erased: PayloadRef[]; warnings: string[] }> {
  const { reader, projection } = ledger;
  const names = new Set([address]);
  for await (const { header } of trailOf(ledger, address)) if ("address" in header) names.add(header.address);
  const { needed, holders } = await survey(reader, names, point);
  const isOld = (ref: PayloadRef): boolean => ref[0] <= point && !needed.has(refKey(ref));

  const [retired, kept] = [new Set<string>(), new Set<string>()];
  let isOutdated = false;
  for await (const payload of payloadsUpTo(reader, point)) {
    if (payload.subject === undefined || !names.has(payload.subject)) continue;
    for (const value of valuesIn(payload)) collectSecrets(value, isOld(payload.ref) ? retired : kept);
    // The plan that made a record holds the same values as the record.
    isOutdated ||=
      isOld(payload.ref) && (payload.header.type !== "PlanMade" || !projection.records.has(address));
  }
  for (const secret of kept) retired.delete(secret);
  if (!isOutdated && retired.size === 0) {
    throw new PravoError(
      "failure",
      `the log holds no values of ${address} that were out of date at @${point}`,
      {
        hint: "Current values cannot be purged. Replace or destroy the resource, then purge what came before.",
      },
    );
  }

  const spellings = [...retired].flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    Buffer.from(secret).toString("base64"),
  ]);
  const erased: PayloadRef[] = [];
  const survivors = new Set<string>();
  for await (const { ref, subject, salted } of payloadsUpTo(reader, projection.seq)) {
    const quotes = spellings.some((secret) => contentOf(salted).includes(secret));
    if (isOld(ref) && (quotes || (subject !== undefined && holders.has(subject)))) erased.push(ref);
    else if (quotes) survivors.add(subject ?? `Event ${ref[0]}`);
  }
  const warnings = [...survivors].map(
    (name) => `${name} holds a purged secret at or after that revision, and keeps it.`,
  );
  if (retired.size === 0 && kept.size > 0) {
    warnings.push(`The secrets of ${address} had not changed by that revision, so they remain.`);
  }
  return { erased, warnings };
}

/** The payloads that the state at `point` rests on, and every address to which values of `names` may have spread. */
async function survey(
  reader: Reader,
  names: ReadonlySet<Address>,
  point: Point,
): Promise<{ needed: Set<string>; holders: Set<Address> }> {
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
  const holders = new Set(names);
  for (const holder of holders) {
    for (const edge of [holder, ...groupsOf(holder), topLevel]) {
      for (const each of readers.get(edge) ?? []) holders.add(each);
      readers.delete(edge);
    }
  }
  return { needed: new Set(supports.refs().map(refKey)), holders };
}

/** Every edge that an event declares, as a reader and what it reads. A move carries values as a read does. */
async function edgesOf(
  reader: Reader,
  { header, entry }: Logged,
): Promise<(readonly [Address, readonly Edge[]])[]> {
  if ("binding" in header) return [[header.address, header.binding.dependencies]];
  if (header.type === "NodeRestored") return [[header.address, header.record?.dependencies ?? []]];
  if (header.type === "RecordMoved") return [[header.to, [header.address]]];
  if (header.type === "OutputsChanged") return header.outputs.map(({ name, reads }) => [name, reads]);
  if (header.type !== "PlanMade" || !header.nodes) return [];
  const outline = (await reader.json(entry)) as PlanOutline | undefined;
  return (outline?.changes ?? []).flatMap(({ address, dependencies, dependents = [] }) => [
    [address, dependencies] as const,
    ...dependents.map((dependent) => [dependent, [address]] as const),
  ]);
}

interface Payload {
  readonly header: Header;
  readonly ref: PayloadRef;
  /** The node or output that it is about, if any. */
  readonly subject: Address | undefined;
  readonly salted: Salted;
}

async function* payloadsUpTo(reader: Reader, point: Point): AsyncGenerator<Payload> {
  for await (const page of reader.pages(ORIGIN, point)) {
    const payloads = await reader.payloads(page.map(({ entry }) => entry));
    yield* page.flatMap(({ header }, place) => {
      const subjects = subjectsIn(header);
      return (payloads[place] ?? []).flatMap((salted, index): Payload[] => {
        const subject = "address" in header ? header.address : subjects[index];
        return salted ? [{ header, ref: [header.seq, index], subject, salted }] : [];
      });
    });
  }
}

function subjectsIn(header: Header): readonly (Address | undefined)[] {
  if (header.type === "PlanMade") return [undefined, ...subjectsOf(header)];
  return header.type === "OutputsChanged" ? header.outputs.map(({ name }) => name) : [];
}

function valuesIn({ header, salted }: Payload): MarkedValue[] {
  if (header.type === "CallFailed" || header.type === "OutputsChanged") return [];
  const { object, before, after, drift } = parsePayload(salted) as ObjectPayload & ChangeDetail;
  const planned = [before, after, drift?.before, drift?.after].flatMap((side) =>
    side ? decodeMarked(side) : [],
  );
  return object ? [markedOf(decodeObject(object))] : planned;
}

function collectSecrets({ value, sensitive }: MarkedValue, into: Set<string>): void {
  const collect = (secret: Value): void => {
    const plain = unwrap(secret);
    if (typeof plain === "string" && plain.length >= SHORTEST_SECRET) into.add(plain);
    for (const [, member] of entriesOf(plain)) collect(member);
  };
  for (const path of sensitive) collect(valueAt(value, path) ?? null);
}

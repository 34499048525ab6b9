import { contentOf, ORIGIN } from "../log/chain.ts";
import type { PayloadRef } from "../log/log.ts";
import { topLevel, type Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostic.ts";
import { remembered } from "../model/memo.ts";
import { edgesCovering, type Edge } from "../model/node.ts";
import { valueAt } from "../model/path.ts";
import { Scrubber } from "../model/secrets.ts";
import { addressHint } from "../model/suggestion.ts";
import { counted } from "../model/text.ts";
import { entriesOf, unwrap, type Value } from "../model/value.ts";
import { decodeText } from "../system/text.ts";
import type { Point, Purge } from "./history.ts";
import type { Ledger } from "./ledger.ts";
import { freeTextOf, isExposed, payloadsUpTo, textsInClear, valuesIn, type Payload } from "./payloads.ts";
import type { Logged, Reader } from "./reader.ts";
import { Redactor } from "./redactor.ts";
import { rewrite } from "./rewrite.ts";
import type { Run } from "./run.ts";
import type { PlanOutline } from "./stored-plan.ts";
import { readManifest } from "./stored-sources.ts";
import { Supports } from "./supports.ts";
import { trailOf } from "./transactions.ts";
import { refKey } from "./transcribe.ts";

/** A shorter text would turn up in other payloads by chance, and erasing cannot be undone. */
const SHORTEST_SOUGHT = 6;

interface Choice {
  readonly erased: PayloadRef[];
  readonly warnings: string[];
}

/** The top level stands for no node, but for all that was recorded in clear and is sensitive now. */
export async function purge(ledger: Ledger, run: Run, address: Address, point: Point): Promise<Purge> {
  let result: Purge = { payloads: 0, warnings: [] };
  await rewrite(ledger, run, async () => {
    const redactor = await Redactor.since(ledger, 0);
    const { erased, warnings } = await (address === topLevel
      ? chooseExposed(ledger, point, redactor)
      : choose(ledger, address, point, redactor));
    result = { payloads: erased.length, warnings };
    const what = address === topLevel ? "values that are sensitive now" : `values of ${address}`;
    const summary = `purged ${counted(erased.length, "payload")} with ${what} from before @${point}`;
    return { event: { type: "PayloadsPurged", address, point, erased }, summary, erased };
  });
  return result;
}

async function chooseExposed(ledger: Ledger, point: Point, redactor: Redactor): Promise<Choice> {
  const { reader, projection } = ledger;
  const { needed } = await survey(reader, new Set(), point);
  const inForce = await sourcesInForce(ledger, point);
  const erased: PayloadRef[] = [];
  const survivors = new Set<string>();
  const exposed = new Set<string>();
  for await (const payload of payloadsUpTo(reader, point))
    for (const text of textsInClear(payload))
      for (const secret of redactor.secretsIn(text)) exposed.add(secret);
  // The copies that were marked go too, so that nothing but the present holds what was exposed.
  const copies = new Scrubber(exposed);
  const intents = new Map<Address | undefined, PayloadRef[]>();
  for await (const payload of payloadsUpTo(reader, projection.seq)) {
    const { header, ref, salted, subject } = payload;
    const isOld = ref[0] <= point && !needed.has(refKey(ref)) && !inForce.has(refKey(ref));
    const isInClear = isExposed(payload, redactor);
    const isCopy = (): boolean =>
      (payload.subject !== undefined || payload.isWithheld) &&
      copies.holdsSecret(decodeText(contentOf(salted)));
    // The config hash of a call could confirm a guess at what its outcome held, so it goes with that.
    if (header.type === "CallStarted") remembered(intents, subject, () => []).push(ref);
    else if (isOld && (isInClear || isCopy())) erased.push(...(intents.get(subject)?.splice(0) ?? []), ref);
    else if (isInClear) survivors.add(nameOf(payload));
  }
  if (erased.length > 0) return { erased, warnings: [...survivors].map(keptBy) };
  throw new PravoError("failure", `nothing that is sensitive now can be erased from before @${point}`, {
    hint:
      survivors.size > 0
        ? `It is still in use in clear: ${[...survivors].join(", ")}. Run "pravo apply", then purge with --before head.`
        : 'None of it was recorded in clear. To erase the former values of a resource, run "pravo state purge ADDR --before REV".',
  });
}

function nameOf({ subject, header }: Payload): string {
  return subject ?? `Event ${header.seq} (${header.type})`;
}

function keptBy(name: string): string {
  return `${name} holds a purged value at or after that revision, and keeps it.`;
}

/**
 * The payloads up to `point` that belong to the node or to what has ever read it, or that quote one of its
 * former values, except those on which the state at `point` rests.
 */
async function choose(ledger: Ledger, address: Address, point: Point, redactor: Redactor): Promise<Choice> {
  const { reader, projection } = ledger;
  const isInState = projection.records.has(address) || projection.outputs.has(address);
  const names = new Set([address]);
  let isKnown = false;
  for await (const { header } of trailOf(ledger, [address])) {
    isKnown = true;
    if ("address" in header) names.add(header.address);
  }
  const { needed, holders } = await survey(reader, names, point);
  const isOld = (ref: PayloadRef): boolean => ref[0] <= point && !needed.has(refKey(ref));
  const inForce = await sourcesInForce(ledger, point);

  // A secret that leaks is often one that nothing marked as sensitive, so plain strings are sought too.
  const [secrets, plain, kept] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let [isOutdated, hasSecrets] = [false, false];
  for await (const payload of payloadsUpTo(reader, point)) {
    // A withheld input may be in no record, so no search tells whose it is, and all the former ones go.
    isOutdated ||= isKnown && payload.isWithheld && !inForce.has(refKey(payload.ref));
    if (payload.subject === undefined || !names.has(payload.subject)) continue;
    for (const { value, sensitive } of valuesIn(payload)) {
      hasSecrets ||= sensitive.some((path) => (valueAt(value, path) ?? null) !== null);
      collectStrings(value, isOld(payload.ref) ? plain : kept);
      if (isOld(payload.ref))
        for (const path of sensitive) collectStrings(valueAt(value, path) ?? null, secrets);
    }
    // The plan and the call that made a record say the same as the record.
    const isPrelude = payload.header.type === "PlanMade" || payload.header.type === "CallStarted";
    isOutdated ||= isOld(payload.ref) && (!isPrelude || !isInState);
  }
  const markedLater = [...new Set([...plain].flatMap((text) => redactor.secretsIn(text)))];
  for (const text of kept) for (const former of [secrets, plain]) former.delete(text);
  if (!isOutdated && plain.size === 0) {
    throw new PravoError(
      "failure",
      `the log holds no values of ${address} that were out of date at @${point}`,
      {
        hint:
          (isKnown
            ? undefined
            : addressHint(address, [...projection.records.keys(), ...projection.outputs.keys()])) ??
          "Current values cannot be purged. Replace or destroy the resource, then purge what came before.",
      },
    );
  }

  // A plain string that the state still holds, such as a region, is no secret.
  for await (const { ref, salted } of payloadsUpTo(reader, point)) {
    if (isOld(ref)) continue;
    const content = decodeText(contentOf(salted));
    for (const text of plain) if (quotes(content, [text])) plain.delete(text);
  }
  const [soughtSecrets, soughtPlain] = [[...secrets], [...plain]];
  const erased: PayloadRef[] = [];
  const survivors = new Set<string>();
  for await (const payload of payloadsUpTo(reader, projection.seq)) {
    const { ref, subject } = payload;
    const content = decodeText(contentOf(payload.salted));
    const hasSecret = quotes(content, soughtSecrets);
    const hasMarked = quotes(content, markedLater) && isExposed(payload, redactor);
    const hasPlain = subject === undefined && ref[0] <= point && quotes(freeTextOf(payload), soughtPlain);
    const isDue =
      hasSecret ||
      ((hasPlain || hasMarked || payload.isWithheld) && !inForce.has(refKey(ref))) ||
      (subject !== undefined && holders.has(subject));
    if (isOld(ref) && isDue) erased.push(ref);
    else if (hasSecret || hasPlain || hasMarked) survivors.add(nameOf(payload));
  }
  const warnings = [...survivors].map(keptBy);
  if (hasSecrets && secrets.size === 0 && isInState) {
    warnings.push(`The secrets of ${address} had not changed by that revision, so they remain.`);
  }
  return { erased, warnings };
}

function quotes(content: string, texts: readonly string[]): boolean {
  const spellings = (text: string): string[] => [
    text,
    JSON.stringify(text).slice(1, -1),
    Buffer.from(text).toString("base64"),
  ];
  return texts.some((text) => spellings(text).some((spelling) => content.includes(spelling)));
}

/** The payloads that a rollback to `point`, or to any later one, evaluates. */
async function sourcesInForce(ledger: Ledger, point: Point): Promise<Set<string>> {
  const { reader, projection } = ledger;
  const oldest = (await ledger.projectionAt(point)).marks.lastComplete?.begun ?? point;
  const refs: PayloadRef[] = [];
  for await (const apply of reader.thread("@applies", projection.threads.get("@applies"), "ApplyBegun")) {
    if (apply.header.seq < oldest) break;
    const manifest = await readManifest(reader, apply);
    if (!manifest) continue;
    const { files, kept } = manifest.inputs;
    refs.push([apply.header.seq, 0], files, ...(kept ? [kept] : []), ...manifest.files.map(({ at }) => at));
  }
  return new Set(refs.map(refKey));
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
    for (const edge of [...edgesCovering(holder), topLevel]) {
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

function collectStrings(value: Value, into: Set<string>): void {
  const plain = unwrap(value);
  if (typeof plain === "string" && plain.length >= SHORTEST_SOUGHT) into.add(plain);
  for (const [, member] of entriesOf(plain)) collectStrings(member, into);
}

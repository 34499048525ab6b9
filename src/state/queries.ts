import type { Address } from "../model/address.ts";
import type { PlanReport } from "../model/change.ts";
import { PravoError } from "../model/diagnostic.ts";
import { remembered } from "../model/memo.ts";
import { valueAt, type Path } from "../model/path.ts";
import { recordHint } from "../model/suggestion.ts";
import { byText } from "../model/text.ts";
import { equalValues, SetValue, unwrap, type Value } from "../model/value.ts";
import { decodeObject } from "./codec.ts";
import type { Header, ObjectPayload } from "./format.ts";
import type {
  AppliedSources,
  AttributeOrigin,
  Claim,
  LogStatus,
  Point,
  StrayObject,
  TransactionHead,
} from "./history.ts";
import type { OpenTransaction, Projection } from "./projection.ts";
import { parsePayload, type Logged, type Reader } from "./reader.ts";
import type { StoredObject, TransactionId } from "./record.ts";
import type { Redactor } from "./redactor.ts";
import { joinPlan, type ChangeDetail, type PlanOutline } from "./stored-plan.ts";
import { readManifest, readSources, SourceDigests } from "./stored-sources.ts";
import {
  endingAt,
  eventsOf,
  locate,
  ownerOf,
  readHead,
  readTransaction,
  spanOf,
  trailOf,
} from "./transactions.ts";
import type { Past } from "./transactions.ts";
import { isApplying } from "./workflow.ts";

export function applies({
  reader,
  projection,
}: Omit<Past, "isRunning">): AsyncIterable<Logged<"ApplyBegun">> {
  return reader.thread("@applies", projection.threads.get("@applies"), "ApplyBegun");
}

export async function appliedBy(past: Past, savedPlan: TransactionId): Promise<TransactionId | undefined> {
  const [plan] = await locate(past, savedPlan);
  for await (const { header } of applies(past)) {
    if (header.savedPlan === savedPlan) return header.txn;
    if (plan && header.seq < spanOf(plan).first) break;
  }
  return undefined;
}

export async function hasSource(past: Past, digest: string): Promise<boolean> {
  const digests = new SourceDigests(past.reader);
  for await (const apply of applies(past)) {
    const files = await digests.of(await readManifest(past.reader, apply));
    if ([...files.values()].includes(digest)) return true;
  }
  return false;
}

/** `then` is the projection at the point in question. */
export async function appliedSources(past: Past, then: Projection): Promise<AppliedSources | undefined> {
  const { reader } = past;
  const { lastComplete } = then.marks;
  if (!lastComplete) return undefined;
  const transaction = await readTransaction(past, await endingAt(reader, lastComplete.ending));
  const sources = await readSources(reader, await reader.at(lastComplete.begun, "ApplyBegun"));
  return { transaction, sources };
}

export async function plansOf(
  past: Past,
  txn: TransactionId,
  projectionAt: (point: number) => Promise<Projection>,
): Promise<{ plan: PlanReport; seq: Point }[]> {
  const [located] = await locate(past, txn);
  const plans: { plan: PlanReport; seq: Point }[] = [];
  for await (const { header, entry } of located ? eventsOf(past.reader, located) : []) {
    if (header.type !== "PlanMade") continue;
    const [payloads = []] = await past.reader.payloads([entry]);
    const [outline, ...details] = payloads.map(parsePayload) as [
      PlanOutline?,
      ...(ChangeDetail | undefined)[],
    ];
    if (!outline) throw new PravoError("failure", `the plan of transaction ${txn} is no longer in the log`);
    plans.push({ plan: joinPlan({ outline, details }, await projectionAt(header.seq)), seq: header.seq });
  }
  return plans;
}

/** The object that an event gave its record: null if it gave none, undefined if that was purged. */
export async function objectOf(
  reader: Reader,
  { header, entry }: Logged,
): Promise<StoredObject | null | undefined> {
  const givesObject =
    header.type === "ObjectRecorded" ||
    header.type === "NodeRestored" ||
    header.type === "StrayReported" ||
    (header.type === "DriftFound" && !header.gone) ||
    (header.type === "BindingUpdated" && header.restated);
  if (!givesObject) return null;
  const encoded = ((await reader.json(entry)) as ObjectPayload | undefined)?.object;
  return encoded && decodeObject(encoded);
}

function originOf(header: Header): Pick<AttributeOrigin, "action" | "revision"> {
  if (header.type === "ObjectRecorded") return { action: header.action, revision: header.revision };
  if (header.type === "NodeRestored") return { action: "restore", revision: header.record?.revision ?? 0 };
  if (header.type === "DriftFound") return { action: "drift", revision: header.before + 1 };
  return { action: "update", revision: "before" in header ? header.before : 0 };
}

export async function blame(
  past: Past,
  address: Address,
  paths?: readonly Path[],
): Promise<AttributeOrigin[]> {
  const { reader, projection } = past;
  const record = projection.records.get(address);
  if (!record)
    throw new PravoError("failure", `${address} is not in state`, {
      hint: recordHint(address, projection.records.keys()),
    });
  const { attributes } = record.object;
  const places = paths ?? [...attributes.keys()].sort(byText).map((name) => [name]);
  // Going back, an attribute's origin moves to each older event until one has another value.
  const unchanged = new Set(places);
  const origins = new Map<Path, Header>();
  for await (const logged of trailOf(past, [address])) {
    const { header } = logged;
    const object = await objectOf(reader, logged);
    if (object === null) continue;
    for (const path of unchanged) {
      if (object && isSameAt(object.attributes, attributes, path)) origins.set(path, header);
      else unchanged.delete(path);
    }
    const isBirth = header.type === "ObjectRecorded" && header.before === 0 && header.action !== "replace";
    if (isBirth || unchanged.size === 0) break;
  }
  const blamed: AttributeOrigin[] = [];
  const heads = new Map<TransactionId, Promise<TransactionHead>>();
  for (const [path, header] of origins) {
    const { txn, time, seq } = header;
    const transaction = await remembered(heads, txn, async () =>
      readHead(reader, txn, spanOf(await ownerOf(past, header)).first),
    );
    blamed.push({ attribute: String(path[0]), path, ...originOf(header), time, seq, transaction });
  }
  return blamed;
}

/** Whether `then` has what `now` has at a path. A member of a set may have stood anywhere in it. */
function isSameAt(then: Value, now: Value, path: Path): boolean {
  const value = valueAt(now, path) ?? null;
  const holder = unwrap(valueAt(then, path.slice(0, -1)) ?? null);
  const candidates: readonly (Value | undefined)[] =
    holder instanceof SetValue ? holder.members : [valueAt(then, path)];
  return candidates.some((each) => each !== undefined && equalValues(each, value));
}

export async function claimsOf(past: Past, holders: Iterable<OpenTransaction>): Promise<Claim[]> {
  const listed: Claim[] = [];
  for (const open of holders) {
    if (!open.claims) continue;
    const holder = await readHead(past.reader, open.id, open.first);
    const common = { holder, pid: open.runner.pid, renewed: open.active, stale: !past.isRunning(open) };
    for (const access of ["write", "read"] as const) {
      for (const address of open.claims[access]) listed.push({ address, access, ...common });
    }
  }
  return listed;
}

async function withId(reader: Reader, stray: StrayObject, redactor: Redactor): Promise<StrayObject> {
  const recorded = await objectOf(reader, await reader.at(stray.seq));
  const object = recorded && redactor.object(stray.address, stray.seq, recorded);
  const id = object?.attributes.get("id");
  const isSecret = object?.sensitive.some((path) => path.length === 0 || path[0] === "id");
  return typeof id === "string" && !isSecret ? { ...stray, id } : stray;
}

export async function statusOf(
  past: Past,
  redactor: Redactor,
): Promise<Omit<LogStatus, "fingerprint" | "sealed">> {
  const { reader, projection } = past;
  const { phase, lastApply, strays } = projection.marks;
  const applying = [...projection.open.values()].filter(isApplying);
  const running = applying.findLast((open) => past.isRunning(open));
  const last =
    running ?? applying.at(-1) ?? (lastApply === undefined ? undefined : await endingAt(reader, lastApply));
  return {
    workflow: running ? "applying" : applying.length > 0 ? "interrupted" : phase,
    lastApply: last && redactor.labels(await readTransaction(past, last)),
    claims: await claimsOf(past, projection.open.values()),
    strays: await Promise.all(strays.map((stray) => withId(reader, stray, redactor))),
  };
}

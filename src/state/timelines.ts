// Which apply had configured each resource at a point in history, and what has become of it since.
import type { Address } from "../model/address.ts";
import { remembered } from "../model/memo.ts";
import type { Header } from "./format.ts";
import type { Point } from "./history.ts";
import { identityOf } from "./identity.ts";
import type { Projection } from "./projection.ts";
import { applies } from "./queries.ts";
import type { TransactionId } from "./record.ts";
import { locate, newestFirst, spanOf, type Past } from "./transactions.ts";

/** One resource from the point until now, through its moves and replacements. */
export interface Timeline {
  /** Its address at the point, if it had a record. */
  former?: Address;
  /** Its address today, if it has a record. */
  now?: Address;
  /** The `ApplyBegun` whose sources had configured it at the point. */
  apply?: Point;
  /** Today's object is the one that it had at the point, one that was made or imported since, or none. */
  object: "original" | "new" | "imported" | "none";
  /** The object that was given up since: its address, and the last point at which it had a record. */
  forgotten?: { readonly address: Address; readonly point: Point; readonly isOriginal: boolean };
  /** The key under which the original object waits to be destroyed. */
  deposedAs?: string;
  /** Oldest first, each with the address that it left the resource at. */
  readonly changes: { readonly txn: TransactionId; readonly address: Address; readonly isMove: boolean }[];
}

export interface Timelines {
  readonly point: Point;
  /** The last event that it takes into account. */
  readonly head: Point;
  readonly resources: readonly Timeline[];
  /** For each output at the point, the `ApplyBegun` whose sources had given it. */
  readonly outputs: ReadonlyMap<Address, Point | undefined>;
  /** The transactions that have changed each output since, oldest first. */
  readonly outputChanges: ReadonlyMap<Address, readonly TransactionId[]>;
  /** The keys of the deposed objects that were made since. */
  readonly newDeposed: ReadonlySet<string>;
  /** The complete apply whose sources say all of the state at the point, if one does. */
  readonly whole: Point | undefined;
  /** The last complete apply of all. */
  readonly latest: Point | undefined;
}

/** `then.seq`, or the point before the applies that were unfinished there. */
export async function settledPoint(past: Past, then: Projection): Promise<Point> {
  const unfinished: { readonly id: TransactionId; readonly first: Point }[] = [];
  for await (const located of newestFirst({ ...past, projection: then })) {
    const { id, kind, first, last, changed } = spanOf(located);
    if (kind === "plan" || kind === "refresh") continue;
    const status = "header" in located && "status" in located.header ? located.header.status : undefined;
    const isEdit = kind === "edit" || kind === "import";
    if (status === "applied" && (changed || !isEdit)) {
      // Going back past what has finished beside them would undo that too.
      return Math.min(
        then.seq,
        ...unfinished.filter((each) => each.first > last).map((each) => each.first - 1),
      );
    }
    if (changed && status !== "applied") unfinished.push({ id, first });
  }
  return Math.min(then.seq, ...unfinished.map(({ first }) => first - 1));
}

export async function timelinesAt(past: Past, then: Projection): Promise<Timelines> {
  const origins = await Origins.upTo(past, then);
  const since = new Since(then, origins);
  for await (const page of past.reader.pages(then.seq, past.projection.seq))
    for (const { header } of page) await since.add(header);
  return {
    point: then.seq,
    head: past.projection.seq,
    resources: since.timelines(past.projection),
    outputs: new Map([...then.outputs.keys()].map((name) => [name, origins.of(name)])),
    outputChanges: since.outputChanges,
    newDeposed: since.newDeposed,
    whole: origins.whole,
    latest: past.projection.marks.lastComplete?.begun,
  };
}

/** The apply that each resource and output has its configuration from. */
class Origins {
  /** The last complete apply, which has configured all that nothing has written since it was planned. */
  readonly #complete: Point | undefined;
  readonly #written = new Map<Address, Point | undefined>();
  /** For each record that an update wrote last, the apply that had configured it before. */
  readonly #updated = new Map<Address, Point | undefined>();
  readonly #older: AsyncIterator<{ readonly header: Header<"ApplyBegun"> }, unknown>;
  /** The rounds of each transaction, newest first, as far back as has been needed. */
  readonly #rounds = new Map<TransactionId, Header<"ApplyBegun">[]>();
  readonly #restored = new Map<Point, Map<Address, Point>>();
  #reached = Infinity;
  #isWhole = true;

  private constructor(past: Past, complete: Point | undefined) {
    this.#complete = complete;
    this.#older = applies(past)[Symbol.asyncIterator]();
  }

  static async upTo(past: Past, then: Projection): Promise<Origins> {
    const complete = then.marks.lastComplete?.begun;
    const origins = new Origins(past, complete);
    const begun = complete === undefined ? undefined : (await past.reader.at(complete, "ApplyBegun")).header;
    // Format 1 does not say which state a plan was made on; its transaction began just afterwards.
    const [planner] =
      begun && begun.basis === undefined ? await locate(past, begun.savedPlan ?? begun.txn) : [];
    const basis = begun?.basis ?? (planner ? spanOf(planner).first : (complete ?? 0));
    for await (const page of past.reader.pages(basis, then.seq))
      for (const { header } of page) await origins.#add(header, header.txn === begun?.txn);
    // A failed update records the object that it left, with no config hash: it has not configured it.
    for (const [address, before] of origins.#updated)
      if (then.records.get(address)?.configHash === undefined) origins.#written.set(address, before);
    return origins;
  }

  get whole(): Point | undefined {
    return this.#isWhole ? this.#complete : undefined;
  }

  of(address: Address): Point | undefined {
    return this.#written.has(address) ? this.#written.get(address) : this.#complete;
  }

  /** The apply whose sources an event was written from. A rollback by record names one for each address. */
  async sourceOf({ txn, seq }: Header, address: Address): Promise<Point | undefined> {
    while (this.#reached > seq || (!this.#rounds.has(txn) && this.#reached > 0)) {
      const next = await this.#older.next();
      this.#reached = next.done ? 0 : next.value.header.seq;
      if (!next.done) remembered(this.#rounds, next.value.header.txn, () => []).push(next.value.header);
    }
    const rounds = this.#rounds.get(txn) ?? [];
    const round = rounds.find((each) => each.seq < seq);
    if (!round?.restored) return rounds.find(({ sources }) => sources)?.seq;
    const { restored } = round;
    const index = (): Map<Address, Point> =>
      new Map(restored.flatMap(({ apply, addresses }) => addresses.map((each) => [each, apply] as const)));
    return remembered(this.#restored, round.seq, index).get(address);
  }

  async #add(header: Header, isComplete: boolean): Promise<void> {
    const write = async (address: Address): Promise<void> => {
      const apply = isComplete ? this.#complete : await this.sourceOf(header, address);
      // A refresh or a failed destroy writes records too, and configures nothing.
      if (apply === undefined) return;
      this.#written.set(address, apply);
      this.#isWhole &&= isComplete;
    };
    if (header.type === "OutputsChanged") {
      for (const { name } of header.outputs) await write(name);
      this.#isWhole &&= isComplete || header.removed.length === 0;
    }
    if (!("before" in header) || header.mode !== "managed") return;
    if (header.type === "ObjectRecorded" && header.action === "update" && !isComplete)
      this.#updated.set(header.address, this.of(header.address));
    else if (header.type !== "CallStarted" && header.type !== "CallFailed")
      this.#updated.delete(header.address);
    if (header.type === "RecordMoved") this.#written.set(header.to, this.of(header.address));
    else if (isAdoption(header)) this.#written.set(header.address, undefined);
    else if (header.type === "ObjectRecorded" || header.type === "BindingUpdated")
      return write(header.address);
    else if (!isEnd(header)) return;
    this.#isWhole &&= isComplete;
  }
}

/** Follows the resources from the point to the head. */
class Since {
  readonly outputChanges = new Map<Address, TransactionId[]>();
  readonly newDeposed = new Set<string>();
  readonly #then: Projection;
  readonly #origins: Origins;
  readonly #all = new Set<Timeline>();
  /** By the address that each has, or had last. */
  readonly #at = new Map<Address, Timeline>();

  constructor(then: Projection, origins: Origins) {
    this.#then = then;
    this.#origins = origins;
    for (const { address, mode } of then.records.values()) {
      if (mode === "managed")
        Object.assign(this.#timelineAt(address), {
          former: address,
          object: "original",
          apply: origins.of(address),
        });
    }
  }

  async add(header: Header): Promise<void> {
    const { txn, seq } = header;
    if (header.type === "OutputsChanged") {
      for (const name of [...header.outputs.map((output) => output.name), ...header.removed])
        remembered(this.outputChanges, name, () => []).push(txn);
    }
    if (!("before" in header) || header.mode !== "managed") return;
    const { address } = header;
    const timeline = this.#timelineAt(address);
    const giveUp = (): void => {
      if (timeline.former !== undefined && timeline.object !== "imported" && !timeline.forgotten?.isOriginal)
        timeline.forgotten = { address, point: seq - 1, isOriginal: timeline.object === "original" };
    };
    switch (header.type) {
      case "RecordMoved":
        this.#at.delete(address);
        this.#at.set(header.to, timeline);
        return void timeline.changes.push({ txn, address: header.to, isMove: true });
      case "BindingUpdated":
        // What was imported has no apply at the point, but the next one may find nothing to change.
        if (timeline.object === "original" && timeline.changes.every(({ isMove }) => isMove))
          timeline.apply ??= await this.#origins.sourceOf(header, address);
        return;
      case "ObjectRecorded":
        if (header.action === "update") break;
        if (header.deposeAs === undefined) {
          if (timeline.object === "original" && header.action !== "create") giveUp();
        } else if (timeline.object === "original") timeline.deposedAs = header.deposeAs;
        else if (timeline.object === "new") this.newDeposed.add(`${header.deposeAs}`);
        timeline.object = isAdoption(header) ? "imported" : "new";
        break;
      case "ObjectDestroyed":
      case "RecordRemoved":
        if (header.deposed !== undefined) {
          if (header.deposed === timeline.deposedAs) delete timeline.deposedAs;
          return;
        }
        if (timeline.object === "none") return;
        if (header.type === "RecordRemoved") giveUp();
        timeline.object = "none";
        break;
      case "DriftFound":
      case "CallStarted":
      case "CallFailed":
      case "NodeRestored":
        return;
    }
    timeline.changes.push({ txn, address, isMove: false });
  }

  timelines(now: Projection): Timeline[] {
    const unclaimed = new Map<string, Timeline>();
    const vacated = new Map<Address, Timeline>();
    for (const timeline of this.#all) {
      const record = timeline.former === undefined ? undefined : this.#then.records.get(timeline.former);
      if (record && timeline.object !== "original") unclaimed.set(identityOf(record), timeline);
    }
    for (const [address, timeline] of this.#at)
      if (now.records.get(address)?.mode === "managed") timeline.now = address;
    for (const timeline of this.#all)
      if (timeline.former !== undefined && timeline.now === undefined) vacated.set(timeline.former, timeline);

    for (const timeline of Array.from(this.#all)) {
      const record = timeline.now === undefined ? undefined : now.records.get(timeline.now);
      if (!record || timeline.object === "original") continue;
      // A record that a repair restored has no event of its own to say where its object came from.
      if (timeline.object === "none") timeline.object = "imported";
      const former = unclaimed.get(identityOf(record));
      const isFound = former && (timeline.object === "imported" || former.forgotten?.isOriginal === true);
      if (isFound && (former === timeline || (former.now === undefined && timeline.former === undefined))) {
        this.#merge(timeline, former).object = "original";
        delete former.forgotten;
        delete former.deposedAs;
      } else if (timeline.former === undefined) {
        const predecessor = vacated.get(record.address);
        if (predecessor && predecessor.now === undefined) this.#merge(timeline, predecessor);
      }
    }
    return [...this.#all].filter((timeline) => (timeline.former ?? timeline.now) !== undefined);
  }

  #merge(later: Timeline, former: Timeline): Timeline {
    if (later === former) return former;
    this.#all.delete(later);
    former.changes.push(...later.changes);
    return Object.assign(former, { now: later.now, object: later.object });
  }

  #timelineAt(address: Address): Timeline {
    return remembered(this.#at, address, () => {
      const timeline: Timeline = { object: "none", changes: [] };
      this.#all.add(timeline);
      return timeline;
    });
  }
}

function isAdoption(header: Header): boolean {
  return header.type === "ObjectRecorded" && (header.action === "import" || header.action === "restore");
}

function isEnd(header: Header): boolean {
  return (
    (header.type === "ObjectDestroyed" || header.type === "RecordRemoved") && header.deposed === undefined
  );
}

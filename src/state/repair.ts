import { checkPayload, link, type Salted } from "../log/chain.ts";
import { FORMAT, LogError, type Cover, type PayloadRef, type Salvage, type StoredEvent } from "../log/log.ts";
import type { Keys } from "../log/seal.ts";
import type { Address } from "../model/address.ts";
import type { MarkedValue } from "../model/path.ts";
import { counted } from "../model/text.ts";
import { Batch, headerOf } from "./batch.ts";
import { decodeCheckpoint, encodeCheckpoint } from "./checkpoint.ts";
import { decodeFields, decodeMarked } from "./codec.ts";
import { evolve, nodeIn, PURGED_VALUE, putNode } from "./evolve.ts";
import { ABSENT, encodeNode } from "./evolve-node.ts";
import { FOLDS_PAYLOADS, type Body } from "./format.ts";
import type { Repair } from "./history.ts";
import type { Ledger } from "./ledger.ts";
import { Projection } from "./projection.ts";
import { parseEntry, parsePayload, Reader, type Logged } from "./reader.ts";
import { recoverFiles, type RecoveredFiles } from "./recover-files.ts";
import { differingRecords } from "./rewrite.ts";
import type { Run } from "./run.ts";
import { stageOutputs, stageProvider, subjectOf } from "./stage-fact.ts";
import { isSameMarked } from "./stored-plan.ts";
import { readBack, restated } from "./transcribe.ts";
import { examine } from "./verify.ts";

export async function repair(ledger: Ledger, run: Run): Promise<Repair> {
  const { log } = ledger;
  const findings = await examine(ledger);
  const problems = [...findings.log, ...findings.caches];
  const untouched = { problems, keptEvents: findings.counts.events, restored: [], warnings: [] };
  if (findings.log.length === 0) {
    if (problems.length > 0) await rebuildCaches(ledger);
    await ledger.snapshot();
    return untouched;
  }
  const mend = async (): Promise<Repair> => {
    const salvages = [await log.salvage({ deep: false }), await log.salvage({ deep: true })].flatMap(
      (each) => each ?? [],
    );
    try {
      const keptAside = `damaged-${run.id}`;
      const mending = await Mending.of(ledger, run, salvages);
      await log.rewrite({
        cover: mending.cover,
        events: mending.events(),
        check: (written) => readBack(written, mending.keys, mending.folded.marks.head),
        keepAs: keptAside,
      });
      ledger.cover = undefined;
      await ledger.catchUp();
      await ledger.project({ rebuild: true });
      return { problems, keptAside: log.url ?? ledger.files.pathOf(keptAside), ...mending.report() };
    } finally {
      for (const salvage of salvages) await salvage.close();
    }
  };
  return ledger.inTurn(() => log.exclusively(mend));
}

/** For a log that is whole. */
function rebuildCaches(ledger: Ledger): Promise<void> {
  return ledger.inTurn(async () => {
    await ledger.catchUp();
    const { log, reader } = ledger;
    const names = new Map((await log.checkpoints.list()).map((name) => [name.seq, name]));
    const projection = Projection.empty();
    for await (const page of reader.pages(0, ledger.projection.seq)) {
      for (const event of await reader.events(page)) {
        evolve(projection, event, reader.rehash);
        const name = names.get(projection.seq);
        if (name) await log.checkpoints.put(name, encodeCheckpoint(projection, reader.keys));
      }
    }
    ledger.projection = projection;
    await ledger.project({ rebuild: true });
  });
}

function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof LogError && error.code === "damaged") return undefined;
    throw error;
  }
}

interface Evidence {
  readonly salvages: readonly Salvage[];
  readonly checkpoint: Projection | undefined;
  readonly files: RecoveredFiles;
}

/**
 * Writes a damaged log anew. Each event that matches its hash keeps its number and is chained again, a marker
 * takes the place of each other, and a last transaction restores the records that the gaps have left wrong.
 */
class Mending {
  readonly cover: Cover;
  readonly keys: Keys | undefined;
  /** What the new log folds to. */
  readonly folded = Projection.empty();
  readonly #ledger: Ledger;
  readonly #run: Run;
  readonly #evidence: Evidence;
  readonly #reader: Reader;
  /** The same, but set right wherever a checkpoint or the JSON projection tells what the state was. */
  #known = Projection.empty();
  /** Nothing has been lost since `#known` was last set right. */
  #isExact = true;
  readonly #lost: number[] = [];
  readonly #erased: PayloadRef[] = [];
  readonly #warnings: string[] = [];
  #restored: readonly Address[] = [];
  #kept = 0;

  private constructor(ledger: Ledger, run: Run, cover: Cover, keys: Keys | undefined, evidence: Evidence) {
    this.cover = cover;
    this.keys = keys;
    this.#ledger = ledger;
    this.#run = run;
    this.#evidence = evidence;
    this.#reader = new Reader(ledger.log, keys);
  }

  static async of(ledger: Ledger, run: Run, salvages: readonly Salvage[]): Promise<Mending> {
    const { log } = ledger;
    const created = new Date(log.now()).toISOString();
    const former = salvages.find(({ cover }) => cover)?.cover ?? {
      format: FORMAT,
      lineage: ledger.files.marker()?.lineage ?? run.id,
      created,
      edition: 0,
    };
    const keys = await ledger.unlock(former);
    let checkpoint: Projection | undefined;
    for (const name of (await log.checkpoints.list()).toReversed()) {
      const bytes = checkpoint ? undefined : await log.checkpoints.get(name);
      checkpoint ??= bytes && decodeCheckpoint(bytes, keys);
    }
    const evidence = { salvages, checkpoint, files: recoverFiles(ledger.files, former.lineage, keys) };
    const edition = Math.max(former.edition, ledger.files.marker()?.edition ?? 0) + 1;
    return new Mending(ledger, run, { ...former, format: FORMAT, edition }, keys, evidence);
  }

  async *events(): AsyncGenerator<readonly StoredEvent[]> {
    const { salvages, checkpoint, files } = this.#evidence;
    const last = Math.max(1, files.seq, checkpoint?.seq ?? 0, ...salvages.map((salvage) => salvage.last));
    let expected = salvages[0]?.expected;
    let page: StoredEvent[] = [];
    for (let seq = 1; seq <= Math.max(last, expected?.seq ?? 0); seq++) {
      const logged = await this.#entry(seq);
      // The head that was kept outside is this event, whatever number it has come to have.
      if (logged && logged.entry.hash === expected?.hash) expected = undefined;
      page.push(this.#add(logged, logged ? await this.#payloads(logged) : []));
      if (seq === checkpoint?.seq) [this.#known, this.#isExact] = [checkpoint.copy(), true];
      if (seq === files.seq && !this.#isExact) this.#adopt(files);
      if (page.length === 500) {
        yield page;
        page = [];
      }
    }
    yield [...page, ...(await this.#conclude())];
  }

  report(): Omit<Repair, "problems" | "keptAside"> {
    const [from, to] = [this.#lost[0], this.#lost.at(-1)];
    const lost = from === undefined || to === undefined ? undefined : { from, to };
    return { keptEvents: this.#kept, lost, restored: this.#restored, warnings: this.#warnings };
  }

  async #entry(seq: number): Promise<Logged | undefined> {
    for (const salvage of this.#evidence.salvages) {
      const [stored] = await salvage.read(seq, 1);
      const logged = unlessDamaged(() => parseEntry(seq, stored));
      if (logged) return logged;
    }
    return undefined;
  }

  async #payloads({ header, entry }: Logged): Promise<(Salted | undefined)[]> {
    const refs = entry.digests.map((_, index): PayloadRef => [entry.seq, index]);
    const copies = await Promise.all(this.#evidence.salvages.map((salvage) => salvage.payloads(refs)));
    return refs.map((ref, index) => {
      const check = (copy: (typeof copies)[number]): { salted: Salted | undefined } | undefined =>
        unlessDamaged(() => ({
          salted: checkPayload(ref, copy[index], entry.digests[index] ?? "", this.keys),
        }));
      const found = copies.map(check).find((each) => each);
      if (!found?.salted) this.#erased.push(ref);
      if (!found)
        this.#warnings.push(`Event ${entry.seq} has lost its payload ${index}, which now shows as purged.`);
      if (!found && FOLDS_PAYLOADS[header.type]) this.#isExact = false;
      return found?.salted;
    });
  }

  #add(logged: Logged | undefined, payloads: readonly (Salted | undefined)[]): StoredEvent {
    const { folded, cover } = this;
    const { head, time = cover.created } = folded.marks;
    const standIn: Body =
      head.seq === 0 ? { type: "StateCreated", lineage: cover.lineage } : { type: "EventLost" };
    if (logged) this.#kept++;
    else if (head.seq > 0) {
      this.#lost.push(head.seq + 1);
      this.#isExact = false;
    }
    const header = headerOf(
      folded,
      logged?.header.txn ?? this.#run.id,
      logged?.header.time ?? time,
      logged?.header ?? standIn,
    );
    const [text, digests] = [JSON.stringify(header), logged?.entry.digests ?? []];
    const { seq, hash } = link(head, text, digests);
    const event = { header, hash, values: FOLDS_PAYLOADS[header.type] ? payloads.map(parsePayload) : [] };
    for (const projection of [folded, this.#known]) evolve(projection, event, this.#reader.rehash);
    return restated(
      { header, entry: { seq, hash, previous: head.hash, digests, header: text } },
      payloads,
      this.keys,
    );
  }

  #adopt({ nodes, isComplete, recovery }: RecoveredFiles): void {
    const known = this.#known;
    for (const address of addressesIn(known)) {
      if (nodes.has(address)) continue;
      if (known.records.has(address) ? isComplete : recovery) putNode(known, address, ABSENT);
      else this.#warnings.push(`${address} has no whole JSON file, so its record may be out of date.`);
    }
    for (const [address, node] of nodes) putNode(known, address, node);
    if (recovery) {
      known.outputs.clear();
      for (const [name, output] of recovery.outputs) known.outputs.set(name, decodeMarked(output));
      for (const each of recovery.providers)
        known.providers.set(each.key, { ...each, configuration: decodeFields(each.configuration) });
      for (const [name, point] of recovery.tags) known.tags.set(name, point);
    }
    this.#isExact = isComplete && recovery !== undefined;
  }

  async #conclude(): Promise<readonly StoredEvent[]> {
    const { folded } = this;
    const known = this.#known;
    const { id } = this.#run;
    if (!this.#isExact) {
      this.#warnings.push(
        'Neither a checkpoint nor the JSON files cover all that was lost, so records may be out of date or missing. Run "pravo drift".',
      );
    }
    for (const [address, { object }] of known.records) {
      if (!object.purged) continue;
      putNode(known, address, { ...nodeIn(known, address), record: undefined });
      this.#warnings.push(`The values of ${address} are lost, so it has left the state. Import it again.`);
    }

    const batch = new Batch(folded, this.#reader, this.#ledger.log.now(), this.#ledger.random);
    await this.#run.enter(batch);
    const unrecorded = [...addressesIn(known), ...addressesIn(folded)].filter(
      (address) =>
        !known.records.has(address) &&
        JSON.stringify(encodeNode(nodeIn(known, address))) !==
          JSON.stringify(encodeNode(nodeIn(folded, address))),
    );
    this.#restored = [...new Set([...differingRecords(known, folded), ...unrecorded])];
    for (const address of this.#restored) {
      const [fields, payloads] = encodeNode(nodeIn(known, address));
      const subject = subjectOf(fields.record ? known : folded, address);
      batch.add(
        id,
        { type: "NodeRestored", ...subjectOf(folded, address), mode: subject.mode, ...fields },
        payloads,
      );
    }
    const outputs = new Map<Address, (MarkedValue & { reads: [] }) | null>();
    for (const name of [...known.outputs.keys(), ...folded.outputs.keys()]) {
      const output = known.outputs.get(name);
      if (!output || output === PURGED_VALUE) outputs.set(name, null);
      else if (!isSameMarked(output, folded.outputs.get(name))) outputs.set(name, { ...output, reads: [] });
    }
    stageOutputs(batch, id, outputs);
    for (const provider of known.providers.values()) stageProvider(batch, id, provider);
    for (const [name, point] of known.tags)
      if (!folded.tags.has(name)) batch.add(id, { type: "TagSet", name, point });
    batch.add(id, { type: "LogRepaired", erased: this.#erased, uncertainFrom: this.#lost[0] });
    this.#run.leave(
      batch,
      "applied",
      `repaired the log: ${counted(this.#lost.length, "event")} lost, ${counted(this.#restored.length, "record")} restored`,
    );
    for (const event of batch.events) evolve(folded, event, this.#reader.rehash);
    return batch.stored;
  }
}

function addressesIn({ records, deposed, doubts }: Projection): Set<Address> {
  return new Set([...records.keys(), ...deposed.keys(), ...doubts.keys()]);
}

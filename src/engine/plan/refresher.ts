import pLimit, { type LimitFunction } from "p-limit";
import type { Address } from "../../model/address.ts";
import { remembered } from "../../model/memo.ts";
import {
  entriesOf,
  equalValues,
  isObject,
  mapMembers,
  elementsOf,
  unwrap,
  type Value,
} from "../../model/value.ts";
import { markedOf } from "../../state/codec.ts";
import type { Fact, RecordVersion } from "../../state/events.ts";
import type { ResourceRecord, StoredObject } from "../../state/record.ts";
import { interrupted } from "../errors.ts";
import { differsOnlyInComputed } from "../lifecycle/attributes.ts";
import { idOf, readObject, schemaIn, upgradeObject } from "../providers/objects.ts";
import type { Subject } from "../providers/session.ts";
import type { ProviderSetup } from "../providers/setup.ts";
import { tracked, type Run } from "../run.ts";

export interface Reading {
  readonly record: ResourceRecord;
  /** Null if it is gone. */
  readonly object: StoredObject | null;
  readonly drifted: boolean;
  readonly computedOnly: boolean;
}

/** The reads of one plan: no record twice, however often the plan comes back to it. */
export class Refresher {
  /** Bounds all the provider work of a plan, since one node may ask for many reads. */
  readonly limit: LimitFunction;
  readonly #run: Run;
  readonly #started = new Map<Address, Promise<Reading>>();
  readonly #finished = new Map<Address, Reading>();

  constructor(run: Run) {
    this.#run = run;
    this.limit = pLimit(run.parallelism);
  }

  found(record: ResourceRecord | undefined): Reading | undefined {
    return record && this.#finished.get(record.address);
  }

  read(
    record: ResourceRecord,
    setup: ProviderSetup,
    subject: Subject,
    secretParts: readonly string[] = [],
  ): Promise<Reading> {
    return remembered(this.#started, record.address, () =>
      this.limit(async () => {
        if (this.#run.signal?.aborted) throw interrupted();
        const reading = await this.#read(record, setup, subject, secretParts);
        this.#finished.set(record.address, reading);
        return reading;
      }),
    );
  }

  async #read(
    record: ResourceRecord,
    setup: ProviderSetup,
    subject: Subject,
    secretParts: readonly string[],
  ): Promise<Reading> {
    this.#run.pool.secrets.remember({ secretParts, ...markedOf(record.object) });
    const session = await this.#run.pool.configured(setup);
    return tracked(
      this.#run,
      { kind: "refresh", address: subject.address, id: idOf(record.object) },
      async () => {
        const prior = await upgradeObject(session, subject, record.object);
        const object = await readObject(session, subject, prior, secretParts);
        if (!object || record.gone)
          return { record, object, drifted: Boolean(object) || !record.gone, computedOnly: false };
        const [before, after] = [prior.attributes, object.attributes];
        const drifted =
          !equalValues(before, after) && !equalValues(withoutEmptiness(before), withoutEmptiness(after));
        const { block } = schemaIn(session.provider.schema.resources, subject);
        return {
          record,
          object,
          drifted,
          computedOnly: drifted && differsOnlyInComputed(block, before, after),
        };
      },
    );
  }

  /** The object to plan from: as read, else as recorded. Null if it is gone. */
  async current(
    record: ResourceRecord,
    setup: ProviderSetup,
    subject: Subject,
  ): Promise<StoredObject | null> {
    const reading = this.found(record);
    if (reading) return reading.object;
    if (record.gone) return null;
    this.#run.pool.secrets.remember(markedOf(record.object));
    return this.limit(async () =>
      upgradeObject(await this.#run.pool.configured(setup), subject, record.object),
    );
  }

  /** A data source is read by its configuration, but is accounted for like any other read. */
  noteData(record: ResourceRecord, object: StoredObject): void {
    const same = equalValues(record.object.attributes, object.attributes);
    this.#finished.set(record.address, {
      record,
      object: same ? record.object : object,
      drifted: false,
      computedOnly: false,
    });
  }

  /** What the reads found of managed resources, and which results of data sources were the same again. */
  facts(): Fact[] {
    const confirmed: RecordVersion[] = [];
    const facts: Fact[] = [];
    for (const { record, object, drifted } of this.#finished.values()) {
      const version = { address: record.address, revision: record.revision, generation: record.generation };
      if (drifted) facts.push({ type: "DriftFound", record: version, object });
      else if (record.mode === "managed" || object === record.object) confirmed.push(version);
    }
    return confirmed.length > 0 ? [{ type: "RecordsConfirmed", records: confirmed }, ...facts] : facts;
  }
}

/** Legacy providers turn an unset collection into an empty one at the first read, which is no drift. */
function withoutEmptiness(value: Value): Value {
  const plain = unwrap(value);
  if (!isObject(plain) && !elementsOf(plain)) return plain;
  const [first] = entriesOf(plain);
  return first ? mapMembers(plain, withoutEmptiness) : null;
}

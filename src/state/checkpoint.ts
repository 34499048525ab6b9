import { deflateRawSync, inflateRawSync } from "node:zlib";
import { digestOf } from "../log/chain.ts";
import type { Keys } from "../log/seal.ts";
import type { Address } from "../model/address.ts";
import type { ObjectValue } from "../model/value.ts";
import { decodeFields, decodeFrame, decodeMarked, decodeObject } from "./codec.ts";
import { encodeFrame, encodeMarked, encodeObject, encodeValue, type EncodedFrame } from "./codec.ts";
import type { Thread } from "./format.ts";
import { copyEstate, Projection, type Estate } from "./projection.ts";
import type { ResourceRecord, StoredObject } from "./record.ts";

// A checkpoint is three compressed sections: the small tables, the records, and the records' attributes. Each
// is decoded when first used. It is a cache, so a later release may change this line and rebuild them all.
const SIGNATURE = "pravo checkpoint 1";

type EncodedRecord = Omit<ResourceRecord, "object"> & { readonly object: EncodedFrame };

/** Most objects outlive many checkpoints, and are encoded for the first alone. */
const attributeTexts = new WeakMap<StoredObject, string>();

function attributeText(object: StoredObject): string {
  let text = object instanceof LazyAttributes ? object.text : attributeTexts.get(object);
  if (text === undefined) attributeTexts.set(object, (text = JSON.stringify(encodeValue(object.attributes))));
  return text;
}

function mapRows<Key, Row, Mapped>(
  rows: Iterable<readonly [Key, Row]>,
  map: (row: Row) => Mapped,
): [Key, Mapped][] {
  return Array.from(rows, ([key, row]) => [key, map(row)]);
}

function encodeSmall(projection: Projection) {
  return {
    marks: projection.marks,
    deposed: mapRows(projection.deposed, (list) =>
      list.map((each) => ({ ...each, object: encodeObject(each.object) })),
    ),
    doubts: [...projection.doubts],
    outputs: mapRows(projection.outputs, encodeMarked),
    providers: mapRows(projection.providers, (each) => ({
      ...each,
      configuration: encodeValue(each.configuration),
    })),
    open: mapRows(projection.open, ({ claims, ...open }) => ({
      ...open,
      claims: claims && { write: [...claims.write], read: [...claims.read] },
    })),
    tags: [...projection.tags],
    threads: [...projection.threads],
  };
}

/** The uncompressed sections, which are equal exactly for equal projections. */
export function sectionsOf(projection: Projection): readonly string[] {
  const records = [...projection.records.values()];
  const estate = {
    records: records.map((record): EncodedRecord => ({ ...record, object: encodeFrame(record.object) })),
    trails: [...projection.trails],
  };
  const attributes = records.map(({ object }) => attributeText(object)).join("\n");
  return [JSON.stringify(encodeSmall(projection)), JSON.stringify(estate), attributes];
}

export function encodeCheckpoint(projection: Projection, keys: Keys | undefined): Uint8Array {
  const sections = sectionsOf(projection).map((text) => {
    const packed = deflateRawSync(text, { level: 1 });
    return keys ? keys.seal(packed) : packed;
  });
  const body = Buffer.concat([Buffer.from(`${sections.map(({ length }) => length).join()}\n`), ...sections]);
  return Buffer.concat([Buffer.from(`${SIGNATURE}\n${digestOf(body)}\n`), body]);
}

/** Undefined if the bytes are not whole, or are of another release or key. */
export function decodeCheckpoint(stored: Uint8Array, keys: Keys | undefined): Projection | undefined {
  const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  const [signature = "", digest = "", lengths = ""] = bytes.toString("latin1", 0, 128).split("\n");
  const body = bytes.subarray(signature.length + digest.length + 2);
  if (signature !== SIGNATURE || digest !== digestOf(body)) return undefined;

  let end = lengths.length + 1;
  const sections = lengths.split(",").map((length) => body.subarray(end, (end += Number(length))));
  const text = (index: number): string => {
    const section = sections[index] ?? Buffer.of();
    return inflateRawSync((keys ? keys.unseal(section) : section) ?? "", { chunkSize: 1 << 20 }).toString();
  };
  let small: ReturnType<typeof encodeSmall>;
  try {
    small = JSON.parse(text(0)) as typeof small;
  } catch {
    return undefined;
  }
  const tables = {
    ...small,
    deposed: mapRows(small.deposed, (list) =>
      list.map((each) => ({ ...each, object: decodeObject(each.object) })),
    ),
    outputs: mapRows(small.outputs, decodeMarked),
    providers: mapRows(small.providers, (each) => ({
      ...each,
      configuration: decodeFields(each.configuration),
    })),
    open: mapRows(small.open, ({ claims, ...open }) => ({
      ...open,
      ...(claims && { claims: { write: new Set(claims.write), read: new Set(claims.read) } }),
    })),
  };
  let estate: Estate | undefined;
  return new Projection(small.marks, tables, () =>
    copyEstate((estate ??= decodeEstate(text(1), () => text(2)))),
  );
}

function decodeEstate(text: string, attributes: () => string): Estate {
  const { records, trails } = JSON.parse(text) as { records: EncodedRecord[]; trails: [Thread, number][] };
  let lines: readonly string[] | undefined;
  const lineAt = (index: number): string => (lines ??= attributes().split("\n"))[index] ?? "";
  const decoded = new Map<Address, ResourceRecord>();
  records.forEach((record, index) => {
    const object = Object.assign(new LazyAttributes(lineAt, index), decodeFrame(record.object));
    decoded.set(record.address, Object.assign(record, { object }));
  });
  return { records: decoded, trails: new Map(trails) };
}

/** Decodes attributes on first use. They are a property of its own, so a copy made by spreading has them too. */
class LazyAttributes {
  static readonly #property: PropertyDescriptor = {
    enumerable: true,
    get(this: LazyAttributes): ObjectValue {
      return (this.#attributes ??= decodeFields(JSON.parse(this.text)));
    },
  };

  declare readonly attributes: ObjectValue;
  readonly #lineAt: (index: number) => string;
  readonly #index: number;
  #attributes: ObjectValue | undefined;

  constructor(lineAt: (index: number) => string, index: number) {
    this.#lineAt = lineAt;
    this.#index = index;
    Object.defineProperty(this, "attributes", LazyAttributes.#property);
  }

  get text(): string {
    return this.#lineAt(this.#index);
  }
}

// What the log has learned to be secret since some point. It reads only the applies, moves and removals after that
// point, so the length of the history before it costs nothing.
import type { Address } from "../model/address.ts";
import { remembered } from "../model/memo.ts";
import type { MarkedValue, Path } from "../model/path.ts";
import { sensitiveTexts } from "../model/secrets.ts";
import { markedOf } from "./codec.ts";
import type { Point } from "./history.ts";
import { applies, objectOf } from "./queries.ts";
import type { Logged } from "./reader.ts";
import type { StoredObject } from "./record.ts";
import type { State } from "./store.ts";
import type { StoredInputs } from "./stored-sources.ts";
import type { Past } from "./transactions.ts";

type Log = Pick<Past, "reader" | "projection">;

interface Move {
  readonly seq: Point;
  readonly to: Address;
}

export interface LaterSecrets {
  /** No value is sensitive, and no input was recorded that is secret now. */
  readonly isEmpty: boolean;
  /** The sensitive strings and numbers, and all that a secret input was once recorded as. */
  readonly texts: ReadonlySet<string>;
  /** As `tag NAME` and `env NAME`. */
  readonly inputs: ReadonlySet<string>;
  /** The sensitive places, when it was last recorded, of the node that had this address at that point. */
  placesOf(address: Address, point: Point): readonly Path[];
}

export async function secretsSince(log: Log, point: Point): Promise<LaterSecrets> {
  const { projection } = log;
  const [moves, removed] = [await movesSince(log, point), await removedSince(log, point)];
  const values = [...valuesIn(projection, isSensitive), ...[...removed.values()].map(markedOf)];
  const hasMarks = values.some(isSensitive);
  const inputs = await inputsSince(log, point, hasMarks);
  return {
    isEmpty: !hasMarks && inputs.values.size === 0,
    texts: new Set([...values.flatMap(sensitiveTexts), ...inputs.values]),
    inputs: inputs.names,
    placesOf(address, at) {
      const last = lastAddress(moves, address, at);
      return (projection.records.get(last)?.object ?? removed.get(last))?.sensitive ?? [];
    },
  };
}

/** The values of records, deposed objects and outputs. Only the objects that pass `filter` are decoded. */
export function valuesIn(
  { records, deposed, outputs }: State,
  filter: (object: StoredObject) => boolean = () => true,
): MarkedValue[] {
  const objects = [...records.values(), ...[...deposed.values()].flat()].map(({ object }) => object);
  return [...objects.filter(filter).map(markedOf), ...outputs.values()];
}

function isSensitive({ sensitive }: Pick<MarkedValue, "sensitive">): boolean {
  return sensitive.length > 0;
}

/** By the address that each left, newest first. */
async function movesSince({ reader, projection }: Log, point: Point): Promise<Map<Address, Move[]>> {
  const moves = new Map<Address, Move[]>();
  for await (const { header } of reader.thread("@moves", projection.threads.get("@moves"), "RecordMoved")) {
    if (header.seq <= point) break;
    remembered(moves, header.address, (): Move[] => []).push(header);
  }
  return moves;
}

function lastAddress(moves: ReadonlyMap<Address, readonly Move[]>, address: Address, point: Point): Address {
  const next = moves.get(address)?.findLast(({ seq }) => seq > point);
  return next ? lastAddress(moves, next.to, next.seq) : address;
}

/** The last object of each node that has left the state, if it held a secret: a password outlives its reader. */
async function removedSince({ reader, projection }: Log, point: Point): Promise<Map<Address, StoredObject>> {
  const removed = new Map<Address, StoredObject>();
  const follow = async (address: Address, from: Point): Promise<void> => {
    for (let seq = from; seq > point;) {
      const logged = await reader.at(seq);
      const { header } = logged;
      if (seq === from && header.type === "RecordMoved") return;
      const object = await objectOf(reader, logged);
      if (object && isSensitive(object)) removed.set(address, object);
      if (object !== null) return;
      // A move's first thread is the address that it left.
      seq = header.after?.[0] ?? 0;
    }
  };
  const trails = [...projection.trails] as [Address, Point][];
  const left = trails.filter(([address, seq]) => seq > point && !projection.records.has(address));
  await Promise.all(left.map(([address, seq]) => follow(address, seq)));
  return removed;
}

/** The inputs that were secret when an apply was last given them, and the values that earlier applies recorded. */
async function inputsSince(
  log: Log,
  point: Point,
  hasMarks: boolean,
): Promise<{ names: Set<string>; values: Set<string> }> {
  const { reader, projection } = log;
  const isSecret = new Map<string, boolean>();
  const values = new Set<string>();
  const read = async ({ entry }: Logged): Promise<void> => {
    const stored = (await reader.json(entry)) as StoredInputs | undefined;
    for (const { name, value, secret } of stored ? inputsOf(stored) : [])
      if (remembered(isSecret, name, () => secret) && value) values.add(value);
  };
  const names = (): Set<string> => new Set([...isSecret].flatMap(([name, secret]) => (secret ? name : [])));

  const latest = [projection.threads.get("@applies"), projection.marks.lastComplete?.begun];
  for (const seq of new Set(latest)) if (seq !== undefined) await read(await reader.at(seq));
  if (!hasMarks && names().size === 0) return { names: new Set(), values };
  for await (const apply of applies(log)) {
    await read(apply);
    // The last apply before the point gave the inputs that were in force at it.
    if (apply.header.seq <= point && apply.header.sources) break;
  }
  return { names: names(), values };
}

export function inputsOf({
  tags,
  env,
}: StoredInputs): { name: string; value: string | null; secret: boolean }[] {
  const named = (kind: string, pairs: StoredInputs["tags"]) =>
    pairs.map(([name, value]) => ({ name: `${kind} ${name}`, value, secret: value === null }));
  return [...named("tag", tags), ...named("env", env)];
}

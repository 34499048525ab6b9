// What the log has learned to be secret since some point. It reads only the applies, moves and removals after that
// point, so the length of the history before it costs nothing.
import type { Address } from "../model/address.ts";
import { remembered } from "../model/memo.ts";
import type { MarkedValue, Path } from "../model/path.ts";
import { sensitiveTexts } from "../model/secrets.ts";
import { idOf, type InputId, type InputKind } from "../model/sources.ts";
import { markedOf } from "./codec.ts";
import type { Point } from "./history.ts";
import { applies, objectOf } from "./queries.ts";
import type { Logged } from "./reader.ts";
import type { StoredObject } from "./record.ts";
import type { State } from "./store.ts";
import { secretInputs, type StoredInputs } from "./stored-sources.ts";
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
  /** Those that are shown by name only. */
  readonly inputs: ReadonlySet<InputId>;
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
    inputs: inputs.hidden,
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

/**
 * The inputs whose recorded values must not be shown, going by the last apply that was given each, and those of the
 * values that are known to be secret.
 */
async function inputsSince(
  log: Log,
  point: Point,
  hasMarks: boolean,
): Promise<{ hidden: Set<InputId>; values: Set<string> }> {
  const { reader, projection } = log;
  const standings = new Map<InputId, "secret" | "unproven" | "open">();
  const found = { hidden: new Set<InputId>(), values: new Set<string>() };
  const read = async ({ entry }: Logged): Promise<void> => {
    const stored = (await reader.json(entry)) as StoredInputs | undefined;
    if (!stored) return;
    const secrets = new Set(secretInputs(stored));
    for (const [id, value] of inputsOf(stored)) {
      const standing = remembered(standings, id, () =>
        secrets.has(id) ? "secret" : value === null ? "unproven" : "open",
      );
      if (standing === "secret" && value) found.values.add(value);
      // Format 1 recorded a value without asking for proof that it was no secret.
      if (standing === "secret" || (standing === "unproven" && !stored.withheld)) found.hidden.add(id);
    }
  };

  const latest = [projection.threads.get("@applies"), projection.marks.lastComplete?.begun];
  for (const seq of new Set(latest)) if (seq !== undefined) await read(await reader.at(seq));
  if (!hasMarks && [...standings.values()].every((standing) => standing === "open")) return found;
  for await (const apply of applies(log)) {
    await read(apply);
    // The last apply before the point gave the inputs that were in force at it.
    if (apply.header.seq <= point && apply.header.sources) break;
  }
  return found;
}

export function inputsOf({ tags, env, variables }: StoredInputs): (readonly [InputId, string | null])[] {
  const named = (kind: InputKind, pairs: StoredInputs["tags"]) =>
    pairs.map(([name, value]) => [idOf({ kind, name }), value] as const);
  return [...named("tag", tags), ...named("env", env), ...named("variable", variables)];
}

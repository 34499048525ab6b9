import jsonPatch from "fast-json-patch";
import type { Address } from "../model/address.ts";
import type { Document } from "../model/json.ts";
import { valueAt, type MarkedValue } from "../model/path.ts";
import { canonicalText, elementsOf, isObject, unwrap, type Value } from "../model/value.ts";
import { below, hides, masked, maskOf, type Mask, type Secrecy } from "./mask.ts";
import { objectOf } from "./record.ts";
import { keysOfBoth, recordPairs, type Comparison, type RecordPair } from "./state-diff.ts";

/**
 * What the patch library compares in a value's place. Leaves are their exact text, so no number is rounded and a
 * secret is one leaf that changes whole. Keys get a prefix, since the library refuses `__proto__`.
 */
type Shadow = string | Shadow[] | { [key: string]: Shadow };

function shadowOf(value: Value, mask: Mask): Shadow {
  if (hides(mask, value)) return canonicalText(value);
  const plain = unwrap(value);
  const member = (step: string | number, each: Value): Shadow => shadowOf(each, below(mask, plain, step));
  if (isObject(plain))
    return Object.fromEntries([...plain].map(([key, each]) => [`.${key}`, member(key, each)]));
  return elementsOf(plain)?.map((each, index) => member(index, each)) ?? canonicalText(plain);
}

function patchOf(
  before: MarkedValue | undefined,
  after: MarkedValue | undefined,
  at: string,
  secrecy: Secrecy,
): Document[] {
  const mask = maskOf(secrecy, before, after);
  if (!after) return [{ op: "remove", path: at }];
  const shown = masked(after.value, mask);
  if (!before) return [{ op: "add", path: at, value: shown }];
  return jsonPatch
    .compare([shadowOf(before.value, mask)], [shadowOf(after.value, mask)])
    .map(({ op, path }) => {
      const segments = path.split("/").slice(2);
      const steps = segments.map((segment) =>
        segment.startsWith(".") ? jsonPatch.unescapePathComponent(segment.slice(1)) : Number(segment),
      );
      const pointer = [at, ...segments.map((segment) => segment.replace(/^\./, ""))].join("/");
      return { op, path: pointer, value: op === "remove" ? undefined : valueAt(shown, steps) };
    });
}

function pointerTo(address: Address): string {
  return `/resources/${jsonPatch.escapePathComponent(address)}`;
}

/** Where a record waits while others that have changed places with it move. */
const ASIDE = "/moving";

/** A move overwrites its target, so each comes after the one that leaves from there. */
function movesOf(pairs: readonly RecordPair[]): Document[] {
  const targets = new Map(
    pairs.flatMap(({ address, old }) =>
      old && old.address !== address ? [[pointerTo(old.address), pointerTo(address)] as const] : [],
    ),
  );
  const moves: Document[] = [];
  for (const start of targets.keys()) {
    const chain: { op: "move"; from: string; path: string }[] = [];
    for (
      let from = start, path = targets.get(from);
      path !== undefined;
      from = path, path = targets.get(from)
    ) {
      targets.delete(from);
      chain.push({ op: "move", from, path });
    }
    const closing = chain.at(-1)?.path === start ? chain.pop() : undefined;
    if (closing) moves.push({ ...closing, path: ASIDE });
    for (const move of chain.reverse()) moves.push(move);
    if (closing) moves.push({ ...closing, from: ASIDE });
  }
  return moves;
}

/** RFC 6902, over `{"resources": {ADDR: attributes}, "outputs": {NAME: value}}`. */
export function statePatch(comparison: Comparison, secrecy: Secrecy): Document[] {
  const { before, after } = comparison;
  const pairs = recordPairs(comparison);
  const edits = ({ address, old, fresh }: RecordPair): Document[] =>
    patchOf(old && objectOf(old), fresh && objectOf(fresh), pointerTo(address), secrecy);
  const resources = [
    ...pairs.filter(({ fresh }) => !fresh).flatMap(edits),
    ...movesOf(pairs),
    ...pairs.filter(({ fresh }) => fresh).flatMap(edits),
  ];
  const outputs = keysOfBoth(before.outputs, after.outputs).flatMap((name) =>
    patchOf(
      before.outputs.get(name),
      after.outputs.get(name),
      `/outputs/${jsonPatch.escapePathComponent(name)}`,
      secrecy,
    ),
  );
  return [...resources, ...outputs];
}

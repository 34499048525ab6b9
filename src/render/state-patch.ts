import jsonPatch from "fast-json-patch";
import type { Document } from "../model/json.ts";
import { valueAt, type MarkedValue } from "../model/path.ts";
import { canonicalText, elementsOf, isObject, unwrap, type Value } from "../model/value.ts";
import { below, hides, masked, maskOf, type Mask, type Secrecy } from "./mask.ts";
import { objectOf } from "./record.ts";
import { keysOfBoth, type Contents } from "./state-diff.ts";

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

/** RFC 6902, over `{"resources": {ADDR: attributes}, "outputs": {NAME: value}}`. */
export function statePatch(before: Contents, after: Contents, secrecy: Secrecy): Document[] {
  const resources = keysOfBoth(before.records, after.records).flatMap((address) => {
    const [old, fresh] = [before, after].map(({ records }) => records.get(address));
    const at = `/resources/${jsonPatch.escapePathComponent(address)}`;
    return patchOf(old && objectOf(old), fresh && objectOf(fresh), at, secrecy);
  });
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

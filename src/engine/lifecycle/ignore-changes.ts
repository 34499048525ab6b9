import { parsePath, valueAt, type Path } from "../../model/path.ts";
import { typeOfBlock, type Block } from "../../model/schema.ts";
import { memberType, dynamicType, type Type } from "../../model/type.ts";
import { isList, isObject, unwrap, type ObjectValue, type Value } from "../../model/value.ts";
import { withoutComputedOnly } from "./nested.ts";

const EVERYTHING = "*";

/** The configuration with the prior value at each ignored path. A path that either side lacks is skipped. */
export function ignoreChanges(
  block: Block,
  prior: ObjectValue,
  config: ObjectValue,
  ignored: readonly string[],
): ObjectValue {
  if (ignored.includes(EVERYTHING)) return withoutComputedOnly(block, prior);
  return ignored.reduce((current, text) => {
    const kept = keepPrior(typeOfBlock(block), prior, current, parsePath(text) ?? []);
    return isObject(kept) ? kept : current;
  }, config);
}

/** The same for a legacy provider's plan, which may have changed ignored values again, and keeps computed ones. */
export function ignorePlannedChanges(
  block: Block,
  prior: ObjectValue,
  planned: ObjectValue,
  ignored: readonly string[],
): ObjectValue {
  return ignored.includes(EVERYTHING) ? prior : ignoreChanges(block, prior, planned, ignored);
}

function keepPrior(type: Type, prior: Value, config: Value, [step, ...rest]: Path): Value {
  if (step === undefined) return config;
  // An edit may change the type of a dynamic value, so its old type is not kept.
  const container = unwrap(config);
  const hasFreeKeys = type.kind === "map" || (type.kind === "dynamic" && isObject(container));
  if (hasFreeKeys && typeof step === "string" && rest.length === 0)
    return keepKey(unwrap(prior), container, step);
  const before = valueAt(prior, [step]);
  const now = valueAt(container, [step]);
  if (before === undefined || now === undefined) return config;
  const kept =
    rest.length === 0 ? before : keepPrior(memberType(type, step) ?? dynamicType, before, now, rest);
  if (typeof step === "string") return isObject(container) ? new Map(container).set(step, kept) : config;
  return isList(container) ? container.with(step, kept) : config;
}

/** Whether a map has the key is itself a change to ignore. */
function keepKey(prior: Value, config: Value, key: string): Value {
  if (config !== null && !isObject(config)) return config;
  const map = new Map(config);
  const before = isObject(prior) ? prior.get(key) : undefined;
  if (before !== undefined) return map.set(key, before);
  if (!map.delete(key)) return config;
  return map.size === 0 && prior === null ? null : map;
}

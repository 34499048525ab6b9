import { valueAt, type Path } from "../../model/path.ts";
import { isLeftToProvider, type Block, type Nested } from "../../model/schema.ts";
import { equalValues, isObject, type ObjectValue, type Value } from "../../model/value.ts";
import { memberOf, objectsIn } from "./nested.ts";

/**
 * Finds, for each configured object in turn, the one in `existing` that it describes: by position in a list, by
 * key in a map, and in a set the first that is still free and that it could have produced.
 */
export function pairWith(
  nested: Nested,
  existing: Value,
): (configured: ObjectValue, path: Path) => ObjectValue | null {
  if (nested.nesting !== "set") {
    return (_, path) => {
      const partner = valueAt(existing, path);
      return isObject(partner) ? partner : null;
    };
  }
  const free = objectsIn(nested, existing).map(([, object]) => object);
  return (configured) => {
    const index = free.findIndex((candidate) => couldProduce(nested.block, configured, candidate));
    return index < 0 ? null : (free.splice(index, 1)[0] ?? null);
  };
}

/** Whether the two differ only in computed attributes and blocks that the configuration leaves unset. */
function couldProduce(block: Block, config: ObjectValue, existing: ObjectValue): boolean {
  const agrees = (name: string, nested: Nested | undefined): boolean => {
    const configured = memberOf(config, name);
    const actual = memberOf(existing, name);
    if (equalValues(configured, actual)) return true;
    if (!nested || nested.nesting === "set") return false;
    const objects = objectsIn(nested, configured);
    if (objects.length === 0 || objects.length !== objectsIn(nested, actual).length) return false;
    return objects.every(([path, object]) => {
      const partner = valueAt(actual, path);
      return isObject(partner) && couldProduce(nested.block, object, partner);
    });
  };
  for (const [name, { computed, nested }] of block.attributes) {
    if (!(computed && memberOf(config, name) === null) && !agrees(name, nested)) return false;
  }
  for (const [name, nested] of block.blocks) {
    if (!isLeftToProvider(nested, memberOf(config, name)) && !agrees(name, nested)) return false;
  }
  return true;
}

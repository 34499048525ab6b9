import { isLeftToProvider, type Attribute, type Block, type Nested } from "../../model/schema.ts";
import { unknown, type ObjectValue, type Value } from "../../model/value.ts";
import { mapObjects, memberOf, objectsIn } from "./nested.ts";
import { pairWith } from "./pairing.ts";

/** What the object would be if the provider had nothing to add: the configuration, and what was computed before. */
export function proposeObject(block: Block, prior: ObjectValue | null, config: ObjectValue): ObjectValue {
  const proposed = new Map<string, Value>();
  for (const [name, attribute] of block.attributes) {
    proposed.set(name, proposeAttribute(attribute, memberOf(prior, name), memberOf(config, name)));
  }
  for (const [name, nested] of block.blocks) {
    const before = memberOf(prior, name);
    const configured = memberOf(config, name);
    proposed.set(
      name,
      isLeftToProvider(nested, configured) ? before : proposeNested(nested, before, configured),
    );
  }
  return proposed;
}

/** A data source that is not yet read: whatever the provider will fill in is unknown. */
export function pendingData(block: Block, config: ObjectValue): ObjectValue {
  const pending = new Map<string, Value>();
  const within = (nested: Nested | undefined, value: Value): Value =>
    nested ? mapObjects(nested, value, (object) => pendingData(nested.block, object)) : value;
  for (const [name, { computed, nested }] of block.attributes) {
    const value = memberOf(config, name);
    pending.set(name, computed && value === null ? unknown : within(nested, value));
  }
  for (const [name, nested] of block.blocks) {
    const value = memberOf(config, name);
    pending.set(name, isLeftToProvider(nested, value) ? unknown : within(nested, value));
  }
  return pending;
}

function proposeAttribute(attribute: Attribute, prior: Value, config: Value): Value {
  const { computed, optional, nested, writeOnly } = attribute;
  if (writeOnly) return null;
  if (computed && config === null) return optional && nested && wasConfigured(nested, prior) ? null : prior;
  return nested ? proposeNested(nested, prior, config) : config;
}

function proposeNested(nested: Nested, prior: Value, config: Value): Value {
  const partnerOf = pairWith(nested, prior);
  return mapObjects(nested, config, (object, path) =>
    proposeObject(nested.block, partnerOf(object, path), object),
  );
}

/** A member that the provider cannot compute must have come from a configuration, which has now dropped it. */
function wasConfigured(nested: Nested, prior: Value): boolean {
  return objectsIn(nested, prior).some(([, object]) =>
    [...nested.block.attributes].some(([name, attribute]) => {
      const value = memberOf(object, name);
      if (!attribute.computed) return value !== null;
      return attribute.nested !== undefined && wasConfigured(attribute.nested, value);
    }),
  );
}

import { attribute, block, nested } from "../../examples/provider-kit/schema.ts";
import { normalizeObject } from "../../src/engine/lifecycle/normalize.ts";
import { formatPath, valueAt, parsePath, type Path } from "../../src/model/path.ts";
import { dynamicType, stringType } from "../../src/model/type.ts";
import type { ObjectValue } from "../../src/model/value.ts";
import { object } from "./values.ts";

const text = attribute(stringType, "optional");
const id = attribute(stringType, "computed");
const key = attribute(stringType, "optional", "sensitive");
const members = { text, id, key };

/** One of each kind of attribute and block. */
export const schema = block({
  id,
  text,
  zone: attribute(stringType, "optional", "computed"),
  tags: attribute({ kind: "map", element: stringType }, "optional"),
  secrets: attribute({ kind: "map", element: stringType }, "optional", "sensitive"),
  names: attribute({ kind: "set", element: stringType }, "optional"),
  any: attribute(dynamicType, "optional"),
  password: attribute(stringType, "optional", "writeOnly"),
  owner: attribute(nested("single", members), "optional", "computed"),
  disks: attribute(
    nested("list", { ...members, token: attribute(stringType, "optional", "writeOnly") }),
    "optional",
  ),
  single: nested("single", members),
  group: nested("group", { text, list: nested("list", { text }) }),
  list: nested("list", members),
  set: nested("set", members),
  map: nested("map", members),
});

/** A whole object of that schema. */
export function thing(fields: object = {}): ObjectValue {
  const unset = Object.fromEntries([...schema.attributes.keys()].map((name) => [name, null]));
  return normalizeObject(schema, object({ ...unset, ...fields }));
}

/** The contents of one nested block. */
export function item(fields: object): ObjectValue {
  return object({ text: null, id: null, key: null, ...fields });
}

export const at = (value: ObjectValue, path: string) => valueAt(value, parsePath(path)!);

export const spelt = (paths: readonly Path[]) => paths.map(formatPath);

// What the test provider's types share.
import { randomBytes } from "node:crypto";
import {
  Refusal,
  unknown,
  type ObjectValue,
  type ResourceType,
  type Value,
} from "../../../examples/provider-kit/index.ts";
import { formatJson, parseJson } from "../../../src/model/json.ts";
import type { Block } from "../../../src/model/schema.ts";
import { fromStored, toStored } from "../../../src/provider/codec/stored.ts";
import type { Cloud } from "./cloud.ts";

export interface Api {
  cloud: Cloud;
  stopped: AbortSignal;
}

export const nameOf = (object: ObjectValue) => String(object.get("name"));

export function changed(object: ObjectValue, changes: Record<string, Value>): ObjectValue {
  return new Map([...object, ...Object.entries(changes)]);
}

export function load({ cloud }: Api, schema: Block, id: Value | undefined): ObjectValue | null {
  const json = cloud.get(String(id));
  return json === undefined ? null : (fromStored(schema, parseJson(json)) as ObjectValue);
}

/** Gives the object an id, if it has none yet. */
export function save({ cloud }: Api, schema: Block, object: ObjectValue): ObjectValue {
  const given = object.get("id");
  const id = given === unknown ? `${nameOf(object)}-${randomBytes(4).toString("hex")}` : String(given);
  const saved = changed(object, { id });
  cloud.put(id, formatJson(toStored(schema, saved)));
  return saved;
}

/** All of a resource type but `put`. */
export function storedInCloud(schema: Block): Omit<ResourceType<Api>, "put"> {
  return {
    schema,
    identity: ["id"],
    replacedBy: ["name"],
    import: (id) => new Map([["id", id]]),
    read(api, current) {
      const found = load(api, schema, current.get("id"));
      const name = nameOf(found ?? current);
      api.cloud.note(`read ${name}`);
      if (api.cloud.faultOf(name) === "read-fails") throw new Refusal("The API is unavailable");
      return found;
    },
    delete({ cloud }, prior) {
      cloud.note(`delete ${nameOf(prior)}`);
      if (cloud.faultOf(nameOf(prior)) === "delete-fails") throw new Refusal("The object is in use");
      cloud.remove(String(prior.get("id")));
    },
  };
}

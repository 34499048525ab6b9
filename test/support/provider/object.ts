// test_object and test_legacy_object: every shape of schema, and every fault.
import { createHash, randomInt } from "node:crypto";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import {
  attribute,
  block,
  dynamicType,
  ExactNumber,
  nested,
  numberType,
  Refusal,
  stringType,
  unknown,
  type ObjectValue,
  type ResourceType,
} from "../../../examples/provider-kit/index.ts";
import { mapAttributes } from "../../../src/engine/lifecycle/nested.ts";
import { changed, nameOf, save, storedInCloud, type Api } from "./api.ts";

/** With TEST_PROVIDER_SCHEMA=0 this is an older release, in which `value` was called `label`. */
const version = Number(process.env.TEST_PROVIDER_SCHEMA ?? 1);

const text = attribute(stringType, "optional");
const entry = { text, serial: attribute(numberType, "computed") };

const schema = block({
  id: attribute(stringType, "computed"),
  name: attribute(stringType, "required"),
  [version === 0 ? "label" : "value"]: text,
  size: attribute(numberType, "optional", "computed"),
  revision: attribute(numberType, "computed"),
  tags: attribute({ kind: "map", element: stringType }, "optional"),
  payload: attribute(dynamicType, "optional"),
  secret: attribute(stringType, "optional", "sensitive"),
  password: attribute(stringType, "optional", "writeOnly"),
  password_sha256: attribute(stringType, "computed"),
  owner: attribute(nested("single", entry), "optional"),
  settings: nested("single", entry),
  limits: nested("group", { text }),
  step: nested("list", entry),
  rule: nested("set", { ...entry, key: attribute(stringType, "optional", "sensitive") }),
  route: nested("map", entry),
});

function panic(): never {
  const frames = Array.from(
    { length: 200 },
    (_, depth) => `main.step${depth}()\n\t/src/test/object.go:${depth + 42} +0x1d\n`,
  );
  writeSync(2, `panic: assignment to entry in nil map\n\ngoroutine 7 [running]:\n${frames.join("")}`);
  process.exit(2);
}

/** What the API makes of a plan: `revision` counts the writes, and every other computed number is 1. */
function complete(planned: ObjectValue, prior: ObjectValue | null, config: ObjectValue): ObjectValue {
  const password = config.get("password");
  const revision = ExactNumber.of(Number(prior?.get("revision") ?? 0) + 1);
  const object = changed(planned, {
    ...(planned.get("revision") === unknown && { revision }),
    password_sha256:
      typeof password === "string" ? createHash("sha256").update(password).digest("hex") : null,
  });
  return mapAttributes(schema, object, ({ type }, value) =>
    type.kind === "number" && value === unknown ? ExactNumber.of(1) : undefined,
  );
}

const upgrade = (stored: ObjectValue) => changed(stored, { value: stored.get("label") ?? null });

export const objectType: ResourceType<Api> = {
  ...storedInCloud(schema),
  version,
  upgrade,
  move(stored, source) {
    if (source.provider.endsWith("/pravo/test") && source.type === "test_legacy_object") {
      return source.version < version ? upgrade(stored) : stored;
    }
    throw new Refusal(`A ${source.type} of ${source.provider} is nothing like it`);
  },
  read(api, current) {
    const stored = api.cloud.get(String(current.get("id")));
    // The API renamed the field along with the provider.
    if (version > 0 && stored?.includes('"label":')) {
      api.cloud.put(String(current.get("id")), stored.replace('"label":', '"value":'));
    }
    return storedInCloud(schema).read(api, current);
  },
  validate(config) {
    if (config.get("name") === "") throw new Refusal("A name cannot be empty", { attribute: "name" });
  },
  plan({ cloud }, planned) {
    if (planned.get("name") === unknown) return planned;
    cloud.note(`plan ${nameOf(planned)}`);
    const fault = cloud.faultOf(nameOf(planned));
    if (fault === "plan-crashes") panic();
    if (fault === "plan-wavers") return changed(planned, { revision: ExactNumber.of(randomInt(2 ** 40)) });
    return fault === "plan-alters" ? changed(planned, { value: "altered" }) : planned;
  },
  async put(api, planned, prior, config) {
    const name = nameOf(planned);
    api.cloud.note(`${prior ? "update" : "create"} ${name}`);
    while (api.cloud.faultOf(name) === "apply-waits") await setTimeout(25);
    const fault = api.cloud.faultOf(name);
    if (fault === "apply-fails") throw new Refusal("The quota is used up", { attribute: "size" });
    if (fault === "apply-nothing") return null;
    const completed = complete(planned, prior, config);
    const object = save(
      api,
      schema,
      fault === "apply-alters" ? changed(completed, { value: "altered" }) : completed,
    );
    switch (fault) {
      case "apply-unknown":
        return changed(object, { revision: unknown });
      case "apply-leaks":
        return changed(object, { password: config.get("password") ?? null });
      case "apply-fails-half-way":
        throw new Refusal("The object was made, but could not be resized", { attribute: "size", object });
      case "apply-hangs":
        if (!api.stopped.aborted) await once(api.stopped, "abort");
        throw new Refusal("Stopped while waiting for the object to be ready", {
          attribute: "revision",
          object,
        });
      case "apply-crashes":
        return panic();
      default:
        return object;
    }
  },
};

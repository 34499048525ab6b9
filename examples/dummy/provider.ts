// A provider with so few possible objects, 260, that its whole state machine can be walked.
import {
  attribute,
  block,
  ExactNumber,
  numberType,
  Refusal,
  serve,
  stringType,
  type ResourceType,
} from "../provider-kit/index.ts";

/** It exists nowhere but in the state. It has no id, so equal inputs make equal objects. */
const dummyResource: ResourceType<object> = {
  schema: block({ a: attribute(stringType, "required"), b: attribute(numberType, "required") }),
  validate(config) {
    const a = config.get("a");
    const b = config.get("b");
    if (typeof a === "string" && !/^[a-z]$/.test(a)) {
      throw new Refusal("Expected one letter from a to z", { attribute: "a" });
    }
    if (b instanceof ExactNumber && !/^\d$/.test(b.text)) {
      throw new Refusal("Expected a whole number from 0 to 9", { attribute: "b" });
    }
  },
  put: (_, planned) => planned,
  read: (_, current) => current,
  delete() {},
};

void serve({ settings: block({}), configure: () => ({}), resources: { dummy_resource: dummyResource } });

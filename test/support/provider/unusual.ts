// A provider that uses the far corners of the protocol. Its objects exist only in the state.
import { randomUUID } from "node:crypto";
import {
  attribute,
  block,
  nested,
  Refusal,
  serve,
  stringType,
  unknown,
  type ObjectValue,
  type ResourceType,
} from "../../../examples/provider-kit/index.ts";
import { elementsOf, SetValue } from "../../../src/model/value.ts";
import { receiveObject, sendObject } from "../../../src/provider/wire/values.ts";
import { changed } from "./api.ts";

const text = attribute(stringType, "optional");
const entry = (name: string) => new Map([["name", name]]);
const inState = {
  put: (_, planned: ObjectValue) => planned,
  read: (_, current: ObjectValue) => current,
  delete() {},
};

/** Adds the rule `default` to whatever is configured, and leaves out the rule `dropped`. */
function withDefaultRule(rule): ResourceType<object> {
  return {
    ...inState,
    schema: block({ name: text, rule }),
    identity: ["name"],
    plan(_, planned) {
      const names = (elementsOf(planned.get("rule") ?? null) ?? []).map((member) => member.get("name"));
      const kept = [...new Set([...names, "default"])].filter((name) => name !== "dropped");
      return changed(planned, { rule: new SetValue(kept.map(entry)) });
    },
  };
}

const disks = nested("list", { name: attribute(stringType, "optional", "computed") }, "computed");
const diskSchema = block({ name: text, disk: disks });
const bootDisk = (object: ObjectValue) => changed(object, { disk: [entry("boot")] });

/** Has a boot disk unless others are configured. */
const machine: ResourceType<object> = {
  ...inState,
  schema: diskSchema,
  plan: (_, planned) => (planned.get("disk") === null ? changed(planned, { disk: unknown }) : planned),
  put: (_, planned) => (planned.get("disk") === unknown ? bootDisk(planned) : planned),
};

/** Its token is drawn while planning, and only the plan's private data can bring it back. */
const ticket: ResourceType<object> = {
  ...inState,
  schema: block({ name: text, token: attribute(stringType, "computed") }),
  replacedBy: ["name"],
};

void serve<object>(
  {
    settings: block({}),
    configure: () => ({}),
    resources: {
      unusual_firewall: withDefaultRule(nested("set", { name: text })),
      unusual_acl: withDefaultRule(attribute(nested("set", { name: text }), "optional")),
      unusual_machine: machine,
      unusual_ticket: ticket,
    },
    dataSources: {
      unusual_image: { schema: diskSchema, read: (_, config) => bootDisk(config) },
      unusual_variable: {
        schema: block({ name: text, value: attribute(stringType, "computed") }),
        read: (_, config) => changed(config, { value: process.env[String(config.get("name"))] ?? null }),
      },
    },
  },
  (handlers) => ({
    ...handlers,
    GetResourceIdentitySchemas(request) {
      if (process.env.IDENTITIES === "refused") throw new Refusal("An identity has no attributes");
      if (process.env.IDENTITIES === "crash") process.exit(2);
      return handlers.GetResourceIdentitySchemas!(request);
    },
    async PlanResourceChange(request) {
      const { computedBlocksAllowed, storePlannedPrivate } = request.clientCapabilities ?? {};
      if (request.typeName === "unusual_machine" && !computedBlocksAllowed)
        throw new Refusal("It needs computed blocks");
      const answer = await handlers.PlanResourceChange!(request);
      const planned =
        request.typeName === "unusual_ticket" && receiveObject(ticket.schema, answer.plannedState);
      if (!planned || planned.get("token") !== unknown) return answer;
      if (!storePlannedPrivate) throw new Refusal("It needs its private data back");
      const token = Buffer.from(request.plannedPrivate).toString() || randomUUID();
      return {
        ...answer,
        plannedState: sendObject(ticket.schema, changed(planned, { token })),
        plannedPrivate: Buffer.from(token),
      };
    },
  }),
);

// The calls about managed resources.
import { withoutPaths, writeOnlyPaths } from "../../src/engine/lifecycle/attributes.ts";
import { mapAttributes } from "../../src/engine/lifecycle/nested.ts";
import { normalizeObject } from "../../src/engine/lifecycle/normalize.ts";
import { parseJson } from "../../src/model/json.ts";
import { stringType, type Type } from "../../src/model/type.ts";
import { equalValues, isObject, unknown, type ObjectValue, type Value } from "../../src/model/value.ts";
import { fromStored } from "../../src/provider/codec/stored.ts";
import type * as wire from "../../src/provider/wire/messages_gen.ts";
import { receiveObject, sendObject, sendValue } from "../../src/provider/wire/values.ts";
import { Refusal, type ResourceType } from "./definition.ts";
import { diagnose, required } from "./diagnostics.ts";

export function identityTypes<Api>({ schema, identity = [] }: ResourceType<Api>): Map<string, Type> {
  return new Map(identity.map((name) => [name, schema.attributes.get(name)?.type ?? stringType]));
}

function sendIdentity<Api>(type: ResourceType<Api>, object: ObjectValue | null): wire.Identity | undefined {
  const values = new Map<string, Value>(type.identity?.map((name) => [name, object?.get(name) ?? null]));
  if (values.size === 0 || [...values.values()].some((value) => value === null || value === unknown))
    return undefined;
  return { identityData: sendValue({ kind: "object", attributes: identityTypes(type) }, values) };
}

function parseStored(stored: wire.Stored | undefined): ObjectValue {
  const value = parseJson(Buffer.from(required(stored, "stored object").json).toString());
  return required(isObject(value) ? value : undefined, "stored object");
}

function objectFrom<Api>({ schema }: ResourceType<Api>, stored: ObjectValue): ObjectValue | null {
  const object = fromStored(schema, stored);
  return isObject(object) ? object : null;
}

export function upgrade<Api>(
  type: ResourceType<Api>,
  request: wire.UpgradeRequest,
): Partial<wire.UpgradeResponse> {
  const stored = parseStored(request.rawState);
  const isOld = request.version < (type.version ?? 0);
  const current = isOld && type.upgrade ? type.upgrade(stored, request.version) : stored;
  return { upgradedState: sendState(type, objectFrom(type, current)) };
}

export function move<Api>(type: ResourceType<Api>, request: wire.MoveRequest): Partial<wire.MoveResponse> {
  if (!type.move) throw new Refusal(`Nothing can be moved to ${request.targetTypeName}`);
  const stored = type.move(parseStored(request.sourceState), {
    provider: request.sourceProviderAddress,
    type: request.sourceTypeName,
    version: request.sourceSchemaVersion,
  });
  const object = objectFrom(type, stored);
  return { targetState: sendState(type, object), targetIdentity: sendIdentity(type, object) };
}

export async function read<Api>(
  api: Api,
  type: ResourceType<Api>,
  request: wire.ReadRequest,
): Promise<Partial<wire.ReadResponse>> {
  const object = await type.read(api, required(receiveObject(type.schema, request.currentState), "object"));
  return { newState: sendState(type, object), newIdentity: sendIdentity(type, object) };
}

export function importObject<Api>(
  type: ResourceType<Api>,
  { typeName, id }: wire.ImportRequest,
): Partial<wire.ImportResponse> {
  if (!type.import) throw new Refusal(`${typeName} cannot be imported`);
  const state = sendState(type, type.import(id));
  return { importedResources: [{ typeName, state, private: new Uint8Array() }] };
}

export async function plan<Api>(
  api: Api,
  type: ResourceType<Api>,
  request: wire.PlanRequest,
): Promise<Partial<wire.PlanResponse>> {
  const { schema, identity = [], replacedBy = [], legacy } = type;
  const prior = receiveObject(schema, request.priorState);
  const config = receiveObject(schema, request.config);
  const proposed = receiveObject(schema, request.proposedNewState);
  if (!config || !proposed) return { plannedState: sendObject(schema, null) };
  const changed = new Map(
    mapAttributes(schema, config, ({ computed, writeOnly }, value) => {
      if (writeOnly) return null;
      return computed && value === null ? unknown : undefined;
    }),
  );
  if (prior) for (const name of identity) changed.set(name, prior.get(name) ?? null);
  // OpenTofu proposes write-only values too, and they are no change.
  const comparable = withoutPaths(proposed, writeOnlyPaths(schema, proposed));
  const usual = prior && equalValues(prior, comparable) ? prior : changed;
  const planned = (await type.plan?.(api, usual)) ?? usual;
  return {
    plannedState: sendObject(schema, planned),
    plannedIdentity: sendIdentity(type, planned),
    // The caller drops those that do not change.
    requiresReplace: replacedBy.map((attributeName) => ({ steps: [{ attributeName }] })),
    legacyTypeSystem: legacy,
  };
}

export async function apply<Api>(
  api: Api,
  type: ResourceType<Api>,
  request: wire.ApplyRequest,
): Promise<Partial<wire.ApplyResponse>> {
  const prior = receiveObject(type.schema, request.priorState);
  const planned = receiveObject(type.schema, request.plannedState);
  const config = receiveObject(type.schema, request.config);
  const answer = (object: ObjectValue | null): Partial<wire.ApplyResponse> => ({
    newState: sendObject(type.schema, object),
    newIdentity: sendIdentity(type, object),
    legacyTypeSystem: type.legacy,
  });
  try {
    if (planned && config) return answer(await type.put(api, planned, prior, config));
    await type.delete(api, required(prior, "object"));
    return answer(null);
  } catch (error) {
    return { ...answer((error instanceof Refusal && error.object) || prior), ...diagnose(error) };
  }
}

function sendState<Api>({ schema }: ResourceType<Api>, object: ObjectValue | null): wire.Encoded {
  return sendObject(schema, object && normalizeObject(schema, object));
}

// From a provider's definition to one handler for each call of protocol 6.
import type { Block } from "../../src/model/schema.ts";
import type { ObjectValue } from "../../src/model/value.ts";
import { encodeMessage, type Message } from "../../src/provider/wire/message.ts";
import * as wire from "../../src/provider/wire/messages_gen.ts";
import { receiveObject, sendObject } from "../../src/provider/wire/values.ts";
import type { Lease, ProviderDefinition } from "./definition.ts";
import { required } from "./diagnostics.ts";
import { apply, identityTypes, importObject, move, plan, read, upgrade } from "./resources.ts";
import { sendSchema, sendType } from "./schema.ts";

type Methods = typeof wire.Protocol6;
type Fields<Codec> = Codec extends Message<infer Each> ? Each : never;
type Response<Name extends keyof Methods> = Partial<Fields<Methods[Name]["response"]>>;

export type Handlers = {
  [Name in keyof Methods]?: (
    request: Fields<Methods[Name]["request"]>,
  ) => Response<Name> | Promise<Response<Name>>;
};

export function handlersOf<Api>(definition: ProviderDefinition<Api>): Handlers {
  const { settings, resources, dataSources = {}, ephemerals = {} } = definition;
  const stop = new AbortController();
  let configured: Api | undefined;
  const api = (): Api => required(configured, "configuration");
  const resource = lookUp(resources);
  const dataSource = lookUp(dataSources);
  const ephemeral = lookUp(ephemerals);
  const accept = (): object => ({});
  return {
    GetProviderSchema: () => ({
      provider: sendSchema(settings),
      resourceSchemas: schemaEntries(resources),
      dataSourceSchemas: schemaEntries(dataSources),
      ephemeralResourceSchemas: schemaEntries(ephemerals),
      serverCapabilities: {
        planDestroy: true,
        getProviderSchemaOptional: true,
        moveResourceState: Object.values(resources).some((type) => type.move !== undefined),
      },
    }),
    GetResourceIdentitySchemas: () => ({
      identitySchemas: Object.entries(resources).flatMap(([key, type]) => {
        const identityAttributes = [...identityTypes(type)].map(([name, each]) => ({
          name,
          type: sendType(each),
        }));
        return type.identity
          ? { key, value: encodeMessage(wire.IdentitySchema, { identityAttributes }) }
          : [];
      }),
    }),
    ValidateProviderConfig: accept,
    ValidateDataResourceConfig: accept,
    ValidateEphemeralResourceConfig: accept,
    async ConfigureProvider(request) {
      configured = await definition.configure(configOf(settings, request), stop.signal);
      return {};
    },
    ValidateResourceConfig(request) {
      const type = resource(request);
      type.validate?.(configOf(type.schema, request));
      return {};
    },
    UpgradeResourceState: (request) => upgrade(resource(request), request),
    ReadResource: (request) => read(api(), resource(request), request),
    PlanResourceChange: (request) => plan(api(), resource(request), request),
    ApplyResourceChange: (request) => apply(api(), resource(request), request),
    ImportResourceState: (request) => importObject(resource(request), request),
    MoveResourceState: (request) => move(resource({ typeName: request.targetTypeName }), request),
    async ReadDataSource(request) {
      const type = dataSource(request);
      return { state: sendObject(type.schema, await type.read(api(), configOf(type.schema, request))) };
    },
    async OpenEphemeralResource(request) {
      const type = ephemeral(request);
      const opened = await type.open(api(), configOf(type.schema, request));
      return { ...sendLease(opened), result: sendObject(type.schema, opened.value) };
    },
    RenewEphemeralResource: async (request) =>
      sendLease(await ephemeral(request).renew(api(), handleOf(request))),
    async CloseEphemeralResource(request) {
      await ephemeral(request).close(api(), handleOf(request));
      return {};
    },
    StopProvider() {
      stop.abort();
      return {};
    },
  };
}

function lookUp<Type>(types: Readonly<Record<string, Type>>): (request: { typeName: string }) => Type {
  const byName = new Map(Object.entries(types));
  return ({ typeName }) => required(byName.get(typeName), `type ${typeName}`);
}

function schemaEntries(
  types: Readonly<Record<string, { schema: Block; version?: number }>>,
): wire.SchemaEntry[] {
  return Object.entries(types).map(([key, { schema, version }]) => ({
    key,
    value: sendSchema(schema, version),
  }));
}

function configOf(schema: Block, { config }: { config?: wire.Encoded }): ObjectValue {
  return required(receiveObject(schema, config), "configuration");
}

function handleOf(request: wire.LeaseRequest): string {
  return Buffer.from(request.private).toString();
}

function sendLease({ handle, renewAt }: Lease): Partial<wire.RenewResponse> {
  return {
    private: Buffer.from(handle),
    renewAt:
      renewAt === undefined
        ? undefined
        : { seconds: Math.floor(renewAt / 1000), nanos: (renewAt % 1000) * 1e6 },
  };
}

import { PravoError, type Diagnostic } from "../model/diagnostic.ts";
import { formatJson } from "../model/json.ts";
import type { Block, Catalog } from "../model/schema.ts";
import { counted } from "../model/text.ts";
import type { ObjectValue, Value } from "../model/value.ts";
import { packBlocks } from "./codec/blocks.ts";
import { Mismatch } from "./codec/mismatch.ts";
import { toStored, toStoredUntyped } from "./codec/stored.ts";
import type { Connection } from "./process/connection.ts";
import type {
  Answer,
  ApplyRequest,
  Lease,
  MoveSource,
  ObjectAnswer,
  PlanAnswer,
  PlanRequest,
  Provider,
  RemoteObject,
} from "./provider.ts";
import type { Method } from "./wire/message.ts";
import type * as wire from "./wire/messages_gen.ts";
import type { WireSchema } from "./wire/schema.ts";
import {
  receiveDiagnostics,
  receiveObject,
  receivePath,
  receivePrivate,
  receiveValue,
  sendConfiguration,
  sendObject,
  sendValue,
} from "./wire/values.ts";

/** Providers switch features by the version of Terraform that they believe is calling. */
const TERRAFORM_VERSION = "1.13.0";

const clientCapabilities: wire.ClientCapabilities = {
  deferralAllowed: false,
  writeOnlyAttributesAllowed: true,
  storePlannedPrivate: true,
  computedBlocksAllowed: true,
};

type Identity = RemoteObject["identity"];

/** A provider at the other end of a connection. */
export class GrpcProvider implements Provider {
  readonly schema: WireSchema;
  readonly #connection: Connection;
  readonly #methods: Connection["methods"];
  readonly #subject: string | undefined;

  constructor(connection: Connection, schema: WireSchema, subject?: string) {
    this.schema = schema;
    this.#connection = connection;
    this.#methods = connection.methods;
    this.#subject = subject;
  }

  about(subject: string): Provider {
    return new GrpcProvider(this.#connection, this.schema, subject);
  }

  async configure(configuration: ObjectValue): Promise<Answer> {
    const request = (): wire.ConfigureRequest => ({
      terraformVersion: TERRAFORM_VERSION,
      config: sendObject(this.schema.configuration, configuration),
      clientCapabilities,
    });
    const validated = await this.#ask(this.#methods.ValidateProviderConfig, request, nothing);
    if (hasFailed(validated)) return validated;
    const configured = await this.#ask(this.#methods.ConfigureProvider, request, nothing);
    return { diagnostics: [...validated.diagnostics, ...configured.diagnostics] };
  }

  async validate(
    mode: "managed" | "data" | "ephemeral",
    type: string,
    configuration: ObjectValue,
  ): Promise<Answer> {
    const { resources, dataSources, ephemerals } = this.schema;
    const { block } = this.#entry(
      { managed: resources, data: dataSources, ephemeral: ephemerals }[mode],
      type,
    );
    const request = (): wire.ConfigRequest => ({
      clientCapabilities,
      ...configRequest(type, block, configuration),
    });
    if (mode === "managed") return this.#ask(this.#methods.ValidateResourceConfig, request, nothing);
    const method = mode === "data" ? "ValidateDataResourceConfig" : "ValidateEphemeralResourceConfig";
    return this.#ask(this.#methods[method], request, nothing);
  }

  async upgrade(type: string, schemaVersion: number, stored: RemoteObject): Promise<ObjectAnswer> {
    const { version, block } = this.#entry(this.schema.resources, type);
    if (schemaVersion > version) return { ...this.#tooNew("schema", schemaVersion, version), object: null };
    const json =
      schemaVersion === version
        ? toStored(block, stored.attributes)
        : toStoredUntyped(packBlocks(block, stored.attributes));
    const { attributes, ...upgraded } = await this.#ask(
      this.#methods.UpgradeResourceState,
      () => ({ typeName: type, version: schemaVersion, rawState: storedJson(json) }),
      ({ upgradedState }) => ({ attributes: receiveObject(block, upgradedState) }),
    );
    if (hasFailed(upgraded)) return { ...upgraded, object: null };
    // To pass this on as "no object" would make the engine forget something that exists.
    if (!attributes)
      return { ...failure("The provider returned nothing for the stored object"), object: null };
    const { identity, ...answer } = await this.#upgradeIdentity(type, stored.identity);
    const object = {
      attributes,
      ...(stored.private && { private: stored.private }),
      ...(identity && { identity }),
    };
    return {
      diagnostics: [...upgraded.diagnostics, ...answer.diagnostics],
      object: hasFailed(answer) ? null : object,
    };
  }

  async read(type: string, current: RemoteObject): Promise<ObjectAnswer> {
    const { block } = this.#entry(this.schema.resources, type);
    return this.#ask(
      this.#methods.ReadResource,
      () => ({
        typeName: type,
        currentState: sendObject(block, current.attributes),
        private: current.private,
        currentIdentity: this.#sendIdentity(type, current.identity),
        clientCapabilities,
      }),
      (response) => ({
        object: this.#receive(type, block, response.newState, response.private, response.newIdentity),
      }),
    );
  }

  async plan(request: PlanRequest): Promise<PlanAnswer> {
    const { type, prior, proposed, configuration, private: carried, mayDefer = false } = request;
    const { block } = this.#entry(this.schema.resources, type);
    return this.#ask(
      this.#methods.PlanResourceChange,
      () => ({
        typeName: type,
        config: sendConfiguration(block, configuration),
        priorState: sendObject(block, prior?.attributes ?? null),
        proposedNewState: sendObject(block, proposed),
        priorPrivate: carried ?? prior?.private,
        plannedPrivate: request.plannedPrivate,
        priorIdentity: this.#sendIdentity(type, prior?.identity),
        clientCapabilities: { ...clientCapabilities, deferralAllowed: mayDefer },
      }),
      ({ plannedState, plannedPrivate, plannedIdentity, requiresReplace, legacyTypeSystem, deferred }) => ({
        object: this.#receive(type, block, plannedState, plannedPrivate, plannedIdentity),
        ...receivePrivate(plannedPrivate),
        requiresReplace: requiresReplace.map(receivePath),
        legacy: legacyTypeSystem,
        ...(mayDefer && deferred && { deferred: true }),
      }),
    );
  }

  async apply(request: ApplyRequest): Promise<ObjectAnswer & { readonly legacy: boolean }> {
    const { type } = request;
    const { block } = this.#entry(this.schema.resources, type);
    return this.#ask(
      this.#methods.ApplyResourceChange,
      () => ({
        typeName: type,
        config: sendConfiguration(block, request.configuration),
        priorState: sendObject(block, request.prior),
        plannedState: sendObject(block, request.planned),
        plannedPrivate: request.private,
        plannedIdentity: this.#sendIdentity(type, request.identity),
      }),
      (response) => ({
        object: this.#receive(type, block, response.newState, response.private, response.newIdentity),
        legacy: response.legacyTypeSystem,
      }),
    );
  }

  async import(type: string, id: string): Promise<ObjectAnswer> {
    const { block } = this.#entry(this.schema.resources, type);
    const { objects, diagnostics } = await this.#ask(
      this.#methods.ImportResourceState,
      () => ({ typeName: type, id, clientCapabilities }),
      // Some providers add related objects of other types.
      ({ importedResources }) => ({
        objects: importedResources
          .filter(({ typeName }) => typeName === type)
          .map((imported) => this.#receive(type, block, imported.state, imported.private, imported.identity)),
      }),
    );
    if (objects.length <= 1) return { diagnostics, object: objects[0] ?? null };
    return {
      ...failure(`The id stands for ${objects.length} objects, and an address holds one`),
      object: null,
    };
  }

  async move(type: string, { provider, type: sourceType, object }: MoveSource): Promise<ObjectAnswer> {
    const { block } = this.#entry(this.schema.resources, type);
    if (!this.schema.movesObjects)
      return { ...failure("It takes over no objects of other types"), object: null };
    // The source's own provider may be gone by now, so its schema cannot be counted on.
    const sourceBlock = this.schema.resources.get(sourceType)?.block;
    const attributes = sourceBlock ? packBlocks(sourceBlock, object.attributes) : object.attributes;
    return this.#ask(
      this.#methods.MoveResourceState,
      () => ({
        sourceProviderAddress: provider,
        sourceTypeName: sourceType,
        sourceSchemaVersion: object.schemaVersion,
        sourceState: storedJson(toStoredUntyped(attributes)),
        sourcePrivate: object.private,
        sourceIdentity: object.identity && storedJson(object.identity.value),
        sourceIdentitySchemaVersion: object.identity?.version,
        targetTypeName: type,
      }),
      ({ targetState, targetPrivate, targetIdentity }) => ({
        object: this.#receive(type, block, targetState, targetPrivate, targetIdentity),
      }),
    );
  }

  async readData(
    type: string,
    configuration: ObjectValue,
  ): Promise<Answer & { readonly value: ObjectValue | null }> {
    const { block } = this.#entry(this.schema.dataSources, type);
    return this.#ask(
      this.#methods.ReadDataSource,
      () => configRequest(type, block, configuration),
      ({ state }) => ({ value: receiveObject(block, state) }),
    );
  }

  async openEphemeral(
    type: string,
    configuration: ObjectValue,
  ): Promise<Lease & { readonly value: ObjectValue | null }> {
    const { block } = this.#entry(this.schema.ephemerals, type);
    return this.#ask(
      this.#methods.OpenEphemeralResource,
      () => configRequest(type, block, configuration),
      (response) => ({ ...leaseOf(response), value: receiveObject(block, response.result) }),
    );
  }

  renewEphemeral(type: string, privateData: Uint8Array | undefined): Promise<Lease> {
    return this.#ask(
      this.#methods.RenewEphemeralResource,
      () => ({ typeName: type, private: privateData }),
      leaseOf,
    );
  }

  closeEphemeral(type: string, privateData: Uint8Array | undefined): Promise<Answer> {
    return this.#ask(
      this.#methods.CloseEphemeralResource,
      () => ({ typeName: type, private: privateData }),
      nothing,
    );
  }

  async call(name: string, args: readonly Value[]): Promise<Answer & { readonly result: Value }> {
    const { parameters, variadic, result: resultType } = this.#entry(this.schema.functions, name);
    const encoded = this.#sending(() =>
      args.map((argument, index) => {
        const parameter = parameters[index] ?? variadic;
        if (!parameter) throw new Mismatch(`has more than ${counted(parameters.length, "argument")}`);
        return sendValue(parameter.type, argument);
      }),
    );
    const { result, error } = await this.#connection.call(
      this.#methods.CallFunction,
      {
        name,
        arguments: encoded,
      },
      this.#subject,
    );
    if (!error) return { diagnostics: [], result: this.#receiving(() => receiveValue(resultType, result)) };
    const { text, functionArgument } = error;
    const place = functionArgument === undefined ? {} : { attribute: ["args", functionArgument] };
    return { ...failure(text, place), result: null };
  }

  async stop(): Promise<void> {
    // A provider that cannot be told has died, which the calls in flight report.
    await this.#connection.call(this.#methods.StopProvider, {}).catch(nothing);
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #upgradeIdentity(type: string, stored: Identity): Promise<Answer & { readonly identity?: Identity }> {
    const current = this.schema.identities.get(type);
    if (!stored || !current) return { diagnostics: [] };
    if (stored.version > current.version) return this.#tooNew("identity", stored.version, current.version);
    // The plugin framework takes a request to upgrade from the current version for a bug, and refuses it.
    if (stored.version === current.version) return { diagnostics: [], identity: stored };
    return this.#ask(
      this.#methods.UpgradeResourceIdentity,
      () => ({ typeName: type, version: stored.version, rawIdentity: storedJson(stored.value) }),
      ({ upgradedIdentity }) => ({ identity: this.#receiveIdentity(type, upgradedIdentity) }),
    );
  }

  #tooNew(what: string, stored: number, current: number): Answer {
    return failure("The object was recorded by a newer version of its provider", {
      detail:
        `It has ${what} version ${stored}, and ${this.#connection.name} knows only up to ${current}. ` +
        "Raise the provider's $version and run `pravo init --upgrade`.",
    });
  }

  #sendIdentity(type: string, identity: Identity): wire.Identity | undefined {
    const schema = this.schema.identities.get(type);
    return schema && identity && { identityData: sendValue(schema.type, identity.value) };
  }

  #receiveIdentity(type: string, identity: wire.Identity | undefined): Identity {
    const schema = this.schema.identities.get(type);
    const value = schema ? receiveValue(schema.type, identity?.identityData) : null;
    return schema && value !== null ? { version: schema.version, value } : undefined;
  }

  #receive(
    type: string,
    block: Block,
    state: wire.Encoded | undefined,
    bytes: Uint8Array,
    encodedIdentity: wire.Identity | undefined,
  ): RemoteObject | null {
    const attributes = receiveObject(block, state);
    const identity = this.#receiveIdentity(type, encodedIdentity);
    return attributes && { attributes, ...receivePrivate(bytes), ...(identity && { identity }) };
  }

  #entry<Entry>(catalog: Catalog<Entry>, name: string): Entry {
    const entry = catalog.get(name);
    if (entry) return entry;
    throw new PravoError("failure", `${this.#connection.name} has no ${name}`, {
      hint: "Use a version of the provider that has it.",
    });
  }

  async #ask<Request, Response extends wire.Diagnostics, Result>(
    method: Method<Request, Response>,
    request: () => Partial<NoInfer<Request>>,
    result: (response: Response) => Result,
  ): Promise<Answer & Result> {
    const response = await this.#connection.call(method, this.#sending(request), this.#subject);
    return { diagnostics: receiveDiagnostics(response), ...this.#receiving(() => result(response)) };
  }

  #sending<Result>(encode: () => Result): Result {
    return this.#explaining(encode, "cannot take a value that does not fit its schema");
  }

  #receiving<Result>(decode: () => Result): Result {
    const hint = "This is a fault in the provider: report it to its maintainers.";
    return this.#explaining(decode, "answered with a value that does not fit its schema", hint);
  }

  #explaining<Result>(convert: () => Result, problem: string, hint?: string): Result {
    try {
      return convert();
    } catch (cause) {
      if (!(cause instanceof Mismatch)) throw cause;
      throw new PravoError("failure", `${this.#connection.name} ${problem}: ${cause.describe()}`, {
        hint,
        cause,
      });
    }
  }
}

function nothing(): object {
  return {};
}

function hasFailed({ diagnostics }: Answer): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

function failure(summary: string, more: Pick<Diagnostic, "detail" | "attribute"> = {}): Answer {
  return { diagnostics: [{ severity: "error", summary, ...more }] };
}

function configRequest(typeName: string, block: Block, config: ObjectValue | null): wire.PlainConfigRequest {
  return { typeName, config: sendConfiguration(block, config) };
}

function storedJson(value: Value): wire.Stored {
  return { json: Buffer.from(formatJson(value)) };
}

function leaseOf({ private: bytes, renewAt }: wire.RenewResponse): Omit<Lease, "diagnostics"> {
  return {
    ...receivePrivate(bytes),
    ...(renewAt && { renewAt: renewAt.seconds * 1000 + Math.floor(renewAt.nanos / 1e6) }),
  };
}

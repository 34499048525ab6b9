import {
  typeOfNested,
  type Attribute,
  type Block,
  type Catalog,
  type FunctionSignature,
  type Nested,
  type NestedBlock,
  type Nesting,
  type Parameter,
  type ProviderSchema,
  type Schema,
} from "../../model/schema.ts";
import { byText } from "../../model/text.ts";
import { dynamicType, type Type } from "../../model/type.ts";
import { parseType } from "../codec/types.ts";
import { decodeMessage } from "./message.ts";
import * as wire from "./messages_gen.ts";

/** A provider's answers about itself, exactly as they arrived. */
export interface RawSchema {
  readonly protocol: 5 | 6;
  readonly schema: Uint8Array;
  readonly identities: Uint8Array;
}

export interface IdentitySchema {
  readonly version: number;
  readonly type: Type;
}

/** What the engine is told about a provider, and what only this layer needs. */
export interface WireSchema extends ProviderSchema {
  readonly identities: Catalog<IdentitySchema>;
  /** A new process works without having been asked for its schema. */
  readonly isSchemaCallOptional: boolean;
  /** It can be asked to take over an object of another type. */
  readonly movesObjects: boolean;
}

export const NESTING_MODES: Readonly<Record<Nesting, number>> = {
  single: wire.Nesting.SINGLE,
  list: wire.Nesting.LIST,
  set: wire.Nesting.SET,
  map: wire.Nesting.MAP,
  group: wire.Nesting.GROUP,
};

/** Indexes the entries by name and decodes none of them. */
export function openSchema({ protocol, schema, identities }: RawSchema): WireSchema {
  const response = decodeMessage(wire.SchemaResponse, schema);
  const schemaOf = (bytes: Uint8Array): Schema => {
    const { version, block } = decodeMessage(wire.Schema, bytes);
    return { version, block: blockOf(block, protocol) };
  };
  return {
    protocol,
    configuration: schemaOf(response.provider).block,
    resources: lazyCatalog(response.resourceSchemas, schemaOf),
    dataSources: lazyCatalog(response.dataSourceSchemas, schemaOf),
    ephemerals: lazyCatalog(response.ephemeralResourceSchemas, schemaOf),
    functions: lazyCatalog(response.functions, signatureOf),
    identities: lazyCatalog(
      decodeMessage(wire.IdentitySchemasResponse, identities).identitySchemas,
      identityOf,
    ),
    plansDestroy: response.serverCapabilities?.planDestroy ?? false,
    isSchemaCallOptional: response.serverCapabilities?.getProviderSchemaOptional ?? false,
    movesObjects: response.serverCapabilities?.moveResourceState ?? false,
  };
}

function lazyCatalog<Entry>(
  entries: readonly wire.SchemaEntry[],
  decode: (bytes: Uint8Array) => Entry,
): Catalog<Entry> {
  const raw = new Map(entries.map(({ key, value }) => [key, value]));
  const decoded = new Map<string, Entry>();
  let names: readonly string[] | undefined;
  return {
    names: () => (names ??= [...raw.keys()].sort()),
    get(name) {
      const bytes = raw.get(name);
      if (bytes && !decoded.has(name)) decoded.set(name, decode(bytes));
      return decoded.get(name);
    },
  };
}

/** Providers list some things in an order that changes from run to run. */
function sortedMap<Entry>(entries: (readonly [string, Entry])[]): ReadonlyMap<string, Entry> {
  return new Map(entries.sort(([a], [b]) => byText(a, b)));
}

function blockOf(block: wire.Block | undefined, protocol: 5 | 6): Block {
  const { attributes = [], blockTypes = [], description = "", deprecated = false } = block ?? {};
  const nestedBlockOf = ({ nesting, block, minItems, maxItems }: wire.NestedBlock): NestedBlock => ({
    nesting: nestingOf(nesting),
    block: blockOf(block, protocol),
    minItems,
    maxItems,
    computed: block?.computed ?? false,
  });
  return {
    attributes: attributesOf(
      attributes.map((bytes) =>
        protocol === 5 ? decodeMessage(wire.Attribute5, bytes) : decodeMessage(wire.Attribute, bytes),
      ),
    ),
    blocks: sortedMap(blockTypes.map((nested) => [nested.typeName, nestedBlockOf(nested)])),
    description,
    deprecated,
  };
}

function attributesOf(attributes: readonly wire.Attribute[]): ReadonlyMap<string, Attribute> {
  return sortedMap<Attribute>(
    attributes.map(({ name, type, nestedType, ...traits }) => {
      if (!nestedType) return [name, { type: parseType(type), ...traits }];
      const members = attributesOf(nestedType.attributes);
      const nested: Nested = {
        nesting: nestingOf(nestedType.nesting),
        block: { attributes: members, blocks: new Map(), description: "", deprecated: false },
      };
      return [name, { type: typeOfNested(nested), nested, ...traits }];
    }),
  );
}

function nestingOf(mode: number): Nesting {
  const nestings = Object.keys(NESTING_MODES) as Nesting[];
  return nestings.find((nesting) => NESTING_MODES[nesting] === mode) ?? "single";
}

function signatureOf(bytes: Uint8Array): FunctionSignature {
  const signature = decodeMessage(wire.Signature, bytes);
  return {
    parameters: signature.parameters.map(parameterOf),
    ...(signature.variadicParameter && { variadic: parameterOf(signature.variadicParameter) }),
    result: signature.return ? parseType(signature.return.type) : dynamicType,
    description: signature.description || signature.summary,
    deprecated: signature.deprecationMessage !== "",
  };
}

function parameterOf({ name, type, allowNullValue, description }: wire.Parameter): Parameter {
  return { name, type: parseType(type), allowNull: allowNullValue, description };
}

function identityOf(bytes: Uint8Array): IdentitySchema {
  const { version, identityAttributes } = decodeMessage(wire.IdentitySchema, bytes);
  const attributes = sortedMap(identityAttributes.map(({ name, type }) => [name, parseType(type)]));
  return { version, type: { kind: "object", attributes } };
}

// Generated from proto/provider.proto by scripts/generate-wire.mjs. Do not edit.

import { NO_BYTES, type Message } from "./message.ts";

export const Severity = { SEVERITY_INVALID: 0, ERROR: 1, WARNING: 2 } as const;

export const Nesting = { NESTING_INVALID: 0, SINGLE: 1, LIST: 2, SET: 3, MAP: 4, GROUP: 5 } as const;

export interface Empty {
}
export const Empty: Message<Empty> = {
  read: (pbf, end) => pbf.readFields<Empty>((tag, message) => {
  }, {  }, end),
  write: (message, pbf) => {
  },
};

export interface Printed {
  data: Uint8Array;
}
export const Printed: Message<Printed> = {
  read: (pbf, end) => pbf.readFields<Printed>((tag, message) => {
    if (tag === 2) message.data = pbf.readBytes();
  }, { data: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.data) pbf.writeBytesField(2, message.data);
  },
};

export interface Encoded {
  msgpack: Uint8Array;
  json: Uint8Array;
}
export const Encoded: Message<Encoded> = {
  read: (pbf, end) => pbf.readFields<Encoded>((tag, message) => {
    if (tag === 1) message.msgpack = pbf.readBytes();
    if (tag === 2) message.json = pbf.readBytes();
  }, { msgpack: NO_BYTES, json: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.msgpack) pbf.writeBytesField(1, message.msgpack);
    if (message.json) pbf.writeBytesField(2, message.json);
  },
};

export interface Stored {
  json: Uint8Array;
}
export const Stored: Message<Stored> = {
  read: (pbf, end) => pbf.readFields<Stored>((tag, message) => {
    if (tag === 1) message.json = pbf.readBytes();
  }, { json: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.json) pbf.writeBytesField(1, message.json);
  },
};

export interface Identity {
  identityData?: Encoded;
}
export const Identity: Message<Identity> = {
  read: (pbf, end) => pbf.readFields<Identity>((tag, message) => {
    if (tag === 1) message.identityData = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
  }, { identityData: undefined }, end),
  write: (message, pbf) => {
    if (message.identityData !== undefined) pbf.writeMessage(1, Encoded.write, message.identityData);
  },
};

export interface AttributePath {
  steps: Step[];
}
export const AttributePath: Message<AttributePath> = {
  read: (pbf, end) => pbf.readFields<AttributePath>((tag, message) => {
    if (tag === 1) message.steps.push(Step.read(pbf, pbf.readVarint() + pbf.pos));
  }, { steps: [] }, end),
  write: (message, pbf) => {
    for (const item of message.steps ?? []) pbf.writeMessage(1, Step.write, item);
  },
};

export interface Step {
  attributeName?: string;
  elementKeyString?: string;
  elementKeyInt?: number;
}
export const Step: Message<Step> = {
  read: (pbf, end) => pbf.readFields<Step>((tag, message) => {
    if (tag === 1) message.attributeName = pbf.readString();
    if (tag === 2) message.elementKeyString = pbf.readString();
    if (tag === 3) message.elementKeyInt = pbf.readVarint(true);
  }, { attributeName: undefined, elementKeyString: undefined, elementKeyInt: undefined }, end),
  write: (message, pbf) => {
    if (message.attributeName !== undefined) pbf.writeStringField(1, message.attributeName);
    if (message.elementKeyString !== undefined) pbf.writeStringField(2, message.elementKeyString);
    if (message.elementKeyInt !== undefined) pbf.writeVarintField(3, message.elementKeyInt);
  },
};

export interface Diagnostic {
  severity: number;
  summary: string;
  detail: string;
  attribute?: AttributePath;
}
export const Diagnostic: Message<Diagnostic> = {
  read: (pbf, end) => pbf.readFields<Diagnostic>((tag, message) => {
    if (tag === 1) message.severity = pbf.readVarint(true);
    if (tag === 2) message.summary = pbf.readString();
    if (tag === 3) message.detail = pbf.readString();
    if (tag === 4) message.attribute = AttributePath.read(pbf, pbf.readVarint() + pbf.pos);
  }, { severity: 0, summary: "", detail: "", attribute: undefined }, end),
  write: (message, pbf) => {
    if (message.severity) pbf.writeVarintField(1, message.severity);
    if (message.summary) pbf.writeStringField(2, message.summary);
    if (message.detail) pbf.writeStringField(3, message.detail);
    if (message.attribute !== undefined) pbf.writeMessage(4, AttributePath.write, message.attribute);
  },
};

export interface Diagnostics {
  diagnostics: Diagnostic[];
}
export const Diagnostics: Message<Diagnostics> = {
  read: (pbf, end) => pbf.readFields<Diagnostics>((tag, message) => {
    if (tag === 1) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { diagnostics: [] }, end),
  write: (message, pbf) => {
    for (const item of message.diagnostics ?? []) pbf.writeMessage(1, Diagnostic.write, item);
  },
};

export interface ClientCapabilities {
  deferralAllowed: boolean;
  writeOnlyAttributesAllowed: boolean;
  storePlannedPrivate: boolean;
  computedBlocksAllowed: boolean;
}
export const ClientCapabilities: Message<ClientCapabilities> = {
  read: (pbf, end) => pbf.readFields<ClientCapabilities>((tag, message) => {
    if (tag === 1) message.deferralAllowed = pbf.readBoolean();
    if (tag === 2) message.writeOnlyAttributesAllowed = pbf.readBoolean();
    if (tag === 3) message.storePlannedPrivate = pbf.readBoolean();
    if (tag === 4) message.computedBlocksAllowed = pbf.readBoolean();
  }, { deferralAllowed: false, writeOnlyAttributesAllowed: false, storePlannedPrivate: false, computedBlocksAllowed: false }, end),
  write: (message, pbf) => {
    if (message.deferralAllowed) pbf.writeBooleanField(1, message.deferralAllowed);
    if (message.writeOnlyAttributesAllowed) pbf.writeBooleanField(2, message.writeOnlyAttributesAllowed);
    if (message.storePlannedPrivate) pbf.writeBooleanField(3, message.storePlannedPrivate);
    if (message.computedBlocksAllowed) pbf.writeBooleanField(4, message.computedBlocksAllowed);
  },
};

export interface Timestamp {
  seconds: number;
  nanos: number;
}
export const Timestamp: Message<Timestamp> = {
  read: (pbf, end) => pbf.readFields<Timestamp>((tag, message) => {
    if (tag === 1) message.seconds = pbf.readVarint(true);
    if (tag === 2) message.nanos = pbf.readVarint(true);
  }, { seconds: 0, nanos: 0 }, end),
  write: (message, pbf) => {
    if (message.seconds) pbf.writeVarintField(1, message.seconds);
    if (message.nanos) pbf.writeVarintField(2, message.nanos);
  },
};

export interface SchemaResponse {
  provider: Uint8Array;
  resourceSchemas: SchemaEntry[];
  dataSourceSchemas: SchemaEntry[];
  diagnostics: Diagnostic[];
  serverCapabilities?: ServerCapabilities;
  functions: FunctionEntry[];
  ephemeralResourceSchemas: SchemaEntry[];
}
export const SchemaResponse: Message<SchemaResponse> = {
  read: (pbf, end) => pbf.readFields<SchemaResponse>((tag, message) => {
    if (tag === 1) message.provider = pbf.readBytes();
    if (tag === 2) message.resourceSchemas.push(SchemaEntry.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 3) message.dataSourceSchemas.push(SchemaEntry.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 4) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 6) message.serverCapabilities = ServerCapabilities.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 7) message.functions.push(FunctionEntry.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 8) message.ephemeralResourceSchemas.push(SchemaEntry.read(pbf, pbf.readVarint() + pbf.pos));
  }, { provider: NO_BYTES, resourceSchemas: [], dataSourceSchemas: [], diagnostics: [], serverCapabilities: undefined, functions: [], ephemeralResourceSchemas: [] }, end),
  write: (message, pbf) => {
    if (message.provider) pbf.writeBytesField(1, message.provider);
    for (const item of message.resourceSchemas ?? []) pbf.writeMessage(2, SchemaEntry.write, item);
    for (const item of message.dataSourceSchemas ?? []) pbf.writeMessage(3, SchemaEntry.write, item);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(4, Diagnostic.write, item);
    if (message.serverCapabilities !== undefined) pbf.writeMessage(6, ServerCapabilities.write, message.serverCapabilities);
    for (const item of message.functions ?? []) pbf.writeMessage(7, FunctionEntry.write, item);
    for (const item of message.ephemeralResourceSchemas ?? []) pbf.writeMessage(8, SchemaEntry.write, item);
  },
};

export interface ServerCapabilities {
  planDestroy: boolean;
  getProviderSchemaOptional: boolean;
  moveResourceState: boolean;
}
export const ServerCapabilities: Message<ServerCapabilities> = {
  read: (pbf, end) => pbf.readFields<ServerCapabilities>((tag, message) => {
    if (tag === 1) message.planDestroy = pbf.readBoolean();
    if (tag === 2) message.getProviderSchemaOptional = pbf.readBoolean();
    if (tag === 3) message.moveResourceState = pbf.readBoolean();
  }, { planDestroy: false, getProviderSchemaOptional: false, moveResourceState: false }, end),
  write: (message, pbf) => {
    if (message.planDestroy) pbf.writeBooleanField(1, message.planDestroy);
    if (message.getProviderSchemaOptional) pbf.writeBooleanField(2, message.getProviderSchemaOptional);
    if (message.moveResourceState) pbf.writeBooleanField(3, message.moveResourceState);
  },
};

export interface SchemaEntry {
  key: string;
  value: Uint8Array;
}
export const SchemaEntry: Message<SchemaEntry> = {
  read: (pbf, end) => pbf.readFields<SchemaEntry>((tag, message) => {
    if (tag === 1) message.key = pbf.readString();
    if (tag === 2) message.value = pbf.readBytes();
  }, { key: "", value: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.key) pbf.writeStringField(1, message.key);
    if (message.value) pbf.writeBytesField(2, message.value);
  },
};

export interface Schema {
  version: number;
  block?: Block;
}
export const Schema: Message<Schema> = {
  read: (pbf, end) => pbf.readFields<Schema>((tag, message) => {
    if (tag === 1) message.version = pbf.readVarint(true);
    if (tag === 2) message.block = Block.read(pbf, pbf.readVarint() + pbf.pos);
  }, { version: 0, block: undefined }, end),
  write: (message, pbf) => {
    if (message.version) pbf.writeVarintField(1, message.version);
    if (message.block !== undefined) pbf.writeMessage(2, Block.write, message.block);
  },
};

export interface Block {
  attributes: Uint8Array[];
  blockTypes: NestedBlock[];
  description: string;
  deprecated: boolean;
  computed: boolean;
}
export const Block: Message<Block> = {
  read: (pbf, end) => pbf.readFields<Block>((tag, message) => {
    if (tag === 2) message.attributes.push(pbf.readBytes());
    if (tag === 3) message.blockTypes.push(NestedBlock.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 4) message.description = pbf.readString();
    if (tag === 6) message.deprecated = pbf.readBoolean();
    if (tag === 8) message.computed = pbf.readBoolean();
  }, { attributes: [], blockTypes: [], description: "", deprecated: false, computed: false }, end),
  write: (message, pbf) => {
    for (const item of message.attributes ?? []) pbf.writeBytesField(2, item);
    for (const item of message.blockTypes ?? []) pbf.writeMessage(3, NestedBlock.write, item);
    if (message.description) pbf.writeStringField(4, message.description);
    if (message.deprecated) pbf.writeBooleanField(6, message.deprecated);
    if (message.computed) pbf.writeBooleanField(8, message.computed);
  },
};

export interface Attribute {
  name: string;
  type: Uint8Array;
  description: string;
  required: boolean;
  optional: boolean;
  computed: boolean;
  sensitive: boolean;
  deprecated: boolean;
  nestedType?: NestedType;
  writeOnly: boolean;
}
export const Attribute: Message<Attribute> = {
  read: (pbf, end) => pbf.readFields<Attribute>((tag, message) => {
    if (tag === 1) message.name = pbf.readString();
    if (tag === 2) message.type = pbf.readBytes();
    if (tag === 3) message.description = pbf.readString();
    if (tag === 4) message.required = pbf.readBoolean();
    if (tag === 5) message.optional = pbf.readBoolean();
    if (tag === 6) message.computed = pbf.readBoolean();
    if (tag === 7) message.sensitive = pbf.readBoolean();
    if (tag === 9) message.deprecated = pbf.readBoolean();
    if (tag === 10) message.nestedType = NestedType.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 11) message.writeOnly = pbf.readBoolean();
  }, { name: "", type: NO_BYTES, description: "", required: false, optional: false, computed: false, sensitive: false, deprecated: false, nestedType: undefined, writeOnly: false }, end),
  write: (message, pbf) => {
    if (message.name) pbf.writeStringField(1, message.name);
    if (message.type) pbf.writeBytesField(2, message.type);
    if (message.description) pbf.writeStringField(3, message.description);
    if (message.required) pbf.writeBooleanField(4, message.required);
    if (message.optional) pbf.writeBooleanField(5, message.optional);
    if (message.computed) pbf.writeBooleanField(6, message.computed);
    if (message.sensitive) pbf.writeBooleanField(7, message.sensitive);
    if (message.deprecated) pbf.writeBooleanField(9, message.deprecated);
    if (message.nestedType !== undefined) pbf.writeMessage(10, NestedType.write, message.nestedType);
    if (message.writeOnly) pbf.writeBooleanField(11, message.writeOnly);
  },
};

export interface Attribute5 {
  name: string;
  type: Uint8Array;
  description: string;
  required: boolean;
  optional: boolean;
  computed: boolean;
  sensitive: boolean;
  deprecated: boolean;
  writeOnly: boolean;
}
export const Attribute5: Message<Attribute5> = {
  read: (pbf, end) => pbf.readFields<Attribute5>((tag, message) => {
    if (tag === 1) message.name = pbf.readString();
    if (tag === 2) message.type = pbf.readBytes();
    if (tag === 3) message.description = pbf.readString();
    if (tag === 4) message.required = pbf.readBoolean();
    if (tag === 5) message.optional = pbf.readBoolean();
    if (tag === 6) message.computed = pbf.readBoolean();
    if (tag === 7) message.sensitive = pbf.readBoolean();
    if (tag === 9) message.deprecated = pbf.readBoolean();
    if (tag === 10) message.writeOnly = pbf.readBoolean();
  }, { name: "", type: NO_BYTES, description: "", required: false, optional: false, computed: false, sensitive: false, deprecated: false, writeOnly: false }, end),
  write: (message, pbf) => {
    if (message.name) pbf.writeStringField(1, message.name);
    if (message.type) pbf.writeBytesField(2, message.type);
    if (message.description) pbf.writeStringField(3, message.description);
    if (message.required) pbf.writeBooleanField(4, message.required);
    if (message.optional) pbf.writeBooleanField(5, message.optional);
    if (message.computed) pbf.writeBooleanField(6, message.computed);
    if (message.sensitive) pbf.writeBooleanField(7, message.sensitive);
    if (message.deprecated) pbf.writeBooleanField(9, message.deprecated);
    if (message.writeOnly) pbf.writeBooleanField(10, message.writeOnly);
  },
};

export interface NestedType {
  attributes: Attribute[];
  nesting: number;
}
export const NestedType: Message<NestedType> = {
  read: (pbf, end) => pbf.readFields<NestedType>((tag, message) => {
    if (tag === 1) message.attributes.push(Attribute.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 3) message.nesting = pbf.readVarint(true);
  }, { attributes: [], nesting: 0 }, end),
  write: (message, pbf) => {
    for (const item of message.attributes ?? []) pbf.writeMessage(1, Attribute.write, item);
    if (message.nesting) pbf.writeVarintField(3, message.nesting);
  },
};

export interface NestedBlock {
  typeName: string;
  block?: Block;
  nesting: number;
  minItems: number;
  maxItems: number;
}
export const NestedBlock: Message<NestedBlock> = {
  read: (pbf, end) => pbf.readFields<NestedBlock>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.block = Block.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.nesting = pbf.readVarint(true);
    if (tag === 4) message.minItems = pbf.readVarint(true);
    if (tag === 5) message.maxItems = pbf.readVarint(true);
  }, { typeName: "", block: undefined, nesting: 0, minItems: 0, maxItems: 0 }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.block !== undefined) pbf.writeMessage(2, Block.write, message.block);
    if (message.nesting) pbf.writeVarintField(3, message.nesting);
    if (message.minItems) pbf.writeVarintField(4, message.minItems);
    if (message.maxItems) pbf.writeVarintField(5, message.maxItems);
  },
};

export interface FunctionEntry {
  key: string;
  value: Uint8Array;
}
export const FunctionEntry: Message<FunctionEntry> = {
  read: (pbf, end) => pbf.readFields<FunctionEntry>((tag, message) => {
    if (tag === 1) message.key = pbf.readString();
    if (tag === 2) message.value = pbf.readBytes();
  }, { key: "", value: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.key) pbf.writeStringField(1, message.key);
    if (message.value) pbf.writeBytesField(2, message.value);
  },
};

export interface Signature {
  parameters: Parameter[];
  variadicParameter?: Parameter;
  return?: Result;
  summary: string;
  description: string;
  deprecationMessage: string;
}
export const Signature: Message<Signature> = {
  read: (pbf, end) => pbf.readFields<Signature>((tag, message) => {
    if (tag === 1) message.parameters.push(Parameter.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 2) message.variadicParameter = Parameter.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.return = Result.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 4) message.summary = pbf.readString();
    if (tag === 5) message.description = pbf.readString();
    if (tag === 7) message.deprecationMessage = pbf.readString();
  }, { parameters: [], variadicParameter: undefined, return: undefined, summary: "", description: "", deprecationMessage: "" }, end),
  write: (message, pbf) => {
    for (const item of message.parameters ?? []) pbf.writeMessage(1, Parameter.write, item);
    if (message.variadicParameter !== undefined) pbf.writeMessage(2, Parameter.write, message.variadicParameter);
    if (message.return !== undefined) pbf.writeMessage(3, Result.write, message.return);
    if (message.summary) pbf.writeStringField(4, message.summary);
    if (message.description) pbf.writeStringField(5, message.description);
    if (message.deprecationMessage) pbf.writeStringField(7, message.deprecationMessage);
  },
};

export interface Parameter {
  name: string;
  type: Uint8Array;
  allowNullValue: boolean;
  description: string;
}
export const Parameter: Message<Parameter> = {
  read: (pbf, end) => pbf.readFields<Parameter>((tag, message) => {
    if (tag === 1) message.name = pbf.readString();
    if (tag === 2) message.type = pbf.readBytes();
    if (tag === 3) message.allowNullValue = pbf.readBoolean();
    if (tag === 5) message.description = pbf.readString();
  }, { name: "", type: NO_BYTES, allowNullValue: false, description: "" }, end),
  write: (message, pbf) => {
    if (message.name) pbf.writeStringField(1, message.name);
    if (message.type) pbf.writeBytesField(2, message.type);
    if (message.allowNullValue) pbf.writeBooleanField(3, message.allowNullValue);
    if (message.description) pbf.writeStringField(5, message.description);
  },
};

export interface Result {
  type: Uint8Array;
}
export const Result: Message<Result> = {
  read: (pbf, end) => pbf.readFields<Result>((tag, message) => {
    if (tag === 1) message.type = pbf.readBytes();
  }, { type: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.type) pbf.writeBytesField(1, message.type);
  },
};

export interface IdentitySchemasResponse {
  identitySchemas: IdentitySchemaEntry[];
  diagnostics: Diagnostic[];
}
export const IdentitySchemasResponse: Message<IdentitySchemasResponse> = {
  read: (pbf, end) => pbf.readFields<IdentitySchemasResponse>((tag, message) => {
    if (tag === 1) message.identitySchemas.push(IdentitySchemaEntry.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { identitySchemas: [], diagnostics: [] }, end),
  write: (message, pbf) => {
    for (const item of message.identitySchemas ?? []) pbf.writeMessage(1, IdentitySchemaEntry.write, item);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
  },
};

export interface IdentitySchemaEntry {
  key: string;
  value: Uint8Array;
}
export const IdentitySchemaEntry: Message<IdentitySchemaEntry> = {
  read: (pbf, end) => pbf.readFields<IdentitySchemaEntry>((tag, message) => {
    if (tag === 1) message.key = pbf.readString();
    if (tag === 2) message.value = pbf.readBytes();
  }, { key: "", value: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.key) pbf.writeStringField(1, message.key);
    if (message.value) pbf.writeBytesField(2, message.value);
  },
};

export interface IdentitySchema {
  version: number;
  identityAttributes: IdentityAttribute[];
}
export const IdentitySchema: Message<IdentitySchema> = {
  read: (pbf, end) => pbf.readFields<IdentitySchema>((tag, message) => {
    if (tag === 1) message.version = pbf.readVarint(true);
    if (tag === 2) message.identityAttributes.push(IdentityAttribute.read(pbf, pbf.readVarint() + pbf.pos));
  }, { version: 0, identityAttributes: [] }, end),
  write: (message, pbf) => {
    if (message.version) pbf.writeVarintField(1, message.version);
    for (const item of message.identityAttributes ?? []) pbf.writeMessage(2, IdentityAttribute.write, item);
  },
};

export interface IdentityAttribute {
  name: string;
  type: Uint8Array;
}
export const IdentityAttribute: Message<IdentityAttribute> = {
  read: (pbf, end) => pbf.readFields<IdentityAttribute>((tag, message) => {
    if (tag === 1) message.name = pbf.readString();
    if (tag === 2) message.type = pbf.readBytes();
  }, { name: "", type: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.name) pbf.writeStringField(1, message.name);
    if (message.type) pbf.writeBytesField(2, message.type);
  },
};

export interface ValidateProviderRequest {
  config?: Encoded;
}
export const ValidateProviderRequest: Message<ValidateProviderRequest> = {
  read: (pbf, end) => pbf.readFields<ValidateProviderRequest>((tag, message) => {
    if (tag === 1) message.config = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
  }, { config: undefined }, end),
  write: (message, pbf) => {
    if (message.config !== undefined) pbf.writeMessage(1, Encoded.write, message.config);
  },
};

export interface ValidateProviderResponse {
  diagnostics: Diagnostic[];
}
export const ValidateProviderResponse: Message<ValidateProviderResponse> = {
  read: (pbf, end) => pbf.readFields<ValidateProviderResponse>((tag, message) => {
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { diagnostics: [] }, end),
  write: (message, pbf) => {
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
  },
};

export interface ConfigureRequest {
  terraformVersion: string;
  config?: Encoded;
  clientCapabilities?: ClientCapabilities;
}
export const ConfigureRequest: Message<ConfigureRequest> = {
  read: (pbf, end) => pbf.readFields<ConfigureRequest>((tag, message) => {
    if (tag === 1) message.terraformVersion = pbf.readString();
    if (tag === 2) message.config = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.clientCapabilities = ClientCapabilities.read(pbf, pbf.readVarint() + pbf.pos);
  }, { terraformVersion: "", config: undefined, clientCapabilities: undefined }, end),
  write: (message, pbf) => {
    if (message.terraformVersion) pbf.writeStringField(1, message.terraformVersion);
    if (message.config !== undefined) pbf.writeMessage(2, Encoded.write, message.config);
    if (message.clientCapabilities !== undefined) pbf.writeMessage(3, ClientCapabilities.write, message.clientCapabilities);
  },
};

export interface ConfigRequest {
  typeName: string;
  config?: Encoded;
  clientCapabilities?: ClientCapabilities;
}
export const ConfigRequest: Message<ConfigRequest> = {
  read: (pbf, end) => pbf.readFields<ConfigRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.config = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.clientCapabilities = ClientCapabilities.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", config: undefined, clientCapabilities: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.config !== undefined) pbf.writeMessage(2, Encoded.write, message.config);
    if (message.clientCapabilities !== undefined) pbf.writeMessage(3, ClientCapabilities.write, message.clientCapabilities);
  },
};

export interface PlainConfigRequest {
  typeName: string;
  config?: Encoded;
}
export const PlainConfigRequest: Message<PlainConfigRequest> = {
  read: (pbf, end) => pbf.readFields<PlainConfigRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.config = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", config: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.config !== undefined) pbf.writeMessage(2, Encoded.write, message.config);
  },
};

export interface UpgradeRequest {
  typeName: string;
  version: number;
  rawState?: Stored;
}
export const UpgradeRequest: Message<UpgradeRequest> = {
  read: (pbf, end) => pbf.readFields<UpgradeRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.version = pbf.readVarint(true);
    if (tag === 3) message.rawState = Stored.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", version: 0, rawState: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.version) pbf.writeVarintField(2, message.version);
    if (message.rawState !== undefined) pbf.writeMessage(3, Stored.write, message.rawState);
  },
};

export interface UpgradeResponse {
  upgradedState?: Encoded;
  diagnostics: Diagnostic[];
}
export const UpgradeResponse: Message<UpgradeResponse> = {
  read: (pbf, end) => pbf.readFields<UpgradeResponse>((tag, message) => {
    if (tag === 1) message.upgradedState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { upgradedState: undefined, diagnostics: [] }, end),
  write: (message, pbf) => {
    if (message.upgradedState !== undefined) pbf.writeMessage(1, Encoded.write, message.upgradedState);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
  },
};

export interface UpgradeIdentityRequest {
  typeName: string;
  version: number;
  rawIdentity?: Stored;
}
export const UpgradeIdentityRequest: Message<UpgradeIdentityRequest> = {
  read: (pbf, end) => pbf.readFields<UpgradeIdentityRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.version = pbf.readVarint(true);
    if (tag === 3) message.rawIdentity = Stored.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", version: 0, rawIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.version) pbf.writeVarintField(2, message.version);
    if (message.rawIdentity !== undefined) pbf.writeMessage(3, Stored.write, message.rawIdentity);
  },
};

export interface UpgradeIdentityResponse {
  upgradedIdentity?: Identity;
  diagnostics: Diagnostic[];
}
export const UpgradeIdentityResponse: Message<UpgradeIdentityResponse> = {
  read: (pbf, end) => pbf.readFields<UpgradeIdentityResponse>((tag, message) => {
    if (tag === 1) message.upgradedIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { upgradedIdentity: undefined, diagnostics: [] }, end),
  write: (message, pbf) => {
    if (message.upgradedIdentity !== undefined) pbf.writeMessage(1, Identity.write, message.upgradedIdentity);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
  },
};

export interface ReadRequest {
  typeName: string;
  currentState?: Encoded;
  private: Uint8Array;
  clientCapabilities?: ClientCapabilities;
  currentIdentity?: Identity;
}
export const ReadRequest: Message<ReadRequest> = {
  read: (pbf, end) => pbf.readFields<ReadRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.currentState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.private = pbf.readBytes();
    if (tag === 5) message.clientCapabilities = ClientCapabilities.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 6) message.currentIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", currentState: undefined, private: NO_BYTES, clientCapabilities: undefined, currentIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.currentState !== undefined) pbf.writeMessage(2, Encoded.write, message.currentState);
    if (message.private) pbf.writeBytesField(3, message.private);
    if (message.clientCapabilities !== undefined) pbf.writeMessage(5, ClientCapabilities.write, message.clientCapabilities);
    if (message.currentIdentity !== undefined) pbf.writeMessage(6, Identity.write, message.currentIdentity);
  },
};

export interface ReadResponse {
  newState?: Encoded;
  diagnostics: Diagnostic[];
  private: Uint8Array;
  newIdentity?: Identity;
}
export const ReadResponse: Message<ReadResponse> = {
  read: (pbf, end) => pbf.readFields<ReadResponse>((tag, message) => {
    if (tag === 1) message.newState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 3) message.private = pbf.readBytes();
    if (tag === 5) message.newIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { newState: undefined, diagnostics: [], private: NO_BYTES, newIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.newState !== undefined) pbf.writeMessage(1, Encoded.write, message.newState);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
    if (message.private) pbf.writeBytesField(3, message.private);
    if (message.newIdentity !== undefined) pbf.writeMessage(5, Identity.write, message.newIdentity);
  },
};

export interface PlanRequest {
  typeName: string;
  priorState?: Encoded;
  proposedNewState?: Encoded;
  config?: Encoded;
  priorPrivate: Uint8Array;
  clientCapabilities?: ClientCapabilities;
  priorIdentity?: Identity;
  plannedPrivate: Uint8Array;
}
export const PlanRequest: Message<PlanRequest> = {
  read: (pbf, end) => pbf.readFields<PlanRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.priorState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.proposedNewState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 4) message.config = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 5) message.priorPrivate = pbf.readBytes();
    if (tag === 7) message.clientCapabilities = ClientCapabilities.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 8) message.priorIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 9) message.plannedPrivate = pbf.readBytes();
  }, { typeName: "", priorState: undefined, proposedNewState: undefined, config: undefined, priorPrivate: NO_BYTES, clientCapabilities: undefined, priorIdentity: undefined, plannedPrivate: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.priorState !== undefined) pbf.writeMessage(2, Encoded.write, message.priorState);
    if (message.proposedNewState !== undefined) pbf.writeMessage(3, Encoded.write, message.proposedNewState);
    if (message.config !== undefined) pbf.writeMessage(4, Encoded.write, message.config);
    if (message.priorPrivate) pbf.writeBytesField(5, message.priorPrivate);
    if (message.clientCapabilities !== undefined) pbf.writeMessage(7, ClientCapabilities.write, message.clientCapabilities);
    if (message.priorIdentity !== undefined) pbf.writeMessage(8, Identity.write, message.priorIdentity);
    if (message.plannedPrivate) pbf.writeBytesField(9, message.plannedPrivate);
  },
};

export interface PlanResponse {
  plannedState?: Encoded;
  requiresReplace: AttributePath[];
  plannedPrivate: Uint8Array;
  diagnostics: Diagnostic[];
  legacyTypeSystem: boolean;
  deferred?: Deferred;
  plannedIdentity?: Identity;
}
export const PlanResponse: Message<PlanResponse> = {
  read: (pbf, end) => pbf.readFields<PlanResponse>((tag, message) => {
    if (tag === 1) message.plannedState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.requiresReplace.push(AttributePath.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 3) message.plannedPrivate = pbf.readBytes();
    if (tag === 4) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 5) message.legacyTypeSystem = pbf.readBoolean();
    if (tag === 6) message.deferred = Deferred.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 7) message.plannedIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { plannedState: undefined, requiresReplace: [], plannedPrivate: NO_BYTES, diagnostics: [], legacyTypeSystem: false, deferred: undefined, plannedIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.plannedState !== undefined) pbf.writeMessage(1, Encoded.write, message.plannedState);
    for (const item of message.requiresReplace ?? []) pbf.writeMessage(2, AttributePath.write, item);
    if (message.plannedPrivate) pbf.writeBytesField(3, message.plannedPrivate);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(4, Diagnostic.write, item);
    if (message.legacyTypeSystem) pbf.writeBooleanField(5, message.legacyTypeSystem);
    if (message.deferred !== undefined) pbf.writeMessage(6, Deferred.write, message.deferred);
    if (message.plannedIdentity !== undefined) pbf.writeMessage(7, Identity.write, message.plannedIdentity);
  },
};

export interface Deferred {
}
export const Deferred: Message<Deferred> = {
  read: (pbf, end) => pbf.readFields<Deferred>((tag, message) => {
  }, {  }, end),
  write: (message, pbf) => {
  },
};

export interface ApplyRequest {
  typeName: string;
  priorState?: Encoded;
  plannedState?: Encoded;
  config?: Encoded;
  plannedPrivate: Uint8Array;
  plannedIdentity?: Identity;
}
export const ApplyRequest: Message<ApplyRequest> = {
  read: (pbf, end) => pbf.readFields<ApplyRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.priorState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.plannedState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 4) message.config = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 5) message.plannedPrivate = pbf.readBytes();
    if (tag === 7) message.plannedIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", priorState: undefined, plannedState: undefined, config: undefined, plannedPrivate: NO_BYTES, plannedIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.priorState !== undefined) pbf.writeMessage(2, Encoded.write, message.priorState);
    if (message.plannedState !== undefined) pbf.writeMessage(3, Encoded.write, message.plannedState);
    if (message.config !== undefined) pbf.writeMessage(4, Encoded.write, message.config);
    if (message.plannedPrivate) pbf.writeBytesField(5, message.plannedPrivate);
    if (message.plannedIdentity !== undefined) pbf.writeMessage(7, Identity.write, message.plannedIdentity);
  },
};

export interface ApplyResponse {
  newState?: Encoded;
  private: Uint8Array;
  diagnostics: Diagnostic[];
  legacyTypeSystem: boolean;
  newIdentity?: Identity;
}
export const ApplyResponse: Message<ApplyResponse> = {
  read: (pbf, end) => pbf.readFields<ApplyResponse>((tag, message) => {
    if (tag === 1) message.newState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.private = pbf.readBytes();
    if (tag === 3) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 4) message.legacyTypeSystem = pbf.readBoolean();
    if (tag === 5) message.newIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { newState: undefined, private: NO_BYTES, diagnostics: [], legacyTypeSystem: false, newIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.newState !== undefined) pbf.writeMessage(1, Encoded.write, message.newState);
    if (message.private) pbf.writeBytesField(2, message.private);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(3, Diagnostic.write, item);
    if (message.legacyTypeSystem) pbf.writeBooleanField(4, message.legacyTypeSystem);
    if (message.newIdentity !== undefined) pbf.writeMessage(5, Identity.write, message.newIdentity);
  },
};

export interface ImportRequest {
  typeName: string;
  id: string;
  clientCapabilities?: ClientCapabilities;
}
export const ImportRequest: Message<ImportRequest> = {
  read: (pbf, end) => pbf.readFields<ImportRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.id = pbf.readString();
    if (tag === 3) message.clientCapabilities = ClientCapabilities.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", id: "", clientCapabilities: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.id) pbf.writeStringField(2, message.id);
    if (message.clientCapabilities !== undefined) pbf.writeMessage(3, ClientCapabilities.write, message.clientCapabilities);
  },
};

export interface ImportResponse {
  importedResources: Imported[];
  diagnostics: Diagnostic[];
}
export const ImportResponse: Message<ImportResponse> = {
  read: (pbf, end) => pbf.readFields<ImportResponse>((tag, message) => {
    if (tag === 1) message.importedResources.push(Imported.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { importedResources: [], diagnostics: [] }, end),
  write: (message, pbf) => {
    for (const item of message.importedResources ?? []) pbf.writeMessage(1, Imported.write, item);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
  },
};

export interface Imported {
  typeName: string;
  state?: Encoded;
  private: Uint8Array;
  identity?: Identity;
}
export const Imported: Message<Imported> = {
  read: (pbf, end) => pbf.readFields<Imported>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.state = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.private = pbf.readBytes();
    if (tag === 4) message.identity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { typeName: "", state: undefined, private: NO_BYTES, identity: undefined }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.state !== undefined) pbf.writeMessage(2, Encoded.write, message.state);
    if (message.private) pbf.writeBytesField(3, message.private);
    if (message.identity !== undefined) pbf.writeMessage(4, Identity.write, message.identity);
  },
};

export interface MoveRequest {
  sourceProviderAddress: string;
  sourceTypeName: string;
  sourceSchemaVersion: number;
  sourceState?: Stored;
  targetTypeName: string;
  sourcePrivate: Uint8Array;
  sourceIdentity?: Stored;
  sourceIdentitySchemaVersion: number;
}
export const MoveRequest: Message<MoveRequest> = {
  read: (pbf, end) => pbf.readFields<MoveRequest>((tag, message) => {
    if (tag === 1) message.sourceProviderAddress = pbf.readString();
    if (tag === 2) message.sourceTypeName = pbf.readString();
    if (tag === 3) message.sourceSchemaVersion = pbf.readVarint(true);
    if (tag === 4) message.sourceState = Stored.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 5) message.targetTypeName = pbf.readString();
    if (tag === 6) message.sourcePrivate = pbf.readBytes();
    if (tag === 7) message.sourceIdentity = Stored.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 8) message.sourceIdentitySchemaVersion = pbf.readVarint(true);
  }, { sourceProviderAddress: "", sourceTypeName: "", sourceSchemaVersion: 0, sourceState: undefined, targetTypeName: "", sourcePrivate: NO_BYTES, sourceIdentity: undefined, sourceIdentitySchemaVersion: 0 }, end),
  write: (message, pbf) => {
    if (message.sourceProviderAddress) pbf.writeStringField(1, message.sourceProviderAddress);
    if (message.sourceTypeName) pbf.writeStringField(2, message.sourceTypeName);
    if (message.sourceSchemaVersion) pbf.writeVarintField(3, message.sourceSchemaVersion);
    if (message.sourceState !== undefined) pbf.writeMessage(4, Stored.write, message.sourceState);
    if (message.targetTypeName) pbf.writeStringField(5, message.targetTypeName);
    if (message.sourcePrivate) pbf.writeBytesField(6, message.sourcePrivate);
    if (message.sourceIdentity !== undefined) pbf.writeMessage(7, Stored.write, message.sourceIdentity);
    if (message.sourceIdentitySchemaVersion) pbf.writeVarintField(8, message.sourceIdentitySchemaVersion);
  },
};

export interface MoveResponse {
  targetState?: Encoded;
  diagnostics: Diagnostic[];
  targetPrivate: Uint8Array;
  targetIdentity?: Identity;
}
export const MoveResponse: Message<MoveResponse> = {
  read: (pbf, end) => pbf.readFields<MoveResponse>((tag, message) => {
    if (tag === 1) message.targetState = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 3) message.targetPrivate = pbf.readBytes();
    if (tag === 4) message.targetIdentity = Identity.read(pbf, pbf.readVarint() + pbf.pos);
  }, { targetState: undefined, diagnostics: [], targetPrivate: NO_BYTES, targetIdentity: undefined }, end),
  write: (message, pbf) => {
    if (message.targetState !== undefined) pbf.writeMessage(1, Encoded.write, message.targetState);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
    if (message.targetPrivate) pbf.writeBytesField(3, message.targetPrivate);
    if (message.targetIdentity !== undefined) pbf.writeMessage(4, Identity.write, message.targetIdentity);
  },
};

export interface ReadDataResponse {
  state?: Encoded;
  diagnostics: Diagnostic[];
}
export const ReadDataResponse: Message<ReadDataResponse> = {
  read: (pbf, end) => pbf.readFields<ReadDataResponse>((tag, message) => {
    if (tag === 1) message.state = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
  }, { state: undefined, diagnostics: [] }, end),
  write: (message, pbf) => {
    if (message.state !== undefined) pbf.writeMessage(1, Encoded.write, message.state);
    for (const item of message.diagnostics ?? []) pbf.writeMessage(2, Diagnostic.write, item);
  },
};

export interface OpenResponse {
  diagnostics: Diagnostic[];
  renewAt?: Timestamp;
  result?: Encoded;
  private: Uint8Array;
}
export const OpenResponse: Message<OpenResponse> = {
  read: (pbf, end) => pbf.readFields<OpenResponse>((tag, message) => {
    if (tag === 1) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 2) message.renewAt = Timestamp.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.result = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 4) message.private = pbf.readBytes();
  }, { diagnostics: [], renewAt: undefined, result: undefined, private: NO_BYTES }, end),
  write: (message, pbf) => {
    for (const item of message.diagnostics ?? []) pbf.writeMessage(1, Diagnostic.write, item);
    if (message.renewAt !== undefined) pbf.writeMessage(2, Timestamp.write, message.renewAt);
    if (message.result !== undefined) pbf.writeMessage(3, Encoded.write, message.result);
    if (message.private) pbf.writeBytesField(4, message.private);
  },
};

export interface LeaseRequest {
  typeName: string;
  private: Uint8Array;
}
export const LeaseRequest: Message<LeaseRequest> = {
  read: (pbf, end) => pbf.readFields<LeaseRequest>((tag, message) => {
    if (tag === 1) message.typeName = pbf.readString();
    if (tag === 2) message.private = pbf.readBytes();
  }, { typeName: "", private: NO_BYTES }, end),
  write: (message, pbf) => {
    if (message.typeName) pbf.writeStringField(1, message.typeName);
    if (message.private) pbf.writeBytesField(2, message.private);
  },
};

export interface RenewResponse {
  diagnostics: Diagnostic[];
  renewAt?: Timestamp;
  private: Uint8Array;
}
export const RenewResponse: Message<RenewResponse> = {
  read: (pbf, end) => pbf.readFields<RenewResponse>((tag, message) => {
    if (tag === 1) message.diagnostics.push(Diagnostic.read(pbf, pbf.readVarint() + pbf.pos));
    if (tag === 2) message.renewAt = Timestamp.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 3) message.private = pbf.readBytes();
  }, { diagnostics: [], renewAt: undefined, private: NO_BYTES }, end),
  write: (message, pbf) => {
    for (const item of message.diagnostics ?? []) pbf.writeMessage(1, Diagnostic.write, item);
    if (message.renewAt !== undefined) pbf.writeMessage(2, Timestamp.write, message.renewAt);
    if (message.private) pbf.writeBytesField(3, message.private);
  },
};

export interface CallRequest {
  name: string;
  arguments: Encoded[];
}
export const CallRequest: Message<CallRequest> = {
  read: (pbf, end) => pbf.readFields<CallRequest>((tag, message) => {
    if (tag === 1) message.name = pbf.readString();
    if (tag === 2) message.arguments.push(Encoded.read(pbf, pbf.readVarint() + pbf.pos));
  }, { name: "", arguments: [] }, end),
  write: (message, pbf) => {
    if (message.name) pbf.writeStringField(1, message.name);
    for (const item of message.arguments ?? []) pbf.writeMessage(2, Encoded.write, item);
  },
};

export interface CallResponse {
  result?: Encoded;
  error?: FunctionError;
}
export const CallResponse: Message<CallResponse> = {
  read: (pbf, end) => pbf.readFields<CallResponse>((tag, message) => {
    if (tag === 1) message.result = Encoded.read(pbf, pbf.readVarint() + pbf.pos);
    if (tag === 2) message.error = FunctionError.read(pbf, pbf.readVarint() + pbf.pos);
  }, { result: undefined, error: undefined }, end),
  write: (message, pbf) => {
    if (message.result !== undefined) pbf.writeMessage(1, Encoded.write, message.result);
    if (message.error !== undefined) pbf.writeMessage(2, FunctionError.write, message.error);
  },
};

export interface FunctionError {
  text: string;
  functionArgument?: number;
}
export const FunctionError: Message<FunctionError> = {
  read: (pbf, end) => pbf.readFields<FunctionError>((tag, message) => {
    if (tag === 1) message.text = pbf.readString();
    if (tag === 2) message.functionArgument = pbf.readVarint(true);
  }, { text: "", functionArgument: undefined }, end),
  write: (message, pbf) => {
    if (message.text) pbf.writeStringField(1, message.text);
    if (message.functionArgument !== undefined) pbf.writeVarintField(2, message.functionArgument);
  },
};

export const Protocol5 = {
  GetProviderSchema: { path: "/tfplugin5.Provider/GetSchema", request: Empty, response: SchemaResponse },
  GetResourceIdentitySchemas: { path: "/tfplugin5.Provider/GetResourceIdentitySchemas", request: Empty, response: IdentitySchemasResponse },
  ValidateProviderConfig: { path: "/tfplugin5.Provider/PrepareProviderConfig", request: ValidateProviderRequest, response: ValidateProviderResponse },
  ConfigureProvider: { path: "/tfplugin5.Provider/Configure", request: ConfigureRequest, response: Diagnostics },
  ValidateResourceConfig: { path: "/tfplugin5.Provider/ValidateResourceTypeConfig", request: ConfigRequest, response: Diagnostics },
  ValidateDataResourceConfig: { path: "/tfplugin5.Provider/ValidateDataSourceConfig", request: PlainConfigRequest, response: Diagnostics },
  ValidateEphemeralResourceConfig: { path: "/tfplugin5.Provider/ValidateEphemeralResourceConfig", request: PlainConfigRequest, response: Diagnostics },
  UpgradeResourceState: { path: "/tfplugin5.Provider/UpgradeResourceState", request: UpgradeRequest, response: UpgradeResponse },
  UpgradeResourceIdentity: { path: "/tfplugin5.Provider/UpgradeResourceIdentity", request: UpgradeIdentityRequest, response: UpgradeIdentityResponse },
  ReadResource: { path: "/tfplugin5.Provider/ReadResource", request: ReadRequest, response: ReadResponse },
  PlanResourceChange: { path: "/tfplugin5.Provider/PlanResourceChange", request: PlanRequest, response: PlanResponse },
  ApplyResourceChange: { path: "/tfplugin5.Provider/ApplyResourceChange", request: ApplyRequest, response: ApplyResponse },
  ImportResourceState: { path: "/tfplugin5.Provider/ImportResourceState", request: ImportRequest, response: ImportResponse },
  MoveResourceState: { path: "/tfplugin5.Provider/MoveResourceState", request: MoveRequest, response: MoveResponse },
  ReadDataSource: { path: "/tfplugin5.Provider/ReadDataSource", request: PlainConfigRequest, response: ReadDataResponse },
  OpenEphemeralResource: { path: "/tfplugin5.Provider/OpenEphemeralResource", request: PlainConfigRequest, response: OpenResponse },
  RenewEphemeralResource: { path: "/tfplugin5.Provider/RenewEphemeralResource", request: LeaseRequest, response: RenewResponse },
  CloseEphemeralResource: { path: "/tfplugin5.Provider/CloseEphemeralResource", request: LeaseRequest, response: Diagnostics },
  CallFunction: { path: "/tfplugin5.Provider/CallFunction", request: CallRequest, response: CallResponse },
  StopProvider: { path: "/tfplugin5.Provider/Stop", request: Empty, response: Empty },
};

export const Protocol6 = {
  GetProviderSchema: { path: "/tfplugin6.Provider/GetProviderSchema", request: Empty, response: SchemaResponse },
  GetResourceIdentitySchemas: { path: "/tfplugin6.Provider/GetResourceIdentitySchemas", request: Empty, response: IdentitySchemasResponse },
  ValidateProviderConfig: { path: "/tfplugin6.Provider/ValidateProviderConfig", request: ValidateProviderRequest, response: ValidateProviderResponse },
  ConfigureProvider: { path: "/tfplugin6.Provider/ConfigureProvider", request: ConfigureRequest, response: Diagnostics },
  ValidateResourceConfig: { path: "/tfplugin6.Provider/ValidateResourceConfig", request: ConfigRequest, response: Diagnostics },
  ValidateDataResourceConfig: { path: "/tfplugin6.Provider/ValidateDataResourceConfig", request: PlainConfigRequest, response: Diagnostics },
  ValidateEphemeralResourceConfig: { path: "/tfplugin6.Provider/ValidateEphemeralResourceConfig", request: PlainConfigRequest, response: Diagnostics },
  UpgradeResourceState: { path: "/tfplugin6.Provider/UpgradeResourceState", request: UpgradeRequest, response: UpgradeResponse },
  UpgradeResourceIdentity: { path: "/tfplugin6.Provider/UpgradeResourceIdentity", request: UpgradeIdentityRequest, response: UpgradeIdentityResponse },
  ReadResource: { path: "/tfplugin6.Provider/ReadResource", request: ReadRequest, response: ReadResponse },
  PlanResourceChange: { path: "/tfplugin6.Provider/PlanResourceChange", request: PlanRequest, response: PlanResponse },
  ApplyResourceChange: { path: "/tfplugin6.Provider/ApplyResourceChange", request: ApplyRequest, response: ApplyResponse },
  ImportResourceState: { path: "/tfplugin6.Provider/ImportResourceState", request: ImportRequest, response: ImportResponse },
  MoveResourceState: { path: "/tfplugin6.Provider/MoveResourceState", request: MoveRequest, response: MoveResponse },
  ReadDataSource: { path: "/tfplugin6.Provider/ReadDataSource", request: PlainConfigRequest, response: ReadDataResponse },
  OpenEphemeralResource: { path: "/tfplugin6.Provider/OpenEphemeralResource", request: PlainConfigRequest, response: OpenResponse },
  RenewEphemeralResource: { path: "/tfplugin6.Provider/RenewEphemeralResource", request: LeaseRequest, response: RenewResponse },
  CloseEphemeralResource: { path: "/tfplugin6.Provider/CloseEphemeralResource", request: LeaseRequest, response: Diagnostics },
  CallFunction: { path: "/tfplugin6.Provider/CallFunction", request: CallRequest, response: CallResponse },
  StopProvider: { path: "/tfplugin6.Provider/StopProvider", request: Empty, response: Empty },
};

export const Controller = {
  Shutdown: { path: "/plugin.GRPCController/Shutdown", request: Empty, response: Empty },
};

export const Stdio = {
  StreamStdio: { path: "/plugin.GRPCStdio/StreamStdio", request: Empty, response: Printed },
};

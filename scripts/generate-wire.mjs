// Turns proto/provider.proto into static TypeScript. With --check, fails if that code is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";

const root = join(import.meta.dirname, "..");
const target = "src/provider/wire/messages_gen.ts";

const SCALARS = {
  string: { type: "string", zero: '""', read: "pbf.readString()", write: "writeStringField" },
  bytes: { type: "Uint8Array", zero: "NO_BYTES", read: "pbf.readBytes()", write: "writeBytesField" },
  bool: { type: "boolean", zero: "false", read: "pbf.readBoolean()", write: "writeBooleanField" },
  int32: { type: "number", zero: "0", read: "pbf.readVarint(true)", write: "writeVarintField" },
  int64: { type: "number", zero: "0", read: "pbf.readVarint(true)", write: "writeVarintField" },
};

function scalarOf(field) {
  if (field.options?.lazy) return SCALARS.bytes;
  return field.resolvedType instanceof protobuf.Enum ? SCALARS.int32 : SCALARS[field.type];
}

/** The lines that one field adds to each part of its message's code. */
function fieldCode(field) {
  const { name, id, repeated } = field;
  const scalar = scalarOf(field);
  const type = scalar?.type ?? field.type;
  const read = scalar?.read ?? `${type}.read(pbf, pbf.readVarint() + pbf.pos)`;
  const write = (value) =>
    scalar ? `pbf.${scalar.write}(${id}, ${value});` : `pbf.writeMessage(${id}, ${type}.write, ${value});`;
  if (repeated) {
    return {
      member: `${name}: ${type}[];`,
      initial: `${name}: []`,
      read: `if (tag === ${id}) message.${name}.push(${read});`,
      write: `for (const item of message.${name} ?? []) ${write("item")}`,
    };
  }
  const hasPresence = !scalar || field.partOf;
  return {
    member: `${name}${hasPresence ? "?" : ""}: ${type};`,
    initial: `${name}: ${hasPresence ? "undefined" : scalar.zero}`,
    read: `if (tag === ${id}) message.${name} = ${read};`,
    write: `if (message.${name}${hasPresence ? " !== undefined" : ""}) ${write(`message.${name}`)}`,
  };
}

function messageCode({ name, fieldsArray }) {
  const fields = fieldsArray.map(fieldCode);
  const lines = (part, indent) => fields.map((field) => `\n${indent}${field[part]}`).join("");
  return `export interface ${name} {${lines("member", "  ")}
}
export const ${name}: Message<${name}> = {
  read: (pbf, end) => pbf.readFields<${name}>((tag, message) => {${lines("read", "    ")}
  }, { ${fields.map((field) => field.initial).join(", ")} }, end),
  write: (message, pbf) => {${lines("write", "    ")}
  },
};`;
}

function enumCode({ name, values }) {
  const members = Object.entries(values).map(([key, number]) => `${key}: ${number}`);
  return `export const ${name} = { ${members.join(", ")} } as const;`;
}

/** Methods are known by the names in `keys`, so that both protocols fit one type. */
function serviceCode(service, wireName, keys = service) {
  const methods = service.methodsArray.map(({ name, requestType, responseType }, index) => {
    const path = `/${wireName}/${name}`;
    return `  ${keys.methodsArray[index].name}: { path: "${path}", request: ${requestType}, response: ${responseType} },`;
  });
  return `export const ${service.name} = {\n${methods.join("\n")}\n};`;
}

const proto = protobuf.parse(readFileSync(join(root, "proto/provider.proto"), "utf8")).root;
proto.resolveAll();
const declared = (kind) => proto.nestedArray.filter((each) => each instanceof kind);
const code = `${[
  "// Generated from proto/provider.proto by scripts/generate-wire.mjs. Do not edit.",
  'import { NO_BYTES, type Message } from "./message.ts";',
  ...declared(protobuf.Enum).map(enumCode),
  ...declared(protobuf.Type).map(messageCode),
  serviceCode(proto.Protocol5, "tfplugin5.Provider", proto.Protocol6),
  serviceCode(proto.Protocol6, "tfplugin6.Provider"),
  serviceCode(proto.Controller, "plugin.GRPCController"),
  serviceCode(proto.Stdio, "plugin.GRPCStdio"),
].join("\n\n")}\n`;

if (!process.argv.includes("--check")) writeFileSync(join(root, target), code);
else if (readFileSync(join(root, target), "utf8") !== code) {
  console.error(`${target} is out of date. Run: node scripts/generate-wire.mjs`);
  process.exitCode = 1;
}

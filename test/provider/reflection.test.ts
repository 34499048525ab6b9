// proto/ must agree with what real providers say about themselves.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, credentials } from "@grpc/grpc-js";
import { PbfReader, PbfWriter } from "pbf";
import protobuf from "protobufjs";
import descriptor from "protobufjs/ext/descriptor/index.js";
import { expect, onTestFinished, test } from "vitest";
import { MAGIC_COOKIE } from "../../src/provider/process/handshake.ts";
import { describeWithProviders, providerBinary } from "../support/providers.ts";
import { raw, temporaryDirectory } from "./support.ts";

const project = join(import.meta.dirname, "../..");
const proto = readFileSync(join(project, "proto/provider.proto"), "utf8");

const SCALARS: Record<string, number> = { int64: 3, int32: 5, bool: 8, string: 9, bytes: 12 };
const REPEATED = 3;

/** Every message, enum and service that the file holding `symbol` declares or imports, by its full name. */
async function reflect(binary: string, symbol: string) {
  const env = {
    TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: "5,6",
    PLUGIN_UNIX_SOCKET_DIR: temporaryDirectory(),
  };
  const child = spawn(binary, { env, stdio: ["ignore", "pipe", "ignore"] });
  const socket = String(await once(child.stdout, "data")).split("|")[3];
  const client = new Client(`unix:${socket}`, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  onTestFinished(() => {
    client.close();
    child.kill("SIGKILL");
  });
  const path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  const stream = client.makeBidiStreamRequest(path, raw, raw).on("error", () => {});
  const request = new PbfWriter();
  request.writeStringField(4, symbol);
  stream.end(request.finish());
  const fieldsAt = (id: number, bytes: Uint8Array) =>
    new PbfReader(bytes).readFields<Uint8Array[]>(
      (tag, found, pbf) => tag === id && found.push(pbf.readBytes()),
      [],
    );
  const [answer] = await once(stream, "data");

  const declared = new Map();
  const index = (scope: string, declarations) => {
    for (const each of declarations) {
      declared.set(`${scope}.${each.name}`, each);
      index(`${scope}.${each.name}`, [...(each.nestedType ?? []), ...(each.enumType ?? [])]);
    }
  };
  for (const bytes of fieldsAt(1, fieldsAt(4, answer)[0])) {
    const file = descriptor.FileDescriptorProto.decode(bytes);
    index(`.${file.package}`, [...file.messageType, ...file.enumType, ...file.service]);
  }
  return declared;
}

/** Where our service departs from theirs, and how many fields were compared. */
function compare(source: string, ours: string, theirs: string, declared) {
  const root = protobuf.parse(source, { keepCase: true }).root.resolveAll();
  const differences: string[] = [];
  const seen = new Set<string>();
  let fields = 0;
  const compareTypes = (type, name: string) => {
    if (seen.size === seen.add(`${type.name} ${name}`).size) return;
    if (type instanceof protobuf.Enum) {
      for (const { name: key, number } of declared.get(name).value) {
        if (number !== 0 && type.values[key] !== number) differences.push(`${type.name}.${key}`);
      }
      return;
    }
    const message = type.name === "Attribute" && ours === "Protocol5" ? root.lookupType("Attribute5") : type;
    for (const field of message.fieldsArray) {
      fields++;
      const other = declared.get(name).field.find(({ number }) => number === field.id);
      if (!other && field.options?.recent) continue;
      const agrees =
        other?.name === field.name &&
        (other.label === REPEATED) === field.repeated &&
        (field.resolvedType ? other.typeName !== "" : other.type === SCALARS[field.type]);
      if (!agrees) differences.push(`${message.name}.${field.name}`);
      else if (field.resolvedType) compareTypes(field.resolvedType, other.typeName);
    }
  };
  for (const method of root.lookupService(ours).methodsArray) {
    const other = declared.get(`.${theirs}`).method.find(({ name }) => name === method.name);
    if (!other || other.serverStreaming !== Boolean(method.responseStream)) differences.push(method.name);
    else {
      compareTypes(method.resolvedRequestType, other.inputType);
      compareTypes(method.resolvedResponseType, other.outputType);
    }
  }
  return { differences, fields };
}

describeWithProviders("reflection", () => {
  test.each([
    ["random", "Protocol5", "tfplugin5.Provider", 150],
    ["restapi", "Protocol6", "tfplugin6.Provider", 150],
    ["random", "Controller", "plugin.GRPCController", 0],
    ["random", "Stdio", "plugin.GRPCStdio", 1],
  ] as const)("%s agrees with %s", async (provider, ours, theirs, leastFields) => {
    const { differences, fields } = compare(
      proto,
      ours,
      theirs,
      await reflect(providerBinary(provider), theirs),
    );
    expect(differences).toEqual([]);
    expect(fields).toBeGreaterThanOrEqual(leastFields);
  });

  test("a wrong field number would be found", async () => {
    const declared = await reflect(providerBinary("random"), "tfplugin5.Provider");
    const wrong = proto.replace("write_only = 10", "write_only = 11");
    expect(compare(wrong, "Protocol5", "tfplugin5.Provider", declared).differences).toEqual([
      "Attribute5.write_only",
    ]);
  });
});

test("the generated code is current", () => {
  expect(() =>
    execFileSync(process.execPath, [join(project, "scripts/generate-wire.mjs"), "--check"]),
  ).not.toThrow();
});

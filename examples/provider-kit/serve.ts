import { X509Certificate } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Server, ServerCredentials, type handleUnaryCall } from "@grpc/grpc-js";
import { issueCredentials } from "../../src/provider/process/certificate.ts";
import { MAGIC_COOKIE } from "../../src/provider/process/handshake.ts";
import { decodeMessage, encodeMessage, type Message } from "../../src/provider/wire/message.ts";
import { Controller, Protocol6 } from "../../src/provider/wire/messages_gen.ts";
import type { ProviderDefinition } from "./definition.ts";
import { diagnose } from "./diagnostics.ts";
import { handlersOf, type Handlers } from "./handlers.ts";

interface Method {
  readonly path: string;
  readonly request: Message<object>;
  readonly response: Message<object>;
}

/** Makes this process a provider plugin, for pravo or OpenTofu to start. `adapt` may answer any call its own way. */
export async function serve<Api>(
  definition: ProviderDefinition<Api>,
  adapt = (handlers: Handlers): Handlers => handlers,
): Promise<void> {
  const { TF_PLUGIN_MAGIC_COOKIE, PLUGIN_CLIENT_CERT, PLUGIN_UNIX_SOCKET_DIR = tmpdir() } = process.env;
  if (TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE || !PLUGIN_CLIENT_CERT) {
    console.error("This is a provider plugin. Name it in a provider's $path, and pravo will start it.");
    process.exit(1);
  }
  const server = new Server({ "grpc.max_receive_message_length": -1 });
  for (const [name, handle] of Object.entries(adapt(handlersOf(definition)))) {
    register(server, Protocol6[name as keyof typeof Protocol6], handle as (request: object) => object);
  }
  register(server, Controller.Shutdown, () => process.exit(0));

  const { certificate, key } = issueCredentials();
  const own = { cert_chain: Buffer.from(certificate), private_key: Buffer.from(key) };
  const security = ServerCredentials.createSsl(Buffer.from(PLUGIN_CLIENT_CERT), [own], true);
  const socket = join(PLUGIN_UNIX_SOCKET_DIR, `plugin${process.pid}`);
  await promisify(server.bindAsync.bind(server))(`unix:${socket}`, security);
  const der = new X509Certificate(certificate).raw.toString("base64").replace(/=+$/, "");
  console.log(`1|6|unix|${socket}|grpc|${der}`);
}

function register(
  server: Server,
  { path, request, response }: Method,
  handle: (request: object) => object,
): void {
  const handler: handleUnaryCall<object, object> = (call, respond) => {
    void Promise.resolve(call.request)
      .then(handle)
      .catch(diagnose)
      .then((answer) => respond(null, answer));
  };
  const serialize = (answer: object): Buffer => Buffer.from(encodeMessage(response, answer));
  server.register(path, handler, serialize, (bytes) => decodeMessage(request, bytes), "unary");
}

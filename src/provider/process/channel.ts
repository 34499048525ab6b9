// gRPC's calls on node:http2. A gRPC library costs more for each call, and is slow to load.
import { connect, type ClientHttp2Session, type IncomingHttpHeaders } from "node:http2";
import { connect as connectPlainly, type Socket } from "node:net";
import { connect as connectPrivately } from "node:tls";
import { CERTIFICATE_NAME, type Credentials } from "./certificate.ts";
import type { Endpoint } from "./handshake.ts";

/** The codes of gRPC that pravo tells apart. */
export const STATUS = { ok: 0, cancelled: 1, internal: 13, unavailable: 14 } as const;

/** A byte that says whether a message is compressed, and four for its length. */
const PREFIX_BYTES = 5;
/** So that the largest schema arrives without waiting for leave to send more. */
const WINDOW_BYTES = 64 << 20;
const SESSION_MEGABYTES = 4096;

export class CallFailure extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** One connection to a gRPC server. It never sends a call twice: a second Apply could create a second object. */
export class Channel {
  readonly #session: ClientHttp2Session;
  #breakdown: Error | undefined;

  /** With `credentials`, each side trusts the other's certificate alone. */
  constructor(endpoint: Endpoint, credentials?: Credentials) {
    this.#session = connect(`http://${CERTIFICATE_NAME}`, {
      createConnection: () => dial(endpoint, credentials),
      maxSessionMemory: SESSION_MEGABYTES,
      settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
    });
    this.#session.on("error", (error: Error) => (this.#breakdown ??= error));
    this.#session.once("connect", () => {
      if (!this.#session.destroyed) this.#session.setLocalWindowSize(WINDOW_BYTES);
    });
  }

  call(path: string, request: Uint8Array): Promise<Uint8Array | CallFailure> {
    return new Promise((resolve) => {
      let answer: Uint8Array | undefined;
      this.#send(
        path,
        request,
        (message) => (answer = message),
        (failure) => resolve(failure ?? answer ?? new CallFailure(STATUS.internal, "it sent no message")),
      );
    });
  }

  /** Hears a stream of answers until it ends, however that is. */
  listen(path: string, request: Uint8Array, onMessage: (message: Uint8Array) => void): void {
    this.#send(path, request, onMessage, () => {});
  }

  close(): void {
    this.#session.destroy();
  }

  #send(
    path: string,
    request: Uint8Array,
    onMessage: (message: Uint8Array) => void,
    onEnd: (failure: CallFailure | undefined) => void,
  ): void {
    if (this.#session.closed || this.#session.destroyed) return onEnd(this.#cutOff());
    const stream = this.#session.request({
      ":method": "POST",
      ":path": path,
      "content-type": "application/grpc",
      te: "trailers",
    });
    let isOver = false;
    // A call that fails at once has its status among the first headers.
    const onHeaders = (headers: IncomingHttpHeaders): void => {
      if (headers["grpc-status"] === undefined) return;
      isOver = true;
      stream.once("end", () => onEnd(failureIn(headers)));
    };
    stream.on("response", onHeaders).on("trailers", onHeaders);
    stream.on("data", unframing(onMessage));
    stream.on("error", (error: Error) => (this.#breakdown ??= error));
    stream.on("close", () => {
      if (!isOver || !stream.readableEnded) onEnd(this.#cutOff());
    });
    stream.end(framed(request));
  }

  #cutOff(): CallFailure {
    return new CallFailure(STATUS.unavailable, this.#breakdown?.message ?? "the connection was closed");
  }
}

function dial({ network, address, certificate }: Endpoint, credentials: Credentials | undefined): Socket {
  const colon = address.lastIndexOf(":");
  const place =
    network === "unix"
      ? { path: address }
      : { host: address.slice(0, colon).replace(/^\[|\]$/g, ""), port: Number(address.slice(colon + 1)) };
  if (!credentials) return connectPlainly(place);
  return connectPrivately({
    ...place,
    ca: certificate,
    cert: credentials.certificate,
    key: credentials.key,
    servername: CERTIFICATE_NAME,
    ALPNProtocols: ["h2"],
    rejectUnauthorized: true,
  });
}

function framed(message: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  frame.writeUInt32BE(message.length, frame.writeUInt8(0));
  frame.set(message, PREFIX_BYTES);
  return frame;
}

/** Takes a stream's chunks, and passes on each message once it is whole. */
function unframing(onMessage: (message: Uint8Array) => void): (chunk: Buffer) => void {
  let [chunks, held, awaited] = [[] as Buffer[], 0, PREFIX_BYTES];
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < awaited) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    const frameSize = (): number => PREFIX_BYTES + (rest.length < PREFIX_BYTES ? 0 : rest.readUInt32BE(1));
    for (awaited = frameSize(); rest.length >= awaited; awaited = frameSize()) {
      onMessage(rest.subarray(PREFIX_BYTES, awaited));
      rest = rest.subarray(awaited);
    }
    [chunks, held] = [rest.length > 0 ? [rest] : [], rest.length];
  };
}

function failureIn(headers: IncomingHttpHeaders): CallFailure | undefined {
  const status = Number(headers["grpc-status"]);
  if (status === STATUS.ok) return undefined;
  const text = String(headers["grpc-message"] ?? `status ${status}`);
  try {
    return new CallFailure(status, decodeURIComponent(text));
  } catch {
    return new CallFailure(status, text);
  }
}

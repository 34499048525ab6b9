import type { PbfReader } from "pbf";
import { messageOf, PravoError } from "../../model/diagnostic.ts";
import { shortSource } from "../../model/provider-source.ts";
import { timed, type Log } from "../../model/timing.ts";
import type { InstalledProvider, PluginOptions } from "../plugin.ts";
import { decodeMessage, encodeMessage, NO_BYTES, type Method } from "../wire/message.ts";
import * as wire from "../wire/messages_gen.ts";
import type { RawSchema } from "../wire/schema.ts";
import { receiveDiagnostics } from "../wire/values.ts";
import { issueCredentials, type Credentials } from "./certificate.ts";
import { Channel, STATUS, type CallFailure } from "./channel.ts";
import { Child, within } from "./child.ts";
import { parseHandshake, type Endpoint } from "./handshake.ts";

const START_LIMIT_MS = 60_000;
/** How long a process gets to end, after it was asked to or its connection broke. */
const EXIT_LIMIT_MS = 2000;

const BROKEN_CONNECTION = new Set<number>([STATUS.unavailable, STATUS.cancelled, STATUS.internal]);

/** The gRPC channel to one provider, and its process if pravo started that. */
export class Connection {
  /** `provider hashicorp/random 3.9.0`, to begin a message with. */
  readonly name: string;
  readonly methods: typeof wire.Protocol6;
  readonly #protocol: 5 | 6;
  readonly #channel: Channel;
  readonly #child: Child | undefined;
  readonly #debug: Log | undefined;
  #crash: PravoError | undefined;
  #closing: Promise<void> | undefined;

  static async open(
    { source, version, location }: InstalledProvider,
    options: PluginOptions,
  ): Promise<Connection> {
    const name = `provider ${shortSource(source)}${version === "dev" ? "" : ` ${version}`}`;
    if (location.kind === "reattach") return new Connection(name, location, options.debug);
    return timed(options.debug, `starting ${name} from ${location.path}`, () =>
      Connection.#start(name, location.path, options),
    );
  }

  static async #start(name: string, path: string, options: PluginOptions): Promise<Connection> {
    const credentials = issueCredentials();
    let child: Child | undefined;
    try {
      child = new Child(path, credentials.certificate, options);
      const connection = new Connection(name, await awaitEndpoint(child), options.debug, credentials, child);
      connection.#drainPrints(options.log);
      return connection;
    } catch (cause) {
      await child?.kill();
      throw new PravoError(
        "failure",
        `${name} did not start: ${messageOf(cause)}${child?.lastWords.toString() ?? ""}`,
        {
          hint: `Check that ${path} is a provider built for this machine.`,
          cause,
        },
      );
    }
  }

  private constructor(
    name: string,
    endpoint: Endpoint,
    debug?: Log,
    credentials?: Credentials,
    child?: Child,
  ) {
    const { protocol } = endpoint;
    this.name = name;
    this.methods = protocol === 5 ? wire.Protocol5 : wire.Protocol6;
    this.#protocol = protocol;
    this.#channel = new Channel(endpoint, credentials);
    this.#child = child;
    this.#debug = debug;
  }

  /** `subject` says in the debugging log what the call is about. */
  call<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
    subject?: string,
  ): Promise<Response> {
    if (!this.#debug) return this.#call(method, request);
    const what = `${subject === undefined ? "" : `${subject}: `}${nameOf(method.path)} of ${this.name}`;
    return timed(this.#debug, what, () => this.#call(method, request));
  }

  async #call<Request, Response>(
    method: Method<Request, Response>,
    request: Partial<Request>,
  ): Promise<Response> {
    const answer = await this.#channel.call(method.path, encodeMessage(method.request, request));
    if (answer instanceof Error) throw await this.#explain(method.path, answer);
    try {
      return decodeMessage(method.response, answer);
    } catch (cause) {
      throw new PravoError("failure", `${this.name} sent an answer that cannot be read`, { cause });
    }
  }

  /** Some providers work only once they have been asked for this. */
  askForSchema(): Promise<Uint8Array> {
    return this.#describe(this.methods.GetProviderSchema);
  }

  async fetchSchema(): Promise<RawSchema> {
    const schema = await this.askForSchema();
    // Every resource can be managed without its identity, so a provider that cannot describe them has none.
    const identities = await this.#describe(this.methods.GetResourceIdentitySchemas).catch(() => NO_BYTES);
    return { protocol: this.#protocol, schema, identities };
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#shutDown());
  }

  async #shutDown(): Promise<void> {
    if (this.#child) {
      // It exits rather than answer.
      void this.#channel.call(wire.Controller.Shutdown.path, NO_BYTES);
      if ((await within(EXIT_LIMIT_MS, this.#child.ended)) === undefined) await this.#child.kill();
    }
    this.#channel.close();
  }

  /** The answer as it arrived, unless it reports an error. */
  async #describe({ response, ...method }: Method<wire.Empty, wire.Diagnostics>): Promise<Uint8Array> {
    const read = (reader: PbfReader) => ({ bytes: reader.buf, ...response.read(reader) });
    const answer = await this.call({ ...method, response: { read } }, {});
    const error = receiveDiagnostics(answer).find(({ severity }) => severity === "error");
    if (!error) return answer.bytes;
    const reason = [error.summary, error.detail].filter(Boolean).join(": ");
    throw new PravoError("failure", `${this.name} could not give its schema: ${reason}`);
  }

  /** All the calls that one crash cuts off fail with the same error, so that it can be reported once. */
  async #explain(path: string, cause: CallFailure): Promise<PravoError> {
    const method = nameOf(path);
    if (this.#closing)
      return new PravoError("failure", `${this.name} was shut down during ${method}`, { cause });
    const child = this.#child;
    const isBroken = BROKEN_CONNECTION.has(cause.status);
    const ending = isBroken && child ? await within(EXIT_LIMIT_MS, child.ended) : undefined;
    if (child && ending !== undefined) {
      const hint = ending.includes("SIGKILL")
        ? "Something else ended it, perhaps because memory ran out."
        : "This is a fault in the provider: report it to its maintainers. With -vv --show-sensitive you see all that it prints.";
      const message = `${this.name} crashed (${ending})${child.lastWords.toString()}`;
      return (this.#crash ??= new PravoError("failure", message, { hint, cause }));
    }
    const hint =
      isBroken && !child ? "Check that TF_REATTACH_PROVIDERS names a provider that is running." : undefined;
    return new PravoError("failure", `${this.name} did not answer ${method}: ${cause.message}`, {
      hint,
      cause,
    });
  }

  /** What a provider prints once it is serving arrives on a stream, and blocks it if nobody listens. */
  #drainPrints(log: PluginOptions["log"]): void {
    const { path, response } = wire.Stdio.StreamStdio;
    this.#channel.listen(path, NO_BYTES, (message) => {
      if (!log) return;
      const printed = Buffer.from(decodeMessage(response, message).data).toString();
      for (const line of printed.split("\n")) if (line !== "") log(line);
    });
  }
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

async function awaitEndpoint(child: Child): Promise<Required<Endpoint>> {
  const early = child.ended.then((ending) => new Error(`it ended (${ending})`));
  const line = await within(START_LIMIT_MS, Promise.race([child.handshake, early]));
  if (typeof line === "string") return parseHandshake(line);
  throw line ?? new Error(`it did not say where it listens within ${START_LIMIT_MS / 1000} seconds`);
}

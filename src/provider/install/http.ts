import { createHash } from "node:crypto";
import { createWriteStream, readFileSync } from "node:fs";
import { unescape } from "node:querystring";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext, rootCertificates } from "node:tls";
import type { Dispatcher } from "undici";
import { messageOf, PravoError } from "../../model/diagnostic.ts";
import { proxyFor } from "../../model/proxy.ts";
import type { Environment } from "./context.ts";
import { codeOf, statOf } from "./files.ts";
import { parseOrUndefined } from "./json.ts";
import { UnreachableError } from "./origin.ts";
import { tokenOf, tokenVariable } from "./token.ts";

const CONNECT_TIMEOUT_MS = 5000;
const STALL_TIMEOUT_MS = 60_000;
const RETRY_DELAYS_MS = [250, 1000];
const MAX_REDIRECTS = 10;
const MAX_DOCUMENT_BYTES = 32 << 20;

export interface HttpOptions {
  /** For proxies, certificates and tokens. */
  readonly env: Environment;
  /** How long a server may take to begin its answer. */
  readonly patienceMs: number;
  readonly allowPlainHttp?: boolean;
  readonly signal?: AbortSignal;
}

export interface Resource {
  /** After redirects: what relative links in it resolve against. */
  readonly url: URL;
  readonly size: number | undefined;
  readonly body: AsyncIterable<Buffer>;
}

/** Without the parts that may hold a secret. */
export function displayUrl(url: URL): string {
  return url.origin + url.pathname;
}

export function resolveUrl(reference: string, base: URL): URL {
  if (URL.canParse(reference, base.href)) return new URL(reference, base);
  throw new PravoError(
    "failure",
    `${displayUrl(base)} refers to ${JSON.stringify(reference)}, which is not a URL`,
  );
}

async function openDispatcher(proxy: string | undefined, env: Environment): Promise<Dispatcher> {
  // In the bundle, a CommonJS module that is loaded on demand has only a default export.
  const { Agent, ProxyAgent } = (await import("undici")).default;
  const bundles = [env.SSL_CERT_FILE, env.NODE_EXTRA_CA_CERTS].flatMap((path) =>
    path && statOf(path) ? [readFileSync(path, "utf8")] : [],
  );
  const ca = bundles.length > 0 ? [...rootCertificates, ...bundles] : undefined;
  const tls = { timeout: CONNECT_TIMEOUT_MS, secureContext: createSecureContext({ ca }) };
  const bodyTimeout = STALL_TIMEOUT_MS;
  if (proxy === undefined) return new Agent({ connect: tls, bodyTimeout });
  // Many proxies open tunnels to port 443 alone, so plain http is asked for without one.
  return new ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: tls, proxyTls: tls, bodyTimeout });
}

function reasonOf(error: unknown): string {
  // Trying several addresses of one host fails with no message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return messageOf(error) || (codeOf(error) ?? "no answer");
}

/** The codes of a connection that was made and then lost. One that cannot be made is reported at once. */
const DROPPED = new Set<string | undefined>(["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"]);

function unlessDropped(error: unknown): undefined {
  if (error instanceof UnreachableError && DROPPED.has(codeOf(error.cause))) return undefined;
  throw error;
}

class BrokenDownload extends PravoError {}

/** Runs a download again from its start, if it breaks off. */
export async function restarting<Result>(download: () => Promise<Result>): Promise<Result> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await download();
    } catch (error) {
      if (!(error instanceof BrokenDownload)) throw error;
    }
    await sleep(delay);
  }
  return download();
}

/** GET requests through the proxies that the environment names. Nothing loads or connects until the first. */
export class HttpClient {
  readonly #options: HttpOptions;
  /** By proxy. */
  readonly #dispatchers = new Map<string | undefined, Promise<Dispatcher>>();

  constructor(options: HttpOptions) {
    this.#options = options;
  }

  /** Gives nothing for a 404. The token of `tokenHost` goes to the first URL's origin and to no other. */
  async get(first: URL, tokenHost?: string): Promise<Resource | undefined> {
    const token = tokenHost === undefined ? undefined : tokenOf(tokenHost, this.#options.env);
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { statusCode, headers, body } = await this.#retry(
        url,
        url.origin === first.origin ? token : undefined,
      );
      if (statusCode === 200) {
        // A failure that comes before anyone reads is kept by the stream, and thrown to its reader.
        body.on("error", () => undefined);
        const size = Number(headers["content-length"]);
        return { url, size: Number.isSafeInteger(size) ? size : undefined, body: this.#stream(url, body) };
      }
      await body.dump();
      if (statusCode === 404) return undefined;
      if (statusCode < 300 || statusCode >= 400 || typeof headers.location !== "string") {
        const refused = (statusCode === 401 || statusCode === 403) && tokenHost !== undefined;
        throw new PravoError("failure", `${displayUrl(url)} answered with HTTP status ${statusCode}`, {
          hint: refused ? `If it needs a token, put a valid one in ${tokenVariable(tokenHost)}.` : undefined,
        });
      }
      const next = resolveUrl(headers.location, url);
      if (url.protocol === "https:" && next.protocol !== "https:") {
        throw new PravoError(
          "failure",
          `${displayUrl(url)} redirects to ${displayUrl(next)}, which is not https`,
        );
      }
      url = next;
    }
    throw new PravoError("failure", `${displayUrl(first)} redirects more than ${MAX_REDIRECTS} times`);
  }

  /** For a URL that a server has vouched for, so that a 404 is a fault. */
  async require(url: URL): Promise<Resource> {
    const resource = await this.get(url);
    if (resource) return resource;
    throw new PravoError("failure", `${displayUrl(url)} answered with HTTP status 404`);
  }

  /** The whole of a small file that a server has vouched for. */
  document(url: URL): Promise<Buffer> {
    return restarting(async () => readDocument(await this.require(url)));
  }

  json(url: URL, tokenHost?: string): Promise<{ url: URL; json: unknown } | undefined> {
    return restarting(async () => {
      const resource = await this.get(url, tokenHost);
      if (!resource) return undefined;
      const json = parseOrUndefined((await readDocument(resource)).toString());
      if (json === undefined) throw new PravoError("failure", `${displayUrl(url)} did not answer with JSON`);
      return { url: resource.url, json };
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#dispatchers.values()].map(async (opened) => (await opened).destroy()));
  }

  async #retry(url: URL, token: string | undefined): Promise<Dispatcher.ResponseData> {
    for (const delay of RETRY_DELAYS_MS) {
      const response = await this.#send(url, token).catch(unlessDropped);
      if (response && response.statusCode !== 429 && response.statusCode < 500) return response;
      await response?.body.dump();
      await sleep(delay);
    }
    return this.#send(url, token);
  }

  async #send(url: URL, token: string | undefined): Promise<Dispatcher.ResponseData> {
    const { env, patienceMs, allowPlainHttp, signal } = this.#options;
    if (url.protocol !== "https:" && !(allowPlainHttp && url.protocol === "http:")) {
      throw new PravoError("failure", `${url.protocol}//${url.host}${url.pathname} is not an https URL`);
    }
    const proxy = proxyFor(url, env);
    const opened = this.#dispatchers.get(proxy) ?? openDispatcher(proxy, env);
    this.#dispatchers.set(proxy, opened);
    const dispatcher = await opened;
    const login = url.username && Buffer.from(unescape(`${url.username}:${url.password}`));
    const authorization = token ? `Bearer ${token}` : login && `Basic ${login.toString("base64")}`;
    const headers = { "user-agent": "pravo", ...(authorization && { authorization }) };
    const answered = new AbortController();
    // undici's own limits do not cover a proxy that accepts a connection and then says nothing.
    const deadline = sleep(patienceMs, undefined, { signal: answered.signal }).then(() => {
      throw new Error(`no answer in ${patienceMs / 1000} s`);
    });
    try {
      const path = url.pathname + url.search;
      return await Promise.race([
        dispatcher.request({ origin: url.origin, path, method: "GET", headers, signal }),
        deadline,
      ]);
    } catch (cause) {
      signal?.throwIfAborted();
      const route = proxy === undefined ? "" : ` through the proxy ${new URL(proxy).host}`;
      throw new UnreachableError(`cannot reach ${url.host}${route}: ${reasonOf(cause)}`, { cause });
    } finally {
      answered.abort();
    }
  }

  async *#stream(url: URL, body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    try {
      yield* body;
    } catch (cause) {
      this.#options.signal?.throwIfAborted();
      throw new BrokenDownload(
        "failure",
        `the download of ${displayUrl(url)} broke off: ${reasonOf(cause)}`,
        {
          hint: "Try again.",
          cause,
        },
      );
    }
  }
}

async function readDocument({ url, body }: Resource): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_DOCUMENT_BYTES)
      throw new PravoError("failure", `${displayUrl(url)} is too large for a document`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Gives the file's SHA-256 in hex. */
export async function saveTo(
  path: string,
  { body }: Resource,
  report?: (received: number) => void,
): Promise<string> {
  const hash = createHash("sha256");
  async function* observed(): AsyncIterable<Buffer> {
    let received = 0;
    for await (const chunk of body) {
      hash.update(chunk);
      received += chunk.length;
      report?.(received);
      yield chunk;
    }
  }
  await pipeline(observed(), createWriteStream(path));
  return hash.digest("hex");
}

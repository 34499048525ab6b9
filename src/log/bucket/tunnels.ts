import { unescape } from "node:querystring";
import { HttpsProxyAgent } from "https-proxy-agent";
import { codeOf } from "../files.ts";

type Agent = HttpsProxyAgent<string>;

export const TUNNEL_REFUSED = "TunnelRefused";

/** Opens tunnels through a proxy, and tells the proxy's failures from the store's. */
export class Tunnels extends HttpsProxyAgent<string> {
  readonly #timeoutMs: number;

  constructor(proxy: string, timeoutMs: number) {
    const url = new URL(proxy);
    // The agent throws on a percent sign that begins no escape.
    for (const part of ["username", "password"] as const) url[part] = encodeURIComponent(unescape(url[part]));
    super(url, { keepAlive: true });
    this.#timeoutMs = timeoutMs;
  }

  override async connect(...[request, options]: Parameters<Agent["connect"]>): ReturnType<Agent["connect"]> {
    // No request owns the socket until the proxy answers, so one that says nothing would keep the process alive.
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), this.#timeoutMs);
    this.connectOpts.signal = patience.signal;
    let status: number | undefined;
    request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => (status = statusCode));
    const socket = await super
      .connect(request, options)
      .catch((error: unknown) => {
        if (patience.signal.aborted) throw broken("ETIMEDOUT", "the proxy does not answer");
        throw codeOf(error) === undefined ? broken("ECONNRESET", "the proxy opened no tunnel") : error;
      })
      .finally(() => clearTimeout(timer));
    if (status === 403) throw Object.assign(new Error(), { name: TUNNEL_REFUSED });
    return socket;
  }
}

function broken(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

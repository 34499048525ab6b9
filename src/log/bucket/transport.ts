import { unescape } from "node:querystring";
import { HttpRequest } from "@smithy/core/protocols";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { Tunnels } from "./tunnels.ts";

const TIMEOUTS = { connectionTimeout: 10_000, socketTimeout: 20_000 };

/** The URL of the proxy through which a URL is reached, if any. */
export type ProxyChoice = (url: URL) => string | undefined;

/** Carries the SDK's requests, which on its own knows nothing of proxies. */
export class Transport extends NodeHttpHandler {
  readonly #proxyFor: ProxyChoice | undefined;
  #tunnel: NodeHttpHandler | undefined;

  constructor(proxyFor: ProxyChoice | undefined) {
    super(TIMEOUTS);
    this.#proxyFor = proxyFor;
  }

  override handle(
    ...[request, options]: Parameters<NodeHttpHandler["handle"]>
  ): ReturnType<NodeHttpHandler["handle"]> {
    const { protocol, hostname, port, path, query } = request;
    const origin = `${protocol}//${hostname}${port ? `:${port}` : ""}`;
    const proxy = this.#proxyFor?.(new URL(origin));
    if (proxy === undefined) return super.handle(request, options);
    if (protocol === "https:") {
      this.#tunnel ??= new NodeHttpHandler({
        httpsAgent: new Tunnels(proxy, TIMEOUTS.connectionTimeout),
        ...TIMEOUTS,
      });
      return this.#tunnel.handle(request, options);
    }
    // Many proxies open tunnels to port 443 alone, so plain http is asked for without one.
    const via = new URL(proxy);
    const login = Buffer.from(unescape(`${via.username}:${via.password}`)).toString("base64");
    const relayed = new HttpRequest({
      protocol: via.protocol,
      hostname: via.hostname,
      port: Number(via.port) || undefined,
      method: request.method,
      headers: { ...request.headers, ...(via.username && { "proxy-authorization": `Basic ${login}` }) },
      query,
      body: request.body,
    });
    // The constructor would put a slash before it.
    relayed.path = origin + path;
    return super.handle(relayed, options);
  }
}

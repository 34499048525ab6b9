import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { messageOf, PravoError } from "../model/diagnostic.ts";
import { inert } from "../render/text.ts";
import type { Failure } from "./wire.ts";

/** By name. Each resolves to something that can be sent as JSON. */
export type Questions = ReadonlyMap<string, (query: URLSearchParams) => Promise<unknown>>;

interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string | Buffer;
}

const LOOPBACK = "127.0.0.1";

/** Any other name may be a web site's own, pointed at this machine. The port is free, for the sake of tunnels. */
const LOCAL_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

const ASSETS = [
  ["", "index.html", "text/html"],
  ["page.js", "page.js", "text/javascript"],
  ["page.css", "page.css", "text/css"],
  ["icon.svg", "icon.svg", "image/svg+xml"],
] as const;

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; "),
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  Allow: "GET, HEAD",
};

/** Serves the page below a secret path. A cookie would not do: browsers send it to every port of a host. */
export class PageServer {
  readonly #prefix = `/${randomBytes(16).toString("hex")}/`;
  readonly #questions: Questions;
  readonly #assets = new Map<string, Reply>();
  readonly #pending = new Set<Promise<void>>();
  readonly #server: Server = createServer((request, response) => {
    const replied = this.#reply(request).then(({ status, type, body }) => {
      response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` }).end(body);
      this.#pending.delete(replied);
    });
    this.#pending.add(replied);
  });

  constructor(questions: Questions) {
    this.#questions = questions;
    // Hanging up on an idle connection could cut off a request that is just arriving.
    this.#server.keepAliveTimeout = 0;
  }

  /** Resolves to the page's address, with the token. Port zero is any free one. */
  async listen(port: number): Promise<string> {
    for (const [route, file, type] of ASSETS) {
      const body = await readFile(join(import.meta.dirname, "page", file));
      this.#assets.set(route, { status: 200, type, body });
    }
    await once(this.#server.listen(port, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
      const reason = error.code === "EADDRINUSE" ? "it is in use" : error.message;
      throw new PravoError("failure", `cannot listen on port ${port}: ${reason}`, {
        hint: "Choose another with --port, or leave the flag out to get a free one.",
      });
    });
    return `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}${this.#prefix}`;
  }

  /** Resolves once nothing reads the state any more. */
  async close(): Promise<void> {
    this.#server.close();
    this.#server.closeAllConnections();
    await Promise.all(this.#pending);
  }

  async #reply({ headers, method, url = "" }: IncomingMessage): Promise<Reply> {
    if (!LOCAL_HOST.test(headers.host ?? "")) return refusal(403, "This page is served to localhost only.");
    if (!this.#hasToken(url)) return refusal(403, 'Open the whole address that "pravo serve" printed.');
    if (method !== "GET" && method !== "HEAD") return refusal(405, "This page only reads.");
    const [route = "", query] = url.slice(this.#prefix.length).split(/\?(.*)/s);
    const question = route.startsWith("api/") ? this.#questions.get(route.slice("api/".length)) : undefined;
    if (!question) return this.#assets.get(route) ?? refusal(404, "There is no such page.");
    try {
      return json(200, await question(new URLSearchParams(query)));
    } catch (error) {
      if (!(error instanceof PravoError))
        return json(500, { message: `internal error: ${messageOf(error)}` });
      const failure: Failure = { message: error.message, hint: error.hint };
      return json(error.kind === "failure" ? 400 : 503, failure);
    }
  }

  #hasToken(url: string): boolean {
    const [given, expected] = [Buffer.from(url.slice(0, this.#prefix.length)), Buffer.from(this.#prefix)];
    return given.length === expected.length && timingSafeEqual(given, expected);
  }
}

function refusal(status: number, text: string): Reply {
  return { status, type: "text/plain", body: `${text}\n` };
}

/** Characters that reorder text would mislead in a browser as they do in a terminal. */
function json(status: number, answer: unknown): Reply {
  const body = JSON.stringify(answer, (_, value: unknown) =>
    typeof value === "string" ? inert(value) : value,
  );
  return { status, type: "application/json", body };
}

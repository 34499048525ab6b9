// MinIO on loopback, and a proxy in front of it that counts, delays and spoils requests.
import { createServer, request, Agent, type IncomingMessage, type Server } from "node:http";
import { once } from "node:events";
import { connect, type AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { Bucket, type BucketSettings } from "../../src/log/bucket/bucket.ts";
import { freePorts, LOOPBACK, Servers } from "./server.ts";
import { condaProgram } from "./tools.ts";

export const ACCESS_KEY = "testing";
export const SECRET_KEY = "testing-secret";
export const KMS_KEY = "state-key";
const REGION = "us-east-1";
const ATTEMPTS = 5;
const NO_TIMEOUTS = { keepAliveTimeout: 0, headersTimeout: 0, requestTimeout: 0 };

/** For every process that may speak S3: dummy keys, and nowhere else to look for any. */
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: ACCESS_KEY,
  AWS_SECRET_ACCESS_KEY: SECRET_KEY,
  AWS_EC2_METADATA_DISABLED: "true",
  // The proxy moves the clock that answers tell, and MinIO checks signatures by the real one.
  AWS_DISABLE_CLOCK_SKEW_CORRECTION: "true",
};

export const minioProgram = () => condaProgram("minio-server=2025.01.20.14.49.07", "minio");

export class Minio {
  readonly #servers = new Servers();
  #buckets = 0;
  port = 0;

  async start(program: string): Promise<void> {
    Object.assign(process.env, AWS_ENV, { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" });
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#startOnFreePort(program);
      } catch (error) {
        // Another process may take the port before MinIO does.
        if (attempt === ATTEMPTS || !/already in use/.test(String(error))) throw error;
      }
    }
  }

  async #startOnFreePort(program: string): Promise<void> {
    [this.port = 0] = await freePorts(1);
    await this.#servers.start(program, ["server", "data", "--address", `${LOOPBACK}:${this.port}`], {
      env: {
        MINIO_ROOT_USER: ACCESS_KEY,
        MINIO_ROOT_PASSWORD: SECRET_KEY,
        MINIO_SITE_REGION: REGION,
        MINIO_KMS_SECRET_KEY: `${KMS_KEY}:${Buffer.alloc(32, 1).toString("base64")}`,
        MINIO_UPDATE: "off",
        MINIO_BROWSER: "off",
        MINIO_CALLHOME_ENABLE: "off",
      },
      ready: () => this.newBucket(),
    });
  }

  get client(): S3Client {
    const credentials = { accessKeyId: ACCESS_KEY, secretAccessKey: SECRET_KEY };
    return new S3Client({ endpoint: this.#endpoint, region: REGION, forcePathStyle: true, credentials });
  }

  async newBucket(): Promise<Place> {
    const bucket = `bucket-${++this.#buckets}`;
    await this.client.send(new CreateBucketCommand({ Bucket: bucket }));
    const keys = { accessKey: ACCESS_KEY, secretKey: SECRET_KEY };
    return { bucket, prefix: "team/a b", endpoint: this.#endpoint, region: REGION, pathStyle: true, ...keys };
  }

  stop(): Promise<void> {
    return this.#servers.stop();
  }

  get #endpoint(): string {
    return `http://${LOOPBACK}:${this.port}`;
  }
}

export type Place = BucketSettings & { readonly endpoint: string };

export function objectsAt(place: Place): Bucket {
  return new Bucket(place, { setting: "test" });
}

/** The line of CUE that keeps a root's state there, in clear unless `more` says otherwise. */
export function stateSetting(
  { bucket, prefix, endpoint }: Place,
  more: Record<string, unknown> = {},
): string {
  return `$settings: state: ${JSON.stringify({ bucket, prefix, endpoint, seal: false, ...more })}\n`;
}

/** `drop` loses the request, and `lose-answer` only the answer. A number is a status to answer with. */
export type Fault = "drop" | "lose-answer" | "unconditional" | number | { status: number; body: string };

export class Proxy {
  /** Each as `METHOD PATH`. */
  readonly requests: string[] = [];
  delayMs = 0;
  /** Added to the store's clock. */
  aheadMs = 0;
  fault: (request: IncomingMessage, body: Buffer) => Fault | undefined | Promise<Fault | undefined> = () =>
    undefined;
  readonly #agent = new Agent({ keepAlive: true });
  readonly #server: Server;

  private constructor(port: number) {
    this.#server = createServer(NO_TIMEOUTS, (asked, reply) => {
      const serve = async () => {
        const body = await buffer(asked);
        this.requests.push(`${asked.method} ${asked.url}`);
        const fault = await this.fault(asked, body);
        if (this.delayMs > 0) await sleep(this.delayMs);
        if (fault === "drop") return asked.socket.destroy();
        const date = new Date(Date.now() + this.aheadMs).toUTCString();
        if (typeof fault === "number")
          return reply.writeHead(fault, { date }).end("<Error><Code>Spoilt</Code></Error>");
        if (typeof fault === "object") return reply.writeHead(fault.status, { date }).end(fault.body);
        const { answer, content } = await this.#forward(port, asked, body);
        if (fault === "lose-answer") return asked.socket.destroy();
        if (fault === "unconditional" && answer.statusCode === 412)
          return reply.writeHead(200, { date }).end();
        return reply.writeHead(answer.statusCode ?? 502, { ...answer.headers, date }).end(content);
      };
      serve().catch(() => asked.socket.destroy());
    });
  }

  /**
   * MinIO closes a connection unannounced after a 412, and at times before its answer is read. The request is
   * then sent again, so that a client meets only the faults that its test asks for.
   */
  async #forward(port: number, { method, url: path, headers }: IncomingMessage, body: Buffer) {
    for (let attempt = 1; ; attempt++) {
      const agent = attempt === 1 && this.#agent;
      const onward = request({ host: LOOPBACK, port, method, path, headers, agent }).on("error", () => {});
      try {
        const [answer] = (await once(onward.end(body), "response")) as [IncomingMessage];
        return { answer, content: await buffer(answer) };
      } catch (error) {
        if (attempt === ATTEMPTS || !this.#server.listening) throw error;
      }
    }
  }

  static async before(minio: Minio): Promise<Proxy> {
    const proxy = new Proxy(minio.port);
    await once(proxy.#server.listen(0, LOOPBACK), "listening");
    return proxy;
  }

  /** The same place, reached through the proxy. */
  to(place: Place): Place {
    return { ...place, endpoint: `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}` };
  }

  /** A port that refuses connections, and that no other test's server can take before the proxy stops. */
  async refusingPort(): Promise<number> {
    const holder = connect((this.#server.address() as AddressInfo).port, LOOPBACK).on("error", () => {});
    await once(holder, "connect");
    return holder.localPort!;
  }

  stop(): void {
    this.#server.close().closeAllConnections();
    this.#agent.destroy();
  }
}

/** The environment of a command that runs on a machine of that name. */
export function machineEnv(host: string) {
  const preloads = ["offline.mjs", "other-machine.mjs"].map(
    (name) => `--import=${new URL(name, import.meta.url)}`,
  );
  return { ...AWS_ENV, PRAVO_TEST_HOST: host, NODE_OPTIONS: preloads.join(" ") };
}

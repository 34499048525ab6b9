import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  type PutObjectCommandInput,
} from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import { accountOf, type Variables } from "./account.ts";
import { StoreClock } from "./clock.ts";
import { explainFailure, explainRefusedWrite, Failure } from "./failure.ts";
import { Transport, type ProxyChoice } from "./transport.ts";

const PAGE = 1000;
const AT_ONCE = 32;
const ATTEMPTS = 10;
/** For where more would only keep a user waiting. */
const FEW_ATTEMPTS = 3;
const PATIENCE_MS = 45_000;

export interface BucketSettings {
  readonly bucket: string;
  readonly prefix: string;
  readonly region?: string;
  readonly endpoint?: string;
  readonly pathStyle: boolean;
  readonly profile?: string;
  readonly accessKey?: string;
  readonly secretKey?: string;
  /** Asks the store to encrypt each object, with a key of its own unless `kmsKeyId` names one. */
  readonly encrypt?: boolean;
  readonly kmsKeyId?: string;
}

export interface BucketOptions {
  /** What messages call the struct that the settings came from. */
  readonly setting: string;
  /** How often a request is tried. */
  readonly attempts?: number;
  readonly proxyFor?: ProxyChoice;
  readonly env?: Variables;
}

export interface Listed {
  readonly key: string;
  readonly size: number;
  readonly etag: string | undefined;
}

/** The objects under one prefix of a bucket. Requests are retried, and failures name the setting at fault. */
export class Bucket {
  readonly clock = new StoreClock();
  readonly url: string;
  readonly setting: string;
  /** Whether a write has shown that the bucket keeps old versions. */
  isVersioned = false;
  readonly #settings: BucketSettings;
  readonly #attempts: number;
  readonly #prefix: string;
  readonly #client: S3Client;
  readonly #limit = pLimit(AT_ONCE);
  #contact: "none" | "made" | "lost" = "none";

  constructor(
    settings: BucketSettings,
    { setting, attempts = ATTEMPTS, proxyFor, env = process.env }: BucketOptions,
  ) {
    this.setting = setting;
    this.#settings = settings;
    this.#attempts = attempts;
    this.#prefix = settings.prefix.replace(/^\/+|\/+$/g, "").replace(/.$/s, "$&/");
    this.url = `s3://${settings.bucket}/${this.#prefix}`;
    this.#client = connect(settings, env, new Transport(proxyFor));
    this.#client.middlewareStack.add(
      (next) => async (request) => {
        const asked = performance.now();
        const answer = await next(request);
        this.clock.observe((answer.response as { headers: Record<string, string> }).headers["date"], asked);
        return answer;
      },
      { step: "deserialize", priority: "low" },
    );
  }

  /** Undefined if there is no such object. */
  get(key: string): Promise<Buffer | undefined> {
    return this.#request(async () => {
      try {
        const { Body } = await this.#client.send(new GetObjectCommand(this.#at(key)));
        const bytes = (await Body?.transformToByteArray()) ?? new Uint8Array();
        return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      } catch (error) {
        if (new Failure(error).name === "NoSuchKey") return undefined;
        throw error;
      }
    });
  }

  /** Undefined if there is an object of that name, which an unanswered attempt of this call may have made. */
  create(key: string, bytes: Uint8Array): Promise<Pick<Listed, "etag"> | undefined> {
    return this.#request(async () => {
      try {
        return { etag: await this.#put(key, bytes, "*") };
      } catch (error) {
        if (new Failure(error).status === 412) return undefined;
        throw error;
      }
    }, "write");
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.#request(() => this.#put(key, bytes), "write");
  }

  async delete(key: string): Promise<void> {
    await this.#request(() => this.#client.send(new DeleteObjectCommand(this.#at(key))));
  }

  /** In the order of their keys. */
  async list(
    folder: string,
    { after, most = Infinity }: { after?: string; most?: number } = {},
  ): Promise<Listed[]> {
    const listed: Listed[] = [];
    let token: string | undefined;
    do {
      const command = new ListObjectsV2Command({
        Bucket: this.#settings.bucket,
        Prefix: this.#prefix + folder,
        StartAfter: after === undefined ? undefined : this.#prefix + after,
        MaxKeys: Math.min(PAGE, most - listed.length),
        ContinuationToken: token,
      });
      const page = await this.#request(() => this.#client.send(command));
      for (const { Key = "", Size = 0, ETag } of page.Contents ?? [])
        listed.push({ key: Key.slice(this.#prefix.length), size: Size, etag: ETag });
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (token !== undefined && listed.length < most);
    return listed;
  }

  #at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#settings.bucket, Key: this.#prefix + key };
  }

  async #put(key: string, Body: Uint8Array, IfNoneMatch?: "*"): Promise<string | undefined> {
    // A bucket with Object Lock demands a checksum, and this is the one that every store knows.
    const ContentMD5 = createHash("md5").update(Body).digest("base64");
    const { ETag, VersionId } = await this.#client.send(
      new PutObjectCommand({
        ...this.#at(key),
        ...encryptionOf(this.#settings),
        Body,
        ContentMD5,
        IfNoneMatch,
      }),
    );
    this.isVersioned ||= VersionId !== undefined && VersionId !== "null";
    return ETag;
  }

  /** The SDK's own retries cover neither a 409 nor a body that breaks off. */
  #request<Result>(send: () => Promise<Result>, purpose?: "write"): Promise<Result> {
    return this.#limit(async () => {
      const deadline = performance.now() + PATIENCE_MS;
      for (let attempt = 1, mayBeStale = true; ; mayBeStale = false) {
        try {
          const result = await send();
          this.#contact = "made";
          return result;
        } catch (error) {
          const failure = new Failure(error);
          // A store may close a kept connection unannounced, as MinIO does after a 412. That was no attempt.
          if (mayBeStale && failure.isReset) continue;
          const isHopeless =
            this.#contact === "lost" ||
            (this.#contact === "none" && failure.findsNobody) ||
            performance.now() > deadline;
          if (failure.mayPass && attempt < Math.min(this.#attempts, isHopeless ? FEW_ATTEMPTS : Infinity)) {
            await sleep(Math.min(5000, 50 * 2 ** attempt++) * (0.5 + Math.random() / 2));
            continue;
          }
          if (failure.mayPass) this.#contact = "lost";
          const ofWrite = purpose && explainRefusedWrite(failure, this.#settings, this.setting);
          throw ofWrite ?? explainFailure(failure, this.#settings, this.setting);
        }
      }
    });
  }
}

function encryptionOf({ encrypt, kmsKeyId }: BucketSettings): Partial<PutObjectCommandInput> {
  if (kmsKeyId !== undefined) return { ServerSideEncryption: "aws:kms", SSEKMSKeyId: kmsKeyId };
  return encrypt ? { ServerSideEncryption: "AES256" } : {};
}

function connect(settings: BucketSettings, env: Variables, requestHandler: Transport): S3Client {
  // The SDK is bundled, so its notice about the Node versions of its later releases is not for pravo's users.
  process.env["AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED"] ??= "true";
  const ignore = (): void => {};
  return new S3Client({
    ...accountOf(settings, env),
    endpoint: settings.endpoint,
    forcePathStyle: settings.pathStyle,
    maxAttempts: 1,
    // Without a logger, the SDK writes its warnings to the console.
    logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    // Objects carry a digest of their own, and not every store knows the SDK's.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler,
  });
}

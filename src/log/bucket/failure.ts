import { codeOf } from "../files.ts";
import { LogError } from "../log.ts";
import type { BucketSettings } from "./bucket.ts";
import { TUNNEL_REFUSED } from "./tunnels.ts";

const NOBODY = new Set(["ECONNREFUSED", "ENOTFOUND", "EHOSTUNREACH", "ENETUNREACH"]);
const BROKEN = new Set(["ECONNRESET", "ECONNABORTED", "EPIPE", "ETIMEDOUT", "EAI_AGAIN", "ENETDOWN"]);
/** The SDK corrects its clock from a `RequestTimeTooSkewed`. */
const PASSING = new Set([
  "TimeoutError",
  "RequestTimeout",
  "RequestTimeTooSkewed",
  "IncompleteBody",
  "BadDigest",
  "KMS.ThrottlingException",
  "SlowDown",
]);
const OF_REGION =
  /^(?:PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraintException|InvalidRegion)$/;

/** What the SDK threw. */
export class Failure {
  readonly cause: unknown;
  readonly name: string;
  readonly message: string;
  readonly status: number | undefined;
  readonly #code: string;

  constructor(cause: unknown) {
    const error: Error & { $metadata?: { httpStatusCode?: number } } =
      cause instanceof Error ? cause : new Error(String(cause));
    this.cause = cause;
    this.name = error.name;
    this.#code = codeOf(error) ?? "";
    this.message = error.message.split("\n")[0] || this.#code;
    this.status = error.$metadata?.httpStatusCode;
  }

  get findsNobody(): boolean {
    return NOBODY.has(this.#code);
  }

  get isReset(): boolean {
    return this.#code === "ECONNRESET" || this.#code === "EPIPE";
  }

  /** Whether the same request may succeed later. A 409 says that another conditional write was under way. */
  get mayPass(): boolean {
    const { status = 0 } = this;
    if (this.findsNobody || BROKEN.has(this.#code) || PASSING.has(this.name)) return true;
    return status === 408 || status === 409 || status === 429 || (status >= 500 && status !== 501);
  }
}

export function lacksConditionalWrites(setting: string): LogError {
  return new LogError(
    "io",
    "the store does not honour conditional writes, so runs could overwrite each other",
    {
      hint: `Point ${setting}.endpoint at a store that supports "If-None-Match: *" on PutObject.`,
    },
  );
}

/** Undefined unless the cause may lie in how objects are encrypted. */
export function explainRefusedWrite(
  { name, message, status, cause, mayPass }: Failure,
  { encrypt, kmsKeyId }: BucketSettings,
  setting: string,
): LogError | undefined {
  if (mayPass) return undefined;
  const asked = kmsKeyId === undefined ? encrypt && `${setting}.encrypt` : `${setting}.kms_key_id`;
  if (asked && /kms|encrypt/i.test(`${name} ${message}`)) {
    const hint = `Check ${asked}: the store must support it, and you need the right to use the key.`;
    return new LogError("io", `the store does not encrypt as it is asked to (${message})`, { hint, cause });
  }
  // S3 does not say which condition of a policy a request has failed.
  if (name !== "AccessDenied" && !(status === 400 && /encrypt/i.test(message))) return undefined;
  const remedy = asked
    ? `Check that ${setting}.kms_key_id names the key that the bucket's policy demands, if any.`
    : `If the bucket's policy demands encryption, set ${setting}.encrypt: true, or ${setting}.kms_key_id.`;
  const hint = `${remedy} Writing also needs s3:PutObject under the prefix.`;
  return new LogError("io", `writing is denied (${message})`, { hint, cause });
}

export function explainFailure(failure: Failure, settings: BucketSettings, setting: string): LogError {
  const { name, message, status, cause } = failure;
  const refusal = (what: string, hint: string): LogError => new LogError("io", what, { hint, cause });
  const credential = (key: string, variable: string): string => {
    if (settings.accessKey !== undefined) return `${setting}.${key}`;
    return settings.profile === undefined
      ? `${variable} or the AWS profile in use, or set ${setting}.${key}`
      : `the profile that ${setting}.profile names`;
  };
  const accessKey = credential("access_key", "AWS_ACCESS_KEY_ID");

  if (failure.mayPass) {
    return new LogError("unreachable", status === undefined ? message : `it answers ${status} (${name})`, {
      hint: `Check the network, any proxy and ${setting}.endpoint, and run the command again.`,
      cause,
    });
  }
  if (name === "NoSuchBucket" || name === "InvalidBucketName")
    return refusal("there is no such bucket", `Correct ${setting}.bucket, or create the bucket.`);
  if (OF_REGION.test(name) || (status === undefined && /\bregion\b/i.test(message)))
    return refusal(`the region is wrong (${message})`, `Set ${setting}.region to the bucket's region.`);
  if (name === "InvalidAccessKeyId")
    return refusal("the store does not know the access key", `Check ${accessKey}.`);
  if (name === "SignatureDoesNotMatch")
    return refusal("the secret key is wrong", `Check ${credential("secret_key", "AWS_SECRET_ACCESS_KEY")}.`);
  if (/Token|Credentials/.test(name))
    return refusal(`there are no valid credentials (${message})`, `Check ${accessKey}.`);
  if (/\bkms\b/i.test(`${name} ${message}`))
    return refusal(
      `its encryption key cannot be used (${message})`,
      "Check that the KMS key is enabled, and that you may decrypt with it.",
    );
  if (status === 401 || status === 403) {
    return refusal(
      `access is denied (${message})`,
      `Check ${setting}.bucket and ${accessKey}. pravo lists, reads, writes and deletes objects under the prefix.`,
    );
  }
  if (name === TUNNEL_REFUSED)
    return refusal("the proxy refuses to connect to it", "Check HTTPS_PROXY, or name the store in NO_PROXY.");
  if (status === 407)
    return refusal("the proxy asks for a login", "Put a user and password in HTTPS_PROXY or HTTP_PROXY.");
  if (status === 501) return lacksConditionalWrites(setting);
  return refusal(
    status === undefined ? message : `it answers ${status} (${message})`,
    `Check ${setting}.endpoint, and that it is an S3 service.`,
  );
}

// Who signs a request, and for which region. The order is that of OpenTofu and the AWS provider, whose SDK differs
// from JavaScript's: a state must not be sought in another account than the one that its resources go to.
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import type { BucketSettings } from "./bucket.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

type Account = Pick<S3ClientConfig, "profile" | "region" | "credentials">;

export function accountOf(settings: BucketSettings, env: Variables): Account {
  const profile = settings.profile || env["AWS_PROFILE"] || env["AWS_DEFAULT_PROFILE"] || undefined;
  const region = settings.region || env["AWS_REGION"] || env["AWS_DEFAULT_REGION"] || regionOf(profile);
  return { profile, region, credentials: credentialsOf(settings, env) };
}

function regionOf(profile: string | undefined): Account["region"] {
  // Left to itself, the SDK would wait for an instance metadata service to name a region.
  const options = {
    ...NODE_REGION_CONFIG_OPTIONS,
    environmentVariableSelector: () => undefined,
    default: "us-east-1",
  };
  return loadConfig(options, { ...NODE_REGION_CONFIG_FILE_OPTIONS, profile });
}

/** Undefined leaves it to the SDK: the profile, and then the machine's own role. */
function credentialsOf(
  { accessKey, secretKey, profile }: BucketSettings,
  env: Variables,
): Account["credentials"] {
  if (accessKey !== undefined && secretKey !== undefined)
    return { accessKeyId: accessKey, secretAccessKey: secretKey };
  // A profile that is written down goes before the environment, and one that a variable names after it.
  if (profile) return undefined;
  const accessKeyId = env["AWS_ACCESS_KEY_ID"] || env["AWS_ACCESS_KEY"];
  const secretAccessKey = env["AWS_SECRET_ACCESS_KEY"] || env["AWS_SECRET_KEY"];
  if (accessKeyId && secretAccessKey)
    return { accessKeyId, secretAccessKey, sessionToken: env["AWS_SESSION_TOKEN"] || undefined };
  const webIdentityTokenFile = env["AWS_WEB_IDENTITY_TOKEN_FILE"];
  if (!webIdentityTokenFile) return undefined;
  return async (properties) => {
    const { fromTokenFile } = await import("@aws-sdk/credential-provider-web-identity");
    const role = { roleArn: env["AWS_ROLE_ARN"], roleSessionName: env["AWS_ROLE_SESSION_NAME"] || undefined };
    return fromTokenFile({ webIdentityTokenFile, ...role })(properties);
  };
}

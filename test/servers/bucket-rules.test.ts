// What S3 demands of a request and MinIO does not, enforced by a proxy in front of MinIO.
import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { HeadObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";
import {
  KMS_KEY,
  machineEnv,
  Minio,
  minioProgram,
  objectsAt,
  Proxy,
  stateSetting,
} from "../support/minio.ts";

const program = await minioProgram();
const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";
const MAIN = 'package main\nimport "pravo.dev/pravo"\nweb: pravo.#Value & {input: "one"}\n';
const KEY = { PRAVO_STATE_KEY: "a key for tests" };

const error = (status: number, code: string, message: string) => ({
  status,
  body: `<Error><Code>${code}</Code><Message>${message}</Message></Error>`,
});
const DENIED = error(403, "AccessDenied", "Access Denied");

describe.skipIf(!program)("a bucket with rules", () => {
  const minio = new Minio();
  beforeAll(() => minio.start(program!));
  afterAll(() => minio.stop());

  async function proxied() {
    const proxy = await Proxy.before(minio);
    onTestFinished(() => proxy.stop());
    const place = proxy.to(await minio.newBucket());
    const root = scratch({ ...INITIALISED, "main.cue": MAIN }, { ...machineEnv("ana"), ...KEY });
    const configure = (settings = {}) =>
      root.write({ "state.cue": `package main\n${stateSetting(place, settings)}` });
    configure();
    return { proxy, place, root, configure };
  }

  test.each([
    [{ encrypt: true }, "AES256", undefined],
    [{ kms_key_id: KMS_KEY }, "aws:kms", KMS_KEY],
  ])("a policy that demands encryption is met by %j", async (settings, algorithm, key) => {
    const { proxy, place, root, configure } = await proxied();
    const complies = ({ headers }: IncomingMessage) =>
      headers["x-amz-server-side-encryption"] === algorithm &&
      headers["x-amz-server-side-encryption-aws-kms-key-id"] === key;
    proxy.fault = (request) => (request.method === "PUT" && !complies(request) ? DENIED : undefined);
    const stderr = expect.stringContaining(
      "set $settings.state.encrypt: true, or $settings.state.kms_key_id",
    );
    expect(await root.run(APPLY)).toMatchObject({ code: 1, stderr });

    configure(settings);
    await root.ok(APPLY);
    await root.ok(`${APPLY} --replace web`);
    await root.ok("state purge web --before head");
    await root.ok("state verify", { env: { PRAVO_HOME: root.path("../other") } });
    const stored = await objectsAt(place).list("");
    expect(stored.length).toBeGreaterThan(1);
    for (const object of stored) {
      const head = new HeadObjectCommand({ Bucket: place.bucket, Key: `${place.prefix}/${object.key}` });
      expect((await minio.client.send(head)).ServerSideEncryption).toBe(algorithm);
    }
  });

  test("a key that the store lacks, and a store that cannot encrypt, name the setting", async () => {
    const { proxy, root, configure } = await proxied();
    configure({ kms_key_id: "absent" });
    expect((await root.run(APPLY)).stderr).toContain("Check $settings.state.kms_key_id");
    configure({ encrypt: true });
    const unsupported = error(
      501,
      "NotImplemented",
      "Server side encryption specified but KMS is not configured",
    );
    proxy.fault = ({ method }) => (method === "PUT" ? unsupported : undefined);
    expect((await root.run(APPLY)).stderr).toContain("Check $settings.state.encrypt");
  });

  test("Object Lock gets the checksum of every write, and one that arrives damaged is sent again", async () => {
    const { proxy, root } = await proxied();
    let writes = 0;
    proxy.fault = ({ method, headers }, body) => {
      if (method !== "PUT") return undefined;
      if (headers["content-md5"] !== createHash("md5").update(body).digest("base64"))
        return error(
          400,
          "InvalidRequest",
          "Content-MD5 is required for requests with Object Lock parameters",
        );
      return ++writes === 3 ? error(400, "BadDigest", "The Content-MD5 did not match") : undefined;
    };
    await root.ok(APPLY);
    expect(await root.ok("state list")).toBe("web\n");
    expect(writes).toBeGreaterThan(3);
  });

  // Each outcome is what OpenTofu 1.11.5's S3 back end gives. It has no region of a profile, which the provider has.
  const keys = { AWS_ACCESS_KEY_ID: "ENV", AWS_SECRET_ACCESS_KEY: "s" };
  const role = { AWS_ROLE_ARN: "arn:aws:iam::123456789012:role/ci", AWS_WEB_IDENTITY_TOKEN_FILE: "token" };
  test.each<[string, Record<string, string>, Record<string, string>?]>([
    ["ENV/ap-south-1", { ...keys, AWS_PROFILE: "team" }],
    ["ENV/eu-west-1+t", { ...keys, AWS_PROFILE: "team", AWS_REGION: "eu-west-1", AWS_SESSION_TOKEN: "t" }],
    ["TEAM/ap-south-1", { ...keys, AWS_PROFILE: "default" }, { profile: "team" }],
    ["TEAM/ap-south-1", { AWS_DEFAULT_PROFILE: "team", AWS_ACCESS_KEY_ID: "" }],
    ["TEAM/eu-west-2", { AWS_PROFILE: "team", AWS_REGION: "", AWS_DEFAULT_REGION: "eu-west-2" }],
    ["DEFAULT/eu-west-2", { AWS_DEFAULT_REGION: "eu-west-2" }],
    ["DEFAULT/eu-west-1", { AWS_REGION: "eu-west-1", AWS_DEFAULT_REGION: "eu-west-2" }],
    ["OLD/us-east-1", { AWS_ACCESS_KEY: "OLD", AWS_SECRET_KEY: "s" }],
    ["ROLE/ap-south-1+r", { ...role, AWS_PROFILE: "team" }],
    ["ENV/us-east-1", { ...role, ...keys }],
  ])("%s signs under %j", async (expected, env, settings) => {
    const { proxy, place, root, configure } = await proxied();
    configure(settings);
    const profile = (key: string) => `aws_access_key_id = ${key}\naws_secret_access_key = s\n`;
    root.write({
      token: "jwt",
      "aws.ini": `[default]\n${profile("DEFAULT")}[profile team]\nregion = ap-south-1\n${profile("TEAM")}`,
    });
    const signers = new Set<string>();
    proxy.fault = ({ headers }, body) => {
      if (body.includes("AssumeRoleWithWebIdentity")) return { status: 200, body: ASSUMED };
      const [, key, region] = /Credential=(\w+)\/\d+\/([\w-]+)/.exec(headers.authorization ?? "") ?? [];
      signers.add([`${key}/${region}`, headers["x-amz-security-token"] ?? []].flat().join("+"));
      return DENIED;
    };
    const unset = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
    await root.run("state list", {
      env: { ...unset, AWS_CONFIG_FILE: "aws.ini", AWS_ENDPOINT_URL: place.endpoint, ...env },
    });
    expect([...signers]).toEqual([expected]);
  });
});

const ASSUMED = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>r</SessionToken>
<Expiration>2100-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

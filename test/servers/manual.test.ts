// The manual's examples that need a server. test/docs runs the others.
import { CreateBucketCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { expect, onTestFinished, test } from "vitest";
import { Session, sessions } from "../docs/session.ts";
import { AWS_ENV, Minio, minioProgram } from "../support/minio.ts";
import { LOOPBACK, Servers } from "../support/server.ts";
import { condaProgram } from "../support/tools.ts";
import { files, TRUST } from "./aws-estate.ts";
import { AWS_PROVIDER, MOTO, startMoto } from "./moto.ts";
import { condaPlugins } from "./provider.ts";

const [minioServer, moto] = [await minioProgram(), await condaProgram(MOTO, "moto_server")];
const awsPlugins = await condaPlugins(AWS_PROVIDER);

const needing = (name: string) => sessions.filter(({ given }) => given === name);

function open(env: Record<string, string | undefined>): Session {
  const session = new Session(env);
  onTestFinished(() => session.dispose());
  return session;
}

test.skipIf(!minioServer).each(needing("bucket"))(
  "the examples from $place work on MinIO",
  async ({ blocks }) => {
    const minio = new Minio();
    onTestFinished(() => minio.stop());
    await minio.start(minioServer!);
    const Bucket = "acme-infra";
    await minio.client.send(new CreateBucketCommand({ Bucket }));
    const session = open(AWS_ENV);
    session.write({
      "main.cue": `package main
import "pravo.dev/pravo"
$settings: state: endpoint: "http://${LOOPBACK}:${minio.port}"
web: pravo.#Value`,
    });
    await session.follow(blocks);
    expect((await minio.client.send(new ListObjectsV2Command({ Bucket }))).KeyCount).toBeGreaterThan(0);
  },
);

test.skipIf(!moto || !awsPlugins).each(needing("aws"))(
  "the examples from $place work on moto",
  async ({ blocks }) => {
    const servers = new Servers();
    onTestFinished(() => servers.stop());
    const { env, providers } = await startMoto(servers, moto!);
    const session = open({ ...env, PRAVO_PLUGIN_DIR: awsPlugins });
    session.write({
      "providers.cue": providers["providers.cue"],
      "main.cue": `package estate
worker: $aws.#Resource.aws_iam_role & {name: "worker", assume_role_policy: ${JSON.stringify(TRUST)}}`,
      "build/app.zip": files(false)["worker.zip"],
    });
    await session.follow(blocks);
    expect(await session.json("state list")).toContain("api");
  },
);

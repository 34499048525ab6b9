// The manual's examples that need a server. test/docs runs the others.
import { CreateBucketCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT } from "../docs/markdown.ts";
import { Session } from "../docs/session.ts";
import { walks } from "../docs/walks.ts";
import { SHARED_HOME } from "../support/home.ts";
import { AWS_ENV, Minio, minioProgram } from "../support/minio.ts";
import { LOOPBACK, Servers } from "../support/server.ts";
import { condaProgram, referenceCue } from "../support/tools.ts";
import { findBrowser } from "../viewer/browser.ts";
import { files, TRUST } from "./aws-estate.ts";
import { AWS_PROVIDER, MOTO, startMoto } from "./moto.ts";
import { condaPlugins } from "./provider.ts";

const [minioServer, moto] = [await minioProgram(), await condaProgram(MOTO, "moto_server")];
const awsPlugins = await condaPlugins(AWS_PROVIDER);

const [cue, browser] = [await referenceCue(), findBrowser()];

const needing = (name: string) => walks.filter(({ given }) => given === name);

function open(env: Record<string, string | undefined>): Session {
  const session = new Session(env);
  onTestFinished(() => session.dispose());
  return session;
}

test.skipIf(!minioServer).each(needing("bucket"))("the examples at $place work on MinIO", async ({ run }) => {
  const minio = new Minio();
  onTestFinished(() => minio.stop());
  await minio.start(minioServer!);
  const Bucket = "acme-infra";
  await minio.client.send(new CreateBucketCommand({ Bucket }));
  const session = open({ ...AWS_ENV, PRAVO_STATE_KEY: "the team's key" });
  session.write({
    "main.cue": `package main
import "pravo.dev/pravo"
$settings: state: endpoint: "http://${LOOPBACK}:${minio.port}"
web: pravo.#Value`,
  });
  await run(session);
  expect((await minio.client.send(new ListObjectsV2Command({ Bucket }))).KeyCount).toBeGreaterThan(0);
});

test.skipIf(!moto || !awsPlugins).each(needing("aws"))(
  "the examples at $place work on moto",
  async ({ run }) => {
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
    await run(session);
    expect(await session.json("state list")).not.toEqual([]);
  },
);

// The scripts find what they need installed in the tests' own home: they could not download it.
test.skipIf(!minioServer || !moto || !awsPlugins || !cue || !browser).each(needing("clone"))(
  "the examples at $place work in a clone",
  async ({ run }) => {
    const session = open({
      PRAVO_HOME: SHARED_HOME,
      CUE: cue,
      PRAVO_TEST_BROWSER: browser,
      npm_config_update_notifier: "false",
    });
    await session.bash(`cd '${CHECKOUT}'`);
    await run(session);
  },
);

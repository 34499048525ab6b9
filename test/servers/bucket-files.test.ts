// What a state in a bucket leaves on this machine, against MinIO.
import { statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { filesHolding } from "../history/disk.ts";
import { scratch } from "../support/cli.ts";
import { machineEnv, Minio, minioProgram, Proxy, stateSetting } from "../support/minio.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const program = await minioProgram();

test.skipIf(!program)(
  "a replica and an outbox inside the checkout are private and ignored by git",
  async () => {
    const minio = new Minio();
    await minio.start(program!);
    onTestFinished(() => minio.stop());
    const proxy = await Proxy.before(minio);
    onTestFinished(() => proxy.stop());
    const root = scratch(
      {
        "main.cue": withTestProvider(`
${stateSetting(proxy.to(await minio.newBucket()))}
$settings: state: seal: false
_password: string @tag(password)
db: $test.#Resource.test_object & {name: "db", secret: _password}`),
        ".gitignore": "cloud\n",
      },
      { ...machineEnv("ana"), AWS_MAX_ATTEMPTS: "1" },
    );
    root.env.PRAVO_HOME = root.path("cache");
    await root.ok("init -t password=x");
    const cloud = cloudOf(root);
    cloud.misbehave("db", "apply-waits");
    const running = root.start("apply --auto-approve -t password=correct-horse");
    await expect.poll(() => cloud.calls(), { timeout: 120_000 }).toContain("create db");
    proxy.fault = () => "drop";
    cloud.misbehave("db", undefined);
    expect((await running.done).stderr).toContain("The outcome of its call is kept");

    const holders = filesHolding(["correct-horse"], root.path("cache"));
    expect(new Set(holders.map((path) => path.split("/")[0]))).toEqual(new Set(["outbox", "replicas"]));
    expect(holders.filter((path) => statSync(root.path(`cache/${path}`)).mode & 0o077)).toEqual([]);
    const { stdout } = await root.shell("git init -q && git add -A && git ls-files");
    expect(stdout).toContain("main.cue");
    expect(stdout).not.toMatch(/outbox|replicas/);
  },
);

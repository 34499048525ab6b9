// The commands on a state in a bucket, against MinIO.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { keyOf, LOG } from "../../src/log/bucket/layout.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { initialisedFiles } from "../support/initialised.ts";
import {
  ACCESS_KEY,
  SECRET_KEY,
  machineEnv,
  Minio,
  minioProgram,
  objectsAt,
  Proxy,
  stateSetting,
  type Place,
} from "../support/minio.ts";
import { LOOPBACK } from "../support/server.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";
import { tunnelTo } from "./bucket-tunnel.ts";

const program = await minioProgram();
const INITIALISED = await initialisedFiles();
const APPLY = "apply --auto-approve";
const TAKE_OVER = `${APPLY} --assume-absent slow`;
const PATIENTLY = { timeout: 120_000 };

const values = (input: string) => `package main
import "pravo.dev/pravo"
web: pravo.#Value & {input: "${input}"}
id: pravo.#Output & {value: web.id}
`;

const object = (name: string, more = "") =>
  `${name}: $test.#Resource.test_object & {name: "${name}", ${more}}\n`;

function checkout(host: string, place: Place, main: string, seal = false): Scratch {
  return scratch(
    { ...INITIALISED, "main.cue": main, "state.cue": `package main\n${stateSetting(place, { seal })}` },
    machineEnv(host),
  );
}

async function eventsOf(root: Scratch) {
  return (await root.ok("state events"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** All that lies in the bucket and in these machines' homes. */
async function everyByte(place: Place, ...roots: Scratch[]): Promise<string> {
  const objects = objectsAt(place);
  const stored = await Promise.all((await objects.list("")).map(({ key }) => objects.get(key)));
  const files = roots.flatMap(({ env }) => readdirSync(env.HOME!, { recursive: true, withFileTypes: true }));
  const copies = files
    .filter((file) => file.isFile())
    .map((file) => readFileSync(join(file.parentPath, file.name)));
  return [...stored, ...copies].join("\n");
}

describe.skipIf(!program)("a state in a bucket", () => {
  const minio = new Minio();
  beforeAll(() => minio.start(program!));
  afterAll(() => minio.stop());

  async function proxied() {
    const proxy = await Proxy.before(minio);
    onTestFinished(() => proxy.stop());
    return { proxy, place: proxy.to(await minio.newBucket()) };
  }

  test("two machines share one history, and a plan of no changes makes few requests", async () => {
    const { proxy, place } = await proxied();
    const [ana, ben] = [checkout("ana", place, values("one")), checkout("ben", place, values("two"))];
    expect(await ana.run(APPLY)).toMatchObject({ code: 0, stderr: "" });
    expect(await ben.ok(APPLY)).toContain("0 added, 1 changed");
    proxy.requests.length = 0;
    expect(await ben.ok("plan")).toContain("No changes");
    expect(proxy.requests.length).toBeLessThanOrEqual(6);
    expect(ana.exists("pravo.state")).toBe(false);

    const newcomer = checkout("cem", place, values("two"));
    const answers = {
      "state log": /ben[^]*ana|1 changed[^]*1 added/,
      "state diff head~1": /"one" -> "two"/,
      "state show web --at head~1": /"one"/,
      "state blame web": /input/,
      "state machine": /apply/,
      "state replay": /apply/,
      status: /applied|planned/,
    };
    await Promise.all(
      Object.entries(answers).map(async ([line, answer]) => expect(await newcomer.ok(line)).toMatch(answer)),
    );
    await ana.ok("state tag before head~1");
    expect(await ben.ok("rollback --to before --auto-approve")).toContain("1 changed");
    expect(await ana.ok("state show web")).toContain('"one"');
    await newcomer.ok("state verify");

    const { bucket, prefix, endpoint } = place;
    const reader = scratch(
      {
        ...INITIALISED,
        "main.cue": `package main
import "pravo.dev/pravo"
theirs: pravo.#RemoteOutputs & {state: ${JSON.stringify({ bucket, prefix, endpoint })}}
id: pravo.#Output & {value: theirs.outputs.id}`,
      },
      machineEnv("dan"),
    );
    proxy.requests.length = 0;
    const read = await reader.ok(APPLY);
    expect(proxy.requests.filter((request) => !request.startsWith("GET"))).toEqual([]);
    expect(read).toContain((await ana.ok("output id")).trim());
  });

  test("purging and sealing erase from the bucket, and from each replica at its next use", async () => {
    const place = await minio.newBucket();
    const [ana, ben] = [checkout("ana", place, values("one")), checkout("ben", place, values("one"))];
    const applied = async (flags: string) => /^\s*id: "(.+)"$/m.exec(await ana.ok(`${APPLY} ${flags}`))![1]!;
    const [old, current] = [await applied(""), await applied("--replace web")];
    expect(await ben.ok("state show web --at head~1")).toContain(old);
    expect(await everyByte(place)).toContain(old);

    await ana.ok("state purge web --before head");
    expect(await ben.ok("state show web --at head~1")).toContain("(purged)");
    expect(await everyByte(place, ana, ben)).not.toContain(old);
    expect(await everyByte(place)).toContain(current);

    const env = { PRAVO_STATE_KEY: "a passphrase" };
    await ana.ok("state seal", { env });
    expect(await ben.run("state list")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("is sealed"),
    });
    expect(await ben.ok("state show web", { env })).toContain(current);
    expect(await everyByte(place, ana, ben)).not.toContain(current);
    await ben.ok("state verify", { env });
  });

  test("rekeying shuts out the old key, also on a machine that has a replica", async () => {
    const place = await minio.newBucket();
    const [ana, ben] = [
      checkout("ana", place, values("one"), true),
      checkout("ben", place, values("two"), true),
    ];
    const [former, current] = ["first passphrase", "second passphrase"].map((key) => ({
      env: { PRAVO_STATE_KEY: key },
    }));
    await ana.ok(APPLY, former);
    await ben.ok("state show web", former);
    const keyring = /"keyring":"(?:[^"\\]|\\.)+"/.exec(await everyByte(place))![0];
    await ana.ok("state rekey", { env: { ...former.env, PRAVO_STATE_NEW_KEY: current.env.PRAVO_STATE_KEY } });
    expect(await ben.run("state list", former)).toMatchObject({ code: 1, stdout: "" });
    expect(await ben.ok(APPLY, current)).toContain("1 changed");
    expect(await ana.ok("state diff head~1", current)).toContain('"one" -> "two"');
    expect(await everyByte(place, ana, ben)).not.toContain(keyring);
    await ben.ok("state verify", current);
  });

  test("the bucket is reached through the proxy that the environment names", async () => {
    const { proxy, place } = await proxied();
    const secure = await tunnelTo(minio.port, "bucket.test");
    const via = (scheme: string) =>
      checkout("ana", { ...place, endpoint: `${scheme}://bucket.test` }, values("one"));
    const [plain, tunnelled] = [via("http"), via("https")];
    const logins = new Set();
    proxy.fault = ({ headers }) => void logins.add(headers["proxy-authorization"]);
    const HTTP_PROXY = place.endpoint.replace("//", "//ana:p%40ss@");
    expect(await plain.ok(APPLY, { env: { HTTP_PROXY } })).toContain("1 added");
    expect([...logins]).toEqual([`Basic ${btoa("ana:p@ss")}`]);

    tunnelled.write({ "ca.pem": secure.certificate });
    const env = { https_proxy: secure.url, NODE_EXTRA_CA_CERTS: "ca.pem" };
    expect(await tunnelled.ok("plan", { env })).toContain("No changes");
    expect(new Set(secure.targets)).toEqual(new Set(["bucket.test:443"]));
    const refusals = [
      [{ ...env, NO_PROXY: ".test" }, "ENOTFOUND bucket.test"],
      [{ HTTPS_PROXY: "socks5://127.0.0.1" }, "HTTPS_PROXY is not the URL"],
    ] as const;
    for (const [env, reason] of refusals)
      expect(await tunnelled.run("plan", { env })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(reason),
      });
  });

  test("damage in the bucket is found, and repaired from a replica", async () => {
    const place = await minio.newBucket();
    const [ana, ben] = [checkout("ana", place, values("one")), checkout("ben", place, values("one"))];
    await ana.ok(APPLY);
    await objectsAt(place).put(keyOf(LOG, 2), Buffer.from("junk"));
    for (const result of await Promise.all([ben.run("state list"), ana.run("state verify")]))
      expect(result).toMatchObject({ code: 7, stderr: expect.stringContaining("event 2") });
    await ana.ok("state repair");
    await ben.ok("state verify");
    expect(await ben.ok("plan")).toContain("No changes");
    expect((await eventsOf(ben)).map(({ type }) => type)).not.toContain("EventLost");
  });

  test("a wrong bucket, region, credential or endpoint gives one message that names the setting", async () => {
    const place = await minio.newBucket();
    const closed = await (await proxied()).proxy.refusingPort();
    const mistakes: [Record<string, string>, string, Record<string, string | undefined>?][] = [
      [{ bucket: "misspelt" }, "$settings.state.bucket"],
      [{ region: "eu-west-3" }, "$settings.state.region"],
      [{}, "$settings.state.region", { AWS_REGION: "eu-west-3" }],
      [{ access_key: "nobody", secret_key: "hunter22" }, "$settings.state.access_key"],
      [{ access_key: "testing", secret_key: "hunter22" }, "$settings.state.secret_key"],
      [{}, "AWS_SECRET_ACCESS_KEY", { AWS_SECRET_ACCESS_KEY: "hunter22" }],
      [{}, "AWS_ACCESS_KEY_ID", { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }],
      [{ endpoint: `${LOOPBACK}:${closed}` }, "$settings.state.endpoint"],
      [{ profile: "absent" }, "$settings.state.profile"],
      [{ endpoint: `http://${LOOPBACK}:${closed}` }, "$settings.state.endpoint"],
    ];
    await Promise.all(
      mistakes.map(async ([settings, named, env]) => {
        const root = scratch(
          { ...INITIALISED, "main.cue": values("one") + stateSetting(place, settings) },
          machineEnv("ana"),
        );
        const { code, stdout, stderr } = await root.run("plan", { env });
        expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
        expect(stderr.trim().split("\n").filter(Boolean)).toEqual([
          expect.stringMatching(/^Error: /),
          expect.stringContaining(named),
        ]);
        expect(stderr).not.toContain("hunter22");
      }),
    );
  });

  test("credentials may come from a profile, a process or a #SecretEnv, and are not recorded", async () => {
    const place = await minio.newBucket();
    const root = checkout("ana", place, values("one"));
    Object.assign(root.env, { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined });
    root.write({
      "keys.json": JSON.stringify({ Version: 1, AccessKeyId: ACCESS_KEY, SecretAccessKey: SECRET_KEY }),
      "aws.ini": `[default]\naws_access_key_id = ${ACCESS_KEY}\naws_secret_access_key = ${SECRET_KEY}
[profile helper]\ncredential_process = cat keys.json\n`,
    });
    await root.ok(APPLY, { env: { AWS_CONFIG_FILE: "aws.ini" } });
    expect(await root.ok("state list", { env: { AWS_CONFIG_FILE: "aws.ini", AWS_PROFILE: "helper" } })).toBe(
      "web\n",
    );
    root.edit(
      "main.cue",
      "web:",
      `key: pravo.#SecretEnv & {name: "KEY"}\n$settings: state: {access_key: "${ACCESS_KEY}", secret_key: key.value}\nweb:`,
    );
    await root.ok(`${APPLY} --replace web`, { env: { KEY: SECRET_KEY } });
    expect(await everyByte(place, root)).not.toContain(SECRET_KEY);
  });

  test("a plan that one machine saved is applied by another, once", async () => {
    const place = await minio.newBucket();
    const [planner, applier] = [checkout("ana", place, values("one")), checkout("ben", place, values("one"))];
    expect(await planner.ok("plan --out live.plan --format markdown")).toContain("1 to add");
    applier.write({ "live.plan": readFileSync(planner.path("live.plan")) });
    expect(await applier.ok("apply live.plan --lock-timeout 10m --actor ben")).toContain("1 added");
    expect((await planner.run("apply live.plan")).code).toBe(3);
  });

  test("a root that is pointed at an empty bucket stops, and moves its history with push", async () => {
    const place = await minio.newBucket();
    const root = scratch({ ...INITIALISED, "main.cue": values("one") }, machineEnv("ana"));
    await root.ok(APPLY);
    root.write({ "state.cue": `package main\n${stateSetting(place)}` });
    const refusal = await root.run(APPLY);
    expect(refusal).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`pravo state push ${root.path("pravo.state")}`),
    });
    expect(await objectsAt(place).list("")).toEqual([]);
    expect((await root.run("state push absent")).stderr).toContain(
      `no history to copy in ${root.path("absent")}`,
    );
    await root.ok("state push pravo.state");
    expect(await root.ok("plan")).toContain("No changes");
    await root.ok("state pull copy");
    await root.ok("state verify --state copy");

    root.edit("state.cue", place.prefix, "misspelt");
    expect(await root.run("plan")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("pravo state pull"),
    });
  });

  /** An apply on `ana` whose call for `slow` is under way. `after` waits for that. */
  async function midApply(env: Record<string, string> = {}) {
    const { proxy, place } = await proxied();
    const main = withTestProvider(
      object("base") + object("slow", "$depends_on: [base]") + object("after", "$depends_on: [slow]"),
    );
    const [ana, ben] = ["ana", "ben"].map((host) => checkout(host, place, main, "PRAVO_STATE_KEY" in env));
    Object.assign(ana.env, env);
    await Promise.all([ana.ok("init"), ben.ok("init")]);
    const cloud = cloudOf(ana);
    cloud.misbehave("slow", "apply-waits");
    const running = ana.start(APPLY, { env: { AWS_MAX_ATTEMPTS: "3" } });
    await expect.poll(() => cloud.calls(), PATIENTLY).toContain("create slow");
    const created = () => cloud.calls().filter((call) => call.startsWith("create"));
    return { proxy, ana, ben, cloud, running, created };
  }

  test.each(["drop", "lose-answer"] as const)(
    "an outcome outlasts a bucket that goes away (%s)",
    async (fault) => {
      const { proxy, ana, cloud, running, created } = await midApply();
      proxy.fault = () => fault;
      cloud.misbehave("slow", undefined);
      const failure = await running.done;
      expect(failure).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("The outcome of its call is kept"),
      });
      expect(created()).toEqual(["create base", "create slow"]);

      proxy.fault = () => undefined;
      expect(await ana.ok(APPLY)).toContain("1 added, 0 changed, 0 destroyed");
      expect(created()).toEqual(["create base", "create slow", "create after"]);
      const events = (await eventsOf(ana)).filter(({ type }) => /ObjectRecorded|Stray/.test(type));
      expect(events.map(({ type }) => type)).toEqual(Array(3).fill("ObjectRecorded"));
    },
  );

  /** The outcome of `slow` lies in the outbox of `ana`, and the bucket is back. */
  async function undelivered(env?: Record<string, string>) {
    const { proxy, ana, ben, cloud, running } = await midApply(env);
    proxy.fault = () => "drop";
    cloud.misbehave("slow", undefined);
    expect((await running.done).stderr).toContain("The outcome of its call is kept");
    proxy.fault = () => undefined;
    return { proxy, ana, ben };
  }

  test("two commands that start together deliver an outcome once", async () => {
    const { proxy, ana } = await undelivered();
    // The first has read the outbox, and is held at its first request until the second has ended.
    let second: Promise<string> | undefined;
    proxy.fault = async () => {
      proxy.fault = () => undefined;
      await (second = ana.ok("state list"));
      return undefined;
    };
    expect([await ana.ok("state list"), await second]).toEqual(["base\nslow\n", "base\nslow\n"]);
    const events = (await eventsOf(ana)).filter(({ type }) => /ObjectRecorded|Stray/.test(type));
    expect(events.map(({ type }) => type)).toEqual(["ObjectRecorded", "ObjectRecorded"]);
  });

  test("a kept outcome is delivered before the key that seals it is changed", async () => {
    const { ana } = await undelivered({ PRAVO_STATE_KEY: "first passphrase" });
    await ana.ok("state rekey", { env: { PRAVO_STATE_NEW_KEY: "second passphrase" } });
    expect(await ana.ok("state list", { env: { PRAVO_STATE_KEY: "second passphrase" } })).toBe(
      "base\nslow\n",
    );
  });

  test("a kept outcome outlasts changes of the key on another machine", async () => {
    const { proxy, ana, ben } = await undelivered({ PRAVO_STATE_KEY: "first" });
    proxy.aheadMs = 120_000;
    await ben.ok("state rekey", { env: { PRAVO_STATE_KEY: "first", PRAVO_STATE_NEW_KEY: "second" } });
    await ben.ok("state rekey", { env: { PRAVO_STATE_KEY: "second", PRAVO_STATE_NEW_KEY: "third" } });
    expect(await ana.run("state list")).toMatchObject({ code: 1, stdout: "" });
    const env = { PRAVO_STATE_KEY: "third" };
    expect(await ana.ok("state list", { env })).toBe("base\nslow\n");
    expect(await ben.ok("state list", { env })).toBe("base\nslow\n");
  });

  test("files of any other shape in the outbox and the replica are named or passed over", async () => {
    const { ana } = await undelivered();
    const folderOf = (kind: string) =>
      join(ana.env.PRAVO_HOME!, kind, readdirSync(join(ana.env.PRAVO_HOME!, kind))[0]!);
    const [outbox, seen] = [folderOf("outbox"), join(folderOf("replicas"), "seen.json")];
    const [name] = readdirSync(outbox).filter((each) => each.endsWith(".json"));
    const letter = JSON.parse(readFileSync(join(outbox, name!), "utf8"));
    const spoilt = [
      { outcome: "{}" },
      { ...letter, outcome: "{}" },
      { ...letter, outcome: letter.outcome.replace('["o"', "[7") },
    ];
    spoilt.forEach((each, index) => writeFileSync(join(outbox, `${index}.json`), JSON.stringify(each)));
    mkdirSync(join(outbox, "folder.json"));
    writeFileSync(seen, JSON.stringify({ ...JSON.parse(readFileSync(seen, "utf8")), first: null, seq: 999 }));
    const { code, stdout, stderr } = await ana.run("state list");
    expect([code, stdout, stderr.match(/is altered/g)?.length]).toEqual([0, "base\nslow\n", spoilt.length]);
  });

  test("a kept outcome waits for the claims of a sender that may still be at work", async () => {
    const { proxy, ana } = await undelivered();
    const unsure = { env: { PRAVO_TEST_HOST: "unidentified" } };
    expect(await ana.ok("state list", unsure)).toBe("base\n");
    proxy.aheadMs = 120_000;
    expect(await ana.ok("state list", unsure)).toBe("base\nslow\n");
  });

  test("a kept outcome is delivered before the history is pulled", async () => {
    const { ana } = await undelivered();
    await ana.ok("state pull copy");
    expect(await ana.ok("state list --state copy")).toBe("base\nslow\n");
  });

  test("an outcome that waits for the bucket outlasts a kill, and yields to a run that took over", async () => {
    const { proxy, ana, ben, cloud, running } = await midApply();
    proxy.fault = () => new Promise(() => {});
    cloud.misbehave("slow", undefined);
    const kept = () =>
      readdirSync(ana.env.PRAVO_HOME!, { recursive: true }).filter((path) =>
        /^outbox.*json$/.test(String(path)),
      );
    await expect.poll(kept, PATIENTLY).toHaveLength(1);
    running.signal("SIGKILL");
    await running.done;
    Object.assign(proxy, { fault: () => undefined, aheadMs: 120_000 });
    await ben.ok(TAKE_OVER);
    const theirs = await ben.ok("state show slow --json");
    expect(await ana.ok("status")).toMatch(/stray/i);
    expect(await ana.ok("state show slow --json")).toBe(theirs);
    expect(kept()).toEqual([]);
  });

  test("a holder that dies is named while its claims last, and taken over when they lapse", async () => {
    const { proxy, ben, cloud, running } = await midApply();
    const [list, log, refusal] = await Promise.all([
      ben.ok("state list"),
      ben.ok("state log"),
      ben.run(APPLY),
    ]);
    expect(list).toBe("base\n");
    expect(log).toContain("running");
    expect(refusal).toMatchObject({ code: 4, stderr: expect.stringMatching(/is locked by .* on ana/) });

    running.signal("SIGKILL");
    await running.done;
    cloud.misbehave("slow", undefined);
    // However long the next apply takes to start, the claims have not lapsed yet.
    proxy.aheadMs = -600_000;
    const waiting = ben.start(`${APPLY} --lock-timeout 5m`);
    await waiting.waitFor("is locked by");
    proxy.aheadMs = 61_000;
    expect(await waiting.done).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("slow is now in doubt"),
    });
    expect(await ben.ok(TAKE_OVER)).toContain("after: Creation complete");
    expect(await eventsOf(ben)).toContainEqual(
      expect.objectContaining({ type: "TransactionInterrupted", cause: "lapsed" }),
    );
  });

  test("a holder that was only paused starts no call and changes no record after a takeover", async () => {
    const { proxy, ben, cloud, running, created } = await midApply();
    running.signal("SIGSTOP");
    proxy.aheadMs = 62_000;
    await ben.ok(TAKE_OVER);
    const theirs = await ben.ok("state show slow --json");
    cloud.misbehave("slow", undefined);
    running.signal("SIGCONT");
    expect(await running.done).toMatchObject({ code: 4, stderr: expect.stringContaining("lock lost") });
    expect(created()).toEqual(["create base", "create slow"]);
    expect(await ben.ok("state show slow --json")).toBe(theirs);
    expect(await ben.ok("status")).toMatch(/stray/i);
    expect(await ben.ok("state unlock --stale")).toBe("Dismissed the stray object of slow\n");
    expect(await ben.ok("status")).not.toMatch(/stray/i);
  });
});

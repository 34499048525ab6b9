import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { Estate, steps } from "../support/estate.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const object = (name, fields = "", type = "test_object") =>
  `${name}: $test.#Resource.${type} & {name: "${name}", ${fields}}\n`;

async function rootOf(body, env = {}) {
  const root = new Estate({ "main.cue": withTestProvider(body) }, env);
  onTestFinished(() => root.dispose());
  await root.ok("init");
  const cloud = cloudOf(root);
  const expectAllRecorded = async () => {
    const recorded = (await root.addresses()).map((address) => root.record(address).attributes.id);
    expect(recorded).toEqual(cloud.objects().map(({ id }) => id));
  };
  return { root, cloud, expectAllRecorded };
}

const WEB = object("base") + object("web", 'value: "v", password: secret.value, $depends_on: [base]');
const SECRET = 'secret: pravo.#SecretEnv & {name: "PASSWORD"}\n';
const ENV = { PASSWORD: "swordfish-canary" };

test.for([
  ["plan-alters", /provider test returned an invalid plan for web[^]*web\.value/, 1, undefined],
  ["plan-wavers", /provider test now plans web differently[^]*web\.revision/, 3, undefined],
  ["apply-alters", /provider test returned an object that is not as planned for web[^]*web\.value/, 1, true],
  [
    "apply-unknown",
    /provider test returned an invalid object for web[^]*web\.revision is still unknown/,
    1,
    true,
  ],
  ["apply-leaks", /provider test returned an invalid object for web[^]*web\.password is write-only/, 1, true],
  ["apply-nothing", /provider test returned no object for web/, 1, undefined],
  ["apply-fails", /web\.size: provider test: The quota is used up/, 1, undefined],
  ["apply-fails-half-way", /web\.size: provider test: The object was made/, 1, true],
])(
  "%s names provider, address and attribute, and loses no object",
  async ([fault, message, exit, tainted]) => {
    const { root, cloud, expectAllRecorded } = await rootOf(SECRET + WEB, ENV);
    cloud.misbehave("web", fault);
    const { code, stderr, output } = await root.run("apply --auto-approve");
    expect([code, stderr]).toEqual([exit, expect.stringMatching(message)]);
    expect(output).not.toContain(ENV.PASSWORD);
    await expectAllRecorded();
    if (!tainted) return;

    expect(root.read("pravo.state/resources/web.json")).not.toContain(ENV.PASSWORD);
    cloud.misbehave("web", undefined);
    expect(steps(await root.apply())).toEqual(["web destroying", "web creating"]);
    await expectAllRecorded();
  },
);

test("a legacy provider that alters a value is tolerated, with a warning in the log", async () => {
  const { root, cloud } = await rootOf(object("web", 'value: "v"', "test_legacy_object"));
  cloud.misbehave("web", "plan-alters");
  expect(await root.run("apply --auto-approve -v")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/web\.value[^]*tolerated/),
  });
});

test("a provider that hangs is stopped by a second signal, and its object recorded", async () => {
  const { root, cloud, expectAllRecorded } = await rootOf(object("web"));
  cloud.misbehave("web", "apply-hangs");
  const apply = root.start("apply --auto-approve");
  await vi.waitUntil(() => cloud.objects().length === 1, { timeout: 60_000 });
  apply.signal("SIGINT");
  await apply.waitFor(/interrupt/i);
  apply.signal("SIGINT");
  expect(await apply.done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("web.revision: provider test: Stopped"),
  });
  await expectAllRecorded();
});

test("a crash is one message with no stack trace, and leaves the object in doubt until it is imported", async () => {
  const { root, cloud, expectAllRecorded } = await rootOf(SECRET + WEB, ENV);
  cloud.misbehave("web", "apply-crashes");
  const { code, stderr } = await root.run("apply --auto-approve");
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^Error: web: provider .*test[^]*assignment to entry in nil map/),
  ]);
  expect(stderr).not.toMatch(/^\s+at |goroutine/m);
  expect(await root.addresses()).toEqual(["base"]);
  expect((await root.run("status")).output).toMatch(/doubt[^]*web|web.*doubt/);

  cloud.misbehave("web", undefined);
  await root.ok(`import web ${cloud.objects()[1].id}`);
  expect(steps(await root.apply())).toEqual([]);
  await expectAllRecorded();
});

test("an old object that cannot be destroyed stays deposed until it can", async () => {
  const { root, cloud, expectAllRecorded } = await rootOf(
    object("web", "$lifecycle: create_before_destroy: true"),
  );
  await root.apply();
  cloud.misbehave("web", "delete-fails");
  root.change('name: "web"', 'name: "next"');
  expect((await root.run("apply --auto-approve")).stderr).toContain("The object is in use");
  expect(cloud.objects().map(({ name }) => name)).toEqual(["next", "web"]);

  cloud.misbehave("web", undefined);
  expect(await root.apply()).toMatch(/deposed[^]*0 added, 0 changed, 1 destroyed/);
  await expectAllRecorded();
});

test("a record from an older schema is upgraded, and one from a newer schema is refused", async () => {
  const old = { env: { TEST_PROVIDER_SCHEMA: "0" } };
  const { root } = await rootOf(object("web", 'label: "v"'));
  await root.ok("gen", old);
  await root.apply("", old);
  root.change("label", "value");
  await root.ok("gen");
  expect(steps(await root.apply())).toEqual([]);
  expect(root.record("web")).toMatchObject({ schema_version: 1, attributes: { value: "v" } });

  root.change("value", "label");
  await root.ok("gen", old);
  expect(await root.run("plan", old)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/web.*newer|web.*schema version/),
  });
});

test("an ephemeral opens anew in each phase, is renewed and closed, and is written nowhere", async () => {
  const { root, cloud } = await rootOf(
    `lease: $test.#Ephemeral.test_lease & {name: "canary", renew_ms: 0}\n${object("web", "password: lease.token")}`,
  );
  await root.ok("plan --out plan.json");
  await root.ok("apply plan.json");
  const phases = cloud.calls().filter((call) => /^(open|close|create)/.test(call));
  expect(phases).toEqual(["open canary", "close canary+", "open canary", "create web", "close canary+"]);
  expect(cloud.objects()[0].password_sha256).toMatch(/^\w{64}$/);
  expect(await root.ok("state events --show-sensitive")).not.toContain("token-for-canary");
  expect(() =>
    execFileSync("grep", ["-rq", "token-for-canary", "plan.json", "pravo.state"], { cwd: root.dir }),
  ).toThrow();
});

test("a provider configured from a resource plans what is new and defers what exists", async () => {
  const { root } = await rootOf(`
where: pravo.#Value & {input: "cloud", triggers_replace: 1}
$test: directory: where.output
${object("web")}`);
  expect(steps(await root.apply())).toEqual(["where creating", "web creating"]);
  expect(root.record("web").dependencies).toEqual(["where"]);
  root.change("triggers_replace: 1", "triggers_replace: 2");
  expect((await root.json("plan")).deferred).toEqual([{ addr: "web", waits_for: ["where"] }]);
  expect(steps(await root.apply())).toEqual(["where destroying", "where creating"]);
  expect(steps(await root.ok("destroy --auto-approve"))).toEqual(["web destroying", "where destroying"]);
});

test("a replacement is judged early though its provider waits for another replacement", async () => {
  const { root } = await rootOf(`
v: "old"
a: pravo.#Value & {input: v}
z: pravo.#Value & {triggers_replace: v}
lease: $test.#Ephemeral.test_lease & {name: "open", $depends_on: [z]}
$leased: test.#Provider & {$path: $test.$path, token: lease.name}
web: $leased.#Resource.test_object & {name: "web", value: a.output}`);
  await root.apply();
  root.change('"old"', '"new"');
  root.write({ "rules/all.cue": 'changes: [...{after: value?: !="bad"}]' });
  const taken = steps(await root.apply("--replace web --policy rules/all.cue"));
  expect([taken[0], taken.at(-1), taken.length]).toEqual(["a modifying", "web creating", 5]);
});

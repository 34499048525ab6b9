// What only a provider of our own can be made to show.
import { createHash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { incompatibilities } from "../../src/engine/lifecycle/compatibility.ts";
import { normalizeObject } from "../../src/engine/lifecycle/normalize.ts";
import { planViolations } from "../../src/engine/lifecycle/validity.ts";
import { PravoError } from "../../src/model/diagnostic.ts";
import { valueAt } from "../../src/model/path.ts";
import { DynamicValue, equalValues, unknown } from "../../src/model/value.ts";
import { object, set, value } from "../lifecycle/values.ts";
import { Cloud, testProviderPath } from "../support/test-provider.ts";
import { create, localProvider, plan, start, temporaryDirectory } from "./support.ts";

const type = "test_object";

async function configured(env: Record<string, string> = {}, cloud = new Cloud(temporaryDirectory())) {
  const provider = await start(localProvider(testProviderPath), { env: { ...process.env, ...env } });
  expect(await provider.configure(object({ directory: cloud.directory }))).toEqual({ diagnostics: [] });
  const { block } = provider.schema.resources.get(type)!;
  return { provider, cloud, block, config: (fields: object) => normalizeObject(block, object(fields)) };
}

test("blocks of every mode, a dynamic value and an identity survive a whole lifecycle", async () => {
  const { provider, cloud, block, config } = await configured();
  const configuration = config({
    name: "web",
    password: "hunter2",
    payload: { ports: [80, "http"], big: 2n ** 80n, none: null },
    owner: { text: "o" },
    settings: { text: "s" },
    step: [{ text: "one" }, { text: "two" }],
    rule: set({ text: "a" }, { text: "b" }),
    route: { "/": { text: "root" } },
  });
  const planned = (await plan(provider, type, null, configuration)).object!.attributes;
  expect(valueAt(planned, ["step", 1, "serial"])).toBe(unknown);
  expect(planViolations(block, null, configuration, planned)).toEqual([]);

  const created = (await create(provider, type, configuration)).object!;
  expect(incompatibilities(block, planned, created.attributes)).toEqual([]);
  expect(created.attributes.get("payload")).toBeInstanceOf(DynamicValue);
  expect(created.attributes.get("password")).toBeNull();
  const [{ id, password_sha256 }] = cloud.objects();
  expect(password_sha256).toBe(createHash("sha256").update("hunter2").digest("hex"));
  expect(created.identity).toEqual({ version: 0, value: object({ id }) });

  expect(await provider.upgrade(type, 1, created)).toEqual({ diagnostics: [], object: created });
  const imported = await provider.read(type, (await provider.import(type, String(id))).object!);
  expect(imported.object).toEqual(created);
  const again = await plan(provider, type, created, configuration);
  expect(equalValues(again.object!.attributes, created.attributes)).toBe(true);

  await provider.apply({ type, prior: created.attributes, planned: null, configuration: null });
  expect(cloud.objects()).toEqual([]);
  expect((await provider.read(type, created)).object).toBeNull();
});

test("an old object is upgraded, and a newer one refused", async () => {
  const old = await configured({ TEST_PROVIDER_SCHEMA: "0" });
  const stored = (await create(old.provider, type, old.config({ name: "web", label: "kept", payload: [1] })))
    .object!;
  const { provider } = await configured({}, old.cloud);
  const upgraded = (await provider.upgrade(type, 0, { ...stored, private: Uint8Array.of(7) })).object!;
  expect(upgraded.attributes.get("value")).toBe("kept");
  expect(upgraded.attributes.get("payload")).toEqual(stored.attributes.get("payload"));
  expect(upgraded.private).toEqual(Uint8Array.of(7));
  expect((await provider.read(type, upgraded)).object!.attributes).toEqual(upgraded.attributes);

  const refusal = (what: string) => ({
    object: null,
    diagnostics: [{ severity: "error", detail: expect.stringContaining(what) }],
  });
  expect(await old.provider.upgrade(type, 1, upgraded)).toMatchObject(refusal("schema version 1"));
  const identity = { version: 3, value: upgraded.identity!.value };
  expect(await provider.upgrade(type, 1, { ...upgraded, identity })).toMatchObject(
    refusal("identity version 3"),
  );
});

test("Stop ends a call that hangs, which still reports its object", async () => {
  const { provider, cloud, config } = await configured();
  cloud.misbehave("web", "apply-hangs");
  const hanging = create(provider, type, config({ name: "web" }));
  await vi.waitUntil(() => cloud.objects().length === 1, 30_000);
  await provider.stop();
  const { object: made, diagnostics } = await hanging;
  expect(made!.attributes.get("id")).toBe(cloud.objects()[0].id);
  expect(diagnostics).toMatchObject([{ severity: "error", attribute: ["revision"] }]);
});

test("a crash is one error, with the panic and without its stack", async () => {
  const { provider, cloud, config } = await configured();
  cloud.misbehave("slow", "apply-waits");
  cloud.misbehave("web", "apply-crashes");
  const cutOff = create(provider, type, config({ name: "slow" })).catch((error) => error);
  await vi.waitUntil(() => cloud.calls().includes("create slow"), 30_000);
  const crash = await create(provider, type, config({ name: "web" })).catch((error) => error);
  expect(crash).toBeInstanceOf(PravoError);
  expect(crash.message.split("\n")).toEqual([
    "provider pravo/test crashed (exit status 2)",
    "  panic: assignment to entry in nil map",
    "  in /src/test/object.go:42",
  ]);
  expect(await cutOff).toBe(crash);
  await expect(provider.validate("managed", type, config({ name: "later" }))).rejects.toBe(crash);
  await provider.stop();
});

test("a lease carries its private bytes and the time to renew it", async () => {
  const { provider, cloud } = await configured();
  const before = Date.now();
  const opened = await provider.openEphemeral("test_lease", object({ name: "db", renew_ms: 60_000 }));
  expect(opened.renewAt).toBeGreaterThanOrEqual(before + 60_000);
  expect(opened.renewAt).toBeLessThanOrEqual(Date.now() + 60_000);
  const renewed = await provider.renewEphemeral("test_lease", opened.private);
  await provider.closeEphemeral("test_lease", renewed.private);
  expect(cloud.calls()).toEqual(["configure", "open db", "renew db", "close db+"]);
});

test("a value that does not fit the schema is refused by its path, without showing it", async () => {
  const { provider, config } = await configured();
  await expect(
    provider.validate("managed", type, config({ name: "web", tags: { a: value(["secret"]) } })),
  ).rejects.toThrow(
    /^provider pravo\/test cannot take a value that does not fit its schema: tags.a is not a string$/,
  );
  await expect(provider.import("test_absent", "x")).rejects.toThrow("provider pravo/test has no test_absent");
});

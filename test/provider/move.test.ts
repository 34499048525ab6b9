// A recorded object becomes one of another type, where that type's provider agrees.
import { expect, test } from "vitest";
import { normalizeObject } from "../../src/engine/lifecycle/normalize.ts";
import { moveObject } from "../../src/engine/providers/move.ts";
import { Secrets } from "../../src/engine/providers/secrets.ts";
import { Session, type Subject } from "../../src/engine/providers/session.ts";
import { VALUE_TYPE } from "../../src/model/builtin.ts";
import type { Path } from "../../src/model/path.ts";
import { parseProviderSource } from "../../src/model/provider-source.ts";
import { builtinPlugin } from "../../src/provider/builtin.ts";
import type { Provider } from "../../src/provider/provider.ts";
import { object } from "../lifecycle/values.ts";
import { describeWithProviders, providerBinary } from "../support/providers.ts";
import { testProviderPath } from "../support/test-provider.ts";
import { create, localProvider, start, temporaryDirectory } from "./support.ts";

function move(provider: Provider, type: string, source: Parameters<typeof moveObject>[2]) {
  const subject = { address: "a", type, warn() {}, log() {} } as Subject;
  return moveObject(new Session(provider, "p", new Secrets()), subject, source);
}

function nullResource(triggers: object | null, sensitive: Path[] = []) {
  const stored = { schemaVersion: 0, attributes: object({ id: "42", triggers }), sensitive };
  return { provider: parseProviderSource("hashicorp/null"), type: "null_resource", object: stored };
}

const builtin = await builtinPlugin.start();

test.each([[{ k: "v" }], [{}], [null]])(
  "a null_resource with triggers %j becomes a value",
  async (triggers) => {
    expect(await move(builtin, VALUE_TYPE, nullResource(triggers))).toEqual({
      schemaVersion: 0,
      attributes: object({ id: "42", input: null, output: null, triggers_replace: triggers }),
      sensitive: [],
    });
  },
);

test("a secret stays one under its new name, however short", async () => {
  const moved = await move(builtin, VALUE_TYPE, nullResource({ pin: "7", k: "v" }, [["triggers", "pin"]]));
  expect(moved.sensitive).toEqual([["triggers_replace", "pin"]]);
});

test("nothing else becomes a value", async () => {
  await expect(move(builtin, VALUE_TYPE, { ...nullResource(null), type: "null_other" })).rejects.toThrow(
    "Only a null_resource can become a #Value",
  );
});

test("a provider is given the object with its source, type and schema version", async () => {
  const settings = object({ directory: temporaryDirectory() });
  const old = await start(localProvider(testProviderPath), {
    env: { ...process.env, TEST_PROVIDER_SCHEMA: "0" },
  });
  await old.configure(settings);
  const type = "test_legacy_object";
  const { block } = old.schema.resources.get(type)!;
  const configuration = normalizeObject(block, object({ name: "web", label: "kept", payload: [1] }));
  const made = (await create(old, type, configuration)).object!;
  const source = {
    provider: parseProviderSource("pravo/test"),
    type,
    object: { ...made, schemaVersion: 0, sensitive: [] },
  };

  const provider = await start(localProvider(testProviderPath));
  const moved = await move(provider, "test_object", source);
  expect(moved).toMatchObject({ schemaVersion: 1, identity: made.identity });
  expect(moved.attributes.get("value")).toBe("kept");
  expect(moved.attributes.get("payload")).toEqual(made.attributes.get("payload"));
  await expect(move(provider, "test_object", nullResource(null))).rejects.toThrow(
    "A null_resource of registry.opentofu.org/hashicorp/null is nothing like it",
  );
});

describeWithProviders("a real provider that has no such move", () => {
  test.each([
    ["random", "random_id"],
    ["restapi", "restapi_object"],
  ] as const)("%s refuses, and the hint says what would destroy the object", async (name, type) => {
    const provider = await start(localProvider(providerBinary(name)));
    const error = await move(provider, type, nullResource(null)).catch((refusal) => refusal);
    expect(error.message).toContain(
      `a: its record cannot be moved from null_resource (hashicorp/null) to ${type}`,
    );
    expect(error.message).toContain("Unable to Move Resource State");
    expect(error.hint).toContain("would destroy the object");
  });
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatJson } from "../../src/model/json.ts";
import { unknown } from "../../src/model/value.ts";
import { object, value } from "../lifecycle/values.ts";
import { describeWithProviders, installedProvider } from "../support/providers.ts";
import { create, plan, start, temporaryDirectory } from "./support.ts";

describeWithProviders("real providers", () => {
  test("protocol 5: a random_integer from plan to destroy", async () => {
    const provider = await start(installedProvider("random"));
    const type = "random_integer";
    const configuration = object({ min: 20_000, max: 29_999, seed: "web" });
    expect(await provider.configure(object({}))).toEqual({ diagnostics: [] });
    expect(await provider.validate("managed", type, configuration)).toEqual({ diagnostics: [] });
    expect((await plan(provider, type, null, configuration)).object!.attributes.get("result")).toBe(unknown);

    const created = (await create(provider, type, configuration)).object!;
    expect(formatJson(created.attributes)).toBe(
      '{"id":"26720","keepers":null,"max":29999,"min":20000,"result":26720,"seed":"web"}',
    );
    const withLost = { attributes: new Map(created.attributes).set("lost", "x") };
    expect((await provider.upgrade(type, 0, withLost)).object).toEqual(created);
    const imported = (await provider.import(type, "26720,20000,29999,web")).object!;
    expect((await provider.read(type, imported)).object!.attributes).toEqual(created.attributes);

    const wider = await plan(provider, type, created, new Map(configuration).set("max", value(30_000)));
    expect(wider).toMatchObject({ requiresReplace: [["max"]], legacy: false });
    const destroyed = await provider.apply({
      type,
      prior: created.attributes,
      planned: null,
      configuration: null,
    });
    expect(destroyed).toMatchObject({ diagnostics: [], object: null });
  });

  test("64-bit integers stay exact", async () => {
    const provider = await start(installedProvider("random"));
    const big = 2n ** 62n + 1n;
    const { object: made } = await create(provider, "random_integer", object({ min: big, max: big }));
    expect(made!.attributes.get("id")).toBe(String(big));
    expect(made!.attributes.get("result")).toEqual(value(big));
  });

  test("a diagnostic names its attribute, and an ephemeral resource opens and closes", async () => {
    const provider = await start(installedProvider("random"));
    expect(await provider.validate("managed", "random_password", object({ length: 0 }))).toMatchObject({
      diagnostics: expect.arrayContaining([
        expect.objectContaining({ severity: "error", attribute: ["length"] }),
      ]),
    });
    const configuration = object({ length: 12 });
    expect(await provider.validate("ephemeral", "random_password", configuration)).toEqual({
      diagnostics: [],
    });
    const opened = await provider.openEphemeral("random_password", configuration);
    expect(opened.value!.get("result")).toHaveLength(12);
    expect(await provider.closeEphemeral("random_password", opened.private)).toEqual({ diagnostics: [] });
  });

  test("a data source reads from the working directory, beyond gRPC's usual size limit", async () => {
    const cwd = temporaryDirectory();
    const content = "é".repeat(1_200_000);
    writeFileSync(join(cwd, "large.txt"), content);
    const provider = await start(installedProvider("local"), { cwd });
    const configuration = object({ filename: "large.txt" });
    expect(await provider.validate("data", "local_file", configuration)).toEqual({ diagnostics: [] });
    expect((await provider.readData("local_file", configuration)).value!.get("content") === content).toBe(
      true,
    );
  });

  test("a function needs no configuration, and names the argument at fault", async () => {
    const provider = await start(installedProvider("time"));
    const { result } = await provider.call("rfc3339_parse", ["2024-02-29T12:00:00Z"]);
    expect(JSON.parse(formatJson(result))).toMatchObject({ year: 2024, day: 29 });
    expect(await provider.call("rfc3339_parse", ["never"])).toMatchObject({
      result: null,
      diagnostics: [{ severity: "error", attribute: ["args", 0] }],
    });
  });

  test("protocol 5: a schema carries its flags", async () => {
    const { schema } = await start(installedProvider("tls"));
    const { attributes } = schema.resources.get("tls_private_key")!.block;
    expect(attributes.get("private_key_pem")).toMatchObject({
      computed: true,
      sensitive: true,
      writeOnly: false,
    });
    expect(schema.protocol).toBe(5);
  });

  test("protocol 6: settings are validated and configured", async () => {
    const provider = await start(installedProvider("restapi"));
    expect(provider.schema.protocol).toBe(6);
    expect(await provider.configure(object({}))).toMatchObject({
      diagnostics: [{ severity: "error", detail: expect.stringContaining("uri") }],
    });
    expect(await provider.configure(object({ uri: "http://127.0.0.1:1" }))).toEqual({ diagnostics: [] });
    const planned = await plan(provider, "restapi_object", null, object({ path: "/things", data: "{}" }));
    expect(planned.object!.attributes.get("id")).toBe(unknown);
  });
});

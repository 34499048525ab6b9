// Two addresses that name one real object.
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { scratch } from "../support/cli.ts";
import { estate, steps } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const FILE = "$local.#Resource.local_file";
const filesOf = (root) =>
  Object.fromEntries(readdirSync(root.path("out")).map((name) => [name, root.read(`out/${name}`)]));
/** Keeps the destroy of what `trigger` reads waiting, so that creates overtake it. */
const slowReader = (trigger: string) =>
  `wait: $time.#Resource.time_sleep & {destroy_duration: "1s", triggers: id: ${trigger}}`;

test("a list that shifts loses no file, and creates each once", async () => {
  const root = await estate(`
f: [for n in ["b", "c"] {${FILE} & {filename: "out/\\(n).txt", content: n}}]
${slowReader("f[1].id")}`);
  await root.apply();
  root.change('["b", "c"]', '["a", "b", "c"]');
  const order = steps(await root.apply());

  expect(filesOf(root)).toEqual({ "a.txt": "a", "b.txt": "b", "c.txt": "c" });
  expect(order.filter((step) => step === "f[2] creating")).toHaveLength(1);
  expect(order.indexOf("f[2] creating")).toBeGreaterThan(order.indexOf("f[1] destroying"));
  // a.txt is nobody's namesake, so its outage does not wait for the slow destroy.
  expect(order.indexOf("f[0] creating")).toBeLessThan(order.indexOf("f[1] destroying"));
  expect(await root.actions("--refresh")).toEqual({});
});

test("a name that passes to a sibling type, under another spelling, is freed first", async () => {
  const root = await estate(`
plain: ${FILE} & {filename: "out/key", content: "one"}
${slowReader("plain.id")}`);
  await root.apply();
  root.declare(`secret: $local.#Resource.local_sensitive_file & {filename: "./out/key", content: "two"}`);
  expect(await root.apply()).toContain("1 added, 0 changed, 2 destroyed");
  expect(filesOf(root)).toEqual({ key: "two" });
});

const LATE = `
name: pravo.#Value & {input: "old"}
keep: ${FILE} & {filename: "out/\\(name.output).txt", content: "k"}
gone: ${FILE} & {filename: "out/x.txt", content: "g"}
${slowReader("gone.id")}`;

test("an object whose name is known only at apply is read after the destroys, and made again", async () => {
  const root = await estate(LATE);
  await root.apply();
  root.change('"old"', '"x"');
  root.change("out/x.txt", "out/y.txt");
  expect(await root.apply()).toContain("keep: no longer exists: a destroy took it too");
  expect(filesOf(root)).toEqual({ "x.txt": "k", "y.txt": "g" });
  expect(await root.actions("--refresh")).toEqual({});
});

test("a saved plan that loses an object fails, and the next apply makes it", async () => {
  const root = await estate(LATE);
  await root.apply();
  root.change('"old"', '"x"');
  root.change("out/x.txt", "out/y.txt");
  await root.ok("plan --out p");
  expect(await root.run("apply p")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("keep: an object that was destroyed was the same real object"),
  });
  await root.apply();
  expect(filesOf(root)).toEqual({ "x.txt": "k", "y.txt": "g" });
});

test("removing one of two addresses for a file leaves the file that the other declares", async () => {
  const root = await estate(`for n in ["a", "b"] {(n): ${FILE} & {filename: "out/same.txt", content: "x"}}`);
  await root.apply();
  root.change('["a", "b"]', '["a"]');
  await root.apply();
  expect(filesOf(root)).toEqual({ "same.txt": "x" });
  expect(await root.addresses()).toEqual(["a"]);
});

test("a namesake that cannot be read after a destroy is read by the next apply", async () => {
  const declared = (...names: string[]) =>
    withTestProvider(names.map((name) => `${name}: $test.#Resource.test_object & {name: "same"}`).join("\n"));
  const root = scratch({ "main.cue": declared("a", "b") });
  const cloud = cloudOf(root);
  await root.ok("init");
  await root.ok("apply --auto-approve");
  root.write({ "main.cue": declared("a") });
  cloud.misbehave("same", "read-fails");
  expect((await root.run("apply --auto-approve --refresh=false")).code).toBe(1);

  cloud.misbehave("same", undefined);
  cloud.remove(String(cloud.objects()[0].id));
  await root.ok("apply --auto-approve");
  expect(cloud.objects()).toMatchObject([{ name: "same" }]);
});

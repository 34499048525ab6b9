import { rmSync } from "node:fs";
import { expect } from "vitest";
import { scratch } from "../support/cli.ts";
import * as support from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const file = (name, content, rest = "") =>
  `${name}: $local.#Resource.local_file & {filename: outside + "/${name}", content: ${content}, ${rest}}\n`;

/** The files lie outside the project, so that only a read finds what has happened to them. */
async function estate(body: string) {
  const root = await support.estate(body);
  root.write({ "outside.cue": `package estate\noutside: ${JSON.stringify(root.path("../home"))}` });
  return root;
}

test("drift in an input of a reached resource reopens the readers that were skipped", async () => {
  const root = await estate(
    file("base", '"x"') +
      file("early", "base.id") +
      file("edited", '"1\\(base.filename)"') +
      file("apart", '"y"'),
  );
  await root.apply();
  rmSync(root.path("../home/base"));
  rmSync(root.path("../home/apart"));
  expect(await root.actions()).toEqual({});

  root.change('"1', '"2');
  const { stdout } = await root.run("plan");
  expect(stdout.match(/^base: Refreshing/gm)).toHaveLength(1);
  expect(stdout).toContain(
    "Graph: planned 3 of 4, 1 unchanged and skipped, 3 refreshed, 1 drifted, 1 not read.",
  );
  // The mark stays, also for a plan that reads nothing.
  expect(await root.actions("--refresh=false")).toEqual({
    base: "create",
    early: "replace",
    edited: "replace",
  });
});

test("refresh ages decide what is read", async () => {
  const root = await estate(
    `$settings: refresh: "1h"\n${file("fresh", '"a"')}${file("watched", '"b"', '$lifecycle: refresh: "always"')}`,
  );
  await root.apply();
  const read = async (flags) => (await root.json(`plan ${flags}`)).stats;
  expect(await read("")).toMatchObject({ refreshed: 1, fresh: 1, not_read: 0, skipped: 1 });
  expect(await read("--refresh=all")).toMatchObject({ refreshed: 2, fresh: 0, skipped: 0 });
  expect(await read("--refresh=false")).toMatchObject({ refreshed: 0, fresh: 0, not_read: 0 });
  root.change('"1h"', '"1ms"');
  expect(await read("")).toMatchObject({ refreshed: 1, not_read: 1 });
  expect(await read("--refresh=expired")).toMatchObject({ refreshed: 2, not_read: 0 });
  expect(root.record("watched").revision).toBe(1);
});

test("an upstream change spreads only where it alters a value", async () => {
  const root = await estate(`
source: pravo.#Value & {input: {a: 1, b: 1}}
readsA: pravo.#Value & {input: source.input.a}
readsB: pravo.#Value & {input: source.input.b}`);
  await root.apply();
  root.change("a: 1", "a: 2");
  expect(await root.actions()).toEqual({ source: "update", readsA: "update" });
  expect((await root.json("plan")).stats).toMatchObject({ reached: 2, skipped: 1 });
});

test("an apply brings up to date what no provider sees", async () => {
  const root = await estate("a: pravo.#Value\nb: pravo.#Value");
  await root.apply();
  root.change("b: pravo.#Value", "b: pravo.#Value & {$depends_on: [a]}");
  expect(await root.apply()).toContain("2 unchanged and skipped");
  expect(root.record("b")).toMatchObject({ dependencies: ["a"], revision: 1 });
});

test("an undeclared object that is already gone is forgotten without a destroy", async () => {
  const root = await estate(file("note", '"x"'));
  await root.apply();
  rmSync(root.path("../home/note"));
  root.declare("");
  expect(await root.apply()).toContain("0 added, 0 changed, 0 destroyed");
  expect(await root.addresses()).toEqual([]);
});

test("a run that reads everything finds what only the provider's plan shows", async () => {
  const root = scratch({ "main.cue": withTestProvider('web: $test.#Resource.test_object & {name: "web"}') });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  cloudOf(root).misbehave("web", "plan-wavers");
  for (const flag of ["--refresh", "--refresh=expired"])
    expect(await root.ok(`plan ${flag}`)).toContain("1 to change");
  expect(await root.ok("drift")).toContain("1 pending change");
  expect(await root.ok("plan --refresh-only")).not.toContain("configuration");
});

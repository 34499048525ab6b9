// Outputs after applies that cover only part of what they read.
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const idsOf = (root, ...addresses: string[]) =>
  addresses.map((address) => root.record(address).attributes.id);

test("a targeted apply updates each output that reads what it changed, and no other", async () => {
  const root = await estate(`
a: pravo.#Value
b: pravo.#Value & {input: 1}
g: {c: pravo.#Value, d: pravo.#Value}
both: pravo.#Output & {value: [a.id, b.id, b.input]}
whole: pravo.#Output & {value: [a.id, for v in g {v.id}]}
other: pravo.#Output & {value: b.input}`);
  await root.apply();
  root.change("input: 1", "input: 2");
  await root.apply("--replace a --target a");
  expect(await root.json("output")).toEqual({
    both: [...idsOf(root, "a", "b"), 1],
    whole: idsOf(root, "a", "g.c", "g.d"),
    other: 1,
  });

  await root.ok("plan --replace g.c --target g.c --out p");
  await root.ok("apply p");
  expect((await root.json("output")).whole).toEqual(idsOf(root, "a", "g.c", "g.d"));
  expect(root.record("b").attributes.input).toBe(1);
});

test("it does so through a function, and drops an output that needs an object which does not exist yet", async () => {
  const root = await estate(`
at: $time.#Resource.time_static & {rfc3339: "2020-01-01T00:00:00Z"}
parsed: $time.#Function.rfc3339_parse & {args: [at.rfc3339]}
year: pravo.#Output & {value: parsed.result.year}
pair: pravo.#Output & {value: [at.id]}`);
  await root.apply();
  root.change("2020", "2021");
  root.change("[at.id]}", "[at.id, later.id]}\nlater: pravo.#Value");
  await root.apply("--target at");
  expect(await root.json("output")).toEqual({ year: 2021 });
});

test("an apply that fails updates the outputs that read what it did change", async () => {
  const root = await estate(`
a: pravo.#Value & {triggers_replace: 1}
bad: $random.#Resource.random_integer & {min: 1, max: 40, keepers: k: a.id, $lifecycle: create_before_destroy: true}
both: pravo.#Output & {value: [a.id, bad.id]}`);
  await root.apply();
  const [old] = idsOf(root, "a");
  root.change("triggers_replace: 1", "triggers_replace: 2");
  root.change("min: 1", "min: 99");
  expect((await root.run("apply --auto-approve")).code).toBe(1);
  expect(idsOf(root, "a")).not.toEqual([old]);
  expect(await root.json("output")).toEqual({ both: idsOf(root, "a", "bad") });
});

// Going back where several applies, or several objects with one id, could be taken for each other.
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const file = (address: string, content: string, name = address) =>
  `${address}: $local.#Resource.local_file & {filename: "${name}.txt", content: ${content}}\n`;
const BACK = "rollback --to good --auto-approve";

test("a forgotten password comes back, and a later one does not pass for it", async () => {
  const password = (address: string) => `${address}: $random.#Resource.random_password & {length: 12}`;
  const root = await estate(password("a"));
  await root.apply();
  await root.ok("state tag good");
  const { result } = root.record("a").attributes;
  for (const later of ["b", "a"]) {
    await root.ok("state rm a");
    root.declare(password(later));
    await root.apply();
    await root.ok(BACK);
    expect([await root.addresses(), root.record("a").attributes.result]).toEqual([["a"], result]);
  }
});

test("a later file with the content of a forgotten one is another object, unless it is the same file", async () => {
  const root = await estate(file("a", '"same"'));
  await root.apply();
  await root.ok("state tag good");
  for (const later of [file("b", '"same"'), file("c", '"same", file_permission: "0600"', "a")]) {
    await root.ok("state rm a");
    root.declare(later);
    await root.apply();
    await root.ok(BACK);
    expect([await root.addresses(), root.read("a.txt"), root.exists("b.txt")]).toEqual([
      ["a"],
      "same",
      false,
    ]);
  }
});

test.each(["", "--target id --target copy"])(
  "a data source that looks at an object which is made anew is read again: rollback %s",
  async (targets) => {
    const release = (bytes: number) =>
      `id: $random.#Resource.random_id & {byte_length: ${bytes}}\n${file("server", "id.hex")}` +
      `lookup: $local.#Data.local_file & {filename: server.filename}\n${file("copy", "lookup.content")}`;
    const root = await estate(release(8));
    await root.apply();
    await root.ok("state tag good");
    root.declare(release(9));
    await root.apply();
    await root.ok(`${BACK} ${targets && `${targets} --target server`}`);
    expect(root.read("server.txt")).toHaveLength(16);
    expect(root.read("copy.txt")).toBe(root.read("server.txt"));
  },
);

test("a rollback of a part calls data sources and digests by the addresses that the files give them", async () => {
  const release = (n: number) =>
    `key: $local.#Data.local_sensitive_file & {filename: "key"}\n${file("base", `"${n}"`)}` +
    `lookup: $local.#Data.local_file & {filename: base.filename}\nsum: pravo.#Digest & {files: ["data"]}\n` +
    `${file("app", '"\\(lookup.content) \\(key.content) \\(sum.hex)"')}shown: pravo.#Output & {value: lookup.content}`;
  const root = await estate(release(1), { key: "secret-key", data: "data" });
  await root.apply();
  await root.ok("state tag good");
  root.declare(release(2));
  await root.apply();
  const part = "rollback --to good --target app --target base";

  root.write({ key: null, data: null });
  const failed = await root.run(`${part} --auto-approve`);
  expect(failed.stderr).toMatch(/^(Error: )?(key|sum): /m);
  root.write({ key: "secret-key", data: "data" });
  const outputs = [failed.output, await root.ok(`${part} --out p`)];
  expect(outputs[1]).toContain("planned 2 of 2");
  for (const command of ["show p --json", "show p --format markdown", "show p --format tofu", "apply p"])
    outputs.push((await root.run(command)).output);
  outputs.push(await root.ok("state events"));
  expect(outputs.join("\n")).not.toMatch(/@\d+\W*(key|lookup|sum)/);
  expect([root.read("app.txt").slice(0, 2), await root.json("output")]).toEqual(["1 ", { shown: "1" }]);
});

test("after --write to a targeted apply whose files say all, nothing is behind the files", async () => {
  const release = (a: number, b: number) => file("a", `"${a}"`) + file("b", `"${b}"`);
  const root = await estate(release(1, 1));
  await root.apply();
  root.declare(release(2, 1));
  await root.apply("--target a");
  await root.ok("state tag good");
  root.declare(release(3, 3));
  await root.apply();

  await root.ok(`${BACK} --write`);
  expect([root.read("a.txt"), root.read("b.txt"), await root.actions()]).toEqual(["2", "1", {}]);
  const { behind, sources_changed } = await root.json("status");
  expect([behind, sources_changed]).toEqual([undefined, false]);
  await root.ok("rollback --to head~1 --auto-approve");
  await root.ok("rollback --to head~1 --auto-approve");
  expect([root.read("a.txt"), root.read("b.txt")]).toEqual(["2", "1"]);
});

// Changes of what is sensitive, and import IDs, which may be secrets.
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const SECRET = "plum-Tree-4471x";

test("a change of sensitivity is shown and asked about, in both directions", async () => {
  const root = await estate(
    `token: pravo.#Env & {name: "TOKEN", sensitive: true}\nv: pravo.#Value & {input: token.value}`,
    {},
    { TOKEN: SECRET },
  );
  await root.apply();
  root.change("true", "false");
  const plan = await root.run("plan --detailed-exitcode");
  expect(plan).toMatchObject({ code: 2, stdout: expect.stringContaining("input is no longer sensitive") });
  expect(plan.stdout).toContain("0 to add, 1 to change, 0 to destroy");
  expect((await root.run("apply", { input: "no\n" })).code).toBe(1);
  expect(plan.output + (await root.ok("state show v"))).not.toContain(SECRET);

  expect(await root.apply()).toContain("0 added, 1 changed");
  expect(await root.ok("state show v")).toContain(SECRET);
  root.change("false", "true");
  const masked = await root.apply();
  expect(masked).toMatch(/input becomes sensitive[^]*pravo state purge --before head/);
  expect(masked).not.toContain(SECRET);
  expect((await root.run("plan --detailed-exitcode --refresh")).code).toBe(0);
});

test("it is shown for an output, and for a value that changes too", async () => {
  const root = await estate(
    `
token: pravo.#Env & {name: "TOKEN", sensitive: true}
v: pravo.#Value & {input: token.value}
shown: pravo.#Output & {value: "x", sensitive: true}
hidden: pravo.#Output & {value: "y"}`,
    {},
    { TOKEN: SECRET },
  );
  await root.apply();
  root.write({ "main.cue": root.read("main.cue").replaceAll("true", "false") });
  root.change('"y"', '"y", sensitive: true');
  const plan = await root.ok("plan", { env: { TOKEN: "pear-Tree-8812y" } });
  for (const note of ["(input is no longer", "output shown is no longer", "output hidden becomes"])
    expect(plan).toContain(`${note} sensitive`);
  expect(plan).not.toContain("Tree");
});

test("a plan alone unmasks no data source", async () => {
  const root = await estate(
    `
token: pravo.#Env & {name: "TOKEN", sensitive: true}
d: $external.#Data.external & {program: ["sh", "-c", "echo {\\\\\\"n\\\\\\":\\\\\\"$$\\\\\\"}"], query: t: token.value}`,
    {},
    { TOKEN: SECRET },
  );
  await root.apply();
  root.change("true", "false");
  expect((await root.run("plan --detailed-exitcode")).code).toBe(2);
  expect(await root.ok("state show d")).not.toContain(SECRET);
});

test("an import ID is shown and recorded only once its object shows that it is no secret", async () => {
  const root = await estate(`
pw: $random.#Resource.random_password & {length: 15}
port: $random.#Resource.random_integer & {min: 1, max: 50}`);
  const refused = await root.run(`import port ${SECRET}`);
  expect(refused.code).toBe(1);
  const imported = await root.run(`import pw ${SECRET}`);
  await root.ok("import port 15,1,50");
  const log = await root.ok("state log --patch");
  expect(log).toContain("pravo import port 15,1,50");
  expect(refused.output + imported.output + log + (await root.ok("state events"))).not.toContain(SECRET);
  expect(root.record("pw").attributes.result).toBe(SECRET);
});

test("so is the ID of an $import", async () => {
  const root = await estate(
    `id: pravo.#Env & {name: "ID"}\npw: $random.#Resource.random_password & {length: 15, $import: id.value}`,
    {},
    { ID: SECRET },
  );
  const shown = (await root.ok("plan --json")) + (await root.apply()) + (await root.ok("state events"));
  expect(shown).toContain("from ID (sensitive)");
  expect(shown).not.toContain(SECRET);
});

// Whatever a file under PRAVO_HOME has turned into, a command works or says what to do.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopback } from "./loopback.ts";
import { packageOf, rootWanting } from "./thing.ts";

const rewritten = (change: (text: string) => string) => (path: string) =>
  writeFileSync(path, change(readFileSync(path, "latin1")), "latin1");

const DAMAGE = {
  "cut short": rewritten((text) => text.slice(0, text.length / 2)),
  "an empty object": rewritten(() => "{}"),
  "texts that are no paths": rewritten((text) => text.replaceAll(/:"[^"]*"/g, ':"\\u0000"')),
  "hashes that are none": rewritten((text) => text.replaceAll(/(h1|sha256):./g, "$1:?")),
};

test.for(Object.entries(DAMAGE))("files that are %s", async ([, damage]) => {
  const server = await loopback();
  await server.publish("acme/thing", "1.0.0", { zip: await packageOf() });
  const root = rootWanting(server.env);
  await root.ok("init");
  await root.ok("apply --auto-approve");
  const [home, lock] = [root.env.PRAVO_HOME, root.read("pravo.lock.cue")];
  const filesIn = (part: string) =>
    readdirSync(join(home, part), { recursive: true })
      .map((name) => join(home, part, name))
      .filter((path) => statSync(path).isFile());

  for (const part of ["schemas", "receipts", "providers"]) {
    for (const path of filesIn(part)) damage(path);
    const { code, stderr } = await root.run("plan --full");
    if (code !== 0) {
      expect([part, stderr]).toEqual([part, expect.stringContaining('Hint: Run "pravo init".')]);
      await root.ok("init");
      expect(await root.ok("plan --full")).toContain("No changes");
    }
    expect(root.read("pravo.lock.cue")).toBe(lock);
  }
});

test.for(["schemas", "receipts", "providers", "tmp"])("a file in the place of %s is named", async (part) => {
  const server = await loopback();
  await server.publish("acme/thing", "1.0.0", { zip: await packageOf() });
  const root = rootWanting(server.env);
  root.write({ [`../home/.pravo/${part}`]: "" });
  const { code, stderr } = await root.run("init");
  if (part === "schemas") return expect(code).toBe(0);
  expect(stderr).toMatch(new RegExp(`^Error: cannot install the providers: .*\\.pravo/${part}`, "m"));
});

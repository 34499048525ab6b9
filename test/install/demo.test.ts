import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { providerTest } from "../support/providers.ts";
import { loopback } from "./loopback.ts";

const DEMO = join(import.meta.dirname, "../../scripts/demo.mjs");

/** With no conda on the PATH, the demo turns to the registry. */
function demo(root) {
  return promisify(execFile)(process.execPath, [DEMO], {
    env: { ...root.env, PATH: root.dir, TMPDIR: root.dir },
  });
}

const capacities = (output) => output.match(/(?<=^ *capacity: )\d+$/gm).join(" ");

providerTest("the demo gets its providers from the registry, and ends where it began", async () => {
  const server = await loopback();
  const [{ hash }] = await Promise.all([server.publishReal("random"), server.publishReal("local")]);
  const root = scratch({}, server.env);
  const { stdout } = await demo(root);
  const [directory] = readdirSync(root.dir).filter((name) => name.startsWith("pravo-demo-"));
  expect(root.read(`${directory}/pravo.lock.cue`)).toContain(hash);
  expect(capacities(stdout)).toMatch(/^200 .*800 200 .*200$/);
  expect(root.read(`${directory}/service.conf`)).toMatch(/^name = \w+-\w+\nport = 26720\nworkers = 2\n$/);
});

test("without providers the demo says so and runs on pravo.#Value, except in CI", async () => {
  const { stdout } = await demo(scratch());
  expect(stdout).toContain("the demo runs on the built-in pravo.#Value");
  expect(capacities(stdout)).toMatch(/^200 .*800 200 .*200$/);
  await expect(demo(scratch({}, { CI: "true" }))).rejects.toMatchObject({ code: 1 });
});

import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";

/** A copy of the built command, so that its cache is this test's alone. */
function installed() {
  const root = scratch({ "main.cue": "package launch\nanswer: 6 * 7\n" });
  const project = join(import.meta.dirname, "../..");
  cpSync(join(project, "bin"), root.path("tool/bin"), { recursive: true });
  for (const name of readdirSync(join(project, "dist")).filter((each) => each.endsWith(".cjs")))
    cpSync(join(project, "dist", name), root.path(`tool/dist/${name}`));
  const answer = async () =>
    expect(await root.shell(`"${process.execPath}" tool/bin/pravo.js eval -e answer`)).toMatchObject({
      code: 0,
      output: "42\n",
    });
  return { root, answer, cache: root.path("tool/dist/compiled") };
}

test("compiled code is kept, and made anew when it is damaged", async () => {
  const { answer, cache } = installed();
  await answer();
  const file = join(cache, readdirSync(cache)[0]);
  const whole = readFileSync(file);
  for (const damaged of [whole.subarray(0, 2), whole.subarray(0, 5000), Buffer.from(whole).fill(7, 100)]) {
    writeFileSync(file, damaged);
    await answer();
    expect(readFileSync(file).equals(damaged)).toBe(false);
    expect(statSync(file).size).toBeGreaterThan(100_000);
  }
  await answer();
});

test("a cache that cannot be written is done without", async () => {
  const { answer, cache } = installed();
  writeFileSync(cache, "in the way");
  await answer();
});

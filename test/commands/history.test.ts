// Refresh the transcript with `npx vitest run commands/history --update`, and read the difference.
import jsonPatch from "fast-json-patch";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Scratch, scratch } from "../support/cli.ts";
import { replay } from "../support/transcript.ts";

test("the history transcript runs as written down", async () => {
  const file = join(import.meta.dirname, "../../snapshots/history.txt");
  await expect(
    await replay(readFileSync(file, "utf8"), scratch({}, { PRAVO_ACTOR: "builder" })),
  ).toMatchFileSnapshot(file);
});

describe("a state with a secret that has changed", () => {
  const root = new Scratch({
    "main.cue": `package main

import "pravo.dev/pravo"

pin: pravo.#Output & {value: "CANARY-1", sensitive: true}
site: text: pravo.#Output & {value: "a\\u001b\\n"}
a: pravo.#Value & {input: {"x/y": [1, 2, 3]}}
`,
  });
  beforeAll(async () => {
    await root.ok("init");
    await root.ok("apply --auto-approve");
    root.edit("main.cue", "CANARY-1", "CANARY-2");
    root.edit("main.cue", "1, 2, 3", "1, 4");
    await root.ok(["apply", "--auto-approve", "--reason", "-t x", "--actor=--json"]);
  });
  afterAll(() => root.dispose());

  test("a flag's value may look like a flag", async () => {
    expect(await root.json("state log a")).toMatchObject([{ reason: "-t x", actor: "--json" }, {}]);
    expect((await root.run("state log --kind -v")).stderr).toContain("--kind=-v to be one of");
  });

  test("output hides it in a list, and reveals it by name or as JSON", async () => {
    expect(await root.ok("output")).toBe('pin: (sensitive)\n"site.text": "a\\u001b\\n"\n');
    expect(await root.ok("output pin --at head~1")).toBe('"CANARY-1"\n');
    expect(await root.json("output")).toEqual({ pin: "CANARY-2", "site.text": "a\u001b\n" });
    expect(await root.ok("output site.text --raw")).toBe("a\u001b\n");
    expect(await root.run("output pim")).toMatchObject({
      code: 1,
      stderr: "Error: there is no output named pim\nHint: Did you mean pin?\n",
    });
  });

  test.each([
    "state diff head~1",
    "state diff head~1 --spec",
    "state diff head~1 --json",
    "state events",
    "state query outputs",
  ])("%s shows it only on request", async (argv) => {
    expect(await root.ok(argv)).not.toContain("CANARY");
    expect(await root.ok(`${argv} --show-sensitive`)).toContain("CANARY-2");
  });

  test("the JSON diff turns one point into the other", async () => {
    const attributes = async (at: string) => (await root.json(`state show a --at ${at}`)).node.attributes;
    const before = { resources: { a: await attributes("head~1") }, outputs: { pin: { $sensitive: true } } };
    const patch = await root.json("state diff head~1");
    expect(patch).toContainEqual({ op: "replace", path: "/outputs/pin", value: { $sensitive: true } });
    expect(jsonPatch.applyPatch(before, patch, true).newDocument.resources.a).toEqual(
      await attributes("head"),
    );
  });

  test("an output that an address takes in is shown, also before the state is rolled back", async () => {
    const change = /~ pin: \(sensitive/;
    expect(await root.ok("state diff head~1 --addr pin")).toMatch(change);
    expect((await root.run("state rollback --to head~1 pin", { input: "no\n" })).stdout).toMatch(change);
  });

  test("after a repair that lost history, the log and blame still answer", async () => {
    const elsewhere = scratch();
    await root.ok(`state pull ${elsewhere.path("copy")}`);
    rmSync(elsewhere.path("copy/log"), { recursive: true });
    await elsewhere.ok("state repair --state copy");
    expect(await elsewhere.run("state log --patch --state copy")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("restore  a"),
      stderr: expect.stringMatching(/has no patch: .* lost to damage/),
    });
    expect((await elsewhere.json("state blame a --state copy"))[0].by).toBe("repair");
  });

  test("it can be followed, copied, replayed, verified, sealed and read without a specification", async () => {
    const following = root.start("state events --from head --follow");
    const elsewhere = scratch();
    const state = `--state ${elsewhere.path("copy")}`;
    expect(await root.ok(`state pull ${elsewhere.path("copy")}`)).toMatch(/^Copied \d+ events/);
    expect(await elsewhere.ok(`state push copy --state second`)).toMatch(/^Copied \d+ events/);
    await root.ok("state tag seen");
    await following.waitFor("seen");
    following.signal("SIGINT");
    expect((await following.done).code).toBe(0);

    const { fingerprint } = await root.json("status");
    expect(await elsewhere.json(`state replay --out then ${state}`)).toMatchObject({ fingerprint });
    expect(elsewhere.exists("then/resources/a.json")).toBe(true);
    expect(await elsewhere.ok(`state purge a --before head ${state}`)).toMatch(/^Purged \d+ payloads? /);
    expect(await elsewhere.ok(`state show a --at head~1 ${state}`)).toContain("\n(purged)\n");

    await elsewhere.ok(`state seal ${state}`, { env: { PRAVO_STATE_KEY: "one" } });
    await elsewhere.ok(`state rekey ${state}`, {
      env: { PRAVO_STATE_KEY: "one", PRAVO_STATE_NEW_KEY: "two" },
    });
    expect(await elsewhere.json(`state verify ${state}`, { env: { PRAVO_STATE_KEY: "two" } })).toMatchObject({
      valid: true,
    });

    elsewhere.write({ "second/log/CURRENT": null });
    expect((await elsewhere.run("state verify --state second")).code).toBe(7);
    expect(await elsewhere.ok("state repair --state second")).toMatch(/^Found:\n[^]*Repaired\.\n$/);
  });
});

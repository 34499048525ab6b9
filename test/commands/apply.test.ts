// What the commands that plan and apply print and ask. What the engine decides is tested with the engine.
import { describe, expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const values = (body: string) => `package main\n\nimport "pravo.dev/pravo"\n\n${body}\n`;
const lines = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

async function initialised(text: string, files = {}) {
  const root = scratch({ "main.cue": text, ...files });
  await root.ok("init");
  return root;
}

test("only yes approves, and no answer is no", async () => {
  const root = await initialised(values("a: pravo.#Value"));
  for (const input of ["y\n", ""]) {
    expect(await root.run("apply", { input })).toMatchObject({ code: 1, stderr: "Error: apply cancelled\n" });
  }
  const waiting = root.start("apply");
  await waiting.waitFor("Enter a value:");
  waiting.signal("SIGINT");
  expect(await waiting.done).toMatchObject({ code: 1, stderr: "Error: apply cancelled\n" });
  expect(await root.ok("state list")).toBe("");

  // Its input stays open, and it ends all the same.
  expect((await root.start("apply", { input: " yes\r\n" }).done).code).toBe(0);
  expect(await root.ok("destroy", { input: "yes" })).toMatch(
    /Do you really want to destroy all resources\?[^]*Destroy complete!/,
  );
});

test("each round of an apply takes one piped answer", async () => {
  const root = await initialised(
    values(`names: pravo.#Value & {input: ["x"]}\neach: {for n in names.output {(n): pravo.#Value}}`),
  );
  const text = await root.ok("apply", { input: "yes\nyes\n" });
  expect(text).toMatch(
    /# each is deferred[^]*Enter a value:[^]*# each\.x \(pravo_value\) will be created[^]*Enter a value:/,
  );
  expect(text).toContain("Apply complete! Resources: 2 added, 0 changed, 0 destroyed.");
});

test("with --json, standard output is only events, and nothing is asked", async () => {
  const root = await initialised(
    values(
      "a: pravo.#Value & {input: 9007199254740993}\nn: pravo.#Output & {value: a.output}\ns: pravo.#Output & {value: 1, sensitive: true}",
    ),
  );
  const refused = await root.run("apply --json", { input: "yes\n" });
  expect(lines(refused.stdout).at(-1)).toMatchObject({
    code: 1,
    kind: "error",
    message: expect.stringContaining("--auto-approve"),
  });

  const { stdout, stderr } = await root.run("apply --json --auto-approve");
  const events = lines(stdout);
  expect(events.map(({ kind, phase }) => `${kind} ${phase}`)).toEqual([
    "plan done",
    "apply start",
    "create start",
    "create done",
    "apply done",
  ]);
  expect(new Set(events.map(({ txn }) => txn)).size).toBe(1);
  expect(events.at(-1)).toMatchObject({
    added: 1,
    changed: 0,
    destroyed: 0,
    outputs: { s: { $sensitive: true } },
  });
  expect(stdout).toContain('"n":9007199254740993');
  expect(stderr).toContain("a: Creating...");
});

test("a saved plan is shown, applied without asking, and then stale", async () => {
  const root = await initialised(values("a: pravo.#Value"));
  expect(await root.ok(["plan", "--out", "my plan"])).toContain(
    "To apply exactly these actions, run:\n  pravo apply 'my plan'\n",
  );
  expect(await root.ok(["show", "my plan"])).toMatch(
    /^Saved plan created \S+ by "pravo plan --out 'my plan'"\n\npravo will perform/,
  );
  expect((await root.run(["apply", "my plan", "--full"])).stderr).toContain(
    "--full cannot be used with a saved plan",
  );
  const [, txn] = /\[txn (\S+)\]/.exec(await root.ok(["apply", "my plan"]))!;
  expect(await root.ok(["show", "my plan"])).toMatch(/^Warning: this plan can no longer be applied: /);
  expect(await root.json(["show", txn])).toMatchObject({ stale: null, plan: { summary: { add: 1 } } });
});

test("a policy is judged after the plan prints, and again once its values are known", async () => {
  const root = await initialised(
    values('a: pravo.#Value & {input: "bad"}\nb: pravo.#Value & {input: a.output}'),
    {
      "rules/none.cue": "summary: add: 0",
      "rules/good.cue": 'changes: [...{addr: string, if addr == "b" {after: input: "good"}}]',
    },
  );
  const refused = await root.run("plan --policy rules/good.cue --policy rules/none.cue --out saved");
  expect(refused.code).toBe(5);
  expect(refused.stdout).toMatch(
    /Plan: 2 to add[^]*Policy rules\/good.cue \(sha256:[0-9a-f]{12}\) holds so far\. Still to be judged during the apply: b\.input\.\n$/,
  );
  expect(refused.stderr).toMatch(
    /^Error: the plan violates the policy rules\/none.cue \(sha256:[0-9a-f]{12}\):/,
  );
  expect(root.exists("saved")).toBe(false);

  expect((await root.run("apply --auto-approve --policy rules/good.cue")).code).toBe(5);
  expect(await root.ok("state list")).toBe("a\n");
});

test("a plan is cut to the length of a comment, and saved whole", async () => {
  const root = await initialised(
    values(Array.from({ length: 40 }, (_, n) => `v${n}: pravo.#Value`).join("\n")),
  );
  const comment = await root.ok("plan --out saved --format markdown --max-length 1000");
  expect(comment.length).toBeLessThanOrEqual(1000);
  expect(comment).toMatch(
    /^### Plan: 40 to add.*\n\n.*Left out: \d+ actions that destroy nothing, the plan's text/,
  );
  expect(await root.ok("show saved --format markdown --max-length 1000")).toBe(comment);
  expect(await root.ok("show saved --format markdown")).toContain("# v39 ");
});

test.each([
  ["plan --parallelism 0", '--parallelism takes a whole number from 1 to 256, not "0"'],
  ["apply --lock-timeout soon", '--lock-timeout takes a duration such as 30s or 1m30s, not "soon"'],
  ["plan --refresh=sometimes", "expected --refresh=sometimes to be one of: age, expired, all, false"],
  ["plan --destroy --refresh-only", "--destroy cannot be used with --refresh-only"],
  ["plan --max-length 65536", "--max-length needs --format markdown"],
  ["show x --format markdown --max-length 9", '--max-length takes a whole number of at least 1000, not "9"'],
  ["rollback", "missing --to"],
])("%s is refused before anything is loaded", async (argv, message) => {
  const { code, stderr } = await scratch().run(argv);
  expect([code, stderr.split("\n")[0]]).toEqual([1, `Error: ${message}`]);
});

describe("on a provider", () => {
  const pair = withTestProvider(
    'a: $test.#Resource.test_object & {name: "a"}\nb: $test.#Resource.test_object & {name: "b", value: a.id}',
  );

  async function stuckOn(fault) {
    const root = await initialised(pair);
    cloudOf(root).misbehave("a", fault);
    const running = root.start("apply --auto-approve");
    await running.waitFor("a: Creating...");
    await expect.poll(() => cloudOf(root).calls(), { timeout: 60_000 }).toContain("create a");
    running.signal("SIGINT");
    await running.waitFor("Nothing new starts");
    return { root, running };
  }

  test("one signal lets running work finish, and starts no more", async () => {
    const { root, running } = await stuckOn("apply-waits");
    cloudOf(root).misbehave("a", undefined);
    expect((await running.done).code).toBe(1);
    expect(await root.ok("state list")).toBe("a\n");
  });

  test("a second asks the provider to stop", async () => {
    const { running } = await stuckOn("apply-hangs");
    running.signal("SIGTERM");
    expect(await running.done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Providers are asked to stop"),
    });
  });

  test("a third exits, and status names what is in doubt", async () => {
    const { root, running } = await stuckOn("apply-waits");
    expect(await root.ok("status")).toMatch(/State: +applying[^]*Running:\n {2}a: create/);
    expect(await root.ok("state locks")).toMatch(/^a +write +apply /m);
    running.signal("SIGINT");
    await running.waitFor("Providers are asked to stop");
    running.signal("SIGINT");
    expect(await running.done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("interrupted three times"),
    });
    expect(await root.ok("status")).toMatch(
      /State: +interrupted[^]*In doubt:\n {2}a: its create[^]*"pravo import a ID"/,
    );
    expect(await root.ok("state unlock --stale")).toContain("Unlocked a\n");
    expect(await root.ok("state locks")).toBe("No locks or reservations held.\n");
  });

  test("an apply outlives its reader; drift, refresh and import then report on it", async () => {
    const root = await initialised(pair);
    const running = root.start("apply --auto-approve");
    running.child.stdout.destroy();
    expect(await running.done).toMatchObject({ code: 0, stderr: "" });
    expect(await root.ok("drift")).toContain(
      "No drift. 2 resources refreshed; 0 pending changes from the specification.\n",
    );

    const id = (await root.json("state show b")).node.attributes.id;
    cloudOf(root).edit(id, { value: "edited" });
    const found = await root.run("drift");
    expect([found.code, found.stdout]).toEqual([
      2,
      expect.stringContaining("Drift. 1 of 2 resources changed outside pravo:\n  b: update\n    - "),
    ]);
    expect(JSON.parse((await root.run("drift --json")).stdout)).toMatchObject({
      drifted: [{ addr: "b", action: "update" }],
      pending_changes: [],
    });
    expect(await root.ok("refresh")).toContain("Apply complete! Resources: 0 added, 0 changed, 0 destroyed.");

    await root.ok("state rm b");
    expect(await root.ok(`import b ${id}`)).toMatch(
      new RegExp(
        `^b: Importing...\n[^]*b: Import complete. Run "pravo plan" to compare it with the configuration.\n$`,
      ),
    );
  });
});

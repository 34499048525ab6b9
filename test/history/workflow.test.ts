import { expect, test } from "vitest";
import { scratch, type Scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const ESTATE = withTestProvider(`
web: $test.#Resource.test_object & {name: "web", value: "1"}
version: pravo.#Output & {value: web.value}`);

async function waitingApply(root: Scratch, verb: string) {
  cloudOf(root).misbehave("web", "apply-waits");
  const apply = root.start("apply --auto-approve");
  await apply.waitFor(`web: ${verb}...`);
  return apply;
}

test("status follows the workflow through every state, and says the same of each afterwards", async () => {
  const root = scratch({ "main.cue": ESTATE });
  const empty = await root.json("status");
  expect(empty).toMatchObject({ state: "new", next: ["pravo init"] });
  expect((await root.run("plan")).stderr).toContain('"pravo init"');
  expect(root.exists("pravo.state")).toBe(false);

  await root.ok("init");
  expect(await root.json("status")).toMatchObject({ state: "initialized" });
  await root.ok("plan");
  expect(await root.json("status")).toMatchObject({ state: "planned" });

  const killed = await waitingApply(root, "Creating");
  expect(await root.json("status")).toMatchObject({
    state: "applying",
    running: [{ addr: "web" }],
    in_doubt: [],
  });
  killed.signal("SIGKILL");
  await killed.done;
  expect(await root.json("status")).toMatchObject({
    state: "interrupted",
    running: [],
    in_doubt: [{ addr: "web", call: "create" }],
    // No apply has completed, so there is none to return to.
    next: expect.not.arrayContaining([expect.stringContaining("rollback")]),
  });

  cloudOf(root).misbehave("web", undefined);
  await root.ok("apply --auto-approve --assume-absent web");
  const applied = await root.json("status");
  expect(applied).toMatchObject({ state: "applied", in_doubt: [], claims: [], sources_changed: false });
  expect(applied.next).toEqual(["pravo plan", "pravo apply", "pravo destroy"]);
  expect(applied.fingerprint).not.toBe(empty.fingerprint);

  await root.ok("destroy --auto-approve");
  expect(await root.json("status")).toMatchObject({ state: "destroyed", fingerprint: empty.fingerprint });
  const { sources_changed: _changed, source_changes: _changes, ...ofLog } = applied;
  expect(await root.json("status --at head~1")).toEqual(ofLog);
});

test("others get their answers while an apply waits at its prompt, and in a slow call", async () => {
  const root = scratch({ "main.cue": ESTATE });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  root.edit("main.cue", '"1"', '"2"');
  const ask = () =>
    Promise.all(
      ["output version", "state log", "state list --at head~1", "plan"].map((command) => root.ok(command)),
    );
  const answers = (status: string) => [
    '"1"\n',
    expect.stringMatching(new RegExp(`apply +${status}`)),
    "",
    expect.stringContaining("0 to add, 1 to change"),
  ];

  cloudOf(root).misbehave("web", "apply-waits");
  const apply = root.start("apply");
  await apply.waitFor("Enter a value:");
  expect(await ask()).toEqual(answers("waiting"));
  apply.type("yes\n");
  await apply.waitFor("web: Modifying...");
  expect(await ask()).toEqual(answers("running"));
  expect(apply.child.exitCode).toBeNull();

  cloudOf(root).misbehave("web", undefined);
  expect((await apply.finish()).output).toContain("0 added, 1 changed, 0 destroyed");
});

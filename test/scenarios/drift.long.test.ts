// `drift` as an alert, and what its reads do to plans that wait.
import { describe, expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

async function applied(body: string) {
  const root = scratch({ "main.cue": withTestProvider(`#Object: $test.#Resource.test_object\n${body}`) });
  await root.ok("init");
  await root.ok("apply --auto-approve");
  const cloud = cloudOf(root);
  const real = (name: string) => cloud.objects().find((object) => object.name === name)!;
  return Object.assign(root, {
    real,
    byHand: (name: string, changes: Record<string, unknown> | null) =>
      changes ? cloud.edit(String(real(name).id), changes) : cloud.remove(String(real(name).id)),
    async drift(flags = "") {
      const { code, stdout } = await root.run(`drift --json ${flags}`);
      return { code, ...JSON.parse(stdout) };
    },
  });
}

describe("drift", () => {
  test("shows each attribute, old and new, until it is dealt with, and keeps secrets", async () => {
    const root = await applied('web: #Object & {name: "web", tags: team: "red", secret: "CANARY-1"}');
    root.byHand("web", { tags: { team: "a|`b" }, secret: "CANARY-2", revision: 2 });
    const attributes = [
      { attribute: "revision", kind: "computed", before: 1, after: 2 },
      { attribute: "secret", kind: "settable", before: { $sensitive: true }, after: { $sensitive: true } },
      { attribute: "tags.team", kind: "settable", before: "red", after: "a|`b" },
    ];
    expect(await root.drift()).toMatchObject({
      code: 2,
      drifted: [{ addr: "web", action: "update", attributes }],
    });
    const [text, markdown] = [await root.run("drift"), await root.run("drift --format markdown")];
    expect(text).toMatchObject({ code: 2, stdout: expect.stringContaining('tags.team: "red" -> "a|`b"') });
    expect(markdown.stdout).toContain('| `web` | `tags.team` | `"red"` | `` "a\\|`b" `` | update |');
    expect(text.output + markdown.output).not.toContain("CANARY");

    root.byHand("web", { tags: { team: "red" }, secret: "CANARY-1" });
    expect(await root.drift()).toMatchObject({ code: 0, drifted: [], incidental: [{ addr: "web" }] });
  });

  test("counts a computed value only through its readers, and an ignored one always", async () => {
    const root = await applied(`
idle: #Object & {name: "idle", value: "1"}
source: #Object & {name: "source"}
reader: #Object & {name: "reader", value: "\\(source.revision) \\(idle.id)"}
scaled: #Object & {name: "scaled", size: 1, $lifecycle: ignore_changes: ["size"]}`);
    root.byHand("idle", { revision: 7, tags: {} });
    root.edit("main.cue", 'value: "1"', 'value: "2"');
    expect(await root.drift()).toMatchObject({
      code: 0,
      drifted: [],
      pending_changes: expect.arrayContaining([expect.objectContaining({ addr: "idle" })]),
    });
    root.byHand("source", { revision: 7 });
    root.byHand("scaled", { size: 5 });
    expect(await root.drift()).toMatchObject({
      code: 2,
      drifted: [
        { addr: "source", readers: ["reader"] },
        { addr: "scaled", action: "no-op" },
      ],
    });
  });

  test("does not report what an apply changed through another resource", async () => {
    const root = await applied(`
group: #Object & {name: "group"}
rule: $test.#Resource.test_legacy_object & {name: "rule", value: group.id}`);
    root.byHand("group", { size: 2 });
    expect(await root.drift()).toMatchObject({ code: 0, incidental: [{ attributes: [{ kind: "own" }] }] });
    expect((await root.drift()).code).toBe(0);
    root.byHand("group", { size: 3 });
    expect((await root.drift()).code).toBe(2);
  });

  test("with a limit, reads those longest unread and still reports what it found before", async () => {
    const root = await applied('for n in ["a", "b", "c"] {(n): #Object & {name: n}}');
    const reads = async () => {
      const from = cloudOf(root).calls().length;
      const { code, not_read } = await root.drift("--limit 2");
      const names = cloudOf(root)
        .calls()
        .slice(from)
        .filter((call) => call.startsWith("read "));
      return { code, not_read, names };
    };
    for (const name of ["a", "b", "c"]) root.byHand(name, { value: "edited" });
    const [first, second] = [await reads(), await reads()];
    expect([first, second]).toMatchObject([0, 1].map(() => ({ code: 2, not_read: 1, names: { length: 2 } })));
    expect(new Set([...first.names, ...second.names]).size).toBe(3);
    expect((await root.drift("--limit 1")).drifted).toHaveLength(3);
  });
});

describe("a read", () => {
  const ESTATE = `
base: #Object & {name: "base", value: "kept"}
web: #Object & {name: "web", value: "1", tags: {of: base.id, size: "\\(base.size)"}, $lifecycle: ignore_changes: ["tags.owner"]}
old: #Object & {name: "old"}`;

  async function planned() {
    const root = await applied(ESTATE);
    root.edit("main.cue", 'value: "1"', 'value: "2"');
    root.edit("main.cue", 'old: #Object & {name: "old"}', "");
    await root.ok("plan --out release.plan");
    return root;
  }

  test("leaves a saved plan valid if it alters no step, and the plan starts from what was read", async () => {
    const root = await planned();
    const tags = { ...(root.real("web").tags as object), owner: "ada" };
    root.byHand("base", { revision: 5, value: "edited" });
    root.byHand("web", { revision: 5, tags });
    root.byHand("old", { revision: 5 });
    await root.drift();
    root.byHand("web", { revision: 6 });
    await root.drift();
    expect((await root.json("show release.plan")).stale).toBeNull();
    expect(await root.ok("apply release.plan")).toContain("0 added, 1 changed, 1 destroyed");
    expect(root.real("web")).toMatchObject({ value: "2", revision: 7, tags });
    // Nobody approved a change to it, and the next plan still knows of its drift.
    expect(root.real("base").value).toBe("edited");
    expect((await root.json("plan --refresh=false")).changes).toContainEqual(
      expect.objectContaining({ addr: "base", action: "update" }),
    );
  });

  test("makes it stale while it would alter a step", async () => {
    const root = await planned();
    const refusal = async () => {
      await root.drift();
      const { code, stderr } = await root.run("apply release.plan");
      expect(code).toBe(3);
      return stderr;
    };
    root.byHand("base", { size: 9 });
    expect(await refusal()).toContain("web uses a value that a read has since found changed");
    root.byHand("web", { value: "hotfix" });
    root.byHand("old", null);
    expect(await refusal()).toMatch(
      /old changed in state \(a read found that it is gone\)[^]*web .*a change to value/,
    );
    expect(root.real("web").value).toBe("hotfix");
  });

  test("of a data source counts only for the attributes that a step uses", async () => {
    const root = await applied(`
base: #Object & {name: "base", value: "kept", $lifecycle: ignore_changes: ["value"]}
found: $test.#Data.test_object & {id: base.id}
web: #Object & {name: "web", value: "1 \\(found.name)"}`);
    const outcomeAfter = async (value: string) => {
      await root.ok("plan --out release.plan");
      root.byHand("base", { value });
      await root.drift();
      return (await root.run("apply release.plan")).code;
    };
    root.edit("main.cue", '"1 ', '"2 ');
    expect(await outcomeAfter("first")).toBe(0);
    root.edit("main.cue", "found.name", "found.value");
    expect(await outcomeAfter("second")).toBe(3);
    expect(root.real("web").value).toBe("2 base");
  });

  test("leaves a plan at its prompt valid, with a move and a replacement in it", async () => {
    const root = await applied(ESTATE);
    root.edit(
      "main.cue",
      'web: #Object & {name: "web", value: "1"',
      'site: #Object & {$from: "web", name: "web", value: "2"',
    );
    const waiting = root.start("apply --replace old");
    await waiting.waitFor("Enter a value:");
    for (const name of ["base", "web", "old"]) root.byHand(name, { revision: 5 });
    expect((await root.drift()).code).toBe(0);
    waiting.type("yes\n");
    expect(await waiting.done).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1 added, 1 changed, 1 destroyed"),
    });
    expect(root.real("web")).toMatchObject({ value: "2", revision: 6 });
    await root.ok("state verify");
  });
});

// Plans know whose work a change undoes, and a run with no prompt does not bring back what was rolled back.
import { expect, test } from "vitest";
import { createPlugin } from "../../src/provider/plugins.ts";
import { scratch, type Scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest } from "../support/providers.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";
import { approve, Driver } from "./driver.ts";

const file = (name: string, content: string) =>
  `${name}: $local.#Resource.local_file & {filename: "${name}.txt", content: ${JSON.stringify(content).replaceAll("\\\\", "\\")}}\n`;
const object = (name: string, rest = "") =>
  `${name}: $test.#Resource.test_object & {name: "${name}", ${rest}}\n`;

/** Runs in this process what the tests do not check the output of. */
class Team extends Driver {
  rollBack(to = "head~1") {
    return this.run((root) => root.rollback({ to, approve }), { actor: "oncall" });
  }

  /** For each change its origin, with whose work it undoes, and `!` if it needs `--redo`. */
  async origins(options = {}, actor?: string) {
    const { plan } = await this.run((root) => root.plan(options), { actor });
    return Object.fromEntries(
      plan.changes.flatMap(({ address, origin }) => {
        if (origin?.kind !== "undo") return origin ? [[address, origin.kind]] : [];
        return [[address, `${origin.undone.kind} by ${origin.undone.who}${origin.needsRedo ? "!" : ""}`]];
      }),
    );
  }
}

/** A root of the test provider's objects, with each release applied in turn. */
async function released(...releases: string[]) {
  const root: Scratch = scratch({ "main.cue": withTestProvider(releases[0]) });
  const [team, cloud] = [new Team(root), cloudOf(root)];
  const declare = (body: string) => root.write({ "main.cue": withTestProvider(body) });
  await team.init();
  for (const release of releases) {
    declare(release);
    await team.apply({}, { actor: "dev" });
  }
  const values = () => Object.fromEntries(cloud.objects().map(({ name, value }) => [name, value]));
  return { root, team, cloud, declare, values };
}

const web = (value: string) => object("web", `value: "${value}"`);

providerTest(
  "the pipeline's next apply leaves a rolled-back release out, does the rest and fails",
  async () => {
    const root = await estate(file("web", "good") + file("old", "kept") + file("proxy", "for \\(web.id)"));
    const team = new Team(root);
    await team.apply();
    const proxy = root.read("proxy.txt");
    const bad = file("web", "bad") + file("new", "added") + file("proxy", "for \\(web.id)");
    root.declare(bad);
    await team.apply();
    const { txn } = await team.rollBack();
    root.declare(bad + file("other", "unrelated"));

    const { changes, hints } = await root.json("plan");
    const undoes = { txn, kind: "rollback", who: "oncall", when: expect.stringMatching(/^20\d\d-.*Z$/) };
    expect(changes).toMatchObject([
      { addr: "web", action: "replace", origin: "undo", undoes, needs_redo: true },
      { addr: "new", action: "create", origin: "undo", undoes, needs_redo: true },
      { addr: "proxy", action: "replace", origin: "undo", undoes },
      { addr: "other", action: "create", origin: "edit" },
      { addr: "old", action: "delete", origin: "undo", undoes, needs_redo: true },
    ]);
    expect(hints[0]).toContain("given --redo web --redo new --redo old");
    const markdown = await root.ok("plan --format markdown");
    expect(markdown).toMatch(/`web` .* \| \*\*undoes the rollback by `oncall` at 20\d\d-\S+Z, transaction /);
    expect(markdown).toMatch(/# web .*\n *# \(undoes the rollback by oncall at /);

    const held = await root.run("apply --auto-approve");
    expect(held.code).toBe(1);
    expect(held.stdout).toMatch(
      /web is held back, since it would undo the rollback by oncall[^]*proxy is held back too/,
    );
    expect(held.stderr).toMatch(
      /applying web, new, old would undo the rollback by oncall[^]*1 added[^]*--redo web/,
    );
    expect(["web", "old", "proxy", "other"].map((name) => root.read(`${name}.txt`))).toEqual([
      "good",
      "kept",
      proxy,
      "unrelated",
    ]);
    expect(root.exists("new.txt")).toBe(false);

    await root.ok("plan --out again.plan");
    expect((await root.run("apply again.plan")).code).toBe(1);
    expect(root.read("web.txt")).toBe("good");

    await root.ok("plan --redo web --out again.plan");
    const partly = await root.run("apply again.plan --redo new");
    expect(partly.stderr).toContain("applying old would undo");
    expect([root.read("web.txt"), root.exists("new.txt"), root.exists("old.txt")]).toEqual([
      "bad",
      true,
      true,
    ]);
    expect(root.read("proxy.txt")).not.toBe(proxy);

    const forgotten = await root.run("apply --auto-approve --redo web");
    expect([forgotten.code, forgotten.stderr]).toEqual([
      1,
      expect.stringContaining("--redo web matches no change"),
    ]);
    expect(await root.ok("apply", { input: "yes\n" })).toContain("# (undoes the rollback by oncall");
    expect(root.exists("old.txt")).toBe(false);
  },
);

providerTest(
  "a resource stays held though its input is made anew, until the files change what it gets",
  async () => {
    const release = (keeper: string, text: string) =>
      `id: $random.#Resource.random_id & {byte_length: 8, keepers: k: "${keeper}"}\n${file("web", `${text} \\(id.hex)`)}`;
    const root = await estate(release("1", "good"));
    const team = new Team(root);
    await team.apply();
    root.declare(release("2", "bad"));
    await team.apply();
    await team.rollBack();
    expect(await team.origins()).toEqual({ id: "rollback by oncall!", web: "rollback by oncall!" });

    root.declare(release("3", "bad"));
    expect(await team.origins()).toEqual({ id: "edit", web: "edit" });
    root.declare(release("2", "fixed"));
    expect(await team.origins()).toEqual({ id: "rollback by oncall!", web: "edit" });

    root.declare(release("2", "bad"));
    await expect(team.apply({ redo: ["id"] })).rejects.toThrow("applying web would undo");
    await expect(team.apply()).rejects.toThrow("applying web would undo");
    expect(root.read("web.txt")).toMatch(/^good /);
    root.declare(release("2", "fixed"));
    await team.apply();
    expect(root.read("web.txt")).toMatch(/^fixed /);
  },
);

test("a hold covers every release that was passed over, and outlasts drift, a move and sealing", async () => {
  const { root, team, declare, values } = await released(web("0"), web("1"), web("2"), web("3"));
  await team.rollBack("head~2");
  expect(await team.origins()).toEqual({ web: "rollback by oncall!" });
  declare(web("2"));
  expect(await team.origins()).toEqual({ web: "rollback by oncall!" });
  declare(web("0"));
  expect(await team.origins()).toEqual({ web: "rollback by oncall" });

  const [path] = (await root.shell("ls cloud/objects/*")).stdout.split("\n");
  root.edit(path, '"1"', '"by hand"');
  await team.apply({ goal: "refresh" });
  await team.run((opened) => opened.move("web", "site"));
  root.env.PRAVO_STATE_KEY = "a long enough passphrase";
  await root.ok("state seal");
  declare(`front: $test.#Resource.test_object & {$from: "site", name: "web", value: "3"}`);
  await expect(team.apply()).rejects.toThrow("applying front would undo");
  expect(values()).toEqual({ web: "by hand" });
  await team.apply({ redo: ["front"] });
  expect(values()).toEqual({ web: "3" });
});

test("what a rollback destroyed is held under a new name too, and by a plan that was saved before it existed", async () => {
  const { team, declare, values } = await released(web("1"));
  declare(web("1") + object("db"));
  await team.run((root) => root.plan({ out: "early.plan" }));
  await team.apply();
  await team.rollBack();
  await expect(team.run((root) => root.applySaved("early.plan", { approve }))).rejects.toThrow(
    "applying db would undo",
  );
  declare(`${web("1")}data: $test.#Resource.test_object & {$from: "db", name: "db"}`);
  expect(await team.origins()).toEqual({ data: "rollback by oncall!" });
  expect(Object.keys(values())).toEqual(["web"]);
});

test("a release that failed and was rolled back is held, and its fix is not", async () => {
  const { team, cloud, declare, values } = await released(web("1"));
  declare(web("2"));
  cloud.misbehave("web", "apply-fails-half-way");
  await expect(team.apply()).rejects.toThrow("web");
  cloud.misbehave("web", undefined);
  await team.rollBack("head");
  await expect(team.apply()).rejects.toThrow("applying web would undo");
  expect(values()).toEqual({ web: "1" });
  declare(web("3"));
  await team.apply();
  expect(values()).toEqual({ web: "3" });
});

test("a hold ends when files that agree with the rollback are applied, and not by a plan from before it", async () => {
  const { team, declare, values } = await released(web("1"), web("2"));
  await team.run((root) => root.plan({ out: "early.plan" }));
  await team.rollBack();
  await team.run((root) => root.applySaved("early.plan", { approve }));
  expect(await team.origins()).toEqual({ web: "rollback by oncall!" });
  declare(web("1"));
  await team.apply();
  declare(web("2"));
  await team.apply();
  expect(values()).toEqual({ web: "2" });
});

test("neither a hold nor a doubt elsewhere stops a rollback, and a rollback of the records holds nothing", async () => {
  const { team, cloud, declare, values } = await released(web("1"), web("2"));
  await team.rollBack();
  await team.rollBack();
  expect(values()).toEqual({ web: "2" });

  declare(web("2") + object("db"));
  cloud.misbehave("db", "apply-crashes");
  await expect(team.apply({}, { createPlugin })).rejects.toThrow("db");
  declare(web("3") + object("db"));
  await expect(team.apply()).rejects.toThrow("the create of db is in doubt");
  await team.rollBack("head");
  expect(values().web).toBe("2");
  await expect(team.apply()).rejects.toThrow(/db is in doubt, and applying web would undo/);

  declare(web("4"));
  await team.apply({ assumeAbsent: ["db"] });
  await team.run((root) => root.restore({ to: "head~1", approve }));
  declare(web("2"));
  expect(Object.values(await team.origins())).toEqual([expect.not.stringContaining("!")]);
});

test("a change says that it repairs drift, or undoes a colleague's apply", async () => {
  const reader = object("proxy", "value: web.id");
  const { root, team, declare } = await released(web("1") + reader, web("2") + reader + object("db"));
  declare(web("1") + reader + object("mine"));
  expect(await team.origins({}, "other")).toEqual({ web: "apply by dev", db: "apply by dev", mine: "edit" });
  expect(await team.origins({}, "dev")).toMatchObject({ db: "edit" });
  declare(web("1") + reader);
  expect(await team.origins({}, "dev")).toMatchObject({ db: "apply by dev" });
  root.write({ "policies/rules.cue": 'changes: [...{origin?: !="undo"}]\n' });
  const refused = await root.run("plan --policy policies/rules.cue");
  expect(refused.code).not.toBe(0);
  expect(refused.stderr).toContain("origin");

  declare(web("2") + reader + object("db"));
  expect(await team.origins({ replace: ["web"] })).toEqual({ web: "other", proxy: "other" });
  await root.shell(`rm $(grep -l '"web"' cloud/objects/*)`);
  expect(await team.origins({ refresh: "all" })).toEqual({ web: "drift", proxy: "drift" });
  expect(await root.ok("plan")).toContain("# (repairs drift)");
});

test("git tells a branch that never had a resource from one that removes it", async () => {
  const { root, team, declare } = await released(web("1"));
  const git = async (script: string) =>
    expect(
      (await root.shell(`git() { command git -c user.name=t -c user.email=t@example.com "$@"; }; ${script}`))
        .code,
    ).toBe(0);
  await git("git init -q -b main && git add main.cue && git commit -qm web && git branch stale");
  declare(web("1") + object("db"));
  await git("git commit -qam db");
  await team.apply({}, { actor: "dev" });
  declare(web("2"));
  await git("git commit -qam removal");
  expect(await team.origins({}, "other")).toEqual({ web: "edit", db: "edit" });
  await git("git checkout -q stale");
  declare(web("3"));
  expect(await team.origins({}, "dev")).toEqual({ web: "edit", db: "apply by dev" });
});

test("status names the parts that the files are ahead of", async () => {
  const both = (value: string) => web(value) + object("db", `value: "${value}"`);
  const { root, team, declare } = await released(both("1"), both("2"));
  await team.run((opened) => opened.rollback({ to: "head~1", targets: ["web"], approve }), {
    actor: "oncall",
  });
  expect(await root.ok("status")).toMatch(
    /Sources: +ahead of[^]*\n {2}web: last changed in the rollback by oncall at /,
  );
  await team.apply({ redo: ["web"] });
  expect(await root.json("status")).toMatchObject({ sources_changed: false });

  declare(both("3"));
  await team.apply({ targets: ["db"] }, { actor: "dev" });
  expect((await root.json("status")).behind).toBeUndefined();
  declare(both("2"));
  expect(await root.json("status")).toMatchObject({
    sources_changed: true,
    behind: [{ addrs: ["db"], kind: "apply", who: "dev" }],
  });
});

test("a purge erases the config hash of a call with the values that it stood for", async () => {
  const secret = (value: string, sensitive: boolean) =>
    `token: pravo.#Env & {name: "${value}", sensitive: ${sensitive}}\n${object("web", "value: token.value")}`;
  const { root, team, declare } = await released(object("db"));
  await expect(root.ok("state purge db --before head")).rejects.toThrow(
    "holds no values of db that were out of date",
  );
  Object.assign(root.env, { OLD: "leaked-token-1", NEW: "fresh-token-2" });
  declare(secret("OLD", false));
  await team.apply();
  const hash = JSON.parse(root.read("pravo.state/resources/web.json")).config_hash;
  expect(await root.ok("state events")).toContain(hash);
  declare(secret("OLD", true));
  await team.apply();
  declare(secret("NEW", true));
  await team.apply();
  await root.ok("state purge --before head");
  const calls = (await root.ok("state events")).split("\n").filter((line) => line.includes("CallStarted"));
  expect(calls.join("\n")).toContain('"addr":"web"');
  expect(calls.join("\n")).not.toContain(hash);
});

test("a revert holds what it took back, also from a saved plan, and status names it", async () => {
  const { root, team, values } = await released(
    web("1"),
    web("2"),
    web("2") + object("db", 'value: "later"'),
  );
  await team.run((opened) => opened.planBack({ txn: "head~1", out: "back.plan" }));
  await team.run((opened) => opened.applySaved("back.plan", { approve }), { actor: "oncall" });
  expect(await team.origins()).toEqual({ web: "revert by oncall!" });
  await expect(team.apply()).rejects.toThrow("applying web would undo the revert by oncall");
  expect(values()).toEqual({ web: "1", db: "later" });
  expect((await root.json("status")).behind).toMatchObject([{ addrs: ["web"], kind: "revert" }]);
});

test("what a rollback forgot is not imported again, nor is what it adopted again destroyed", async () => {
  const { team, cloud, declare } = await released(object("db") + object("table"));
  const { id } = cloud.objects().find(({ name }) => name === "db")!;
  await team.run((root) => root.forget("db"));
  declare(object("table"));
  await team.apply();
  const { txn } = await team.apply();
  await team.run((root) => root.forget("table"));
  declare(object("db", `$import: "${String(id)}"`));
  await team.apply();
  await team.rollBack(txn);
  expect(await team.origins()).toEqual({ db: "rollback by oncall!", table: "rollback by oncall!" });
  await expect(team.apply()).rejects.toThrow("applying db, table would undo");
  expect(cloud.objects().map(({ name }) => name)).toEqual(["db", "table"]);
});

test("status finds nothing behind the files that a rollback wrote", async () => {
  const { root, team } = await released(web("1"), web("2"));
  await team.run((opened) => opened.rollback({ to: "head~1", write: true, approve }));
  const status = await root.json("status");
  expect([status.sources_changed, status.behind]).toEqual([false, undefined]);
});

test("each release made during a hold is a point to go back to", async () => {
  const api = (value: string) => object("api", `value: "${value}"`);
  const { root, team, declare, values } = await released(web("good") + api("1"), web("bad") + api("1"));
  await team.rollBack();
  for (const release of ["2", "3"]) {
    declare(web("bad") + api(release));
    await expect(team.apply()).rejects.toThrow("held back");
  }
  const { state, last_apply: last } = await root.json("status");
  expect([state, last.summary]).toEqual(["applied", "0 added, 1 changed, 0 destroyed, 1 held back"]);
  expect((await root.run("state diff head~1 --spec")).stderr).toContain(`which leaves out ${last.id}.`);

  await root.ok("rollback --to head~1 --out back.plan");
  const [, before] = await root.json("state log --kind apply");
  expect(await root.ok("show back.plan")).toContain(`\nRolling back to ${before.id}, applied `);
  await root.ok("apply back.plan");
  expect(values()).toEqual({ web: "good", api: "2" });
});

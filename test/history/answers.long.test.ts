// What `state diff`, `state log`, `state blame` and Tab say of one estate that is kept in git.
import { hostname, userInfo } from "node:os";
import jsonPatch from "fast-json-patch";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PRAVO, Scratch } from "../support/cli.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const root = new Scratch(
  {
    "main.cue": withTestProvider(`#Object: $test.#Resource.test_object
web: #Object & {name: "web", tags: {team: "red", tier: "1"}, rule: [{text: "m"}], step: [{text: "build"}]}
db: #Object & {name: "db", payload: _login}
dns: "eu west": #Object & {name: "eu"}
`),
    "login.cue": `package main
import "encoding/json"
import "pravo.dev/pravo"
login: pravo.#Env & {name: "LOGIN", sensitive: true}
_login: json.Unmarshal(login.value)`,
  },
  { LOGIN: '{"hidden-key": "CANARY"}' },
);
const git = async (words: string) => {
  const { code, stdout, output } = await root.shell(
    `git -c user.name=t -c user.email=t@example.com ${words}`,
  );
  expect(code, output).toBe(0);
  return stdout.trim();
};
let commit: string;
let ids: string[];

beforeAll(async () => {
  await root.ok("init");
  await git("init -q");
  await git("add -A");
  await git("commit -qm first");
  commit = (await git("rev-parse HEAD")).slice(0, 12);
  root.write({ "release.plan": "" });
  await root.ok("apply --auto-approve");
  await root.ok("state tag first");
  root.edit("main.cue", 'web: #Object & {name: "web"', 'site: #Object & {$from: "web", name: "web"');
  root.edit("main.cue", '"red"', '"blue"');
  root.edit("main.cue", '[{text: "m"}]', '[{text: "a"}, {text: "m"}]');
  await root.ok("apply --auto-approve --actor ada");
  await root.ok("state tag second");
  ids = (await root.json("state log --kind apply")).map(({ id }) => id).reverse();
});
afterAll(() => root.dispose());

test("the log names the user and the commit, and marks a dirty tree", async () => {
  const by = `by ${userInfo().username}@${hostname()}, commit ${commit}`;
  const log = await root.ok("state log --kind apply");
  expect(log.match(/by .*/g)).toEqual([`${by}-dirty`, by]);
  expect((await root.json("state log --kind apply")).map(({ git_dirty }) => git_dirty)).toEqual([
    true,
    undefined,
  ]);
});

test("the log ends at --until, which may be a time of day in any zone", async () => {
  const listed = async (flags: string, TZ = "UTC") =>
    (await root.json(`state log --kind apply ${flags}`, { env: { TZ } })).map(({ id }) => id).reverse();
  const clock = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 19);
  expect(await listed(`--until ${ids[0]}`)).toEqual([ids[0]]);
  expect(await listed(`--since ${clock(-1).slice(0, 5)} --until ${clock(0)}`)).toEqual(ids);
  expect(await listed(`--until ${clock(14)}`, "Pacific/Kiritimati")).toEqual(ids);
  expect(await listed(`--until ${clock(-1)}Z`, "Pacific/Kiritimati")).toEqual([]);
  // A time that is still to come today is yesterday's.
  expect(await listed(`--since ${clock(1)}`)).toEqual(ids);
  expect((await root.run("state log --until 25:61")).stderr).toContain("there is no such time");
});

test("blame goes down to keys, elements and members, but not into a secret", async () => {
  const { id } = (await root.json("state show site")).node.attributes;
  cloudOf(root).edit(id, { step: [{ text: "skip", serial: 1 }] });
  await root.run("drift");
  const blamed = await root.json("state blame site");
  const of = (name: string) => blamed.find(({ attribute }) => attribute === name);
  expect(of("tags.team")).toMatchObject({ txn: ids[1], actor: "ada", git_dirty: true });
  expect(of("tags.tier").txn).toBe(ids[0]);
  expect(of("tags").txn).toBe(ids[1]);
  expect(of("step[0].text").by).toBe("refresh");
  expect(of("step[0].serial").txn).toBe(ids[0]);
  expect(await root.ok("state blame site rule")).toMatch(
    new RegExp(`^rule\\[.] +${ids[0]} .* ${commit} .*text: "m"}$`, "m"),
  );
  expect((await root.run("state blame site tags.teem")).stderr).toContain("tags.team");
  expect((await root.run("state blame site team")).stderr).toContain("Did you mean tags.team?");

  for (const words of ["db", "db --json", "db payload.other"])
    expect(await root.ok(`state blame ${words}`)).not.toMatch(/CANARY|hidden-key/);
  expect(await root.ok("state blame db --show-sensitive")).toContain('payload."hidden-key"');
});

test("a diff shows a move as a move, in both directions and from either end", async () => {
  const forwards = await root.ok("state diff first second");
  expect(forwards).toContain("# web (test_object) was moved to site\n  # site (test_object) was changed");
  expect(forwards).toContain("Records: 0 added, 1 changed, 0 removed, 1 moved.");
  expect(await root.ok("state diff first second --addr web")).toBe(forwards);
  expect(await root.ok("state diff second first")).toContain("# site (test_object) was moved to web");
});

test("Tab completes addresses and revisions", async () => {
  const TAB = `pravo() { "$NODE" "$PRAVO" "$@"; }
eval "$(pravo completion bash)"
COMP_POINT=\${#COMP_LINE}
_pravo
printf '%s|' "\${COMPREPLY[@]}"`;
  const offers = async (COMP_LINE: string) =>
    (await root.shell('cd / && bash -c "$TAB"', { env: { NODE: process.execPath, PRAVO, TAB, COMP_LINE } }))
      .output;
  const pravo = `pravo -C ${root.dir}`;
  root.write({ "new.cue": 'package main\nsingle: #Object & {name: "new"}' });
  expect(await offers(`${pravo} state blame si`)).toBe("site|");
  expect(await offers(`${pravo} plan --target=si`)).toBe("single|site|");
  expect(await offers(`${pravo} state show dns.\\"eu\\ `)).toBe('dns.\\"eu\\ west\\"|');
  expect(await offers(`${pravo} state diff first sec`)).toBe("second|");
  expect(await offers(`${pravo} rollback --to ${ids[1].slice(-6, -1)}`)).toBe(`${ids[1].slice(-6)}|`);
  expect(await offers("pravo -C /nowhere state show ")).toBe("|");
  root.write({ "new.cue": null });
});

test("the JSON diff of records that change places turns one point into the other", async () => {
  const resources = async () => {
    const attributes = async (address: string) => (await root.json(`state show ${address}`)).node.attributes;
    return { site: await attributes("site"), db: await attributes("db") };
  };
  const before = { resources: await resources() };
  await root.ok("state tag unmoved");
  for (const move of ["site aside", "db site", "aside db"]) await root.ok(`state mv ${move}`);
  const patch = await root.json("state diff unmoved");
  expect(patch.map(({ op }) => op)).toEqual(["move", "move", "move"]);
  expect(jsonPatch.applyPatch(before, patch, true).newDocument).toEqual({
    resources: await resources(),
  });
});

test("a move that state rollback undoes is a move too", async () => {
  await root.ok("state mv db base");
  expect(await root.ok("state rollback --to head~1 --auto-approve")).toContain(
    "base (test_object) will be moved to db",
  );
  expect(await root.ok("state diff head~1")).toContain("0 added, 0 changed, 0 removed, 1 moved.");
});

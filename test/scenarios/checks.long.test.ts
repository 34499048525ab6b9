// Conditions that a specification states, and what must not be passed over in silence.
import { describe, expect, test } from "vitest";
import { estate } from "../support/estate.ts";

const SOURCE = 'a: pravo.#Value & {input: "one"}\n';

describe("a condition with error()", () => {
  test("stands beside the nodes that it reads, at the top level and in a definition", async () => {
    const root = await estate(
      `${SOURCE}if a.output != "one" {error("a is wrong")}
#App: {
	motd: $local.#Data.local_file & {filename: "motd"}
	if motd.content == "" {error("the message is empty")}
	v: pravo.#Value & {input: motd.content}
}
app: #App
plain: pravo.#Output & {value: 2}`,
      { motd: "hello" },
    );
    expect((await root.json("plan")).outputs).toEqual({ plain: 2 });
    await root.apply();
    expect(await root.addresses()).toEqual(["a", "app.motd", "app.v"]);
    root.write({ motd: "" });
    expect(await root.run("plan")).toMatchObject({
      code: 6,
      stderr: expect.stringContaining("app: the message is empty"),
    });
  });

  test("on a secret makes nothing beside it secret", async () => {
    const root = await estate(
      `pw: pravo.#Env & {name: "PW", sensitive: true}
token: pravo.#SecretEnv & {name: "PW"}
if len(pw.value) < 8 {error("too short")}
if len(token.value) < 8 {error("too short")}
v: pravo.#Value & {input: "plain"}
o: pravo.#Output & {value: v.output}`,
      {},
      { PW: "plum-Tree-4471x" },
    );
    expect(await root.apply()).toContain('o: "plain"');
    const { code, stderr } = await root.run("plan", { env: { PW: "zq81" } });
    expect([code, stderr.includes("zq81")]).toEqual([6, false]);
  });

  test("in a resource's body holds that resource back, and gives its own message", async () => {
    const root = await estate(`${SOURCE}b: pravo.#Value & {if a.output == "one" {error("not on one")}}`);
    expect(await root.run("apply --auto-approve")).toMatchObject({
      code: 6,
      stderr: expect.stringContaining("b: not on one"),
    });
    expect(await root.addresses()).toEqual(["a"]);
  });

  test.each(['check: {if a.output == "one" {error("bad")}}', '_check: a.output & !="one"'])(
    "fails the apply whose result breaks it: %s",
    async (check) => {
      const root = await estate(SOURCE + check);
      await root.ok("plan --out saved");
      expect(await root.run("apply saved")).toMatchObject({
        code: 6,
        stderr: expect.stringContaining("check"),
      });
      expect(await root.addresses()).toEqual(["a"]);
    },
  );
});

test("no default, loop or test stands in for the result of a node that is not declared", async () => {
  const root = await estate(SOURCE + "// $time");
  const hidden = '_base: pravo.#RemoteOutputs & {state: path: "base"}\n_v: pravo.#Value & {input: 1}\n';
  const refused = {
    '_zone: *_base.outputs.zone | "eu"\nv: pravo.#Value & {input: _zone}': "v reads _base",
    "each: {for name, _ in _base.outputs {(name): pravo.#Value}}": "each reads _base",
    "o: pravo.#Output & {value: _v.id != _|_}": "o reads _v",
    'v: pravo.#Value & {input: ($time.#Function.rfc3339_parse & {args: ["x"]}).result.year}':
      "v.input reads a node within an expression",
  };
  for (const [reader, message] of Object.entries(refused)) {
    root.declare(hidden + reader);
    expect(await root.run("plan")).toMatchObject({ code: 6, stderr: expect.stringContaining(message) });
  }
  root.declare(`${hidden}v: pravo.#Value & {input: _v.input}\ncopy: _v`);
  expect(await root.actions()).toEqual({ v: "create", copy: "create" });
});

test("a group takes no meta field that only a node would heed", async () => {
  const root = await estate(
    `${SOURCE}db: {$depends_on: [a], $lifecycle: prevent_destroy: true, v: pravo.#Value}`,
  );
  expect(await root.run("plan")).toMatchObject({
    code: 6,
    stderr: expect.stringMatching(/db has \$depends_on[^]*db has \$lifecycle/),
  });
  root.declare(
    `_kept: $lifecycle: prevent_destroy: true\nkept: _kept\ndb: [string]: kept\ndb: v: pravo.#Value`,
  );
  await root.apply();
  expect((await root.run("destroy --auto-approve")).stderr).toContain("db.v is protected");
});

test("a definition gets no provider without settings by oversight", async () => {
  const root = await estate("// $tls");
  const declare = (rest: string) =>
    root.write({
      "main.cue": `package estate
import "pravo.dev/providers/hashicorp/tls"
#Key: {via: tls.#Provider, key: via.#Resource.tls_private_key & {algorithm: "ED25519"}}
${rest}`,
    });
  const configured = "$tls: proxy: [{from_env: true}]\n";
  declare(`${configured}keys: [#Key]`);
  expect(await root.run("plan")).toMatchObject({
    code: 6,
    stderr: expect.stringContaining(
      "keys[0].via was not supplied, and would run without the settings of $tls",
    ),
  });
  declare(`${configured}a: #Key & {via: $tls}\nb: #Key & {via: tls.#Provider}\n$bare: tls.#Provider`);
  expect(await root.actions()).toEqual({ "a.key": "create", "b.key": "create" });
  declare("a: #Key");
  expect(await root.actions()).toEqual({ "a.key": "create" });
});

test("a $from that begins with a dot renames a member in every use of a definition", async () => {
  const root = await estate("#App: db: pravo.#Value\napps: [#App, #App]\nold: #App");
  await root.apply();
  const { id } = await root.json("eval -e old.db");
  root.declare(`#App: {pravo.#Movable, store: pravo.#Value & {$from: ".db"}}
apps: [#App, #App]
new: #App & {$from: "old"}`);
  expect(await root.apply()).toContain("0 added, 0 changed, 0 destroyed");
  expect(await root.addresses()).toEqual(["apps[0].store", "apps[1].store", "new.store"]);
  expect((await root.json("eval -e new.store")).id).toBe(id);
});

test("a replacement that a targeted apply triggers outside its targets is still owed afterwards", async () => {
  const root = await estate(`g: image: pravo.#Value & {input: 1}
whole: pravo.#Value & {$lifecycle: replace_triggered_by: [g.image]}
part: pravo.#Value & {$lifecycle: replace_triggered_by: [g.image.output]}
group: pravo.#Value & {$lifecycle: replace_triggered_by: [g]}
same: pravo.#Value & {$lifecycle: replace_triggered_by: [g.image.id]}
after: pravo.#Value & {$depends_on: [g.image]}`);
  await root.apply();
  root.change("input: 1", "input: 2");
  expect(await root.ok("plan --target g.image --out saved")).toContain("triggers the replacement of whole");
  expect(await root.ok("apply saved")).toContain("0 added, 1 changed, 0 destroyed");
  expect(await root.actions()).toEqual({ whole: "replace", part: "replace", group: "replace" });
});

test("a policy that gives a key a value is not satisfied by the lack of that key", async () => {
  const root = await estate('a: pravo.#Value & {input: tags: team: "ops"}');
  const verdicts = {
    'input: tags: owner: "me"': 5,
    'input: labels: owner: "me"': 5,
    'input: tags: team: "ops"': 0,
    'input: tags: owner?: "me"': 0,
    'input: tags: owner: *"" | string': 0,
    'file_permission: "0600"': 0,
  };
  for (const [rule, code] of Object.entries(verdicts)) {
    root.write({ "rules/tags.cue": `changes: [...{after: ${rule}}]` });
    expect([rule, (await root.run("plan --policy rules/tags.cue")).code]).toEqual([rule, code]);
  }
});

test("a digest of the root's directory leaves out the state", async () => {
  const root = await estate('all: pravo.#Digest & {files: [".", "**"]}\nv: pravo.#Value & {input: all.hex}');
  await root.apply();
  expect(await root.actions()).toEqual({});
  root.write({ "site/meta.json": "{}" });
  expect(await root.actions()).toEqual({ v: "update" });
});

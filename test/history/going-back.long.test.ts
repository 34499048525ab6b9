// Rollback by record and revert, through the command: each resource is as it was, or the plan says why not.
import { expect } from "vitest";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const file = (address: string, content: string, meta = "") =>
  `${address}: $local.#Resource.local_file & {filename: "${address}.txt", content: ${content}, ${meta}}\n`;
const object = (address: string, fields: string) => `${address}: $test.#Resource.test_object & {${fields}}\n`;
const back = (root, flags = "", to = "head~1") => root.run(`rollback --to ${to} --auto-approve ${flags}`);
const succeeds = async (result) => {
  const { code, output } = await result;
  expect(code, output).toBe(0);
  return output;
};

/** A root of the test provider, to which each body has been applied in turn. */
async function applied(...bodies: string[]) {
  const root = scratch({ "main.cue": withTestProvider(bodies[0]) });
  const apply = (body: string, flags = "") => {
    root.write({ "main.cue": withTestProvider(body) });
    return root.run(`apply --auto-approve ${flags}`);
  };
  await root.ok("init");
  for (const body of bodies) await succeeds(apply(body));
  const cloud = cloudOf(root);
  const values = () => Object.fromEntries(cloud.objects().map(({ name, value }) => [name, value]));
  return { root, cloud, apply, values };
}

test("what was imported since is forgotten, and keeps what it was built on", async () => {
  const a = object("a", 'name: "a"');
  const { root, cloud, apply, values } = await applied(a, a + object("hand", 'name: "hand"'));
  await root.ok("state rm hand");
  const { id } = cloud.objects()[1];
  await succeeds(
    apply(
      a + object("net", 'name: "net"') + object("db", `name: "hand", $import: "${id}", $depends_on: [net]`),
    ),
  );

  const refused = await back(root);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("net: it is not destroyed: db stays"),
  });
  expect(await succeeds(back(root, "--allow-differences"))).toContain("db (test_object) will be forgotten");
  expect(Object.keys(values())).toEqual(["a", "hand", "net"]);
  expect(await root.ok("state list")).toBe("a\nnet\n");
});

test("what was forgotten since is adopted again, and not created a second time", async () => {
  const { root, cloud, apply } = await applied(object("table", 'name: "table", value: "1"'));
  const [{ id }] = cloud.objects();
  await root.ok("state rm table");
  await succeeds(apply(object("other", 'name: "other"')));
  cloud.edit(String(id), { value: "edited by hand" });

  expect(await succeeds(back(root, "", "head~2"))).toContain("0 added, 1 changed, 1 destroyed");
  expect(cloud.objects()).toMatchObject([{ id, value: "1" }]);
});

test("a saved plan that crossed a colleague's apply does not cost the colleague's resource", async () => {
  const base = file("x", '"x"');
  const root = await estate(base);
  await root.apply();
  root.declare(base + file("y", '"y"'));
  await root.ok("plan --out p");
  root.declare(file("x", '"x"') + file("data", '"precious"'));
  await root.apply();
  root.declare(base + file("y", '"y"'));
  await root.ok("apply p");
  root.declare(base + file("y", '"y"') + file("data", '"edited"') + file("z", '"z"'));
  await root.apply();

  expect((await back(root, "--write")).stderr).toContain("no one set of files says the result");
  await succeeds(back(root));
  expect([root.read("data.txt"), root.read("y.txt"), root.exists("z.txt")]).toEqual(["precious", "y", false]);
});

test("a targeted hotfix stays, also through a rollback of the rollback", async () => {
  const declare = (web: string, db: string) =>
    root.declare(
      file("web", `"${web}"`) + file("db", `"${db}"`) + "url: pravo.#Output & {value: web.content}",
    );
  const root = await estate(file("web", '"1"'));
  const contents = () => [root.read("web.txt"), root.read("db.txt")];
  declare("1", "1");
  await root.apply();
  declare("hotfix", "unapplied");
  await root.apply("--target web");
  declare("2", "2");
  await root.apply();

  await succeeds(back(root));
  expect([...contents(), await root.json("output")]).toEqual(["hotfix", "1", { url: "hotfix" }]);
  await succeeds(back(root));
  expect(contents()).toEqual(["2", "2"]);
  await succeeds(back(root));
  expect(contents()).toEqual(["hotfix", "1"]);
});

test("a value that came from a data source goes back, unless it is sensitive", async () => {
  const root = await estate(
    `version: $local.#Data.local_file & {filename: "version"}\n${file("app", "version.content")}` +
      `key: $local.#Data.local_sensitive_file & {filename: "key"}\n${file("login", "key.content")}`,
    { version: "good", key: "first-key" },
  );
  await root.apply();
  root.write({ version: "bad" });
  await root.apply();
  await succeeds(back(root));
  expect(root.read("app.txt")).toBe("good");

  root.write({ key: "second-key" });
  await root.apply("--redo app");
  const refused = await back(root);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("login.content: it reads key.content"),
  });
  expect(refused.output + (await succeeds(back(root, "--allow-differences")))).not.toContain("-key");
  expect([root.read("app.txt"), root.read("login.txt")]).toEqual(["good", "second-key"]);
});

test("a sensitive variable with another value is refused, named, or given again", async () => {
  const root = await estate(
    `token: pravo.#Env & {name: "TOKEN", sensitive: true}\n${file("app", "token.value")}`,
  );
  await root.apply("", { env: { TOKEN: "good-token" } });
  root.env.TOKEN = "bad-token";
  await root.apply();
  expect(await back(root)).toMatchObject({ code: 1, stderr: expect.stringContaining("variable TOKEN") });
  expect(await succeeds(back(root, "--allow-differences"))).toMatch(/app\.content.*recorded by name only/);
  root.env.TOKEN = "good-token";
  await succeeds(back(root));
  expect(root.read("app.txt")).toBe("good-token");
});

test("a target follows renames both ways, keeps today's address, and must match something", async () => {
  const root = await estate("old: pravo.#Value & {input: 1}\nother: pravo.#Value & {input: 1}");
  await root.apply();
  await root.ok("state tag good");
  root.declare('new: pravo.#Value & {input: 2, $from: "old"}\nother: pravo.#Value & {input: 2}');
  for (const target of ["new", "old"]) {
    await root.apply(target === "old" ? "--redo new" : "");
    await succeeds(back(root, `--target ${target}`, "good"));
    expect([root.record("new").attributes.input, root.record("other").attributes.input]).toEqual([1, 2]);
  }
  expect(await back(root, "--target nwe", "good")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("matches nothing"),
  });
  const written = root.read("main.cue");
  expect((await back(root, "--target new --write", "good")).stderr).toContain("other has changed since");
  expect(root.read("main.cue")).toBe(written);
});

test("a target takes back what it needs of its inputs, and no more", async () => {
  const release = (n: number) =>
    object("db", `name: "db", value: "${n}"`) +
    object("config", `name: "config", value: "${n}"`) +
    object("app", `name: "app", value: "${n} \\(db.name) \\(config.value)"`) +
    "shown: pravo.#Output & {value: [app.value, db.value]}";
  const { root, values } = await applied(release(1), release(2));
  await succeeds(back(root, "--target app"));
  expect(values()).toEqual({ app: "1 db 1", config: "1", db: "2" });
  expect(await root.json("output")).toEqual({ shown: ["1 db 1", "2"] });
});

test("an object that existed then is left and named, unless --replace names it", async () => {
  const disk = (size: number) =>
    object("disk", `name: "disk", size: ${size}`) + object("web", `name: "web", value: "${size}"`);
  const { root, cloud, values } = await applied(disk(10), disk(20));
  const [{ id }] = cloud.objects();
  cloud.edit(String(id), { name: "disk-renamed" });

  const asked = await root.run("rollback --to head~1", { input: "yes\n" });
  expect(asked.stdout).toMatch(/disk\.name.*left as it is.*--replace disk/);
  expect([asked.code, cloud.objects()[0].id, values().web]).toEqual([0, id, "10"]);
  await succeeds(back(root, "--replace disk", "head~2"));
  expect(cloud.objects()).toMatchObject([{ name: "disk", size: 10 }, { name: "web" }]);
});

test("a value that the provider will not give again is named before its reader is changed", async () => {
  const release = (n: number) =>
    object("template", `name: "template", value: "${n}"`) +
    object("group", 'name: "group", value: "r\\(template.revision)"');
  const { root, values } = await applied(release(1), release(2));
  const refused = await back(root);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("group.value: it reads template.revision"),
  });
  expect(values()).toEqual({ template: "1", group: "r2" });
});

test("--to head returns from a failure, to the very object that was being replaced", async () => {
  const release = (n: number) =>
    object("db", `name: "db${n}", $lifecycle: create_before_destroy: true`) +
    object("app", `name: "app", value: db.id`);
  const { root, cloud, apply } = await applied(release(1));
  const before = cloud.objects().map(({ id, value }) => ({ id, value }));
  cloud.misbehave("app", "apply-fails");
  expect((await apply(release(2))).code).toBe(1);
  cloud.misbehave("app", undefined);
  await root.ok("plan");

  await succeeds(back(root, "", "head"));
  expect(cloud.objects()).toMatchObject(before);
  expect(await root.ok("status")).not.toContain("deposed");
  await root.ok("state verify");
});

test("providers get today's credentials, also where the old files spell out others", async () => {
  const release = (token: string, value: string) =>
    `$test: token: "${token}"\n${object("a", `name: "a", value: "${value}"`)}`;
  const { root, cloud, values } = await applied(release("first-token", "1"), release("second-token", "2"));
  cloud.requireToken("second-token");
  await succeeds(back(root));
  expect(values()).toEqual({ a: "1" });
});

test("revert undoes one transaction and keeps the later ones, or names those that built on it", async () => {
  const estateOf = (a: number, b: number, rest = "") =>
    object("a", `name: "a", value: "${a}"`) + object("b", `name: "b", value: "${b}"`) + rest;
  const extra = `${object("extra", 'name: "extra"')}note: pravo.#Output & {value: "new"}\n`;
  const { root, apply, values } = await applied(estateOf(1, 1), estateOf(2, 1, extra), estateOf(2, 2, extra));
  const [later, txn] = (await root.json("state log --kind apply")).map(({ id }) => id);

  await succeeds(apply(estateOf(3, 2, extra + object("reader", 'name: "reader", value: extra.id'))));
  const refused = await root.run(`revert ${txn} --auto-approve`);
  expect(refused.code).toBe(1);
  expect(refused.stderr).toMatch(/a was changed by \S+[^]*reader, which reads extra, was applied by/);
  expect(refused.stderr).not.toContain(later);

  await succeeds(root.run("revert head --auto-approve"));
  await succeeds(root.run(`revert ${txn} --auto-approve`));
  expect([values(), await root.json("output")]).toEqual([{ a: "1", b: "2" }, {}]);
  expect(await root.ok("state log --kind revert")).toContain(`pravo revert ${txn}`);
});

test.each(["rollback --to head~1", "revert head"])(
  "%s saves a plan to review, which applies once and goes stale",
  async (command) => {
    const root = await estate(file("a", '"1"'));
    await root.apply();
    root.declare(file("a", '"2"') + file("b", '"new"'));
    await root.apply();
    await root.ok(`${command} --out back.plan`);
    await root.ok(`${command} --out again.plan`);
    expect(root.read("a.txt")).toBe("2");
    expect(await root.ok("show back.plan")).toContain('"2" -> "1"');

    root.declare(file("a", '"edited meanwhile"'));
    await root.ok("apply back.plan");
    expect([root.read("a.txt"), root.exists("b.txt")]).toEqual(["1", false]);
    expect((await root.json("state log --limit 1"))[0].kind).toBe(command.split(" ")[0]);
    expect((await root.run("apply again.plan")).code).toBe(3);
  },
);

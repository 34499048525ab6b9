import { describe, expect, test } from "vitest";
import { filesHolding } from "../history/disk.ts";
import { approve, Driver } from "../history/driver.ts";
import { scratch } from "../support/cli.ts";
import { estate } from "../support/estate.ts";
import { cloudOf, withTestProvider } from "../support/test-provider.ts";

const [FIRST, SECOND] = ["plum-Tree-4471x", "pear-Bush-9020y"];
const SEALED = { PRAVO_STATE_KEY: "key" };

async function cloudRoot(body: string, env = {}) {
  const root = scratch({ "main.cue": withTestProvider(body) }, env);
  await root.ok("init");
  return root;
}

describe("the recorded command line", () => {
  test("hides a tag however it is spelt, in plans, failed runs and edits", async () => {
    const root = await estate(`
tok: *"" | string @tag(tok)
env: *"" | string @tag(env)
v: pravo.#Value & {input: len(tok + env)}`);
    for (const flag of ["-ttok=", "-t=tok=", "--tag tok=", "--tag=tok=", "--env ", "--env=", "-t env="])
      await root.ok(`plan ${flag}${FIRST}`);
    await root.apply(`-t tok=${FIRST}`);
    await root.ok(`state tag first -t tok=${FIRST} --env ${FIRST}`);
    await root.ok(`state mv v w -t tok=${FIRST}`);
    expect((await root.run(`plan --target nope -t tok=${FIRST}`)).code).toBe(1);
    await root.ok(`destroy --auto-approve -t tok=${FIRST}`);

    expect(filesHolding([FIRST], root.dir, root.env.HOME!)).toEqual([]);
    expect((await root.ok("state events")).match(/"type":"TransactionBegun".*\(sensitive\)/g)).toHaveLength(
      12,
    );
  });

  test("goes on hiding a number after the secret that took it has gone", async () => {
    const root = await estate(
      "pin: int @tag(pin,type=int)\no: pravo.#Output & {value: pin, sensitive: true}",
    );
    await root.apply("-t pin=471142");
    root.change("value: pin", "value: 0");
    await root.apply("-t pin=471142");
    await root.apply("-t pin=471142");
    expect(await root.ok("state events")).not.toContain("471142");
  });

  test("keeps a row of $environments, in an edit too", async () => {
    const root = await estate(`
$environments: {lab: {}, live: {}}
$environment: _
$settings: state: path: "states/\\($environment.$name)"
v: pravo.#Value`);
    await root.apply("--env live");
    await root.ok("state mv v w --env live");
    expect((await root.ok("state log --env live")).match(/ --env live/g)).toHaveLength(2);
  });

  test("keeps the ID of an import only if the object shows it", async () => {
    const root = await estate(`
pw: $random.#Resource.random_password & {length: 15}
n: $random.#Resource.random_integer & {min: 1, max: 9}
u: $random.#Resource.random_uuid`);
    const uuid = "aabbccdd-eeff-0011-2233-445566778899";
    expect((await root.run(`import n ${SECOND}`)).code).toBe(1);
    await root.ok(`import pw ${FIRST}`);
    await root.ok(`import u ${uuid}`);
    const events = await root.ok("state events");
    expect(events).toContain(`pravo import u ${uuid}`);
    expect(events).not.toMatch(`${FIRST}`);
    expect(events).not.toMatch(`${SECOND}`);
  });
});

describe("a rollback", () => {
  const SPEC = `
pw: pravo.#Env & {name: "PW"}
tok: string @tag(tok)
v: pravo.#Value & {input: strings.ToUpper(pw.value)}
w: pravo.#Value & {input: len(tok) > 0}`;

  test("asks only for the input whose value today gives another result", async () => {
    const root = await estate(SPEC);
    await root.apply("-t tok=one", { env: { PW: FIRST } });
    await root.apply("-t tok=two", { env: { PW: SECOND } });
    const rollback = (flags: string, PW?: string) =>
      root.run(`rollback --to head~1 --auto-approve ${flags}`, { env: { PW } });

    expect(await rollback("", FIRST)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("-t tok=VALUE"),
    });
    expect(await rollback("-t tok=x")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("PW in the environment"),
    });
    expect(await rollback("-t tok=x", SECOND)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("leads to another result for v"),
    });
    expect(root.record("v").revision).toBe(2);

    const asked: string[] = [];
    const askSecret = async (_: string, name: string) => (asked.push(name), FIRST);
    const setting = { tags: { tok: "three" }, env: { PW: SECOND } };
    await new Driver(root).run((each) => each.rollback({ to: "head~1", approve, askSecret }), setting);
    expect(asked).toEqual(["PW"]);
    expect(root.record("v").attributes.input).toBe(FIRST.toUpperCase());
  });

  test("checks today's values against an apply from before the state was sealed", async () => {
    const root = await estate(SPEC);
    await root.apply("-t tok=one", { env: { PW: FIRST } });
    await root.ok("state seal", { env: SEALED });
    const rollback = (PW: string) =>
      root.run("rollback --to head --auto-approve -t tok=x", { env: { PW, ...SEALED } });
    expect([(await rollback(SECOND)).code, (await rollback(FIRST)).code]).toEqual([1, 0]);
  });

  test("needs no input that was shown only once the apply knew its values", async () => {
    const root = await estate(`
name: string @tag(name)
base: pravo.#Value
v: pravo.#Value & {input: "\\(name)-\\(base.id)"}`);
    await root.apply("-t name=first");
    await root.apply("-t name=second");
    await root.ok("rollback --to head~1 --auto-approve");
    expect(root.record("v").attributes.input).toMatch(/^first-/);
    await root.ok("state verify");
  });

  test("takes a variable of -T from today's system, or from its tag", async () => {
    const root = await estate(`
now: string @tag(now,var=now)
os: string @tag(os,var=os)
place: string @tag(place,var=cwd)
v: pravo.#Value & {input: [strings.ToLower(now), os, len(place) > 0]}`);
    await root.ok("plan -T --out plan.json");
    await root.ok("apply plan.json");
    const { input } = root.record("v").attributes;
    expect(await root.ok("state events")).toContain(
      `"variables":{"cwd":null,"now":null,"os":"${process.platform}"}`,
    );

    const refused = await root.run("rollback --to head --auto-approve");
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("-t now=VALUE") });
    await root.ok(`rollback --to head --auto-approve -t now=${input[0].toUpperCase()}`);
    expect(root.record("v").attributes.input).toEqual(input);
  });

  test("and a saved plan leave a tag that -T would fill at its default", async () => {
    const root = await estate('os: *"any" | string @tag(os,var=os)\nv: pravo.#Value & {input: os}');
    await root.ok("plan --out plan.json");
    await root.ok("apply plan.json");
    await root.ok("rollback --to head --auto-approve");
    expect(root.record("v").attributes.input).toBe("any");
  });

  test("does not unmask a variable that has been marked sensitive since", async () => {
    const root = await estate(
      'pw: pravo.#Env & {name: "PW"}\nv: pravo.#Value & {input: pw.value}',
      {},
      { PW: FIRST },
    );
    await root.apply();
    await root.ok("state tag plain");
    root.change('"PW"', '"PW", sensitive: true');
    await root.apply();
    const rolledBack = await root.ok("rollback --to plain --auto-approve");
    expect(rolledBack + (await root.ok("state show v"))).not.toContain(FIRST);
  });
});

describe("a sealed state", () => {
  const SPEC = `
key: string @tag(key)
wo: *"" | string @tag(wo)
check: pravo.#Env & {name: "CHECK"}
a: $test.#Resource.test_object & {name: "a", value: "\\(len(check.value))", secret: "admin:\\(key)", password: wo}`;

  test("keeps the inputs for a rollback, masked, but never an ephemeral one", async () => {
    const root = await cloudRoot(SPEC, SEALED);
    await root.ok(`apply --auto-approve -t key=${FIRST} -t wo=write-only`, { env: { CHECK: "checked-1" } });
    await root.ok(`apply --auto-approve -t key=${SECOND} -t wo=write-only`, { env: { CHECK: "c" } });
    expect(await root.ok("state events")).not.toMatch(/plum|pear|checked|write-only/);

    const refused = await root.run("rollback --to head~1 --auto-approve");
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("the tag wo by name only") });
    await root.ok("rollback --to head~1 --auto-approve -t wo=rotated");
    expect(cloudOf(root).objects()).toMatchObject([{ value: "9", secret: `admin:${FIRST}` }]);
  });

  test("loses the former ones in a purge", async () => {
    const root = await cloudRoot(SPEC, SEALED);
    await root.ok(`apply --auto-approve -t key=${FIRST}`, { env: { CHECK: "checked-1" } });
    await root.ok(`apply --auto-approve -t key=${SECOND}`, { env: { CHECK: "checked-22" } });
    const kept = (rev: string) =>
      new Driver(root).ask(
        async (history) => (await history.appliedSources(await history.resolve(rev)))?.sources.kept,
      );
    await root.ok("state tag first head~1");
    expect(await kept("first")).toEqual(
      new Map([
        ["tag:key", FIRST],
        ["env:CHECK", "checked-1"],
      ]),
    );
    await root.ok("state purge a --before head");
    expect([await kept("first"), (await kept("head"))?.get("tag:key")]).toEqual([undefined, SECOND]);
  });
});

describe("a saved plan", () => {
  const SPEC = `
tok: string @tag(tok)
name: string @tag(name)
key: pravo.#Env & {name: "KEY"}
base: pravo.#Value
v: pravo.#Value & {input: ["\\(name)-\\(base.id)", len(tok) > 0, len(key.value) > 0]}`;
  const PLAN = `plan --out plan.json -t name=web -t tok=${FIRST}`;

  test("holds no input that it does not need to, and still tells when one has changed", async () => {
    const root = await estate(SPEC, {}, { KEY: SECOND });
    expect((await root.run(PLAN)).stderr).toContain("pravo apply plan.json -t tok=VALUE");
    expect(filesHolding([FIRST, SECOND], root.dir)).toEqual([]);
    await root.ok("show plan.json");

    expect(await root.run("apply plan.json")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("-t tok=VALUE"),
    });
    expect(await root.run("apply plan.json -t tok=other")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("tag tok changed"),
    });
    expect(await root.run(`apply plan.json -t tok=${FIRST}`, { env: { KEY: "other" } })).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("variable KEY changed"),
    });
    await root.ok(`apply plan.json -t tok=${FIRST}`);
    expect(root.record("v").attributes.input[0]).toMatch(/^web-/);
    expect(filesHolding([FIRST, SECOND], root.dir)).toEqual([]);
  });

  test("that is sealed keeps its tags", async () => {
    const root = await estate(SPEC, {}, { KEY: SECOND, ...SEALED });
    await root.ok(PLAN);
    expect(filesHolding([FIRST], root.dir)).toEqual([]);
    await root.ok("apply plan.json");
  });

  test("is not stale for the line ends or encoding of CUE files, but is for those of an embedded file", async () => {
    const embedding = `@extern(embed)
package estate
note: _ @embed(file="note.txt",type=text)
code: _ @embed(file="files/shipped.cue",type=text)
`;
    const files = { "note.cue": embedding, "note.txt": "a\nb\n", "files/shipped.cue": "a: 1\n" };
    const root = await estate('v: pravo.#Value & {input: [note, code, """\n\tx\n\ty\n\t"""]}', files);
    await root.ok("plan --out plan.json");
    const crlf = (name: string) => root.read(name).replaceAll("\n", "\r\n");

    for (const name of ["note.txt", "files/shipped.cue"] as const) {
      root.write({ [name]: crlf(name) });
      expect(await root.run("apply plan.json")).toMatchObject({
        code: 3,
        stderr: expect.stringContaining(`${name} changed`),
      });
      root.write(files);
    }
    root.write({
      "main.cue": crlf("main.cue"),
      "cue.mod/module.cue": `\uFEFF${crlf("cue.mod/module.cue")}`,
      "note.cue": Buffer.from(`\uFEFF${crlf("note.cue")}`, "utf16le"),
      "plan.json": Buffer.from(`\uFEFF${crlf("plan.json")}`, "utf16le"),
    });
    await root.ok("apply plan.json");
    expect(root.record("v").attributes.input).toEqual(["a\nb\n", "a: 1\n", "x\ny"]);
  });

  test.each(["apply --auto-approve", "apply plan.json"])(
    "is refused as claimed while %s is creating its resource",
    async (other) => {
      const root = await cloudRoot('a: $test.#Resource.test_object & {name: "a"}');
      const cloud = cloudOf(root);
      await root.ok("plan --out plan.json");
      cloud.misbehave("a", "apply-waits");
      const running = root.start(other);
      await expect.poll(() => cloud.calls(), { timeout: 20_000 }).toContain("create a");

      expect(await root.run("apply plan.json")).toMatchObject({
        code: 4,
        stderr: expect.stringContaining("apply rejected"),
      });
      cloud.misbehave("a", undefined);
      expect((await running.finish()).code).toBe(0);
      expect((await root.run("apply plan.json")).code).toBe(3);
      expect(cloud.objects()).toHaveLength(1);
    },
  );
});

test("eval and errors hide a tag that may be secret, and show the others", async () => {
  const root = await cloudRoot(`
name: string @tag(name)
key: string @tag(key)
tok: =~"^p" @tag(tok)
if false {b: $test.#Resource.test_object & {name: "b", secret: tok}}
a: $test.#Resource.test_object & {"name": name, secret: key}`);
  const tags = `-t name=web-server -t key=${FIRST}`;
  const printed = await root.ok(`eval ${tags} -t tok=${SECOND} -e [name,key,tok]`);
  expect(printed.replace(/\s/g, "")).toMatch(/^\["web-server",\(sensitive\),"\(sensitive\)",?\]$/);
  expect(await root.ok(`eval ${tags} -t tok=${SECOND} -e tok --show-sensitive`)).toContain(SECOND);
  const { stderr } = await root.run(`plan ${tags} -t tok=x${SECOND}`);
  expect(stderr).toContain('invalid value "(sensitive)" (out of bound =~"^p")');
});

import { statSync } from "node:fs";
import { expect } from "vitest";
import { estate } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const stale = (reason) => ({
  code: 3,
  stderr: expect.stringMatching(
    new RegExp(`^Error: saved plan is stale; run "pravo plan" again:\\n(.*\\n)*  - .*${reason}`),
  ),
});

test("a saved plan writes what was reviewed, with its tags, and only once", async () => {
  const root = await estate(
    `name: string @tag(name)
source: $local.#Data.local_file & {filename: "in.txt"}
copy: $local.#Resource.local_file & {filename: name, content: source.content}`,
    { "in.txt": "first" },
  );
  await root.ok("plan --out plan.json -t name=copy.txt");
  expect(statSync(root.path("plan.json")).mode & 0o777).toBe(0o600);
  const saved = root.read("plan.json");
  root.write({ "in.txt": "second" });

  expect((await root.run("apply plan.json -t name=other")).code).toBe(1);
  await root.ok("apply plan.json");
  expect(root.read("copy.txt")).toBe("first");
  expect(await root.run("apply plan.json")).toMatchObject(stale("applied already"));
  expect(root.read("plan.json")).toBe(saved);
});

test("is shown without the variables that applying it needs", async () => {
  const root = await estate(
    `token: pravo.#Env & {name: "TOKEN", sensitive: true}
reader: pravo.#Value & {input: token.value}`,
  );
  await root.ok("plan --out plan.json", { env: { TOKEN: "hunter22" } });
  expect(await root.ok("show plan.json")).toContain("1 to add");
  expect(await root.run("apply plan.json")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("TOKEN is not set"),
  });

  root.write({ "main.cue": `${root.read("main.cue")}// a comment\n` });
  expect((await root.json("show plan.json")).stale.reasons).toEqual([expect.stringContaining("main.cue")]);
});

test("an edit, another input or a changed record makes it stale, and other records do not", async () => {
  const root = await estate(
    `sum: pravo.#Digest & {files: ["in.txt"]}
region: pravo.#Env & {name: "REGION", default: "eu"}
base: pravo.#Value
other: pravo.#Value
reader: pravo.#Value & {input: [base.id, sum.hex, region.value]}`,
    { "in.txt": "first" },
  );
  await root.apply("--target base --target other");
  await root.ok("plan --out plan.json");
  const text = root.read("main.cue");

  root.write({ "main.cue": `${text}// a comment\n` });
  expect(await root.run("apply plan.json")).toMatchObject(stale("\\(main.cue changed\\)"));
  expect((await root.run("show plan.json")).output).toContain("Warning: this plan can no longer be applied");
  root.write({ "main.cue": text, "new.cue": "package estate\n" });
  expect(await root.run("apply plan.json")).toMatchObject(stale("\\(new.cue added\\)"));
  root.write({ "new.cue": null, "in.txt": "second" });
  expect(await root.run("apply plan.json")).toMatchObject(stale("sum.*changed"));
  root.write({ "in.txt": "first" });
  expect(await root.run("apply plan.json", { env: { REGION: "us" } })).toMatchObject(stale("REGION"));

  await root.apply("--target other --replace other");
  expect((await root.json("show plan.json")).stale).toBeNull();
  await root.apply("--target base --replace base");
  expect(await root.run("apply plan.json")).toMatchObject(
    stale("base changed in state \\(revision 2, plan expected 1\\)"),
  );
  expect(await root.addresses()).toEqual(["base", "other"]);
});

test("a file that is no plan, or a damaged one, is refused", async () => {
  const root = await estate("a: pravo.#Value & {input: 12345}");
  await root.ok("plan --out plan.json");
  root.write({ "edited.json": root.read("plan.json").replaceAll("12345", "54321"), "empty.json": "" });
  for (const file of ["edited.json", "empty.json", "main.cue", "absent.json"]) {
    expect(await root.run(`apply ${file}`)).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
  }
  expect(await root.addresses()).toEqual([]);
});

test("is saved over another plan or an empty file, and over no file of the user's", async () => {
  const root = await estate("a: pravo.#Value", { "plan.json": "" });
  const text = root.read("main.cue");
  await root.ok("plan --out plan.json");
  await root.ok("plan --out plan.json");
  expect(await root.run("plan --out main.cue")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("main.cue exists and is not a saved plan"),
  });
  expect(root.read("main.cue")).toBe(text);
});

test("a plan approved at the prompt is refused if its records changed meanwhile", async () => {
  const root = await estate("a: pravo.#Value");
  const waiting = root.start("apply");
  await waiting.waitFor("Enter a value:");
  await root.apply();
  waiting.type("yes\n");
  expect(await waiting.done).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("a changed in state"),
  });
  expect(root.record("a").revision).toBe(1);
});

// The files that configurations name are part of what the user changes.
import { mkdirSync, readFileSync, truncateSync } from "node:fs";
import { expect } from "vitest";
import { estate, steps } from "../support/estate.ts";
import { providerTest as test } from "../support/providers.ts";

const FILE = "$local.#Resource.local_file";
const ARCHIVE = '{type: "zip", source_dir: "site", output_path: "site.zip"}';
const SITE = { "site/index.html": "one" };

test("a release carries the hash of today's archive, however far it is from it", async () => {
  const root = await estate(
    `
zip: $archive.#Resource.archive_file & ${ARCHIVE}
hash: pravo.#Value & {input: zip.output_sha256}
release: ${FILE} & {filename: "release.txt", content: "1 \\(hash.output)"}`,
    SITE,
  );
  await root.apply();
  const first = root.read("release.txt");

  root.write({ "site/index.html": "two" });
  const plan = await root.run("plan --detailed-exitcode");
  expect(plan).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("(site changed since the last apply)"),
  });
  root.change('"1 ', '"2 ');
  await root.apply();
  const [hash] = (await root.shell("sha256sum site.zip")).stdout.split(" ");
  expect(root.read("release.txt")).toBe(`2 ${hash}`);
  expect(first).not.toContain(hash);
  expect(await root.ok("plan")).toContain("3 records were not read");
});

test("a reached resource has all that it depends on read, through values and groups", async () => {
  // Outside the project, so that only a read can tell that it is gone.
  const root = await estate(`
far: ${FILE} & {filename: "\\(outside)/far.txt", content: "x"}
group: near: pravo.#Value & {input: far.id}
nearer: pravo.#Value & {input: len(group)}
top: pravo.#Value & {input: [1, nearer.output]}
outside: string`);
  root.change("outside: string", `outside: ${JSON.stringify(root.path("../home"))}`);
  await root.apply();
  root.write({ "../home/far.txt": null });
  expect(await root.actions()).toEqual({});
  root.change("[1,", "[2,");
  expect(await root.actions()).toMatchObject({ far: "create", top: "update" });
});

test("a managed file that is deleted or edited is planned, whatever its refresh age, also once sealed", async () => {
  const root = await estate(`
$settings: refresh: "never"
for n in ["a", "b", "c"] {(n): ${FILE} & {filename: "out/\\(n)", content: n}}`);
  await root.apply();
  root.env.PRAVO_STATE_KEY = "a passphrase for the test";
  await root.ok("state seal");
  root.write({ "out/a": null, "out/b": "B" });
  expect(await root.ok("plan")).toContain("planned 2 of 3");
  await root.apply();
  expect([root.read("out/a"), root.read("out/b")]).toEqual(["a", "b"]);
});

test("a changed file that the provider plans nothing for is named until the next apply", async () => {
  const root = await estate(`copy: ${FILE} & {filename: "copy.txt", source: "../shared/a.txt"}`, {
    "../shared/a.txt": "one",
  });
  await root.apply();
  root.write({ "../shared/a.txt": "two" });
  await root.apply("--refresh=false");
  const plan = await root.run("plan --detailed-exitcode");
  expect(plan.code).toBe(0);
  expect(plan.stdout).toContain(
    "../shared/a.txt changed since the last apply, but no change is planned for copy.",
  );
  await root.apply();
  expect(root.read("copy.txt")).toBe("one");
  expect(await root.ok("plan")).toContain("1 record was not read");
});

test("a secret name of a file is not shown", async () => {
  const root = await estate(
    `name: pravo.#Env & {name: "NAME", sensitive: true}\nv: pravo.#Value & {input: name.value}`,
    { "plum-4471.txt": "one" },
    { NAME: "plum-4471.txt" },
  );
  await root.apply();
  root.write({ "plum-4471.txt": "two" });
  const shown = (await root.ok("plan")) + (await root.ok("why v")) + (await root.ok("state show v --json"));
  expect(shown).toContain("the file that input names changed");
  expect(shown).not.toContain("plum");
});

test("separators and outside paths name nothing, and content past the bound is read every time", async () => {
  const root = await estate(`
pet: $random.#Resource.random_pet & {separator: "."}
slash: pravo.#Value & {input: path: "/"}
here: pravo.#Value & {input: dir: "."}
image: pravo.#Value & {input: "../big/disk.img"}`);
  mkdirSync(root.path("../big"));
  root.write({ "../big/disk.img": "" });
  truncateSync(root.path("../big/disk.img"), 2 ** 28 + 1);
  await root.apply();
  expect(await root.ok("plan")).toContain("planned 1 of 4");
  root.write({ "notes.txt": "new" });
  const { changes } = await root.json("plan");
  expect(changes.map(({ addr, reasons }) => [addr, reasons[0]])).toEqual([
    ["here", ". changed since the last apply"],
    ["image", "../big/disk.img is too large to compare with the last apply, or cannot be read"],
  ]);
});

test("a data source within its refresh age is read when its file changes", async () => {
  const root = await estate(
    `
$settings: refresh: "1d"
text: $local.#Data.local_file & {filename: "in.txt"}
out: pravo.#Output & {value: text.content}`,
    { "in.txt": "one" },
  );
  await root.apply();
  root.write({ "in.txt": "two" });
  expect(await root.ok("plan")).toContain('"one" -> "two"');
  root.write({ "in.txt": "one" });
  expect((await root.run("plan --detailed-exitcode")).code).toBe(0);
});

test("a saved plan is stale once a file or directory that its steps name differs", async () => {
  const root = await estate(
    `
zip: $archive.#Data.archive_file & ${ARCHIVE}
copy: ${FILE} & {filename: "out/\\(zip.output_sha256).zip", source: zip.output_path}
docs: $archive.#Resource.archive_file & {type: "zip", source_dir: "docs", output_path: "docs.zip"}`,
    { ...SITE, "docs/a.md": "a" },
  );
  await root.ok("plan");
  const older = readFileSync(root.path("site.zip"));
  root.write({ "site/index.html": "two" });
  await root.ok("plan --out p");
  const planned = readFileSync(root.path("site.zip"));

  root.write({ "site.zip": older, "docs/b.md": "b" });
  const refused = await root.run("apply p");
  expect(refused.code).toBe(3);
  expect(refused.stderr).toContain("site.zip (named by copy) changed since the plan was made");
  expect(refused.stderr).toContain("docs (named by docs) changed since the plan was made");
  expect(root.exists("out")).toBe(false);

  root.write({ "site.zip": planned, "docs/b.md": null });
  expect(await root.ok("apply p")).toContain("2 added");
});

test("a file that the apply itself writes into an archive's source is in the release of that apply", async () => {
  const root = await estate(
    `
page: ${FILE} & {filename: "site/page.html", content: "one"}
zip: $archive.#Resource.archive_file & ${ARCHIVE} & {$depends_on: [page]}
release: ${FILE} & {filename: "release.txt", content: "1 \\(zip.output_sha256)"}`,
    SITE,
  );
  const hash = async () => (await root.shell("sha256sum site.zip")).stdout.split(" ")[0];
  await root.apply();
  root.change('"one"', '"two"');
  root.change('"1 ', '"2 ');
  expect(steps(await root.apply()).filter((step) => step === "release creating")).toHaveLength(1);
  expect(await root.actions("--refresh")).toEqual({});
  expect(root.read("release.txt")).toBe(`2 ${await hash()}`);

  root.change('"two"', '"three"');
  await root.apply();
  expect(await root.actions("--refresh")).toEqual({});
  expect(root.read("release.txt")).toBe(`2 ${await hash()}`);
});

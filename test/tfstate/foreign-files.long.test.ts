// State files that other releases and other systems wrote, and what must survive the way in and out.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { providerEnv, providerTest } from "../support/providers.ts";
import { describeWithTofu, tfstate, tofuRoot, valueResource } from "./support.ts";

const TEXT = tfstate([], { name: { value: "Åsa 😀", type: "string" } }).replaceAll(",", ",\r\n");

test.each([
  ["UTF-16 LE", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["UTF-16 BE", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
])("a state in %s with a byte order mark is read as it was written", async (_, bytes) => {
  const root = scratch({ "in.tfstate": bytes });
  await root.ok("state import-tfstate in.tfstate --generate main.cue");
  expect(root.read("main.cue")).toContain('value: "Åsa 😀"');
});

test("a state in Latin-1 is refused, not misread", async () => {
  const root = scratch({ "in.tfstate": Buffer.from(TEXT.replace("😀", ""), "latin1") });
  expect(await root.run("state import-tfstate in.tfstate")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in.tfstate is not text in UTF-8 or UTF-16"),
  });
});

providerTest("a state of Terraform 0.12 gives its providers, aliases and dependencies", async () => {
  const resource = (name: string, provider: string, instance = {}, fields = {}) =>
    valueResource(name, [{ attributes: { id: "1", triggers: null }, ...instance }], {
      type: "null_resource",
      provider,
      ...fields,
    });
  const resources = [
    resource("a", "provider.null", { depends_on: ["module.m"] }),
    resource("b", "provider.null.west", { index_key: 0 }, { module: "module.m", each: "list" }),
    resource("c", "module.m.provider.null", { depends_on: ["null_resource.b[0]"] }, { module: "module.m" }),
    valueResource("r", [{}], {
      mode: "data",
      type: "terraform_remote_state",
      provider: "provider.terraform",
    }),
  ];
  const root = scratch({ "in.tfstate": tfstate(resources) }, providerEnv);
  await root.ok("state import-tfstate in.tfstate --generate main.cue");
  expect(root.read("main.cue")).toContain("m_b_0: $null_west.#Resource.null_resource");
  await root.ok("init");
  expect(await root.json("state graph")).toEqual([
    { from: "null_resource.a", to: "null_resource.m_b_0" },
    { from: "null_resource.a", to: "null_resource.m_c" },
    { from: "null_resource.m_c", to: "null_resource.m_b_0" },
  ]);
  expect(await root.ok("plan --detailed-exitcode")).toContain("No changes.");
});

test("an import names each field and attribute that it cannot keep", async () => {
  const newer = { keep_for: "30d", attributes: { id: "a", vault: "x", unset: null } };
  const root = scratch({
    "in.tfstate": tfstate([valueResource("a", [newer]), valueResource("b", [{ keep_for: "1d" }])]),
  });
  const { code, stderr } = await root.run("state import-tfstate in.tfstate");
  expect([code, stderr.trim().split("\n")]).toEqual([
    0,
    [
      expect.stringContaining("terraform_data.a and 1 more: the field keep_for is not imported"),
      expect.stringContaining("terraform_data.a: the attribute vault is not imported"),
    ],
  ]);
});

describeWithTofu("with OpenTofu", () => {
  test("an object with skip_destroy is written back so, and is forgotten instead of destroyed", async () => {
    const file = (name: string) =>
      `resource "local_file" "${name}" {\nfilename = "${name}.txt"\ncontent = "x"\n}\n`;
    const root = tofuRoot({ "main.tf": file("kept") + file("other") });
    await root.tofuInit();
    await root.tofu("apply", "-auto-approve");
    root.edit("terraform.tfstate", '"schema_version"', '"skip_destroy": true, "schema_version"');
    await root.ok("state import-tfstate terraform.tfstate --generate main.cue");
    expect(root.read("main.cue").match(/\$lifecycle: destroy: false/g)).toHaveLength(1);
    await root.ok("init");
    expect(await root.ok("plan --detailed-exitcode")).toContain("No changes.");
    const { resources } = JSON.parse(await root.ok("state export-tfstate"));
    expect(resources.map(({ instances }) => instances[0].skip_destroy)).toEqual([true, undefined]);

    const actions = async (flags: string) =>
      (await root.pravoPlan(flags)).resource_changes.map(({ change }) => change.actions);
    expect(await actions("--replace local_file.kept")).toEqual([["forget", "create"], ["no-op"]]);
    root.edit("main.cue", "$lifecycle: destroy: false", "");
    expect(await actions("--destroy")).toEqual([["forget"], ["delete"]]);
    expect((await root.json("show pravo.plan")).plan.summary).toMatchObject({ destroy: 1, forget: 1 });
    await root.ok("destroy --auto-approve");
    expect([root.exists("kept.txt"), root.exists("other.txt")]).toEqual([true, false]);
  });

  test("it loads deposed objects whatever their keys, under the keys that a plan's JSON has", async () => {
    const deposed = ["0a1b2cr10", "0a1b2cr100", "00000001"].map((key) => ({
      deposed: key,
      attributes: { id: key },
    }));
    const root = tofuRoot({
      "in.tfstate": tfstate([valueResource("a", [{}, ...deposed])]),
      "main.tf": 'resource "terraform_data" "a" {}',
    });
    await root.ok("state import-tfstate in.tfstate --generate main.cue");
    await root.ok("init");
    await root.ok("state export-tfstate terraform.tfstate");
    await root.tofuInit();
    const keys = ({ resource_changes }) =>
      Object.fromEntries(
        resource_changes.filter((each) => each.deposed).map((each) => [each.change.before.id, each.deposed]),
      );
    const theirs = keys(await root.tofuPlan());
    expect(Object.keys(theirs)).toHaveLength(3);
    expect(theirs["00000001"]).toBe("00000001");
    expect(keys(await root.pravoPlan())).toEqual(theirs);
  });
});

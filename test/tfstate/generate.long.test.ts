// What becomes of a generated specification at the next edit. The suite with servers has the cases of AWS.
import { expect, test } from "vitest";
import { scratch } from "../support/cli.ts";
import { describeWithTofu, tfstate, tofuRoot, valueResource } from "./support.ts";

test("each instance of a module depends on its own resources, and on all of another module", async () => {
  const inModule = (module: string) => [
    valueResource("net", [{}], { module }),
    valueResource(
      "app",
      [{ dependencies: ["module.site.terraform_data.net", "module.dns.terraform_data.zone"] }],
      { module },
    ),
  ];
  const zones = [0, 1].map((index) => valueResource("zone", [{}], { module: `module.dns[${index}]` }));
  const resources = [...inModule('module.site["blue"]'), ...inModule('module.site["green"]'), ...zones];
  const root = scratch({ "in.tfstate": tfstate(resources) });
  await root.ok("state import-tfstate in.tfstate --generate main.cue");
  await root.ok("init");
  const destroyed = async (target: string) =>
    (await root.json(`plan --destroy --target terraform_data.${target}`)).changes
      .map(({ addr }) => addr.split(".")[1])
      .sort();
  expect(await destroyed("site_blue_net")).toEqual(["site_blue_app", "site_blue_net"]);
  expect(await destroyed("dns_0_zone")).toEqual(["dns_0_zone", "site_blue_app", "site_green_app"]);
});

describeWithTofu("a specification generated from OpenTofu's state", () => {
  test("fixes no time that the provider chose, and guesses no dependency of a data source", async () => {
    const root = tofuRoot({
      "main.tf": `
resource "time_rotating" "key" { rotation_days = 30 }
resource "time_rotating" "deadline" { rotation_rfc3339 = "2999-01-01T00:00:00Z" }
resource "time_static" "stamp" { triggers = { release = "1" } }
resource "time_offset" "expiry" { offset_days = 7 }
resource "random_pet" "name" { prefix = "unrelated" }
data "null_data_source" "equal" { inputs = { name = random_pet.name.id } }`,
    });
    await root.tofuInit();
    await root.tofu("apply", "-auto-approve");
    const { review } = await root.json("state import-tfstate terraform.tfstate --generate main.cue");
    expect(review).toMatchObject({
      "time_rotating.key": [expect.stringContaining("rfc3339, rotation_rfc3339 left out")],
      "data.null_data_source.equal": expect.arrayContaining([
        expect.stringContaining("its arguments are literals"),
      ]),
    });
    const text = root.read("main.cue");
    expect(text).toContain("// Review: rfc3339, rotation_rfc3339 left out");
    expect(text.match(/\d{4}-\d\d-\d\dT/g)).toEqual(["2999-01-01T"]);
    expect(text).not.toContain("random_pet.name.id");
    await root.ok("init");
    expect(await root.ok("plan --full --refresh=all --detailed-exitcode")).toContain("No changes.");

    const { changes } = await root.json("plan --replace time_rotating.key");
    const { after } = changes.find(({ action }) => action === "replace");
    expect(after).toMatchObject({
      rotation_days: 30,
      rfc3339: { $unknown: true },
      rotation_rfc3339: { $unknown: true },
    });
  });
});

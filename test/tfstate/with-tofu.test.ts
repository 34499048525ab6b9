// Both ways, and the plan's JSON, against the real OpenTofu.
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { actionsIn } from "../support/tofu.ts";
import { describeWithTofu, tofuRoot } from "./support.ts";

const AWKWARD = 'a "b" \\(c) ${d}\n\t\u001b[31m é // */ """';

const HCL = `
variable "token" { sensitive = true }
provider "local" { alias = "second" }

resource "random_password" "db" { length = 16 }
resource "random_integer" "big" {
  min = 9007199254740993
  max = 9007199254740993
}
resource "tls_private_key" "ca" { algorithm = "ED25519" }
resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.ca.private_key_pem
  validity_period_hours = 24
  allowed_uses          = ["cert_signing"]
  subject { common_name = "example" }
}
resource "local_file" "page" {
  for_each = toset(["ap-south", "x.y"])
  provider = local.second
  filename = "\${each.key}.txt"
  content  = ${JSON.stringify(AWKWARD).replace("${", () => "$${")}
  lifecycle { create_before_destroy = true }
}
resource "local_file" "token" {
  filename = "token.txt"
  content  = "token=\${var.token}"
}
data "local_file" "token" { filename = local_file.token.filename }
resource "terraform_data" "copy" {
  input = {
    local_file = data.local_file.token.content
    password   = random_password.db.result
    zones      = toset(["a", "b"])
    "null"     = null
    _hidden    = [1.5, true]
  }
  depends_on = [local_file.page]
}
module "db" {
  source = "./module"
  count  = 1
}
output "password" {
  value     = random_password.db.result
  sensitive = true
}
output "random" { value = { big = random_integer.big.result, ports = toset([80, 443]) } }
output "local_file" { value = local_file.token.filename }
`;

describeWithTofu("with OpenTofu", () => {
  test("its state, imported with a generated specification, plans empty and keeps its secrets", async () => {
    const env = { TF_VAR_token: "hunter2-hunter2", SECRET_LOCAL_FILE_TOKEN_CONTENT: "token=hunter2-hunter2" };
    const root = tofuRoot(
      { "main.tf": HCL, "module/main.tf": 'resource "terraform_data" "x" { count = 2 }' },
      env,
    );
    await root.tofuInit();
    await root.tofu("apply", "-auto-approve");
    const password = await root.tofu("output", "-raw", "password");

    const imported = await root.run("state import-tfstate terraform.tfstate --generate main.cue --json");
    expect(imported.stderr).toContain("the output local_file is now local_file_output");
    expect(JSON.parse(imported.stdout)).toMatchObject({
      resources: [
        "data.local_file.token",
        'local_file."page_ap-south"',
        'local_file."page_x.y"',
        "local_file.token",
        "random_integer.big",
        "random_password.db",
        "terraform_data.copy",
        "terraform_data.db_0_x_0",
        "terraform_data.db_0_x_1",
        "tls_private_key.ca",
        "tls_self_signed_cert.ca",
      ],
      inputs: [{ variable: "SECRET_LOCAL_FILE_TOKEN_CONTENT", place: "local_file.token.content" }],
    });
    const text = root.read("main.cue");
    expect(text).toMatch(/private_key_pem: +tls_private_key\.ca\.private_key_pem\w*\n/);
    expect(text).toMatch(/password: +random_password\.db\.result\n/);
    expect(text).toContain('"page_x.y": $local_second.#Resource.local_file');
    expect(
      ["hunter2", "PRIVATE KEY", JSON.stringify(password), "\u001b"].filter((each) => text.includes(each)),
    ).toEqual([]);

    await root.ok("init");
    expect(await root.ok("plan --detailed-exitcode")).toContain("No changes.");
    expect(await root.ok("apply --auto-approve")).toContain("0 added, 0 changed, 0 destroyed");
    expect(await root.ok("state graph")).toContain('terraform_data.copy -> local_file."page_x.y"');
    expect(await root.ok("state show local_file.token")).toMatch(
      / content: +\(sensitive\)|\tcontent: +\(sensitive\)/,
    );

    const changed = await root.ok("plan", { env: { SECRET_LOCAL_FILE_TOKEN_CONTENT: "another-secret" } });
    expect(changed).toContain("local_file.token (local_file) must be replaced");
    expect(changed).not.toContain("another-secret");
  });

  test("it plans empty on an exported state, and an edit as pravo does", async () => {
    const files = (length: number) => ({
      "main.cue": `package main
import (
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/local"
	"pravo.dev/providers/hashicorp/random"
)
$random: random.#Provider
$local:  local.#Provider
$second: local.#Provider
db: password: $random.#Resource.random_password & {length: ${length}}
pets: [for i in [1, 2] {$random.#Resource.random_pet & {length: i}}]
local_file: secret: $second.#Resource.local_file & {filename: "secret.txt", content: db.password.result}
page: $local.#Resource.local_file & {filename: "${length}.txt", content: "x", $lifecycle: create_before_destroy: true}
read: $local.#Data.local_file & {filename: page.filename}
held: pravo.#Value & {input: {list: [1, "two"], password: db.password.result}, $depends_on: [pets]}
names: first: pravo.#Output & {value: {name: pets[0].id, count: 9007199254740993}}
secret: pravo.#Output & {value: db.password.result, sensitive: true}
`,
      "main.tf": `
provider "local" { alias = "second" }
resource "random_password" "db_password" { length = ${length} }
resource "random_pet" "pets_0" { length = 1 }
resource "random_pet" "pets_1" { length = 2 }
resource "local_file" "secret" {
  provider = local.second
  filename = "secret.txt"
  content  = random_password.db_password.result
}
resource "local_file" "page" {
  filename = "${length}.txt"
  content  = "x"
  lifecycle { create_before_destroy = true }
}
data "local_file" "read" { filename = local_file.page.filename }
resource "terraform_data" "held" {
  input      = { list = [1, "two"], password = random_password.db_password.result }
  depends_on = [random_pet.pets_0, random_pet.pets_1]
}
output "names_first" { value = { name = random_pet.pets_0.id, count = 9007199254740993 } }
output "secret" {
  value     = random_password.db_password.result
  sensitive = true
}
`,
    });
    const root = tofuRoot(files(12));
    await root.ok("init");
    await root.ok("apply --auto-approve");
    expect(await root.ok("state export-tfstate terraform.tfstate")).toContain("pets[1] -> random_pet.pets_1");
    expect(statSync(root.path("terraform.tfstate")).mode & 0o777).toBe(0o600);
    const { resources, outputs } = JSON.parse(root.read("terraform.tfstate"));
    expect(resources.find(({ name }) => name === "secret").provider).toMatch(/\.second$/);
    expect(resources.find(({ name }) => name === "held").instances[0].dependencies).toEqual([
      "random_password.db_password",
      "random_pet.pets_0",
      "random_pet.pets_1",
    ]);
    await root.tofuInit();
    expect(await root.tofu("plan", "-detailed-exitcode")).toContain("No changes.");

    root.write(files(13));
    const [theirs, masked] = [await root.tofuPlan(), await root.pravoPlan()];
    expect(actionsIn(masked)).toEqual({
      "data.local_file.read": "read",
      "local_file.page": "create,delete filename",
      "local_file.secret": "delete,create content",
      "random_password.db_password": "delete,create length",
      "terraform_data.held": "update",
    });
    expect(JSON.stringify(masked)).not.toContain(JSON.stringify(outputs.secret.value));

    const ours = JSON.parse(await root.ok("show pravo.plan --format tofu --show-sensitive"));
    const byAddress = (items, pick) => Object.fromEntries(items.map((item) => [item.address, pick(item)]));
    const essence = (plan) => ({
      changes: byAddress(plan.resource_changes, ({ mode, type, name, provider_name, change }) => {
        const { actions, before, after, after_unknown, replace_paths } = change;
        // OpenTofu forgets a data source's last result before it plans.
        return [
          mode,
          type,
          name,
          provider_name,
          actions,
          mode === "data" || before,
          after,
          after_unknown,
          replace_paths,
        ];
      }),
      planned: byAddress(plan.planned_values.root_module.resources, ({ values }) => values),
      outputs: plan.output_changes,
    });
    expect(essence(ours)).toEqual(essence(theirs));
  });
});

// The `configuration` that `show --format tofu` prints, against the real OpenTofu's.
import { expect, test } from "vitest";
import { describeWithTofu, tofuRoot } from "./support.ts";

const HEAD = `package main
import (
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/random"
	"pravo.dev/providers/hashicorp/tls"
)
$random: random.#Provider
`;

const byAddress = ({ configuration }, field = "expressions") =>
  Object.fromEntries(configuration.root_module.resources.map((each) => [each.address, each[field]]));

describeWithTofu("the configuration in a plan for OpenTofu's tools", () => {
  test("has the constants and references that OpenTofu gives, also of what is skipped", async () => {
    const root = tofuRoot({
      "main.cue": `${HEAD}
$tls: tls.#Provider
$proxied: tls.#Provider & {proxy: [{from_env: false}]}
size: *2 | int @tag(size,type=int)
pet: $random.#Resource.random_pet & {length: size, keepers: {a: "b"}}
if size > 1 {
	big: $random.#Resource.random_integer & {min: 1, max: 9007199254740993}
}
key: $tls.#Resource.tls_private_key & {algorithm: "ED25519"}
public: $proxied.#Data.tls_public_key & {private_key_pem: key.private_key_pem}
cert: $tls.#Resource.tls_self_signed_cert & {
	private_key_pem: key.private_key_pem
	validity_period_hours: 24
	allowed_uses: ["cert_signing"]
	dns_names: ["a.example", pet.id]
	subject: [{common_name: public.id, country: "SE"}]
}
held: pravo.#Value & {input: pet.separator, triggers_replace: "\\(pet.id)-x"}`,
      "main.tf": `
variable "size" { default = 2 }
provider "tls" {
  alias = "proxied"
  proxy { from_env = false }
}
resource "random_pet" "pet" {
  length  = var.size
  keepers = { a = "b" }
}
resource "random_integer" "big" {
  min  = 1
  max  = 9007199254740993
}
resource "tls_private_key" "key" { algorithm = "ED25519" }
data "tls_public_key" "public" {
  provider        = tls.proxied
  private_key_pem = tls_private_key.key.private_key_pem
}
resource "tls_self_signed_cert" "cert" {
  private_key_pem       = tls_private_key.key.private_key_pem
  validity_period_hours = 24
  allowed_uses          = ["cert_signing"]
  dns_names             = ["a.example", random_pet.pet.id]
  subject {
    common_name = data.tls_public_key.public.id
    country     = "SE"
  }
}
resource "terraform_data" "held" {
  input            = random_pet.pet.separator
  triggers_replace = "\${random_pet.pet.id}-x"
}`,
    });
    await Promise.all([root.tofuInit(), root.ok("init")]);
    const [theirs, ours] = [await root.tofuPlan(), await root.pravoPlan("-t size=2")];
    expect(byAddress(ours)).toEqual(byAddress(theirs));
    expect(byAddress(ours, "provider_config_key")).toEqual(byAddress(theirs, "provider_config_key"));
    expect(ours.configuration.provider_config).toEqual(theirs.configuration.provider_config);

    const { plan } = await root.json("show pravo.plan");
    const instances = Object.fromEntries(plan.changes.map(({ addr, provider_key }) => [addr, provider_key]));
    expect(instances).toMatchObject({ pet: "random", key: "tls.$tls", public: "tls.$proxied" });

    const txn = /\[txn (.*)\]/.exec(await root.ok("apply pravo.plan"))![1];
    const logged = JSON.parse(await root.ok(`show ${txn} --format tofu`));
    expect(byAddress(logged)["terraform_data.held"]).toEqual(byAddress(theirs)["terraform_data.held"]);
    expect(JSON.stringify(logged.configuration)).not.toContain("constant_value");
    expect(byAddress(await root.pravoPlan("-t size=2"))).toEqual(byAddress(theirs));
  });

  test("names first what a value is read from, also through a function, before what decided that it is there", async () => {
    const root = tofuRoot({
      "main.cue": `package main
import (
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/time"
)
$time: time.#Provider
gate: pravo.#Value & {input: "on"}
now: $time.#Resource.time_static
parsed: $time.#Function.rfc3339_parse & {args: [now.rfc3339]}
if gate.input == "on" {year: pravo.#Value & {input: parsed.result.year, triggers_replace: now.id}}`,
    });
    await root.ok("init");
    const { input, triggers_replace } = byAddress(await root.pravoPlan())["terraform_data.year"];
    expect([input.references[0], triggers_replace.references[0]]).toEqual([
      "time_static.now.rfc3339",
      "time_static.now.id",
    ]);
  });

  test("holds no secret, even when sensitive values are shown", async () => {
    const root = tofuRoot(
      {
        "main.cue": `${HEAD}
_user: string @tag(user)
login: pravo.#Env & {name: "LOGIN", sensitive: true}
once: pravo.#SecretEnv & {name: "ONCE"}
$tls: tls.#Provider & {proxy: [{url: "http://\\(once.value)@127.0.0.1", username: _user, password: "CANARY-literal"}]}
key: $tls.#Resource.tls_private_key & {algorithm: "ED25519"}
pet: $random.#Resource.random_pet & {prefix: login.value, keepers: copy: "CANARY-literal"}`,
      },
      { LOGIN: "CANARY-env", ONCE: "CANARY-once" },
    );
    await root.ok("init");
    await root.ok("plan --out f -t user=CANARY-tag");
    const shown = JSON.parse(await root.ok("show f --format tofu --show-sensitive"));
    expect(shown.configuration.provider_config.tls.expressions.proxy).toEqual([
      {
        url: { references: ["var.ONCE"] },
        username: { references: ["var.user"] },
        password: { constant_value: "(sensitive)" },
      },
    ]);
    expect(byAddress(shown)["random_pet.pet"].prefix).toEqual({ references: ["var.LOGIN"] });
    expect(JSON.stringify(shown.configuration)).not.toContain("CANARY");
    expect(root.read("f")).not.toContain("CANARY-once");
  });
});

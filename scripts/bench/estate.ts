// pravo against OpenTofu on the same provider binaries: N/4 services of four resources each.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { referenceTofu } from "../../test/support/tools.ts";
import { Bench, race, ratio, spell, table, type Contender } from "./measure.ts";
import { pravoBench, range, type Setting } from "./setting.ts";

const CUE_HEAD = `package bench

import (
	"pravo.dev/providers/hashicorp/local"
	nl "pravo.dev/providers/hashicorp/null:null_"
	"pravo.dev/providers/hashicorp/random"
)

$local:  local.#Provider
$null:   nl.#Provider
$random: random.#Provider
`;

function cueService(key: string, suffix: string, max: string): string {
  return `port${suffix}: $random.#Resource.random_integer & {min: 1024, max: ${max}, seed: "s${key}"}
name${suffix}: $random.#Resource.random_pet
file${suffix}: $local.#Resource.local_file & {filename: "out/${key}.conf", content: "\\(name${suffix}.id):\\(port${suffix}.result)"}
hook${suffix}: $null.#Resource.null_resource & {triggers: sum: file${suffix}.content_sha256}`;
}

/** Each takes the number of services and the first one's `max`. */
export const FORMS = {
  fields: (count: number, max: number) =>
    CUE_HEAD +
    range(count)
      .map((index) => cueService(`${index}`, `${index}`, `${index === 0 ? max : 60000}`))
      .join("\n"),
  comprehension: (count: number, max: number) =>
    `${CUE_HEAD.replace("(", '(\n\t"list"')}services: {for i in list.Range(0, ${count}, 1) {"s\\(i)": {
${cueService("\\(i)", "", `[if i == 0 {${max}}, 60000][0]`)}
}}}`,
};

/** One block per resource, which is OpenTofu's fastest form. */
function hcl(count: number, max: number): string {
  const service = (index: number) => `resource "random_integer" "port${index}" {
  min  = 1024
  max  = ${index === 0 ? max : 60000}
  seed = "s${index}"
}
resource "random_pet" "name${index}" {}
resource "local_file" "file${index}" {
  filename = "out/${index}.conf"
  content  = "\${random_pet.name${index}.id}:\${random_integer.port${index}.result}"
}
resource "null_resource" "hook${index}" {
  triggers = { sum = local_file.file${index}.content_sha256 }
}`;
  return range(count).map(service).join("\n");
}

/** The commands that are timed, in an order in which each leaves what the next needs. */
type Rows = Record<"First apply" | "No-change plan" | "Full plan" | "One-change apply", Contender>;

async function pravoRows(bench: Bench, text: (max: number) => string, size: number): Promise<Rows> {
  bench.write("main.cue", text(60000));
  await bench.run("init");
  return {
    "First apply": () => {
      bench.remove("pravo.state", "out", ".pravo/roots");
      return bench.run("apply --auto-approve", new RegExp(`${size} added`));
    },
    "No-change plan": () => bench.run("plan", /No changes/),
    "Full plan": () => bench.run("plan --full --refresh=all", new RegExp(`No changes[^]*${size} refreshed`)),
    "One-change apply": (round) => {
      bench.write("main.cue", text(50000 + round));
      return bench.run("apply --auto-approve", /3 added, 0 changed, 3 destroyed/);
    },
  };
}

async function tofuRows(bench: Bench, { pluginDir }: Setting, size: number): Promise<Rows> {
  for (const name of ["random", "local", "null"]) {
    const path = join("registry.opentofu.org/hashicorp", name);
    cpSync(join(pluginDir, path), join(bench.directory, "plugins", path), { recursive: true });
  }
  bench.write("main.tf", hcl(size / 4, 60000));
  await bench.run("init -plugin-dir=plugins");
  return {
    "First apply": () => {
      bench.remove("terraform.tfstate", "out");
      return bench.run("apply -no-color -auto-approve", new RegExp(`${size} added`));
    },
    "No-change plan": () => bench.run("plan -no-color -refresh=false", /No changes/),
    "Full plan": () => bench.run("plan -no-color", /No changes/),
    "One-change apply": (round) => {
      bench.write("main.tf", hcl(size / 4, 50000 + round));
      return bench.run("apply -no-color -auto-approve", /3 added, 0 changed, 3 destroyed/);
    },
  };
}

export async function estate(setting: Setting): Promise<void> {
  const tofu = setting.alone ? undefined : await referenceTofu();
  const row = table("Planning and applying", [
    "Resources",
    "Command",
    "pravo, fields",
    "pravo, comprehension",
    "tofu",
    "Times faster",
  ]);
  for (const size of setting.sizes) {
    const benches: Bench[] = [];
    const all: Rows[] = [];
    for (const form of Object.values(FORMS)) {
      const bench = pravoBench(setting);
      benches.push(bench);
      all.push(await pravoRows(bench, (max) => form(size / 4, max), size));
    }
    if (tofu !== undefined) {
      const bench = new Bench([tofu], { CHECKPOINT_DISABLE: "1" });
      benches.push(bench);
      all.push(await tofuRows(bench, setting, size));
    }
    for (const name of Object.keys(all[0]) as (keyof Rows)[]) {
      const [fields, comprehension, theirs] = await race(setting.rounds, ...all.map((rows) => rows[name]));
      const ratios = theirs ? `${ratio(theirs, fields)}, ${ratio(theirs, comprehension)}` : "";
      row(size, name, spell(fields), spell(comprehension), theirs ? spell(theirs) : "", ratios);
    }
    for (const bench of benches) bench.dispose();
  }
}

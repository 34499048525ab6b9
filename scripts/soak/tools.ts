// One estate, spelt for each tool: files named after random ids, so that an object made twice shows as two files.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const FILES = 8;

/** Resolves to the output of a command, and rejects if it fails. */
export type Command = (line: string) => Promise<string>;

export interface Tool {
  readonly name: string;
  readonly program: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** Another generation replaces every resource, half of them by creating first. */
  declare(directory: string, generation: number): void;
  init(directory: string, run: Command): Promise<unknown>;
  /** The addresses whose creation it says is in doubt. Rejects if the state does not open. */
  doubts(directory: string, run: Command): Promise<string[]>;
  /** The text of its current records. */
  records(directory: string): string;
}

const numbers = Array.from({ length: FILES }, (_, index) => index);

export function namesIn(directory: string): string[] {
  return existsSync(directory) ? readdirSync(directory).sort() : [];
}

export function pravo(script: string, pluginDir: string): Tool {
  const pair = (index: number, generation: number) => `
id${index}: $random.#Resource.random_id & {byte_length: 4, keepers: generation: "${generation}"}
file${index}: $local.#Resource.local_file & {
	filename: "out/${index}-\\(id${index}.hex).txt"
	content:  "x"
	$lifecycle: create_before_destroy: ${index % 2 === 0}
}`;
  const head = `package soak
import "pravo.dev/providers/hashicorp/local"
import "pravo.dev/providers/hashicorp/random"
$local: local.#Provider
$random: random.#Provider`;
  return {
    name: "pravo",
    program: [process.execPath, script],
    env: { PRAVO_PLUGIN_DIR: pluginDir },
    declare: (directory, generation) =>
      writeFileSync(
        join(directory, "main.cue"),
        head + numbers.map((index) => pair(index, generation)).join(""),
      ),
    init: (_, run) => run("init"),
    async doubts(_, run) {
      await run("state verify");
      const calls: { addr: string; call: string }[] = JSON.parse(await run("status --json")).in_doubt;
      return calls.filter(({ call }) => call === "create").map(({ addr }) => addr);
    },
    records(directory) {
      const resources = join(directory, "pravo.state", "resources");
      return namesIn(resources)
        .filter((name) => name.endsWith(".json"))
        .map((name) => readFileSync(join(resources, name), "utf8"))
        .join("\n");
    },
  };
}

export function tofu(program: string, pluginDir: string): Tool {
  const pair = (index: number, generation: number) => `
resource "random_id" "id${index}" {
  byte_length = 4
  keepers     = { generation = "${generation}" }
}
resource "local_file" "file${index}" {
  filename = "out/${index}-\${random_id.id${index}.hex}.txt"
  content  = "x"
  lifecycle { create_before_destroy = ${index % 2 === 0} }
}`;
  const records = (directory: string) => {
    const file = join(directory, "terraform.tfstate");
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  };
  return {
    name: "OpenTofu",
    program: [program],
    env: { CHECKPOINT_DISABLE: "1", TF_CLI_ARGS: "-no-color" },
    declare: (directory, generation) =>
      writeFileSync(join(directory, "main.tf"), numbers.map((index) => pair(index, generation)).join("")),
    init(directory, run) {
      // Beside the root, so that copying the root does not copy them.
      for (const name of ["random", "local"]) {
        const path = join("registry.opentofu.org/hashicorp", name);
        cpSync(join(pluginDir, path), join(directory, "../plugins", path), { recursive: true });
      }
      return run(`init -plugin-dir=${join(directory, "../plugins")}`);
    },
    async doubts(directory) {
      // It takes an empty file for an empty state.
      JSON.parse(records(directory) || "{}");
      return [];
    },
    records,
  };
}

// Follows a page of the manual as its reader would, block by block, in a scratch directory.
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { PRAVO, Scratch, type RunOptions } from "../support/cli.ts";
import { pluginDir } from "../support/providers.ts";
import { CHECKOUT, exchangesIn, type Block } from "./markdown.ts";

export const RUN_LANGUAGES = ["sh", "fish", "console", "cue", "diff", "hcl", "js"];

/** pravo with every prompt answered, and stand-ins for the programs that examples hand its output to. */
const PROGRAMS = {
  pravo: `[ -n "$UNTIL" ] || exec "$NODE" "$PRAVO" "$@" <<<$'yes\\nyes\\nyes'
log=$(mktemp "$HOME/log.XXXXXX")
"$NODE" "$PRAVO" "$@" >"$log" 2>&1 &
until grep -qF -- "$UNTIL" "$log"; do
  kill -0 $! || break
  UNTIL= bash -ec "\${MEANWHILE:-sleep 0.1}" >/dev/null || { kill $!; exit 1; }
done
cat "$log"; kill $! && wait`,
  cue: 'CUE_REGISTRY=none exec "$CUE" "$@"',
  tofu: 'exec "$TOFU" "$@"',
  pass: 'echo "the passphrase of $2"',
  ssh: '[ -n "$1" ]',
  less: "cat",
  dot: "grep digraph",
};

/** What differs from run to run, or between a terminal and a pipe. */
const VARYING: [RegExp, string][] = [
  [/\d{8}T\d{6}Z-[0-9a-f]{6}/g, "TXN"],
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME"],
  [/(?<=TIME |after )(\d+[hms])+|\b(\d+[hms])+(?= ago)/g, "TOOK"],
  [/\b(linux|darwin)_(amd|arm)64\b/g, "PLATFORM"],
  [/(?<=Enter a value:) yes$/gm, ""],
];

/** In `shown`, a line of three dots stands for any lines, and three dots within a line for any text. */
function shows(printed: string, shown: string): boolean {
  const steady = (text: string) => VARYING.reduce((all, [pattern, name]) => all.replace(pattern, name), text);
  const pattern = steady(shown)
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/^ *(\\\.){3}\n/gm, "(?:.*\n)*?")
    .replace(/(\\\.){3}/g, ".*");
  return new RegExp(`^${pattern}$`).test(steady(printed).replace(/[^\n]$/, "$&\n"));
}

export class Session extends Scratch {
  /** Holds the working directory and the variables from one block to the next. */
  readonly #memory = join(dirname(this.dir), "memory");
  #fragments = 0;

  constructor(env: RunOptions["env"] = {}) {
    super();
    const base = dirname(this.dir);
    for (const directory of ["bin", "node_modules"]) mkdirSync(join(base, directory));
    for (const [name, script] of Object.entries(PROGRAMS)) {
      writeFileSync(join(base, "bin", name), `#!/usr/bin/env bash\n${script}\n`);
      chmodSync(join(base, "bin", name), 0o755);
    }
    symlinkSync(CHECKOUT, join(base, "node_modules", "pravo"));
    writeFileSync(this.#memory, "");
    Object.assign(this.env, env, {
      PATH: [join(base, "bin"), dirname(process.execPath), process.env.PATH].join(delimiter),
      NODE: process.execPath,
      PRAVO,
      // Whatever a page says, nothing may leave this machine.
      PRAVO_PLUGIN_DIR: env.PRAVO_PLUGIN_DIR ?? pluginDir,
      NODE_OPTIONS: `--import=${new URL("../support/offline.mjs", import.meta.url)}`,
      AWS_EC2_METADATA_DISABLED: "true",
      CHECKPOINT_DISABLE: "1",
      TF_CLI_ARGS_init: `-plugin-dir=${pluginDir}`,
    });
  }

  /** What the commands print. All must succeed but the last, which must end with `exit`. */
  async bash(script: string, { place = "", marks = {} }: Partial<Block> = {}): Promise<string> {
    const SCRIPT = `exec 2>&1; set -eo pipefail; source "$MEMORY"
trap '{ export -p | grep -vE "^declare -x (UNTIL|MEANWHILE|SCRIPT)="; printf "cd %q" "$PWD"; } >"$MEMORY"' EXIT
${marks.exit ? script.replace(/.*\n*$/, `set +e\n$&\n[ $? = ${marks.exit} ]`) : script}`;
    const env = { SCRIPT, MEMORY: this.#memory, UNTIL: marks.until, MEANWHILE: marks.meanwhile };
    const { code, stdout } = await this.shell('script=$SCRIPT; unset SCRIPT; exec bash -c "$script"', {
      env,
    });
    if (code !== 0) throw new Error(`${place}: ${script.trim()}\nended with ${code}:\n${stdout}`);
    return stdout.replaceAll(this.dir, "/home/you");
  }

  async follow(blocks: readonly Block[]): Promise<void> {
    for (const [index, block] of blocks.entries()) {
      const { language, text, marks, place } = block;
      if (marks.before) await this.bash(marks.before, { place });
      if (language === "sh" || language === "fish") {
        await this.#perform(block);
        continue;
      }
      let check: string | undefined;
      if (language === "console") await this.#converse(block);
      else if (language === "diff") await this.#patch(block);
      else if (marks.file) await this.#put(marks.file, text);
      else if (language === "js") {
        await this.#put("example.mjs", text);
        check = "node example.mjs";
      } else if (language === "hcl") {
        await this.#put("main.tf", text);
        check = "tofu init; tofu apply -auto-approve";
      } else {
        if (/^package /m.test(text)) await this.#put("main.cue", text);
        else await this.#put(`fragment-${++this.#fragments}.cue`, await this.#completed(text));
        if (!/^package /m.test(text) || !blocks[index + 1]?.text.includes("pravo init"))
          check = "pravo init; pravo apply";
      }
      check = marks.check ?? check;
      if (check) await this.bash(check, { place });
    }
  }

  /** A check runs in the block's own shell, where it finds the functions that the block has defined. */
  async #perform(block: Block): Promise<void> {
    const { language, text, marks, place } = block;
    const [, word, meaning] = /^(.*?)=(.*)/.exec(marks.let ?? "") ?? [];
    const spelt = word ? text.replaceAll(word, () => meaning) : text;
    // `set -e` passes over a failure before `&&`.
    const script = spelt.replace(/^[^#\n]* && [^#\n]*/gm, "$& || exit ") + (marks.check ?? "");
    if (language === "fish") this.write({ "../example.fish": script });
    const printed = await this.bash(language === "fish" ? '"$FISH" ../example.fish' : script, block);
    if (marks.prints) expect(printed, place).toContain(marks.prints);
  }

  /** Makes the fragment the root's `inline.cue`, and initialises the root. */
  async declare(fragment: string): Promise<void> {
    await this.#put("inline.cue", await this.#completed(fragment));
    await this.ok("init");
  }

  async #converse(block: Block): Promise<void> {
    const exchanges = exchangesIn(block);
    for (const [index, { command, shown }] of exchanges.entries()) {
      const marks = index === exchanges.length - 1 ? block.marks : {};
      const printed = await this.bash(command, { ...block, marks });
      if (!shows(printed, shown)) expect(printed, `${block.place}: ${command}`).toBe(shown);
    }
  }

  async #patch({ text, marks, place }: Block): Promise<void> {
    const side = (other: string) => text.replace(new RegExp(`^[${other}].*\n`, "gm"), "").replace(/^./gm, "");
    const path = await this.#here(marks.file ?? "main.cue");
    const old = readFileSync(path, "utf8");
    expect(old, place).toContain(side("+"));
    writeFileSync(
      path,
      old.replace(side("+"), () => side("-")),
    );
  }

  /** A fragment as a file of the root's package, with the imports and providers that it takes for granted. */
  async #completed(fragment: string): Promise<string> {
    const clause = await this.bash("grep -hs -m 1 '^package ' *.cue || true");
    const providers = ["archive", "local", "random", "time"].filter((name) => fragment.includes(`$${name}`));
    const imports = [
      ...(/\bpravo\.#/.test(fragment) ? ["pravo.dev/pravo"] : []),
      ...providers.map((name) => `pravo.dev/providers/hashicorp/${name}`),
    ].filter((path) => !fragment.includes(`"${path}"`));
    return [
      clause.split("\n")[0] || "package main",
      ...imports.map((path) => `import "${path}"`),
      fragment,
      ...providers.map((name) => `$${name}: ${name}.#Provider\n`),
    ].join("\n");
  }

  async #put(name: string, text: string): Promise<void> {
    writeFileSync(await this.#here(name), text);
  }

  async #here(name: string): Promise<string> {
    return join((await this.bash("pwd")).trim().replace("/home/you", this.dir), name);
  }
}

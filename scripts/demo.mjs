// Takes examples/demo through an apply, a change, its history and a rollback, in a scratch directory.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { styleText } from "node:util";

const checkout = join(import.meta.dirname, "..");
const directory = mkdtempSync(join(tmpdir(), "pravo-demo-"));
const specification = join(directory, "main.cue");
const coloured = process.stdout.isTTY && !process.env.NO_COLOR;

function say(style, text) {
  console.log(coloured ? styleText(style, text) : text);
}

function explain(text) {
  say("cyan", `\n# ${text}`);
}

function attempt(...words) {
  say("bold", `$ pravo ${words.join(" ")}`);
  const options = { cwd: directory, stdio: ["ignore", "inherit", "inherit"] };
  return spawnSync(process.execPath, [join(checkout, "bin", "pravo.js"), ...words], options).status ?? 1;
}

function pravo(...words) {
  const status = attempt(...words);
  if (status !== 0) process.exit(status);
}

function hasConda() {
  const suffix = process.platform === "win32" ? ".exe" : "";
  const directories = (process.env.PATH ?? "").split(delimiter);
  return ["micromamba", "mamba", "conda"].some((name) =>
    directories.some((path) => existsSync(join(path, name + suffix))),
  );
}

function initialise() {
  copyFileSync(join(checkout, "examples", "demo", "main.cue"), specification);
  const chosen = process.env.PRAVO_PROVIDER_MIRROR || process.env.PRAVO_PLUGIN_DIR;
  const status = attempt("init", ...(!chosen && hasConda() ? ["--provider-mirror", "conda-forge"] : []));
  if (status === 0) return;
  // Any other status is a fault in the example, and CI must not pass without having run the providers.
  if (status !== 1 || process.env.CI === "true") process.exit(status);
  explain("No provider could be had, so the demo runs on the built-in pravo.#Value.");
  copyFileSync(join(checkout, "examples", "demo", "builtin", "main.cue"), specification);
  pravo("init");
}

explain(`This is examples/demo/main.cue, in ${directory}. First get its providers.`);
initialise();

explain("Create what it declares.");
pravo("apply", "--auto-approve");

explain("Change `workers: 2` to `workers: 8`. Only what reads it is planned again.");
writeFileSync(specification, readFileSync(specification, "utf8").replace("workers: 2", "workers: 8"));
pravo("apply", "--auto-approve");

explain("Each plan and apply is in the log.");
pravo("state", "log");

explain("So any past state can be read.");
pravo("output", "--at", "head~1");

explain("And the infrastructure can return to it, together with the specification.");
pravo("rollback", "--to", "head~1", "--write", "--auto-approve");

explain("The directory is yours to explore or delete:");
console.log(
  `node ${JSON.stringify(join(checkout, "bin", "pravo.js"))} -C ${JSON.stringify(directory)} state log`,
);

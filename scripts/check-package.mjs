// Installs the last commit as a user would, from a clone, a tarball and git, and runs the first lesson on each.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const checkout = join(import.meta.dirname, "..");
const work = mkdtempSync(join(tmpdir(), "pravo-package-"));
const clone = join(work, "clone");
process.on("exit", () => rmSync(work, { recursive: true, force: true }));

// `npm run` passes its settings on, and they would point the installs back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:package|lifecycle|config_(?:local_prefix|prefix|global_prefix))/.test(name),
  ),
);

function run(cwd, command, ...words) {
  console.log(`$ ${command} ${words.join(" ")}`);
  execFileSync(command, words, { cwd, env, stdio: ["ignore", "inherit", "inherit"] });
}

/** A command as the manual has it. test/docs/pages.test.ts looks for its text here. */
function follow(cwd, line, ...more) {
  run(cwd, ...line.split(" "), ...more);
}

const QUIET = ["--no-audit", "--no-fund"];

function install(name, spec) {
  const prefix = join(work, name);
  run(work, "npm", "install", "--global", "--prefix", prefix, ...QUIET, spec);
  return prefix;
}

const LESSON = "test/commands/first-lesson.test.ts";
const REGISTRY = "test/install/commands.test.ts";
/** Loads the package's copy of OpenPGP.js, and all that it asks for. */
const SIGNATURES = "test/install/signatures.long.test.ts";

function passes(file, executable, stdio) {
  const suite = file.endsWith(".long.test.ts") ? ["--config", "test/vitest.long.config.ts"] : [];
  const vitest = join(checkout, "node_modules", "vitest", "vitest.mjs");
  const options = { cwd: checkout, env: { ...env, CI: "true", PRAVO_UNDER_TEST: executable }, stdio };
  return spawnSync(process.execPath, [vitest, "run", ...suite, file], options).status === 0;
}

/** Node finds the package from here as it would from a project that depends on it. */
function useLibrary(directory) {
  writeFileSync(join(directory, "use.mts"), 'import { Root } from "pravo";\n\nconsole.log(Root.name);\n');
  const types = ["--types", "node", "--typeRoots", join(checkout, "node_modules", "@types")];
  const tsc = join(checkout, "node_modules", ".bin", "tsc");
  run(directory, tsc, "--strict", "--module", "nodenext", "--target", "es2023", ...types, "use.mts");
  run(directory, process.execPath, "use.mjs");
}

function check(holds, complaint) {
  if (holds) return;
  console.error(`The package check failed: ${complaint}.`);
  process.exit(1);
}

run(work, "git", "clone", "--quiet", checkout, clone);
const fromGit = install("from-git", `git+${pathToFileURL(clone)}`);

follow(clone, "npm install --global .", "--prefix", join(work, "linked"), ...QUIET);
check(passes(LESSON, join(work, "linked", "bin", "pravo"), "inherit"), "the linked pravo fails the lesson");
follow(clone, "npm run format");
run(clone, "git", "diff", "--exit-code");

follow(clone, "npm pack", "--loglevel=warn", "--pack-destination", work);
const tarball = join(
  work,
  readdirSync(work).find((name) => name.endsWith(".tgz")),
);
const fromTarball = install("from-tarball", tarball);
rmSync(clone, { recursive: true });

const project = join(work, "project");
mkdirSync(project);
writeFileSync(join(project, "package.json"), "{}\n");
follow(project, "npm install PATH".replace("PATH", `../${basename(tarball)}`), ...QUIET);
useLibrary(project);

const broken = join(work, "broken.js");
writeFileSync(broken, "process.exit(1);\n", { mode: 0o755 });
check(!passes(LESSON, broken, "ignore"), "the lesson passes without running the installed command");

for (const prefix of [fromGit, fromTarball]) {
  run(work, join(prefix, "bin", "pravo"), "version");
  useLibrary(join(prefix, "lib"));
  check(
    existsSync(join(prefix, "lib/node_modules/pravo/dist/LICENSES.txt")),
    `${prefix} lacks the libraries' licences`,
  );
  for (const file of [LESSON, REGISTRY, SIGNATURES]) {
    check(passes(file, join(prefix, "bin", "pravo"), "inherit"), `the pravo in ${prefix} fails ${file}`);
  }
}

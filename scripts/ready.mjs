// Makes a checkout ready to run: installs the dependencies if they are missing, and builds if dist/ is stale.
// It imports nothing but Node's own modules, since it runs before any other is there.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";

const root = join(import.meta.dirname, "..");
const readJson = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));
const isLink = (path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();

function run(command, words, options) {
  // Standard output is left to the caller: `npm pack --json` prints its answer there.
  const { status, error } = spawnSync(command, words, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (error) console.error(`Cannot run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function hasDependencies() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json").packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return (
      existsSync(join(root, manifest)) &&
      readJson(manifest).version === locked[`node_modules/${name}`]?.version
    );
  });
}

function installDependencies() {
  // A linked node_modules belongs to someone else, and installing would empty it.
  if (isLink(join(root, "node_modules"))) return;
  if (hasDependencies()) return;
  console.error("Installing dependencies...");
  // During `npm install --global` the environment says to install globally and without devDependencies.
  const flags = [
    "--global=false",
    "--location=project",
    `--prefix=${root}`,
    "--include=dev",
    "--dry-run=false",
  ];
  // No dependency needs its install script, and this package's own would lead back here.
  const words = ["ci", ...flags, "--ignore-scripts", "--no-audit", "--no-fund"];
  const npm = process.env.npm_execpath;
  if (npm?.endsWith("npm-cli.js")) run(process.execPath, [npm, ...words]);
  else run("npm", words, { shell: process.platform === "win32" });
}

function fingerprintOfSources() {
  const below = (directory) =>
    readdirSync(join(root, directory), { recursive: true }).map((name) => join(directory, name));
  const hash = createHash("sha256");
  for (const path of [
    "package.json",
    "package-lock.json",
    ...["commands", "scripts", "src"].flatMap(below),
  ].sort()) {
    const { size, mtimeMs } = statSync(join(root, path));
    hash.update(`${path} ${size} ${mtimeMs}\n`);
  }
  return hash.digest("hex");
}

function buildIfStale() {
  const stamp = join(root, "dist", ".sources");
  const fingerprint = fingerprintOfSources();
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === fingerprint) return;
  run(process.execPath, [join(root, "scripts", "build.mjs")]);
  writeFileSync(stamp, fingerprint);
}

/**
 * To prepare a global install from git, npm runs `npm install` in a temporary clone, still in global mode. That
 * puts a link to the clone where the package is about to be unpacked, and the clone is then deleted. The same
 * step discards dependencies that were already unpacked there, which is why package.json bundles them.
 */
function undoGlobalLink() {
  const prefix = process.env.npm_config_global_prefix;
  if (!prefix || !basename(root).startsWith("git-clone")) return;
  const target = join(
    prefix,
    process.platform === "win32" ? "" : "lib",
    "node_modules",
    readJson("package.json").name,
  );
  if (!isLink(target) || !existsSync(target) || realpathSync(target) !== root) return;
  unlinkSync(target);
  mkdirSync(target);
}

installDependencies();
buildIfStale();
undoGlobalLink();

// Starts the bundled command with what V8 compiled of it last time: compiling is much of a short run.
import { accessSync, constants, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type * as V8 from "node:v8";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import type * as Bundle from "./index.ts";

/** The bundle's file, named after its contents by the build. */
declare const BUNDLE_NAME: string;

const EVALUATING = new Set(["apply", "eval", "plan", "validate"]);
/** Each of these has a cache of its own, since loading code that will not run costs too. */
const FREQUENT = new Set(["--help", "__complete", "output", "state", ...EVALUATING]);
/** The first run that takes this long has probably reached more of the code, and can afford to save it. */
const LONG_RUN_SECONDS = 1.5;
/** With V8's own limit, optimising takes more processor time than evaluating does. */
const MODEST_INLINING = "--max-inlined-bytecode-size-cumulative=150";
/** The evaluator's work is spread over many functions, which V8's own budget leaves unoptimised for too long. */
const EARLY_OPTIMISING = "--interrupt-budget=25000";

interface Saved {
  readonly compiled: Buffer;
  readonly isFromLongRun: boolean;
}

/** Beside the bundle if this user may write there, as Python does it. */
function cacheDirectory(): string {
  try {
    accessSync(import.meta.dirname, constants.W_OK);
    return join(import.meta.dirname, "compiled");
  } catch {
    return join(process.env.PRAVO_HOME || join(homedir(), ".pravo"), "compiled");
  }
}

function cacheFile(filename: string, command: string): string {
  return join(cacheDirectory(), `${basename(filename)}-${process.version}-${process.arch}-${command}`);
}

/** The cache is only a convenience, so no failure of it is one of the command. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** V8 does not check what it is given, and would crash on damaged code. */
function trailerOf({ compiled, isFromLongRun }: Saved): Buffer {
  return Buffer.from(Uint32Array.of(crc32(compiled), Number(isFromLongRun)).buffer);
}

function save(file: string, saved: Saved): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, Buffer.concat([saved.compiled, trailerOf(saved)]));
}

function restore(file: string): Saved | undefined {
  const bytes = readFileSync(file);
  const [compiled, trailer] = [bytes.subarray(0, -8), bytes.subarray(-8)];
  const saved = { compiled, isFromLongRun: trailer.readUInt32LE(4) !== 0 };
  return trailerOf(saved).equals(trailer) ? saved : undefined;
}

function compile(filename: string, command: string): Script {
  const found = attempt(() => restore(cacheFile(filename, command)));
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData: found?.compiled });
  const used = script.cachedDataRejected ? undefined : found;
  process.once("exit", (code) => {
    const isFromLongRun = process.uptime() > LONG_RUN_SECONDS;
    if (code !== 0 || (used && (used.isFromLongRun || !isFromLongRun))) return;
    // V8 forgets code that has not run for a while, so the newer may be the smaller.
    const newer = script.createCachedData();
    const compiled = used && used.compiled.length > newer.length ? used.compiled : newer;
    attempt(() => save(cacheFile(filename, command), { compiled, isFromLongRun }));
  });
  return script;
}

const requireOthers = createRequire(import.meta.filename);

/** Runs one of the build's scripts, once. They name each other by relative paths. */
function load(name: string, command: string): unknown {
  const filename = join(import.meta.dirname, name);
  const known = requireOthers.cache[filename];
  if (known) return known.exports;
  const module = { exports: {}, loaded: true } as NodeJS.Module;
  // oclif finds the commands by requiring the bundle, and must find this copy.
  requireOthers.cache[filename] = module;
  const require = Object.assign(
    (id: string): unknown => (id.startsWith("./") ? load(id, command) : requireOthers(id)),
    { resolve: requireOthers.resolve },
  );
  const run = compile(filename, command).runInThisContext() as (...scope: unknown[]) => void;
  run(module, module.exports, require, filename, import.meta.dirname);
  return module.exports;
}

const argv = process.argv.slice(2);
const command = argv.findLast((word) => FREQUENT.has(word)) ?? "other";
if (EVALUATING.has(command))
  (requireOthers("node:v8") as typeof V8).setFlagsFromString(`${MODEST_INLINING} ${EARLY_OPTIMISING}`);
void (load(BUNDLE_NAME, command) as typeof Bundle).main(argv);

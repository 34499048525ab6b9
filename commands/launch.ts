// Starts the bundled command with what V8 compiled of it last time: compiling was half of a short run.
import { accessSync, constants, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import type * as Bundle from "./index.ts";

/** The bundle's file, named after its contents by the build. */
declare const BUNDLE_NAME: string;

/** Each of these has a cache of its own, since loading code that will not run costs too. */
const FREQUENT = new Set(["--help", "__complete", "apply", "eval", "output", "plan", "state", "validate"]);
/** A run this long may have reached code that earlier ones did not, and can afford to look. */
const LONG_RUN_SECONDS = 1.5;
const WORTHWHILE_GROWTH = 1.05;

/** Beside the bundle if this user may write there, as Python does it. */
function cacheDirectory(): string {
  try {
    accessSync(import.meta.dirname, constants.W_OK);
    return join(import.meta.dirname, "compiled");
  } catch {
    return join(process.env.PRAVO_HOME || join(homedir(), ".pravo"), "compiled");
  }
}

function cacheFile(argv: readonly string[]): string {
  const command = argv.findLast((word) => FREQUENT.has(word)) ?? "other";
  return join(cacheDirectory(), `${BUNDLE_NAME}-${process.version}-${process.arch}-${command}`);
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
function checksumOf(compiled: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(crc32(compiled)).buffer);
}

function save(file: string, compiled: Buffer): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, Buffer.concat([compiled, checksumOf(compiled)]));
}

function restore(file: string): Buffer | undefined {
  const bytes = readFileSync(file);
  const compiled = bytes.subarray(0, -Uint32Array.BYTES_PER_ELEMENT);
  return checksumOf(compiled).equals(bytes.subarray(compiled.length)) ? compiled : undefined;
}

function load(argv: readonly string[]): typeof Bundle {
  const filename = join(import.meta.dirname, BUNDLE_NAME);
  const file = attempt(() => cacheFile(argv));
  const cachedData = attempt(() => (file === undefined ? undefined : restore(file)));
  const source = `(function (module, require, __filename, __dirname) {${readFileSync(filename, "latin1")}\n})`;
  const script = new Script(source, { filename, cachedData });
  const knownBytes = script.cachedDataRejected ? 0 : (cachedData?.length ?? 0);
  process.once("exit", (code) => {
    if (file === undefined || code !== 0 || (knownBytes > 0 && process.uptime() < LONG_RUN_SECONDS)) return;
    const compiled = script.createCachedData();
    if (compiled.length > knownBytes * WORTHWHILE_GROWTH) attempt(() => save(file, compiled));
  });
  const require = createRequire(filename);
  const module = { exports: {}, loaded: true } as NodeJS.Module;
  // oclif finds the commands by requiring the bundle, and must not load a second copy.
  require.cache[filename] = module;
  (script.runInThisContext() as (...scope: unknown[]) => void)(
    module,
    require,
    filename,
    import.meta.dirname,
  );
  return module.exports as typeof Bundle;
}

const argv = process.argv.slice(2);
void load(argv).main(argv);

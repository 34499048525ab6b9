import { randomBytes } from "node:crypto";
import { hostname, userInfo } from "node:os";
import { isAlive, thisRunner, type Runner } from "../log/runner.ts";
import type { Random } from "../log/seal.ts";
import { readPassphrase, type Environment } from "./passphrase.ts";

/** All that a store takes from its process, so that a simulation can stand in for it. The clock is the log's. */
export interface Surroundings {
  readonly env: Environment;
  /** For ids, salts and keys. */
  readonly random: Random;
  readonly user: string;
  readonly host: string;
  readonly runner: Runner;
  /** Undefined where that cannot be told. */
  isAlive(runner: Runner): boolean | undefined;
  passphrase(): Promise<string | undefined>;
}

export function surroundingsOf(env: Environment): Surroundings {
  let passphrase: Promise<string | undefined> | undefined;
  return {
    env,
    random: pooledRandom(),
    user: userName(env),
    host: hostname(),
    runner: thisRunner(),
    isAlive,
    passphrase: () => (passphrase ??= readPassphrase(env, "PRAVO_STATE_KEY")),
  };
}

/** Each payload takes a salt, and a call to the system costs more than the rest of its encoding. */
function pooledRandom(): Random {
  let pool = Buffer.alloc(0);
  return (bytes) => {
    if (pool.length < bytes) pool = randomBytes(Math.max(bytes, 4096));
    const taken = pool.subarray(0, bytes);
    pool = pool.subarray(bytes);
    return taken;
  };
}

function userName(env: Environment): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no entry in the password file.
    return env["USER"] ?? "unknown";
  }
}

import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where downloads are kept from one run of the tests to the next. */
export const SHARED_HOME = resolve(process.env.PRAVO_HOME || join(homedir(), ".pravo"));

/** Tests that need something which cannot be had are skipped, except in CI. */
export function unavailable(what: string, reason: string): undefined {
  if (process.env.CI === "true") throw new Error(`CI needs ${what}: ${reason}`);
  console.warn(`Skipping the tests that need ${what}: ${reason}`);
  return undefined;
}

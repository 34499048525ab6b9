import { runCommandLine } from "./frame/main.ts";
import { Version } from "./version.ts";

/**
 * Every command, by oclif's id. All of them load on each run, so each imports what does its work with
 * `await import()`.
 */
export const commands = {
  version: Version,
};

export function main(argv: readonly string[]): Promise<void> {
  return runCommandLine(argv, import.meta.filename);
}

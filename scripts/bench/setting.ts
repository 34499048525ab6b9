import { join } from "node:path";
import { Bench } from "./measure.ts";

/** What the cases of the benchmark are given. */
export interface Setting {
  readonly sizes: readonly number[];
  readonly rounds: number;
  /** How long a long history is. */
  readonly events: number;
  /** A filesystem mirror of the real providers. */
  readonly pluginDir: string;
  /** Whether to leave the reference programs out. */
  readonly alone: boolean;
}

export function pravoBench({ pluginDir }: Setting, env: NodeJS.ProcessEnv = {}): Bench {
  const program = join(import.meta.dirname, "../../bin/pravo.js");
  return new Bench([process.execPath, program], { PRAVO_PLUGIN_DIR: pluginDir, ...env });
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

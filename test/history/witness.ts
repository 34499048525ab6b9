// Runs commands, keeps all that they print, and looks for secrets in that and on disk.
import { createHash } from "node:crypto";
import { expect } from "vitest";
import type { RunOptions, Scratch } from "../support/cli.ts";
import { filesHolding, holds } from "./disk.ts";

export function digestsOf(secret: string) {
  return ["md5", "sha1", "sha256", "sha512"]
    .map((algorithm) => createHash(algorithm).update(secret).digest())
    .flatMap((digest) => [digest.toString("hex"), digest.toString("base64")]);
}

export function witness(root: Scratch) {
  const seen: { command: string; output: string }[] = [];
  return {
    seen,
    run: async (command: string, code = 0, options?: RunOptions) => {
      const { output, ...result } = await root.run(command, options);
      expect.soft(result.code, `${command}\n${output}`).toBe(code);
      seen.push({ command, output });
      return output;
    },
    /** The lines that give a secret away, in what the commands from number `from` on printed. */
    leaks: (secrets: readonly string[], from = 0) => {
      const digests = secrets.flatMap(digestsOf);
      const isLeak = (line: string) =>
        secrets.some((secret) => holds(line, secret)) || digests.some((digest) => line.includes(digest));
      return seen.slice(from).flatMap(({ command, output }) =>
        output
          .split("\n")
          .filter(isLeak)
          .map((line) => `${command}: ${line}`),
      );
    },
    onDisk: (secrets: readonly string[]) => filesHolding(secrets, root.dir, String(root.env.HOME)),
  };
}

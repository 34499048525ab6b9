// Runs random CUE programs, and prints each failure cut down to what it needs.
//
//   npx tsx scripts/fuzz-cue.ts [--seed N] [--runs N] [--law WORD]   checks the laws of the language
//   npx tsx scripts/fuzz-cue.ts [--seed N] [--runs N] --cue PROGRAM  compares with the reference implementation
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { anyProgram, type Law, laws } from "../test/cue/fuzz/laws.ts";
import { exported } from "../test/cue/fuzz/outcome.ts";
import { shrink } from "../test/cue/fuzz/rewrite.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "0" },
    runs: { type: "string", default: "2000" },
    finds: { type: "string", default: "10" },
    law: { type: "string", default: "" },
    cue: { type: "string" },
  },
});

function agreesWith(cue: string): Law {
  return {
    program: anyProgram,
    async check(text) {
      const ours = await exported(text);
      const env = { ...process.env, CUE_REGISTRY: "none" };
      const run = spawnSync(cue, ["export", "-"], { input: text, encoding: "utf8", env, timeout: 2000 });
      if (run.error && run.pid === 0) throw run.error;
      // It crashes on some programs, and then has no answer to compare.
      if (run.status !== 0 && run.status !== 1) return false;
      const theirs = run.status === 0 ? JSON.parse(run.stdout) : "error";
      const kind = ours === "error" || ours === "limit" ? ours : theirs === "error" ? "accepted" : "wrong";
      const answers = `${JSON.stringify(ours)}, where cue gives ${run.stderr.split("\n")[0] || JSON.stringify(theirs)}`;
      assert.deepEqual(ours, theirs, `${kind}\n${answers}`);
      return ours !== "error";
    },
  };
}

const chosen =
  values.cue === undefined
    ? Object.entries(laws).filter(([name]) => name.includes(values.law))
    : [["it agrees with cue", agreesWith(values.cue)] as const];

for (const [name, law] of chosen) {
  const failure = (text: string, seed: number) => law.check(text, seed).then(() => undefined, String);
  const kindOf = (message: string | undefined) => message?.split("\n")[0];
  const finds = new Set<string>();
  const counts = { runs: 0, "with a value": 0, failed: 0 };
  for (let seed = Number(values.seed); counts.runs < Number(values.runs); seed++, counts.runs++) {
    const text = law.program(seed);
    const outcome = await law.check(text, seed).catch(String);
    if (outcome === true) counts["with a value"]++;
    if (typeof outcome !== "string") continue;
    process.exitCode = 1;
    if (counts.failed++ >= Number(values.finds)) continue;
    const refused = (await exported(text)) === "error";
    const small = await shrink(
      text,
      async (smaller) =>
        refused === ((await exported(smaller)) === "error") &&
        kindOf(await failure(smaller, seed)) === kindOf(outcome),
    );
    if (!finds.has(small)) console.log(`--- seed ${seed}\n${small.trim()}\n=> ${await failure(small, seed)}`);
    finds.add(small);
  }
  console.log(name, counts);
}

// Runs random CUE programs, and prints each failure cut down to what it needs.
//
//   npx tsx scripts/fuzz-cue.ts [--seed N] [--runs N] [--law WORD]   checks the laws of the language
//   npx tsx scripts/fuzz-cue.ts [--seed N] [--runs N] --cue PROGRAM  compares with the reference implementation
//
// With --cycles the programs to compare are cyclic, and the most processor time that one took is printed.
import assert from "node:assert/strict";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { cyclicProgram } from "../test/cue/fuzz/cycles.ts";
import { anyProgram, type Law, laws } from "../test/cue/fuzz/laws.ts";
import { exported } from "../test/cue/fuzz/outcome.ts";
import { Random } from "../test/cue/fuzz/random.ts";
import { referenceExport, referenceExports } from "../test/cue/fuzz/reference.ts";
import { shrink } from "../test/cue/fuzz/rewrite.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "0" },
    runs: { type: "string", default: "2000" },
    finds: { type: "string", default: "10" },
    law: { type: "string", default: "" },
    cue: { type: "string" },
    cycles: { type: "boolean", default: false },
  },
});

const BATCH = Math.min(200, Number(values.runs));
const measured = { "that cue does not finish": 0, "most milliseconds": 0 };

async function timedExport(text: string): Promise<unknown> {
  const start = process.cpuUsage();
  const outcome = await exported(text);
  const { user, system } = process.cpuUsage(start);
  measured["most milliseconds"] = Math.max(measured["most milliseconds"], Math.round((user + system) / 1000));
  return outcome;
}

function agreesWith(cue: string): Law {
  const expected = new Map<string, unknown>();
  return {
    program(seed) {
      // Cyclic programs go to cue one by one, since many would take a batch down with them.
      if (values.cycles) return cyclicProgram(new Random(seed));
      const text = anyProgram(seed);
      if (expected.has(text)) return text;
      const texts = Array.from({ length: BATCH }, (_, index) => anyProgram(seed + index));
      expected.clear();
      referenceExports(cue, texts).forEach((outcome, index) => expected.set(texts[index], outcome));
      return text;
    },
    async check(text) {
      const ours = await timedExport(text);
      // A batch only saves time: any difference is put to cue again, in a program of its own.
      const theirs = isDeepStrictEqual(ours, expected.get(text)) ? ours : referenceExport(cue, text);
      if (theirs === undefined && ours !== "limit") {
        measured["that cue does not finish"]++;
        return false;
      }
      const kind = ours === "error" || ours === "limit" ? ours : theirs === "error" ? "accepted" : "wrong";
      assert.deepEqual(
        ours,
        theirs,
        `${kind}\n${JSON.stringify(ours)}, where cue gives ${JSON.stringify(theirs)}`,
      );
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
  const seedsByKind = new Map<string | undefined, number[]>();
  for (let seed = Number(values.seed); counts.runs < Number(values.runs); seed++, counts.runs++) {
    const text = law.program(seed);
    const outcome = await law.check(text, seed).catch(String);
    if (outcome === true) counts["with a value"]++;
    if (typeof outcome !== "string") continue;
    process.exitCode = 1;
    seedsByKind.set(kindOf(outcome), [...(seedsByKind.get(kindOf(outcome)) ?? []), seed]);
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
  console.log(name, values.cycles ? { ...counts, ...measured } : counts);
  for (const [kind, seeds] of seedsByKind) console.log(`${seeds.length} × ${kind}: seeds ${seeds.join(" ")}`);
}

// Fuzzes the CUE parser and formatter, and prints each failure cut down to what it needs.
//
//   npx tsx scripts/fuzz-cue-syntax.ts [--seed N] [--runs N] [FILE.cue...]
//
// The files, if any, are what it mutates.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Random } from "../test/cue/fuzz/random.ts";
import { checkSyntax, mutate, tour } from "../test/cue/fuzz/syntax.ts";

const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: "0" }, runs: { type: "string", default: "100000" } },
  allowPositionals: true,
});
const samples = positionals.length > 0 ? positionals.map((path) => readFileSync(path, "utf8")) : [tour];

function failure(text: string): string | undefined {
  try {
    checkSyntax(text);
    return undefined;
  } catch (error) {
    return String(error).split("\n")[0];
  }
}

function shrink(text: string): string {
  for (let size = text.length; size > 0; size--) {
    for (let at = 0; at + size <= text.length; at += size > 20 ? 3 : 1) {
      const smaller = text.slice(0, at) + text.slice(at + size);
      if (failure(smaller) !== undefined) return shrink(smaller);
    }
    if (size > 40) size >>= 1;
  }
  return text;
}

const finds = new Set<string>();
for (let run = 0; run < Number(values.runs) && finds.size < 20; run++) {
  const random = new Random(Number(values.seed) + run);
  const text = mutate(random, random.pick(samples));
  if (failure(text) === undefined) continue;
  const small = shrink(text);
  if (!finds.has(small)) console.log(JSON.stringify(small), failure(small));
  finds.add(small);
}
console.log(`${finds.size} finds`);
process.exitCode = finds.size > 0 ? 1 : 0;

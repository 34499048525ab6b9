// The measurements that the manual tells how to repeat, each at its smallest size. The last value of a flag counts.
import { expect } from "vitest";
import { trial } from "./trial.ts";

const SMALLEST = "--sizes 4 --rounds 1 --events 100 --alone";

function script(examples: string[], line: (...examples: string[]) => string, printed: RegExp) {
  return trial(
    examples,
    async (root, ...all) => expect(await root.bash(line(...all))).toMatch(printed),
    "clone",
  );
}

function benchmark(examples: string[], lastRow: string) {
  const line = (...parts: string[]) => `npm run bench -- ${parts.join(" ")} ${SMALLEST}`;
  return script(examples, line, new RegExp(`^\\|.*${lastRow}.*\\| \\d+\\.\\d+ s`, "m"));
}

export const SCRIPTS = [
  benchmark(["aws --rounds 1"], "Full plan"),
  benchmark(["estate floor --sizes 4,1000", "--sizes 10000 --rounds 1"], "First apply"),
  benchmark(["shapes --sizes 1000,10000 --rounds 1"], "chain"),
  benchmark(["history --rounds 5"], "state log link5"),
  benchmark(["bucket --rounds 1"], "with no replica"),
  benchmark(["evaluation --sizes 1000,10000 --rounds 7"], "4"),
  benchmark(["start --rounds 7"], "pravo output"),
  benchmark(["page --sizes 200,10000"], "15"),
  script(["npm run soak"], (soak) => `${soak} -- --kills 1 --alone`, /did not converge \| 0 \|/),
  script(
    ["npx tsx scripts/damage-state.ts 200"],
    (damage) => damage.replace(/\d+$/, "1"),
    /^1 trials: .* broken in 0$/m,
  ),
  script(
    ["npx tsx scripts/fuzz-cue.ts --cue PATH"],
    (fuzz) => `${fuzz.replace("PATH", '"$CUE"')} --runs 3`,
    /runs: 3, .* failed: 0/,
  ),
];

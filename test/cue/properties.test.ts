import { expect, test } from "vitest";
import { laws } from "./fuzz/laws.ts";

const RUNS = 250;

// `scripts/fuzz-cue.ts` runs the same laws for longer, and cuts a failing program down.
test.each(Object.entries(laws))("%s", async (_, law) => {
  let telling = 0;
  for (let seed = 0; seed < RUNS; seed++) {
    const text = law.program(seed);
    const told = await law.check(text, seed).catch((cause) => {
      throw new Error(`seed ${seed}:\n${text}`, { cause });
    });
    if (told) telling++;
  }
  expect(telling).toBeGreaterThan(RUNS / 3);
});

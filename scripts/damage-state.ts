// Damages a state again and again, and checks that no question gets a wrong answer and that repair restores it.
// Usage: npx tsx scripts/damage-state.ts [TRIALS]
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { answers, buildVictim, trial } from "../test/state/damage.ts";

type Outcome = Awaited<ReturnType<typeof trial>>;

const [trials = "200", scratch, from] = process.argv.slice(2);
if (scratch === undefined) await supervise();
else await work(scratch, Number(from));

/** Damage can make LevelDB abort, so trials run in a child, and a new one takes up the trial that ended the last. */
async function supervise(): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), "pravo-damage-"));
  await buildVictim(join(directory, "whole"));
  const outcomes: Outcome[] = [];
  const aborted = new Set<number>();
  for (;;) {
    const child = fork(import.meta.filename, [
      trials,
      directory,
      String(aborted.size === 0 ? -1 : outcomes.length),
    ]);
    child.on("message", (outcome) => outcomes.push(outcome as Outcome));
    await once(child, "close");
    if (outcomes.length >= Number(trials)) break;
    if (!child.signalCode || aborted.has(outcomes.length))
      throw new Error(`trial ${outcomes.length} cannot be run`);
    aborted.add(outcomes.length);
  }
  rmSync(directory, { recursive: true });

  const broken = outcomes.filter(({ faults }) => faults.length > 0);
  for (const { seed, injury, faults } of broken)
    console.log(`trial ${seed}, ${injury}:\n  ${faults.join("\n  ")}`);
  for (const { seed, injury, verdict } of outcomes) {
    if (verdict === "whole") console.log(`trial ${seed}, ${injury}: verify found the state whole`);
  }
  const reported = outcomes.filter(({ verdict }) => verdict === "damaged").length;
  const refused = outcomes.filter((outcome) => outcome.refused).length;
  console.log(
    `${outcomes.length} trials: verify reported ${reported}, a command refused ${refused}, ` +
      `LevelDB aborted in ${aborted.size}, promises were broken in ${broken.length}`,
  );
  process.exitCode = broken.length > 0 ? 1 : 0;
}

async function work(directory: string, abortedIn: number): Promise<void> {
  const [whole, copy] = [join(directory, "whole"), join(directory, "copy")];
  rmSync(copy, { recursive: true, force: true });
  cpSync(whole, copy, { recursive: true });
  const expected = await answers(copy);
  for (let seed = Math.max(0, abortedIn); seed < Number(trials); seed++) {
    process.send?.(await trial(whole, copy, seed, expected, seed !== abortedIn));
  }
}

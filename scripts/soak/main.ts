// npm run soak -- [--kills 200] [--seed 1] [--jobs 2] [--alone]
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { getProviders } from "../../test/support/setup.ts";
import { referenceTofu } from "../../test/support/tools.ts";
import { table } from "../bench/measure.ts";
import { isClean, Soak, type Trial } from "./soak.ts";
import { pravo, tofu, type Tool } from "./tools.ts";

const { values } = parseArgs({
  options: {
    kills: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
    jobs: { type: "string", default: "2" },
    alone: { type: "boolean", default: false },
  },
});
const [kills, seed, jobs] = [values.kills, values.seed, values.jobs].map(Number);
if (![kills, seed, jobs].every((number) => Number.isInteger(number) && number > 0)) {
  console.error("--kills, --seed and --jobs take whole numbers of at least 1.");
  process.exit(1);
}

async function trialsOf(tool: Tool): Promise<Trial[]> {
  const soak = new Soak(tool, seed);
  await soak.prepare();
  const trials = await pLimit(jobs).map(Array.from({ length: kills }).keys(), async (number) => {
    const trial = await soak.trial(number);
    console.error(
      `${tool.name} ${number + 1}/${kills} ${trial.work}: ${isClean(trial) ? "clean" : JSON.stringify(trial)}`,
    );
    return trial;
  });
  soak.dispose();
  return trials;
}

const providers = await getProviders();
if (!providers) process.exit(1);
const peer = values.alone ? undefined : await referenceTofu();
const tools = [
  pravo(join(import.meta.dirname, "../../bin/pravo.js"), providers.pluginDir),
  ...(peer === undefined ? [] : [tofu(peer, providers.pluginDir)]),
];
const results: Trial[][] = [];
for (const tool of tools) results.push(await trialsOf(tool));

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}; seed ${seed}.`);
const row = table(`${kills} kills`, ["", ...tools.map(({ name }) => name)]);
const MEASURES: Record<string, (trial: Trial) => number | boolean> = {
  "Kills after which the state did not open": ({ unopened }) => unopened !== undefined,
  "Kills that left a file neither recorded nor named as in doubt": ({ unaccounted }) =>
    unaccounted.length > 0,
  "Kills that left a file unrecorded, and named as in doubt": ({ inDoubt }) => inDoubt.length > 0,
  "Kills after which the next run did not converge": ({ unconverged }) => unconverged !== undefined,
  "Files left unmanaged after the next run": ({ orphans }) => orphans.length,
};
for (const [name, measure] of Object.entries(MEASURES))
  row(name, ...results.map((trials) => trials.reduce((sum, trial) => sum + Number(measure(trial)), 0)));
if (!results[0].every(isClean)) process.exitCode = 1;

// npm run bench -- [CASE...] [--sizes 4,1000,10000] [--rounds 3] [--events 1000000] [--alone]
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { getProviders } from "../../test/support/setup.ts";
import { aws } from "./aws.ts";
import { bucket } from "./bucket.ts";
import { estate } from "./estate.ts";
import { evaluation } from "./evaluation.ts";
import { floor } from "./floor.ts";
import { history } from "./history.ts";
import { page } from "./page.ts";
import { shapes } from "./shapes.ts";
import { start } from "./start.ts";

const CASES = new Map(
  Object.entries({ start, evaluation, shapes, history, estate, floor, aws, bucket, page }),
);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sizes: { type: "string", default: "4,1000,10000" },
    rounds: { type: "string", default: "3" },
    events: { type: "string", default: "1000000" },
    alone: { type: "boolean", default: false },
  },
});
const sizes = values.sizes.split(",").map(Number);
const rounds = Number(values.rounds);
const names = positionals.length > 0 ? positionals : [...CASES.keys()];
if (
  !names.every((name) => CASES.has(name)) ||
  !sizes.every((size) => size > 0 && size % 4 === 0) ||
  !(rounds >= 1)
) {
  console.error(
    `The cases are ${[...CASES.keys()].join(", ")}. Sizes are multiples of 4, and rounds at least 1.`,
  );
  process.exit(1);
}

const providers = await getProviders();
if (!providers) process.exit(1);
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}; medians of ${rounds}.`,
);
for (const name of names)
  await CASES.get(name)?.({
    sizes,
    rounds,
    events: Number(values.events),
    alone: values.alone,
    pluginDir: providers.pluginDir,
  });

// Applies two versions, then reads the first one back from history: node release.mjs DIRECTORY
import { formatJson, parseAddress, Root } from "pravo";

const directory = process.argv[2];

for (const version of ["1.0", "1.1"]) {
  const root = new Root({
    directory,
    tags: new Map([["version", version]]),
    reason: `release ${version}`,
    onProgress: ({ kind, phase, address }) => phase === "done" && console.log(`${address}: ${kind}`),
  });
  try {
    await root.init();
    await root.apply({ approve: (plan) => plan.summary.destroy === 0 });
  } finally {
    await root.close();
  }
}

const root = new Root({ directory });
const history = await root.history();
const { outputs } = await history.stateAt(await history.resolve("head~1"));
console.log(`before that: ${formatJson(outputs.get(parseAddress("version")).value)}`);
await root.close();

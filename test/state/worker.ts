// A process that counts up a shared record and one of its own, and prints each count once it is durable.
import { openState } from "../../src/state/open.ts";
import { at, begin, contents, recorded, started } from "./facts.ts";

const [path = "", name = "", rounds] = process.argv.slice(2);
const store = await openState({ path }, { env: {} });
try {
  for (let round = 0; round < Number(rounds); round++) {
    const txn = await begin(store);
    await txn.claim({ write: [at("shared"), at(name)], read: [], timeoutMs: 60_000 });
    await txn.record(started("shared"), started(name));
    const before = contents(txn.state);
    const next = (key: string) =>
      recorded(txn, key, { count: (before[key]?.count ?? 0) + 1, padding: crypto.randomUUID() });
    await txn.record(next("shared"), next(name));
    console.log(contents(txn.state)[name].count);
    await txn.finish("applied", "");
  }
} catch (error) {
  console.error(`${(error as Error).name}: ${(error as Error).message}`);
  process.exitCode = 1;
}
await store.close();

// Applies the root in the working directory once for each line of input, which lists the targets, and tells
// what it sees as JSON lines. It lasts between applies, as starting a process would take most of a round.
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { PravoError, Root } from "../../dist/index.js";

const tell = (news) => writeSync(1, `${JSON.stringify(news)}\n`);

for await (const line of createInterface(process.stdin)) {
  const root = new Root({ onProgress: (progress, txn) => tell({ ...progress, txn }) });
  try {
    const { txn } = await root.apply({ targets: line.split(" "), approve: () => true, lockTimeoutMs: 3000 });
    tell({ kind: "end", code: 0, txn });
  } catch (error) {
    if (error instanceof PravoError) tell({ kind: "end", code: error.exitCode, message: error.message });
    else tell({ kind: "end", code: -1, message: String(error.stack) });
  } finally {
    await root.close();
  }
}

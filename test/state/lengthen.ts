import { LevelLog } from "../../src/log/level/level-log.ts";
import type { Log } from "../../src/log/log.ts";
import type { Fact } from "../../src/state/events.ts";
import { Ledger } from "../../src/state/ledger.ts";
import type { ResourceRecord } from "../../src/state/record.ts";
import { Run } from "../../src/state/run.ts";
import { stageFact } from "../../src/state/stage-fact.ts";
import { surroundingsOf } from "../../src/state/surroundings.ts";

const UPDATES_PER_APPLY = 50;
const EVENTS_PER_WRITE = 2000;

function update(record: ResourceRecord): Fact[] {
  const { address, type: resourceType, revision, generation, object } = record;
  const version = { revision: revision + 1, generation };
  return [
    { type: "CallStarted", address, call: "update", resourceType },
    { type: "ObjectRecorded", address, action: "update", ...version, binding: record, object },
  ];
}

/**
 * Appends applies until the log has this many events. Each updates the next 50 records, with the events that a
 * real one writes for that. For speed, many share one synced write, and the JSON files are written at the end.
 */
export async function lengthen(path: string, events: number, log: Log = new LevelLog(path)): Promise<void> {
  const ledger = new Ledger(log, surroundingsOf({}), path);
  const addresses = [...(await ledger.snapshot()).records.keys()];
  let [applies, updates] = [0, 0];
  while (ledger.projection.seq < events) {
    await ledger.commit(async (batch) => {
      while (batch.next <= Math.min(events, batch.durable + EVENTS_PER_WRITE)) {
        const id = `${batch.time.replace(/[-:]|\.\d+/g, "")}-${(applies++).toString(16).padStart(6, "0")}`;
        const run = new Run(ledger, { kind: "apply", command: "pravo apply" }, id);
        const write = Array.from(
          { length: UPDATES_PER_APPLY },
          () => addresses[updates++ % addresses.length],
        );
        await run.enter(batch);
        batch.add(id, { type: "ClaimsTaken", write, read: [] });
        await stageFact(batch, id, { type: "ApplyBegun", partial: true });
        for (const address of write)
          for (const fact of update(batch.tables.records.get(address)!)) await stageFact(batch, id, fact);
        run.leave(batch, "applied", `0 added, ${write.length} changed, 0 destroyed`);
      }
    });
  }
  await ledger.inTurn(() => ledger.project());
  await log.release();
}

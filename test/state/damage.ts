import { cpSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { openState, type OpenedState } from "../../src/state/open.ts";
import { recordDocument } from "../../src/state/documents.ts";
import { formatJson } from "../../src/model/json.ts";
import { apply, at, eventsOf, labels, outputs, transact } from "./facts.ts";
import { seeded } from "./seeded.ts";

async function using<Result>(path: string, work: (store: OpenedState) => Promise<Result>) {
  const store = await openState({ path }, { env: {} });
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

/** A state with tables of several ages, a write-ahead log, and both kinds of cache. */
export async function buildVictim(path: string) {
  for (let round = 0; round < 4; round++) {
    await using(path, async (store) => {
      const resources = Array.from({ length: 8 }, (_, n) => [
        `r${n + round}`,
        { round, text: `value ${n}`.repeat(n) },
      ]);
      await apply(
        store,
        { ...Object.fromEntries(resources), ...(round > 0 && { [`r${round - 1}`]: null }) },
        [outputs({ round })],
      );
    });
  }
  await using(path, (store) =>
    transact(store, "edit", () => [{ type: "RecordMoved", from: at("r5"), to: at("moved") }]),
  );
}

async function present(store: OpenedState) {
  const state = await store.current();
  const records = [...state.records.keys()].sort().map((address) => recordDocument(state, address, {})!);
  return formatJson([records, [...state.outputs].map(([name, { value }]) => [name, value])]);
}

const QUESTIONS: Record<string, (store: OpenedState) => Promise<unknown>> = {
  present,
  log: (store) => store.transactions(),
  trail: (store) => store.transactions({ address: at("moved") }),
  events: (store) => eventsOf(store),
  past: async (store) => ({ ...(await store.stateAt(await store.resolve("head~3"))) }),
  blame: (store) => store.blame(at("moved")),
  sources: (store) => store.appliedSources(30),
  status: (store) => store.status(),
};

/** What each question gives, or the kind of its failure. */
export async function answers(path: string) {
  const given: Record<string, unknown> = {};
  for (const [name, ask] of Object.entries(QUESTIONS)) {
    given[name] = await using(path, ask).catch((error) => ({ failed: error.kind ?? String(error.stack) }));
  }
  return given;
}

/** Flips a bit in, truncates or deletes one file. Two trials in three hit the log, which has few of the files. */
function injure(path: string, seed: number) {
  const random = seeded(`injury ${seed}`);
  const below = (limit: number) => random(4).readUInt32BE() % limit;
  const all = readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/^(LOG|LOCK|\.gitignore)/.test(entry.name))
    .map((entry) => relative(path, join(entry.parentPath, entry.name)))
    .sort();
  const group = ["log/", "log/", "log/", "log/", "resources/", ""][below(6)]!;
  const files = all.filter((name) =>
    group === "" ? !/^(log|resources)\//.test(name) : name.startsWith(group),
  );
  const file = files[below(files.length)]!;
  const bytes = readFileSync(join(path, file));
  const how = bytes.length === 0 ? "delete" : ["flip", "flip", "truncate", "delete"][below(4)]!;
  const offset = below(Math.max(1, bytes.length));
  if (how === "delete") rmSync(join(path, file));
  else if (how === "truncate") truncateSync(join(path, file), offset);
  else writeFileSync(join(path, file), bytes.with(offset, bytes[offset]! ^ (1 << below(8))));
  return `${how} ${file} at ${offset}`;
}

/**
 * Injures a copy of a whole state, and returns the promises that were broken. `ask` is false on a second
 * go at a trial whose questions made LevelDB abort the process.
 */
export async function trial(
  whole: string,
  path: string,
  seed: number,
  expected: Record<string, unknown>,
  ask: boolean,
) {
  rmSync(path, { recursive: true, force: true });
  cpSync(whole, path, { recursive: true, preserveTimestamps: true });
  const injury = injure(path, seed);
  const faults: string[] = [];
  const verify = () =>
    using(path, (store) => store.verify()).then(
      () => "whole",
      (error) => error.kind ?? String(error.stack),
    );
  const verdict = await verify();
  if (verdict !== "whole" && verdict !== "damaged") faults.push(`verify: ${verdict}`);

  let refused = ask ? 0 : 1;
  for (const [name, answer] of Object.entries(ask ? await answers(path) : {})) {
    if (isDeepStrictEqual(answer, { failed: "damaged" })) refused++;
    else if (!isDeepStrictEqual(answer, expected[name]))
      faults.push(`${name} gave ${JSON.stringify(answer)?.slice(0, 500)}`);
  }
  if (refused > 0 && verdict === "whole") faults.push("verify missed damage that a command found");

  try {
    await using(path, (store) => store.repair(labels));
    if ((await using(path, present)) !== expected.present)
      faults.push("repair did not bring the records back");
    if ((await verify()) !== "whole") faults.push("the repaired state does not verify");
    await using(path, (store) =>
      apply(store, { moved: { after: "repair" } }).then(() => store.transactions()),
    );
  } catch (error) {
    faults.push(`repair: ${(error as Error).stack}`);
  }
  return { seed, injury, verdict, refused: refused > 0, faults };
}

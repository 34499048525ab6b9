import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Level } from "level";
import { remove } from "../files.ts";
import type { Salvage, Tip } from "../log.ts";
import { Database } from "./database.ts";
import { formatMeta } from "./directory.ts";

type LevelClass = typeof Level & { repair(path: string): Promise<void> };

/**
 * Copies every record that can be read into a new database, and prints what went wrong. Damage can abort the
 * process that reads it, so this function's text runs in a child: it must use nothing from around it.
 */
async function transcribe(Store: LevelClass, from: string, to: string, deep: boolean): Promise<void> {
  const encodings = { keyEncoding: "buffer", valueEncoding: "buffer" };
  const target = new Store<Buffer, Buffer>(to, encodings);
  try {
    await target.open();
    if (deep) await Store.repair(from);
    const source = new Store<Buffer, Buffer>(from, { ...encodings, createIfMissing: false });
    await source.open();
    // Backwards too, to reach what lies beyond a record that stops the iterator.
    for (const reverse of deep ? [false, true] : [false]) {
      const iterator = source.iterator({ reverse });
      try {
        for (let run = await iterator.nextv(64); run.length > 0; run = await iterator.nextv(64)) {
          await target.batch(run.map(([key, value]) => ({ type: "put", key, value })));
          if (deep || run.every(([key, value]) => source.getSync(key)?.equals(value))) continue;
          process.stdout.write("a record cannot be found by its key\n");
        }
      } catch (error) {
        process.stdout.write(`${String(error)}\n`);
      }
    }
  } catch (error) {
    process.stdout.write(`${String((error as Error).cause ?? error)}\n`);
  }
  await target.close();
}

async function transcribeInChild(from: string, to: string, deep: boolean): Promise<string[]> {
  const level = createRequire(import.meta.url).resolve("level");
  const script = `(${transcribe.toString()})(require(process.argv[1]).Level, ...JSON.parse(process.argv[2]))`;
  const child = spawn(process.execPath, ["-e", script, level, JSON.stringify([from, to, deep])], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  let output = "";
  child.stdout.on("data", (chunk: Buffer) => (output += chunk.toString()));
  await once(child, "close");
  const [first = ""] = output.replaceAll(from, "log").split("\n");
  if (child.exitCode !== 0) return ["LevelDB aborts on reading the log"];
  return first === "" ? [] : [`LevelDB reports: ${first.replace(/^\w*Error: /, "")}`];
}

/** A kill just after the write that raised the format leaves the earlier one in `meta.json`. */
function expectedMeta(meta: Tip, cover = meta.cover): string {
  return formatMeta({ ...meta, cover: { ...cover, format: Math.min(meta.cover.format, cover.format) } });
}

/** Takes over `scratch`, which holds a copy of a database in `log`. */
export async function salvageCopy(
  scratch: string,
  { meta, metaText, deep }: { meta: Tip | undefined; metaText: string | undefined; deep: boolean },
): Promise<Salvage> {
  const clean = join(scratch, "clean");
  const problems = await transcribeInChild(join(scratch, "log"), clean, deep);
  const database = await Database.open(clean, { create: true });
  const cover = await database.cover();
  if (!cover) problems.push("the log's cover record is missing or altered");
  if (metaText !== undefined && !(meta && metaText === expectedMeta(meta, cover))) {
    problems.push("meta.json is altered");
  }
  return {
    cover: cover ?? meta?.cover,
    last: await database.lastWhole(),
    expected: meta?.head,
    problems,
    read: (from, count) => database.read(from, count),
    payloads: (refs) => database.payloads(refs),
    find: (prefix) => database.find(prefix),
    close: async () => {
      await database.close();
      remove(scratch);
    },
  };
}
